// What scene.import does with a model, whatever its format.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, link, move, newScene, ownServer, set, unlink } from "../support/harness.js";
import { SQUARE_BOUNDS, squareGltf, textPly, textStl } from "./import-fixtures.js";
import { assertRefused, importInto, importModel } from "./import-support.js";

const SQUARE = { "square.stl": textStl("square") };
const TWO_SOLIDS = { "pair.stl": textStl("lid") + textStl("base") };

test("an import is one revision, which subscribers get as ops", async (t) => {
  const scene = await newScene(t);
  await scene.call("scene.subscribe");
  await importInto(scene, TWO_SOLIDS);
  const changes = scene.client.take("scene.changed");
  assert.deepEqual(
    changes.map(({ rev, ops }) => [rev, ops.map(({ id, fields }) => [id, fields.name])]),
    [[1, [["model", "pair.stl"], ["model/1", "lid"], ["model/2", "base"]]]],
  );
});

test("each import without an id gets a group of its own", async (t) => {
  const scene = await newScene(t);
  const first = await importInto(scene, SQUARE, { id: undefined });
  const second = await importInto(scene, SQUARE, { id: undefined });
  assert.deepEqual((await scene.get("root")).children, [first.id, second.id]);
  assert.deepEqual((await scene.get(second.id)).children, [`${second.id}/1`]);
});

test("parent and scale place the model", async (t) => {
  const scene = await newScene(t, [add("shelf", "group", { translation: [5, 0, 0] })]);
  await importInto(scene, SQUARE, { parent: "shelf", scale: 3 });
  assertClose((await scene.stats()).bounds, [[5, 0, 0], [8, 3, 0]]);
  const { path } = await scene.raycast([7, 1, 4], [0, 0, -1]);
  assert.deepEqual(path, ["root", "shelf", "model", "model/1"]);
});

test("a file's up axis is turned to the scene's", async (t) => {
  const yTurnedToZ = [[0, 0, 0], [1, 0, 1]];
  const zTurnedToY = [[0, 0, -1], [1, 0, 0]];
  for (const [files, up, sceneUp, bounds] of [
    [squareGltf().files, undefined, "z", yTurnedToZ],
    [squareGltf().files, "z", "z", SQUARE_BOUNDS],
    [SQUARE, undefined, "z", SQUARE_BOUNDS],
    [SQUARE, "y", "z", yTurnedToZ],
    [SQUARE, "z", "y", zTurnedToY],
  ]) {
    const scene = await newScene(t, [set("root", { up: sceneUp })]);
    await importInto(scene, files, { up });
    assertClose((await scene.stats()).bounds, bounds);
  }
});

test("an id in use needs replace, which keeps the old model unless the new one is good", async (t) => {
  const scene = await newScene(t);
  await importInto(scene, TWO_SOLIDS);
  await assert.rejects(importInto(scene, SQUARE), { kind: "already_exists", field: "id" });
  await assert.rejects(importInto(scene, { "a.stl": "" }, { replace: true }), { kind: "invalid" });
  assert.deepEqual((await scene.get("model")).children, ["model/1", "model/2"]);

  assert.equal((await importInto(scene, SQUARE, { replace: true })).rev, 2);
  assert.equal((await scene.get("model/1")).fields.name, "square");
  await assert.rejects(scene.get("model/2"), { kind: "not_found" });
});

test("replace also removes the parts that were taken out of the old model", async (t) => {
  const scene = await newScene(t, [add("model/notes", "group")]);
  await importInto(scene, TWO_SOLIDS);
  for (const op of [move, link].map((make) => make("model/2", { parent: "root" })).concat(unlink("model/1", { parent: "model" }))) {
    await scene.edit([op]);
    await importInto(scene, TWO_SOLIDS, { replace: true });
    assert.deepEqual((await scene.get("root")).children, ["model/notes", "model"]);
    assert.equal((await scene.stats()).nodes, 5);
  }
});

test("a null parent leaves the model detached", async (t) => {
  const scene = await newScene(t);
  await importInto(scene, SQUARE, { parent: null });
  assert.deepEqual((await scene.get("model")).parents, []);
});

test("main chooses among several models", async (t) => {
  const files = { ...TWO_SOLIDS, "a.ply": textPly() };
  await assertRefused(t, files, "invalid", /name one as main: 'pair.stl', 'a.ply'/);
  assert.equal((await importModel(t, files, { main: "a.ply" })).stats.triangles, 2);
});

test("a missing parent or asset is named", async (t) => {
  await assertRefused(t, SQUARE, "not_found", /shelf/, { parent: "shelf" });
  const files = { "a.stl": `sha256:${"0".repeat(64)}` };
  await assertRefused(t, {}, "not_found", /a\.stl/, { files });
});

test("a call sent after an import sees the model", async (t) => {
  const scene = await newScene(t);
  const files = { "a.stl": await scene.put(textStl("a")) };
  const [, stats] = await Promise.all([scene.call("scene.import", { files }), scene.stats()]);
  assert.equal(stats.triangles, 2);
});

test("a model that passes a limit partway leaves nothing behind", async (t) => {
  const server = await ownServer(t, ["--no-example", "--limit", "nodes=3"]);
  const scene = await newScene(t, [], { server });
  await assert.rejects(importInto(scene, TWO_SOLIDS), { kind: "limit", message: /pair.stl.*nodes/ });
  assert.equal((await scene.stats()).nodes, 1);
  assert.equal((await importInto(scene, SQUARE)).rev, 1);
});
