import assert from "node:assert/strict";
import { test } from "node:test";

import { readGraph } from "../support/graph.js";
import { add, clear, copy, link, move, remove, set, unlink } from "../support/harness.js";
import { assertSamePicture, connect, newScene, ownServer } from "../support/harness.js";
import { Scene } from "../support/scene.js";

test("scenes are listed by name, after the example that the server starts with", async (t) => {
  const client = await connect(t, await ownServer(t));
  const zoo = await client.call("scene.create", { scene: "zoo" });
  await client.call("scene.create", { scene: "attic" });
  await new Scene(client, "zoo").edit([add("a", "box"), add("b", "box", {}, { parent: null })]);

  const { scenes } = await client.call("scene.list");

  assert.deepEqual(scenes.map(({ scene }) => scene), ["attic", "example", "zoo"]);
  assert.equal(zoo.rev, 0);
  assert.deepEqual(scenes[2], { scene: "zoo", rev: 1, epoch: zoo.epoch, nodes: 3, loaded: true });
  assert.ok((await new Scene(client, "example").stats()).triangles > 0);
});

test("a scene's name is checked, and its letter case counts", async (t) => {
  const client = await connect(t);
  for (const scene of ["a", "A", "_", "7.b-c_", "x".repeat(128)]) {
    assert.equal((await client.call("scene.create", { scene })).rev, 0);
  }
  for (const scene of ["", ".a", "-a", "a/b", "a b", "a\n", "é", "x".repeat(129)]) {
    await assert.rejects(client.call("scene.create", { scene }), { kind: "invalid", field: "scene" });
  }
});

test("creating a scene twice needs exist_ok, and keeps what it holds", async (t) => {
  const scene = await newScene(t, [add("a", "box")]);
  await assert.rejects(scene.call("scene.create"), { kind: "already_exists" });
  assert.equal((await scene.call("scene.create", { exist_ok: true, template: "studio" })).rev, 1);
  assert.deepEqual((await scene.get("root")).children, ["a"]);
});

test("the studio template has an active camera, lights and a floor", async (t) => {
  const scene = await newScene(t, [], { template: "studio" });
  const { types } = await scene.stats();
  assert.equal((await scene.get((await scene.get("root")).fields.camera)).type, "camera");
  assert.ok(types.light > 0);
  assert.ok((await scene.raycast([0.1, 5, 0.2], [0, -1, 0])).normal[1] > 0.999);
});

test("a deleted scene is gone; its subscribers are told; made again, it has a new epoch", async (t) => {
  const scene = await newScene(t, [add("a", "box")]);
  const watcher = scene.through(await connect(t));
  const { epoch } = await watcher.call("scene.subscribe");

  assert.deepEqual(await scene.call("scene.delete"), {});

  const reset = await watcher.client.next("scene.reset");
  assert.deepEqual([reset.scene, reset.reason], [scene.name, "deleted"]);
  for (const method of ["scene.stats", "scene.render", "view.open", "scene.delete"]) {
    await assert.rejects(scene.call(method), { kind: "not_found", message: RegExp(scene.name) });
  }
  assert.deepEqual(await scene.call("scene.delete", { missing_ok: true }), {});
  assert.notEqual((await scene.call("scene.create")).epoch, epoch);
  assert.deepEqual((await scene.get("root")).children, []);
});

test("work under way outlives its scene", async (t) => {
  const scene = await newScene(t, [add("a", "sphere")]);
  const [picture, stats, hit] = await Promise.all([
    scene.render({ width: 300, height: 300 }),
    scene.stats(),
    scene.raycast([0.1, 0.1, 5], [0, 0, -1]),
    scene.call("scene.delete"),
  ]);
  assert.deepEqual([picture.rev, stats.instances, hit.node], [1, 1, "a"]);
});

test("subscribers get each revision in order, with its actor, the author before its reply", async (t) => {
  const scene = await newScene(t, [add("a", "box")]);
  const [other, elsewhere] = [scene.through(await connect(t)), await newScene(t)];
  const actors = [];
  for (const editor of [scene, other]) {
    actors.push((await editor.client.call("session.hello")).actor);
    assert.equal((await editor.call("scene.subscribe")).rev, 1);
  }
  await scene.call("scene.subscribe");
  const arrivals = [];
  scene.client.socket.on("message", (data) => arrivals.push(JSON.parse(data).method ?? "reply"));

  await scene.edit([set("a", { color: "red", name: null })]);
  assert.deepEqual(arrivals, ["scene.changed", "reply"]);
  await assert.rejects(scene.edit([set("a", { color: "blue" }), remove("b")]), { op: 1 });
  await elsewhere.edit([add("a", "box")]);
  await other.edit([remove("a")]);

  for (const { client } of [scene, other]) {
    await client.call("scene.list");
    assert.deepEqual(client.take("scene.changed"), [
      { scene: scene.name, rev: 2, actor: actors[0], ops: [set("a", { color: "red", name: null })] },
      { scene: scene.name, rev: 3, actor: actors[1], ops: [remove("a")] },
    ]);
  }
});

