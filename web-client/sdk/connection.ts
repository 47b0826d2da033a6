// One WebSocket's life: requests matched with their replies, and notifications passed on.
import { Deferred } from "./deferred.js";
import { Emitter } from "./emitter.js";
import { DioramaError } from "./error.js";
import { type Bytes, decodeMessage, encodeMessage, encodeRequest, jsonBytesOver, type Request } from "./message.js";
import type { Methods } from "./protocol.generated.js";
import type { Params, Result } from "./types.js";
import type { Watchdog } from "./watchdog.js";

/** What the SDK needs of a WebSocket. Browsers' and the `ws` package's both have it. */
export interface Socket {
  binaryType: string;
  send(data: string | Bytes): void;
  close(): void;
  /** Only in `ws`, where closing a dead link would keep the program alive for half a minute. */
  terminate?(): void;
  addEventListener(type: "open" | "error", listener: () => void): void;
  addEventListener(type: "close", listener: (event: { code: number; reason: string }) => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
}

export interface Reply<Result = unknown> {
  result: Result;
  attachment: Bytes;
}

interface Pending {
  method: string;
  /** How much had been sent, up to its end. */
  sentBytes: number;
  reply: Deferred<Reply>;
}

const CLOSE_TOO_LARGE = 1009;
const LARGE_REPLIES = ["scene.export", "scene.render", "scene.traverse"];
const LONG_CALLS = ["scene.import", "scene.simplify"];

export class Connection extends Emitter<{
  open: undefined;
  notification: { method: string; params: unknown; attachment: Bytes };
  close: DioramaError;
}> {
  /** The server's, once they are known. */
  limits: Partial<Record<string, number>> = {};
  /** Whether it ended over a message, which would end the next connection too. */
  choked = false;

  readonly #pending = new Map<number, Pending>();
  #sentBytes = 0;
  #arrivedBytes = 0;
  #opened = false;
  #ending: DioramaError | undefined;

  constructor(
    private readonly socket: Socket,
    private readonly watchdog: Watchdog,
  ) {
    super();
    socket.binaryType = "arraybuffer";
    const trouble = () => (this.#opened ? "the connection to the server was lost" : "cannot reach the server");
    socket.addEventListener("open", () => {
      this.#opened = true;
      this.emit("open", undefined);
    });
    socket.addEventListener("message", ({ data }) => {
      if (!this.#ending) this.#receive(data as string | ArrayBuffer);
    });
    socket.addEventListener("error", () => {
      this.close(trouble());
    });
    socket.addEventListener("close", ({ code, reason }) => {
      this.choked ||= code === CLOSE_TOO_LARGE;
      this.close(reason ? `${trouble()}: ${reason}` : trouble());
    });
    watchdog.watch({
      probe: () => {
        // The one method that goes ahead of a long call. Its refusal is answer enough.
        if (this.#opened) this.call("view.ack", { view: 0, frame: 0 }).catch(() => undefined);
      },
      bytesOnTheWay: () => this.#sentBytes - this.#arrivedBytes,
      isBusy: () => this.#isBusy(),
      giveUp: () => {
        this.close(`${trouble()}: it does not answer`);
        socket.terminate?.();
      },
    });
  }

  /** Not before `open`. */
  async call<Name extends keyof Methods>(method: Name, params: Params<Name>): Promise<Result<Name>> {
    return (await this.send(encodeRequest(method, params))).result as Result<Name>;
  }

  /** Not before `open`. */
  send({ id, method, data }: Request): Promise<Reply> {
    const refusal = this.#ending ?? this.#checkSize(data);
    if (refusal) return Promise.reject(refusal);
    const reply = new Deferred<Reply>();
    this.#write(data);
    this.#pending.set(id, { method, sentBytes: this.#sentBytes, reply });
    return reply.promise;
  }

  notify(method: string, params: unknown): void {
    this.#write(encodeMessage({ method, params }));
  }

  close(why: string, code?: number): void {
    if (this.#ending) return;
    this.#ending = new DioramaError(why, { kind: "disconnected" }, code);
    this.watchdog.stop();
    this.socket.close();
    for (const { reply } of this.#pending.values()) reply.reject(this.#ending);
    this.#pending.clear();
    this.emit("close", this.#ending);
  }

  #write(data: string | Bytes): void {
    this.socket.send(data);
    this.#sentBytes += data.length;
  }

  /** The server answers a message past its limits by closing the connection, so never send one. */
  #checkSize(data: string | Bytes): DioramaError | undefined {
    const { message_bytes = Infinity, json_bytes = Infinity } = this.limits;
    const tooLong = typeof data !== "string" && data.length > message_bytes;
    const size = tooLong ? data.length : jsonBytesOver(json_bytes, data);
    if (size === undefined) return undefined;
    const limit = tooLong ? `message_bytes of ${message_bytes}` : `json_bytes of ${json_bytes}`;
    return new DioramaError(`${size} bytes pass the server's limit ${limit}; send them in parts`, { kind: "limit" });
  }

  #isBusy(): boolean {
    // The server does not read from a client that is far ahead, not even a probe.
    const unread = this.#pending.size >= (this.limits.client_requests ?? Infinity);
    return [...this.#pending.values()].some(
      ({ method }) => LARGE_REPLIES.includes(method) || (unread && LONG_CALLS.includes(method)),
    );
  }

  #receive(data: string | ArrayBuffer): void {
    this.watchdog.heard();
    const { message, attachment } = decodeMessage(data);
    const { id, method, params, result, error } = message;
    if (method !== undefined) {
      this.emit("notification", { method, params, attachment });
    } else if (typeof id !== "number") {
      // The server could not read a request far enough to say which, so none can be trusted to end.
      this.choked = true;
      this.close(`the server could not read a request: ${error?.message ?? "no reason given"}`, error?.code);
    } else {
      const pending = this.#pending.get(id);
      if (!pending) return;
      this.#pending.delete(id);
      this.#arrivedBytes = Math.max(this.#arrivedBytes, pending.sentBytes);
      if (error) pending.reply.reject(new DioramaError(error.message, error.data ?? { kind: "internal" }, error.code));
      else pending.reply.resolve({ result, attachment });
    }
  }
}
