// Clients that send whatever they are told to, for tests of the transport and of JSON-RPC itself.
import { on, once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";

import WebSocket from "ws";

import { decodeMessage, withDeadline } from "./client.js";
import { Conversation, checkResponse } from "./contract.js";
import { defer, sharedServer } from "./harness.js";

/** A WebSocket whose `next()` gives each message in turn, parsed and checked against the contract. */
export async function rawSocket(t, server = undefined, options = {}) {
  const socket = new WebSocket((server ?? (await sharedServer())).socketUrl, options);
  defer(t, () => socket.terminate());
  const conversation = new Conversation();
  const sendUnseen = socket.send.bind(socket);
  socket.send = (data, ...rest) => (conversation.sent(data, rest[0]), sendUnseen(data, ...rest));
  const messages = on(socket, "message");
  const closed = new Promise((resolve) => {
    socket.on("close", (code, reason) => resolve({ code, reason: String(reason) }));
  });
  await once(socket, "open");
  const next = async () => {
    const { value } = await withDeadline(Promise.race([messages.next(), closed]), "a message");
    if (!value) throw new Error(`the connection closed with ${JSON.stringify(await closed)}`);
    return conversation.received(decodeMessage(...value).message);
  };
  const send = (message) => {
    const ready = typeof message === "string" || Buffer.isBuffer(message);
    socket.send(ready ? message : JSON.stringify(message));
  };
  return {
    socket,
    send,
    next,
    exchange: (message) => (send(message), next()),
    closed: () => withDeadline(closed, "the connection to close"),
  };
}

export const rpc = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });

/** One HTTP request with any headers, which `fetch` does not allow. */
export async function http(server, path, { body, ...options } = {}) {
  const outgoing = request(server.url, { path, agent: false, ...options });
  const [response] = await withDeadline(once(outgoing.end(body), "response"), path);
  const chunks = [];
  for await (const chunk of response) chunks.push(chunk);
  const { statusCode: status, headers } = response;
  const bytes = Buffer.concat(chunks);
  checkResponse(path, body, { status, headers, bytes });
  return { status, headers, text: String(bytes) };
}

/** Writes `text` to the server's port, and gives all that comes back before the server hangs up. */
export async function tcp(server, text) {
  const socket = connect(server.port, "127.0.0.1");
  let received = "";
  socket.on("data", (chunk) => (received += chunk));
  // A reset is one way of hanging up.
  socket.on("error", () => {});
  socket.write(text);
  await withDeadline(new Promise((resolve) => socket.on("close", resolve)), "the server to hang up");
  return received;
}
