// Clients that are many, silent or slow cannot use up the server's places, descriptors or memory.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { connect as connectTls } from "node:tls";

import { withDeadline } from "../support/client.js";
import { add, assetName, connect, defer, limits, newScene, ownServer, until } from "../support/harness.js";
import { times } from "../support/lists.js";
import { metric, untilMetric } from "../support/metrics.js";
import { curl } from "../support/programs.js";
import { http, rawSocket, rpc, tcp } from "../support/raw.js";
import { BINARY, newFolder } from "../support/server.js";
import { newCertificate } from "../support/tls.js";
import { OPCODES, bareSocket, bareWebSocket, frame, handshake, post, written } from "../support/unruly.js";

const MB = 1_000_000;
// Nobody is let go for being late, so only what is being tested can make room.
const PATIENT = ["--no-example", ...limits({ hello_seconds: 1000, ping_seconds: 1000 })];

function kept(t, socket) {
  defer(t, () => socket.destroy());
  return socket;
}

function binaryWithDescriptors(count) {
  const script = join(newFolder(), "diorama");
  writeFileSync(script, `#!/bin/sh\nulimit -n ${count}\nexec ${BINARY} "$@"\n`, { mode: 0o700 });
  return script;
}

for (const secure of [false, true]) {
  test(`silent ${secure ? "TLS" : "plain"} sockets give way to a client, and leave the server its own descriptors`, async (t) => {
    const { cert, key, ca } = secure ? newCertificate("own") : {};
    const options = { binary: binaryWithDescriptors(160) };
    const server = await ownServer(t, [...PATIENT, ...(secure ? ["--cert", cert, "--key", key] : [])], options);
    const scene = await newScene(t, [], { client: await connect(t, server, { ca }) });
    const silent = await Promise.all(times(secure ? 70 : 200, async () => kept(t, await bareSocket(server))));
    // These finish the handshake, and do not hang up when the server does.
    for (const socket of secure ? silent.slice(0, 30) : []) {
      kept(t, connectTls({ socket, host: "127.0.0.1", ca, allowHalfOpen: true })).on("error", () => {});
    }

    // This is spooled to a file, and an import needs some more.
    const large = Buffer.alloc(5 * MB);
    const stored = await curl(server, "/assets", ["--data-binary", "@-", ...(secure ? ["--cacert", cert] : [])], large);
    assert.equal(stored.json().asset, assetName(large));
    assert.equal((await scene.call("scene.import", { files: { "a.xyz": await scene.put("0 0 0\n") } })).rev, 1);
    assert.match(server.stderr, /open files .* only \d+ clients/);
  });
}

test("with no descriptor left, those who are in are served, and a newcomer waits", async (t) => {
  const server = await ownServer(t, PATIENT);
  const scene = await newScene(t, [], { server });
  const { pid } = server.process;
  const allow = (count) => execFileSync("prlimit", ["--pid", String(pid), `--nofile=${count}:`]);
  const highest = Math.max(...readdirSync(`/proc/${pid}/fd`).map(Number));
  allow(highest + 1);
  const newcomers = await Promise.all(times(highest, async () => kept(t, await bareSocket(server))));
  let response;
  newcomers.at(-1).once("data", (bytes) => (response = String(bytes)));
  await written(newcomers.at(-1), handshake());

  for (let rev = 1; rev <= 5; rev++) assert.equal((await scene.edit([add(undefined, "box")])).rev, rev);
  assert.equal(response, undefined);

  allow(1000);
  await until(() => response, "the newcomer to be let in");
  assert.match(response, /^HTTP\/1.1 101 /);
});

test("clients without a token give up their places to those with one", async (t) => {
  const server = await ownServer(t, [...PATIENT, "--token", "secret", ...limits({ clients: 2 })]);
  await untilMetric(server, "clients", 0);
  const strangers = [await rawSocket(t, server), await rawSocket(t, server)];
  for (const stranger of strangers) {
    await (await connect(t, server, { token: "secret" })).call("scene.list");
    assert.equal((await stranger.closed()).code, 1013);
  }
  assert.equal((await (await rawSocket(t, server)).closed()).code, 1013);

  for (const socket of [await bareSocket(server), await bareSocket(server)]) kept(t, socket).write(post("/rpc", "{", 9));
  await untilMetric(server, "http_requests", 2);
  const body = JSON.stringify(rpc(1, "scene.list"));
  assert.equal((await http(server, "/rpc", { method: "POST", body, headers: { Authorization: "Bearer secret" } })).status, 200);
  assert.equal(await metric(server, "http_requests"), 1);
});

