// Real models, against figures from other readers. DIORAMA_MODELS names a folder of them, whose
// expected.json maps each path to its `triangles`, and perhaps `points`, `bounds` and `extensions`.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { test } from "node:test";

import { assertClose, connect, set } from "../support/harness.js";
import { importModel } from "./import-support.js";

const FOLDER = process.env.DIORAMA_MODELS;

// The model, and the files beside it that it might need.
function filesOf(path) {
  const beside = readdirSync(dirname(path)).filter((name) => /\.(bin|mtl|png|jpe?g)$/i.test(name));
  const read = (name) => [name, readFileSync(join(dirname(path), name))];
  return Object.fromEntries([basename(path), ...beside].map(read));
}

async function check(t, path, expected) {
  const files = filesOf(join(FOLDER, path));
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

test("real models", { skip: !FOLDER && "DIORAMA_MODELS is not set" }, async (t) => {
  const models = JSON.parse(readFileSync(join(FOLDER, "expected.json"), "utf8"));
  const { formats } = await (await connect(t)).call("server.info");
  for (const [path, expected] of Object.entries(models)) {
    if (formats.includes(extname(path).slice(1).toLowerCase())) {
      await t.test(path, (t) => check(t, path, expected));
    }
  }
});
