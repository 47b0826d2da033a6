// No edit is lost or doubled, whatever becomes of the link or the server.
import assert from "node:assert/strict";

import { add, newScene, ownServer, set } from "../support/harness.js";
import { range } from "../support/lists.js";
import { newFolder, Server } from "../support/server.js";
import { flagFiles } from "./fixtures.js";
import { behindProxy, record, sdk, test } from "./sdk.js";

/** The server chooses the id, so an edit that is applied twice shows as two children. */
const numbered = (number) => [{ op: "add", type: "group", fields: { name: String(number) } }];

async function numbersIn(scene) {
  const { visits } = await scene.traverse({ include: ["name"] });
  return visits.slice(1).map(({ name }) => Number(name));
}

const flag = () => Object.entries(flagFiles()).map(([name, data]) => ({ name, data: Buffer.from(data) }));

test("an edit and an undo whose replies are lost take effect once", async (t) => {
  const theirs = await newScene(t);
  const { proxy, scene, client, goOffline } = await behindProxy(t, theirs);
  const { actor } = client.session;
  await theirs.call("scene.subscribe");

  proxy.hold("down");
  const calls = [scene.edit(numbered(0)), scene.edit(numbered(9)), scene.undo()];
  await theirs.client.next("scene.changed", ({ rev }) => rev === 3);
  await goOffline();
  calls.push(scene.edit(numbered(1)));
  assert.equal(client.unsaved, 4);
  const stop = client.on("state", () => calls.push(scene.edit(numbered(2))));
  proxy.mend();
  await client.ready();
  stop();

  assert.deepEqual((await Promise.all(calls)).map(({ rev }) => rev), [1, 2, 3, 4, 5]);
  assert.deepEqual([await numbersIn(scene), client.unsaved, client.session.actor], [[0, 1, 2], 0, actor]);
});

test("cuts in mid-message lose and double nothing, for the writer or its subscription", async (t) => {
  const { proxy, scene, client } = await behindProxy(t, await newScene(t));
  const subscription = scene.subscribe();
  await subscription.next("reset");
  const [revisions, resets] = [record(subscription, "change", ({ rev }) => rev), record(subscription, "reset")];

  // A round has about 2,000 bytes of requests, and then 3,000 of revisions and replies.
  for (const [round, bytes] of [3, 777, 1501, 2303, 3105].entries()) {
    proxy.cutAfter(bytes);
    const edits = range(10).map((index) => scene.edit(numbered(10 * round + index)));
    const seen = subscription.next("change", ({ rev }) => rev === 10 * (round + 1));
    await Promise.all([client.next("state"), seen, ...edits]);
  }

  assert.deepEqual(await numbersIn(scene), range(50));
  assert.deepEqual([revisions, resets], [range(51).slice(1), []]);
});

test("edits outlive SIGKILL, also during a live stream, and so does undo", async (t) => {
  const flags = ["--data", newFolder()];
  const server = await Server.start(flags);
  const { proxy, scene, client } = await behindProxy(t, { name: "kept" }, { server });
  await scene.create();
  await scene.edit(numbered(0));
  await scene.live([set("root", { background: "red" })]);

  const edits = range(200).slice(1).map((number) => scene.edit(numbered(number)));
  await edits[0];
  server.process.kill("SIGKILL");
  await Promise.all([server.exited, client.next("state")]);
  const last = [scene.edit(numbered(200)), scene.undo(), scene.undo()];
  proxy.server = await ownServer(t, flags);
  await Promise.all([...edits, ...last]);

  assert.deepEqual(await numbersIn(scene), range(199));
});

test("a waiting edit keeps the ops and the attachment that it was given", async (t) => {
  const { proxy, scene, goOffline } = await behindProxy(t, await newScene(t));
  const corners = Float32Array.of(0, 0, 0, 1, 0, 0, 0, 2, 0);
  const ops = [add("sail", "mesh", { positions: { attachment: true, type: "f32" } })];

  await goOffline();
  const edit = scene.edit(ops, {}, new Uint8Array(corners.buffer));
  corners.fill(7);
  ops.pop();
  proxy.mend();
  await edit;

  assert.deepEqual((await scene.node("sail")).bounds, [[0, 0, 0], [1, 2, 0]]);
});

test("an import aside outlives cuts in its upload and in its reading", async (t) => {
  const theirs = await newScene(t);
  const { proxy, scene, client, goOffline } = await behindProxy(t, theirs);
  await theirs.call("scene.subscribe");
  const onProgress = ({ name, sentBytes }) => {
    if (name === undefined) proxy.hold("down");
    else if (sentBytes === 0) proxy.cutAfter(300);
  };

  await goOffline();
  const before = scene.edit([add("shelf", "group")]);
  const importing = client.aside((aside) => aside.scene(scene.name).import(flag(), { parent: "shelf", onProgress }));
  proxy.mend();
  await theirs.client.next("scene.changed", ({ rev }) => rev === 2);
  assert.equal(client.unsaved, 1);
  proxy.cut();
  proxy.mend();

  const [, { id }] = await Promise.all([before, importing]);
  assert.deepEqual((await theirs.get("shelf")).children, [id]);
});

