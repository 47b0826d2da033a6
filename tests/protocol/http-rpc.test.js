// POST /rpc and render.png, with curl.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { connect as connectTcp } from "node:net";
import { test } from "node:test";

import { decodeMessage, encodeMessage } from "../support/client.js";
import { Picture, add, assertClose, assertSamePicture, assetName, limits, newScene, ownServer, set, sharedServer, until } from "../support/harness.js";
import { childrenOf } from "../support/processes.js";
import { bearer, curl } from "../support/programs.js";
import { rpc } from "../support/raw.js";

const post = async (body, { server, args = [] } = {}) =>
  curl(server ?? (await sharedServer()), "/rpc", ["--data-binary", "@-", ...args], Buffer.isBuffer(body) ? body : JSON.stringify(body));
const picture = async (scene, query) => curl(await sharedServer(), `/scenes/${scene.name}/render.png?${query}`);
const unlit = (id, color, translation) => add(id, "box", { color, translation, shading: "unlit" });

test("a call is answered however its body is sent or was saved", async (t) => {
  const scene = await newScene(t, [add("ball", "sphere", { name: "Bäll" })]);
  const text = JSON.stringify(rpc("é", "node.get", { scene: scene.name, id: "ball" }), null, 1).replaceAll("\n", "\r\n");
  for (const [body, ...args] of [
    [Buffer.from(text)],
    [Buffer.from(text), "--header", "Content-Type: application/json"],
    [Buffer.from(text), "--header", "Content-Type: application/octet-stream"],
    [Buffer.from(text), "--header", "Transfer-Encoding: chunked", "--header", "Expect: 100-continue"],
    [Buffer.from(text), "--http2"],
    [Buffer.from(text), "--http1.0"],
    [Buffer.from(`\ufeff${text}`)],
    [Buffer.from(`\ufeff${text}`, "utf16le")],
  ]) {
    const response = await post(body, { args });
    assert.deepEqual([response.status, response.headers["content-type"]], [200, "application/json"], args.join(" "));
    assert.deepEqual([response.json().id, response.json().result.fields], ["é", { name: "Bäll" }]);
  }
});

test("a batch runs in order, and notifications have taken effect when 204 comes", async (t) => {
  const batch = await post([
    rpc(1, "scene.create", { scene: "batched" }),
    rpc(undefined, "scene.edit", { scene: "batched", ops: [add("a", "box")] }),
    rpc(2, "scene.stats", { scene: "batched" }),
    rpc(3, "nothing"),
  ]);
  const replies = new Map(batch.json().map((reply) => [reply.id, reply]));
  assert.deepEqual([batch.status, replies.size, replies.get(2).result.nodes, replies.get(3).error.code], [200, 3, 2, -32601]);

  const scene = await newScene(t);
  const quiet = await post(rpc(undefined, "scene.edit", { scene: scene.name, ops: [add("a", "box")] }));
  assert.deepEqual([quiet.status, quiet.bytes.length, (await scene.get("a")).type], [204, 0, "box"]);
});

test("attachments are framed both ways", async (t) => {
  const scene = await newScene(t, [add("ball", "sphere")]);
  const stored = await post(encodeMessage(rpc(1, "asset.put"), "bytes"));
  assert.deepEqual(stored.json().result, { asset: assetName("bytes"), size: 5 });

  const settings = { width: 24, height: 16 };
  const { bytes, headers } = await post(rpc(1, "scene.render", { scene: scene.name, ...settings }));
  assert.deepEqual([headers["content-type"], (4 + bytes.readUInt32LE()) % 8], ["application/octet-stream", 0]);
  assertSamePicture(Picture.decode("png", decodeMessage(bytes, true).attachment), await scene.render(settings));
});

