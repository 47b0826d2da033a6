// node.convert and scene.stats, against formulae.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, link, newScene, set } from "../support/harness.js";
import { aboutZ } from "./deformation-support.js";

const matrix = (x, y, z, at = [0, 0, 0]) => [...x, 0, ...y, 0, ...z, 0, ...at, 1];
const scaling = (x, y, z, at) => matrix([x, 0, 0], [0, y, 0], [0, 0, z], at);

const FRAMES = [
  add("arm", "group", { translation: [10, 0, 0], rotation: aboutZ(90), scale: 2 }),
  add("hand", "group", { translation: [1, 0, 0] }, { parent: "arm" }),
  add("shared", "box", {}, { parent: "arm" }),
  link("shared", { parent: "root" }),
  add("row", "instances", { positions: [0, 0, 0, 0, 0, 5] }),
  add("seat", "group", { translation: [0, 3, 0] }, { parent: "row" }),
  add("flat", "group", { scale: [1, 0, 1] }),
  add("loose", "group", {}, { parent: null }),
  add("shift", "transform", { translation: [0, 0, -4] }),
  add("shifted", "group"),
];

test("node.convert goes from a node to the world, back, and to another node", async (t) => {
  const scene = await newScene(t, FRAMES);
  const convert = (params) => scene.call("node.convert", params);
  const point = async (from, to, at = [1, 0, 0]) => (await convert({ from, to, points: [at] })).points[0];

  assertClose(await point("hand"), [10, 4, 0]);
  assertClose(await point(null, "hand", [10, 4, 0]), [1, 0, 0]);
  assertClose(await point("hand", "arm"), [2, 0, 0]);
  assertClose(await point("hand", "shifted"), [10, 4, 4]);
  assertClose(await point(["root", "arm", "shared"], ["root", "shared"]), [10, 2, 0]);
  assertClose(await point(["root", "row[1]", "seat"], "world"), [1, 3, 5]);
  assertClose(await point(["root", "row[1]"]), [1, 0, 5]);
  assertClose(await point("flat", null, [1, 2, 3]), [1, 0, 3]);
  const all = await convert({ from: "hand", points: [], directions: [[1, 0, 0]], pose: [{ translation: [0, 1, 0] }] });
  assertClose(all.matrix, matrix([0, 2, 0], [-2, 0, 0], [0, 0, 2], [10, 2, 0]));
  assertClose(all.pose, matrix([0, 2, 0], [-2, 0, 0], [0, 0, 2], [8, 2, 0]));
  assertClose([all.points, all.directions], [[], [[0, 2, 0]]]);
  await scene.edit([set("arm", { rotation: null })]);
  assertClose(await point("hand"), [14, 0, 0]);
});

test("node.convert refuses a frame that is not one, and what is not points", async (t) => {
  const chain = Array.from({ length: 20 }, (_, i) => add(`huge${i}`, "group", { scale: 1e18 }, { parent: i ? `huge${i - 1}` : "root" }));
  const scene = await newScene(t, [...FRAMES, ...chain]);
  const cases = [
    ...["shared", "seat", ["root", "row", "seat"], "loose", 5, "huge19"].flatMap((node) => [[{ from: node }, "from"], [{ to: node }, "to"]]),
    [{ to: "flat" }, "to"],
    [{ from: "nobody" }, "from", "not_found"],
    [{ to: ["root", "row[2]"] }, "to", "not_found"],
    ...[[1, 2, 3], [[1, 2]], [[1, 2, null]], [[1, 2, 1e19]], "x"].flatMap((bad) => [[{ points: bad }, "points"], [{ directions: bad }, "directions"]]),
    [{ pose: [1, 2, 3] }, "pose"],
  ];
  for (const [params, field, kind = "invalid"] of cases) {
    await assert.rejects(scene.call("node.convert", params), { kind, field }, JSON.stringify(params));
  }
  const { visits } = await scene.call("scene.traverse", { from: "huge19", include: ["world"] });
  assert.deepEqual([visits[0].world, (await scene.get("huge19")).world], [null, undefined]);
});

