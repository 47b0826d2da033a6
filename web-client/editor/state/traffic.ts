// Listens to the page's sockets: how much they carry, how soon the server answers, and what is said.
import { Emitter } from "../../sdk/index.js";
import { decodeMessage, type Message } from "../../sdk/message.js";

export interface Call {
  method: string;
  params: Record<string, unknown>;
  /** The size of the bytes that went with it. */
  attached: number;
}

export type Outcome = Pick<Message, "result" | "error">;

/** The server answers these at once, so their time is the link's. */
const QUICK_METHODS = ["server.info", "view.update", "presence.set", "scene.history"];
const TRIPS_KEPT = 9;

export class Traffic extends Emitter<{ call: Call; outcome: { call: Call } & Outcome }> {
  /** In both directions, since the page was loaded. */
  bytes = 0;

  /** For the client's `WebSocket` option. */
  readonly Socket: new (url: string) => WebSocket;

  #trips: number[] = [];

  constructor() {
    super();
    const watch = (socket: WebSocket) => this.#watch(socket);
    this.Socket = class extends WebSocket {
      readonly #sent = watch(this);

      override send(data: string | Uint8Array<ArrayBuffer>): void {
        super.send(data);
        this.#sent(typeof data === "string" ? data : data.buffer);
      }
    };
  }

  /** The shortest of the last few round trips, in milliseconds. The longer ones waited behind something. */
  get latency(): number | undefined {
    return this.#trips.length > 0 ? Math.min(...this.#trips) : undefined;
  }

  /** Gives the function to tell of what the socket sends. */
  #watch(socket: WebSocket): (data: string | ArrayBuffer) => void {
    const waiting = new Map<Message["id"], { call: Call; since: number }>();
    socket.addEventListener("message", ({ data, timeStamp }: MessageEvent<string | ArrayBuffer>) => {
      this.bytes += sizeOf(data);
      if (waiting.size === 0) return;
      const { id, result, error } = replyIn(data);
      const asked = waiting.get(id);
      if (!asked) return;
      waiting.delete(id);
      if (QUICK_METHODS.includes(asked.call.method)) this.#trips = [...this.#trips, timeStamp - asked.since].slice(-TRIPS_KEPT);
      this.emit("outcome", { call: asked.call, result, error });
    });
    return (data) => {
      this.bytes += sizeOf(data);
      const { message, attachment } = decodeMessage(data);
      if (message.id === undefined) return;
      const call = { method: message.method ?? "", params: message.params as Call["params"], attached: attachment.length };
      waiting.set(message.id, { call, since: performance.now() });
      this.emit("call", call);
    };
  }
}

const sizeOf = (data: string | ArrayBuffer) => (typeof data === "string" ? data.length : data.byteLength);

/** In characters. The client parses every message too, so a long one is not parsed twice. */
const LONGEST_PARSED = 20_000;

function replyIn(data: string | ArrayBuffer): Message {
  if (typeof data !== "string" || data.length <= LONGEST_PARSED) return decodeMessage(data).message;
  const id = /^\{"jsonrpc":"2\.0","id":(\d+)/.exec(data)?.[1];
  return { id: id === undefined ? undefined : Number(id), result: `(${data.length} characters)` };
}
