// How clients share the server's memory and its device.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, clear, link, newScene, ownServer } from "../support/harness.js";

const FULL = { kind: "limit", message: /memory_bytes/ };
const smallServer = (t) => ownServer(t, ["--limit", "memory_bytes=4000000", "--no-example"]);

test("assets that have served make room for new ones, and those yet to serve stay", async (t) => {
  const scene = await newScene(t, [], { server: await smallServer(t) });
  const megabyte = (fill) => scene.put(new Float32Array(3 * 83_000).fill(fill));
  const cloud = (asset) => add("cloud", "points", { positions: { asset, type: "f32" } }, { replace: true });
  const waiting = await megabyte(0);

  for (let round = 1; round <= 8; round++) await scene.edit([clear(), cloud(await megabyte(round))]);

  await scene.edit([cloud(waiting)]);
});

test("paths count against memory_bytes, in all scenes together", async (t) => {
  const server = await smallServer(t);
  const [first, second] = [await newScene(t, [], { server }), await newScene(t, [], { server })];
  const doubling = (levels) =>
    [...Array(levels).keys()].flatMap((level) => {
      const parent = level ? `g${level - 1}` : "root";
      return [add(`g${level}`, "group", {}, { parent }), link(`g${level}`, { parent })];
    });

  await assert.rejects(first.edit(doubling(18)), FULL);
  await first.edit(doubling(11));
  await assert.rejects(second.edit(doubling(11)), FULL);
  await first.call("scene.delete");
  await second.edit(doubling(11));
});

test("a batch of renders does not hold up another client's", async (t) => {
  const BATCH = 200;
  const [busy, other] = [await newScene(t, [add("ball", "sphere")]), await newScene(t, [add("box", "box")])];
  const small = { width: 32, height: 32 };
  await other.render(small);
  let finished = 0;
  // Those that are left when the client closes are dropped.
  for (let i = 0; i < BATCH; i++) busy.call("scene.render").then(() => finished++, () => {});
  await busy.call("node.get", { id: "ball" });

  await other.render(small);

  assert.ok(finished < BATCH * 0.9, `${finished} of the batch came first`);
});
