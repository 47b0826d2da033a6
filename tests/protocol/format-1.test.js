// Data and files of format 1 must always open. Mend the server, never the fixtures.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { OPS } from "../fixtures/format-1/content.js";
import { Actor, restart } from "../support/actors.js";
import { assertCloud, cloud } from "../support/clouds.js";
import { databaseIn } from "../support/disk.js";
import { add, limits, newScene, ownServer, set } from "../support/harness.js";
import { sliceOf } from "../support/model.js";
import { newFolder } from "../support/server.js";
import { fieldsOf, splice } from "./node-support.js";
import { assertAllSorts } from "./storage-support.js";

const fixture = (name) => fileURLToPath(new URL(`../fixtures/format-1/${name}`, import.meta.url));
// The random values that the server chose when the fixtures were made.
const { actor, resume, epoch, token } = JSON.parse(readFileSync(fixture("chosen.json")));
const CENTURY = 100 * 365 * 86400;

test("a file of format 1 is imported exactly", async (t) => {
  const scene = await newScene(t);
  await scene.import(readFileSync(fixture("sorts.diorama")));
  await assertAllSorts(scene, OPS);
});

test("a data folder of format 1 opens with its scene, history, steps, key and token", async (t) => {
  const folder = newFolder();
  copyFileSync(databaseIn(fixture("data")), databaseIn(folder));
  const server = await ownServer(t, ["--data", folder, "--token", "another-token", ...limits({ key_seconds: CENTURY })]);
  const ada = await Actor.join(t, server, "sorts", { resume });
  const guest = await ada.peer({ token });
  const lasting = [...OPS, set("hat", { label: 30 }), set("lamp", { intensity: 9 })];

  assert.deepEqual((await ada.client.call("scene.list")).scenes.map(({ scene, rev, epoch }) => [scene, rev, epoch]), [["sorts", 39, epoch]]);
  await assertAllSorts(ada, [
    ...lasting,
    add("cloud", "points", { positions: sliceOf(cloud(2, 4)) }),
    set("ball", { radius: 3 }),
    splice("wire", "positions", 0, [7]),
  ]);
  await assert.rejects(guest.call("scene.delete"), { kind: "forbidden" });
  await assert.rejects(guest.client.call("scene.stats", { scene: "other" }), { kind: "forbidden" });
  assert.deepEqual(await guest.edit([add("cloud", "points")], { key: "first-key" }), { rev: 31, ids: ["cloud"] });

  const { revisions, undo, redo } = await ada.history({ limit: 1000 });
  const [latest] = revisions;
  assert.deepEqual([latest.rev, latest.kind, latest.name, latest.actor, ada.actor], [38, "undo", "Ada", actor, actor]);
  assert.ok(revisions.at(-1).rev > 1, "the rest is in a checkpoint");
  assert.deepEqual([...redo, ...undo.slice(0, 5)].map(({ label }) => label), ["Remove", "Bend", "Drag", "Scan again", "Scan", "Add"]);

  assert.deepEqual(await ada.redo(), { rev: 40, label: "Remove" });
  await assert.rejects(ada.get("sign"), { kind: "not_found" });
  for (let step = 0; step < 4; step++) await ada.undo();
  assert.equal((await fieldsOf(ada, "ball")).radius, 0.75);
  await assertCloud(ada, 1);
  for (let step = 0; step < 2; step++) await ada.undo();
  await restart([ada]);
  await assertAllSorts(ada, lasting);
});
