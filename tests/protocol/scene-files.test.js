// Scenes as .diorama files, whole or as parts, and scene.copy.
import assert from "node:assert/strict";
import { test } from "node:test";

import { DETACHED } from "../fixtures/format-1/content.js";
import { newActor } from "../support/actors.js";
import { assertCloud, cloud, sendCloud } from "../support/clouds.js";
import { childrenOf, readWholeGraph } from "../support/graph.js";
import { add, assertSamePicture, link, newScene, ownServer, remove, set } from "../support/harness.js";
import { sliceOf } from "../support/model.js";
import { Scene } from "../support/scene.js";
import { boundsOf, fieldsOf, hitAt, under } from "./node-support.js";
import { ALL_SORTS, addAllSorts, assertAllSorts } from "./storage-support.js";

const MAGIC = Buffer.from("DIORAMA\n");
const JSON_START = MAGIC.length + 4;
const SMALL = { width: 48, height: 48 };

function unpack(file) {
  const end = JSON_START + file.readUInt32LE(MAGIC.length);
  return { json: JSON.parse(file.subarray(JSON_START, end)), assets: file.subarray(end) };
}

function pack({ json, assets }) {
  const [text, length] = [Buffer.from(JSON.stringify(json)), Buffer.alloc(4)];
  length.writeUInt32LE(text.length);
  return Buffer.concat([MAGIC, length, text, assets]);
}

const named = (id, type, fields = {}, keys = {}) => add(id, type, { name: id, ...fields }, keys);

// The wheel stands twice in the car and once outside it. Of the materials, one is inside, one
// outside, and one unused.
const GARAGE = [
  named("rubber", "material", { color: "black" }, { parent: null }),
  named("unused", "material", {}, { parent: null }),
  named("car", "group", { translation: [10, 0, 0] }),
  ...under("car", named("paint", "material", { color: "red" }), named("body", "box", { material: "paint" })),
  ...under("car", named("wheel", "sphere", { radius: 0.5, material: "rubber" }), named("cloud", "points")),
  link("wheel", { parent: "car" }),
  link("wheel", { parent: "root" }),
  named("shed", "box"),
];

async function garage(t) {
  const scene = await newScene(t, GARAGE);
  await sendCloud(scene, cloud(2));
  return scene;
}

/** The nodes that an import made as `id`, by name. */
async function importedAs(scene, id) {
  const nodes = {};
  for (let number = 1; ; number++) {
    const node = await scene.get(`${id}/${number}`).catch((error) => assert.equal(error.kind, "not_found"));
    if (!node) return nodes;
    nodes[node.fields.name] = node;
  }
}

function assertCar({ car, paint, body, wheel, cloud: points, rubber }) {
  assert.deepEqual(car.children, [paint.id, body.id, wheel.id, points.id, `${wheel.id}#2`]);
  assert.deepEqual([body.fields.material, wheel.fields.material], [paint.id, rubber.id]);
  assert.deepEqual([rubber.fields.color, points.fields.positions], ["black", sliceOf(cloud(2))]);
}

test("a whole scene comes back exactly on another server, and exports to the same bytes", async (t) => {
  const [source, target] = [await newScene(t), await newScene(t, [], { server: await ownServer(t, ["--no-example"]) })];
  await addAllSorts(source);
  await target.edit([set("root", { exposure: 3 })]);
  const file = await source.export({ format: "diorama" });

  assert.deepEqual(await target.import(file), { rev: 2, id: "root", main: "scene.diorama", warnings: [] });

  assert.deepEqual([file.subarray(0, MAGIC.length), unpack(file).json.format, file.rev], [MAGIC, 1, 1]);
  await assertAllSorts(target);
  assertSamePicture(await target.render(SMALL), await source.render(SMALL));
  assert.ok((await target.export()).equals(file));
});

test("equal scenes give equal files, however they were made", async (t) => {
  const [a, b, c] = [add("a", "box", { name: "A", color: "red" }), add("b", "box"), add("c", "group", {}, { parent: null })];
  const d = { ...c, id: "d" };
  const direct = await newScene(t, [a, b, c, d]);
  const roundabout = await newScene(t, [d, b, add("x", "points", { positions: [1, 2, 3] }), c]);
  await roundabout.edit([add("a", "box", { color: "red", opacity: 0.5 }, { index: 0 }), remove("x")]);
  await roundabout.edit([set("a", { name: "A", opacity: null })]);

  assert.ok((await roundabout.export()).equals(await direct.export()));
  await roundabout.edit([set("c", { name: "C" })]);
  assert.ok(!(await roundabout.export()).equals(await direct.export()));
});

test("replace restores a file over what a scene holds, as one undo step", async (t) => {
  const source = await newScene(t);
  await addAllSorts(source);
  const scene = await newActor(t, [...GARAGE, set("root", { exposure: 3 })]);
  const before = await readWholeGraph(scene, ["rubber", "unused"]);

  assert.equal((await scene.import(await source.export(), { replace: true })).id, "root");

  await assertAllSorts(scene);
  await scene.undo();
  assert.deepEqual(await readWholeGraph(scene, ["rubber", "unused"]), before);
});

