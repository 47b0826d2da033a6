// Presence, events, and views that follow an actor.
import assert from "node:assert/strict";
import { test } from "node:test";

import { caughtUp, newActor, restart } from "../support/actors.js";
import { folderHolds } from "../support/disk.js";
import { add, ownServer } from "../support/harness.js";

const SMALL = { width: 8, height: 8 };
const cameraAt = (z) => ({ position: [0, 0, z], target: [0, 0, 0] });
const present = (scene, state = {}) => scene.call("presence.set", state);

/** The notifications that `scene` has been sent so far, as [actor, state or data]. */
async function heard(scene, method = "presence.changed") {
  await caughtUp(scene);
  return scene.client.take(method).map((notice) => {
    assert.equal(notice.scene, scene.name);
    return [notice.actor, notice.data ?? notice.state];
  });
}

async function adaAndBob(t, options = {}) {
  const ada = await newActor(t, [add("arm", "box")], { name: "Ada", ...options });
  const bob = await ada.peer({ name: "Bob" });
  for (const scene of [ada, bob]) await scene.subscribe();
  return [ada, bob];
}

test("presence changes member by member, and each subscriber of that scene is told, the sender too", async (t) => {
  const [ada, bob] = await adaAndBob(t);
  const [unsubscribed, [elsewhere]] = [await ada.peer(), await adaAndBob(t)];

  await present(ada, { color: "teal", selection: ["arm"], tool: { kind: "measure" } });
  await present(ada, { color: null, name: "Countess", camera: cameraAt(5) });

  const tool = { kind: "measure" };
  for (const scene of [ada, bob]) {
    assert.deepEqual(await heard(scene), [
      [ada.actor, { name: "Ada", color: "teal", selection: ["arm"], tool }],
      [ada.actor, { name: "Countess", selection: ["arm"], tool, camera: cameraAt(5) }],
    ]);
  }
  assert.deepEqual([await heard(unsubscribed), await heard(elsewhere)], [[], []]);
  assert.equal((await ada.listed()).rev, 1);
});

test("bad or large presence and events are refused, and nobody is told", async (t) => {
  const [ada, bob] = await adaAndBob(t);
  for (const [field, value] of [["name", 7], ["color", "no colour"], ["camera", { position: [0, 0] }], ["selection", "arm"], ["selection", [7]]]) {
    await assert.rejects(present(ada, { tool: "pen", [field]: value }), { kind: "invalid" }, field);
  }
  const [half, whole] = ["x".repeat(40_000), "x".repeat(66_000)];
  await assert.rejects(present(ada, { whole }), { kind: "limit" });
  await assert.rejects(ada.call("scene.emit", { whole }), { kind: "limit" });
  await present(ada, { half });
  await assert.rejects(present(ada, { more: half }), { kind: "limit" });

  assert.deepEqual([await heard(bob), await heard(bob, "scene.event")], [[[ada.actor, { name: "Ada", half }]], []]);
});

test("a new subscriber is told who is present, after the reply", async (t) => {
  const [ada, bob] = await adaAndBob(t);
  const [gone, late] = [await ada.peer(), await ada.peer()];
  for (const scene of [ada, bob, gone]) await present(scene, { busy: true });
  await gone.client.close();
  await ada.client.next("presence.changed", ({ state }) => state === null);
  let first;
  late.client.socket.on("message", (data) => (first ??= JSON.parse(data)));

  await late.subscribe();

  assert.ok(first.result);
  assert.deepEqual(Object.fromEntries(await heard(late)), { [ada.actor]: { name: "Ada", busy: true }, [bob.actor]: { name: "Bob", busy: true } });
});

test("an actor has left once each of its connections that set presence has closed or unsubscribed", async (t) => {
  const [ada, bob] = await adaAndBob(t);
  const [second, silent] = [await ada.twin(), await ada.twin()];
  await silent.subscribe();
  await present(ada, { a: 1 });
  await present(second, { b: 2 });
  assert.deepEqual((await heard(bob)).at(-1), [ada.actor, { name: "Ada", a: 1, b: 2 }]);

  await ada.call("scene.unsubscribe");
  assert.deepEqual(await heard(bob), []);
  second.client.socket.terminate();

  assert.deepEqual(await bob.client.next("presence.changed"), { scene: bob.name, actor: ada.actor, state: null });
  await present(ada, { c: 3 });
  assert.deepEqual(await heard(bob), [[ada.actor, { name: "Ada", c: 3 }]]);
});

