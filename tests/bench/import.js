// A GLB of 100 MB, from the start of its upload to its first frame.
import { readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import jpeg from "jpeg-js";
import { PNG } from "pngjs";

import { Gltf, uint32 } from "../protocol/import-fixtures.js";
import { childrenOf } from "../support/processes.js";
import { Scene } from "../support/scene.js";
import { megabytes, processorSeconds, untilIdle, viewSettings, withServer } from "./diorama.js";
import { bumpySphere } from "./meshes.js";
import { figure, table } from "./report.js";
import { seededRandom } from "./workloads.js";

const FILE_BYTES = 100e6;
const IMAGE_SIDE = 2048;
const SAMPLE_MS = 10;

// Joins its views once, where the tests' builder would copy all of them for each.
class LargeGltf extends Gltf {
  #chunks = [];
  size = 0;

  view({ buffer, byteOffset, byteLength }) {
    const view = this.add("bufferViews", { buffer: 0, byteOffset: this.size, byteLength });
    this.#chunks.push(Buffer.from(buffer, byteOffset, byteLength), Buffer.alloc(-byteLength & 3));
    this.size += byteLength + (-byteLength & 3);
    return view;
  }

  mesh({ positions, normals, indices }) {
    const attributes = { POSITION: this.accessor("VEC3", positions), NORMAL: this.accessor("VEC3", normals) };
    return { attributes, indices: this.accessor("SCALAR", indices) };
  }

  // Lays out what `makePrimitive` gives on a grid, until the file is large enough.
  fill(columns, spacing, makePrimitive) {
    for (let i = 0; this.size < FILE_BYTES; i++) {
      this.show(makePrimitive(i), { translation: [spacing * (i % columns), spacing * Math.floor(i / columns), 0] });
    }
    this.binary = Buffer.concat(this.#chunks);
    return this.glb();
  }
}

// Smooth colours under a grain, so that it compresses about as a photograph does.
function photograph(random) {
  const data = Buffer.alloc(4 * IMAGE_SIDE ** 2, 255);
  for (let i = 0; i < IMAGE_SIDE ** 2; i++) {
    const [x, y, grain] = [i % IMAGE_SIDE, i / IMAGE_SIDE, random(-12, 12)];
    for (let c = 0; c < 3; c++) {
      data[4 * i + c] = 128 + 90 * Math.sin((x + c * y) / 200 + 2 * c) + grain + random(-2, 2);
    }
  }
  return { width: IMAGE_SIDE, height: IMAGE_SIDE, data };
}

// A number after its end makes each copy of the image another asset.
function textured(gltf, image, columns) {
  return gltf.fill(columns, 1.1, (i) => {
    const baseColorTexture = { index: gltf.texture(Buffer.concat([image, uint32(i)])) };
    const material = gltf.add("materials", { pbrMetallicRoughness: { baseColorTexture, metallicFactor: 0 } });
    return gltf.square({}, { material });
  });
}

const FILES = {
  "one mesh": (gltf, random) => gltf.fill(1, 0, () => gltf.mesh(bumpySphere(2042, 1022, random))),
  "many meshes": (gltf, random) =>
    gltf.fill(24, 2.5, () => {
      const mesh = bumpySphere(128, 64, random);
      return gltf.mesh({ ...mesh, indices: Uint16Array.from(mesh.indices) });
    }),
  "PNG textures": (gltf, random) => textured(gltf, PNG.sync.write(photograph(random), { colorType: 2 }), 5),
  "JPEG textures": (gltf, random) => textured(gltf, jpeg.encode(photograph(random), 95).data, 9),
};

// Those that the server has open or mapped, each counted once.
function memoryFileBytes(pid) {
  const sizes = new Map();
  for (const line of readFileSync(`/proc/${pid}/maps`, "utf8").match(/.*memfd:import.*/g) ?? []) {
    const [range, , , , inode] = line.split(" ");
    const [start, end] = range.split("-").map((address) => parseInt(address, 16));
    sizes.set(Number(inode), end - start);
  }
  for (const path of readdirSync(`/proc/${pid}/fd`).map((fd) => `/proc/${pid}/fd/${fd}`)) {
    const file = readlinkSync(path).includes("memfd:import") && statSync(path);
    if (file) sizes.set(file.ino, file.size);
  }
  return [...sizes.values()].reduce((sum, size) => sum + size, 0);
}

// Of the server, its reader and the files between them; 0 if one of those went while it was read.
function megabytesInUse(server) {
  try {
    const readers = childrenOf(server).map((pid) => megabytes({ process: { pid } }, "RssAnon"));
    const own = megabytes(server, "RssAnon") + megabytes(server, "RssFile");
    return readers.reduce((sum, size) => sum + size, own + memoryFileBytes(server.process.pid) / 1e6);
  } catch {
    return 0;
  }
}

async function measureFile(server, client, glb, picture) {
  const scene = new Scene(client, "bench");
  await scene.call("scene.create");
  const view = await scene.openView({ ...viewSettings({ fit: [] }), codecs: ["jpeg"] });
  await view.frame(({ settled }) => settled);
  await untilIdle(server);
  const [idle, idleSeconds] = [megabytes(server, "VmRSS"), processorSeconds(server)];
  let sampled = 0;
  const sampler = setInterval(() => (sampled = Math.max(sampled, megabytesInUse(server))), SAMPLE_MS).unref();

  const start = performance.now();
  const seconds = () => (performance.now() - start) / 1000;
  const files = { "model.glb": await scene.put(glb) };
  const uploaded = seconds();
  const { rev, warnings } = await scene.call("scene.import", { files });
  const imported = seconds();
  const frame = await view.frame((frame) => frame.rev >= rev);
  const [shown, work] = [seconds(), processorSeconds(server) - idleSeconds];
  const peak = () => Math.max(sampled, megabytes(server, "VmHWM")) - idle;
  const peakShown = peak();
  await untilIdle(server);
  clearInterval(sampler);

  if (warnings.length > 0 || frame.timing.triangles === 0) {
    throw new Error(`the model was not shown whole: ${warnings.join("; ")}`);
  }
  writeFileSync(picture, frame.attachment);
  const { triangles } = await scene.stats();
  return { size: glb.length / 1e6, triangles, uploaded, imported, shown, work, peakShown, peak: peak() };
}

export async function measureImport(options) {
  const rows = [];
  for (const [name, make] of Object.entries(FILES)) {
    const gltf = new LargeGltf();
    const glb = make(gltf, seededRandom(options.seed));
    const picture = join(options.pictures, `import-${name.replace(" ", "-")}.jpg`);
    const figures = await withServer(options.diorama, (server, client) => measureFile(server, client, glb, picture));
    rows.push({ name, images: gltf.json.images?.length ?? 0, ...figures });
  }
  return rows;
}

export function reportImport(rows) {
  const memory = (key) => (row) => `${figure(row[key])} (${figure(row[key] / row.size)} times)`;
  return table(rows, {
    "GLB of": ({ name }) => name,
    MB: ({ size }) => figure(size),
    Triangles: ({ triangles }) => triangles.toLocaleString("en"),
    [`Images of ${IMAGE_SIDE} a side`]: ({ images }) => images,
    "Uploaded, s": ({ uploaded }) => figure(uploaded),
    "Imported, s": ({ imported }) => figure(imported),
    "On screen, s": ({ shown }) => figure(shown),
    "Server's processor, s": ({ work }) => figure(work),
    "Peak until then, MB": memory("peakShown"),
    "Peak until idle, MB": memory("peak"),
  });
}
