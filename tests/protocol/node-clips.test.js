// Animations that are clips to choose from, and tracks of weights and of packed values.
import assert from "node:assert/strict";
import { test } from "node:test";

import { originOf } from "../support/graph.js";
import { add, assertClose, limits, newScene, ownServer, set } from "../support/harness.js";
import { times } from "../support/lists.js";
import { assertRefused, boundsOf, fieldsOf, follow, tile } from "./node-support.js";
import { FLAT, RED, assertColors, look } from "./render-support.js";

const still = (node, field, value) => ({ node, field, times: [0, 100], values: [value, value] });
const clip = (id, ...tracks) => add(id, "animation", { clip: true, loop: true, tracks });
const stage = (t) =>
  newScene(t, [
    tile("box", 1, { color: "red" }),
    clip("take/9", still("box", "translation", [9, 0, 0]), still("box", "scale", 2)),
    clip("take/10", still("box", "translation", [-10, 0, 0])),
    clip("take/11", still("box", "size", [7, 7])),
  ]);

async function placeOf(scene) {
  const [min, max] = await boundsOf(scene);
  return [(await originOf(scene, "box"))[0], max[0] - min[0]];
}

test("clips rest until they are chosen, but a render's time shows the first", async (t) => {
  const scene = await stage(t);
  assertColors(await look(scene, { time: 0 }), [[15, 6, RED]]);
  assert.deepEqual(await placeOf(scene), [1, 5]);
  await (await scene.openView({ ...FLAT, samples: undefined })).settled();
});

test("of clips that share a field, the one chosen last acts, and one that plays comes first", async (t) => {
  const scene = await stage(t);
  for (const [id, fields, place] of [
    ["take/10", { time: 0 }, [-10, 5]],
    ["take/9", { time: 0 }, [9, 10]],
    ["take/10", { playing: true }, [-10, 5]],
    ["take/9", { time: 5 }, [-10, 5]],
    ["take/11", { playing: true }, [-10, 7]],
    ["take/9", { playing: true }, [9, 14]],
    ["take/9", { playing: false }, [-10, 7]],
    ["take/10", { playing: false }, [-10, 7]],
    ["take/10", { time: null }, [9, 14]],
    ["take/9", { time: null }, [1, 7]],
  ]) {
    await scene.edit([set(id, fields)]);
    assertClose(await placeOf(scene), place, 1e-9, `${id} ${JSON.stringify(fields)}`);
  }
});

test("a subscriber and an undo agree on which clip is chosen", async (t) => {
  const scene = await newScene(t);
  const mirror = await follow(t, scene);
  const takes = [1, 2].map((x) => clip(`take-${x}`, still("box", "translation", [x, 0, 0])));
  await scene.edit([tile("box", 0), ...takes, set("take-1", { time: 0 })]);
  await scene.edit([set("take-2", { time: 0 })]);
  assert.deepEqual(await placeOf(await mirror()), [2, 5]);
  await scene.undo();
  assert.deepEqual([await placeOf(scene), await placeOf(await mirror())], [[1, 5], [1, 5]]);
});

// Its five targets move it by 1, 10 and 100 along X, and by 1 along Y and Z.
const DOT = add("dot", "points", {
  positions: [0, 0, 0],
  morph_positions: [1, 0, 0, 10, 0, 0, 100, 0, 0, 0, 1, 0, 0, 0, 1],
});
const WEIGHTS = { node: "dot", field: "morph_weights", times: [0, 2], values: [[0, 0, 0, 0, 4], [1, 2, 3, 4, 0]] };
const packed = async (scene, numbers) => ({
  asset: await scene.put(Float32Array.from(numbers)), type: "f32", offset: 0, count: numbers.length,
});

test("any number of weights is animated, from a list or from a slice", async (t) => {
  const scene = await newScene(t, [DOT, add("clip", "animation", { time: 0.5 })]);
  for (const values of [WEIGHTS.values, await packed(scene, WEIGHTS.values.flat())]) {
    const tracks = [{ ...WEIGHTS, values, interpolation: "linear" }];
    await scene.edit([set("clip", { tracks })]);
    assertClose((await boundsOf(scene))[0], [321 / 4, 1, 3]);
    assert.deepEqual((await fieldsOf(scene, "clip")).tracks, tracks);
  }
  const other = await newScene(t);
  await other.import(await scene.export());
  assertClose((await boundsOf(other))[0], [321 / 4, 1, 3]);
});

test("values that do not fit their field or their times are refused", async (t) => {
  const scene = await newScene(t, [DOT]);
  for (const [field, values, message] of [
    ["morph_weights", [[0, 1], [1]], /value 1 has 1 numbers, but the first has 2/],
    ["morph_weights", await packed(scene, [1, 2, 3]), /3 numbers, but 2 times need 2/],
    ["translation", await packed(scene, [1, 2, 3]), /2 times need 6/],
    ["translation", await packed(scene, [0, 0, 0, 0, NaN, 0]), /value 1 has nan/],
    ["opacity", await packed(scene, [0, 2]), /value 1 has 2, which opacity cannot take/],
    ["rotation", await packed(scene, [0, 0, 0, 1, 0, 0, 0, 0]), /value 1 is all zeros/],
    ["visible", await packed(scene, [0, 1]), /must be a list/],
    ["joints", [["a"], ["b"]], /cannot be animated/],
  ]) {
    const tracks = [{ ...WEIGHTS, field, values }];
    await assertRefused(scene, [add("clip", "animation", { tracks })], { kind: "invalid", field: "tracks", message });
  }
});

test("the keys that a slice unpacks to count against memory_bytes while they last", async (t) => {
  const server = await ownServer(t, ["--no-example", ...limits({ memory_bytes: 4_000_000 })]);
  const scene = await newScene(t, [], { server });
  const ramp = await packed(scene, times(10000, (i) => i));
  const track = { node: "ball", field: "label", times: ramp, values: ramp };
  const animation = (count) => add("clip", "animation", { tracks: Array(count).fill(track) });
  await assertRefused(scene, [animation(100)], { kind: "limit", message: /memory_bytes/ });
  await scene.edit([animation(5)]);
});
