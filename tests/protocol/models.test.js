// Real models, against figures from other readers. DIORAMA_MODELS names a folder of them, whose
// expected.json maps each path to its `triangles`, and perhaps `points`, `bounds` and `extensions`.
import assert from "node:assert/strict";
import { extname, join } from "node:path";
import { test } from "node:test";

import { assertClose, connect, set } from "../support/harness.js";
import { MODELS_FOLDER, NEEDS_MODELS, expectedFigures, filesOf } from "../support/model-files.js";
import { importModel } from "./import-support.js";

async function check(t, path, expected) {
  const files = filesOf(join(MODELS_FOLDER, path));
  const { scene, warnings } = await importModel(t, files, { listNodes: false });
  // The other readers count triangles that are drawn as lines, and divide spheres their own way.
  await scene.edit([set("model", { draw: "filled", override: true })]);
  const stats = await scene.stats();
  assert.equal(stats.triangles, expected.triangles ?? stats.triangles);
  assert.equal(stats.points, expected.points ?? 0);
  assert.deepEqual(warnings.filter((warning) => /the texture|not among/.test(warning)), []);
  if (expected.bounds) {
    const reach = Math.max(...expected.bounds.flat().map(Math.abs));
    assertClose(stats.bounds, expected.bounds, reach * 1e-5);
  }
}

test("real models", NEEDS_MODELS, async (t) => {
  const models = expectedFigures();
  const { formats } = await (await connect(t)).call("server.info");
  for (const [path, expected] of Object.entries(models)) {
    if (formats.includes(extname(path).slice(1).toLowerCase())) {
      await t.test(path, (t) => check(t, path, expected));
    }
  }
});
