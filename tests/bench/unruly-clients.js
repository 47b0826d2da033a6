// One kind of unruly client, in a process of its own, so that it does not delay the measuring one.
// The parent sends {kind, port, ca}, and is told when it is under way.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { connect as connectTls } from "node:tls";

import { times } from "../support/lists.js";
import { OPCODES, bareSocket, bareWebSocket, frame, post, written } from "../support/unruly.js";

const LONGEST_MS = 15_000;
const WRITE_BYTES = 64_000;

const request = (method, params, id = 1) => JSON.stringify({ jsonrpc: "2.0", id: id ?? undefined, method, params });
const many = (count, open) => Promise.all(times(count, open));
const LIST = request("scene.list");
const RENDER = request("scene.render", { scene: "parts", width: 1280, height: 720 });

// These go on until the process ends.

async function repeat(action) {
  for (;;) await action();
}

const flood = (bytes, open = bareWebSocket) => async (server) => {
  const socket = (await open(server)).resume();
  const burst = Buffer.concat(Array(Math.ceil(WRITE_BYTES / bytes.length)).fill(Buffer.from(bytes)));
  // A write that the kernel takes at once would not let this process read.
  repeat(async () => (await written(socket, burst), new Promise(setImmediate)));
};

const comeAndGo = (open, bytes = "", stayMs = 0) => (server) => {
  repeat(async () => {
    const socket = await open(server);
    await written(socket, bytes);
    if (stayMs > 0) await sleep(stayMs);
    socket.destroy();
  });
};

async function secureSocket({ port, ca }) {
  const socket = connectTls({ port, host: "127.0.0.1", ca }).on("error", () => {});
  await once(socket, "secureConnect");
  return socket;
}

const KINDS = {
  silent: (server) => many(1000, (i) => (i % 2 ? bareSocket : bareWebSocket)(server)),
  async slow(server) {
    const sockets = await many(100, () => bareWebSocket(server));
    sockets.forEach((socket) => socket.write(frame("", OPCODES.binary, 1e6)));
    repeat(() => (sockets.forEach((socket) => socket.write("x")), sleep(50)));
  },
  async deaf(server) {
    const asks = [request("view.open", { scene: "small", width: 1280, height: 720 }), ...Array(20).fill(request("rpc.discover"))];
    const sockets = await many(20, () => bareWebSocket(server));
    sockets.forEach((socket) => socket.write(Buffer.concat(asks.map((ask) => frame(ask)))));
    await sleep(1000);
  },
  requests: flood(frame(LIST)),
  notifications: flood(frame(request("scene.emit", { scene: "parts" }, null))),
  batches: flood(frame(`[${Array(10_000).fill(LIST)}]`)),
  nonsense: flood(frame("1")),
  traversals: flood(frame(request("scene.traverse", { scene: "parts" }))),
  statistics: flood(frame(request("scene.stats", { scene: "parts" }))),
  renders: flood(frame(RENDER)),
  pings: flood(frame("", OPCODES.ping)),
  http: flood(post("/rpc", LIST), bareSocket),
  connections: comeAndGo(bareWebSocket),
  leaving: comeAndGo(bareWebSocket, frame(RENDER), 20),
  uploads: comeAndGo(bareSocket, post("/assets", "x".repeat(6e6), 1e9), 20),
  silentTls: (server) => many(200, (i) => (i % 2 ? bareSocket : secureSocket)(server)),
  handshakes: comeAndGo(secureSocket),
};

setTimeout(() => process.exit(), LONGEST_MS);
process.on("disconnect", () => process.exit());
const [{ kind, ...server }] = await once(process, "message");
await KINDS[kind](server);
process.send("under way");
