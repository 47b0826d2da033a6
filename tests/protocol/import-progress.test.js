// Following an import, and cancelling it.
import assert from "node:assert/strict";
import { test } from "node:test";

import { until } from "../support/client.js";
import { add, newScene, sharedServer } from "../support/harness.js";
import { Scene } from "../support/scene.js";
import { textStl } from "./import-fixtures.js";
import { importInto } from "./import-support.js";
import { serverWithStalledReader } from "./stalled-reader.js";

const SQUARE = { "a.stl": textStl("a") };

async function stalledScene(t) {
  const stalled = await serverWithStalledReader(t);
  const scene = await newScene(t, [], stalled);
  const files = { "a.stl": await scene.put(SQUARE["a.stl"]) };
  const start = (on = scene) => on.call("scene.import", { files, progress: true });
  const reading = (on = scene) => on.client.next("import.progress", ({ stage }) => stage === "reading");
  const another = async () => new Scene(await stalled.server.connect(), scene.name);
  return { ...stalled, scene, files, start, reading, another };
}

test("an import reports each stage in order before its reply, if it is asked to", async (t) => {
  const scene = await newScene(t);
  await importInto(scene, SQUARE);
  assert.deepEqual(scene.client.take("import.progress"), []);

  await importInto(scene, SQUARE, { progress: true, replace: true });
  const reports = scene.client.take("import.progress");
  assert.deepEqual([...new Set(reports.map(({ stage }) => stage))], ["waiting", "reading", "checking", "adding"]);
  assert.equal(new Set(reports.map(({ request }) => request)).size, 1);
});

test("cancelling ends the reader, changes nothing, and lets the calls behind it run", async (t) => {
  const { scene, start, reading, readers } = await stalledScene(t);
  const importing = start();
  const behind = scene.edit([add("ball", "sphere")]);
  const { request, fraction } = await reading();
  assert.equal(fraction, 0.5);

  await scene.client.call("import.cancel", { request: String(request) });
  assert.equal(readers(), 1);
  scene.client.notify("import.cancel", { request });

  await assert.rejects(importing, { kind: "cancelled" });
  assert.equal((await behind).rev, 1);
  assert.equal((await scene.stats()).nodes, 2);
  await until(() => readers() === 0, "the reader to end");
});

test("an import that waits its turn can be cancelled, but only by its own connection", async (t) => {
  const { scene, start, reading, readers, another } = await stalledScene(t);
  for (const other of [await another(), await another()]) {
    start(other).catch(() => undefined);
    const { request } = await reading(other);
    await scene.client.call("import.cancel", { request });
  }

  const refusals = [start(), start()].map((importing) => assert.rejects(importing, { kind: "cancelled" }));
  const { request, stage } = await scene.client.next("import.progress");
  assert.equal(stage, "waiting");
  scene.client.notify("import.cancel", { request: request + 1 });
  scene.client.notify("import.cancel", { request });

  await Promise.all(refusals);
  assert.equal(readers(), 2);
});

test("closing cancels an import, and still applies the edit behind it", async (t) => {
  const { scene, start, reading, readers, another } = await stalledScene(t);
  const leaver = await another();
  await scene.call("scene.subscribe");
  const unanswered = Promise.allSettled([start(leaver), start(leaver), leaver.edit([add("ball", "sphere")])]);
  await reading(leaver);

  await Promise.all([leaver.client.close(), unanswered]);

  const { rev, ops } = await scene.client.next("scene.changed");
  assert.deepEqual([rev, ops[0].id], [1, "ball"]);
  await until(() => readers() === 0, "the reader to end");
});

test("an import that asks for no reply outlives its connection", async (t) => {
  const scene = await newScene(t);
  const leaver = await (await sharedServer()).connect();
  await scene.call("scene.subscribe");
  leaver.notify("scene.import", { scene: scene.name, files: { "a.stl": await scene.put(SQUARE["a.stl"]) } });
  await leaver.close();
  assert.equal((await scene.client.next("scene.changed")).label, "Import a.stl");
});
