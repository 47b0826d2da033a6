// Crashes, full disks and cut connections, at random moments under several writers.
// DIORAMA_SEEDS=100-120 runs those seeds in place of the usual ones.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { restart } from "../support/actors.js";
import { fillDisk, folderBytes, freeDisk } from "../support/disk.js";
import { defer } from "../support/harness.js";
import { Random, seeds } from "../support/random.js";
import { Workload } from "./durability-support.js";

// Any four seeds in a row have every mix.
const mixOf = (seed) => ({ trim: seed % 2 === 1, live: seed % 4 < 2 });

for (const seed of seeds("1-2")) {
  test(`a crash loses nothing that was acknowledged or shown, and leaves no edit half done (seed ${seed})`, async (t) => {
    const r = new Random(seed);
    const work = await Workload.create(t, r, mixOf(seed));
    for (let round = 0; round < 3; round++) {
      await work.start();
      await work.replies(1 + r.below(100));
      // Or the kill would always come just after a commit.
      await sleep(r.below(6));
      await work.server.crash();
      await work.stop();

      await restart(work.actors);

      await work.audit();
      await work.resend();
    }
  });
}

for (const seed of seeds("1")) {
  test(`a full disk takes back the edits that it refuses, unseen, and they apply later (seed ${seed})`, async (t) => {
    const r = new Random(seed);
    const work = await Workload.create(t, r, mixOf(seed));
    for (const crash of [false, true]) {
      await work.start();
      await work.replies(1 + r.below(40));
      const enough = work.refusals + 10;
      for (let room = folderBytes(work.server.data) + r.below(100_000); work.refusals < enough; room >>= 1) {
        fillDisk(work.server, room);
        await work.replies(30);
        assert.ok(room > 0 || work.refusals >= enough, "edits are acknowledged with no room at all");
      }
      if (!crash) {
        freeDisk(work.server);
        await work.replies(30);
      }
      await work.stop();

      assert.deepEqual(await work.audit(), work.heard);
      if (crash) {
        await restart(work.actors, { crash });
        assert.deepEqual(await work.audit(), work.heard);
      }
      await work.resend();
    }
    await restart(work.actors);
    await work.audit();
  });
}

/** The address of a relay to `server`, which cuts each connection once it has passed on `budget()` bytes. */
async function cuttingRelay(t, server, budget) {
  const relay = createServer((near) => {
    const far = connect(server.port, "127.0.0.1");
    let left = budget();
    near.on("data", (chunk) => {
      far.write(chunk.subarray(0, left));
      left -= chunk.length;
      if (left <= 0) near.destroy();
    });
    far.on("data", (chunk) => near.destroyed || near.write(chunk));
    near.on("close", () => far.end()).on("error", () => {});
    far.on("close", () => near.destroy()).on("error", () => {});
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  defer(t, () => relay.close());
  return `ws://127.0.0.1:${relay.address().port}/ws`;
}

for (const seed of seeds("1")) {
  test(`edits cut off in mid-message and sent again apply once (seed ${seed})`, async (t) => {
    const r = new Random(seed);
    const work = await Workload.create(t, r, mixOf(seed));
    // Always enough for the handshake and session.hello.
    const url = await cuttingRelay(t, work.server, () => 1000 + r.below(r.of([3000, 80_000])));
    let connections = 0;
    const comeBack = (writer) => (connections++, writer.reconnect({ url }));
    await Promise.all(work.writers.map(comeBack));

    await work.start(comeBack);
    while (connections < 40) await work.replies(1);
    await work.stop();

    await Promise.all(work.writers.map((writer) => writer.reconnect()));
    await work.resend();
  });
}
