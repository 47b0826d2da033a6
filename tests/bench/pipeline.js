// A client that keeps many requests under way. They are encoded and masked beforehand, so that it
// costs far less than the server.
import { once } from "node:events";

import WebSocket, { Sender } from "ws";

import { encodeMessage } from "../support/client.js";

const MASKED_TEXT = { fin: true, opcode: 1, mask: true };

function frameOf(method, params, id) {
  const text = Buffer.from(encodeMessage({ jsonrpc: "2.0", id, method, params }));
  return Buffer.concat(Sender.frame(text, MASKED_TEXT));
}

export class Pipeline {
  // `paramsOf(index)` gives the parameters of each of the `count` calls.
  static async open(server, method, count, paramsOf) {
    const frames = Array.from({ length: count }, (_, index) => frameOf(method, paramsOf(index), index));
    const socket = new WebSocket(server.socketUrl);
    const [[response]] = await Promise.all([once(socket, "upgrade"), once(socket, "open")]);
    return Object.assign(new Pipeline(), { frames, socket, tcp: response.socket });
  }

  // Resolves once every call has succeeded. No more than `window` are unanswered at a time.
  run(window) {
    const { frames, socket, tcp } = this;
    let [sent, answered, due] = [0, 0, undefined];
    const send = () => {
      const next = frames.slice(sent, answered + window);
      sent += next.length;
      due = undefined;
      if (next.length > 0) tcp.write(Buffer.concat(next));
    };
    return new Promise((resolve, reject) => {
      socket.on("message", (data) => {
        const { error } = JSON.parse(data);
        if (error) reject(new Error(error.message));
        else if (++answered === frames.length) resolve();
        else due ??= setImmediate(send);
      });
      socket.on("error", reject);
      socket.on("close", (code, reason) => reject(new Error(`the connection closed with ${code} ${reason}`)));
      send();
    }).finally(() => socket.close());
  }
}
