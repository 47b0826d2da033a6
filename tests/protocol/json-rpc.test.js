import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { referenceFiles } from "../../tools/reference.js";
import { encodeMessage } from "../support/client.js";
import { add, connect, newScene, set } from "../support/harness.js";
import { rawSocket, rpc } from "../support/raw.js";

const notification = (method, params) => rpc(undefined, method, params);
const summary = ({ id, error }) => [id, error?.code];

test("an id comes back as it was sent", async (t) => {
  const raw = await rawSocket(t);
  for (const id of [0, -7, 1.5, 2 ** 53 - 1, "", "7", 'a"\\\n☃', null]) {
    const reply = await raw.exchange(rpc(id, "scene.list"));
    assert.deepEqual(Object.keys(reply).sort(), ["id", "jsonrpc", "result"]);
    assert.deepEqual([reply.jsonrpc, reply.id], ["2.0", id]);
  }
});

test("broken JSON is a parse error, and the connection stays open", async (t) => {
  const raw = await rawSocket(t);
  const whole = JSON.stringify(rpc(1, "scene.list"));
  const broken = ["", " ", "{", "nul", "[1,]", "{'id': 1}", '{"id": 01}', '{"id": NaN}'];
  for (const text of [...broken, whole.slice(0, -1), `${whole} x`, whole + whole]) {
    assert.deepEqual(summary(await raw.exchange(text)), [null, -32700], text);
  }
  const deep = await raw.exchange("[".repeat(100_000) + "]".repeat(100_000));
  assert.match(deep.error.message, /128/);
  assert.ok((await raw.exchange(whole)).result);
});

test("what is not a request is -32600", async (t) => {
  const raw = await rawSocket(t);
  const good = rpc(1, "scene.list");
  for (const message of [
    ...["1", "null", '"scene.list"', "{}", "[]"],
    { ...good, jsonrpc: "1.0" },
    { ...good, jsonrpc: undefined },
    { ...good, method: 5 },
    { ...good, method: undefined },
    { ...good, id: {} },
    { ...good, id: true },
    { jsonrpc: "2.0", method: 1, params: "bar" },
  ]) {
    const { id, error } = await raw.exchange(message);
    assert.deepEqual([error?.code, error?.data.kind], [-32600, "invalid"], JSON.stringify(message));
    assert.ok(id === null || id === 1);
  }
});

test("an unknown method is -32601, and bad parameters are -32602", async (t) => {
  const client = await connect(t);
  await assert.rejects(client.call("scene.lsit"), { code: -32601, message: /scene\.lsit/ });
  await assert.rejects(client.call("Scene.List"), { code: -32601 });
  for (const [params, field] of [
    [{}, "scene"],
    [{ scene: 5 }, "scene"],
    [{ scene: null }, "scene"],
    [{ Scene: "a" }, "Scene"],
    [{ scene: "a", colour: "red" }, "colour"],
    [{ scene: "a", exist_ok: "yes" }, "exist_ok"],
    [{ scene: "a", template: "attic" }, "template"],
  ]) {
    const fault = { code: -32602, kind: "invalid", field, message: new RegExp(field) };
    await assert.rejects(client.call("scene.create", params), fault);
  }
  await assert.rejects(client.call("scene.create", ["a"]), { kind: "invalid" });
  await assert.rejects(client.call("scene.stats", { scene: "a" }), { kind: "not_found" });
});

test("a parameter given twice is refused", async (t) => {
  const raw = await rawSocket(t);
  const text = JSON.stringify(rpc(1, "scene.create", { scene: "one", again: "two" }));
  const { error } = await raw.exchange(text.replace("again", "scene"));
  assert.deepEqual([error.code, error.data.field], [-32602, "scene"]);
});

test("a notification takes effect and is never answered, even when it fails", async (t) => {
  const scene = await newScene(t);
  const raw = await rawSocket(t);
  raw.send(notification("scene.edit", { scene: scene.name, ops: [add("a", "box")] }));
  raw.send(notification("scene.stats", { scene: scene.name }));
  raw.send(notification("scene.edit", { scene: "absent", ops: [] }));
  raw.send(notification("no.such"));
  raw.send([notification("scene.list"), notification("no.such")]);

  const { id, result } = await raw.exchange(rpc(1, "node.get", { scene: scene.name, id: "a" }));

  assert.deepEqual([id, result.type], [1, "box"]);
  assert.equal((await raw.exchange(rpc(2, "scene.list"))).id, 2);
});

