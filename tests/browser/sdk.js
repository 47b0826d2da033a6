// The SDK for tests that run it in Node, where there is no DOM.
import { test as nodeTest } from "node:test";
import { fileURLToPath } from "node:url";

import { buildSync } from "esbuild";
import WebSocket from "ws";

import { defer, sharedServer } from "../support/harness.js";
import { startProxy } from "./proxy.js";

const [bundle] = buildSync({
  entryPoints: [fileURLToPath(new URL("../../web-client/sdk/index.ts", import.meta.url))],
  bundle: true,
  format: "esm",
  write: false,
}).outputFiles;
export const sdk = await import(`data:text/javascript;base64,${Buffer.from(bundle.text).toString("base64")}`);

/** The SDK waits for ever, so a deadline turns a hang into a failure. Nothing that passes waits for it. */
export const test = (name, run) => nodeTest(name, { timeout: 120_000 }, run);

export async function connected(t, url, options = {}) {
  const client = await sdk.connect({ url: url ?? (await sharedServer()).url, WebSocket, ...options });
  defer(t, () => client.close());
  return client;
}

/** The SDK's handle on a scene that the harness made. */
export const handleOn = async (t, { name }, url, options) => (await connected(t, url, options)).scene(name);

/** The same through a proxy. `goOffline` cuts the link, and waits for the client to notice. */
export async function behindProxy(t, theirs, { server, ...options } = {}) {
  const proxy = await startProxy(t, server ?? (await sharedServer()));
  const scene = await handleOn(t, theirs, proxy.url, options);
  const { client } = scene;
  const goOffline = () => Promise.all([client.next("state"), proxy.cut()]);
  return { proxy, scene, client, goOffline };
}

/** A view that acknowledges its frames. */
export function watch(scene, settings) {
  const view = scene.view(settings);
  view.on("frame", (frame) => view.ack(frame));
  return view;
}

export function settledFrame(view, tag = 0) {
  return view.next("frame", (frame) => frame.settled && frame.tag >= tag);
}

/** A list that gathers what `pick` takes from each such event. */
export function record(emitter, name, pick = (event) => event) {
  const events = [];
  emitter.on(name, (event) => events.push(pick(event)));
  return events;
}
