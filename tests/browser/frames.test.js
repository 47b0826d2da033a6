// From frames to the canvas: parts, H.264, and what happens when a decoder fails.
import assert from "node:assert/strict";
import { it } from "node:test";

import { add, assertClose, assertSamePicture, ownServer, Picture, set, sharedServer } from "../support/harness.js";
import { project } from "../support/projection.js";
import { painterScript } from "./chromium.js";
import { flatScene, tile } from "./fixtures.js";
import { startProxy } from "./proxy.js";
import { describeInBrowser, openWindow, OTHER_HOST } from "./window.js";

const COLORS = [
  ...[0, 6, 20, 64, 128, 235, 255].map((level) => [level, level, level]),
  ...[[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0], [200, 40, 60], [26, 31, 41], [10, 30, 5], [240, 200, 170]],
];
const placeOf = (index) => [(index % 5) * 4 - 8, Math.floor(index / 5) * 4 - 4, 0];
const SWATCHES = COLORS.map((color, index) =>
  add(`swatch-${index}`, "plane", { size: [4, 4], color: color.map((level) => level / 255), translation: placeOf(index) }),
);

/**
 * Runs in the page. It keeps each frame's canvas and every decoded VideoFrame, and spoils the decoder
 * as `spy.fault` says. Intervals, which time a decoder, tick only when a test says so.
 */
function installSpy() {
  const spy = (window.spy = { frames: [], pictures: [], decoders: [], chunks: 0, problems: [], ticks: new Set() });
  window.setInterval = (tick) => (spy.ticks.add(tick), tick);
  window.clearInterval = (tick) => spy.ticks.delete(tick);
  window.addEventListener("problem", ({ detail }) => spy.problems.push(detail.message), true);
  window.addEventListener("frame", ({ target: { canvas }, detail: { parts, ...frame } }) => {
    const shown = Object.assign(document.createElement("canvas"), { width: canvas.width, height: canvas.height });
    shown.getContext("2d").drawImage(canvas, 0, 0);
    spy.frames.push({ ...frame, parts: parts.map((part) => ({ ...part, bytes: undefined })), shown });
  }, true);
  if (!window.VideoDecoder) return;
  window.VideoDecoder = class extends VideoDecoder {
    constructor({ output, error }) {
      super({ error, output: (picture) => (spy.pictures.push(picture), spy.fault === "holds" ? picture.close() : output(picture)) });
      this.reclaim = () => (this.close(), error(new DOMException("reclaimed", "QuotaExceededError")));
      spy.decoders.push(this);
    }

    decode(chunk) {
      spy.chunks++;
      const data = new Uint8Array(chunk.byteLength);
      chunk.copyTo(data);
      if (spy.fault === "errs") data.fill(0xff, 4);
      super.decode(new EncodedVideoChunk({ type: chunk.type, timestamp: chunk.timestamp, data }));
    }
  };
}

/** Runs in the page. Given the choice, a server on loopback might prefer JPEG. */
function insistOnVideo() {
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (data) {
    send.call(this, typeof data === "string" ? data.replace('["h264","jpeg",', '["h264",') : data);
  };
}

async function spiedWindow(t, where) {
  const window = await openWindow(t, where, { scripts: [installSpy, insistOnVideo] });
  await window.settled();
  return window;
}

const offers = (window) => window.sent.flatMap(({ params }) => (params?.codecs ? [params.codecs.includes("h264")] : []));

/** Gives the codecs of the frames that the action leads to, up to the settled one. */
async function codecsAfter(window, action) {
  const before = await window.page.evaluate(() => window.spy.frames.length);
  await action();
  await window.page.waitForFunction((before) => window.spy.frames.length > before, before);
  await window.settled();
  const frames = await window.page.evaluate((from) => window.spy.frames.slice(from).map(({ parts }) => parts), before);
  return [...new Set(frames.flat().map(({ codec }) => codec))];
}

const nudge = (window) => codecsAfter(window, () => window.canvas.press("+"));

/** The last frame that had H.264 in it, as it was on the canvas. */
async function lastVideoPicture(window) {
  const { url, camera } = await window.page.evaluate(() => {
    const { shown, camera } = window.spy.frames.findLast(({ parts }) => parts[0]?.codec === "h264");
    return { url: shown.toDataURL(), camera };
  });
  return Object.assign(Picture.decode("png", Buffer.from(url.split(",")[1], "base64")), { camera });
}

function assertTrueColors(picture, tolerance) {
  for (const [index, color] of COLORS.entries()) {
    assertClose(picture.rgb(...project(placeOf(index), picture)), color, tolerance, `swatch ${index}`);
  }
}

async function assertExact(window, scene, rev) {
  const picture = await window.picture(rev);
  const { width, height, camera: { position, target } } = picture;
  assertSamePicture(picture, await scene.render({ width, height, camera: { position, target, fov: 90 } }));
  assert.deepEqual(await window.page.evaluate(() => window.spy.problems), []);
}

