// Moving frames of heavy scenes, which are culled and simplified, against renders, which are neither.
// DIORAMA_SEEDS=100-120 runs those seeds in place of the usual ones.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { add, assertSamePicture, newScene, set } from "../support/harness.js";
import { range } from "../support/lists.js";
import { Random, seeds } from "../support/random.js";
import { putImage } from "./render-support.js";

const SIZE = { width: 200, height: 150 };
const EXACT = { codecs: ["png"], adaptive: false };

// So many that a GPU takes them in passes too.
const [SIDE, LAYERS] = [36, 12];
const CELLS = SIDE * SIDE * LAYERS;
const STEPS = 16;
const placeOf = (cell) => [(cell % SIDE) - SIDE / 2, Math.floor(cell / SIDE / SIDE), (Math.floor(cell / SIDE) % SIDE) - SIDE / 2];
// Unlit, this makes a picture one of ids.
const colorOf = (cell) => [(cell % 128) + 64, (cell >> 7) + 64, (cell * 37) % 256].map((level) => level / 255);

// None has enough triangles to be simplified. Each keeps to its cell, since the order of drawing decides where two surfaces cross.
function randomShape(r, holes) {
  const size = r.numbers(3, 0.5, 0.98);
  return r.of([
    ["box", { size }],
    ["box", { size, scale: [-1, 1, 1] }],
    ["box", { size, opacity: 0.5 }],
    ["box", { size, texture: holes, alpha_mode: "mask" }],
    ["cone", { radius: 0.3, height: 0.6, slices: 5, rotation: { euler: r.numbers(3, 0, 360) } }],
    ["lines", { positions: r.numbers(6, -0.4), line_width: r.of([1, 9]) }],
    ["points", { positions: r.numbers(3, -0.4), point_size: r.of([1, 11]) }],
  ]);
}

// A block of shapes, turned off the axes. Most are entries of one node.
async function newBlock(t, r) {
  const scene = await newScene(t);
  const holes = { asset: await putImage(scene, [[[255, 255, 255, 0], [255, 255, 255, 255]]]), filter: "nearest", mipmaps: false };
  const own = range(CELLS).filter((cell) => cell % 7 === 0);
  const entries = range(CELLS).filter((cell) => cell % 7 !== 0 && !r.oneIn(8));
  const node = (cell) => {
    const [type, fields] = randomShape(r, holes);
    return add(`cell${cell}`, type, { ...fields, translation: placeOf(cell), color: colorOf(cell) }, { parent: "block" });
  };
  await scene.edit([
    add("block", "group", { shading: "unlit", rotation: { euler: r.numbers(3, 0, 360) } }),
    add("bricks", "instances", { positions: entries.flatMap(placeOf), colors: entries.flatMap(colorOf) }, { parent: "block" }),
    add("brick", "box", { size: [0.95, 0.95, 0.95], color: "white" }, { parent: "bricks" }),
    add("label", "text", { text: "X", size: 3, on_top: true, translation: [0, 5, 0] }, { parent: "block" }),
    ...own.map(node),
  ]);
  return { scene, own, count: own.length + entries.length };
}

// Mostly a small step, which the last frame's depths foretell well; sometimes a cut, even to the inside.
function nextCamera(r, last) {
  if (last && !r.oneIn(3)) {
    return { ...last, position: last.position.map((c) => c + r.between(-0.7, 0.7)) };
  }
  const direction = r.numbers(3, -1);
  const distance = r.of([6, 45, 45]);
  const intrinsics = { fx: r.between(90, 300), fy: r.between(90, 300), cx: r.between(-20, 220), cy: r.between(-20, 170) };
  const lens = r.of([{ projection: "orthographic", height: 40 }, { intrinsics }, {}]);
  const depths = r.oneIn(4) ? { near: distance - 5, far: distance + 15 } : {};
  return { position: direction.map((c) => (c * distance) / Math.hypot(...direction)), target: r.numbers(3, -2), ...lens, ...depths };
}

test("culled and unculled pictures of ids agree, under random edits and camera moves", async (t) => {
  for (const seed of seeds("1")) {
    const r = new Random(seed);
    const { scene, own, count } = await newBlock(t, r);
    const view = await scene.openView({ ...SIZE, ...EXACT });
    let [camera, culled] = [undefined, 0];
    for (let tag = 1; tag <= STEPS; tag++) {
      await scene.edit(range(30).map(() => set(`cell${r.of(own)}`, { visible: r.oneIn(2) })));
      camera = nextCamera(r, camera);
      await view.update({ camera, tag });
      const { timing } = await view.frame((frame) => frame.tag === tag);
      assertSamePicture(view.canvas, await scene.render({ ...SIZE, camera, samples: 1 }));
      culled += timing.passes > 1 && timing.items < count / 2 ? 1 : 0;
    }
    assert.ok(culled >= STEPS / 4, `seed ${seed}: only ${culled} frames were culled`);
  }
});

