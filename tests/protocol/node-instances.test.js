import assert from "node:assert/strict";
import { test } from "node:test";

import { originOf } from "../support/graph.js";
import { add, assertClose, assertSamePicture, link, newScene, set } from "../support/harness.js";
import { times } from "../support/lists.js";
import { boundsOf, hitAt, splice, tile, under } from "./node-support.js";
import { BLACK, BLUE, GREEN, RED, SHADED, assertColors, levels, look, toLinear } from "./render-support.js";

const row = (id, xs, fields = {}) => add(id, "instances", { positions: xs.flatMap((x) => [x, 0, 0]), ...fields });

test("an entry's matrix applies between the node's transform and its children's", async (t) => {
  const quarterTurn = [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 10, 0, 0, 1];
  const mirroredAndDoubled = [-2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, -5, 0, 1];
  const entries = [quarterTurn, mirroredAndDoubled];
  const own = { translation: [0, 1, 0], scale: 2 };
  const box = add("box", "box", { translation: [3, 0, 0] });
  const scene = await newScene(t, [
    add("many", "instances", { ...own, matrices: entries.flat() }), ...under("many", box),
  ]);

  assert.deepEqual(await originOf(scene, ["root", "many[0]", "box"]), [20, 7, 0]);
  assert.deepEqual(await originOf(scene, ["root", "many[1]", "box"]), [-12, -9, 0]);
  const { instances, triangles, area, volume, bounds } = await scene.stats();
  assertClose([instances, triangles, area, volume], [2, 24, 6 * (4 + 16), 8 + 64]);
  assert.deepEqual(bounds, [[-14, -11, -2], [21, 8, 2]]);
  const hit = await hitAt(scene, -12, -9);
  assert.deepEqual(hit.path, ["root", "many[1]", "box"]);
  assertClose([hit.position, hit.normal], [[-12, -9, 2], [0, 0, 1]]);

  const groups = entries.flatMap((matrix, i) => [
    ...under("many", add(`g${i}`, "group", { matrix })), link("box", { parent: `g${i}` }),
  ]);
  const plain = await newScene(t, [add("many", "group", own), ...under(null, box), ...groups]);
  const settings = { camera: { position: [3, 4, 70], target: [0, 0, 0] } };
  assertSamePicture(await look(scene, settings), await look(plain, settings));
});

test("entries come from an attachment, and a path names one or all of them", async (t) => {
  const scene = await newScene(t);
  const positions = Float32Array.from(times(1000, (i) => [10 * (i % 40), 10 * Math.floor(i / 40), 0]).flat());
  await scene.edit([
    add("trees", "instances", { positions: { attachment: true, type: "f32" } }), ...under("trees", tile("tree", 0)),
  ], {}, positions);

  assert.deepEqual((await hitAt(scene, 170)).path, ["root", "trees[17]", "tree"]);
  assert.deepEqual((await hitAt(scene, 390, 240)).path, ["root", "trees[999]", "tree"]);
  assert.equal(await hitAt(scene, 175), null);
  assert.deepEqual((await scene.get(["root", "trees[17]", "tree"])).bounds, [[167.5, -2.5, 0], [172.5, 2.5, 0]]);
  assert.equal((await scene.stats({ from: ["root", "trees[17]"] })).area, 25);
  assert.equal((await scene.stats({ from: ["root", "trees", "tree"] })).area, 25_000);
  await assert.rejects(scene.get(["root", "trees[1000]", "tree"]), { kind: "not_found", message: /has 1000/ });
  await assert.rejects(scene.get(["root", "trees", "tree[0]"]), { kind: "not_found" });
  for (const step of ["trees[-1]", "trees[]", "trees[1", "trees[1][2]", "trees[1]#2"]) {
    await assert.rejects(scene.get(["root", step]), { kind: "invalid" }, step);
  }
});

test("entries' colours multiply those below as linear light, in every type", async (t) => {
  const scene = await newScene(t, [row("row", [0, 10], { colors: [1, 0, 0, 0, 0, 1] }), ...under("row", tile("a", 0))]);
  assertColors(await look(scene), [[0, 0, RED], [10, 0, BLUE]]);

  const colors = { attachment: true, type: "u8" };
  await scene.edit(
    [set("row", { colors }), set("a", { color: [1, 0.5, 0] })], {}, Uint8Array.of(0, 255, 255, 51, 204, 255),
  );

  const product = levels([toLinear(0.2), toLinear(0.8) * toLinear(0.5), 0]);
  assertColors(await look(scene), [[0, 0, [0, 127.5, 0]], [10, 0, product]], SHADED);
});

