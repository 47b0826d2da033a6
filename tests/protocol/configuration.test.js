import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";

import { databaseIn } from "../support/disk.js";
import { connect, ownServer } from "../support/harness.js";
import { Desk } from "./cli-support.js";

const roleOf = async (t, server, token) => (await (await connect(t, server, { token })).call("session.hello")).role;

test("--help gives every flag of every command its variable", async () => {
  for (const command of ["serve", "render", "call", "doctor", "backup"]) {
    const { stdout } = await new Desk().run([command, "--help"]);
    const flags = [...stdout.matchAll(/^ +(?:-\w, )?--(?!help)([a-z-]+).*$/gm)];
    assert.ok(flags.length > 0);
    for (const [line, flag] of flags) assert.ok(line.endsWith(`[$DIORAMA_${flag.toUpperCase().replaceAll("-", "_")}]`), line);
  }
});

test("variables as people write them set up a server, and flags win", async (t) => {
  const desk = new Desk({ token: "\ufeff  sésame \r\n\r\n" });
  const env = {
    ...{ DIORAMA_PORT: "not read", DIORAMA_HOST: "", DIORAMA_DATA: `${desk.path("scènes")}\r`, DIORAMA_NO_EXAMPLE: "Yes" },
    ...{ DIORAMA_TOKEN_FILE: desk.path("token"), DIORAMA_NO_AUTH: "FALSE", DIORAMA_ANONYMOUS: " Viewer" },
    ...{ DIORAMA_LIMIT: "nodes=77, depth=9 clients=5", DIORAMA_ALLOW_ORIGIN: "https://a.test,http://b.test:81" },
  };
  const server = await ownServer(t, [], { env });
  const client = await connect(t, server, { origin: "http://b.test:81" });

  const { limits } = await client.call("server.info");
  assert.deepEqual([limits.nodes, limits.depth, limits.clients], [77, 9, 5]);
  assert.deepEqual(await client.call("scene.list"), { scenes: [] });
  assert.ok(existsSync(databaseIn(desk.path("scènes"))));
  assert.equal(await roleOf(t, server), "viewer");
  assert.equal((await client.call("session.hello", { token: "sésame" })).role, "admin");
  const call = await desk.run(["call", "token.list", "--token-file", "token"], { env: { DIORAMA_URL: server.url, DIORAMA_TOKEN: "wrong" } });
  assert.equal(call.status, 0, call.stderr);
});

test("a flag also wins over the variables of those that it excludes", async (t) => {
  const env = { DIORAMA_TOKEN: "secret", DIORAMA_ANONYMOUS: "viewer" };
  assert.equal(await roleOf(t, await ownServer(t, ["--no-auth"], { env })), "admin");
});

test("a bad value names its variable", async () => {
  const desk = new Desk({ blank: " \r\n", two: "secret\nsecret\n" });
  for (const [env, message] of [
    [{ DIORAMA_PORT: "http" }, /DIORAMA_PORT.*http/],
    [{ DIORAMA_PORT: "70000" }, /DIORAMA_PORT.*0 to 65535/],
    [{ DIORAMA_NO_AUTH: "perhaps" }, /DIORAMA_NO_AUTH.*'perhaps'/],
    [{ DIORAMA_LIMIT: "cats=3" }, /DIORAMA_LIMIT.*no limit 'cats'/],
    [{ DIORAMA_LOG_FORMAT: "xml" }, /DIORAMA_LOG_FORMAT.*text or json/],
    [{ DIORAMA_TOKEN: "secret", DIORAMA_NO_AUTH: "1" }, /DIORAMA_(TOKEN|NO_AUTH) and DIORAMA_.*not both/],
    [{ DIORAMA_TOKEN_FILE: "absent" }, /DIORAMA_TOKEN_FILE.*cannot read absent/],
    [{ DIORAMA_TOKEN_FILE: "blank" }, /DIORAMA_TOKEN_FILE.*one line/],
    [{ DIORAMA_TOKEN_FILE: "two" }, /DIORAMA_TOKEN_FILE.*one line/],
    // As Kubernetes sets it for a service named diorama.
    [{ DIORAMA_PORT: "tcp://127.0.0.1:7480", DIORAMA_DRAIN_SECONDS: "-1" }, /with DIORAMA_DRAIN_SECONDS set/],
  ]) {
    const { status, stderr } = await desk.run(["serve"], { env });
    assert.equal(status, 2, stderr);
    assert.match(stderr, message);
    assert.doesNotMatch(stderr, /secret/);
  }
});

test("a JSON log has nothing but JSON, whatever libraries print", async (t) => {
  const server = await ownServer(t, ["--log-format", "json"], { env: { EGL_LOG_LEVEL: "debug" } });
  await server.stop();
  const records = server.stderr.trimEnd().split("\n").map((line) => JSON.parse(line));
  assert.ok(records.every(({ time }) => Date.parse(time) > 0));
  assert.ok(records.some(({ level, message }) => level === "info" && message === "stopping"));
  assert.ok(records.some(({ level, message }) => level === "warning" && message.startsWith("libEGL debug")));
});

test("users' text stays text in a log", async () => {
  const name = 'é "\\\n\x1b[2J\u009b\u2028\u202e';
  const { status, stderr } = await new Desk().run(["serve", name], { env: { DIORAMA_LOG_FORMAT: "JSON" } });
  assert.equal(status, 3);
  assert.match(stderr, /^[ -~é]+\n$/);
  const { level, message } = JSON.parse(stderr);
  assert.ok(level === "error" && message.includes(name), message);
});
