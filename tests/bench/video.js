// The bytes that H.264 and JPEG need for equal PSNR: the server's encoders, and Chromium's decoders.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { newFolder } from "../support/server.js";
import { loadScene, withServer } from "./diorama.js";
import { percentile } from "./measure.js";
import { figure, table } from "./report.js";
import { exactPng, psnrOf, withScreen } from "./video-screen.js";
import { STAGE, WORKLOADS, seededRandom } from "./workloads.js";

const SCENES = ["small", "city"];
const QUANTIZERS = [22, 26, 30, 34];
const QUALITIES = [10, 20, 35, 50, 65, 80, 90, 97];

async function savePictures(client, name, options) {
  const workload = WORKLOADS[name](seededRandom(options.seed));
  const { scene } = await loadScene(client, name, workload);
  const [folder, pictures] = [newFolder(), []];
  for (let step = 0; step < options.frames; step++) {
    const picture = { path: join(folder, `${step}.png`), png: await exactPng(scene, workload.change(step).camera) };
    writeFileSync(picture.path, picture.png);
    pictures.push(picture);
  }
  return pictures;
}

async function tryOut(codec, setting, pictures, play, options) {
  const output = execFileSync(options.encoder, [codec, setting, ...pictures.map(({ path }) => path)], { maxBuffer: Infinity });
  const { width, height } = STAGE;
  let at = 0;
  const frames = pictures.map(({ png }, index) => {
    const [size, microseconds] = [output.readUInt32LE(at), output.readUInt32LE(at + 4)];
    const bytes = output.subarray(at + 8, (at += 8 + size));
    const parts = [{ codec, key: index === 0, x: 0, y: 0, width, height, bytes }];
    return { width, height, parts, exact: png, size, ms: microseconds / 1000 };
  });
  return {
    setting,
    bytes: frames.reduce((sum, { size }) => sum + size, 0) / frames.length,
    ms: percentile(frames.map(({ ms }) => ms), 50),
    psnr: psnrOf(await play(frames)),
  };
}

// Between the first JPEG that is good enough and the one before, the logarithm of the bytes is taken
// as linear in PSNR. Outside the qualities tried there is no figure.
function jpegAt(psnr, jpegs) {
  const index = jpegs.findIndex((jpeg) => jpeg.psnr >= psnr);
  if (index < 1) return undefined;
  const [worse, better] = jpegs.slice(index - 1);
  const share = (psnr - worse.psnr) / (better.psnr - worse.psnr);
  return { bytes: worse.bytes * (better.bytes / worse.bytes) ** share, between: [worse.setting, better.setting], ms: better.ms };
}

export function measureVideo(options) {
  return withServer(options.diorama, (server, client) =>
    withScreen(server, async (play) => {
      const rows = [];
      for (const name of SCENES) {
        const pictures = await savePictures(client, name, options);
        const jpegs = [];
        for (const quality of QUALITIES) jpegs.push(await tryOut("jpeg", quality, pictures, play, options));
        for (const quantizer of QUANTIZERS) {
          const video = await tryOut("h264", quantizer, pictures, play, options);
          rows.push({ name, frames: pictures.length, video, jpeg: jpegAt(video.psnr, jpegs) });
        }
      }
      return rows;
    }),
  );
}

export function reportVideo(rows) {
  const ifMatched = (cell) => (row) => (row.jpeg ? cell(row) : "none");
  return [
    `Means of ${rows[0].frames} frames, H.264's key frame among them. PSNR is of red, green and blue on Chromium's ` +
      "canvas. JPEG's bytes are interpolated, on a logarithmic scale, between the two qualities around that PSNR.",
    table(rows, {
      Workload: ({ name }) => `\`${name}\``,
      Quantizer: ({ video }) => video.setting,
      "PSNR, dB": ({ video }) => figure(video.psnr),
      "H.264, KB": ({ video }) => figure(video.bytes / 1000),
      "JPEG, KB": ifMatched(({ jpeg }) => figure(jpeg.bytes / 1000)),
      "JPEG's quality": ifMatched(({ jpeg }) => jpeg.between.join(" to ")),
      "Times H.264's bytes": ifMatched(({ jpeg, video }) => (jpeg.bytes / video.bytes).toFixed(1)),
      "Encoding, ms: H.264 / JPEG": ifMatched(({ jpeg, video }) => `${figure(video.ms)} / ${figure(jpeg.ms)}`),
    }),
  ].join("\n\n");
}
