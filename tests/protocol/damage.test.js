// A canvas that is patched with what changed, against a picture drawn afresh.
// DIORAMA_SEEDS=100-120 runs those seeds in place of the usual ones.
import assert from "node:assert/strict";
import { test } from "node:test";

import { RpcError } from "../support/client.js";
import { add, assertSamePicture, connect, newScene, remove, set } from "../support/harness.js";
import { Random, RandomEditor, seeds } from "../support/random.js";

const EDITS = 60;
const SIZE = { width: 203, height: 150 };
const EXACT = { codecs: ["png"], adaptive: false };
// Ten pixels to a unit, with the origin in the middle.
const PLAN = { width: 640, height: 320, camera: { position: [0, 0, 50], target: [0, 0, 0], projection: "orthographic", height: 32 } };
// Ambient occlusion widens damage.
const NO_CREASES = set("root", { ambient_occlusion: 0 });
const rectangles = ({ parts }) => parts.map(({ x, y, width, height }) => [x, y, width, height]).sort((a, b) => a[0] - b[0]);
const areaOf = ({ parts }) => parts.reduce((sum, { width, height }) => sum + width * height, 0);

function assertNothingDrawn({ parts, timing }) {
  assert.deepEqual([parts, Object.values(timing).filter((value) => value !== 0)], [[], []]);
}

function randomCamera(r) {
  const direction = r.numbers(3, -1);
  const distance = r.of([3, 20, 30, 30]);
  const position = direction.map((c) => (c * distance) / Math.hypot(...direction));
  const lens = r.oneIn(4) ? { projection: "orthographic", height: 24 } : {};
  const depths = r.oneIn(6) ? { near: distance - 2, far: distance + 1 } : {};
  return { position, target: r.numbers(3, -2), ...lens, ...depths };
}

function randomChange(r, editor) {
  const { id, path } = editor.any();
  const fields = r.of([{ visible: false }, { scale: 1.5 }]);
  return r.of([
    () => ({ camera: randomCamera(r) }),
    () => ({ camera: randomCamera(r), background: r.of([null, "transparent", "teal"]) }),
    () => ({ overrides: [{ ...(r.oneIn(2) ? { id } : { path }), fields }] }),
    () => ({ only: [editor.any("instances").id, id, editor.any("group").id] }),
    () => ({ only: null, overrides: null }),
  ])();
}

/** Gives the revision, or nothing if the edit is refused. */
async function tryEdit(editor) {
  try {
    const { rev } = await editor.scene.edit(editor.edit());
    await editor.look();
    return rev;
  } catch (error) {
    if (!(error instanceof RpcError) || error.kind === "internal") throw error;
  }
}

async function runSeed(t, seed, tally, { effects } = {}) {
  const r = new Random(seed);
  const client = await connect(t);
  const editors = [];
  for (let i = 0; i < 2; i++) editors.push(new RandomEditor(r, await newScene(t, [], { client }), editors));
  const [editor, inlined] = editors;
  await editor.scene.edit([effects ? set("root", { ambient_occlusion: 1 }) : NO_CREASES]);
  const settings = { ...SIZE, camera: randomCamera(r) };
  const view = await editor.scene.openView({ ...settings, ...EXACT });
  let [rev, fresh] = [0, true];
  for (let tag = 1; tag <= EDITS; tag++) {
    const change = r.oneIn(4) ? randomChange(r, editor) : {};
    if (!("only" in change || "overrides" in change)) {
      if (r.oneIn(8)) await tryEdit(inlined);
      else rev = (await tryEdit(editor)) ?? rev;
      // A render may not name a node that has gone, though a view outlives it.
      const gone = await editor.scene.render({ ...settings, width: 1, height: 1 }).then(() => false, () => true);
      if (gone) Object.assign(change, { only: null, overrides: null });
    }
    if (effects) Object.assign(change, { selection: [editor.any().id], hover: r.oneIn(2) ? editor.any().path : null });
    Object.assign(settings, change);
    await view.update({ ...change, tag });
    const settles = tag % 10 === 0;
    await view.frame((frame) => {
      tally[areaOf(frame) === 0 ? "empty" : areaOf(frame) < SIZE.width * SIZE.height ? "patched" : "whole"]++;
      if (frame.settled) fresh = false;
      else if (areaOf(frame) === SIZE.width * SIZE.height) fresh = true;
      return frame.tag === tag && frame.rev >= rev && (frame.settled || !settles);
    });
    // A moving patch has ambient occlusion but no antialiasing, as no render does.
    if (effects && !settles) continue;
    const { canvas } = view;
    const [rough, exact] = await Promise.all([
      settles ? undefined : editor.scene.render({ ...settings, samples: 1 }),
      fresh ? undefined : editor.scene.render(settings),
    ]);
    // Until a whole frame comes, the pixels that nothing has damaged stay antialiased.
    const shows = (picture, at) => picture?.data.readUInt32LE(at) === canvas.data.readUInt32LE(at);
    for (let at = 0; at < canvas.data.length; at += 4) {
      if (!shows(rough, at) && !shows(exact, at)) assert.fail(`seed ${seed}, step ${tag}: pixel ${at / 4} is stale`);
    }
  }
}

