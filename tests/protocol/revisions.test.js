// Retry keys, if_rev and history.
import assert from "node:assert/strict";
import { test } from "node:test";

import { caughtUp, newActor, restart } from "../support/actors.js";
import { add, limits, ownServer, set, until } from "../support/harness.js";
import { times } from "../support/lists.js";
import { textStl } from "./import-fixtures.js";
import { outliveHistory } from "./storage-support.js";

const UNNAMED = { op: "add", type: "group" };
const BALL = [add("ball", "sphere", { slices: 12, stacks: 8 })];

/** Each way to make a revision, in an order in which all succeed. */
async function revisers(scene) {
  const files = { "a.stl": await scene.put(textStl("a")) };
  return [
    ["scene.edit", { ops: [UNNAMED], label: "Add" }],
    ["scene.undo", {}],
    ["scene.redo", {}],
    ["scene.undo", { skip: true }],
    ["scene.import", { files }],
    ["scene.simplify", { id: "ball", ratio: 0.5 }],
  ];
}

test("every method that makes a revision obeys if_rev and key, also after a crash", async (t) => {
  const ada = await newActor(t, BALL, { server: await ownServer(t, ["--no-example"]) });
  const bob = await ada.peer();
  const done = [];
  for (const [index, [method, params]] of (await revisers(ada)).entries()) {
    const [key, rev] = [`key ${index}`, 1 + index];
    for (const if_rev of [rev - 1, rev + 1]) await assert.rejects(ada.call(method, { ...params, key, if_rev }), { kind: "conflict" }, method);
    const request = [method, { ...params, key, if_rev: rev }];

    const [reply, again] = await Promise.all([ada.call(...request), ada.call(...request)]);

    assert.deepEqual([reply.rev, again], [rev + 1, reply], method);
    done.push({ request, reply });
  }

  await restart([ada, bob], { crash: true });

  for (const { request, reply } of done) assert.deepEqual(await bob.call(...request), reply, request[0]);
  assert.equal((await ada.listed()).rev, 1 + done.length);
});

test("a key sent by several clients at once applies once", async (t) => {
  const first = await newActor(t, BALL);
  const clients = await Promise.all(times(4, () => first.peer()));
  await first.subscribe();
  const requests = [...(await revisers(first)).filter(([method]) => !/undo|redo/.test(method)).entries()];

  for (const [index, [method, params]] of requests) {
    const replies = await Promise.all(clients.map((client) => client.call(method, { ...params, key: method })));
    for (const reply of replies) assert.deepEqual(reply, { ...replies[0], rev: 2 + index }, method);
  }

  await caughtUp(first);
  assert.deepEqual(first.client.take("scene.changed").map(({ rev }) => rev), [2, 3, 4]);
});

test("a key belongs to one scene, has up to 256 bytes, and is not used up by a refusal", async (t) => {
  const [scene, other] = [await newActor(t), await newActor(t)];
  const key = "é".repeat(128);
  await assert.rejects(scene.edit([UNNAMED], { key: `${key}x` }), { field: "key" });
  await assert.rejects(scene.edit([set("nothing", {})], { key }), { kind: "not_found" });
  await assert.rejects(scene.undo({ key }), { kind: "not_found" });

  const first = await scene.edit([add("a", "box")], { key });

  assert.deepEqual([first, await scene.edit([add("b", "box")], { key })], times(2, () => ({ rev: 1, ids: ["a"] })));
  assert.deepEqual((await other.edit([add("c", "box")], { key })).ids, ["c"]);
  await scene.call("scene.delete");
  await scene.call("scene.create");
  assert.deepEqual((await scene.edit([add("d", "box")], { key })).ids, ["d"]);
});

test("a key outlasts the history of its revision, but not the limits keys and key_seconds", async (t) => {
  const server = await ownServer(t, ["--no-example", ...limits({ history_revisions: 5, keys: 10 })]);
  const scene = await newActor(t, [], { server });
  const revOf = async (key) => (await scene.edit([UNNAMED], { key })).rev;
  await revOf("old");
  await outliveHistory(scene);
  await restart([scene], { crash: true });
  assert.equal(await revOf("old"), 1);

  const revs = await Promise.all(times(40, (index) => revOf(`key ${index}`)));
  assert.deepEqual([await revOf("key 30"), await revOf("old")], [revs[30], revs.at(-1) + 1]);

  await restart([scene], { flags: limits({ key_seconds: 1 }) });
  const rev = await revOf("brief");
  await until(async () => (await revOf("brief")) > rev, "the key to lapse");
});

test("history lists revisions newest first, in pages, with the caller's steps, also after a crash", async (t) => {
  const ada = await newActor(t, [], { server: await ownServer(t, ["--no-example"]), name: "Ada" });
  const bob = await ada.peer({ name: "Bob" });
  const clock = async () => (await ada.client.call("server.info")).time;
  const start = await clock();
  await ada.edit([add("a", "box")], { label: "Add" });
  await bob.edit([add("b", "box")], { label: "Drag", gesture: "g" });
  await ada.edit([set("a", { name: "A" })], { label: "Name" });
  await ada.edit([set("a", { color: "red" })], { label: "Paint" });
  await ada.undo();
  await bob.undo({ skip: true });
  const end = await clock();
  const labelsOf = (steps) => steps.map(({ label }) => label);

  for (const crash of [false, true]) {
    if (crash) await restart([ada, bob], { crash });
    const { rev, revisions, undo, redo } = await ada.history();

    assert.equal(rev, 6);
    assert.deepEqual(revisions.map(({ rev, kind, actor, name }) => [rev, kind, actor, name]), [
      [6, "skip", bob.actor, "Bob"], [5, "undo", ada.actor, "Ada"], [4, "edit", ada.actor, "Ada"],
      [3, "edit", ada.actor, "Ada"], [2, "edit", bob.actor, "Bob"], [1, "edit", ada.actor, "Ada"],
    ]);
    assert.deepEqual([labelsOf(revisions.slice(2)), revisions[4].gesture], [["Paint", "Name", "Drag", "Add"], "g"]);
    assert.ok(revisions.every(({ time }) => time >= Math.floor(start) && time <= Math.ceil(end)));
    assert.deepEqual([undo, labelsOf(redo)], [[{ rev: 3, label: "Name" }, { rev: 1, label: "Add" }], ["Paint"]]);
    assert.deepEqual((await ada.history({ limit: 2 })).revisions, revisions.slice(0, 2));
    assert.deepEqual((await ada.history({ before: 5, limit: 3 })).revisions, revisions.slice(2, 5));
    const bobs = await bob.history({ before: 1 });
    assert.deepEqual([bobs.revisions, bobs.undo, bobs.redo], [[], [], []]);
  }
});
