// A reverse proxy on loopback, whose links can be cut or held up.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";

import { defer } from "../support/harness.js";

/** Serves `server` under `prefix`, and nothing elsewhere. Its `server` may be replaced. */
export async function startProxy(t, server, prefix = "") {
  const sockets = new Set();
  const links = new Set();
  let broken = false;
  let bytesLeft = Infinity;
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
    const link = { up: near, down: far };
    links.add(link);
    for (const [from, to] of [[near, far], [far, near]]) {
      to.setNoDelay(true);
      from.on("error", () => to.destroy()).on("close", () => to.destroy());
      from.on("data", (bytes) => {
        const passing = bytes.subarray(0, bytesLeft);
        bytesLeft -= passing.length;
        if (bytesLeft > 0) return to.write(passing);
        bytesLeft = Infinity;
        from.pause();
        to.write(passing, () => to.destroy());
      });
    }
    near.on("close", () => links.delete(link));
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
    /** Breaks the link that carries the last of so many more bytes, in either direction. New ones work. */
    cutAfter(bytes) {
      bytesLeft = bytes;
    },
    /** The present links stay open, but carry nothing `up` to the server, `down` from it, or both. */
    hold(...directions) {
      for (const link of links) for (const direction of directions) link[direction].pause();
    },
    mend() {
      broken = false;
      for (const { up, down } of links) for (const socket of [up, down]) socket.resume();
    },
  };
  defer(t, () => {
    proxy.cut();
    listener.close();
  });
  return proxy;
}
