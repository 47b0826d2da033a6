// Each model of Debian's assimp-testmodels in a format that assimp has a hand in, or PLY.
import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";

import { assertClose } from "../support/harness.js";
import { FAULTS, FIGURES } from "./assimp-models.js";
import { assertRefused, importModel } from "./import-support.js";

const FOLDER = "/usr/share/assimp/models";
const skip = !existsSync(FOLDER) && "assimp-testmodels is not installed";

const fileOf = (path) => ({ [basename(path)]: readFileSync(join(FOLDER, path)) });

function listFiles(folder = "") {
  return readdirSync(join(FOLDER, folder), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? listFiles(join(folder, entry.name)) : [join(folder, entry.name)]);
}

async function check(t, path) {
  if (FAULTS[path]) return assertRefused(t, fileOf(path), "invalid", FAULTS[path]);
  const [triangles, ...corners] = FIGURES[path];
  const { stats } = await importModel(t, fileOf(path), { listNodes: false });
  assert.equal(stats.triangles, triangles);
  if (corners.length > 0) {
    assertClose(stats.bounds.flat(), corners, Math.max(...corners.map(Math.abs)) * 1e-4);
  }
}

test("assimp's test models", { skip, concurrency: 2 }, async (t) => {
  const paths = listFiles().filter((path) => /\.(fbx|dae|3mf|3ds|obj|stl|ply)$/i.test(path));
  assert.deepEqual(paths.sort(), Object.keys({ ...FIGURES, ...FAULTS }).sort());
  await Promise.all(paths.map((path) => t.test(path, (t) => check(t, path))));
});
