// A JSON-RPC client on the stock `ws` package. It shares no code with the SDK, and needs no test
// runner.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

import WebSocket from "ws";

// Only turns a hang into a failure; nothing that passes waits for it. While mending a test, set it lower.
export const DEADLINE_MS = Number(process.env.DIORAMA_DEADLINE_MS ?? 120_000);

/** An error reply. The keys of its `data`, such as `kind`, `op` and `field`, are properties. */
export class RpcError extends Error {
  constructor({ code, message, data }) {
    super(message);
    Object.assign(this, data, { code });
  }
}

/** Rejects if `promise` never settles; `what` names the thing awaited. */
export function withDeadline(promise, what) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error(`gave up waiting for ${what}`)), DEADLINE_MS);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

/** Asks `condition` again and again, until it gives something true. */
export async function until(condition, what) {
  for (const end = Date.now() + DEADLINE_MS; !(await condition()); await sleep(25)) {
    if (Date.now() > end) throw new Error(`gave up waiting for ${what}`);
  }
}

const MINUS_ZERO = "<minus zero>";

/** A copy of `value` whose -0 goes on the wire as such, where JSON.stringify would write 0. */
export function keepMinusZero(value) {
  return JSON.parse(JSON.stringify(value, (_, part) => (Object.is(part, -0) ? MINUS_ZERO : part)));
}

/** A message as it goes on the wire: text, or binary when there is an attachment. */
export function encodeMessage(message, attachment) {
  const text = JSON.stringify(message).replaceAll(`"${MINUS_ZERO}"`, "-0");
  if (attachment === undefined) return text;
  const json = Buffer.from(text);
  const length = Buffer.alloc(4);
  length.writeUInt32LE(json.length);
  return Buffer.concat([length, json, bytesOf(attachment)]);
}

/** The inverse of encodeMessage, for what the server sends. */
export function decodeMessage(data, binary) {
  if (!binary) return { message: JSON.parse(data) };
  const start = 4 + data.readUInt32LE(0);
  if (start % 8 !== 0) throw new Error(`an attachment starts at ${start}, not a multiple of 8`);
  return { message: JSON.parse(data.subarray(4, start)), attachment: data.subarray(start) };
}

/** The bytes of a string, Buffer or typed array. */
export function bytesOf(value) {
  if (typeof value === "string") return Buffer.from(value);
  return Buffer.from(value.buffer, value.byteOffset, value.byteLength);
}

export const assetName = (value) => `sha256:${createHash("sha256").update(bytesOf(value)).digest("hex")}`;

// Not enumerable, so that deepEqual on a result sees only its JSON.
function withAttachment(value, attachment) {
  return attachment ? Object.defineProperty(value, "attachment", { value: attachment }) : value;
}

export class Client {
  #contract;
  #lastId = 0;
  #calls = new Map();
  #unread = [];
  #waiters = new Set();
  #fault;
  #ended;

  /** With a `contract`, every result and notification is checked. Other options go to `ws`. */
  static async connect(url, { contract, ...options } = {}) {
    const client = new Client(new WebSocket(url, { maxPayload: 0, ...options }), contract);
    await once(client.socket, "open");
    return client;
  }

  constructor(socket, contract) {
    this.socket = socket;
    this.#contract = contract;
    socket.on("message", (data, binary) => {
      try {
        this.#receive(decodeMessage(data, binary));
      } catch (error) {
        this.#fault ??= error;
        this.#end(error);
      }
    });
    socket.on("error", (error) => this.#end(error));
    /** Resolves to {code, reason} once the connection has closed. */
    this.closed = new Promise((resolve) => {
      socket.on("close", (code, reason) => {
        this.#end(new Error(`the connection closed with ${code} ${reason}`));
        resolve({ code, reason: String(reason) });
      });
    });
  }

  /** Resolves to the result, whose `attachment` holds any bytes; rejects with an RpcError. */
  call(method, params = {}, attachment = undefined) {
    if (this.#ended) return Promise.reject(this.#ended);
    const id = ++this.#lastId;
    this.socket.send(encodeMessage({ jsonrpc: "2.0", id, method, params }, attachment));
    const reply = new Promise((resolve, reject) => this.#calls.set(id, { method, resolve, reject }));
    return withDeadline(reply, `the reply to ${method}`);
  }

  notify(method, params = {}, attachment = undefined) {
    this.socket.send(encodeMessage({ jsonrpc: "2.0", method, params }, attachment));
  }

  /** The parameters of the oldest unread notification that matches, waiting for one if need be. */
  next(method, matches = () => true) {
    const wanted = (notice) => notice.method === method && matches(notice.params);
    const index = this.#unread.findIndex(wanted);
    if (index >= 0) return Promise.resolve(this.#unread.splice(index, 1)[0].params);
    if (this.#ended) return Promise.reject(this.#ended);
    const notice = new Promise((resolve, reject) => this.#waiters.add({ wanted, resolve, reject }));
    return withDeadline(notice, method);
  }

  /** The parameters of all unread notifications that match, without waiting. */
  take(method, matches = () => true) {
    const taken = new Set(this.#unread.filter((n) => n.method === method && matches(n.params)));
    this.#unread = this.#unread.filter((notice) => !taken.has(notice));
    return [...taken].map((notice) => notice.params);
  }

  /** Also rejects if the server ever sent something that breaks the protocol. */
  async close() {
    this.socket.resume();
    this.socket.close();
    await this.closed;
    if (this.#fault) throw this.#fault;
  }

  #receive({ message, attachment }) {
    if (message.jsonrpc !== "2.0") throw new Error(`not JSON-RPC 2.0: ${JSON.stringify(message)}`);
    if ("method" in message) {
      this.#contract?.checkNotification(message);
      this.#deliver({ method: message.method, params: withAttachment(message.params, attachment) });
      return;
    }
    const call = this.#calls.get(message.id);
    if (!call) throw new Error(`a reply to no request: ${JSON.stringify(message)}`);
    this.#contract?.checkReply(message, [call.method]);
    if ("error" in message) {
      call.reject(new RpcError(message.error));
    } else {
      call.resolve(withAttachment(message.result, attachment));
    }
    this.#calls.delete(message.id);
  }

  #deliver(notice) {
    const waiter = [...this.#waiters].find(({ wanted }) => wanted(notice));
    if (waiter) {
      this.#waiters.delete(waiter);
      waiter.resolve(notice.params);
    } else {
      this.#unread.push(notice);
    }
  }

  #end(error) {
    this.#ended ??= error;
    for (const { reject } of [...this.#calls.values(), ...this.#waiters]) reject(this.#ended);
    this.#waiters.clear();
  }
}
