// The SDK's methods, on a connection that holds.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import WebSocket from "ws";

import { DOCUMENT, generateTypes, OUTPUT } from "../../web-client/generate-types.js";
import { add, assertClose, newScene, ownServer, Picture, set } from "../support/harness.js";
import { flagFiles, flatScene, RED, tile } from "./fixtures.js";
import { startProxy } from "./proxy.js";
import { connected, handleOn, record, sdk, settledFrame, test, watch } from "./sdk.js";

test("the generated types are current", () => {
  const document = JSON.parse(readFileSync(DOCUMENT, "utf8"));
  assert.ok(readFileSync(OUTPUT, "utf8") === generateTypes(document), "run make generate");
});

test("edits, queries and renders, with attachments both ways", async (t) => {
  const scene = await handleOn(t, await flatScene(t));
  const corners = Float32Array.of(-5, -5, 0, 5, -5, 0, 0, 5, 0);
  const positions = { attachment: true, type: "f32" };

  const ops = [add("sail", "mesh", { name: "Segel ⛵", color: "red", positions })];
  const { rev } = await scene.edit(ops, {}, new Uint8Array(corners.buffer));

  assert.equal((await scene.node(["root", "sail"])).fields.name, "Segel ⛵");
  assert.deepEqual((await scene.stats()).bounds, [[-5, -5, 0], [5, 5, 0]]);
  assertClose((await scene.raycast([0, 0, 3], [0, 0, -1])).hit.distance, 3);
  const render = await scene.render({ width: 32, height: 32 });
  assert.equal(render.rev, rev);
  assert.deepEqual(Picture.decode("png", Buffer.from(render.files.color)).rgb(16, 16), RED);
});

test("traverses a page at a time, and converts between frames", async (t) => {
  const ops = [add("arm", "group", { translation: [5, 0, 0] }), add("hand", "box", { scale: 2 }, { parent: "arm" })];
  const scene = await handleOn(t, await newScene(t, ops));

  const page = await scene.traverse({ limit: 2 });
  const ids = [];
  for await (const { id } of scene.visits({ limit: 2 })) ids.push(id);

  assert.deepEqual([page.visits.length, ids], [2, ["root", "arm", "hand"]]);
  assertClose((await scene.convert({ from: "hand", points: [[1, 1, 0]] })).points, [[7, 2, 0]]);
});

test("picks within a radius, with a snap, and in a rectangle", async (t) => {
  const hidden = add("hidden", "plane", { translation: [0, 0, -1] });
  const scene = await handleOn(t, await flatScene(t, [tile("part", "red", 0), hidden]));
  // Five pixels to the unit, so the tile covers 40 to 59.
  const view = scene.view({ width: 100, height: 100 });
  const area = { x: 45, y: 45, width: 10, height: 10 };

  assert.equal(await view.pick(62, 42), null);
  assert.equal((await view.pick(62, 42, { radius: 5 })).node, "part");
  assertClose((await view.pick(58, 42, { snap: "vertex" })).position, [2, 2, 0]);
  assert.deepEqual(await view.pickRect(area), [["root", "part"]]);
  assert.equal((await view.pickRect(area, { through: true })).length, 2);
});

test("an error names its kind, op and field, and leaves the client connected", async (t) => {
  const scene = await handleOn(t, await newScene(t));

  const edit = scene.edit([add("a", "box"), add("b", "sphere", { radius: -1 })]);

  await assert.rejects(edit, sdk.DioramaError);
  await assert.rejects(edit, { kind: "invalid", op: 1, field: "radius" });
  await assert.rejects(scene.node("a"), { kind: "not_found" });
});

test("connect fails by name without the token, and when no server answers", async (t) => {
  const server = await ownServer(t, ["--token", "a-secret-of-some-length"]);
  const proxy = await startProxy(t, server);
  const options = { url: proxy.url, WebSocket };

  await assert.rejects(sdk.connect(options), { kind: "forbidden" });
  await assert.rejects(sdk.connect({ ...options, token: "wrong" }), { kind: "forbidden" });
  const client = await sdk.connect({ ...options, token: server.token });
  assert.equal(client.session.role, "admin");
  client.close();
  await assert.rejects(client.call("scene.list", {}), { kind: "disconnected" });
  proxy.cut();
  await assert.rejects(sdk.connect(options), { kind: "disconnected" });
});

test("imports files, and reports the bytes sent", async (t) => {
  const scene = await handleOn(t, await newScene(t));
  const files = Object.entries(flagFiles()).map(([name, data]) => ({ name, data: Buffer.from(data) }));
  const [first, second] = files.map(({ data }) => data.length);
  const reports = [];

  const { id } = await scene.import(files, {
    id: "flag",
    onProgress: ({ stage, sentBytes, totalBytes }) => stage === "uploading" && reports.push([sentBytes, totalBytes]),
  });

  assertClose((await scene.node(id)).bounds, [[-1, 0, 0], [1, 1, 0]]);
  assert.deepEqual(reports, [0, first, first + second].map((sent) => [sent, first + second]));
});

test("a subscription gets each revision, though another closes, until the scene goes", async (t) => {
  const theirs = await newScene(t, [add("box", "box")]);
  const scene = await handleOn(t, theirs);
  const [kept, dropped] = [scene.subscribe(), scene.subscribe()];
  const revisions = [];
  kept.on("change", ({ rev }) => revisions.push(rev));
  const closing = kept.next("close");
  assert.equal((await kept.next("reset")).rev, 1);

  dropped.close();
  await scene.stats();
  await Promise.all([1, 2, 3].map((label) => theirs.edit([set("box", { label })])));
  await theirs.call("scene.delete");

  assert.equal((await closing).kind, "not_found");
  assert.deepEqual(revisions, [2, 3, 4]);
});

