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