test("instances nest: places add, colours multiply, and a path has an entry for each", async (t) => {
  const scene = await newScene(t, [
    add("rows", "instances", { positions: [0, 0, 0, 0, 20, 0], colors: [1, 1, 0, 0, 1, 1] }),
    ...under("rows", row("row", [-10, 0, 10], { translation: [0, -10, 0], colors: [1, 0, 0, 0, 1, 0, 0, 0, 1] })),
    ...[...under("row", tile("a", 0)), link("row", { parent: "rows" })],
  ]);
  assertColors(await look(scene), [
    [-10, -10, RED], [0, -10, GREEN], [10, -10, BLACK], [-10, 10, BLACK], [10, 10, BLUE],
  ]);
  const { hits } = await scene.call("scene.raycast", { origin: [10, 10, 5], direction: [0, 0, -1], all: true });
  assert.deepEqual(hits.map(({ path }) => path.join(" ")).sort(), ["root rows[1] row#2[2] a", "root rows[1] row[2] a"]);
  assert.deepEqual(await originOf(scene, ["root", "rows[1]", "row#2[0]", "a"]), [-10, 10, 0]);
  assert.equal((await scene.stats()).instances, 12);
});

test("an entry that is not a number is skipped, and the others keep their numbers", async (t) => {
  const matrix = (x) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1];
  const scene = await newScene(t, [add("row", "instances", { color: "red" }), ...under("row", tile("a", 0))]);
  for (const [fields, attachment] of [
    [{ positions: [null, 0, 0, 10, 0, 0, 0, 0, null] }],
    [{ positions: { attachment: true, type: "f32" } }, Float32Array.of(NaN, 0, 0, 10, 0, 0, Infinity, 0, 0)],
    [
      { positions: null, matrices: { attachment: true, type: "f64" } },
      Float64Array.from([Array(16).fill(NaN), matrix(10), matrix(NaN)].flat()),
    ],
  ]) {
    await scene.edit([set("row", fields)], {}, attachment);
    const { instances, bounds } = await scene.stats();
    assert.deepEqual([instances, bounds], [1, [[7.5, -2.5, 0], [12.5, 2.5, 0]]]);
    assert.deepEqual((await hitAt(scene, 10)).path, ["root", "row[1]", "a"]);
    assert.equal((await look(scene)).count(([red]) => red > 0), 25);
  }
});

test("entries come and go by splice, and with none nothing is drawn", async (t) => {
  const scene = await newScene(t, [add("row", "instances"), ...under("row", tile("a", 0))]);
  assert.equal(await boundsOf(scene), null);
  await scene.edit([splice("row", "positions", 0, [10, 0, 0, 20, 0, 0])]);
  await scene.edit([splice("row", "positions", 0, [], { remove: 3 })]);
  assert.deepEqual([await hitAt(scene, 10), (await hitAt(scene, 20)).path], [null, ["root", "row[0]", "a"]]);
  await scene.edit([splice("row", "positions", 0, [], { remove: 3 })]);
  assert.deepEqual([await boundsOf(scene), await hitAt(scene, 20)], [null, null]);
  assertColors(await look(scene), [[0, 0, BLACK], [20, 0, BLACK]]);
});

test("a transform directly below instances moves no sibling, and one in a group does", async (t) => {
  const step = (id) => add(id, "transform", { translation: [0, 7, 0] });
  const scene = await newScene(t, [
    row("row", [10, 20]),
    ...under("row", step("lone"), add("a", "box"), add("cell", "group", { restore: "none" })),
    ...[...under("cell", step("grouped"), add("b", "box")), add("after", "box")],
  ]);
  assert.deepEqual(await originOf(scene, ["root", "row[1]", "a"]), [20, 0, 0]);
  assert.deepEqual(await originOf(scene, ["root", "row[1]", "cell", "b"]), [20, 7, 0]);
  assert.deepEqual(await originOf(scene, "after"), [0, 0, 0]);
});