test("events reach the subscribers of the moment, in order among the sender's edits", async (t) => {
  const [ada, bob] = await adaAndBob(t);
  const data = { event: "ping", at: [0, 1, 0], nothing: null };
  const arrivals = [];
  bob.client.socket.on("message", (message) => arrivals.push(JSON.parse(message).method));

  await Promise.all([ada.edit([add("new", "box")]), ada.call("scene.emit", data), ada.edit([add("newer", "box")])]);

  const late = await ada.peer();
  await late.subscribe({ since: 0 });
  for (const scene of [ada, bob]) assert.deepEqual(await heard(scene, "scene.event"), [[ada.actor, data]]);
  assert.deepEqual(arrivals.filter(Boolean), ["scene.changed", "scene.event", "scene.changed"]);
  assert.deepEqual(await heard(late, "scene.event"), []);
});

test("neither presence nor events are stored", async (t) => {
  const server = await ownServer(t, ["--no-example"]);
  const [ada, bob] = await adaAndBob(t, { server });
  await present(ada, { note: "fleeting" });
  await ada.call("scene.emit", { note: "fleeting" });
  await ada.edit([add("lasting", "box")]);

  await restart([bob]);

  await bob.subscribe();
  assert.deepEqual(await heard(bob), []);
  assert.deepEqual(["fleeting", "lasting"].map((text) => folderHolds(server.data, text)), [false, true]);
});

/** Where the view's camera is on Z, once it shows all that has happened so far. */
async function whereIs(view, tag = Math.random()) {
  await view.update({ tag });
  return (await view.frame((frame) => frame.tag === tag)).camera.position[2];
}

test("a view follows the camera that an actor last gave to presence or to a view of the scene", async (t) => {
  const [ada, bob] = await adaAndBob(t);
  await present(ada, { camera: cameraAt(5) });
  const view = await bob.openView({ ...SMALL, follow: ada.actor });
  const arrives = (z) => view.frame(({ camera }) => camera.position[2] === z);
  assert.equal(await whereIs(view), 5);

  await present(ada, { camera: cameraAt(6) });
  await arrives(6);
  const own = await ada.openView({ ...SMALL, camera: cameraAt(7) });
  await arrives(7);
  await own.update({ camera: cameraAt(8) });
  await arrives(8);

  await (await newActor(t)).through(ada.client).openView({ ...SMALL, camera: cameraAt(20) });
  await present(await ada.peer(), { camera: cameraAt(21) });
  await present(ada, { tool: "pen" });
  assert.equal(await whereIs(view), 8);

  await ada.client.close();
  await bob.client.next("presence.changed", ({ state }) => state === null);
  assert.equal(await whereIs(view), 8);
  await present(await ada.reconnect(), { camera: cameraAt(9) });
  await arrives(9);
});

test("a camera of its own, or follow: null, ends the following", async (t) => {
  const [ada, bob] = await adaAndBob(t);
  const view = await bob.openView({ ...SMALL, camera: cameraAt(3) });
  await view.update({ follow: "nobody yet" });
  assert.equal(await whereIs(view), 3);
  for (const [ending, z] of [[{ camera: cameraAt(4) }, 4], [{ follow: null }, 5]]) {
    await present(ada, { camera: cameraAt(5) });
    await view.update({ follow: ada.actor });
    assert.equal(await whereIs(view), 5);

    await view.update(ending);
    await present(ada, { camera: cameraAt(6) });

    assert.equal(await whereIs(view), z);
  }
});

test("two actors may follow each other", async (t) => {
  const [ada, bob] = await adaAndBob(t);
  const views = [await ada.openView({ ...SMALL, follow: bob.actor }), await bob.openView({ ...SMALL, follow: ada.actor })];

  await present(ada, { camera: cameraAt(5) });

  assert.equal(await whereIs(views[1]), 5);
  await views[0].settled();
});
