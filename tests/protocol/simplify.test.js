// What scene.simplify does to the graph.
import assert from "node:assert/strict";
import { test } from "node:test";

import { childrenOf, readGraph } from "../support/graph.js";
import { add, assertClose, connect, link, newScene, remove, set } from "../support/harness.js";
import { under } from "./node-support.js";
import { assertShare } from "./simplify-support.js";

const SPHERE = 48 * 23 * 2;
const simplify = (scene, params) => scene.call("scene.simplify", params);

const CART = [
  add("outside", "material", { roughness: 1 }, { parent: null }),
  add("cart", "group", { name: "Cart", translation: [0, 5, 0], material: "outside" }),
  ...under(
    "cart",
    add("paint", "material", { color: "red", restore: "all" }),
    add("wheel", "sphere", { name: "Wheel", radius: 2, material: "paint", meta: { part: 7 } }),
    link("wheel"),
    add("hub", "sphere", { radius: 1.5, translation: [9, 0, 0] }),
    add("rope", "lines", { positions: [0, 0, 0, 1, 1, 1] }),
    add("dust", "points", { positions: [0, 0, 0] }),
    add("sign", "text", { text: "Go" }),
  ),
  add("after", "group"),
];

test("the copy has the original's structure, names and references, and leaves it alone", async (t) => {
  const scene = await newScene(t, CART);
  const [before, text] = [await readGraph(scene), (await scene.stats({ from: "sign" })).triangles];

  const result = await simplify(scene, { id: "cart", ratio: 0.25, as: "c" });

  const after = await readGraph(scene);
  assert.deepEqual([result.rev, result.id, result.levels.length, result.levels[0].id], [2, "c", 1, "c"]);
  assert.deepEqual(after.root.children, ["cart", "c", "after"]);
  for (const id of Object.keys(before).filter((id) => id !== "root")) assert.deepEqual(after[id], before[id]);
  assert.deepEqual(after.c.children, before.cart.children.map((step) => `c/${step}`));
  assert.deepEqual(after.c.fields, before.cart.fields);
  for (const id of ["paint", "rope", "dust", "sign"]) assert.deepEqual(after[`c/${id}`].fields, before[id].fields);
  const { type, fields } = after["c/wheel"];
  assert.deepEqual([type, fields.name, fields.material, fields.meta], ["mesh", "Wheel", "c/paint", { part: 7 }]);
  assert.deepEqual(after["c/hub"].fields.positions, fields.positions, "equal meshes are still one");
  assertClose((await scene.get("c/hub")).bounds, [[7.5, 3.5, -1.5], [10.5, 6.5, 1.5]], 0.1);
  assert.equal(result.levels[0].triangles, (await scene.stats({ from: "c" })).triangles);
  assertShare(result.levels[0].triangles - text, 3 * SPHERE, 0.25);
});

test("a subscriber gets one revision, whose ops make the same change elsewhere", async (t) => {
  const [scene, twin] = [await newScene(t, CART), await newScene(t, CART)];
  await scene.call("scene.subscribe");

  const { rev } = await simplify(scene, { id: "cart", ratio: [0.5, 0.1], replace: true });

  const changed = await scene.client.next("scene.changed");
  assert.deepEqual([changed.rev, changed.label], [rev, "Simplify cart"]);
  await twin.edit(changed.ops);
  assert.deepEqual(await readGraph(twin, ["cart"]), await readGraph(scene, ["cart"]));
});

test("triangles count as scene.stats counts them: each entry, and nothing hidden", async (t) => {
  const other = await newScene(t, [add("crate", "box")]);
  const scene = await newScene(t, [
    add("all", "group"),
    ...under("all", add("many", "instances", { positions: [0, 0, 0, 3, 0, 0, null, 0, 0] }), add("unseen", "cone", { visible: false })),
    ...under("all", add("guest", "inline", { scene: other.name, node: "crate" }), add("detail", "lod", { ranges: [5] })),
    ...under("many", add("ball", "sphere")),
    ...under("detail", add("near", "plane"), add("far", "disk")),
  ]);

  const { id, levels } = await simplify(scene, { id: "all", ratio: [0.5] });

  assert.equal(levels[0].triangles, 2 * SPHERE + 12 + 2);
  assertShare(levels[1].triangles - 12, 2 * SPHERE, 0.5);
  assert.equal((await scene.stats({ from: id })).triangles, levels[0].triangles);
  assert.equal((await scene.get(`${id}/1/guest`)).content, "crate");
});