test("a patched canvas equals a full redraw, after every random edit and update", async (t) => {
  const tally = { empty: 0, patched: 0, whole: 0 };
  for (const seed of seeds("1")) await runSeed(t, seed, tally);
  t.diagnostic(JSON.stringify(tally));
  assert.ok(Object.values(tally).every((count) => count >= 10));
});

test("with ambient occlusion and outlines, a patched canvas settles on a full redraw", async (t) => {
  const tally = { empty: 0, patched: 0, whole: 0 };
  for (const seed of seeds("3")) await runSeed(t, seed, tally, { effects: true });
  assert.ok(tally.patched >= 5);
});

test("a move sends the old and the new place, on a grid of 16, and settles only those", async (t) => {
  const scene = await newScene(t, [NO_CREASES, add("box", "box", { size: [2, 2, 2], translation: [-20, 0, 0] }), add("ball", "sphere")]);
  const view = await scene.openView(PLAN);
  await view.settled();

  await scene.edit([set("box", { translation: [20, 0, 0] })]);

  // The box covered x from 110 to 130, and now 510 to 530, with y from 150 to 170.
  const places = [[96, 144, 48, 32], [496, 144, 48, 32]];
  assert.deepEqual([rectangles(await view.frame()), rectangles(await view.settled())], [places, places]);
  assertSamePicture(view.canvas, await scene.render(PLAN));
});

test("what cannot be seen is not drawn: beside the view, behind the eye, or no change at all", async (t) => {
  const scene = await newScene(t, [add("group", "group"), add("a", "box", {}, { parent: "group" }), add("b", "sphere", {}, { parent: "group" })]);
  const overrides = [{ id: "group", fields: { color: "red" } }];
  const view = await scene.openView({ ...SIZE, camera: { position: [0, 0, 9], target: [0, 0, 0] }, overrides });
  await view.settled();

  for (const change of [
    () => scene.edit([add("beside", "box", { translation: [30, 0, 0] }), add("behind", "box", { translation: [0, 0, 12] })]),
    () => scene.edit([add("wall", "box", { translation: [20, 0, 9], size: [1, 9, 9] }), remove("beside")]),
    () => scene.edit([set("a", { name: "Box", pickable: false }), set("group", { color: "blue" })]),
    () => view.update({ overrides, tag: 1 }),
  ]) {
    await change();
    const [moving, settled] = [await view.frame(), await view.frame()];
    assert.deepEqual([moving.settled, settled.settled], [false, true]);
    [moving, settled].forEach(assertNothingDrawn);
  }
});

test("a floor that reaches behind the eye damages only what is below the horizon", async (t) => {
  const scene = await newScene(t, [NO_CREASES, add("floor", "box", { size: [900, 1, 900], translation: [0, -3, 0] })]);
  const settings = { width: 160, height: 200, camera: { position: [0, 0, 0], target: [0, 0, -1] } };
  const view = await scene.openView(settings);
  await view.settled();

  await scene.edit([set("floor", { color: "red" })]);

  assert.deepEqual(rectangles(await view.settled()), [[0, 96, 160, 104]]);
  assertSamePicture(view.canvas, await scene.render(settings));
});

test("an edit of more nodes than are compared one by one loses none of them", async (t) => {
  const ids = Array.from({ length: 30_000 }, (_, i) => i);
  const speck = (i) => add(`n${i}`, "plane", { size: [0.1, 0.1], translation: [(i % 200) / 10 - 30, Math.floor(i / 200) / 10, 0] }, { parent: "all" });
  const scene = await newScene(t, [add("all", "group"), ...ids.map(speck)]);
  const view = await scene.openView(PLAN);
  await view.settled();

  const frame = await view.settled(await scene.edit([set("all", { color: "red" })]));

  assert.ok(areaOf(frame) < (PLAN.width * PLAN.height) / 4);
  assertSamePicture(view.canvas, await scene.render(PLAN));
});
