import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { test } from "node:test";

import { encodeMessage } from "../support/client.js";
import { add, assetName, connect, limits, newScene, ownServer, set } from "../support/harness.js";
import { rawSocket, rpc } from "../support/raw.js";

const LIST = JSON.stringify(rpc(1, "scene.list"));

function sendInPieces(socket, bytes, cuts, binary) {
  [0, ...cuts].forEach((start, index) => {
    socket.send(bytes.subarray(start, cuts[index]), { binary, fin: index === cuts.length });
    socket.ping();
  });
}

test("fragments are joined, though empty, split inside a character, or between pings", async (t) => {
  const scene = await newScene(t, [add("a", "group")]);
  const raw = await rawSocket(t);
  const ops = [set("a", { name: "größe 📦" })];
  const text = Buffer.from(JSON.stringify(rpc(1, "scene.edit", { scene: scene.name, ops })));
  const everyByte = [0, ...text.keys(), text.length, text.length];

  sendInPieces(raw.socket, text, everyByte, false);
  assert.equal((await raw.next()).result.rev, 2);
  assert.equal((await scene.get("a")).fields.name, "größe 📦");

  const bytes = randomBytes(300_000);
  sendInPieces(raw.socket, encodeMessage(rpc(2, "asset.put"), bytes), [2, 20, 70_000], true);
  assert.equal((await raw.next()).result.asset, assetName(bytes));
});

test("uploads arrive intact at every awkward size", async (t) => {
  const client = await connect(t);
  for (const size of [1, 125, 126, 65_535, 65_536, 65_537, 20_000_003]) {
    const bytes = randomBytes(size);
    assert.deepEqual(await client.call("asset.put", {}, bytes), { asset: assetName(bytes), size });
  }
});

test("replies arrive intact around the size of a fragment", async (t) => {
  const scene = await newScene(t, [add("a", "group", { name: "" })]);
  const arrived = once(scene.client.socket, "message");
  await scene.get("a");
  const envelope = (await arrived)[0].length;
  for (const size of [2 ** 18 - 1, 2 ** 18, 2 ** 18 + 1, 2 ** 19]) {
    const name = randomBytes(size).toString("base64").slice(0, size - envelope);
    await scene.edit([set("a", { name })]);
    assert.ok((await scene.get("a")).fields.name === name);
  }
});

test("text that is not UTF-8 closes the connection with 1007", async (t) => {
  for (const bytes of [
    [0x22, 0xff, 0x22],
    [0x22, 0xed, 0xa0, 0x80, 0x22],
    [0x22, 0xe2, 0x82],
  ]) {
    const raw = await rawSocket(t);
    raw.socket.send(Buffer.from(bytes), { binary: false });
    assert.equal((await raw.closed()).code, 1007);
  }
});

test("a message past a limit closes with 1009 and its name, after earlier replies", async (t) => {
  const server = await ownServer(t, limits({ json_bytes: 1000, message_bytes: 5000 }));
  const put = encodeMessage(rpc(1, "asset.put"), "");
  const binary = (size) => Buffer.concat([put, Buffer.alloc(size - put.length)]);
  const longJson = encodeMessage(rpc("x".repeat(1000), "asset.put"), "");
  for (const [fits, send, name] of [
    [LIST.padEnd(1000), (socket) => socket.send(LIST.padEnd(1001)), /json_bytes/],
    [binary(5000), (socket) => socket.send(binary(5001)), /message_bytes/],
    [LIST, (socket) => socket.send(binary(30e6)), /message_bytes/],
    [LIST, (socket) => socket.send(longJson), /json_bytes/],
    [LIST, (socket) => sendInPieces(socket, binary(6000), [3000], true), /message_bytes/],
  ]) {
    const raw = await rawSocket(t, server);
    assert.ok((await raw.exchange(fits)).result);
    raw.send(LIST);
    send(raw.socket);
    assert.ok((await raw.next()).result.scenes);
    const { code, reason } = await raw.closed();
    assert.equal(code, 1009);
    assert.match(reason, name);
  }
});

