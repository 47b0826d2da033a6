// A client that stops reading or acknowledging changes nothing for the others, and costs little.
import assert from "node:assert/strict";
import { test } from "node:test";

import { caughtUp, newActor } from "../support/actors.js";
import { add, limits, ownServer, set } from "../support/harness.js";
import { times } from "../support/lists.js";
import { residentBytes } from "../support/processes.js";

const MB = 1_000_000;
const SMALL = { width: 16, height: 16 };
const revsOf = (changes) => changes.map(({ rev }) => rev);
const range = (first, last) => times(last - first + 1, (index) => first + index);

async function writerAndStalled(t) {
  // AddressSanitizer would hold on to what is freed.
  const env = { ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ""}:quarantine_size_mb=1` };
  const flags = ["--no-example", ...limits({ client_output_bytes: 4 * MB, ping_seconds: 1000 })];
  const writer = await newActor(t, [add("a", "box")], { server: await ownServer(t, flags, { env }) });
  const stalled = await writer.peer();
  for (const scene of [writer, stalled]) await scene.subscribe();
  return [writer, stalled];
}

/** Runs `step` until it has sent 20 MB, which fills every buffer, and then 40 MB more, which must cost no memory. */
async function assertBounded(server, stepBytes, step) {
  const send = async (bytes) => {
    for (let sent = 0; sent < bytes; sent += stepBytes) await step();
  };
  await send(20 * MB);
  const before = residentBytes(server);
  await send(40 * MB);
  const growth = residentBytes(server) - before;
  assert.ok(growth < 20 * MB, `the server grew by ${growth} bytes`);
}

test("a subscriber that stops reading misses revisions and events, and is reset once it reads again", async (t) => {
  const [writer, stalled] = await writerAndStalled(t);
  await writer.call("presence.set", { tool: "pen" });
  await stalled.client.next("presence.changed");
  const [name, blob] = ["x".repeat(240_000), "x".repeat(60_000)];
  let [rev, events] = [1, 0];
  stalled.client.socket.pause();

  await assertBounded(writer.server, name.length + blob.length, async () => {
    await Promise.all([writer.call("scene.emit", { blob }), writer.edit([set("a", { name })], { live: true })]);
    assert.deepEqual(revsOf(writer.client.take("scene.changed")), [++rev]);
    await writer.client.next("scene.event");
    events++;
  });
  await writer.call("presence.set", { tool: "brush" });
  stalled.client.socket.resume();

  const { epoch } = await writer.listed();
  assert.deepEqual(await stalled.client.next("scene.reset"), { scene: writer.name, epoch, rev, reason: "slow" });
  const early = revsOf(stalled.client.take("scene.changed"));
  assert.deepEqual(early, range(2, 1 + early.length));
  assert.ok(early.length < rev / 2 && stalled.client.take("scene.event").length < events / 2);
  assert.deepEqual((await stalled.client.next("presence.changed")).state.tool, "brush");
  await writer.edit([set("a", { name: null })]);
  assert.equal((await stalled.client.next("scene.changed")).rev, rev + 1);
  assert.deepEqual(writer.client.take("scene.reset"), []);
});

test("a flood of presence does not pile up for a subscriber that stops reading", async (t) => {
  const [writer, stalled] = await writerAndStalled(t);
  const blob = "x".repeat(60_000);
  let count = 0;
  stalled.client.socket.pause();

  await assertBounded(writer.server, blob.length, async () => {
    await writer.call("presence.set", { blob, count: ++count });
    assert.equal((await writer.client.next("presence.changed")).state.count, count);
  });

  stalled.client.socket.resume();
  await stalled.client.next("presence.changed", ({ state }) => state.count === count);
});

test("a client that asks and never reads is closed, and its edits still apply", async (t) => {
  const [writer, stalled] = await writerAndStalled(t);
  await writer.edit([set("a", { name: "x".repeat(500_000) })]);
  stalled.client.socket.pause();

  await stalled.client.notify("presence.set", { scene: stalled.name });
  const requests = Promise.allSettled([stalled.edit([add("b", "box")]), ...times(100, () => stalled.get("a"))]);

  assert.equal((await writer.client.next("scene.changed", ({ actor }) => actor === stalled.actor)).rev, 3);
  assert.equal((await writer.edit([add("c", "box")])).rev, 4);
  await writer.client.next("presence.changed", ({ state }) => state === null);
  stalled.client.socket.resume();
  assert.equal((await stalled.client.closed).code, 1013);
  await requests;
});

test("a view that is not acknowledged gets no more frames, while another shows every edit", async (t) => {
  const writer = await newActor(t, [add("a", "box")]);
  const stalled = await writer.peer();
  const [view, stuck] = [await writer.openView(SMALL), await stalled.openView(SMALL)];

  for (let x = 0; x < 20; x++) {
    const { rev } = await writer.edit([set("a", { translation: [x, 0, 0] })], { live: x % 2 === 0 });
    await view.frame((frame) => frame.rev === rev);
  }

  await caughtUp(stalled);
  const frames = stuck.take();
  assert.ok(frames.length <= 2, `${frames.length} frames came`);
  stuck.ack(frames.at(-1));
  assert.equal((await stuck.receive()).rev, 21);
});
