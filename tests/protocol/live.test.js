// Live edits: revisions of which only the latest values are saved.
import assert from "node:assert/strict";
import { test } from "node:test";

import { caughtUp, newActor, restart } from "../support/actors.js";
import { assertCloud, cloud, sendCloud } from "../support/clouds.js";
import { folderBytes, folderHolds } from "../support/disk.js";
import { add, clear, limits, link, newScene, ownServer, remove, set, until } from "../support/harness.js";
import { fieldsOf, splice } from "./node-support.js";
import { churn } from "./storage-support.js";

const LIVE = { live: true };
const RIG = [add("arm", "box"), add("cloud", "points")];
const pose = (scene, x, params = {}) => scene.edit([set("arm", { translation: [x, 0, 0] })], { ...LIVE, ...params });
const ownRig = async (t, values = {}) => newActor(t, RIG, { server: await ownServer(t, ["--no-example", ...limits(values)]) });

test("a live edit is a revision that subscribers and views get, but no step and no history", async (t) => {
  const scene = await newActor(t, RIG);
  const view = await scene.openView({ width: 8, height: 8 });
  await scene.subscribe();

  assert.deepEqual(await pose(scene, 1), { rev: 2, ids: ["arm"] });

  const ops = [set("arm", { translation: [1, 0, 0] })];
  assert.deepEqual(scene.client.take("scene.changed"), [{ scene: scene.name, rev: 2, kind: "live", actor: scene.actor, ops }]);
  await view.frame(({ rev }) => rev === 2);
  const { rev, revisions, undo } = await scene.history();
  assert.deepEqual([rev, revisions.map(({ rev }) => rev), undo], [2, [1], []]);
  await assert.rejects(pose(scene, 2, { if_rev: 1 }), { kind: "conflict" });
});

test("a live edit takes only set", async (t) => {
  const scene = await newActor(t, RIG);
  for (const op of [add("new", "box"), splice("cloud", "positions", 0, [1, 2, 3]), link("arm", { parent: "root" }), remove("arm"), clear()]) {
    await assert.rejects(scene.edit([set("arm", { name: "no" }), op], LIVE), { kind: "invalid", op: 1 }, op.op);
  }
  assert.deepEqual([(await scene.listed()).rev, await fieldsOf(scene, "arm")], [1, {}]);
});

test("since and key reach back over recent live edits, and no further than 4 MiB", async (t) => {
  const scene = await newActor(t, RIG);
  const first = await pose(scene, 1, { key: "pose" });
  await scene.edit([set("arm", { name: "Arm" })]);
  await pose(scene, 2);
  const since = async (rev) => {
    const follower = await scene.peer();
    await follower.subscribe({ since: rev });
    await follower.edit([set("root", {})], LIVE);
    await follower.call("scene.unsubscribe");
    return [follower.client.take("scene.changed").map(({ kind = "edit" }) => kind), follower.client.take("scene.reset").map(({ reason }) => reason)];
  };

  assert.deepEqual(await pose(scene, 1, { key: "pose" }), first);
  assert.deepEqual(await since(0), [["edit", "live", "edit", "live", "live"], []]);

  for (const letter of "abcdefghij") await scene.edit([set("arm", { name: letter.repeat(500_000) })], LIVE);
  assert.deepEqual(await since(1), [["live"], ["history"]]);
});

test("a clean stop saves the latest values in their order among other edits, and keeps the epoch", async (t) => {
  const scene = await ownRig(t);
  await scene.edit([add("doomed", "box"), add("reborn", "box")]);
  await scene.edit(["arm", "doomed", "reborn"].map((id) => set(id, { name: "live", color: "red", opacity: 0.5 })), LIVE);
  await scene.edit([set("arm", { name: "later" }), remove("doomed"), add("reborn", "sphere", {}, { replace: true })]);
  await scene.edit([set("arm", { color: null })], LIVE);
  await sendCloud(scene, cloud(5), LIVE);
  const { epoch } = await scene.listed();

  await restart([scene]);

  assert.deepEqual(await scene.subscribe({ since: 6, epoch }), { rev: 6, epoch });
  assert.deepEqual([await fieldsOf(scene, "arm"), await fieldsOf(scene, "reborn")], [{ name: "later", opacity: 0.5 }, {}]);
  await assertCloud(scene, 5);
  await caughtUp(scene);
  assert.deepEqual(scene.client.take("scene.reset"), []);
});

