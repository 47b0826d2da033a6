// Catching up with since and epoch, choosing fields, and resets.
import assert from "node:assert/strict";
import { test } from "node:test";

import { caughtUp, newActor, restart } from "../support/actors.js";
import { cloud, sendCloud } from "../support/clouds.js";
import { add, limits, link, ownServer, remove, set } from "../support/harness.js";
import { times } from "../support/lists.js";
import { splice } from "./node-support.js";
import { churn, outliveHistory } from "./storage-support.js";

const revsOf = (changes) => changes.map(({ rev }) => rev);

/** Subscribes anew, makes one more revision, and gives the reply and what came up to that revision. */
async function resubscribe(scene, params) {
  const follower = await scene.peer();
  const reply = await follower.subscribe(params);
  const { rev } = await scene.edit([set("root", {})]);
  const last = await follower.client.next("scene.changed", (change) => change.rev === rev);
  const [changes, resets] = ["scene.changed", "scene.reset"].map((method) => follower.client.take(method));
  await follower.client.close();
  return { reply, changes: [...changes, last], resets };
}

async function assertReset(scene, params, reason) {
  const { rev, epoch } = await scene.listed();
  const { reply, changes, resets } = await resubscribe(scene, params);
  assert.deepEqual([reply, resets], [{ rev, epoch }, [{ scene: scene.name, epoch, rev, reason }]]);
  assert.deepEqual(revsOf(changes), [rev + 1]);
}

test("since gives the revisions that a subscriber got at the time, also after a crash", async (t) => {
  const scene = await newActor(t, [], { server: await ownServer(t, ["--no-example"]) });
  const { epoch } = await scene.subscribe();
  await scene.edit([{ op: "add", type: "box" }, add("cloud", "points"), add("film", "animation", { playing: true })], { label: "Add" });
  await sendCloud(scene, cloud(1), { gesture: "drag" });
  await scene.edit([splice("cloud", "positions", 0, [1, 2, 3]), remove("film")]);
  await scene.undo();
  await scene.redo({ skip: true });
  const heard = scene.client.take("scene.changed");
  assert.deepEqual(revsOf(heard), [1, 2, 3, 4, 5]);

  for (const [since, crash] of [[0], [3], [0, true], [2], [5]]) {
    if (crash) await restart([scene], { crash });
    const { rev } = await scene.listed();

    const { reply, changes, resets } = await resubscribe(scene, { since, epoch });

    assert.deepEqual([reply, resets], [{ rev, epoch }, []]);
    assert.deepEqual(changes.slice(0, 5 - since), heard.slice(since));
    assert.deepEqual(revsOf(changes), times(rev + 1 - since, (index) => since + 1 + index));
  }
});

test("catching up while others edit has no gap and no repeat, and follows the reply", async (t) => {
  const scene = await newActor(t);
  await churn(scene, 50);
  const follower = await scene.peer();
  const arrivals = [];
  follower.client.socket.on("message", (data) => arrivals.push(JSON.parse(data).params?.rev ?? "reply"));

  await Promise.all([churn(scene, 200), follower.subscribe({ since: 10 })]);

  await follower.client.next("scene.changed", ({ rev }) => rev === 250);
  assert.deepEqual(arrivals, ["reply", ...times(240, (index) => 11 + index)]);
});

test("fields leaves the other fields out, as revisions come and in catching up", async (t) => {
  const scene = await newActor(t);
  const fields = ["name", "visible"];
  await scene.subscribe({ fields });
  await scene.edit([add("a", "points", { name: "A", color: "red", positions: [1, 2, 3] }), link("a", { parent: "root" })]);
  await scene.edit([set("a", { name: null, visible: false, color: null })]);
  await scene.edit([set("a", { opacity: 0.5 }), splice("a", "positions", 0, [4])]);
  const heard = scene.client.take("scene.changed");

  const saysSomething = ({ op, fields }) => op !== "set" || Object.keys(fields).length > 0;
  assert.deepEqual(heard.map(({ ops }) => ops.filter(saysSomething).map(({ op, fields }) => [op, fields])), [
    [["add", { name: "A" }], ["link", undefined]],
    [["set", { name: null, visible: false }]],
    [],
  ]);
  assert.deepEqual((await resubscribe(scene, { since: 0, fields })).changes.slice(0, 3), heard);
  assert.deepEqual((await resubscribe(scene, { since: 0, fields: false })).changes[0].ops[0].fields ?? {}, {});
  assert.deepEqual((await resubscribe(scene, { since: 0 })).changes[2].ops[0], set("a", { opacity: 0.5 }));
});

test("a deleted scene resets its subscribers and ends their subscriptions; made again, it has another epoch", async (t) => {
  const scene = await newActor(t, [add("a", "box")]);
  const { epoch } = await scene.subscribe();

  await scene.call("scene.delete");
  await scene.call("scene.create");
  await churn(scene, 2);

  await caughtUp(scene);
  assert.deepEqual(scene.client.take("scene.reset").map(({ reason }) => reason), ["deleted"]);
  assert.deepEqual(scene.client.take("scene.changed"), []);
  await assertReset(scene, { since: 1, epoch }, "epoch");
});

test("since gets a reset if it is trimmed, in the future, or too much to send", async (t) => {
  const server = await ownServer(t, ["--no-example", ...limits({ history_revisions: 10, client_output_bytes: 400_000 })]);
  const scene = await newActor(t, [], { server });
  await churn(scene, 2);
  await outliveHistory(scene);
  // Until then, the latest revisions are also in memory.
  await restart([scene]);

  await assertReset(scene, { since: 1 }, "history");
  await assertReset(scene, { since: 1000 }, "history");

  const { rev } = await scene.listed();
  for (const letter of "ab") await scene.edit([set("root", { name: letter.repeat(70_000) })]);
  await assertReset(scene, { since: rev }, "history");
  assert.deepEqual((await resubscribe(scene, { since: rev + 1 })).resets, []);
});
