// A reverse proxy on loopback, whose link can be cut.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";

import { defer } from "../support/harness.js";

/** Serves `server` under `prefix`, and nothing elsewhere. Its `server` may be replaced. */
export async function startProxy(t, server, prefix = "") {
  const sockets = new Set();
  let broken = false;
  const strip = (url) => (url.startsWith(`${prefix}/`) ? url.slice(prefix.length) : undefined);

  const listener = createServer(({ url, headers }, response) => {
    const path = strip(url);
    if (!path) return response.writeHead(404).end();
    request({ host: "127.0.0.1", port: proxy.server.port, path, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    )
      .on("error", () => response.destroy())
      .end();
  });
  listener.on("connection", (socket) => sockets.add(socket));
  listener.on("upgrade", ({ url, headers }, near) => {
    if (broken || !strip(url)) return near.destroy();
    const far = connect(proxy.server.port, "127.0.0.1");
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    far.write(`GET ${strip(url)} HTTP/1.1\r\n${lines.join("")}\r\n`);
    for (const [from, to] of [[near, far], [far, near]]) {
      from.on("error", () => to.destroy()).on("close", () => to.destroy()).pipe(to);
    }
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");

  const { port } = listener.address();
  const proxy = {
    server,
    port,
    url: `http://127.0.0.1:${port}${prefix}`,
    cut() {
      broken = true;
      for (const socket of sockets) socket.destroy();
    },
    mend() {
      broken = false;
    },
  };
  defer(t, () => {
    proxy.cut();
    listener.close();
  });
  return proxy;
}