test("a batch runs in order, and gets one list of replies", async (t) => {
  const { name: scene } = await newScene(t);
  const raw = await rawSocket(t);

  const replies = await raw.exchange([
    rpc("add", "scene.edit", { scene, ops: [add("a", "box")] }),
    rpc("before", "scene.stats", { scene }),
    notification("scene.edit", { scene, ops: [add("b", "box")] }),
    1,
    rpc("unknown", "no.such"),
    rpc("after", "scene.stats", { scene }),
  ]);

  const byId = Object.fromEntries(replies.map((reply) => [reply.id, reply]));
  assert.equal(replies.length, 5);
  assert.deepEqual(byId.add.result, { rev: 1, ids: ["a"] });
  assert.deepEqual([byId.before.result.triangles, byId.after.result.triangles], [12, 24]);
  assert.deepEqual([byId.null.error.code, byId.unknown.error.code], [-32600, -32601]);
});

test("a binary message that is framed wrongly is an error, and the connection stays", async (t) => {
  const raw = await rawSocket(t);
  const whole = encodeMessage(rpc(1, "scene.list"), "");
  const huge = Buffer.from([255, 255, 255, 255, 123, 125]);
  for (const bytes of [Buffer.alloc(0), whole.subarray(0, 3), whole.subarray(0, -1), huge]) {
    assert.deepEqual(summary(await raw.exchange(bytes)), [null, -32600]);
  }
  assert.deepEqual(summary(await raw.exchange(Buffer.from([3, 0, 0, 0, 34, 255, 34]))), [null, -32700]);
  assert.ok((await raw.exchange(whole)).result);
});

test("a render or a query sees the scene as it was at its place in the order", async (t) => {
  const scene = await newScene(t, [add("wall", "plane", { size: [9, 9], shading: "unlit" })]);
  const settings = { width: 8, height: 8, camera: { position: [0, 0, 1], target: [0, 0, 0] } };
  const rounds = Array.from({ length: 8 }, (_, i) =>
    Promise.all([
      scene.edit([set("wall", { color: [(i * 30) / 255, 0, 0], translation: [0, 0, -i] })]),
      scene.render(settings),
      scene.stats(),
      scene.call("scene.raycast", { origin: [0.1, 0.2, 1], direction: [0, 0, -1] }),
    ]),
  );

  for (const [i, [edit, picture, stats, ray]] of (await Promise.all(rounds)).entries()) {
    assert.deepEqual([edit.rev, picture.rev, stats.rev, ray.rev], Array(4).fill(i + 2));
    assert.deepEqual(picture.rgb(4, 4), [i * 30, 0, 0]);
    assert.equal(Math.abs(stats.bounds[0][2]), i);
    assert.equal(Math.round(ray.hit.distance), i + 1);
  }
});

test("an edit that follows an upload unanswered can use it", async (t) => {
  const scene = await newScene(t);
  const bytes = new Float32Array(3_000_000).fill(1);
  const asset = `sha256:${createHash("sha256").update(bytes).digest("hex")}`;

  await Promise.all([
    scene.put(bytes),
    scene.edit([add("cloud", "points", { positions: { asset, type: "f32" } })]),
  ]);

  assert.equal((await scene.stats()).points, 1_000_000);
});

test("each connection is an actor of its own", async (t) => {
  const [one, other] = [await connect(t), await connect(t)];
  const { actor } = await one.call("session.hello", { name: "Ada" });
  assert.equal((await one.call("session.hello")).actor, actor);
  assert.notEqual((await other.call("session.hello", { name: "Ada" })).actor, actor);
});

test("server.info reports the renderer, the codecs and the default limits", async (t) => {
  const { renderer, software, codecs, formats, limits } = await (await connect(t)).call("server.info");
  assert.equal(software, /llvmpipe|softpipe|swrast/i.test(renderer));
  assert.ok(codecs.includes("jpeg") && codecs.includes("png"));
  assert.ok(formats.some((format) => format.endsWith("glb")));
  assert.deepEqual(
    [limits.json_bytes, limits.message_bytes, limits.nodes, limits.clients, limits.view_side],
    [128 << 20, 256 << 20, 5_000_000, 1024, 8192],
  );
});

test("the reference files in protocol/ are what rpc.discover gives", async (t) => {
  const files = referenceFiles(await (await connect(t)).call("rpc.discover"));
  assert.ok(files.has("protocol/openrpc.json"));
  for (const [path, text] of files) {
    const committed = readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
    assert.ok(committed === text, `${path} is out of date; run \`make generate\``);
  }
});

test("every method in rpc.discover exists, and refuses an unknown parameter", async (t) => {
  const client = await connect(t);
  const { methods } = await client.call("rpc.discover");
  assert.ok(methods.some(({ name }) => name === "scene.edit"));
  const passOnAnything = ["presence.set", "scene.emit"];
  for (const { name } of methods.filter(({ name }) => !passOnAnything.includes(name))) {
    await assert.rejects(client.call(name, { surplus: 1 }), { kind: "invalid", field: "surplus" }, name);
  }
});
