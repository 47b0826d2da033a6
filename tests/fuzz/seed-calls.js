// Seeds for the targets that take ops, messages, HTTP and stored rows. The files under targets/ give their forms.
import { ASSETS, OPS } from "../fixtures/format-1/content.js";
import { assetName } from "../support/client.js";
import { times } from "../support/lists.js";
import { add, clear, copy, link, move, remove, set, unlink } from "../support/ops.js";
import { Random } from "../support/random.js";
import { post } from "../support/unruly.js";

const json = JSON.stringify;
const TRIANGLE = [0, 0, 0, 1, 0, 0, 0, 1, 0];
const FLOATS = Buffer.from(Float32Array.from(TRIANGLE).buffer);
const START = [add("lid", "box"), add("arm", "group"), add("ball", "sphere", { slices: 4, stacks: 2 }, { parent: "arm" }), add("eye", "camera")];

export const ops = [
  [...ASSETS.filter((bytes) => bytes.byteLength < 1000).map((bytes) => ["[]\0", bytes]), ...OPS.map((op) => json([op]))],
  [START, [link("ball", { parent: "root" }), copy("arm"), move("lid", { parent: "arm", keep_world: true })], [unlink("ball", { parent: "arm" }), remove("arm")], [clear()]].map((list) => json(list)),
  [[json([add("cloud", "points", { positions: { attachment: true, type: "f32" } })]), "\0", FLOATS], json([{ op: "splice", id: "cloud", field: "positions", start: 1, values: [1, 2, 3] }])],
  [json([...START, add("swing", "animation", { playing: true, tracks: [{ node: "ball", field: "radius", times: [0, 1], values: [1, 2] }] })])],
];

export const edits = times(4, (seed) => {
  const random = new Random(seed + 1);
  return [Buffer.from(times(120 + seed, () => random.below(256)))];
});

const request = (method, params = {}) => json({ jsonrpc: "2.0", id: 1, method, params });
const call = (method, params) => request(`scene.${method}`, { scene: "s", ...params });
const onView = (method, params) => request(`view.${method}`, { view: 1, ...params });
const CAMERA = { position: [1, 2, 5], target: [0, 0, 0] };
const grow = (radius, params) => call("edit", { ops: [set("ball", { radius })], ...params });

export const messages = [
  [grow(2, { key: "k", label: "Grow", gesture: "g" }), `*${grow(3, { live: true })}`, call("undo"), `!${call("redo")}`, `~${call("history")}`],
  [`*${call("subscribe", { fields: ["radius"] })}`, `&${grow(2)}`, request("presence.set", { scene: "s", camera: CAMERA, selection: ["lid"] }), call("emit", { a: 1 })],
  [call("stats"), call("traverse", { match: { type: "box" }, include: ["path", "world"] }), call("raycast", { origin: [0, 0, 5], direction: [0, 0, -1] }), request("node.get", { scene: "s", id: "ball" })],
  [call("render", { width: 8, height: 8, camera: CAMERA, outputs: ["depth"], overrides: [{ id: "lid", fields: { color: "red" } }], clip: [{ plane: [1, 0, 0, 0], cap: true }] })],
  [request("view.open", { scene: "s", width: 8, height: 8 }), onView("update", { camera: { node: "eye" }, only: ["arm"] }), onView("pick", { x: 4, y: 4 }), onView("close")],
  [[request("asset.put"), "\0", FLOATS], call("edit", { ops: [add("m", "mesh", { positions: { asset: "sha256:#0", type: "f32" } })] }), call("export", { format: "glb" }), call("simplify", { id: "arm", ratio: 0.5 })],
  [call("copy", { as: "t" }), call("edit", { ops: [add("in", "inline", { scene: "t" })] }), call("delete", { scene: "t" }), `[${call("stats")},${request("scene.list")},1]`],
  [request("token.create", { role: "viewer", scenes: ["s"] }), `*${request("session.hello", { name: "Ada", token: "secret" })}`, "=\x02\0\0\0{}"],
].map((pieces) => [call("edit", { ops: START }), ...pieces]);

const get = (path, headers = "") => `GET ${path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer secret\r\n${headers}\r\n`;

export const http = [
  [get("/", "Accept-Encoding: gzip\r\n"), get("/healthz"), get("/metrics", "Origin: https://page.test\r\n")],
  [get("/scenes/s/render.png?width=8&height=8&position=1,2,5&target=0,0,0&background=ff8800&clip=1,0,0,0&only=lid")],
  [get("/scenes/s/render.jpg?view=30,20&fit=lid&projection=orthographic"), get("/scenes/s/render.png?camera=eye&grid")],
  [get("/assets/sha256:#0", "Range: bytes=2-5\r\n"), "", post("/assets", "bytes")],
  [post("/rpc", call("stats")), "POST /rpc HTTP/1.1\r\nHost: localhost\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n", "2\r\n[]\r\n0\r\n\r\n"],
  [get("/ws", "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n")],
];

// The start of the SHA-256 of the name that targets/records.c resumes.
const actor = "a17f8c5d592cf469";
const ASSET = "0123456789ab";
const row = (...columns) => columns.map((column) => (typeof column === "object" ? json(column) : column)).join("\t");
const radius = (value) => [set("ball", { radius: value })];
const cloud = add("cloud", "points", { positions: { asset: assetName(ASSET), type: "u8", offset: 0, count: 12 } }, { parent: "root" });

export const rows = [
  row("scenes", 1, "s", 5, { epoch: "e", nodes: 3, last_id: 0, streaming: false }, 0, 3, 890),
  row("checkpoints", 1, 0, [set("root", {}), cloud]),
  row("revisions", 1, 1, 400, { rev: 1, kind: "edit", time: 1, actor, label: "Add" }, "", [add("ball", "sphere", { slices: 4 }, { parent: "root", index: 0 })], [remove("ball")]),
  row("revisions", 1, 3, 300, { rev: 3, kind: "edit", time: 2, actor, gesture: "g" }, [{ rev: 2, actor, ops: radius(2) }], radius(3), radius(2)),
  row("revisions", 1, 4, 190, { rev: 4, kind: "undo", time: 3, actor, reverses: 3 }, "", radius(2), radius(3)),
  row("live", 1, "cloud", [{ rev: 5, actor, ops: [set("cloud", { visible: false })] }]),
  row("keys", 1, 1, 4e9, "k", { method: "scene.edit", result: { ids: ["ball"], rev: 1 } }),
  row("tokens", "t", { id: "t", role: "viewer", hash: "0".repeat(64), scenes: ["s"] }),
  row("assets", assetName(ASSET), ASSET.length),
  row("chunks", assetName(ASSET), 0, ASSET),
  row("holds", 1, "*", assetName(ASSET), 0),
];

export const packaged = [
  ["scene.diorama\n", json({ format: 1, up: "y", root: {}, assets: [{ asset: assetName(ASSET), offset: 0, size: 12 }], ops: [cloud] }), "\0", ASSET, "\0\0\0\0"],
];