describeInBrowser("frames", () => {
  it("show H.264 in true colours, a picture for each part, across resizing and reconnection", async (t) => {
    const scene = await flatScene(t, SWATCHES);
    const proxy = await startProxy(t, await sharedServer());
    const window = await spiedWindow(t, `${proxy.url}/?scene=${scene.name}`);
    assertTrueColors(await lastVideoPicture(window), 4);

    const steps = [
      () => window.canvas.press("-"),
      () => window.page.setViewportSize({ width: 941, height: 501 }),
      () => window.canvas.press("+"),
      async () => (proxy.cut(), await window.showsState("Reconnecting…"), proxy.mend()),
    ];
    for (const step of steps) {
      assert.deepEqual(await codecsAfter(window, step), ["h264", "png"]);
      assertTrueColors(await lastVideoPicture(window), 10);
    }

    await assertExact(window, scene);
    assert.deepEqual(offers(window), [true, true]);
    const { chunks, parts, closed } = await window.page.evaluate(() => ({
      chunks: window.spy.chunks,
      parts: window.spy.frames.flatMap(({ parts }) => parts).filter(({ codec }) => codec === "h264").length,
      closed: window.spy.pictures.map(({ format }) => format === null),
    }));
    assert.deepEqual([chunks, closed], [parts, Array(parts).fill(true)]);
    await window.page.locator("diorama-view").evaluate((view) => void (view.source = undefined));
    assert.deepEqual(await window.page.evaluate(() => window.spy.decoders.map(({ state }) => state)), ["closed"]);
  });

  it("go on as JPEG when the decoder errs, holds a frame or is reclaimed, and try H.264 again later", async (t) => {
    const scene = await flatScene(t, SWATCHES);
    const window = await spiedWindow(t, scene);
    const { page } = window;
    const spoil = (fault) => page.evaluate((fault) => void (window.spy.fault = fault), fault);
    const faults = {
      async errs() {
        await spoil("errs");
        await window.canvas.press("-");
      },
      async holds() {
        await spoil("holds");
        const decoded = await page.evaluate(() => (window.spy.ticks.clear(), window.spy.pictures.length));
        await window.canvas.press("-");
        await page.waitForFunction((before) => window.spy.pictures.length > before, decoded);
        await page.evaluate(() => {
          for (let i = 0; i < 10; i++) window.spy.ticks.forEach((tick) => tick());
        });
      },
      reclaimed: () => page.evaluate(() => window.spy.decoders.at(-1).reclaim()),
    };
    await page.evaluate(() => void (performance.now = () => window.spy.now ?? 0));

    for (const [name, fault] of Object.entries(faults)) {
      assert.ok((await codecsAfter(window, fault)).includes("jpeg"), name);
      await assertExact(window, scene);
      await spoil(undefined);
      assert.deepEqual(await nudge(window), ["jpeg", "png"]);
      await page.evaluate(() => void (window.spy.now = (window.spy.now ?? 0) + 3_600_000));
      assert.ok((await nudge(window)).includes("h264"), name);
    }
    assert.deepEqual(offers(window), [true, false, true, false, true, false, true]);
  });

  it("come as JPEG on plain http, and patch the canvas into an exact picture", async (t) => {
    const server = await ownServer(t, ["--token", "open-sesame-0123456789"]);
    const scene = await flatScene(t, [tile("still", "red", -6), tile("moving", "lime", 0)], { server });
    const window = await spiedWindow(t, `http://${OTHER_HOST}:${server.port}/?scene=${scene.name}#token=${server.token}`);
    assert.deepEqual(offers(window), [false]);
    assert.deepEqual(await nudge(window), ["jpeg", "png"]);

    let rev;
    for (const x of [0.5, 1.3, 2]) ({ rev } = await scene.edit([set("moving", { translation: [x, x / 2, 0] })]));

    await assertExact(window, scene, rev);
    const { width, parts } = await window.page.evaluate(() => window.spy.frames.at(-1));
    assert.ok(parts.length > 0 && parts.every((part) => part.width < width / 2));
  });

  it("are painted in order, scaled, replacing what was there, and not over one that was lost", async (t) => {
    const { page } = await openWindow(t, `${(await sharedServer()).url}/healthz`, { scripts: [painterScript()] });
    const [RED, GREEN, BLUE, CLEAR] = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0, 0, 0, 0]];
    const part = (color, x, width, side = 1) => {
      const bytes = new Picture(side, side, Buffer.alloc(side * side * 4, Buffer.from(color))).png();
      return { codec: "png", x, y: 0, width, height: 2, bytes: [...bytes] };
    };
    const broken = { ...part(RED, 0, 1), bytes: [1, 2, 3] };
    // The first takes far longer to decode than those after it.
    const frames = [
      [[part(RED, 0, 4, 600)], [RED, RED, RED, RED]],
      [[part(GREEN, 0, 3), part(BLUE, 1, 1)], [GREEN, BLUE, GREEN, RED]],
      [[], [GREEN, BLUE, GREEN, RED]],
      [[part(CLEAR, 2, 2)], [GREEN, BLUE, CLEAR, CLEAR]],
      [[part(RED, 3, 1), broken], undefined],
      [[part(RED, 1, 1)], undefined],
      [[part(BLUE, 0, 4)], [BLUE, BLUE, BLUE, BLUE]],
    ];

    const { rows, told } = await page.evaluate(async (frames) => {
      const [canvas, told] = [document.createElement("canvas"), []];
      const painter = new window.Painter(canvas, false, { offer: (codecs) => told.push(codecs), problem: () => told.push("problem") });
      const paint = async (parts) => {
        const frame = { width: 4, height: 2, parts: parts.map((part) => ({ ...part, bytes: new Uint8Array(part.bytes) })) };
        return (await painter.paint(frame)) ? [...canvas.getContext("2d").getImageData(0, 1, 4, 1).data] : undefined;
      };
      return { rows: await Promise.all(frames.map(paint)), told };
    }, frames.map(([parts]) => parts));

    assert.deepEqual(rows, frames.map(([, row]) => row?.flat()));
    assert.deepEqual(told, ["problem", ["jpeg", "png"]]);
  });
});
