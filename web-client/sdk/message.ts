// JSON-RPC messages, and the binary form that carries an attachment.
import type { ErrorData } from "./error.js";

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Message {
  id?: number | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string; data?: ErrorData };
}

const LENGTH_BYTES = 4;

/** A request as it goes on the wire. Being a copy, it can be sent again whatever its caller does next. */
export interface Request {
  id: number;
  method: string;
  data: string | Bytes;
}

// A request may be sent again on a later connection, so no connection can number its own.
let lastId = 0;

export function encodeRequest(method: string, params: unknown, attachment?: Uint8Array): Request {
  const id = ++lastId;
  return { id, method, data: encodeMessage({ id, method, params }, attachment) };
}

export function encodeMessage(message: Message, attachment?: Uint8Array): string | Bytes {
  const text = JSON.stringify({ jsonrpc: "2.0", ...message });
  if (!attachment) return text;
  const json = new TextEncoder().encode(text);
  const bytes = new Uint8Array(LENGTH_BYTES + json.length + attachment.length);
  new DataView(bytes.buffer).setUint32(0, json.length, true);
  bytes.set(json, LENGTH_BYTES);
  bytes.set(attachment, LENGTH_BYTES + json.length);
  return bytes;
}

/** The size of a message's JSON, if that is over `limit` bytes. */
export function jsonBytesOver(limit: number, data: string | Bytes): number | undefined {
  // A character takes at most three bytes, so most text need not be measured.
  if (3 * data.length <= limit) return undefined;
  const size =
    typeof data === "string"
      ? new TextEncoder().encode(data).length
      : new DataView(data.buffer).getUint32(0, true);
  return size > limit ? size : undefined;
}

export function decodeMessage(data: string | ArrayBuffer): { message: Message; attachment: Bytes } {
  if (typeof data === "string") {
    return { message: JSON.parse(data) as Message, attachment: new Uint8Array() };
  }
  const length = new DataView(data).getUint32(0, true);
  const text = new TextDecoder().decode(new Uint8Array(data, LENGTH_BYTES, length));
  return {
    message: JSON.parse(text) as Message,
    attachment: new Uint8Array(data, LENGTH_BYTES + length),
  };
}

/** The bytes that an `offset` and a `size` in a message stand for. They are not copied. */
export function slice(attachment: Bytes, part: { offset: number; size: number }): Bytes {
  return attachment.subarray(part.offset, part.offset + part.size);
}
