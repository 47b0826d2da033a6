// Edits, picks and renders a scene with nothing but a stock WebSocket client.
// Usage: node protocol/examples/script.js [ws://127.0.0.1:7480/ws] [demo.png]
import { once } from "node:events";
import { writeFileSync } from "node:fs";

import WebSocket from "ws";

const [url = "ws://127.0.0.1:7480/ws", file = "demo.png"] = process.argv.slice(2);
const socket = new WebSocket(url);
await once(socket, "open");

// With no view or subscription open, the next message is the reply.
async function call(method, params) {
  socket.send(JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
  const [data, binary] = await once(socket, "message");
  const end = binary ? 4 + data.readUInt32LE(0) : data.length;
  const { result, error } = JSON.parse(data.subarray(binary ? 4 : 0, end));
  if (error) throw new Error(error.message);
  return { ...result, attachment: data.subarray(end) };
}

const scene = "demo";
await call("scene.create", { scene, exist_ok: true });
await call("scene.edit", {
  scene,
  ops: [
    { op: "clear" },
    { op: "add", id: "table", type: "box", fields: { size: [4, 0.2, 4], color: "tan" } },
    { op: "add", id: "ball", type: "sphere", fields: { translation: [0, 1.1, 0], color: "red" } },
  ],
});

const { hit } = await call("scene.raycast", { scene, origin: [0, 9, 0], direction: [0, -1, 0] });
console.log(`${hit.node} at height ${hit.position[1].toFixed(1)}`);

const { attachment } = await call("scene.render", { scene, width: 800, height: 600 });
writeFileSync(file, attachment);
socket.close();