test("after scene.unsubscribe nothing comes", async (t) => {
  const scene = await newScene(t);
  await scene.call("scene.subscribe");
  await scene.edit([add("a", "box")]);
  await scene.call("scene.unsubscribe");
  await scene.edit([add("b", "box")]);
  assert.deepEqual(scene.client.take("scene.changed").map(({ rev }) => rev), [1]);
});

test("edits from many clients at once each get a revision of their own", async (t) => {
  const scene = await newScene(t);
  await scene.call("scene.subscribe");
  const editors = await Promise.all([1, 2, 3, 4].map(async () => scene.through(await connect(t))));
  const results = await Promise.all(
    Array.from({ length: 200 }, (_, i) => editors[i % 4].edit([{ op: "add", type: "group" }])),
  );

  const inOrder = results.sort((a, b) => a.rev - b.rev).map(({ rev, ids }) => [rev, ids[0]]);
  const { children } = await scene.get("root");
  assert.deepEqual(inOrder, children.map((id, index) => [index + 1, id]));
  assert.deepEqual(scene.client.take("scene.changed").map(({ rev, ops }) => [rev, ops[0].id]), inOrder);
});

async function mirrorOf(t, scene) {
  const mirror = await newScene(t);
  await scene.call("scene.subscribe");
  const catchUp = async () => {
    for (const { ops } of scene.client.take("scene.changed")) {
      assert.ok(ops.every(({ op }) => op !== "move" && op !== "copy"), "ops are resolved");
      await mirror.edit(ops);
    }
  };
  return { mirror, catchUp };
}

test("a mirror fed from scene.changed draws the same picture", async (t) => {
  const scene = await newScene(t);
  const { mirror, catchUp } = await mirrorOf(t, scene);
  const positions = { attachment: true, type: "f32" };
  const matrix = [{ scale: 0.7 }, { rotation: { euler: [10, 20, 30] } }, { translation: [2, 0, 0] }];
  await scene.edit([add("sail", "mesh", { positions })], {}, new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]));
  await scene.edit([{ op: "add", type: "cone", parent: "sail", fields: { matrix, color: "Teal" } }]);
  await scene.edit([copy("sail", { as: "twin" }), set("twin", { rotation: { axis: [1, 1, 1], degrees: 100 } })]);

  await catchUp();

  assert.deepEqual(await readGraph(mirror), await readGraph(scene));
  const size = { width: 96, height: 96 };
  assertSamePicture(await mirror.render(size), await scene.render(size));
});

test("through random edits a mirror stays equal, and a refused edit changes nothing", async (t) => {
  const scene = await newScene(t);
  const { mirror, catchUp } = await mirrorOf(t, scene);
  let seed = 20240;
  const below = (count) => (seed = (seed * 48271) % 0x7fffffff) % count;
  const names = [..."abcdefg"];
  const id = () => names[below(names.length)];
  const parent = () => (below(3) ? id() : "root");
  const index = () => (below(3) ? undefined : below(2));
  const makers = [
    () => add(id(), "box", { scale: below(9) + 1 }, { replace: true, parent: below(6) ? "root" : null }),
    () => add(id(), "transform", { translation: [below(9), 0, 0] }, { index: index() }),
    () => add(id(), "box", {}, { parent: parent() }),
    () => set(id(), { translation: below(3) ? [0, below(9), 0] : null, visible: below(5) > 0 }),
    () => link(id(), { parent: parent(), index: index() }),
    () => link(id(), { parent: parent() }),
    () => unlink(id(), { parent: parent() }),
    () => move(id(), { parent: parent(), index: index() }),
    () => copy(id(), { parent: parent() }),
    () => (below(10) ? remove(id(), { missing_ok: true }) : clear()),
  ];
  const state = async (of) => {
    const { nodes, instances, bounds } = await of.stats();
    return { graph: await readGraph(of, names), nodes, instances, bounds };
  };
  const outcomes = { applied: 0, refused: 0 };

  for (let round = 0; round < 300; round++) {
    const ops = Array.from({ length: 1 + below(3) }, () => makers[below(makers.length)]());
    const outcome = await scene.edit(ops).catch((error) => error);
    assert.ok(outcome.ids || outcome.op < ops.length, outcome.message);
    outcomes[outcome.ids ? "applied" : "refused"]++;
    await catchUp();
    assert.deepEqual(await state(mirror), await state(scene), JSON.stringify({ round, ops }));
  }
  assert.ok(outcomes.applied > 50 && outcomes.refused > 50, JSON.stringify(outcomes));
});
