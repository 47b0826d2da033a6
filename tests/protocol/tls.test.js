import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { copyFileSync, readFileSync } from "node:fs";
import { connect as connectTcp } from "node:net";
import { test } from "node:test";
import { connect as connectTls } from "node:tls";

import { add, assertSamePicture, assetName, connect, defer, limits, newScene, ownServer, until } from "../support/harness.js";
import { bearer, curl } from "../support/programs.js";
import { tcp } from "../support/raw.js";
import { runBinary } from "../support/server.js";
import { newCertificate, openssl, startNginx } from "../support/tls.js";
import { Desk } from "./cli-support.js";

const TOKEN = "admin-token";
const own = newCertificate("own");
const other = newCertificate("other");

const secureServer = (t, { cert, key }, flags = []) => ownServer(t, ["--cert", cert, "--key", key, ...flags]);

/** All that a client does, at an `entrance` to a server that has TOKEN. */
async function assertServes(t, server, entrance, authority) {
  const get = (path, args = [], input = undefined) => curl(entrance, path, ["--cacert", authority.cert, ...args], input);
  const { origin } = new URL(entrance.url);
  assert.match(String((await get("/")).bytes), /<html/);
  assert.equal((await get("/metrics")).status, 401);

  const large = randomBytes(12e6);
  const stored = await get("/assets", [...bearer(TOKEN), "--header", `Origin: ${origin}`, "--upload-file", "-"], large);
  assert.deepEqual(stored.json(), { asset: assetName(large), size: large.length });
  assert.ok((await get(`/assets/${assetName(large)}`, bearer(TOKEN))).bytes.equals(large));

  const options = { url: entrance.socketUrl, token: TOKEN, ca: authority.ca };
  await assert.rejects(server.connect({ ...options, origin: "https://127.0.0.1" }), /403/);
  const client = await connect(t, server, { ...options, origin });
  const scene = await newScene(t, [add("ball", "sphere")], { client });
  assert.equal(await scene.put(large.subarray(9e6)), assetName(large.subarray(9e6)));
  const view = await scene.openView({ width: 32, height: 32 });
  await view.settled();
  assertSamePicture(view.canvas, await scene.render({ width: 32, height: 32 }));

  const call = (...flags) => runBinary("call", "scene.list", "--url", entrance.url, "--token", TOKEN, ...flags);
  assert.ok((await call("--ca", authority.cert)).stdout.includes(scene.name));
  const distrust = await call("--ca", other.cert);
  assert.equal(distrust.status, 5);
  assert.match(distrust.stderr, /cannot trust .*--ca/);

  await server.stop();
  assert.equal((await client.closed).code, 1001);
}

test("https and wss share the port, with a chain as an editor saves it", async (t) => {
  const middle = newCertificate("middle", own);
  const leaf = newCertificate("leaf", middle);
  const desk = new Desk({ chain: `\ufeff${leaf.ca}${middle.ca}`.replaceAll("\n", "\r\n") });
  const server = await secureServer(t, { cert: desk.path("chain"), key: leaf.key }, ["--token", TOKEN]);

  assert.equal(server.stdout, `listening on https://127.0.0.1:${server.port}\n`);
  assert.match(await tcp(server, "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"), /^HTTP\/1.1 400 .*use https/s);
  await assertServes(t, server, server, own);
});

test("it works behind nginx, under a sub-path, as the manual sets that up", async (t) => {
  const server = await ownServer(t, ["--token", TOKEN]);
  const nginx = await startNginx(server, own);
  defer(t, nginx.stop);

  const { status, headers } = await curl(nginx, "?scene=a", ["--cacert", own.cert]);
  assert.deepEqual([status, headers.location], [301, "/diorama/?scene=a"]);
  await assertServes(t, server, nginx, own);
});

test("a pair that will not do is refused by name", async () => {
  const desk = new Desk({ empty: "" });
  openssl("pkey", "-in", own.key, "-aes128", "-passout", "pass:secret", "-out", desk.path("locked"));
  openssl("genpkey", "-algorithm", "ed25519", "-out", desk.path("another kind"));
  for (const [cert, key, status, message] of [
    [own.cert, undefined, 2, /both --cert and --key/],
    [desk.path("absent"), own.key, 1, /--cert: cannot read .*absent: No such file/],
    [own.cert, desk.folder, 1, /--key: cannot read .*directory/],
    [desk.path("empty"), own.key, 1, /--cert: .*empty holds no certificate/],
    [own.key, own.cert, 1, /--key: .* holds no private key/],
    [own.cert, desk.path("locked"), 1, /--key: .* has a passphrase/],
    [own.cert, other.key, 1, /--key .* is not that of/],
    [own.cert, desk.path("another kind"), 1, /--key .* is not that of/],
  ]) {
    const run = await runBinary("serve", "--port", "0", "--cert", cert, ...(key ? ["--key", key] : []));
    assert.deepEqual([run.status, run.stdout], [status, ""], run.stderr);
    assert.match(run.stderr, message);
  }
});

test("SIGHUP takes up a new pair, keeps the old for a bad one, and drops nobody", async (t) => {
  const files = newCertificate("first");
  const server = await secureServer(t, files);
  const client = await connect(t, server, { ca: files.ca });
  const health = async (authority) => (await curl(server, "/healthz", ["--cacert", authority])).status;
  const first = new Desk({ first: readFileSync(files.cert) }).path("first");

  copyFileSync(other.cert, files.cert);
  server.process.kill("SIGHUP");
  await until(() => /keeping the old certificate: --key/.test(server.stderr), "the refusal");
  assert.equal(await health(first), 200);

  copyFileSync(other.key, files.key);
  server.process.kill("SIGHUP");
  await until(() => /reloaded/.test(server.stderr), "the reload");
  assert.equal(await health(other.cert), 200);
  await client.call("scene.list");
});

test("clients that fall silent are let go", async (t) => {
  const { port } = await secureServer(t, own, limits({ hello_seconds: 1 }));
  const [mute, stammering] = [connectTcp(port, "127.0.0.1"), connectTcp(port, "127.0.0.1")];
  stammering.write(Buffer.from([22, 3]));
  const sockets = [mute, stammering, connectTls({ port, host: "127.0.0.1", ca: own.ca })];
  for (const socket of sockets) socket.on("error", () => {}).resume();
  await until(() => sockets.every((socket) => socket.destroyed), "the server to hang up");
});

test("a client that breaks off frees its place, and the log knows a client's address", async (t) => {
  const server = await secureServer(t, own, limits({ json_bytes: 100, clients: 1 }));
  (await server.connect({ ca: own.ca })).socket.terminate();
  const clients = async () => String((await curl(server, "/metrics", ["--cacert", own.cert])).bytes);
  await until(async () => /^diorama_clients 0$/m.test(await clients()), "the client to be gone");

  const wordy = await server.connect({ ca: own.ca });
  wordy.socket.send(" ".repeat(101));
  assert.equal((await wordy.closed).code, 1009);
  await until(() => /connection from 127\.0\.0\.1: /.test(server.stderr), "the log to name its address");
});
