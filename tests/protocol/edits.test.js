import assert from "node:assert/strict";
import { test } from "node:test";

import { childrenOf, readGraph } from "../support/graph.js";
import { add, clear, copy, link, move, remove, set, unlink } from "../support/harness.js";
import { newScene } from "../support/harness.js";

const group = (id, parent = "root") => add(id, "group", {}, { parent });

// The wheel stands twice under the car, and once in the shed.
const GARAGE = [
  group("car"),
  group("shed"),
  add("body", "box", {}, { parent: "car" }),
  add("wheel", "cylinder", {}, { parent: "car" }),
  link("wheel", { parent: "car" }),
  link("wheel", { parent: "shed" }),
];

const assertGone = (scene, id) => assert.rejects(scene.get(id), { kind: "not_found" });

test("an edit is one revision, and gives an id for each op", async (t) => {
  const scene = await newScene(t);
  const unnamed = { op: "add", type: "box" };
  const ops = [add("a:1/b.c-d_", "group"), unnamed, unnamed, set("root", { name: "Top" })];

  const { rev, ids } = await scene.edit(ops, { label: "Build", gesture: "drag-1" });

  assert.equal(rev, 1);
  assert.deepEqual([ids[0], ids[3], new Set(ids).size], ["a:1/b.c-d_", "root", 4]);
  assert.deepEqual(await childrenOf(scene, "root"), ids.slice(0, 3));
});

test("add places a node last, at an index, or nowhere", async (t) => {
  const scene = await newScene(t, [
    add("a", "box"),
    add("b", "box"),
    add("first", "box", {}, { index: 0 }),
    add("last", "box", {}, { index: 3 }),
    add("child", "box", {}, { parent: "a" }),
    add("spare", "box", {}, { parent: null }),
  ]);
  assert.deepEqual(await childrenOf(scene, "root"), ["first", "a", "b", "last"]);
  assert.deepEqual((await scene.get("child")).parents, ["a"]);
  assert.deepEqual((await scene.get("spare")).parents, []);
  assert.equal((await scene.stats()).instances, 5);
});

test("replace lets a script run twice", async (t) => {
  const script = GARAGE.map((op) => (op.op === "add" ? { ...op, replace: true } : op));
  const scene = await newScene(t, script);
  const once = await readGraph(scene);
  await scene.edit([set("body", { color: "red" })]);
  await scene.edit(script);
  assert.deepEqual(await readGraph(scene), once);
});

test("set changes only the fields named, and null unsets one", async (t) => {
  const scene = await newScene(t, [add("a", "sphere", { radius: 2, name: "Ball", color: "red" })]);
  await scene.edit([set("a", { radius: null, color: "blue", opacity: 0.5 })]);
  assert.deepEqual((await scene.get("a")).fields, { name: "Ball", color: "blue", opacity: 0.5 });
});

test("places under one parent are numbered when linked, and keep their numbers", async (t) => {
  const scene = await newScene(t, [...GARAGE, link("wheel", { parent: "car", index: 0 })]);
  assert.deepEqual(await childrenOf(scene, "car"), ["wheel#3", "body", "wheel", "wheel#2"]);

  await scene.edit([unlink("wheel", { parent: "car", index: 2 })]);

  assert.deepEqual(await childrenOf(scene, "car"), ["wheel#3", "body", "wheel#2"]);
  assert.equal((await scene.get(["root", "car", "wheel#3"])).type, "cylinder");
  await assertGone(scene, ["root", "car", "wheel"]);
});

test("an unlinked node is kept and editable, but not drawn", async (t) => {
  const scene = await newScene(t, [add("a", "box"), unlink("a", { parent: "root" })]);
  await scene.edit([set("a", { size: [2, 2, 2] })]);
  assert.equal((await scene.stats()).triangles, 0);
  await scene.edit([link("a", { parent: "root" })]);
  assert.deepEqual((await scene.stats()).bounds[1], [1, 1, 1]);
});

test("move reorders and reparents, one place at a time", async (t) => {
  const scene = await newScene(t, GARAGE);
  await scene.edit([
    move("shed", { parent: "root", index: 0 }),
    move("body", { parent: "shed", index: 0 }),
    move("wheel", { from: "shed", parent: "root" }),
  ]);
  assert.deepEqual(await childrenOf(scene, "root"), ["shed", "car", "wheel"]);
  assert.deepEqual(await childrenOf(scene, "shed"), ["body"]);
  assert.deepEqual(await childrenOf(scene, "car"), ["wheel", "wheel#2"]);
});

test("copy keeps the sharing and the references inside the subtree", async (t) => {
  const scene = await newScene(t, [
    ...GARAGE,
    add("paint", "material", { color: "red" }, { parent: "car" }),
    add("rubber", "material", {}, { parent: null }),
    set("body", { material: "paint" }),
    set("wheel", { material: "rubber" }),
  ]);
  const original = await readGraph(scene);

  assert.deepEqual((await scene.edit([copy("car", { as: "van", parent: "body" })])).ids, ["van"]);

  const graph = await readGraph(scene);
  const [body, wheel, second, paint] = graph.van.children;
  assert.ok(![body, wheel, paint].some((id) => id in original));
  assert.equal(second, `${wheel}#2`);
  assert.deepEqual([graph[body].fields.material, graph[wheel].fields.material], [paint, "rubber"]);
  assert.deepEqual([graph.body.children, graph[body].children], [["van"], []]);
  assert.deepEqual(graph.wheel, original.wheel);
});

