// POST /assets and GET /assets/ID, with curl.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync, readlinkSync, writeFileSync } from "node:fs";
import { connect as connectTcp } from "node:net";
import { join } from "node:path";
import { test } from "node:test";

import { fillDisk, freeDisk } from "../support/disk.js";
import { add, assetName, limits, newScene, ownServer, sharedServer, until } from "../support/harness.js";
import { bearer, curl } from "../support/programs.js";
import { newFolder } from "../support/server.js";

const MIB = 1 << 20;
const noise = (size, seed = "") => createHash("shake128", { outputLength: size }).update(seed).digest();
const upload = (server, bytes, args = []) => curl(server, "/assets", ["--data-binary", "@-", ...args], bytes);
const download = (server, bytes, args) => curl(server, `/assets/${assetName(bytes)}`, args);

function spoolsOf({ process: { pid } }) {
  const isSpool = (fd) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`).includes("upload-");
    } catch {
      return false; // it has just been closed
    }
  };
  return readdirSync(`/proc/${pid}/fd`).filter(isSpool);
}

test("an asset comes back as it went in, by each of curl's ways and around a piece's size", async () => {
  const server = await sharedServer();
  const file = join(newFolder(), "upload");
  for (const [size, ...args] of [
    [0, "--data-binary", "@-"],
    [5, "--upload-file", "-"],
    [4 * MIB, "--data-binary", `@${file}`],
    [4 * MIB + 1, "--upload-file", file],
    [5 * MIB, "--request", "POST", "--upload-file", "-"],
  ]) {
    const bytes = noise(size);
    writeFileSync(file, bytes);
    assert.deepEqual((await curl(server, "/assets", args, bytes)).json(), { asset: assetName(bytes), size });
    const back = await download(server, bytes);
    assert.deepEqual([back.status, back.headers["content-type"], back.bytes.equals(bytes)], [200, "application/octet-stream", true]);
  }
});

test("a large upload survives a crash, can be used in a scene, and can be read in ranges", async (t) => {
  const server = await ownServer(t);
  const bytes = noise(18 * MIB);
  await upload(server, bytes);
  await server.restart({ crash: true });

  const checkRanges = async () => {
    for (const [range, start, end] of [["0-0", 0, 1], ["4194300-9000000", 4194300, 9000001], ["-5", -5], ["18874000-99999999", 18874000]]) {
      const part = await download(server, bytes, ["--range", range]);
      assert.deepEqual([part.status, part.bytes.equals(bytes.subarray(start, end))], [206, true], range);
      assert.equal(part.headers["content-range"], `bytes ${start < 0 ? bytes.length + start : start}-${(end ?? bytes.length) - 1}/${bytes.length}`);
    }
  };
  await checkRanges();
  assert.equal((await download(server, bytes, ["--range", `${bytes.length}-`])).status, 416);
  const { headers } = await download(server, bytes, ["--head"]);
  assert.equal(headers["content-length"], String(bytes.length));
  assert.equal((await download(server, bytes, ["--header", `If-None-Match: ${headers.etag}`])).status, 304);

  const positions = { asset: assetName(bytes), type: "u8", offset: bytes.length - 3, count: 3 };
  const scene = await newScene(t, [add("dot", "points", { positions })], { server });
  assert.deepEqual((await scene.stats()).bounds[0], [...bytes.subarray(-3)]);
  await checkRanges();
});

test("an upload that fills the disk halfway is not there, and can be sent again", async (t) => {
  const server = await ownServer(t);
  await upload(server, noise(4 * MIB));
  const bytes = noise(19 * MIB, "second");
  // Its spool fits, and so does its first round in the store.
  fillDisk(server, 22 * MIB);
  assert.deepEqual([(await upload(server, bytes)).status, (await download(server, bytes)).status], [507, 404]);

  freeDisk(server);
  await upload(server, bytes);
  assert.ok((await download(server, bytes)).bytes.equals(bytes));
});

test("what cannot be an asset is refused with the cause", async (t) => {
  const server = await ownServer(t, limits({ asset_bytes: 6 * MIB }));
  const [fits, large] = [noise(6 * MIB), noise(6 * MIB + 1)];
  const assertRefused = (response, status, message) => {
    assert.equal(response.status, status);
    assert.match(response.json().error.message, message);
  };

  const known = await upload(server, large);
  assertRefused(known, 413, /asset_bytes/);
  assert.equal(known.uploaded, 0);
  assertRefused(await curl(server, "/assets", ["--upload-file", "-"], large), 413, /asset_bytes/);
  assertRefused(await download(server, large), 404, /no asset/);
  assertRefused(await curl(server, "/assets/model.glb"), 404, /64 hex digits/);
  assertRefused(await curl(server, "/assets", ["--form", "file=@-"], "bytes"), 415, /--data-binary/);
  assertRefused(await upload(server, "bytes", ["--header", "Content-Encoding: gzip"]), 415, /Content-Encoding/);

  fillDisk(server, MIB);
  assertRefused(await upload(server, fits), 507, /data folder/);
  freeDisk(server);
  assert.equal((await upload(server, fits)).status, 200);
});

test("an upload that is broken off, or loses its token, leaves nothing", async (t) => {
  const server = await ownServer(t, ["--token", "admin"]);
  const { client } = await newScene(t, [], { server });
  const { id, token } = await client.call("token.create", { role: "editor" });
  const bytes = noise(6 * MIB);
  const begin = async () => {
    const socket = connectTcp(server.port, "127.0.0.1");
    socket.write(`POST /assets HTTP/1.1\r\nAuthorization: Bearer ${token}\r\nContent-Length: ${bytes.length}\r\n\r\n`);
    socket.write(bytes.subarray(0, -1));
    await until(() => spoolsOf(server).length > 0, "the upload to begin");
    return socket;
  };

  (await begin()).destroy();
  await until(() => spoolsOf(server).length === 0, "the upload to go");

  const socket = await begin();
  await client.call("token.revoke", { id });
  socket.write(bytes.subarray(-1));
  for await (const response of socket) {
    assert.match(String(response), /^HTTP\/1.1 401 /);
    break;
  }
  assert.equal((await download(server, bytes, bearer("admin"))).status, 404);
  assert.deepEqual(readdirSync(server.data).filter((name) => name.startsWith("upload")), []);
});

test("a token for some scenes gets their assets and its own uploads, and no others", async (t) => {
  const server = await ownServer(t, ["--token", "admin"]);
  const cloud = [add("cloud", "points", { positions: { attachment: true, type: "u8" } })];
  const [inside, outside] = [await newScene(t, [], { server }), await newScene(t, [], { server })];
  await inside.edit(cloud, {}, "abc");
  await outside.edit(cloud, {}, "xyz");
  await inside.edit([{ op: "splice", id: "cloud", field: "positions", start: 0, values: [65] }]);
  const { token } = await inside.client.call("token.create", { role: "editor", scenes: [inside.name] });
  await upload(server, "mine", bearer(token));
  await upload(server, "theirs", bearer("admin"));

  for (const [bytes, status] of Object.entries({ abc: 200, Abc: 200, mine: 200, xyz: 404, theirs: 404 })) {
    assert.equal((await download(server, bytes, bearer(token))).status, status, bytes);
  }
});