test("a view of a missing or deleted scene closes with the reason", async (t) => {
  const scene = await handleOn(t, await newScene(t));
  assert.equal((await scene.client.scene("missing").view().next("close")).kind, "not_found");

  const view = scene.view({ width: 8, height: 8 });
  const closing = view.next("close");
  await view.next("frame");
  await scene.delete();

  assert.equal((await closing).kind, "not_found");
  await assert.rejects(view.update({ width: 9 }), { kind: "not_found" });
});

test("subscriptions that share a scene each get the fields that they ask for", async (t) => {
  const scene = await handleOn(t, await newScene(t, [add("box", "box")]));
  const fieldsAfter = async (subscription, fields) => {
    const [{ ops }] = await Promise.all([subscription.next("change"), scene.edit([set("box", fields)])]);
    return Object.keys(ops[0].fields).sort();
  };
  const names = scene.subscribe({ fields: ["name"] });
  const [revisions, resets] = [record(names, "change", ({ rev }) => rev), record(names, "reset")];
  await names.next("reset");
  assert.deepEqual(await fieldsAfter(names, { name: "a", color: "red" }), ["name"]);

  // Its revision is on the way as the second subscribes, and so comes twice.
  const racing = scene.edit([set("box", { name: "b" })]);
  const colors = scene.subscribe({ fields: ["color"] });
  assert.equal((await colors.next("reset")).rev, (await racing).rev);

  assert.deepEqual(await fieldsAfter(colors, { name: "c", color: "blue", label: 1 }), ["color", "name"]);
  assert.deepEqual([revisions, resets.length], [[2, 3, 4], 1]);
});

test("undoes, redoes and skips, and names the nodes in the way", async (t) => {
  const theirs = await newScene(t, [add("box", "box")]);
  const scene = await handleOn(t, theirs);
  await scene.edit([set("box", { color: "red" })], { label: "Paint" });

  assert.equal((await scene.undo()).label, "Paint");
  assert.deepEqual((await scene.node("box")).fields, {});
  await scene.redo();
  await theirs.edit([set("box", { color: "blue" })]);
  await assert.rejects(scene.undo(), { kind: "conflict", nodes: ["box"] });
  await scene.undo({ skip: true });

  const { revisions, undo } = await scene.history({ limit: 4 });
  assert.deepEqual([revisions.map(({ kind }) => kind), undo], [["skip", "edit", "redo", "undo"], []]);
});

test("copies a scene, and exports a part that import takes", async (t) => {
  const scene = await handleOn(t, await newScene(t, [tile("left", "red", -6), tile("right", "red", 6)]));

  const copy = await scene.copy(`${scene.name}-copy`);
  const { file } = await scene.export({ node: "left" });
  const { id } = await copy.import([{ name: "left.diorama", data: file }]);

  assertClose((await copy.node(id)).bounds, [[-8, -2, 0], [-4, 2, 0]]);
  assert.deepEqual([(await scene.stats()).triangles, (await copy.stats()).triangles], [4, 6]);
});

test("knows who else is present, and passes on events", async (t) => {
  const theirs = await newScene(t);
  const [ada, bob] = [await handleOn(t, theirs, undefined, { name: "Ada" }), await handleOn(t, theirs)];
  const { actor } = ada.client.session;
  const [adas, bobs] = [ada.subscribe(), bob.subscribe()];
  await Promise.all([adas.next("reset"), bobs.next("reset")]);

  await Promise.all([{ tool: "pen", mood: 1 }, { tool: "ruler" }, { mood: null }].map((it) => ada.setPresence(it)));
  await assert.rejects(ada.setPresence({ color: "reddish" }), { kind: "invalid" });
  const [event] = await Promise.all([bobs.next("event"), ada.emit({ ping: 1 })]);

  assert.deepEqual([event.actor, event.data], [actor, { ping: 1 }]);
  assert.deepEqual([[...bobs.others], adas.others.size], [[[actor, { name: "Ada", tool: "ruler" }]], 0]);
  adas.close();
  assert.deepEqual([await bobs.next("presence"), bobs.others.size], [{ actor, state: null }, 0]);
});

test("a view follows another actor's camera", async (t) => {
  const theirs = await newScene(t);
  const [ada, bob] = [await handleOn(t, theirs), await handleOn(t, theirs)];
  await ada.setPresence({ camera: { position: [1, 2, 3], target: [0, 0, 0] } });

  const view = watch(bob, { width: 8, height: 8, follow: ada.client.session.actor });

  assertClose((await settledFrame(view)).camera.position, [1, 2, 3]);
});

test("makes, lists and revokes tokens", async (t) => {
  const server = await ownServer(t, ["--token", "a-secret-of-some-length"]);
  const { tokens } = await connected(t, server.url, { token: server.token });

  const { id, token } = await tokens.create({ role: "editor", name: "Ada" });
  const ada = await connected(t, server.url, { token });
  assert.deepEqual([ada.session.role, (await tokens.list()).map(({ name }) => name)], ["editor", ["Ada"]]);

  await Promise.all([ada.next("state", (state) => state === "forbidden"), tokens.revoke(id)]);
  await assert.rejects(ada.scene("example").edit([]), { kind: "forbidden" });
});