test("live edits that wait give way to later values, but not across an ordinary edit", async (t) => {
  const theirs = await newScene(t, [add("a", "box"), add("b", "box")]);
  const { proxy, scene, client, goOffline } = await behindProxy(t, theirs);
  const stream = (from) => range(500).map((n) => scene.live([set("ab"[n % 2], { label: from + n })]));

  await goOffline();
  const edits = [...stream(0), scene.edit([{ op: "copy", id: "a", as: "c" }]), ...stream(500)];
  assert.equal(client.unsaved, 1);
  proxy.mend();

  assert.deepEqual((await Promise.all(edits)).filter(Boolean).map(({ rev }) => rev), [2, 3, 4, 5, 6]);
  const labels = await Promise.all([..."abc"].map(async (id) => (await theirs.get(id)).fields.label));
  assert.deepEqual(labels, [998, 999, 498]);
});

test("live edits do not pile up in a slow link", async (t) => {
  const theirs = await newScene(t, [add("a", "box")]);
  const { proxy, scene } = await behindProxy(t, theirs);

  proxy.hold("up");
  const edits = range(5000).map((label) => scene.live([set("a", { label })]));
  proxy.mend();
  await Promise.all(edits);

  const { rev, fields } = await theirs.get("a");
  assert.equal(fields.label, 4999);
  assert.ok(rev < 100, `${rev} revisions`);
});

test("edits for a scene that was deleted meanwhile reach neither it nor its namesake", async (t) => {
  const [gone, remade] = [await newScene(t), await newScene(t)];
  const { proxy, client, goOffline } = await behindProxy(t, gone);
  const edit = ({ name }, number) => client.scene(name).edit(numbered(number));
  await Promise.all([edit(gone, 0), edit(remade, 0)]);

  await goOffline();
  const refusals = [
    assert.rejects(edit(gone, 1), { kind: "not_found" }),
    assert.rejects(edit(remade, 1), { kind: "conflict" }),
  ];
  for (const scene of [gone, remade]) await scene.call("scene.delete");
  await remade.call("scene.create");
  for (const number of [5, 6]) await remade.edit(numbered(number));
  proxy.mend();
  await Promise.all(refusals);

  await edit(remade, 7);
  assert.deepEqual(await numbersIn(client.scene(remade.name)), [5, 6, 7]);
});

test("an edit is not sent again once the server may have forgotten its key", async (t) => {
  const { proxy, scene, client, goOffline } = await behindProxy(t, await newScene(t));
  proxy.hold("up");
  const doubtful = assert.rejects(scene.edit(numbered(0)), { kind: "disconnected" });
  await goOffline();
  const neverSent = scene.edit(numbered(1));

  const later = Date.now() + 1000 * (client.info.limits.key_seconds + 1);
  t.mock.method(Date, "now", () => later);
  proxy.mend();

  await Promise.all([doubtful, neverSent]);
  assert.deepEqual(await numbersIn(scene), [1]);
});

test("a request that the server cannot take fails alone", async (t) => {
  const server = await ownServer(t, ["--limit", "json_bytes=10000"]);
  const { scene } = await behindProxy(t, await newScene(t, [], { server }), { server });
  const deep = range(200).reduce((inner) => [inner], []);

  const results = await Promise.allSettled([
    scene.edit(numbered(0)),
    scene.edit([set("root", { name: "⛵".repeat(4000) })]),
    scene.edit([set("root", { meta: { deep } })]),
    scene.edit(numbered(1)),
  ]);

  assert.deepEqual(results.map(({ reason }) => reason instanceof sdk.DioramaError), [false, true, true, false]);
  await assert.rejects(scene.setPresence({ deep }), sdk.DioramaError);
  await scene.client.ready();
  assert.deepEqual(await numbersIn(scene), [0, 1]);
});

test("only so many edits wait, and close fails them", async (t) => {
  const { scene, client, goOffline } = await behindProxy(t, await newScene(t));
  await goOffline();

  const waiting = Promise.allSettled(range(10_000).map(() => scene.edit([])));
  await assert.rejects(scene.edit([]), { kind: "limit" });
  const aside = assert.rejects(client.aside(assert.fail), { kind: "disconnected" });
  client.close();

  assert.ok((await waiting).every(({ reason }) => reason.kind === "disconnected"));
  await Promise.all([aside, client.settled(), assert.rejects(scene.edit([]), { kind: "disconnected" })]);
  assert.equal(client.unsaved, 0);
});

test("a waiting edit fails when its token has been revoked", async (t) => {
  const server = await ownServer(t, ["--token", "a-secret-of-some-length"]);
  const theirs = await newScene(t, [], { server });
  const { id, token } = await theirs.client.call("token.create", { role: "editor" });
  const { proxy, scene, goOffline } = await behindProxy(t, theirs, { server, token });

  await goOffline();
  const edit = scene.edit(numbered(0));
  await theirs.client.call("token.revoke", { id });
  proxy.mend();

  await assert.rejects(edit, { kind: "forbidden" });
});
