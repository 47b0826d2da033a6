// Each model of Debian's assimp-testmodels in a format that assimp has a hand in, or PLY.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { test } from "node:test";

import { filesIn } from "../support/disk.js";
import { add, assertClose, set } from "../support/harness.js";
import { long } from "../support/long.js";
import { FAULTS, FIGURES, LATER } from "./assimp-models.js";
import { assertRefused, importModel } from "./import-support.js";

const FOLDER = "/usr/share/assimp/models";
const skip = !existsSync(FOLDER) && "assimp-testmodels is not installed";

const isLater = existsSync(join(FOLDER, "OBJ/only_a_part_of_vertexcolors.obj"));
// Figures are a list, and a fault is a pattern.
const EXPECTED = { ...FIGURES, ...FAULTS, ...(isLater && { ...LATER.figures, ...LATER.faults }) };

const fileOf = (path) => ({ [basename(path)]: readFileSync(join(FOLDER, path)) });

async function check(t, path) {
  if (EXPECTED[path] instanceof RegExp) return assertRefused(t, fileOf(path), "invalid", EXPECTED[path]);
  const [triangles, ...corners] = EXPECTED[path];
  const { stats } = await importModel(t, fileOf(path), { listNodes: false });
  assert.equal(stats.triangles, triangles);
  if (corners.length > 0) {
    assertClose(stats.bounds.flat(), corners, Math.max(...corners.map(Math.abs)) * 1e-4);
  }
}

test("assimp's test models", long({ skip, concurrency: 2 }), async (t) => {
  const paths = filesIn(FOLDER).map((path) => relative(FOLDER, path)).filter((path) => /\.(fbx|dae|3mf|3ds|obj|stl|ply)$/i.test(path));
  assert.deepEqual(paths.sort(), Object.keys(EXPECTED).sort());
  await Promise.all(paths.map((path) => t.test(path, (t) => check(t, path))));
});

test("a binary FBX clip puts a joint where three.js 0.188 does", { skip }, async (t) => {
  const model = await importModel(t, fileOf("FBX/huesitos.fbx"));
  await model.scene.edit([
    set(model.named("Cylinder").id, { visible: false }),
    set(model.named("Armature|Action").id, { time: 0.8 }),
    add("dot", "points", { positions: [0, 0, 0] }, { parent: model.named("Bone.006").id }),
  ]);
  assertClose((await model.scene.stats()).bounds[0], [321.59, 234.87, -322.54], 0.05);
});
