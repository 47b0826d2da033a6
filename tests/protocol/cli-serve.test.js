// diorama serve MODEL.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, connect, newScene, ownServer, set } from "../support/harness.js";
import { Scene } from "../support/scene.js";
import { Desk } from "./cli-support.js";

const cloud = (x) => `0 0 0\n${x} 1 2\n`;

/** The scene that the server's link leads to. */
async function linkedScene(t, server) {
  const link = new URL(/^open (.*)$/m.exec(server.stdout)[1]);
  assert.equal(link.origin, server.url);
  return new Scene(await connect(t, server, { token: server.token }), link.searchParams.get("scene"));
}

test("a model comes back in its own scene, follows its file, and never overwrites anyone's work", async (t) => {
  const desk = new Desk({ "Größe 1.XYZ": cloud(1), "other/Größe 1.XYZ": cloud(9) });
  const server = await ownServer(t, [desk.path("Größe 1.XYZ")]);
  const assertOpen = async (name, x, nodes) => {
    const scene = await linkedScene(t, server);
    const stats = await scene.stats();
    assert.deepEqual([scene.name, stats.bounds[1], stats.nodes], [name, [x, 1, 2], nodes]);
    return scene;
  };
  await assertOpen("Grosse-1", 1, 3);

  desk.write({ "Größe 1.XYZ": cloud(2) });
  await server.restart();
  await (await assertOpen("Grosse-1", 2, 3)).edit([add("mine", "group")]);

  await server.restart({ crash: true });
  await assertOpen("Grosse-1", 2, 4);

  desk.write({ "Größe 1.XYZ": cloud(3) });
  await server.restart();
  await assertOpen("Grosse-1-2", 3, 3);
  assert.match(server.stderr, /'Grosse-1' has edits/);

  await server.restart({ flags: [desk.path("other/Größe 1.XYZ")] });
  const { client } = await assertOpen("Grosse-1-3", 9, 3);
  assert.equal((await new Scene(client, "Grosse-1").get("mine")).type, "group");
  assert.equal((await client.call("scene.list")).scenes.length, 3);

  const second = await desk.run(["serve", "Größe 1.XYZ", "--port", "0", "--data", server.data]);
  assert.deepEqual([second.status, second.stdout], [1, ""]);
  assert.match(second.stderr, /in use by another server/);
});

test("a .diorama file becomes the scene, and the link holds a token that was made", async (t) => {
  const original = await newScene(t, [add("ball", "sphere"), set("root", { background: "navy", meta: { owner: "Ann" } })]);
  const desk = new Desk({ "saved.diorama": await original.export() });
  const server = await ownServer(t, [desk.path("saved.diorama"), "--anonymous", "viewer"]);
  assert.match(server.stdout, /^open http:.*\/\?scene=saved#token=\S+$/m);
  const { children, fields } = await (await linkedScene(t, server)).get("root");
  assert.deepEqual([children, fields.background, fields.meta.owner], [["ball"], "navy", "Ann"]);
});

test("a model that cannot be read exits with 3, and leaves no scene", async (t) => {
  const desk = new Desk({ "cut.glb": "glTF" });
  for (const model of ["absent.glb", "cut.glb"]) {
    const { status, stdout, stderr } = await desk.run(["serve", model, "--port", "0", "--data", "data"]);
    assert.deepEqual([status, stdout], [3, ""]);
    assert.ok(stderr.includes(model));
  }
  const server = await ownServer(t, ["--data", desk.path("data")]);
  assert.deepEqual(await (await connect(t, server)).call("scene.list"), { scenes: [] });
});
