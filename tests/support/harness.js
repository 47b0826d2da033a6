// What a test file imports. Whatever is made for a test `t` goes away when that test ends.
import { after } from "node:test";

import { Scene } from "./scene.js";
import { Server } from "./server.js";

export * from "./assertions.js";
export * from "./ops.js";
export { assetName, until } from "./client.js";
export { Picture } from "./picture.js";
export { limits } from "./server.js";

let shared;
let sceneCount = 0;

/** The one server of this test file, started on first use with that use's `flags`. */
export function sharedServer(flags = []) {
  // Early versions of Node run the file's `after` only once nothing keeps the process alive.
  shared ??= Server.start(flags).then((server) => (server.keepAlive(false), server));
  return shared;
}

after(async () => {
  const starting = shared;
  shared = undefined;
  await (await starting)?.stop();
});

const cleanups = new WeakMap();

/** Like `t.after`, but latest first, and one that fails does not keep the others from running. */
export function defer(t, cleanup) {
  if (!cleanups.has(t)) {
    cleanups.set(t, []);
    t.after(async () => {
      const errors = [];
      for (const run of cleanups.get(t)) await (async () => run())().catch((e) => errors.push(e));
      if (errors.length > 0) throw errors.at(-1);
    });
  }
  cleanups.get(t).unshift(cleanup);
}

/** A server for this test alone. `options` are those of Server.start. */
export async function ownServer(t, flags = [], options = {}) {
  const server = await Server.start(flags, options);
  defer(t, () => server.stop());
  return server;
}

/** A client of `server`, by default the shared one. `options` are those of Server.connect. */
export async function connect(t, server = undefined, options = {}) {
  const client = await (server ?? (await sharedServer())).connect(options);
  defer(t, () => client.close());
  return client;
}

/** A new scene holding `ops`, on a connection of its own unless `client` is given. */
export async function newScene(t, ops = [], { server, client, template } = {}) {
  client ??= await connect(t, server, { token: server?.token });
  const scene = new Scene(client, `scene-${++sceneCount}`);
  await scene.call("scene.create", { template });
  if (ops.length > 0) await scene.edit(ops);
  return scene;
}