test("remove takes the descendants that have no other parent", async (t) => {
  const scene = await newScene(t, GARAGE);
  await scene.edit([remove("car"), remove("car", { missing_ok: true })]);
  await assertGone(scene, "body");
  assert.deepEqual((await scene.get("wheel")).parents, ["shed"]);
});

test("remove takes a shared node from every place", async (t) => {
  const scene = await newScene(t, [...GARAGE, remove("wheel")]);
  assert.deepEqual([await childrenOf(scene, "car"), await childrenOf(scene, "shed")], [["body"], []]);
});

test("clear leaves only the root, and frees every id", async (t) => {
  const scene = await newScene(t, [...GARAGE, group("spare", null)]);
  await scene.edit([clear(), add("car", "box")]);
  await assertGone(scene, "spare");
  assert.equal((await scene.stats()).nodes, 2);
});

test("if_rev refuses an edit once the scene has moved on", async (t) => {
  const scene = await newScene(t);
  assert.equal((await scene.edit([group("a")], { if_rev: 0 })).rev, 1);
  await assert.rejects(scene.edit([group("b")], { if_rev: 0 }), { kind: "conflict" });
  await assert.rejects(scene.render({ if_rev: 0 }), { kind: "conflict" });
  await assertGone(scene, "b");
});

test("a refused edit names the op and the field at fault, and changes nothing", async (t) => {
  const scene = await newScene(t, GARAGE);
  const before = await readGraph(scene, ["new"]);
  const prelude = [group("new"), set("body", { color: "red" }), remove("shed"), link("body", { parent: "new" })];

  for (const [op, kind, field] of [
    [5, "invalid"],
    [{ id: "car" }, "invalid", "op"],
    [{ op: "paint" }, "invalid", "op"],
    [{ op: "add" }, "invalid", "type"],
    [add("x", "teapot"), "invalid", "type"],
    [add("x", "root"), "invalid", "type"],
    [add("x", "box", {}, { colour: "red" }), "invalid", "colour"],
    [add("x", "box", []), "invalid", "fields"],
    ...["", "a b", "a#2", "a[1]", "x".repeat(129), 7].map((id) => [group(id), "invalid", "id"]),
    [group("car"), "already_exists", "id"],
    [group("root"), "already_exists", "id"],
    [group("x", "shed"), "not_found", "parent"],
    ...[-1, 0.5, 9].map((index) => [add("x", "box", {}, { index }), "invalid", "index"]),
    [set("ghost", {}), "not_found", "id"],
    [set("body", { radius: 1 }), "invalid", "radius"],
    [{ op: "set", id: "body" }, "invalid", "fields"],
    [link("car", { parent: "car" }), "cycle"],
    [link("car", { parent: "wheel" }), "cycle"],
    [move("new", { parent: "body" }), "cycle"],
    [link("root", { parent: "car" }), "invalid", "id"],
    [link("car", {}), "invalid", "parent"],
    [unlink("wheel", { parent: "root" }), "not_found"],
    [unlink("wheel", { parent: "car", index: 0 }), "not_found"],
    [move("body", { parent: "root" }), "invalid", "from"],
    [copy("car", { as: "body" }), "already_exists", "as"],
    [remove("root"), "invalid", "id"],
    [remove("shed"), "not_found", "id"],
  ]) {
    const fault = { kind, op: prelude.length, ...(field && { field }) };
    await assert.rejects(scene.edit([...prelude, op, clear()]), fault, JSON.stringify(op));
    assert.deepEqual(await readGraph(scene, ["new"]), before);
  }
  await assert.rejects(scene.edit({}), { kind: "invalid", field: "ops" });
  await assert.rejects(scene.edit([clear(), remove("car")]), { op: 1 });
  assert.deepEqual(await readGraph(scene, ["new"]), before);
  assert.equal((await scene.edit(prelude)).rev, 2);
});

test("a chain thousands deep is walked, and one past the limit is refused", async (t) => {
  const scene = await newScene(t);
  const chain = (length) =>
    Array.from({ length }, (_, i) =>
      add(`n${i}`, "box", { translation: [1, 0, 0] }, { parent: i ? `n${i - 1}` : "root" }),
    );
  await assert.rejects(scene.edit(chain(5000)), { kind: "limit", message: /depth/ });
  await scene.edit(chain(4000));
  assert.equal((await scene.raycast([4000.1, 0.2, 5], [0, 0, -1])).path.length, 4001);
  await scene.edit([remove("n0")]);
  assert.equal((await scene.stats()).nodes, 1);
});

test("a copy goes beside its original, or under the root if that has several parents", async (t) => {
  const scene = await newScene(t, [group("a"), group("b"), group("part", "b")]);
  await scene.edit([copy("part", { as: "one" }), link("part", { parent: "a" }), copy("part", { as: "two" })]);
  assert.deepEqual((await scene.get("one")).parents, ["b"]);
  assert.deepEqual((await scene.get("two")).parents, ["root"]);
});
