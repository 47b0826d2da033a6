import { DioramaError } from "./error.js";

function parse(text: string): URL | undefined {
  try {
    return new URL(text);
  } catch {
    return undefined;
  }
}

/** The folder that a server's routes are in, from the address of its page or its WebSocket. */
export function serverFolder(address: string): string {
  const url = parse(address);
  if (!url || !/^(http|ws)s?:$/.test(url.protocol)) {
    const message = `"${address}" is not a server's address, such as http://127.0.0.1:7480/`;
    throw new DioramaError(message, { kind: "invalid", field: "url" });
  }
  const folder = url.pathname.replace(/\/(ws|index\.html)?$/, "");
  return `${url.protocol.replace("ws", "http")}//${url.host}${folder}/`;
}