const HEAD_ON = { position: [0, 0, 60], target: [0, 0, 0] };

// Gives a function that moves the camera a little, and resolves to the frame that shows that.
function nudger(view, { position: [x, y, z], target }) {
  let tag = 0;
  return async () => {
    const camera = { position: [x + (++tag % 2) / 100, y, z], target };
    await view.update({ camera, tag });
    return { ...(await view.frame((frame) => frame.tag === tag)), camera };
  };
}

test("what a wall hides is not submitted, and shows in the first frame after the wall has gone", async (t) => {
  const scene = await newScene(t, [
    add("wall", "box", { size: [200, 200, 1], translation: [0, 0, 30] }),
    add("bricks", "instances", { positions: range(CELLS).flatMap(placeOf), colors: range(CELLS).flatMap(colorOf) }),
    add("brick", "box", { size: [0.9, 0.9, 0.9], shading: "unlit" }, { parent: "bricks" }),
  ]);
  const view = await scene.openView({ ...SIZE, ...EXACT, camera: HEAD_ON });
  const nudge = nudger(view, HEAD_ON);
  await nudge();
  const { timing, camera } = await nudge();
  assert.deepEqual([timing.items, timing.draw_calls, timing.uploaded_bytes], [1, 1, 0]);
  assert.equal(timing.passes, 2);

  const { rev } = await scene.edit([set("wall", { visible: false })]);
  await view.frame((frame) => frame.rev >= rev);
  assertSamePicture(view.canvas, await scene.render({ ...SIZE, camera, samples: 1 }));
});

function psnr({ data: a }, { data: b }) {
  const squares = a.reduce((sum, level, i) => sum + (level - b[i]) ** 2, 0);
  return 10 * Math.log10(255 ** 2 / (squares / (a.length * 0.75)));
}

// Detail is built in the background, so this waits for the frames to grow light.
async function assertSimplified(scene, elements, whole) {
  const view = await scene.openView({ ...SIZE, ...EXACT, camera: HEAD_ON });
  const nudge = nudger(view, HEAD_ON);
  while ((await nudge()).timing[elements] > whole / 4) await sleep(100);
  await nudge();
  const { timing, camera } = await nudge();
  assert.deepEqual([timing.items, timing.uploaded_bytes], [16, 0]);
  const decibels = psnr(view.canvas, await scene.render({ ...SIZE, camera, samples: 1 }));
  assert.ok(decibels >= 26, `${decibels} dB`);

  await view.settled();
  assertSamePicture(view.canvas, await scene.render({ ...SIZE, camera }));
}

const SIXTEEN = add("all", "instances", { positions: range(16).flatMap((i) => [(i % 4) * 11 - 16, (i >> 2) * 11 - 16, 0]) });

test("fine meshes are simplified while the camera moves, with their textures, and settle exactly", { timeout: 120_000 }, async (t) => {
  const scene = await newScene(t);
  const texture = await putImage(scene, range(8).map((y) => range(8).map((x) => [x * 36, y * 36, 255 * ((x + y) % 2)])));
  await scene.edit([SIXTEEN, add("ball", "sphere", { radius: 5, slices: 180, stacks: 100, texture }, { parent: "all" })]);
  await assertSimplified(scene, "triangles", 16 * 180 * 99 * 2);
});

test("dense clouds are thinned while the camera moves, and settle exactly", { timeout: 120_000 }, async (t) => {
  const r = new Random(1);
  const places = range(40_000).map(() => [...r.numbers(2, -5), 0]);
  const fields = { positions: places.flat(), colors: places.flatMap(([x, y]) => [0.5 + x / 10, 0.5 + y / 10, 0.5]), point_size: 2 };
  await assertSimplified(await newScene(t, [SIXTEEN, add("cloud", "points", fields, { parent: "all" })]), "points", 16 * places.length);
});

test("a view gets its frames while a far heavier one is being drawn", async (t) => {
  const panes = add("panes", "instances", { positions: range(100).flatMap((i) => [0, 0, -i / 10]) });
  const pane = add("pane", "plane", { size: [200, 200], opacity: 0.1, shading: "unlit" }, { parent: "panes" });
  const light = await newScene(t, [add("ball", "sphere")]);
  if (!(await light.client.call("server.info")).software) return t.skip("a GPU draws it in one slice");
  const heavy = await newScene(t, [panes, pane]);
  const nudge = nudger(await light.openView({ ...SIZE, camera: HEAD_ON }), HEAD_ON);
  await nudge();
  const slow = await heavy.openView({ width: 1024, height: 1024, camera: HEAD_ON });

  // The device takes the heavy frame in slices, and the light ones come between them.
  let [between, done] = [0, undefined];
  const drawn = slow.frame().then((frame) => (done = frame));
  for (; !done; between++) await nudge();
  const { timing } = await drawn;
  assert.ok(timing.slices > 1 && between > 2, `${between} frames came beside ${timing.slices} slices`);
});
