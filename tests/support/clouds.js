// Point clouds whose bounds tell which one a scene holds, and so that its bytes are there.
import assert from "node:assert/strict";

import { set } from "./ops.js";

/** `count` points along the X axis from 0 to 1, at the height `mark`. */
export function cloud(mark, count = 100) {
  return Float32Array.from({ length: 3 * count }, (_, i) => [Math.floor(i / 3) / (count - 1), mark, 0][i % 3]);
}

export const ATTACHED = { attachment: true, type: "f32" };

/** Gives the node "cloud" these points, as the edit's attachment. */
export const sendCloud = (scene, points, params = {}) => scene.edit([set("cloud", { positions: ATTACHED })], params, points);

export async function assertCloud(scene, mark, id = "cloud") {
  assert.deepEqual((await scene.stats({ from: id })).bounds, [[0, mark, 0], [1, mark, 0]], `the bounds of ${id}`);
}