test("a client past the limit is told so, and gets in once another has left", async (t) => {
  const server = await ownServer(t, limits({ clients: 2 }));
  const [first, second] = [await connect(t, server), await connect(t, server)];

  const { code, reason } = await (await rawSocket(t, server)).closed();
  assert.equal(code, 1013);
  assert.match(reason, /limit of 2 clients/);

  await first.close();
  const third = await connect(t, server);
  assert.deepEqual(await third.call("scene.list"), await second.call("scene.list"));
});

test("a subscriber that stops reading is closed with 1013, and holds nobody up", async (t) => {
  const server = await ownServer(t, limits({ client_output_bytes: 100_000 }));
  const scene = await newScene(t, [add("a", "group")], { server });
  const slow = await connect(t, server);
  await scene.through(slow).call("scene.subscribe");
  slow.socket.pause();

  // Far more than the kernel's buffers hold.
  for (let i = 0; i < 60; i++) await scene.edit([set("a", { name: String(i).padEnd(500_000) })]);

  slow.socket.resume();
  const { code, reason } = await slow.closed;
  assert.equal(code, 1013);
  assert.match(reason, /client_output_bytes/);
  const revs = slow.take("scene.changed").map(({ rev }) => rev);
  assert.deepEqual(revs, [...revs.keys()].map((index) => index + 2), "what came has no gap");
});

test("one reply may be larger than the output limit, among others", async (t) => {
  const server = await ownServer(t, limits({ client_output_bytes: 100_000 }));
  const positions = Array.from({ length: 300_000 }, (_, index) => index / 7);
  const scene = await newScene(t, [add("cloud", "points", { positions })], { server });

  const [, cloud, root] = await Promise.all(["root", "cloud", "root"].map((id) => scene.get(id)));

  assert.deepEqual(cloud.fields.positions, positions);
  assert.deepEqual(root.children, ["cloud"]);
});

test("a flood of requests past client_requests is slowed, and all are answered", async (t) => {
  const server = await ownServer(t, limits({ client_requests: 4 }));
  const scene = await newScene(t, [add("a", "box")], { server });
  const requests = Array.from({ length: 1500 }, (_, index) => [
    scene.edit([set("a", { translation: [0, 0, -index] })]),
    scene.raycast([0, 0, 1.5], [0, 0, -1]),
  ]);
  const hits = await Promise.all(requests.map(async (pair) => (await Promise.all(pair))[1]));
  assert.deepEqual(hits.map(({ distance }) => Math.round(distance) - 1), [...hits.keys()]);
});

test("clients that vanish in mid-request leave nothing behind", async (t) => {
  const server = await ownServer(t);
  const scene = await newScene(t, [add("a", "sphere")], { server });
  const size = { scene: scene.name, width: 200, height: 200 };
  for (let i = 0; i < 10; i++) {
    const raw = await rawSocket(t, server);
    await raw.exchange(rpc(1, "scene.subscribe", { scene: scene.name }));
    raw.send(rpc(2, "view.open", size));
    raw.send(rpc(3, "scene.render", size));
    raw.send(rpc(4, "scene.stats", { scene: scene.name }));
    await new Promise((sent) => raw.socket.send("[1, ", { fin: false }, sent));
    raw.socket.terminate();
  }
  assert.equal((await scene.edit([set("a", { radius: 2 })])).rev, 2);
  await server.stop();
});

test("a client that ignores pings is dropped; one that answers may stay idle", async (t) => {
  // A pong may be two intervals late, which is room for a busy machine.
  const server = await ownServer(t, limits({ ping_seconds: 2 }));
  const idle = await connect(t, server);
  const deaf = await rawSocket(t, server, { autoPong: false });

  assert.equal((await deaf.closed()).code, 1006);

  assert.ok(await idle.call("scene.list"));
});
