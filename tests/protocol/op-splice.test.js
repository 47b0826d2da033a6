import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";

import { readGraph } from "../support/graph.js";
import { add, copy, newScene, ownServer, set } from "../support/harness.js";
import { times } from "../support/lists.js";
import { assertRefused, boundsOf, fieldsOf, follow, splice, warningsOf } from "./node-support.js";

const TYPES = { f32: Float32Array, f64: Float64Array, u32: Uint32Array, u16: Uint16Array, u8: Uint8Array };
const TRIANGLES = times(18, (i) => i);

/** How an array of just those numbers reads back. */
function sliceOf(type, numbers) {
  const digest = createHash("sha256").update(TYPES[type].from(numbers)).digest("hex");
  return { asset: `sha256:${digest}`, type, offset: 0, count: numbers.length };
}

async function upload(scene, type, numbers) {
  // After a spare number, so that the offset counts.
  const asset = await scene.put(TYPES[type].from([9, ...numbers]));
  return { asset, type, offset: TYPES[type].BYTES_PER_ELEMENT };
}

test("splice overwrites, appends, inserts and removes, as JavaScript's does", async (t) => {
  const scene = await newScene(t);
  const catchUp = await follow(t, scene);
  await scene.edit([add("cloud", "points")]);
  const expected = [];
  const steps = [
    [0, [1, 2, 3, 4, 5, 6]], [4, [50]], [5, [60, 7, 8, 9]], [3, [-1, null, -3], 0], [1, [0], 4], [6, [], 3],
    [0, []],
  ];
  // One in each edit, and then all in one.
  for (const batch of [...steps.map((step) => [step]), steps]) {
    await scene.edit(batch.map(([start, values, remove]) => splice("cloud", "positions", start, values, { remove })));
    for (const [start, values, remove] of batch) expected.splice(start, remove ?? values.length, ...values);
    assert.deepEqual((await fieldsOf(scene, "cloud")).positions, expected);
  }
  assert.deepEqual(await readGraph(await catchUp()), await readGraph(scene));
});

test("every array field of every type can be spliced", async (t) => {
  const mesh = {
    positions: TRIANGLES, indices: [0, 1, 2, 3, 4, 5], normals: TRIANGLES, colors: times(18, () => 0),
    uvs: times(12, () => 0), uvs2: times(12, () => 0), opacities: times(6, () => 0),
  };
  for (const [type, fields] of [
    ["mesh", { ...mesh, face_colors: times(6, () => 0) }],
    ["lines", { positions: mesh.positions, indices: mesh.indices, colors: mesh.colors, opacities: mesh.opacities }],
    ["points", { positions: mesh.positions, colors: mesh.colors, opacities: mesh.opacities }],
    ["instances", { positions: mesh.positions, colors: mesh.colors }],
    ["instances", { matrices: times(16, () => 0) }],
    ["lod", { ranges: [0, 2] }],
  ]) {
    const names = Object.keys(fields);
    const scene = await newScene(t, [add("it", type, fields), ...names.map((name) => splice("it", name, 0, [1]))]);
    assert.deepEqual(
      await fieldsOf(scene, "it"), Object.fromEntries(names.map((name) => [name, [1, ...fields[name].slice(1)]])),
    );
  }
});

test("an array keeps its type, whatever the values', and widens only for what it cannot hold", async (t) => {
  const scene = await newScene(t, [add("it", "lines", { strip: true })]);
  const assertSpliced = async (field, [type, old], values, [resultType, result]) => {
    await scene.edit([set("it", { [field]: await upload(scene, type, old) }), splice("it", field, 1, values)]);
    assert.deepEqual((await fieldsOf(scene, "it"))[field], sliceOf(resultType, result), `${field} in ${type}`);
  };
  for (const type of Object.keys(TYPES)) {
    for (const values of [[7], ...(await Promise.all(Object.keys(TYPES).map((each) => upload(scene, each, [7]))))]) {
      await assertSpliced("positions", [type, [1, 2, 3]], values, [type, [1, 7, 3]]);
    }
  }
  await assertSpliced("positions", ["u8", [1, 2, 3]], [-0.5], ["f64", [1, -0.5, 3]]);
  await assertSpliced("positions", ["f32", [1, 2, 3]], [0.1], ["f32", [1, 0.1, 3]]);
  await assertSpliced("colors", ["u8", [1, 2, 3]], [0.2], ["u8", [1, 51, 3]]);
  await assertSpliced("colors", ["f32", [1, 0, 1]], await upload(scene, "u8", [51]), ["f32", [1, 0.2, 1]]);
  await scene.edit([set("it", { colors: null, positions: times(900, () => 0) })]);
  await assertSpliced("indices", ["u8", [1, 2, 3]], [255], ["u8", [1, 255, 3]]);
  await assertSpliced("indices", ["u8", [1, 2, 3]], [256], ["u32", [1, 256, 3]]);
});

