import assert from "node:assert/strict";
import { test } from "node:test";

import { connect, ownServer, sharedServer } from "../support/harness.js";
import { http, rawSocket, rpc } from "../support/raw.js";

const TOKEN = "open-sesame-4711";

/** Whether the headers are let in, which HTTP and the WebSocket must agree on. */
async function admits(server, headers) {
  const { status } = await http(server, "/", { headers });
  const handshake = await server.connect({ headers }).then(
    (client) => client.close().then(() => 200),
    (error) => Number(/response: (\d+)/.exec(error.message)?.[1]),
  );
  assert.equal(handshake, status, JSON.stringify(headers));
  assert.ok([200, 403].includes(status));
  return status === 200;
}

async function assertAdmits(server, name, admitted, refused, others = {}) {
  for (const value of [...admitted, ...refused]) {
    const outcome = await admits(server, { ...others, [name]: value });
    assert.equal(outcome, admitted.includes(value), `${name}: ${value}`);
  }
}

test("only the server's own pages are let in", async () => {
  const server = await sharedServer();
  const { port } = server;
  await assertAdmits(
    server,
    "Origin",
    [server.url, `http://localhost:${port}`],
    [
      ...["https://evil.test", "null", "file://", "http://127.0.0.1", "http://127.0.0.1:1"],
      ...[`http://evil.test:${port}`, `http://127.0.0.1.evil.test:${port}`, `${server.url}0`],
      ...[`http://evil.test@127.0.0.1:${port}`, `ftp://127.0.0.1:${port}`, "http://"],
    ],
  );
});

test("without a token, only loopback names are let in", async () => {
  const server = await sharedServer();
  await assertAdmits(
    server,
    "Host",
    ["localhost", "LOCALHOST:80", "127.0.0.1:9", "127.8.9.1", "[::1]:7480", "app.localhost"],
    ["evil.test", "localhost.evil.test", "127.0.0.1.evil.test", "notlocalhost", "a@localhost"],
  );
  // DNS rebinding makes the two headers agree.
  assert.equal(await admits(server, { Host: "evil.test", Origin: "http://evil.test" }), false);
  assert.match((await http(server, "/", { headers: { Host: "evil.test" } })).text, /--token/);
});

test("--allow-origin lets pages in, and governs CORS", async (t) => {
  const origins = ["https://App.test:443/", "http://localhost:5173", "http://[::1]:81", "app://ui"];
  const flags = origins.map((origin) => `--allow-origin=${origin}`);
  const server = await ownServer(t, flags);
  await assertAdmits(
    server,
    "Origin",
    ["https://app.test", ...origins.slice(1), server.url],
    ["http://app.test", "https://app.test:8443", "https://sub.app.test", "http://localhost:5174"],
  );

  const from = (Origin, method) => http(server, "/healthz", { method, headers: { Origin } });
  const [read, preflight] = [await from("https://app.test"), await from("https://app.test", "OPTIONS")];
  assert.equal(read.headers["access-control-allow-origin"], "https://app.test");
  assert.equal(read.headers.vary, "Origin");
  assert.equal(preflight.status, 204);
  assert.match(preflight.headers["access-control-allow-headers"], /Authorization/);
  assert.equal((await from("https://evil.test")).headers["access-control-allow-origin"], undefined);
});

test("with a token, any host name will do, as behind a proxy", async (t) => {
  const server = await ownServer(t, ["--token", TOKEN]);
  await assertAdmits(
    server,
    "Origin",
    ["https://scenes.test", "http://scenes.test"],
    ["https://evil.test", "https://scenes.test:8443", "http://localhost"],
    { Host: "scenes.test" },
  );
});

test("a token is needed first, in session.hello or as a bearer, and is never shown", async (t) => {
  const server = await ownServer(t, ["--token", TOKEN]);
  const client = await connect(t, server);
  for (const method of ["server.info", "scene.list", "rpc.discover"]) {
    await assert.rejects(client.call(method), { kind: "forbidden" });
  }
  await assert.rejects(client.call("scene.create", { scene: "early" }), { kind: "forbidden" });
  for (const token of [undefined, "", "wrong", TOKEN.slice(0, -1), `${TOKEN}x`]) {
    await assert.rejects(client.call("session.hello", { token }), { kind: "forbidden" });
  }

  assert.equal((await client.call("session.hello", { token: TOKEN })).role, "admin");
  const { scenes } = await client.call("scene.list");
  assert.ok(!scenes.some(({ scene }) => scene === "early"));

  for (const Authorization of [`Bearer ${TOKEN}`, `bearer  ${TOKEN}`]) {
    const bearer = await connect(t, server, { headers: { Authorization } });
    assert.deepEqual(await bearer.call("scene.list"), { scenes });
  }
  for (const Authorization of [`Bearer ${TOKEN}x`, `Basic ${TOKEN}`, "Bearer"]) {
    const stranger = await connect(t, server, { headers: { Authorization } });
    await assert.rejects(stranger.call("scene.list"), { kind: "forbidden" });
  }
  await server.stop();
  assert.ok(!(server.stdout + server.stderr).includes(TOKEN.slice(0, -1)));
});

test("a stranger may send only small messages", async (t) => {
  const server = await ownServer(t, ["--token", TOKEN, "--limit", "hello_seconds=1000"]);
  const stranger = await rawSocket(t, server);
  const hello = JSON.stringify(rpc(1, "session.hello", { token: "wrong" }));

  assert.equal((await stranger.exchange(hello.padEnd(65536))).error.data.kind, "forbidden");
  stranger.send(hello.padEnd(65537));

  assert.equal((await stranger.closed()).code, 1009);
});

test("a stranger is closed after hello_seconds, and a member who came earlier is not", async (t) => {
  const server = await ownServer(t, ["--token", TOKEN, "--limit", "hello_seconds=1"]);
  const member = await connect(t, server, { token: TOKEN });
  const stranger = await rawSocket(t, server);

  assert.equal((await stranger.closed()).code, 1008);

  assert.ok(await member.call("scene.list"));
});

test("an upload may follow session.hello without waiting for the reply", async (t) => {
  const client = await connect(t, await ownServer(t, ["--token", TOKEN]));
  const [, { size }] = await Promise.all([
    client.call("session.hello", { token: TOKEN }),
    client.call("asset.put", {}, Buffer.alloc(1e6)),
  ]);
  assert.equal(size, 1e6);
});

test("off loopback, a fresh token is made and printed as a link", async (t) => {
  const start = () => ownServer(t, ["--host", "0.0.0.0"]);
  const [server, other] = [await start(), await start()];
  const link = new URL(/^open (\S+)$/m.exec(server.stdout)[1]);
  const token = new URLSearchParams(link.hash.slice(1)).get("token");
  assert.equal(link.port, String(server.port));
  assert.match(token, /^dio_[\w-]{32}$/);

  const client = await connect(t, server);
  await assert.rejects(client.call("session.hello", { token: other.token }), { kind: "forbidden" });
  assert.equal((await client.call("session.hello", { token })).role, "admin");
  await server.stop();
  assert.ok(!server.stderr.includes(token));
});

test("--no-auth needs no token under any host name, but still checks Origin", async (t) => {
  const server = await ownServer(t, ["--host", "0.0.0.0", "--no-auth"]);
  const client = await connect(t, server, { headers: { Host: "lab.test" } });
  assert.equal((await client.call("session.hello")).role, "admin");
  assert.equal(await admits(server, { Host: "lab.test", Origin: "http://evil.test" }), false);
  await server.stop();
  assert.doesNotMatch(server.stdout, /token/);
  assert.match(server.stderr, /warning: --no-auth/);
});
