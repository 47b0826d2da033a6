// OpenFlight's geometry and structure, beside what OpenSceneGraph's reader makes of the same files.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFile, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { assertClose } from "../support/harness.js";
import { range } from "../support/lists.js";
import { newFolder } from "../support/server.js";
import { BLUE, GREEN, RED, WHITE } from "./import-fixtures.js";
import { assertWarnings, importModel } from "./import-support.js";
import * as f from "./openflight-fixtures.js";

const OSG = fileURLToPath(new URL("../../build/osg-flight", import.meta.url));
const MAIN = "scene.flt";

const osg = async (...args) => (await promisify(execFile)(OSG, args)).stdout;

// `triangles` follows from the geometry, so that two empty models cannot pass for agreement.
async function assertAgrees(t, files, triangles, warnings = []) {
  files = Buffer.isBuffer(files) ? { [MAIN]: files } : files;
  const folder = newFolder();
  for (const [name, bytes] of Object.entries(files)) await writeFile(join(folder, name), bytes);
  const expected = JSON.parse(await osg("measure", join(folder, MAIN)));
  // Calling Y the file's up axis leaves the model unturned.
  const model = await importModel(t, files, { main: MAIN, up: "y" });
  assert.deepEqual([model.stats.triangles, expected.triangles], [triangles, triangles]);
  const tolerance = 1e-5 * Math.max(...expected.bounds.flat().map(Math.abs));
  assertClose(model.stats.bounds, expected.bounds, tolerance, "bounds");
  assertClose(model.stats.area, expected.area, 1e-5 * expected.area, "area");
  assertWarnings(model, warnings);
  return model;
}

const circle = (corners) =>
  Array.from({ length: corners }, (_, i) => [Math.cos((2 * Math.PI * i) / corners), Math.sin((2 * Math.PI * i) / corners), 0]);
const ribbon = (squares) => Array.from({ length: 2 * squares + 2 }, (_, i) => [i >> 1, 1 - (i % 2), 0]);

test("a scene that OpenSceneGraph wrote", async (t) => {
  const folder = newFolder();
  await osg("write", folder);
  const files = {};
  for (const name of await readdir(folder)) files[name] = await readFile(join(folder, name));
  const model = await assertAgrees(t, files, 2 + 10 + 6 + 14 + 2);
  assert.ok(model.named("a joint with a long name").fields.matrix);
  await model.assertQuarters([RED, GREEN, BLUE, WHITE]);
});

test("faces with each kind of vertex, hidden ones, and an object's few meshes", async (t) => {
  const kinds = [{}, { normal: [0, 0, 1] }, { uv: [0, 1] }, { normal: [0, 0, 1], uv: [1, 0] }];
  const file = f.flt((db) => [
    f.object("many"),
    f.level(
      range(40).map((i) => {
        const corners = circle(3 + (i % 4)).map(([x, y]) => ({ at: [x + i, y, i], ...kinds[i % 4] }));
        return db.face(corners, { color: [i, 0, 0] });
      }),
      db.square([100, 0, 0], 1, { bits: [5] }),
    ),
  ]);
  const model = await assertAgrees(t, file, 10 * (1 + 2 + 3 + 4));
  const meshes = model.nodes.filter(({ type }) => type === "mesh");
  assert.deepEqual(meshes.map(({ fields }) => [fields.name, fields.visible]), [["many", undefined], ["many", false]]);
});

test("mesh primitives of each type and index size, all facing the front", async (t) => {
  const vertices = [...ribbon(3), ...circle(6).map(([x, y]) => [x, y + 3, 0]), ...ribbon(2).map(([x, y]) => [x, y - 2, 0])];
  const primitives = [[1, 1, range(8)], [2, 2, [8, 9, 10, 11]], [4, 4, [11, 12, 13, 8]], [3, 1, range(6).map((i) => i + 14)]];
  const model = await assertAgrees(t, f.flt(() => f.mesh(vertices, primitives)), 6 + 2 + 2 + 4);
  for (const [x, y] of [[0.1, 0.5], [0.9, 0.5], [2.9, 0.5], [0, 3.5], [0, 2.5], [0.5, -1.5], [1.5, -1.5]]) {
    assert.ok(await model.covers(x, y), `${x}, ${y}`);
    assert.equal(await model.scene.raycast([x, y, -1], [0, 0, 1]), null);
  }
});

test("a mesh that goes on in continuation records", async (t) => {
  await assertAgrees(t, f.flt(() => f.mesh(ribbon(9000), [[1, 4, range(18002)]])), 18000);
});