test("an edit that builds on a live value comes back whole from a crash", async (t) => {
  const scene = await ownRig(t);
  await scene.edit([set("cloud", { positions: [0, 0, 0, 1, 1, 1] })], LIVE);
  await scene.edit([splice("cloud", "positions", 6, [2, 2, 2])]);
  await scene.edit([add("ring", "disk")]);
  await scene.edit([set("ring", { radius: 5 })], LIVE);
  await scene.edit([set("ring", { inner_radius: 4 })]);

  await restart([scene], { crash: true });

  assert.deepEqual(await fieldsOf(scene, "cloud"), { positions: [0, 0, 0, 1, 1, 1, 2, 2, 2] });
  assert.deepEqual(await fieldsOf(scene, "ring"), { radius: 5, inner_radius: 4 });
});

test("values are saved while a stream runs, and a crash that loses some changes the epoch", async (t) => {
  const scene = await ownRig(t);
  const { server } = scene;
  const quiet = await newScene(t, [], { server });
  const [before, quietBefore] = [await scene.listed(), await quiet.listed()];
  await pose(scene, 0);
  await sendCloud(scene, cloud(5), LIVE);
  await scene.edit([set("arm", { name: "look for this" })], LIVE);
  let x = 0;
  await until(async () => (await pose(scene, ++x), folderHolds(server.data, "look for this")), "a save");
  // The save that was seen to begin has ended once a later write has.
  await churn(quiet, 1);
  const { rev } = await pose(scene, ++x);

  await restart([scene], { crash: true });

  const { name, translation } = await fieldsOf(scene, "arm");
  assert.equal(name, "look for this");
  await assertCloud(scene, 5);
  const after = await scene.listed();
  assert.ok(after.epoch !== before.epoch || (after.rev === rev && translation[0] === x), "edits were lost in one epoch");
  assert.equal((await quiet.through(scene.client).listed()).epoch, quietBefore.epoch);
  await restart([scene], { crash: true });
  assert.equal((await scene.listed()).epoch, after.epoch);
});

test("a stream of clouds takes the memory and the disk of a few", async (t) => {
  const [POINTS, ROUNDS, EACH] = [40_000, 6, 3];
  const cloudBytes = cloud(0, POINTS).byteLength;
  const scene = await ownRig(t, { memory_bytes: 16 * cloudBytes });
  const { server } = scene;
  const emptyBytes = folderBytes(server.data);
  let mark = 0;
  for (; mark < 40; mark++) await sendCloud(scene, cloud(mark, POINTS), LIVE);

  // Each stop forces a save, where waiting for one would take seconds.
  for (let round = 0; round < ROUNDS; round++) {
    for (let i = 0; i < EACH; i++) await sendCloud(scene, cloud(++mark, POINTS), LIVE);
    await restart([scene]);
    await assertCloud(scene, mark);
  }

  await server.stop();
  const growth = (folderBytes(server.data) - emptyBytes) / cloudBytes;
  assert.ok(growth < 4, `the folder has grown by ${growth} clouds`);
});

test("a crash leaves no live edit half there", async (t) => {
  const scene = await ownRig(t);
  await scene.edit(["arm", "cloud"].map((id) => set(id, { label: 5 })), LIVE);
  await scene.edit([set("arm", { name: "Arm" })]);

  await restart([scene], { crash: true });

  assert.equal((await fieldsOf(scene, "arm")).label, (await fieldsOf(scene, "cloud")).label);
});
