import { DioramaError, type ErrorKind } from "./error.js";
import type { Bytes } from "./message.js";

const KINDS: Partial<Record<number, ErrorKind>> = { 400: "invalid", 401: "forbidden", 403: "forbidden", 404: "not_found" };

export async function download(server: string, asset: string, token?: string, signal?: AbortSignal): Promise<Bytes> {
  // Anything else could lead to another route.
  if (!/^sha256:[0-9a-f]{64}$/i.test(asset)) {
    throw new DioramaError(`"${asset}" is not an asset: sha256: and 64 hex digits`, { kind: "invalid", field: "asset" });
  }
  const headers = token ? { Authorization: `Bearer ${token}` } : undefined;
  const cut = (): never => {
    throw new DioramaError(`the download of ${asset} did not finish`, { kind: signal?.aborted ? "cancelled" : "disconnected" });
  };
  const response = await fetch(`${server}assets/${asset}`, { headers, signal }).catch(cut);
  if (response.ok) return new Uint8Array(await response.arrayBuffer().catch(cut));
  const kind = KINDS[response.status] ?? "internal";
  throw new DioramaError(`cannot download ${asset}: ${kind.replace("_", " ")} (HTTP ${response.status})`, { kind });
}