test("what clients have half sent or left unread is bounded for all of them together", async (t) => {
  const server = await ownServer(t, [...PATIENT, ...limits({ transit_bytes: 2.5 * MB })]);
  const scene = await newScene(t, [add("a", "box", { name: "x".repeat(MB) })], { server });
  const half = "x".repeat(MB);
  const senders = [];
  for (const [open, bytes] of [
    [bareWebSocket, frame(half, OPCODES.binary, 2 * MB)],
    [bareSocket, post("/rpc", half, 2 * MB)],
    [bareSocket, post("/assets", half, 2 * MB)],
  ].flatMap((way) => [way, way, way])) {
    const sender = { socket: kept(t, await open(server)), told: "" };
    sender.socket.on("data", (text) => (sender.told += text)).resume();
    await written(sender.socket, bytes);
    senders.push(sender);
  }

  // Two fit within the limit, besides the largest.
  const staying = () => senders.filter(({ socket, told }) => !socket.destroyed && !told);
  await until(() => staying().length <= 3, "the slow senders to be turned away");
  assert.ok(staying().length >= 2 && senders.some(({ told }) => /transit_bytes/.test(told)));
  senders.forEach(({ socket }) => socket.destroy());
  await untilMetric(server, "http_requests", 0);
  await untilMetric(server, "clients", 1);

  // One client alone may have far more on its way.
  const large = Buffer.alloc(10 * MB);
  assert.equal(await scene.put(large), assetName(large));

  for (const reader of await Promise.all(times(3, () => connect(t, server)))) {
    reader.socket.pause();
    Promise.allSettled(times(12, () => scene.through(reader).get("a")));
  }
  await until(async () => (await metric(server, "clients")) <= 2, "the readers that stopped to be turned away");
  assert.equal((await scene.edit([add("b", "box")])).rev, 2);
});

test("a client that is being closed cannot stay by sending pongs", async (t) => {
  const server = await ownServer(t, limits({ ping_seconds: 1, json_bytes: 2 * MB }));
  const { name: scene } = await newScene(t, [add("a", "box", { name: "x".repeat(MB) })], { server });
  const socket = kept(t, await bareWebSocket(server));
  const pongs = setInterval(() => socket.write(frame("x", OPCODES.pong)), 50);
  defer(t, () => clearInterval(pongs));
  socket.write(frame(JSON.stringify(times(10, (id) => rpc(id, "node.get", { scene, id: "a" })))));
  await until(async () => (await metric(server, "queued_output_bytes")) > 10 * MB, "the reply");

  socket.write(frame(" ".repeat(2 * MB + 1)));

  await untilMetric(server, "queued_output_bytes", 0);
});

test("a request's head has a bounded number of parts, and a handshake may be long", async (t) => {
  const token = "t".repeat(20_000);
  const server = await ownServer(t, ["--no-example", "--token", token]);
  const status = async (query, headers) => (await tcp(server, `GET /healthz?${query} HTTP/1.0\r\n${headers}\r\n`)).split(" ")[1];
  assert.equal(await status("a&".repeat(127) + "a", "a: b\r\n".repeat(128)), "200");
  assert.equal(await status("a&".repeat(128) + "a", ""), "400");
  assert.equal(await status("", "a: b\r\n".repeat(129)), "431");

  // This one does not even wait for the server's half of it.
  const socket = kept(t, await bareSocket(server));
  socket.write(Buffer.concat([Buffer.from(handshake(`Authorization: Bearer ${token}\r\n`)), frame(JSON.stringify(rpc(7, "scene.list")).padEnd(10_000))]));
  let received = "";
  while (!received.includes('"id":7')) received += await withDeadline(once(socket, "data"), "the reply");
  assert.match(received, /^HTTP\/1.1 101 [^]*"id":7,"result"/);
});
