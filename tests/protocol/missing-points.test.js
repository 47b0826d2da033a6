import assert from "node:assert/strict";
import { test } from "node:test";

import { add, newScene } from "../support/harness.js";

for (const [type, Numbers] of Object.entries({ f32: Float32Array, f64: Float64Array })) {
  test(`a scanner's mark for no data skips only its own triangle, in ${type}`, async (t) => {
    for (const mark of [NaN, Infinity, -Infinity, 3.4e38, -3.4e38]) {
      const scene = await newScene(t);
      const asset = await scene.put(new Numbers([0, 0, 0, mark, 0, 0, 1, 1, 0, 0, 1, 0]));
      await scene.edit([add("m", "mesh", { positions: { asset, type }, indices: [0, 1, 2, 0, 2, 3] })]);

      const { triangles, bounds } = await scene.call("scene.stats");
      assert.deepEqual([triangles, bounds.flat()], [1, [0, 0, 0, 1, 1, 0]], `with ${mark}`);
    }
  });
}