test("a method's error is a 200, and a message that is not understood a 400", async (t) => {
  const { name: scene } = await newScene(t);
  for (const [body, status, kind, message] of [
    [rpc(1, "scene.stats", { scene: "absent" }), 200, "not_found", /no scene 'absent'/],
    [rpc(1, "view.open", { scene }), 200, "unsupported", /view.open needs a live connection.*\/ws/],
    [rpc(1, "scene.subscribe", { scene }), 200, "unsupported", /live connection/],
    [rpc(1, "presence.set", { scene }), 200, "unsupported", /live connection/],
    [Buffer.from("{"), 400, "invalid", /JSON/],
    [Buffer.alloc(0), 400, "invalid", /JSON/],
    [{ method: "scene.list" }, 400, "invalid", /jsonrpc/],
    [Buffer.from([9, 0, 0, 0, 1]), 400, "invalid", /needs 13 bytes and has 5/],
  ]) {
    const response = await post(body);
    assert.deepEqual([response.status, response.json().error.data.kind], [status, kind], String(message));
    assert.match(response.json().error.message, message);
  }
});

test("events reach subscribers, and an import's progress stays out of its reply", async (t) => {
  const scene = await newScene(t);
  await scene.subscribe();
  await post(rpc(1, "scene.emit", { scene: scene.name, built: true }));
  assert.deepEqual((await scene.client.next("scene.event")).data, { built: true });

  const files = { "a.xyz": await scene.put("0 0 0\n1 1 1\n") };
  assert.equal((await post(rpc(1, "scene.import", { scene: scene.name, files, progress: true }))).json().result.rev, 1);
});

test("requests with one token undo each other's edits, and nobody else's", async (t) => {
  const server = await ownServer(t, ["--token", "admin", ...limits({ message_bytes: 2e6, json_bytes: 2e6 })]);
  const scene = await newScene(t, [], { server });
  const { token } = await scene.client.call("token.create", { role: "editor" });
  const call = async (who, method, params) => (await post(rpc(1, method, { scene: scene.name, ...params }), { server, args: bearer(who) })).json();

  await call(token, "scene.edit", { ops: [add("a", "box")] });
  assert.equal((await call("admin", "scene.undo")).error.data.kind, "not_found");
  assert.equal((await call(token, "scene.undo")).result.rev, 2);

  await t.test("a token may also come in a batch's session.hello", async () => {
    const replies = (await post([rpc(1, "session.hello", { token }), rpc(2, "scene.list")], { server })).json();
    assert.equal(replies[1].result.scenes.at(-1).scene, scene.name);
  });
  await t.test("a body that is refused is not asked for", async () => {
    const large = Buffer.alloc(3e6, " ");
    const [stranger, member] = [await post(large, { server }), await post(large, { server, args: bearer(token) })];
    assert.deepEqual([stranger.status, stranger.uploaded, stranger.headers["www-authenticate"]], [401, 0, "Bearer"]);
    assert.deepEqual([member.status, member.uploaded], [413, 0]);
    assert.match(member.json().error.message, /2000000 bytes \(the limit message_bytes\)/);
    assert.equal((await post(large, { server, args: [...bearer(token), "--header", "Transfer-Encoding: chunked"] })).status, 413);
  });
});

test("a client that leaves ends its import, and frees its place", async (t) => {
  const server = await ownServer(t, limits({ clients: 2 }));
  const scene = await newScene(t, [], { server });
  const files = { "long.xyz": await scene.put("1.5 2.5 3.5\n".repeat(3e6)) };
  const body = JSON.stringify(rpc(1, "scene.import", { scene: scene.name, files }));
  const send = (text) => {
    const socket = connectTcp(server.port, "127.0.0.1");
    socket.write(`POST /rpc HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${body.length}\r\n\r\n${text}`);
    return socket;
  };
  const sockets = [send(""), send(body)];
  // Stopped before it has become the reader, it would hold the server's sockets and one of its threads.
  const hasStarted = (id) => readFileSync(`/proc/${id}/comm`, "utf8").includes("import");
  let reader;
  await until(() => (reader = childrenOf(server).find(hasStarted)), "the reader");
  process.kill(Number(reader), "SIGSTOP");
  const full = await post(rpc(1, "scene.list"), { server });
  assert.deepEqual([full.status, full.headers["retry-after"]], [503, "1"]);

  sockets.forEach((socket) => socket.destroy());

  await until(() => childrenOf(server).length === 0, "the reader to end");
  assert.equal((await post(rpc(1, "scene.stats", { scene: scene.name }), { server })).json().result.rev, 0);
});

