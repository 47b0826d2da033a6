import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import { Picture, add, assertSamePicture, assetName, defer, limits, newScene, sharedServer } from "../support/harness.js";
import { Desk } from "./cli-support.js";

const TOKEN = "admin-token";
const theServer = () => sharedServer(["--token", TOKEN, ...limits({ message_bytes: 1e5, json_bytes: 1e5 })]);
const call = async (desk, args, { env, input } = {}) =>
  desk.run(["call", ...args], { input, env: { DIORAMA_URL: (await theServer()).url, DIORAMA_TOKEN: TOKEN, ...env } });

test("parameters come from an argument, a file or standard input, and the result is a line of JSON", async (t) => {
  const scene = await newScene(t, [add("ball", "sphere", { name: "Bäll", radius: 0.1 + 0.2 })], { server: await theServer() });
  const params = JSON.stringify({ scene: scene.name, id: "ball" }, null, 1);
  const desk = new Desk({ "saved.json": `\ufeff${params.replaceAll("\n", "\r\n")}` });
  for (const [argument, input] of [[params], ["@saved.json"], ["-", params]]) {
    const { status, stdout, stderr } = await call(desk, ["node.get", argument], { input });
    assert.deepEqual([status, stderr, stdout.split("\n").length], [0, "", 2]);
    assert.deepEqual(JSON.parse(stdout).fields, { name: "Bäll", radius: 0.1 + 0.2 });
  }
});

test("flags win over the environment, and any link to the server will do", async () => {
  const server = await theServer();
  const env = { DIORAMA_URL: "not a URL", DIORAMA_TOKEN: "" };
  for (const flags of [
    ["--url", `127.0.0.1:${server.port}`, "--token", `${TOKEN}\r\n`],
    ["--url", server.socketUrl, "--token", TOKEN],
    ["--url", `${server.url}/?scene=a#token=${TOKEN}`],
  ]) {
    const { status, stderr } = await call(new Desk(), ["scene.list", ...flags], { env });
    assert.equal(status, 0, stderr);
  }
});

test("attachments come from files and go to files", async (t) => {
  const scene = await newScene(t, [], { server: await theServer() });
  const large = Buffer.alloc(2e5, "past message_bytes");
  const desk = new Desk({ large, empty: "" });
  for (const [name, bytes] of [["large", large], ["empty", ""], ["-", "piped"]]) {
    const { stdout } = await call(desk, ["asset.put", "--attach", name], { input: bytes });
    assert.deepEqual(JSON.parse(stdout), { asset: assetName(bytes), size: bytes.length });
  }

  const ops = [add("dots", "points", { positions: { attachment: true, type: "u8" } })];
  await call(desk, ["scene.edit", JSON.stringify({ scene: scene.name, ops }), "-a", "-"], { input: Buffer.from([0, 0, 0, 1, 2, 3]) });
  assert.deepEqual((await scene.stats()).bounds, [[0, 0, 0], [1, 2, 3]]);

  const size = { width: 16, height: 8 };
  const render = (...args) => call(desk, ["scene.render", JSON.stringify({ scene: scene.name, ...size }), ...args]);
  const [saved, piped, unsaved] = [await render("-o", "a.png"), await render("-o", "-"), await render()];
  assert.equal(JSON.parse(saved.stdout).outputs.color.size, desk.read("a.png").length);
  assertSamePicture(desk.picture("a.png"), await scene.render(size));
  assertSamePicture(Picture.decode("png", piped.bytes), desk.picture("a.png"));
  assert.match(unsaved.stderr, /-o FILE saves it/);
});

test("each kind of failure has its exit code, and names the cause", async (t) => {
  const scene = await newScene(t, [], { server: await theServer() });
  const { token: viewer } = await scene.client.call("token.create", { role: "viewer" });
  const other = createServer((request, response) => (request.url === "/mute/rpc" ? request.destroy() : response.end("\x1b[2JWelcome")));
  await once(other.listen(0, "127.0.0.1"), "listening");
  defer(t, () => other.close());
  const otherUrl = `http://127.0.0.1:${other.address().port}`;
  const edit = ["scene.edit", JSON.stringify({ scene: scene.name, ops: [add("a", "box"), add("b", "box", { size: "big" })] })];
  const desk = new Desk({ file: "" });
  for (const [args, status, message] of [
    [[], 2, /name a method/],
    [["scene.list", "{scene: 1}"], 2, /the parameters/],
    [["scene.list", "[]"], 2, /JSON object/],
    [["scene.list", "-"], 2, /the parameters/],
    [["scene.list", "--url", "ftp://127.0.0.1"], 2, /the URL must be/],
    [["scene.list", "@absent"], 3, /cannot read absent/],
    [["asset.put", "--attach", "."], 3, /Is a directory/],
    [["scene.list", "-o", "file/x"], 1, /cannot write/],
    [["scene.lst"], 4, /scene.list/],
    [edit, 4, /"kind":"invalid","op":1,"field":"size"/],
    [["view.close", '{"view": 1}'], 4, /live connection/],
    [["scene.list", "--url", otherUrl], 5, /HTTP 200 and no reply: \\x1b\[2JWelcome/],
    [["scene.list", "--url", `${otherUrl}/mute`], 5, /no answer from/],
    [["scene.list", "--token", ""], 6, /needs a token/],
    [["scene.list", "--token", "mistaken"], 6, /token is wrong/],
    [[...edit, "--token", viewer], 6, /role editor/],
    [["asset.put", "-a", "file", "--token", viewer], 6, /role editor/],
  ]) {
    const run = await call(desk, args);
    assert.deepEqual([run.status, run.stdout], [status, ""], `${args.join(" ")}: ${run.stderr}`);
    assert.match(run.stderr, message);
    assert.doesNotMatch(run.stderr, new RegExp(`${TOKEN}|${viewer}|mistaken`));
  }
});
