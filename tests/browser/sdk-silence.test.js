// The SDK tells a dead link from a slow one. The tests work its clock, so none waits for real time.
import assert from "node:assert/strict";
import { once } from "node:events";

import WebSocket from "ws";

import { textStl } from "../protocol/import-fixtures.js";
import { add, newScene } from "../support/harness.js";
import { behindProxy, test } from "./sdk.js";

async function withClock(t) {
  const theirs = await newScene(t);
  const intervals = t.mock.method(globalThis, "setInterval", () => undefined);
  let socket;
  class Noted extends WebSocket {
    constructor(url) {
      socket = super(url);
    }
  }
  const link = await behindProxy(t, theirs, { WebSocket: Noted });
  const pass = (seconds) => {
    const [beat, ms] = intervals.mock.calls.at(-1).arguments;
    for (let left = 1000 * seconds; left >= ms && link.client.state === "connected"; left -= ms) beat();
    return link.client.state;
  };
  return { ...link, pass, nextMessage: () => once(socket, "message") };
}

test("a link that falls silent is given up, and the next gets longer", async (t) => {
  const { proxy, scene, client, pass } = await withClock(t);

  proxy.hold("up", "down");
  const edit = scene.edit([add("box", "box")]);
  assert.deepEqual([pass(15), pass(5)], ["connected", "reconnecting"]);
  assert.equal((await edit).rev, 1);

  proxy.hold("up", "down");
  assert.deepEqual([pass(30), pass(5)], ["connected", "reconnecting"]);
  assert.match(client.problem.message, /does not answer/);
});

test("an idle link answers, and is kept", async (t) => {
  const { pass, nextMessage } = await withClock(t);

  for (let round = 0; round < 10; round++) {
    assert.equal(pass(5), "connected");
    await nextMessage();
  }
});

test("the server answers the probe ahead of a long call", async (t) => {
  const { proxy, scene, client, pass, nextMessage } = await withClock(t);
  const { asset } = await client.call("asset.put", {}, Buffer.from(textStl("plate")));

  proxy.hold("up");
  const importing = client.call("scene.import", { scene: scene.name, files: { "plate.stl": asset } });
  pass(5);
  proxy.mend();

  const [first] = await nextMessage();
  assert.equal(JSON.parse(first).error?.data.field, "view");
  await importing;
});

test("an upload gets time for its size, and a download for any size", async (t) => {
  const { proxy, scene, client, pass } = await withClock(t);

  for (const call of [() => client.call("asset.put", {}, new Uint8Array(4e6)), () => scene.export()]) {
    proxy.hold("up");
    const reply = call();
    assert.equal(pass(240), "connected");
    proxy.mend();
    await reply;
    await scene.stats();
  }

  proxy.hold("up");
  assert.equal(pass(20), "reconnecting");
});
