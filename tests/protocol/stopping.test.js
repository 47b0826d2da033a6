import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { test } from "node:test";

import { add, assetName, connect, newScene, ownServer, set, until } from "../support/harness.js";
import { Machine } from "../support/machine.js";
import { http } from "../support/raw.js";
import { BINARY, Server, newFolder } from "../support/server.js";

/** An upload that the server has taken on, and that lasts until it is ended. */
async function beginUpload(server) {
  const upload = request(`${server.url}/assets`, { method: "POST", agent: false, headers: { Expect: "100-continue" } });
  await once(upload.on("error", () => {}), "continue");
  upload.write("first half, ");
  return upload;
}

async function beginStop(server) {
  server.process.kill("SIGTERM");
  await until(async () => (await http(server, "/healthz")).status === 503, "/healthz to fail");
}

test("SIGTERM takes no new work, finishes what was taken, and saves live edits", async (t) => {
  const server = await ownServer(t, ["--drain-seconds", "600"]);
  const scene = await newScene(t, [add("ball", "sphere")], { server });
  const idle = await connect(t, server);
  const upload = await beginUpload(server);
  const renders = Array.from({ length: 30 }, () => scene.render({ width: 64, height: 64 }));
  const live = scene.edit([set("ball", { radius: 7 })], { live: true });
  // The pong shows that all before it has been read.
  scene.client.socket.ping();
  await once(scene.client.socket, "pong");

  await beginStop(server);

  await assert.rejects(scene.edit([add("late", "box")]), /1001/);
  await Promise.all([...renders, live]);
  assert.deepEqual(await idle.closed, { code: 1001, reason: "the server is stopping; reconnect" });
  await assert.rejects(server.connect(), /503/);
  assert.equal((await http(server, "/rpc", { method: "POST", body: "{}" })).headers["retry-after"], "1");
  const [response] = await once(upload.end("second half"), "response");
  assert.equal((await json(response)).asset, assetName("first half, second half"));
  assert.equal(await server.exited, 0);

  await server.restart();
  const again = scene.through(await connect(t, server));
  assert.deepEqual([(await again.get("ball")).fields, (await again.get("root")).children], [{ radius: 7 }, ["ball"]]);
});

test("--drain-seconds bounds the wait", async (t) => {
  const server = await ownServer(t, ["--drain-seconds", "0"]);
  await beginUpload(server);
  await server.stop();
  assert.match(server.stderr, /warning: cancelling .*--drain-seconds/);
});

test("a second signal ends it at once", async () => {
  const server = await Server.start(["--drain-seconds", "600"]);
  await beginUpload(server);
  await beginStop(server);
  // One that comes hard on the heels of the first is taken for the same.
  await until(() => !server.process.kill("SIGINT"), "the server to end");
  assert.equal(await server.exited, 130);
});

test("SIGTERM ends a server whose driver hangs as it starts", async (t) => {
  const env = { ...process.env, ...new Machine(["hangs"]).env };
  const child = spawn(BINARY, ["serve", "--port", "0", "--data", newFolder()], { env, stdio: "ignore" });
  t.after(() => child.kill("SIGKILL"));
  const threads = () => readdirSync(`/proc/${child.pid}/task`).map((id) => readFileSync(`/proc/${child.pid}/task/${id}/comm`, "utf8"));
  await until(() => threads().includes("render\n"), "the render thread");

  child.kill("SIGTERM");

  assert.deepEqual(await once(child, "exit"), [128 + 15, null]);
});
