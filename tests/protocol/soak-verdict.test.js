// The rules by which `make soak` passes or fails, on made-up runs.
import assert from "node:assert/strict";
import { test } from "node:test";

import { judgeLevels, leftOver } from "../soak/verdict.js";

const STEADY = Object.fromEntries(judgeLevels([]).map(({ name }) => [name, 100]));

/** The levels that grow in 100 samples, when that one follows `curve`. */
function growing(name, curve) {
  const samples = Array.from({ length: 100 }, (_, index) => ({ ...STEADY, [name]: curve(index) }));
  return judgeLevels(samples).flatMap((row) => (row.grows ? [row.name] : []));
}

test("a level may fill at first, swing and spike, but not keep rising or go unmeasured", () => {
  assert.deepEqual(growing("resident MiB", (index) => Math.min(4 * index, 100)), []);
  assert.deepEqual(growing("disk MiB", (index) => 100 + 10 * (index % 5)), []);
  assert.deepEqual(growing("descriptors", (index) => (index > 95 ? 900 : 100)), []);

  // The medians of the second and last quarters are samples 37 and 87, and memory may rise by 5%.
  assert.deepEqual(growing("resident MiB", (index) => 100 + (4.9 * (index - 37)) / 50), []);
  assert.deepEqual(growing("resident MiB", (index) => 100 + (5.1 * (index - 37)) / 50), ["resident MiB"]);
  assert.deepEqual(growing("threads", (index) => (index < 70 ? 100 : 101)), ["threads"]);
  assert.deepEqual(growing("GL textures", () => undefined), ["GL textures"]);
});

test("an empty server may keep its caches, and nothing else", () => {
  assert.deepEqual(leftOver(STEADY, { ...STEADY, "GL programs": 200, "resident MiB": 200 }), []);
  assert.deepEqual(leftOver(STEADY, { ...STEADY, descriptors: 102, "GL textures": 101 }), ["descriptors", "GL textures"]);
});
