// Clients without the SDK: callers over HTTP, and those that go without a word.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect } from "node:net";

import { assetName, bytesOf, RpcError } from "../support/client.js";
import { add } from "../support/ops.js";
import { Scene } from "../support/scene.js";
import { Ledger } from "./editors.js";
import { anyBytes, anyCamera, anySize, DESKS, GALLERY, STAGE } from "./scenes.js";

export async function httpCaller({ soak, name, index, random: r }) {
  const scene = DESKS[index % DESKS.length];
  const ask = async (path, body) => {
    const headers = { Authorization: `Bearer ${soak.server.token}` };
    const response = await fetch(soak.server.url + path, { method: body ? "POST" : "GET", headers, body });
    const bytes = Buffer.from(await response.arrayBuffer());
    if (!response.ok) throw new Error(`${path} gives ${response.status}: ${bytes}`);
    return bytes;
  };
  const call = async (method, params) => {
    const { result, error } = JSON.parse(await ask("/rpc", JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { scene, ...params } })));
    if (error) throw new RpcError(error);
    return result;
  };
  const others = [
    () => ask(`/scenes/${scene}/render.${r.of(["png", "jpg"])}?${new URLSearchParams(anySize(r))}`),
    () => ask("/healthz"),
    async () => {
      const bytes = bytesOf(anyBytes(r, 1000 + r.below(100_000)));
      await ask("/assets", bytes);
      assert.ok(bytes.equals(await ask(`/assets/${assetName(bytes)}`)), "an asset comes back changed");
    },
  ];

  const ledger = new Ledger(name);
  // It is sent, under the same key, until it has a reply.
  let unanswered = { ops: [ledger.creation], key: name };
  const finish = async () => {
    if (unanswered) {
      await call("scene.edit", unanswered);
      soak.count("edits acknowledged over HTTP");
    }
    unanswered = undefined;
    ledger.check(await call("node.get", { id: name }));
  };
  const step = async () => {
    unanswered ??= { ops: ledger.next(), key: `${name} ${soak.elapsedMs}` };
    await finish();
    await r.of(others)();
  };
  return { everyMs: 2000, step, finish };
}

/** Each step is a new actor, who starts much and then drops the connection, or just falls silent. */
export async function vanisher({ soak, name, random: r }) {
  const visit = async () => {
    const client = await soak.server.connect({ token: soak.server.token });
    try {
      const scene = new Scene(client, r.of([...DESKS, STAGE, GALLERY]));
      await scene.subscribe();
      await scene.call("presence.set", { name, camera: anyCamera(r) });
      await new Scene(client, r.of(DESKS)).edit([add(name, "group", {}, { replace: true })], { gesture: name });
      await scene.openView({ ...anySize(r), codecs: ["h264", "jpeg"] });
      scene.call(...r.of([["scene.render", anySize(r)], ["scene.export"], ["scene.stats"]])).catch(() => {});
      if (r.oneIn(4)) await fallSilent(client.socket);
      else await soak.pause(r.below(30));
    } finally {
      client.socket.terminate();
    }
  };

  // It answers no ping, and leaves the socket open for longer than the server should put up with.
  const fallSilent = async (socket) => {
    socket.pause();
    await soak.pause(30_000);
    soak.count("clients that fell silent");
  };

  const breakOffUpload = async () => {
    const socket = connect(soak.server.port, "127.0.0.1");
    await once(socket, "connect");
    socket.on("error", () => {});
    const head = ["POST /assets HTTP/1.1", "Host: 127.0.0.1", `Authorization: Bearer ${soak.server.token}`, "Content-Length: 9000000"];
    socket.write(`${head.join("\r\n")}\r\n\r\n`);
    // The larger is enough to be spooled to a file.
    socket.write(Buffer.alloc(r.oneIn(4) ? 5e6 : 5e4));
    await soak.pause(r.below(300));
    socket.resetAndDestroy();
    soak.count("uploads broken off");
  };
  return { everyMs: 3000, step: () => (r.oneIn(4) ? breakOffUpload() : visit()) };
}
