// Every Inventor and VRML model in Debian's packages, against Coin's own traversal of it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { fileURLToPath } from "node:url";

import { filesIn } from "../support/disk.js";
import { assertClose, connect, newScene, set } from "../support/harness.js";
import { long } from "../support/long.js";
import { coinTest } from "./inventor-support.js";

const ORACLE = fileURLToPath(new URL("../../build/coin-oracle", import.meta.url));
const FOLDERS = ["/usr/share/inventor/data/models", "/usr/share/assimp/models/WRL"];
// Coin's spheres have 15 sides, and so fall short of the true surface by up to 3% of the radius.
const FACETING = 0.03;

function measure(paths) {
  const folders = new Set(paths.map(dirname));
  const output = execFileSync(ORACLE, [...folders, "--", ...paths], { encoding: "utf8", stdio: "pipe" });
  return output.trim().split("\n").map((line) => JSON.parse(line));
}

// The model, and those that it names, and so on.
function withIncluded(path, paths, found = new Set()) {
  const bytes = readFileSync(path);
  found.add(path);
  for (const other of paths.filter((other) => !found.has(other) && bytes.includes(basename(other)))) {
    withIncluded(other, paths, found);
  }
  return found;
}

function assertBounds(actual, expected, tolerance) {
  assert.equal(actual === null, expected === null);
  if (expected) {
    assertClose(actual, expected, tolerance * Math.max(...expected.flat().map(Math.abs)));
  }
}

async function check(scene, path, paths, { exact, curved }) {
  const files = {};
  for (const file of withIncluded(path, paths)) {
    files[file] = await scene.put(readFileSync(file));
  }
  const { warnings } = await scene.call("scene.import", { id: "model", files, main: path });
  assert.deepEqual(warnings.filter((warning) => /not among|too few|than there are/.test(warning)), []);

  const { visits } = await scene.call("scene.traverse", { once: true, include: ["type", "meta"] });
  const kindOf = (visit) => visit.meta?.shape ?? visit.type;
  const hide = (kinds) => visits.filter((visit) => kinds.test(kindOf(visit))).map(({ id }) => set(id, { visible: false }));

  // Coin counts a shape's triangles however they are drawn.
  await scene.edit([set("model", { draw: "filled", override: true }), ...hide(/text|nurbs|animation/i)]);
  if (curved) {
    const [low, high] = exact.bounds ?? curved;
    const both = [curved[0].map((v, i) => Math.min(v, low[i])), curved[1].map((v, i) => Math.max(v, high[i]))];
    assertBounds((await scene.stats()).bounds, both, FACETING);
    await scene.edit(hide(/sphere|cylinder|cone/i));
  }
  const { triangles, lines, points, bounds } = await scene.stats();
  assert.deepEqual([triangles, lines, points], [exact.triangles, exact.lines, exact.points]);
  assertBounds(bounds, exact.bounds, 1e-5);
}

coinTest("Debian's models have the triangles and bounds that Coin finds", async (t) => {
  if (long().skip) return t.skip(long().skip);
  const paths = FOLDERS.filter(existsSync).flatMap(filesIn).filter((path) => /\.(iv|wrl)$/i.test(path));
  if (paths.length === 0) return t.skip("inventor-data and assimp-testmodels are not installed");
  const client = await connect(t);
  for (const [i, expected] of measure(paths).entries()) {
    await t.test(paths[i], async (t) => check(await newScene(t, [], { client }), paths[i], paths, expected));
  }
});
