// Orbits `small` through a slow, distant link, with a client that keeps a 60 Hz display's time.
import { setTimeout as sleep } from "node:timers/promises";

import { loadScene, untilIdle, viewSettings, withServer } from "./diorama.js";
import { withSlowLink } from "./link-proxy.js";
import { percentile } from "./measure.js";
import { figure, table } from "./report.js";
import { exactPng, psnrOf, withScreen } from "./video-screen.js";
import { WORKLOADS, seededRandom } from "./workloads.js";

const LINK = { roundTripMs: 80, bitsASecond: 5e6, bufferMs: 100 };
const HERTZ = 60;
const QUARTERS = 4;
const CHECKED_A_QUARTER = 8;
const OFFERS = { "H.264": ["h264", "jpeg"], "JPEG alone": ["jpeg"] };

// At each tick of the display it acknowledges the frames that have come, and moves the camera, as
// <diorama-view> does. Gives the times of the inputs, by tag, and the frames with their arrivals.
async function orbit(scene, workload, codecs, seconds) {
  const view = await scene.openView({ ...viewSettings(workload.camera), codecs });
  const frames = [];
  await view.frame((frame) => frames.push(frame) && frame.settled);
  const [start, lastTag] = [performance.now(), seconds * HERTZ];
  const [inputs, unacknowledged] = [[], []];
  let arrived = false;

  async function receive() {
    while (!arrived) {
      const frame = Object.assign(await view.receive(), { at: performance.now() - start });
      frames.push(frame);
      unacknowledged.push(frame);
      arrived = frame.tag === lastTag;
    }
  }

  async function steer() {
    for (let tag = 1; !arrived; tag++) {
      await sleep(Math.max(0, start + (1000 * tag) / HERTZ - performance.now()));
      for (const frame of unacknowledged.splice(0)) view.ack(frame);
      if (tag > lastTag) continue;
      inputs.push({ tag, at: performance.now() - start });
      scene.client.notify("view.update", { view: view.id, tag, camera: viewSettings(workload.change(tag).camera).camera });
    }
  }

  await Promise.all([receive(), steer()]);
  return { inputs, frames };
}

// An input's lag lasts until the first frame that includes it, so inputs that were skipped count too.
function summarise({ inputs, frames }, from, to) {
  const within = ({ at }) => at >= from * 1000 && at < to * 1000;
  const lags = inputs.filter(within).map(({ tag, at }) => frames.find((frame) => frame.tag >= tag).at - at);
  const shown = frames.filter(within);
  const parts = shown.flatMap((frame) => frame.parts);
  const bytes = parts.reduce((sum, { size }) => sum + size, 0);
  const [errors, codecs] = [shown.flatMap(({ error }) => error ?? []), new Set(parts.map(({ codec }) => codec))];
  return { from, to, lags, frames: shown.length, bytes, psnr: psnrOf(errors), codecs: [...codecs] };
}

// Plays all the frames afterwards, and notes the mean squared `error` of some moving ones, evenly spread.
async function checkQuality(server, scene, workload, frames) {
  const step = Math.ceil(frames.length / QUARTERS / CHECKED_A_QUARTER);
  const checked = frames.filter((frame, index) => index % step === 0 && frame.tag && !frame.settled);
  for (const frame of checked) frame.exact = await exactPng(scene, workload.change(frame.tag).camera);
  const withBytes = (frame) => ({
    ...frame,
    parts: frame.parts.map((part) => ({ ...part, bytes: frame.attachment.subarray(part.offset, part.offset + part.size) })),
  });
  const errors = await withScreen(server, (play) => play(frames.map(withBytes)));
  checked.forEach((frame, index) => (frame.error = errors[index]));
}

export function measureLink(options) {
  const workload = WORKLOADS.small(seededRandom(options.seed));
  return withServer(options.diorama, async (server, client) => {
    const { scene } = await loadScene(client, "link", workload);
    const rows = [];
    for (const [offer, codecs] of Object.entries(OFFERS)) {
      await untilIdle(server);
      const run = await withSlowLink(server.port, LINK, async (port) => {
        const distant = await server.connect({ url: `ws://127.0.0.1:${port}/ws` });
        return orbit(scene.through(distant), workload, codecs, options.seconds);
      });
      await checkQuality(server, scene, workload, run.frames);
      const length = options.seconds / QUARTERS;
      for (let i = 0; i < QUARTERS; i++) {
        rows.push({ offer, ...summarise(run, i * length, (i + 1) * length) });
      }
    }
    return rows;
  });
}

export function reportLink(rows) {
  return table(rows, {
    [`${LINK.roundTripMs} ms and ${LINK.bitsASecond / 1e6} Mbit/s`]: ({ offer }) => offer,
    Seconds: ({ from, to }) => `${from} to ${to}`,
    "Sent as": ({ codecs }) => codecs.join(", "),
    "Frames a second": ({ frames, from, to }) => figure(frames / (to - from)),
    "Lag, ms: median / 95th / worst": ({ lags }) => [50, 95, 100].map((rank) => figure(percentile(lags, rank))).join(" / "),
    "KB a frame": ({ bytes, frames }) => figure(bytes / frames / 1000),
    "PSNR, dB": ({ psnr }) => figure(psnr),
    "Mbit/s": ({ bytes, from, to }) => figure((8 * bytes) / (to - from) / 1e6),
  });
}
