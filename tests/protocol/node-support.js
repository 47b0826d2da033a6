// What the tests of node types and ops share.
import assert from "node:assert/strict";

import { readGraph } from "../support/graph.js";
import { add, newScene } from "../support/harness.js";

/** Gives `parent` to each `add` and `link` that has none. `null` leaves them detached. */
export const under = (parent, ...ops) => ops.flat().map((op) => (op.op === "add" || op.op === "link" ? { parent, ...op } : op));

export const splice = (id, field, start, values, keys = {}) => ({ op: "splice", id, field, start, values, ...keys });

/** A square of 5 by 5 pixels in the flat view, at (x, 0). */
export const tile = (id, x, fields = {}) =>
  add(id, "plane", { size: [5, 5], translation: [x, 0, 0], shading: "unlit", ...fields });

/** The hit on a ray through (x, y), down the Z axis. */
export const hitAt = (scene, x, y = 0) => scene.raycast([x, y, 1000], [0, 0, -1]);

export const boundsOf = async (scene, from = undefined) => (await scene.stats({ from })).bounds;
export const fieldsOf = async (scene, id) => (await scene.get(id)).fields;
export const warningsOf = async (scene, id) => (await scene.get(id)).warnings.join("\n");

/** `fault` is matched against the error. The graph, the counts and the revision must stay. */
export async function assertRefused(scene, ops, fault, attachment = undefined) {
  const state = async () => {
    const { rev, nodes, instances, triangles, bounds } = await scene.stats();
    return { rev, nodes, instances, triangles, bounds, graph: await readGraph(scene) };
  };
  const before = await state();
  const what = JSON.stringify(ops).slice(0, 300);
  const error = await scene.edit(ops, {}, attachment).then(() => assert.fail(`accepted: ${what}`), (e) => e);
  assert.throws(() => { throw error; }, fault, `${what} gave ${JSON.stringify(error)}: ${error.message}`);
  assert.deepEqual(await state(), before, what);
}

/** Gives a function that sends the ops that a subscriber has got to another scene, and gives that. */
export async function follow(t, scene) {
  const mirror = await newScene(t);
  await scene.call("scene.subscribe");
  return async () => {
    for (const { ops } of scene.client.take("scene.changed")) await mirror.edit(ops);
    return mirror;
  };
}

/** glTF's cubic spline, a share `s` of the way through `span` seconds. */
export function hermite(from, leaving, to, arriving, span, s) {
  return (
    (2 * s ** 3 - 3 * s ** 2 + 1) * from + span * (s ** 3 - 2 * s ** 2 + s) * leaving +
    (-2 * s ** 3 + 3 * s ** 2) * to + span * (s ** 3 - s ** 2) * arriving
  );
}
