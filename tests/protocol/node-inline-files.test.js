// Inline nodes that show a model file.
import assert from "node:assert/strict";
import { copyFileSync, rmSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { add, assertClose, connect, copy, newScene, ownServer, remove, set } from "../support/harness.js";
import { BINARY, newFolder } from "../support/server.js";
import { SQUARE_BOUNDS, squareGltf, textPly, textStl } from "./import-fixtures.js";
import { assertRefused, boundsOf, fieldsOf, hitAt } from "./node-support.js";

const model = (id, files, fields = {}) => add(id, "inline", { files, ...fields });
const glb = async (scene) => ({ "square.glb": await scene.put(squareGltf().glb()) });

test("a model is there when the edit's reply is, in one revision and in its place in the order", async (t) => {
  const scene = await newScene(t);
  const [first, second] = [await glb(scene), { "a.stl": await scene.put(textStl("order")) }];

  const [edited, stats] = await Promise.all([
    scene.edit([model("a", first), add("between", "group"), model("b", second, { translation: [5, 0, 0] })]),
    scene.stats(),
  ]);

  assert.deepEqual([edited.rev, edited.ids], [1, ["a", "between", "b"]]);
  assert.deepEqual([stats.rev, stats.area, stats.bounds], [1, 2, [[0, 0, 0], [6, 1, 0]]]);
  const hit = await hitAt(scene, 0.2, 0.7);
  assert.deepEqual([hit.path.slice(0, 4), hit.inline], [["root", "a", "model", "model/1"], "a"]);
  assert.deepEqual(await fieldsOf(scene, "a"), { files: first });
  await scene.edit([set("b", { files: first, node: "model/1" })]);
  assert.deepEqual((await hitAt(scene, 5.2, 0.7)).path.slice(0, 3), ["root", "b", "model/1"]);
});

test("a model is read once while any scene names it, and let go after", async (t) => {
  // The server runs the reader that lies beside it, so taking that away shows when it is needed.
  const folder = newFolder();
  const binary = join(folder, "diorama");
  copyFileSync(BINARY, binary);
  symlinkSync(resolve(`${BINARY}-import`), `${binary}-import`);
  const server = await ownServer(t, ["--no-example"], { binary });
  const [first, second] = [await newScene(t, [], { server }), await newScene(t, [], { server })];
  const files = await glb(first);
  await first.edit([model("a", files)]);
  rmSync(`${binary}-import`);

  await second.edit([model("b", files), copy("b", { as: "c" })]);
  await first.call("scene.delete");
  await second.edit([remove("b"), remove("c"), model("d", files)]);
  await assertRefused(second, [remove("d"), remove("d")], { op: 1 });
  assert.deepEqual(await boundsOf(second), SQUARE_BOUNDS);

  await second.edit([remove("d")]);
  await assertRefused(second, [model("e", await glb(second))], { field: "files" });
});

test("a file that cannot be read refuses the whole edit, and names its op", async (t) => {
  const scene = await newScene(t);
  const [good, junk] = [await glb(scene), await scene.put("glTF, but not really")];
  for (const bad of [{ "junk.glb": junk }, { "notes.txt": junk }, {}]) {
    const ops = [add("box", "box"), model("bad", bad), model("good", good)];
    await assertRefused(scene, ops, { op: 1, field: "files", kind: /invalid|unsupported/ });
  }
  assert.equal((await scene.edit([model("good", good)])).rev, 1);
});

test("a model whose format fixes an up axis follows the scene's; others are left alone", async (t) => {
  const scene = await newScene(t);
  await scene.edit([model("gltf", await glb(scene)), model("ply", { "a.ply": await scene.put(textPly()) })]);
  await scene.edit([set("root", { up: "z" })]);
  assertClose(await boundsOf(scene, "gltf"), [[0, 0, 0], [1, 0, 1]]);
  assertClose((await scene.raycast([0.2, -5, 0.7], [0, 1, 0])).normal, [0, -1, 0]);
  assertClose(await boundsOf(scene, "ply"), SQUARE_BOUNDS);
  await scene.edit([set("root", { up: null })]);
  assertClose(await boundsOf(scene, "gltf"), SQUARE_BOUNDS);
});

test("the edit still applies if its client leaves while the model is read", async (t) => {
  const scene = await newScene(t);
  const files = { "a.stl": await scene.put(textStl("left")) };
  await scene.call("scene.subscribe");
  const leaver = await connect(t);

  leaver.notify("scene.edit", { scene: scene.name, ops: [model("a", files)] });
  await leaver.close();

  assert.equal((await scene.client.next("scene.changed")).rev, 1);
  assert.deepEqual(await boundsOf(scene), SQUARE_BOUNDS);
});

test("clients may name one new model at once, while one of their scenes is deleted", async (t) => {
  const scenes = [await newScene(t), await newScene(t), await newScene(t)];
  const files = { "a.stl": await scenes[0].put(textStl("together")) };
  const doomed = scenes.pop();
  const deleter = doomed.through(await connect(t));

  await Promise.all([
    doomed.edit([model("a", files)]).catch((error) => assert.equal(error.kind, "not_found")),
    ...scenes.map((scene) => scene.edit([model("a", files)])),
    deleter.call("scene.delete"),
  ]);

  for (const scene of scenes) assert.deepEqual(await boundsOf(scene), SQUARE_BOUNDS);
});