test("face materials are spliced by the face, in either form", async (t) => {
  const scene = await newScene(t);
  const catchUp = await follow(t, scene);
  await scene.edit([
    add("oak", "material"), add("mesh", "mesh", { positions: TRIANGLES, face_materials: ["gone", null] }),
  ]);
  await scene.edit([splice("mesh", "face_materials", 0, { materials: ["unused", "oak"], indices: [1] })]);
  assert.deepEqual((await fieldsOf(scene, "mesh")).face_materials, ["oak", null]);
  assert.equal(await warningsOf(scene, "mesh"), "");

  await scene.edit([set("mesh", { face_materials: {
    materials: ["elm", "oak"], indices: await upload(scene, "u8", [0, 0]),
  } })]);
  await scene.edit([
    splice("mesh", "face_materials", 1, ["oak", "ash"]), splice("mesh", "positions", 18, times(9, () => 1)),
  ]);
  assert.deepEqual(
    (await fieldsOf(scene, "mesh")).face_materials,
    { materials: ["elm", "oak", "ash"], indices: sliceOf("u8", [0, 1, 2]) },
  );
  assert.deepEqual(await readGraph(await catchUp()), await readGraph(scene));
});

test("ops see the splices before them, and a node that shared the array keeps it", async (t) => {
  const scene = await newScene(t, ["a", "b", "c"].map((id) => add(id, "points", { positions: [1, 2, 3] })));
  await scene.edit([
    ...[splice("a", "positions", 0, [10]), splice("b", "positions", 1, [20]), splice("a", "positions", 2, [30])],
    copy("a", { as: "d" }), splice("a", "positions", 0, [0]), set("a", { positions: [4, 5, 6] }),
    splice("a", "positions", 1, [0]),
  ]);
  const places = await Promise.all([..."abcd"].map(async (id) => (await boundsOf(scene, id))[0]));
  assert.deepEqual(places, [[4, 0, 6], [1, 20, 3], [1, 2, 3], [10, 2, 30]]);
});

test("arrays need agree only after the last splice, and a refused edit takes all of them back", async (t) => {
  const scene = await newScene(t, [add("mesh", "mesh", { positions: TRIANGLES, indices: [0, 1, 2], face_sizes: [3] })]);
  const grow = [
    splice("mesh", "face_sizes", 0, [4]), splice("mesh", "indices", 3, [6]),
    splice("mesh", "positions", 18, [0, 9, 0]),
  ];
  await assertRefused(scene, grow.slice(0, 2), { op: 1, field: "indices" });
  await assertRefused(scene, [...grow, set("ghost", {})], { op: 3 });
  await scene.edit(grow);
  assert.deepEqual((await fieldsOf(scene, "mesh")).indices, [0, 1, 2, 6]);
});

test("a run of splices takes the memory of one array, and is blamed if that is too much", async (t) => {
  const server = await ownServer(t, ["--limit", "memory_bytes=4000000", "--no-example"]);
  const scene = await newScene(t, [], { server });
  const positions = { attachment: true, type: "f32" };
  await scene.edit([add("cloud", "points", { positions }, { parent: null })], {}, new Float32Array(90_000));
  await scene.edit(times(100, (i) => splice("cloud", "positions", i, [i + 1])));
  assert.deepEqual(
    (await fieldsOf(scene, "cloud")).positions, sliceOf("f32", times(90_000, (i) => (i < 100 ? i + 1 : 0))),
  );

  const flood = times(20, () => splice("cloud", "positions", 0, positions, { remove: 0 }));
  await assertRefused(scene, [...flood, add("box", "box")], { kind: "limit", op: 19 }, new Float32Array(90_000));
});