test("a whole scene comes under one group if the scene has nodes, or the import an id or a parent", async (t) => {
  const file = await (await garage(t)).export();
  for (const [ops, params] of [
    [[add("car", "box", { visible: false })], {}],
    [[], { id: "copy" }],
    [[], { parent: "root" }],
  ]) {
    const scene = await newScene(t, ops);

    const { id } = await scene.import(file, params);

    assert.deepEqual(await childrenOf(scene, "root"), [...ops.map((op) => op.id), params.id ?? id]);
    const nodes = await importedAs(scene, id);
    assertCar(nodes);
    assert.equal(new Set(nodes.wheel.parents).size, 2);
    assert.equal((await scene.stats()).instances, 6);
  }
});

test("a part has its subtree, its assets and the materials that it names, and nothing else", async (t) => {
  const source = await garage(t);
  await source.edit([add("other", "points", { positions: { asset: await source.put(cloud(3)), type: "f32" } })]);
  const file = await source.export({ node: "car" });
  const scene = await newScene(t);

  const imports = [await scene.import(file), await scene.import(file, { id: "van" })];

  assert.deepEqual(await childrenOf(scene, "root"), imports.map(({ id }) => id));
  for (const { id } of imports) {
    const nodes = await importedAs(scene, id);
    assert.deepEqual(Object.keys(nodes).sort(), ["body", "car", "cloud", "paint", "rubber", "wheel"]);
    assertCar(nodes);
  }
  assert.deepEqual(await boundsOf(scene), [[9.5, -0.5, -0.5], [11, 2, 0.5]]);
  assert.deepEqual([2, 3].map((mark) => file.includes(Buffer.from(cloud(mark).buffer))), [true, false]);
  const { nodes } = await scene.stats();
  await scene.import(file, { id: "van", replace: true });
  assert.equal((await scene.stats()).nodes, nodes);
  await assert.rejects(source.export({ node: "nothing" }), { kind: "not_found" });
  await assert.rejects(source.export({ format: "docx" }), { field: "format" });
});

test("under a group, references of every kind follow their nodes", async (t) => {
  const source = await newScene(t);
  await addAllSorts(source);
  await source.edit(ALL_SORTS.filter(({ op }) => op === "add").map(({ id }) => set(id, { name: id })));
  const scene = await newScene(t);

  await scene.import(await source.export(), { id: "all" });

  const { shade, lamp, tile, trim, patch, paint, dance, ball, absent } = await importedAs(scene, "all");
  assert.equal(shade.fields.light, lamp.id);
  assert.deepEqual([tile.fields.face_materials, patch.fields.face_materials.materials], [[trim.id, null], [paint.id, null]]);
  assert.deepEqual(dance.fields.tracks.map(({ node }) => node), [ball.id, lamp.id]);
  assert.equal(absent.fields.node, "part");
});

test("an inline shows a .diorama file", async (t) => {
  const scene = await newScene(t);
  const files = { "car.diorama": await scene.put(await (await garage(t)).export({ node: "car" })) };

  await scene.edit([add("guest", "inline", { files })]);

  assert.deepEqual(await boundsOf(scene), [[9.5, -0.5, -0.5], [11, 2, 0.5]]);
  assert.equal((await hitAt(scene, 10.45, 0.45)).inline, "guest");
});

test("a file of a newer format is unsupported, a damaged one invalid, and neither changes the scene", async (t) => {
  const file = await (await garage(t)).export();
  const { json, assets } = unpack(file);
  const scene = await newScene(t);
  const changed = (offset, value) => Buffer.from(file).fill(value, offset, offset + 1);
  const jsonEnd = file.length - assets.length;
  const cuts = [1, MAGIC.length, JSON_START - 1, JSON_START, jsonEnd - 9, jsonEnd, file.length - 100];

  await assert.rejects(scene.import(pack({ json: { ...json, format: 2 }, assets })), { kind: "unsupported" });
  for (const [index, damaged] of [
    ...cuts.map((length) => file.subarray(0, length)),
    changed(0, "X"),
    changed(JSON_START - 1, 0xff),
    changed(JSON_START, "]"),
    changed(file.length - 100, 0x55),
    ...[[], {}, { format: 1 }, { ...json, format: "1" }, { ...json, format: 0 }].map((bad) => pack({ json: bad, assets })),
    ...Object.keys(json).map((key) => pack({ json: { ...json, [key]: -1 }, assets })),
  ].entries()) {
    await assert.rejects(scene.import(damaged), { kind: "invalid" }, `damage ${index}`);
  }

  assert.equal((await scene.import(pack({ json, assets }))).rev, 1);
});

test("a copy is a new scene at revision 0, with no history, and goes its own way", async (t) => {
  const source = await newActor(t);
  await addAllSorts(source);
  await source.edit([add("cloud", "points")], { key: "once" });
  await sendCloud(source, cloud(4), { live: true });
  const copy = new Scene(source.client, `${source.name}-copy`);

  const { rev, epoch } = await source.call("scene.copy", { as: copy.name });

  assert.deepEqual(await copy.history(), { rev: 0, epoch, revisions: [], undo: [], redo: [] });
  assert.equal(rev, 0);
  assert.deepEqual(await readWholeGraph(copy, DETACHED), await readWholeGraph(source, DETACHED));
  assert.equal((await copy.edit([set("ball", { radius: 5 })], { key: "once" })).rev, 1);
  assert.equal((await fieldsOf(source, "ball")).radius, 0.75);
  await assert.rejects(source.call("scene.copy", { as: copy.name }), { kind: "already_exists" });
  await assert.rejects(source.call("scene.copy", { as: "no good" }), { kind: "invalid", field: "as" });
  await source.call("scene.delete");
  await assert.rejects(source.call("scene.copy", { as: "orphan" }), { kind: "not_found" });
  await assertCloud(copy, 4);
});