test("render.png is scene.render, with its settings in short forms", async (t) => {
  const scene = await newScene(t, [unlit("7", "red", [0, 0, 0]), unlit("b", "blue", [1, 1, 0]), add("eye", "camera", { translation: [0, 0, 6] })]);
  const camera = { position: [1, 2, -5], target: [0, 0.5, 0], fov: 30 };
  const overrides = [{ id: "b", fields: { color: "lime" } }];
  for (const [query, settings] of [
    ["_=123", {}],
    ["position=1,+2,-5&target=[0,.5,0]&fov=30&samples=1", { camera, samples: 1 }],
    [`camera=${encodeURIComponent(JSON.stringify(camera))}&background=FF8800`, { camera, background: "#ff8800" }],
    ["camera=eye&only=7&background=Transparent", { camera: { node: "eye" }, only: ["7"], background: "transparent" }],
    ["fit=b&projection=Orthographic&only=7&only=b", { camera: { fit: ["b"], projection: "orthographic" } }],
    [`root=b&background=%23123&overrides=${JSON.stringify(overrides)}`, { root: "b", background: "#123", overrides }],
  ]) {
    const { status, headers, bytes } = await picture(scene, `width=24&height=16&${query}`);
    assert.deepEqual([status, headers["content-type"], headers["diorama-rev"]], [200, "image/png", "1"], query);
    assertSamePicture(Picture.decode("png", bytes), await scene.render({ width: 24, height: 16, ...settings }));
  }
});

test("render.jpg is a JPEG", async (t) => {
  const scene = await newScene(t);
  const { headers, bytes } = await curl(await sharedServer(), `/scenes/${scene.name}/render.jpg?width=8&height=8&background=0,0,1`);
  assert.equal(headers["content-type"], "image/jpeg");
  assertClose(Picture.decode("jpeg", bytes).rgb(4, 4), [0, 0, 255], 3);
});

test("a named view looks from that side, whichever axis is up", async (t) => {
  const colors = { right: [1, 0, 0], left: [0, 1, 1], top: [0, 1, 0], bottom: [1, 0, 1], front: [0, 0, 1], back: [1, 1, 0] };
  for (const [up, top, front] of [["y", [0, 1, 0], [0, 0, 1]], ["z", [0, 0, 1], [0, -1, 0]]]) {
    const opposite = (place) => place.map((x) => -x);
    const places = { right: [1, 0, 0], left: [-1, 0, 0], top, bottom: opposite(top), front, back: opposite(front) };
    const scene = await newScene(t, [set("root", { up }), ...Object.keys(colors).map((side) => unlit(side, colors[side], places[side]))]);
    for (const [view, seen, above] of [
      ...["Front", "back", "left", "right"].map((side) => [side, side.toLowerCase(), "top"]),
      ["top", "top", "back"],
      ["bottom", "bottom", "front"],
      ["90,0", "right", "top"],
    ]) {
      const shown = Picture.decode("png", (await picture(scene, `width=24&height=24&projection=orthographic&view=${view}`)).bytes);
      assert.deepEqual([shown.rgb(12, 12), shown.rgb(12, 5)], [seen, above].map((side) => colors[side].map((x) => x * 255)), `${up} ${view}`);
    }
  }
});

test("render.png says what is wrong with a query", async (t) => {
  const scene = await newScene(t);
  assert.equal((await picture({ name: "absent" }, "view=top")).status, 404);
  for (const [query, status, message] of [
    ["widht=5", 400, /widht/],
    ["width=wide", 400, /width/],
    ["width=5&width=6", 400, /width/],
    ["width=99999", 400, /width/],
    ["position=1,2", 400, /position must be three numbers/],
    ["view=above", 400, /front, back/],
    ["view=top&position=1,2,3", 400, /takes no position/],
    ["camera={", 400, /camera/],
    ["background=#fff", 400, /without its #/],
    ["outputs=id", 400, /\/rpc/],
    ["only=absent", 404, /absent/],
    ["if_rev=5", 409, /revision 0/],
  ]) {
    const response = await picture(scene, query);
    assert.equal(response.status, status, query);
    assert.match(response.json().error.message, message);
  }
});
