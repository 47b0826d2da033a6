// One WebSocket's life: requests matched with their replies, and notifications passed on.
import { Emitter } from "./emitter.js";
import { DioramaError } from "./error.js";
import { type Bytes, decodeMessage, encodeMessage } from "./message.js";

/** What the SDK needs of a WebSocket. Browsers' and the `ws` package's both have it. */
export interface Socket {
  binaryType: string;
  send(data: string | Bytes): void;
  close(): void;
  addEventListener(type: "open" | "error", listener: () => void): void;
  addEventListener(type: "close", listener: (event: { reason: string }) => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
}

export interface Reply<Result = unknown> {
  result: Result;
  attachment: Bytes;
}

interface Pending {
  resolve(reply: Reply): void;
  reject(error: DioramaError): void;
}

export class Connection extends Emitter<{
  open: undefined;
  notification: { method: string; params: unknown; attachment: Bytes };
  close: DioramaError;
}> {
  readonly #socket: Socket;
  readonly #pending = new Map<number, Pending>();
  #lastId = 0;
  #closed = false;

  constructor(socket: Socket) {
    super();
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    let trouble = "cannot reach the server";
    socket.addEventListener("open", () => {
      trouble = "the connection to the server was lost";
      this.emit("open", undefined);
    });
    socket.addEventListener("message", ({ data }) => {
      if (!this.#closed) this.#receive(data as string | ArrayBuffer);
    });
    socket.addEventListener("error", () => {
      this.close(trouble);
    });
    socket.addEventListener("close", ({ reason }) => {
      this.close(reason ? `${trouble}: ${reason}` : trouble);
    });
  }

  /** Call only between `open` and `close`. */
  request(method: string, params: unknown, attachment?: Uint8Array): Promise<Reply> {
    return new Promise((resolve, reject) => {
      const id = ++this.#lastId;
      this.#socket.send(encodeMessage({ id, method, params }, attachment));
      this.#pending.set(id, { resolve, reject });
    });
  }

  notify(method: string, params: unknown): void {
    this.#socket.send(encodeMessage({ method, params }));
  }

  close(why: string): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#socket.close();
    const error = new DioramaError(why, { kind: "disconnected" });
    for (const pending of this.#pending.values()) pending.reject(error);
    this.#pending.clear();
    this.emit("close", error);
  }

  #receive(data: string | ArrayBuffer): void {
    const { message, attachment } = decodeMessage(data);
    const { id, method, params, result, error } = message;
    if (method !== undefined) {
      this.emit("notification", { method, params, attachment });
    } else if (typeof id !== "number") {
      // The server could not read a request far enough to say which, so none can be trusted to end.
      this.close(`the server could not read a request: ${error?.message ?? "no reason given"}`);
    } else {
      const pending = this.#pending.get(id);
      this.#pending.delete(id);
      if (error) {
        const data = error.data ?? { kind: "internal" };
        pending?.reject(new DioramaError(error.message, data, error.code));
      } else {
        pending?.resolve({ result, attachment });
      }
    }
  }
}