test("a list makes a lod that switches where each level's error is about a pixel", async (t) => {
  const scene = await newScene(t, [
    add("above", "group", { scale: 2 }),
    add("ball", "sphere", { translation: [3, 0, 0], scale: 5 }, { parent: "above" }),
  ]);

  const { id, levels } = await simplify(scene, { id: "ball", ratio: [1, 0.25, 0.05], as: "lod", replace: true });

  const lod = await scene.get(id);
  assert.deepEqual([lod.type, lod.parents, lod.children], ["lod", ["above"], ["lod/0", "lod/1", "lod/2"]]);
  assert.deepEqual(levels.map((level) => level.id), lod.children);
  assert.deepEqual([levels[0].triangles, levels[0].error, (await scene.get("lod/0")).type], [SPHERE, 0, "sphere"]);
  [0.25, 0.05].forEach((ratio, i) => assertShare(levels[i + 1].triangles, SPHERE, ratio));
  assertClose(lod.fields.center, [3, 0, 0]);
  for (const [i, range] of lod.fields.ranges.entries()) {
    const pixels = ((levels[i + 1].error * 10) / range) * (540 / Math.tan(Math.PI / 8));
    assert.ok(pixels > 0.8 && pixels <= 1, `${pixels}`);
    for (const [child, distance] of [[i, range * 0.99], [i + 1, range * 1.01]]) {
      const { outputs } = await scene.call("scene.render", {
        ...{ width: 9, height: 9, outputs: ["id"] },
        camera: { position: [6, 0, distance], target: [6, 0, 0], fov: 0.1 },
      });
      assert.deepEqual(outputs.id.paths, [["root", "above", "lod", `lod/${child}`]]);
    }
  }
});

test("a lod may go by errors, with ranges of the caller's", async (t) => {
  const scene = await newScene(t, [add("ball", "sphere")]);

  const { id, levels } = await simplify(scene, { id: "ball", error: [0.02, 0.1], ranges: [10, 50] });

  assert.deepEqual((await scene.get(id)).fields.ranges, [10, 50]);
  assert.ok(levels[1].error <= 0.02 && levels[2].error <= 0.1 && levels[2].error > 0.02);
  assert.ok(levels[2].triangles < levels[1].triangles && levels[1].triangles < SPHERE);
});

test("the result goes beside the original, under a parent, nowhere, or in the original's places", async (t) => {
  const scene = await newScene(t, [
    ...[add("a", "group"), add("b", "group"), add("choice", "switch")],
    ...under("a", add("ball", "sphere", { slices: 8 }), add("box", "box"), link("ball")),
    ...under("b", link("ball"), link("box")),
    ...under("choice", add("first", "cone"), add("second", "cone")),
  ]);
  const parentsOf = async (params) => (await scene.get((await simplify(scene, { id: "ball", ratio: 0.5, ...params })).id)).parents;

  assert.deepEqual(await parentsOf({}), ["root"]);
  assert.deepEqual(await parentsOf({ parent: null }), []);
  assert.deepEqual(await parentsOf({ parent: "box" }), ["box"]);
  await parentsOf({ id: "first", as: "third" });
  await parentsOf({ id: ["root", "b", "ball"], as: "beside" });
  assert.deepEqual(await childrenOf(scene, "choice"), ["first", "second", "third"]);
  assert.deepEqual(await childrenOf(scene, "b"), ["ball", "beside", "box"]);

  await parentsOf({ id: ["root", "b", "ball"], as: "one", replace: true });
  assert.deepEqual(await childrenOf(scene, "b"), ["one", "beside", "box"]);
  await parentsOf({ as: "rest", replace: true });
  assert.deepEqual(await childrenOf(scene, "a"), ["rest", "box", "rest#2"]);
  assert.deepEqual((await scene.get("ball")).parents, []);
  assert.deepEqual(await parentsOf({}), ["root"], "a detached original will do");
});

