// Input to photon in Chromium: from a pointer event's timestamp until the page has drawn, on its
// canvas, a frame that includes it.
/* global document, requestAnimationFrame, window */
import { setTimeout as sleep } from "node:timers/promises";

import { launchChromium } from "../browser/chromium.js";
import { add, set } from "../support/ops.js";
import { loadScene, untilIdle, withServer } from "./diorama.js";
import { spread, table } from "./report.js";
import { STAGE, TURN_PER_STEP, WORKLOADS, seededRandom } from "./workloads.js";

const SCENES = ["small", "parts"];
const CODECS = { "H.264": "h264", JPEG: "jpeg" };
// At the slower pace each move has the machine to itself; at the faster, browser and server compete.
const MOVES_A_SECOND = [20, 60];
// A drag across the view's height is half a turn.
const PIXELS_A_STEP = (TURN_PER_STEP / Math.PI) * STAGE.height;
const WARM_UP_STEPS = 10;

// This runs in the page, before its own scripts. It offers the server one codec at full resolution,
// and notes which view.update carries each move of the pointer.
function instrument(codec) {
  const log = (window.log = { moves: [], frames: [] });
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) {
    const message = typeof data === "string" ? JSON.parse(data) : {};
    if (message.method === "view.open") {
      return send.call(this, JSON.stringify({ ...message, params: { ...message.params, codecs: [codec], adaptive: false } }));
    }
    if (message.method === "view.update") for (const move of log.moves) move.tag ??= message.params.tag;
    return send.call(this, data);
  };
  window.addEventListener("pointermove", (event) => {
    if (event.buttons) log.moves.push(...event.getCoalescedEvents().map(({ timeStamp }) => ({ at: timeStamp })));
  }, true);
  window.addEventListener("frame", ({ detail: { tag, settled, parts } }) => {
    const frame = { tag, settled, codecs: parts.map((part) => part.codec), painted: performance.now() };
    log.frames.push(frame);
    requestAnimationFrame(() => (frame.shown = performance.now()));
  }, true);
}

const hasShownAll = () =>
  window.log.frames.some(({ tag, shown }) => shown && tag >= window.log.moves.at(-1)?.tag);

// The page, in a window that leaves its view the benchmark's size.
async function openPage(browser, url, codec) {
  const page = await browser.newPage({ viewport: { width: STAGE.width, height: STAGE.height } });
  await page.addInitScript(instrument, codec);
  await page.goto(url);
  await page.waitForFunction(() => document.querySelector("diorama-view")?.settled);
  const box = await page.locator("diorama-view canvas").boundingBox();
  await page.setViewportSize({ width: 2 * STAGE.width - box.width, height: 2 * STAGE.height - box.height });
  await page.waitForFunction(({ width, height }) => {
    const { settled, frame } = document.querySelector("diorama-view");
    return settled && frame.width === width && frame.height === height;
  }, STAGE);
  return page;
}

// The moves come at a mouse's own pace, whether or not the page has kept up. They turn back at the
// view's sides.
async function drag(page, steps, hertz) {
  const box = await page.locator("diorama-view canvas").boundingBox();
  const session = await page.context().newCDPSession(page);
  const span = box.width / 2;
  const send = (type, step) => {
    const x = box.x + span / 2 + Math.abs(((step * PIXELS_A_STEP) % (2 * span)) - span);
    return session.send("Input.dispatchMouseEvent", { type, x, y: box.y + box.height / 2, button: "left", buttons: 1 });
  };
  await send("mousePressed", 0);
  const [start, sent] = [performance.now(), []];
  for (let step = 1; step <= steps; step++) {
    // A mouse does not keep time with the display, so over the drag it slips by a whole period.
    await sleep(Math.max(0, start + (1000 / hertz) * step * (1 + 1 / steps) - performance.now()));
    sent.push(send("mouseMoved", step));
  }
  await Promise.all(sent);
  await page.waitForFunction(hasShownAll);
  return page.evaluate(() => window.log);
}

function delaysOf({ moves, frames }, codec) {
  const pairs = moves.slice(WARM_UP_STEPS).map(({ at, tag }) => ({ at, frame: frames.find((frame) => frame.tag >= tag) }));
  if (pairs.some(({ frame }) => frame.codecs.some((name) => name !== codec))) {
    throw new Error(`a move was not followed by a ${codec} frame`);
  }
  const until = (moment) => pairs.map(({ at, frame }) => frame[moment] - at);
  return { painted: until("painted"), shown: until("shown"), frames: new Set(pairs.map(({ frame }) => frame)).size };
}

// The page starts from the scene's camera, and orbits the point ahead of it.
function cameraOps({ position: [, y, z] }) {
  const pitch = -Math.atan2(y, z);
  const fields = { translation: [0, y, z], rotation: [Math.sin(pitch / 2), 0, 0, Math.cos(pitch / 2)], fov: STAGE.fov };
  return [add("eye", "camera", fields), set("root", { camera: "eye" })];
}

export function measurePhoton(options) {
  return withServer(options.diorama, async (server, client) => {
    const browser = await launchChromium();
    try {
      const rows = [];
      for (const name of SCENES) {
        const workload = WORKLOADS[name](seededRandom(options.seed));
        const { scene } = await loadScene(client, name, workload);
        await scene.edit(cameraOps(workload.camera));
        for (const [label, codec] of Object.entries(CODECS)) {
          for (const hertz of MOVES_A_SECOND) {
            const page = await openPage(browser, `${server.url}/?scene=${name}`, codec);
            await untilIdle(server);
            const log = await drag(page, WARM_UP_STEPS + 3 * options.frames, hertz);
            await page.close();
            rows.push({ name, label, hertz, ...delaysOf(log, codec) });
          }
        }
      }
      return rows;
    } finally {
      await browser.close();
    }
  });
}

export function reportPhoton(rows) {
  return [
    "Milliseconds from each pointer event of a drag, as median / 95th percentile. Chromium has no GPU, " +
      "and shares the server's cores. The compositor's and the display's own delays come after these.",
    table(rows, {
      Workload: ({ name }) => `\`${name}\``,
      Codec: ({ label }) => label,
      "Moves a second": ({ hertz }) => hertz,
      "To the canvas": ({ painted }) => spread(painted),
      "To the next animation frame": ({ shown }) => spread(shown),
      "Events / frames": ({ painted, frames }) => `${painted.length} / ${frames}`,
    }),
  ].join("\n\n");
}