test("nested matrices, in each unit", async (t) => {
  const turn = f.matrix([0, 2, 0], [-1, 0, 0], [0, 0.5, 1], [3, 4, 5]);
  const build = (db) => [
    [f.group("outer"), turn, f.level(f.object("inner"), f.moved(1, 0, 7), f.level(db.square()))],
    db.square([0, 0, 0], 2, {}, f.moved(-20, 0, 0)),
  ];
  for (const units of [0, 1, 4, 5, 8]) await assertAgrees(t, f.flt(build, undefined, { units }), 4);
});

// OpenSceneGraph 3.6 keeps only the original, so it is given the copies written out.
test("each replica is one more matrix away", async (t) => {
  const step = f.matrix([0, 1, 0], [-1, 0, 0], [0, 0, 1], [9, 0, -2]);
  const post = (db) => db.square([1, 1, 0]);
  const nested = (db, copies) => [post(db), copies > 0 ? [f.group("next"), step, f.level(nested(db, copies - 1))] : []];
  const written = await assertAgrees(t, f.flt((db) => nested(db, 3), undefined, { units: 4 }), 8);
  const file = f.flt((db) => [f.group("posts"), step, f.replicate(3), f.level(post(db))], undefined, { units: 4 });
  const { stats } = await importModel(t, { [MAIN]: file }, { up: "y" });
  assert.deepEqual([stats.triangles, stats.types.mesh], [8, 1]);
  assertClose(stats.bounds, written.stats.bounds);
});

test("degrees of freedom stand in their current pose", async (t) => {
  const pose = { frame: [[1, 2, 3], [2, 3, 3], [0, 2, 5]], move: [4, 5, 6], degrees: [20, 35, 70], scale: [1, 2, 3] };
  const unset = { ...pose, frame: Array(3).fill([-1e8, -1e8, -1e8]) };
  const build = (db) => [f.dof("arm", pose), f.moved(0, 9, 0), f.level(f.dof("hand", unset), f.level(db.square([1, 1, 1])))];
  await assertAgrees(t, f.flt(build, undefined, { units: 4 }), 2);
});

test("switches show what their current mask says, and levels of detail start at the nearest", async (t) => {
  const squares = (db, count) => f.level(range(count).map((i) => db.square([i, 0, i], 1 + i)));
  const model = await assertAgrees(
    t,
    f.flt((db) => [
      [f.switched("one", 1, [[1], [4]]), squares(db, 3)],
      [f.switched("some", 0, [[0b101, 0b10]]), squares(db, 35)],
      [f.switched("none", 0, [[0]]), squares(db, 2)],
      [f.lod("far", 50, 900), squares(db, 1), f.lod("near", 0, 50), squares(db, 4)],
    ]),
    2 + 6 + 8,
  );
  assert.deepEqual(["one", "some", "none"].map((name) => model.named(name).fields.which), [2, "all", "none"]);
});

test("instances and external references are shared, each in its own unit", async (t) => {
  const placed = (what, ...by) => [f.group("place"), f.moved(...by), f.level(what)];
  const files = {
    [MAIN]: f.flt((db) => [
      [f.definition(7), f.level(f.object("wheel"), f.level(db.square()))],
      [placed(f.instance(7), 5, 0, 0), placed(f.instance(7), 0, -6, 0)],
      [f.external("house.flt"), f.moved(0, 0, 9), f.external("house.flt"), f.moved(-30, 0, 0)],
    ]),
    "house.flt": f.flt((db) => [db.square([0, 0, 0], 10), f.external("door.flt"), f.moved(0, 40, 0)], undefined, { units: 4 }),
    "door.flt": f.flt((db) => [f.object("door"), f.level(db.square([0, 0, 0], 80))], undefined, { units: 5 }),
  };
  const model = await assertAgrees(t, files, 2 * 2 + 2 * 4);
  assert.equal(model.stats.types.mesh, 3);
});

test("version 12 has integer vertices, a divisor, and its own level of detail", async (t) => {
  const corner = (opcode, size) => (at) => f.record(opcode, size, { 4: ["i32", at] });
  const corners = [[0, 0, -8], [40, 0, -8], [40, 24, -8], [0, 24, -8]];
  const face = (vertex) => [f.faceRecord({}, 44), f.level(corners.map(vertex))];
  const lod = (near, far) => f.record(3, 40, { 12: ["u32", far, near] });
  const build = () => [lod(0, 800), f.level(face(corner(7, 16)), face(corner(8, 28))), lod(800, 8000), f.level(face(corner(7, 16)))];
  const model = await assertAgrees(t, f.flt(build, [f.record(32, 532)], { version: 12, units: 4, factor: -8 }), 4);
  assertClose(model.stats.bounds[1], [5 * 0.3048, 3 * 0.3048, -0.3048]);
});