test("area and volume follow the formulae, under any transform", async (t) => {
  const [side, hexagon] = [1, 1.5 * Math.sqrt(3)];
  const tetrahedron = { positions: [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1], indices: [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3] };
  const cases = [
    ["box", { size: [1, 2, 3] }, 22, 6],
    ["box", { scale: [1, 2, 3], rotation: aboutZ(33) }, 22, 6],
    ["box", { scale: [-2, 2, 2] }, 24, 8],
    ["box", { shape_matrix: [{ scale: 3 }] }, 54, 27],
    ["box", { matrix: matrix([1, 0, 0], [1, 1, 0], [0, 0, 1]) }, 4 + 2 * Math.SQRT2, 1],
    ["box", { scale: [1, 1, 0] }, 2, 0],
    ["box", { draw: "lines" }, 6, 1],
    ["box", { visible: false }, 0, 0],
    ["cylinder", { slices: 6, height: 5 }, 2 * hexagon + 6 * side * 5, hexagon * 5],
    ["cylinder", { slices: 6, height: 5, caps: false }, 6 * side * 5, 0],
    ["cone", { slices: 4, height: 3 }, 2 + 4 * (Math.SQRT2 / 2) * Math.sqrt(9.5), 2],
    ["sphere", { slices: 4, stacks: 2, radius: 3 }, 9 * 4 * Math.sqrt(3), 36],
    ["plane", { size: [2, 3], scale: [2, 1, 7] }, 12, 0],
    ["disk", { slices: 6, radius: 2, inner_radius: 1 }, 3 * hexagon, 0],
    ["mesh", tetrahedron, 1.5 + Math.sqrt(3) / 2, 1 / 6],
    ["mesh", { ...tetrahedron, face_materials: ["a", "b", null, "a"] }, 1.5 + Math.sqrt(3) / 2, 1 / 6],
    ["mesh", { ...tetrahedron, positions: tetrahedron.positions.map((c) => c + 1e7) }, 1.5 + Math.sqrt(3) / 2, 1 / 6],
    ["mesh", { ...tetrahedron, indices: tetrahedron.indices.slice(0, 9) }, 1.5, 0],
    ["mesh", { positions: [0, 0, 0, 2, 0, 0, 2, 1, 0, 1, 1, 0, 1, 2, 0, 0, 2, 0], face_sizes: [6] }, 3, 0],
    ["lines", { positions: [0, 0, 0, 1, 1, 1] }, 0, 0],
  ];
  const scene = await newScene(t, cases.map(([type, fields], i) => add(`s${i}`, type, fields)));

  for (const [i, [type, fields, area, volume]] of cases.entries()) {
    const stats = await scene.stats({ from: `s${i}` });
    assertClose([stats.area, stats.volume], [area, volume], 1e-4, `${type} ${JSON.stringify(fields)}`);
  }
  const whole = await scene.stats();
  assertClose([whole.area, whole.volume], [2, 3].map((column) => cases.reduce((sum, row) => sum + row[column], 0)), 1e-3);
});

test("each instance and entry counts, at its own size", async (t) => {
  const scene = await newScene(t, [
    add("outer", "instances", { positions: [0, 0, 0, 100, 0, 0] }),
    add("inner", "instances", { matrices: [...scaling(1, 1, 1), ...scaling(1, 2, 3, [0, 10, 0]), ...scaling(-2, 2, 2)] }, { parent: "outer" }),
    add("cube", "box", {}, { parent: "inner" }),
    add("levels", "lod", { ranges: [1], scale: 10 }),
    link("cube", { parent: "levels" }),
    add("far", "sphere", { radius: 1000 }, { parent: "levels" }),
    add("loose", "group", { scale: 3 }, { parent: null }),
    link("cube", { parent: "loose" }),
  ]);
  const cases = [
    [undefined, 7, 2 * 52 + 600, 2 * 15 + 1000, [[-5, -5, -5], [101, 11, 5]]],
    ["cube", 7, 2 * 52 + 600, 2 * 15 + 1000, [[-5, -5, -5], [101, 11, 5]]],
    [["root", "outer[1]"], 3, 52, 15, [[99, -1, -1.5], [101, 11, 1.5]]],
    [["root", "outer", "inner[1]"], 2, 44, 12, [[-0.5, 9, -1.5], [100.5, 11, 1.5]]],
    [["root", "outer[1]", "inner[1]", "cube"], 1, 22, 6, [[99.5, 9, -1.5], [100.5, 11, 1.5]]],
    ["loose", 1, 54, 27, [[-1.5, -1.5, -1.5], [1.5, 1.5, 1.5]]],
  ];
  for (const [from, count, area, volume, bounds] of cases) {
    const stats = await scene.stats({ from });
    assertClose([stats.instances, stats.triangles, stats.area, stats.volume, stats.bounds], [count, 12 * count, area, volume, bounds], 1e-4, `${from}`);
  }
  await assert.rejects(scene.stats({ from: ["root", "outer[2]"] }), { kind: "not_found", field: "from" });
  await assert.rejects(scene.stats({ from: {} }), { kind: "invalid", field: "from" });
});

test("bounds are tight around turned entries", async (t) => {
  const [c, s] = [Math.SQRT1_2, Math.SQRT1_2];
  const matrices = Array.from({ length: 50 }, (_, i) => matrix([c, s, 0], [-s, c, 0], [0, 0, 1], [i, 0, 0])).flat();
  const scene = await newScene(t, [add("row", "instances", { matrices }), add("ball", "sphere", {}, { parent: "row" })]);

  assertClose((await scene.stats()).bounds, [[-1, -1, -1], [50, 1, 1]], 1e-5);
});