test("ids that are taken or too long give way to fresh ones", async (t) => {
  const long = "x".repeat(128);
  const scene = await newScene(t, [add("top", "group"), add("ball", "cone", {}, { parent: "top" }), add("c/0", "group"), add("c/1/ball", "group")]);

  for (const as of ["c", long]) {
    const { levels } = await simplify(scene, { id: "top", ratio: [0.5], as });
    assert.deepEqual(await childrenOf(scene, as), levels.map(({ id }) => id));
    assert.equal((await scene.stats({ from: as })).nodes, 5);
  }
});

test("the connection's later calls wait for it", async (t) => {
  const scene = await newScene(t, [add("ball", "sphere")]);

  const [made, edited] = await Promise.all([simplify(scene, { id: "ball", ratio: 0.5, as: "c" }), scene.edit([set("c", { color: "red" })])]);

  assert.deepEqual([made.rev, edited.rev], [2, 3]);
});

test("another client's edit meanwhile is either carried over or refused, and never lost", async (t) => {
  const other = await connect(t);
  // Whichever ends first, the outcome must be one that some order of the two would give.
  const race = async (ops, params = {}) => {
    const scene = await newScene(t, [add("ball", "sphere", { slices: 200, stacks: 100 })]);
    const started = scene.client.call("server.info");
    const outcome = simplify(scene, { id: "ball", ratio: 0.01, as: "c", ...params }).catch((error) => error);
    await started;
    const { rev } = await scene.through(other).edit(ops);
    const result = await outcome;
    assert.equal((await scene.stats()).rev, result.kind ? 2 : 3);
    return { scene, result, late: result.rev > rev };
  };

  const painted = await race([set("ball", { color: "red" })]);
  assert.equal((await painted.scene.get("c")).fields.color, painted.late ? "red" : undefined);
  const reshaped = await race([set("ball", { slices: 4, stacks: 2 })]);
  assert.ok(reshaped.result.kind === "conflict" || reshaped.result.levels[0].triangles <= 8 === reshaped.late);
  for (const [ops, params, kind] of [[[remove("ball")], {}, "not_found"], [[add("x", "group")], { if_rev: 1 }, "conflict"]]) {
    const { result } = await race(ops, params);
    assert.ok(result.kind === kind || result.rev === 2);
  }
});

test("bad parameters are refused by name, and change nothing", async (t) => {
  const other = await newScene(t, [add("crate", "box")]);
  const scene = await newScene(t, [add("ball", "sphere"), add("guest", "inline", { scene: other.name, node: "crate" })]);
  const cases = [
    ...[undefined, 0, -1, 1.5, "half", [], [0.1, 0.5], [0.5, 0.5], [0.5, null], [[0.5]], {}].map((ratio) => [{ ratio }, "ratio"]),
    [{ ratio: Array.from({ length: 17 }, (_, i) => 0.9 ** (i + 1)) }, "ratio"],
    [{ error: 1 }, "ratio"],
    ...[0, -1, 1e19, [2, 1], true].map((error) => [{ ratio: undefined, error }, "error"]),
    [{ ranges: [1] }, "ranges"],
    ...[5, [], [1], [1, 2, 3], [2, 1], [-1, 1], [1, "2"]].map((ranges) => [{ ratio: [0.5, 0.1], ranges }, "ranges"]),
    ...[undefined, 5, [], "root", ["root", "guest", "crate"]].map((id) => [{ id }, "id"]),
    [{ id: "nobody" }, "id", "not_found"],
    [{ parent: "nobody" }, "parent", "not_found"],
    [{ parent: "root", replace: true }, "parent"],
    [{ as: "ball" }, "as", "already_exists"],
    [{ as: "no spaces" }, "as"],
    [{ replace: "yes" }, "replace"],
  ];
  for (const [params, field, kind = "invalid"] of cases) {
    await assert.rejects(simplify(scene, { id: "ball", ratio: 0.5, ...params }), { kind, field }, JSON.stringify(params));
  }
  await assert.rejects(simplify(scene, { id: "ball", ratio: 0.5, if_rev: 0 }), { kind: "conflict" });
  assert.equal((await scene.stats()).rev, 1);
});
