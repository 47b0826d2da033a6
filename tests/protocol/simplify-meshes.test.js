// What scene.simplify does to surfaces.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, assertSamePicture, newScene } from "../support/harness.js";
import { dot, unit } from "../support/projection.js";
import { BLUE, RED, assertColors, look, putImage } from "./render-support.js";
import { assertShare, globe, hitsAround, middleOf, normalOf, positionsOf, sheet } from "./simplify-support.js";

const GLOBE = globe();
const SOUP = { positions: positionsOf(GLOBE) };
const simplify = (scene, params) => scene.call("scene.simplify", { id: "it", as: "less", replace: true, ...params });
const deepest = (hits, radius = 1) => Math.max(...hits.map(({ position }) => radius - Math.hypot(...position)));

const BALLS = {
  "a sphere": ["sphere", {}],
  "a soup of triangles": ["mesh", SOUP],
  "a flat-shaded mesh": ["mesh", { ...SOUP, normals: GLOBE.flatMap((t) => t.flatMap(() => normalOf(t))) }],
  "a mesh with a UV seam": ["mesh", { ...SOUP, uvs: GLOBE.flat().flatMap(([, uv]) => uv) }],
  "a mesh with a seam at every edge": ["mesh", { ...SOUP, uvs: GLOBE.flat().flatMap((_, i) => [i / 1e4, i % 2]) }],
  "a colour for each face": ["mesh", { ...SOUP, face_colors: GLOBE.flatMap((_, i) => [(i % 251) / 251, (i % 7) / 7, 0]) }],
};

for (const [name, [type, fields]] of Object.entries(BALLS)) {
  test(`${name} comes down to the ratio, closed, round, and within the error reported`, async (t) => {
    const scene = await newScene(t, [add("it", type, fields)]);

    const { levels: [level] } = await simplify(scene, { ratio: 0.1 });

    const [stats, hits] = [await scene.stats(), await hitsAround(scene)];
    assertShare(stats.triangles, GLOBE.length, 0.1);
    assert.equal(level.triangles, stats.triangles);
    assertClose(stats.volume, (4 / 3) * Math.PI, 0.45);
    // The original's own facets lie up to 0.005 inside the sphere.
    assert.ok(deepest(hits) <= level.error + 0.005 && level.error < 0.1, `${deepest(hits)}, ${level.error}`);
    assert.ok(level.error < 2 * deepest(hits));
    assert.ok(hits.every((hit) => dot(hit.normal, unit(hit.position)) > 0.85));
  });
}

test("a mesh whose every face is doubled still comes down", async (t) => {
  const scene = await newScene(t, [add("it", "mesh", { positions: positionsOf([...GLOBE, ...GLOBE.map((t) => [...t].reverse())]) })]);

  const { levels: [level] } = await simplify(scene, { ratio: 0.1 });

  assert.ok(level.triangles <= GLOBE.length * 0.21);
  assert.ok(deepest(await hitsAround(scene)) < 0.2);
});

test("error is a distance in the node's own units, however what is below it is sized", async (t) => {
  const fine = { slices: 96, stacks: 48 };
  const balls = [
    [add("it", "sphere", { ...fine, radius: 10 })],
    [add("it", "group"), add("ball", "sphere", { ...fine, radius: 2, scale: 5 }, { parent: "it" })],
    [add("it", "group"), add("by", "transform", { scale: 10 }, { parent: "it" }), add("ball", "sphere", fine, { parent: "it" })],
    [add("it", "instances", { matrices: [10, 0, 0, 0, 0, 10, 0, 0, 0, 0, 10, 0, 0, 0, 0, 1] }), add("ball", "sphere", fine, { parent: "it" })],
  ];
  for (const ops of balls) {
    ops[0].fields.scale = 3;
    const scene = await newScene(t, ops);

    const { levels: [level] } = await simplify(scene, { error: 0.2 });

    const depth = deepest(await hitsAround(scene), 30) / 3;
    assert.ok(depth <= 0.21 && depth > 0.05 && level.error <= 0.2, `${depth}, ${level.error}`);
    assert.ok(level.triangles < 1500);
  }
});

test("a long thin cylinder's error is that of its radius, not of its length", async (t) => {
  const scene = await newScene(t, [add("it", "cylinder", { radius: 1, height: 1000, slices: 256 })]);

  const { levels: [level] } = await simplify(scene, { error: 0.05 });

  assert.ok(level.triangles < 400, `${level.triangles}`);
  assertClose((await scene.stats()).bounds, [[-1, -500, -1], [1, 500, 1]], 0.05);
});

test("flat polygons lose their triangles and none of their area, and a spike outlasts an error under its height", async (t) => {
  const spike = (x, y) => (x === 0 && y === 0 ? 0.3 : 0);
  const scene = await newScene(t, [add("it", "mesh", sheet(40, 40)), add("spiked", "mesh", sheet(40, 40, spike))]);

  const flat = await simplify(scene, { error: 0.001 });
  const spiked = await simplify(scene, { id: "spiked", as: "spike", error: 0.2 });

  assert.ok(flat.levels[0].triangles <= 4 && spiked.levels[0].triangles < 200);
  assertClose((await scene.stats({ from: "less" })).area, 1600, 1e-3);
  assertClose((await scene.stats({ from: "spike" })).bounds[1][2], 0.3);
  assert.equal((await scene.get("less")).fields.face_sizes, undefined);
});

test("borders between colours, opacities, materials and parts of a texture stay where they are", async (t) => {
  const grid = sheet(20, 60);
  const left = grid.face_sizes.map((_, face) => face % 20 < 7);
  const apart = { positions: grid.indices.flatMap((i) => grid.positions.slice(i * 3, i * 3 + 3)), face_sizes: grid.face_sizes };
  const perCorner = (value) => left.flatMap((is) => Array(4).fill(value(is)).flat());
  const rgb = (is) => (is ? [1, 0, 0] : [0, 0, 1]);
  const paints = [add("red", "material", { color: "red" }, { parent: null }), add("blue", "material", { color: "blue" }, { parent: null })];
  const scene = await newScene(t, paints);
  const texture = { asset: await putImage(scene, [[RED, BLUE]]), filter: "nearest" };
  const ways = [
    { ...grid, face_colors: left.flatMap(rgb) },
    { ...grid, face_materials: left.map((is) => (is ? "red" : "blue")) },
    { ...apart, colors: perCorner(rgb) },
    { ...apart, uvs: perCorner((is) => [is ? 0.25 : 0.75, 0.5]), texture },
    { ...apart, uvs: perCorner(() => [0, 0]), uvs2: perCorner((is) => [is ? 0.25 : 0.75, 0.5]), texture: { ...texture, uv_set: 1 } },
    { ...apart, color: "red", opacities: perCorner((is) => [is ? 1 : 0]) },
  ];
  for (const [i, fields] of ways.entries()) {
    await scene.edit([add("it", "mesh", { ...fields, shading: "unlit" }, { replace: true })]);
    const view = { width: 64, height: 64, background: fields.opacities ? "blue" : "black" };
    const before = await look(scene, { root: "it", ...view });

    const { id, levels } = await simplify(scene, { ratio: 0.02, as: `way-${i}` });

    assert.ok(levels[0].triangles <= 16);
    assertColors(before, [[-11, 0, RED], [-7, 0, BLUE]]);
    assertSamePicture(await look(scene, { root: id, ...view }), before);
  }
});

test("where seams must go, each triangle takes its look from what lay under it", async (t) => {
  // North and south have their own halves of the texture and their own reds; all else is noise.
  const north = (triangle) => middleOf(triangle)[1] > 0;
  const uvs = GLOBE.flatMap((triangle, i) => triangle.flatMap(() => [(north(triangle) ? 0.1 : 0.8) + i / 1e5, i / 3000]));
  const face_colors = GLOBE.flatMap((triangle, i) => [north(triangle) ? 1 : 0, (i % 199) / 199, 0]);
  const scene = await newScene(t, [add("it", "mesh", { ...SOUP, uvs, face_colors, scale: 30, shading: "unlit" })]);

  await simplify(scene, { ratio: 0.1 });

  for (const { position, uv } of await hitsAround(scene)) {
    assert.ok(uv[0] < 0.13 || uv[0] > 0.79, `${uv} is between the halves`);
    assert.ok(Math.abs(position[1]) < 9 || uv[0] < 0.5 === position[1] > 0);
  }
  const picture = await look(scene);
  assert.deepEqual([picture.at(0, 15)[0], picture.at(0, -15)[0]], [255, 0]);
});

test("UVs, smooth normals and creases stay with the surface", async (t) => {
  const scene = await newScene(t, [add("it", "sphere"), add("can", "cylinder", { slices: 128, translation: [500, 0, 0] })]);

  await simplify(scene, { ratio: 0.2 });
  await simplify(scene, { id: "can", as: "tin", ratio: 0.25 });

  for (const { position, normal, uv } of await hitsAround(scene)) {
    assert.ok(dot(normal, unit(position)) > 0.998);
    assertClose(uv[1], Math.acos(unit(position)[1]) / Math.PI, 0.04);
  }
  assertClose((await scene.raycast([500, 9, 0.9], [0, -1, 0])).normal, [0, 1, 0]);
  assertClose((await scene.raycast([500, 0.95, 9], [0, 0, -1])).normal, [0, 0, 1], 0.02);
  assert.equal(await scene.raycast([0, 0, 0], [0, 0, 1]), null, "a solid hides its inside");
});

test("a ratio is of the whole, and is taken from where it is missed least", async (t) => {
  const parts = [add("floor", "box", { size: [9, 1, 9] }), add("large", "sphere"), add("tiny", "sphere", { radius: 0.02, slices: 49 })];
  const scene = await newScene(t, [add("it", "group"), ...parts.map((op) => ({ ...op, parent: "it" }))]);
  const before = await scene.stats();

  await simplify(scene, { ratio: 0.2 });

  assertShare((await scene.stats()).triangles, before.triangles, 0.2);
  assert.equal((await scene.get("less/floor")).type, "box");
  const [large, tiny] = await Promise.all(["large", "tiny"].map((id) => scene.stats({ from: `less/${id}` })));
  assert.ok(large.triangles > 5 * tiny.triangles && tiny.triangles > 0);
});

test("surveyed coordinates keep their precision, and missing points are left out", async (t) => {
  const fields = sheet(20, 2, () => 0.001);
  fields.positions = fields.positions.map((value, i) => (i < 3 ? null : value + 5e6));
  const scene = await newScene(t, [add("it", "mesh", fields)]);

  const { levels } = await simplify(scene, { ratio: 0.05 });

  assert.ok(levels[0].triangles <= 42);
  assertClose((await scene.stats()).bounds, [[5e6 - 1, 5e6 - 1, 5e6 + 0.001], [5e6 + 1, 5e6 + 1, 5e6 + 0.001]], 1e-6);
});

test("shapes with nothing to lose are copied, and none is taken down to nothing", async (t) => {
  const shapes = [
    ["mesh", {}], ["mesh", { positions: Array(90).fill(1) }], ["mesh", { positions: Array(9).fill(null) }],
    ["plane", {}], ["box", {}], ["sphere", { radius: 0 }], ["sphere", { scale: [1, 0, 1] }], ["cone", { radius: 1e17 }], ["disk", {}],
  ];
  const scene = await newScene(t, shapes.map(([type, fields], i) => add(`s${i}`, type, fields)));
  for (const i of shapes.keys()) {
    const { triangles } = await scene.stats({ from: `s${i}` });
    for (const goal of [{ ratio: 1e-9 }, { error: 1e18 }, { error: 1e-300 }, { ratio: 1 }]) {
      const { id } = await scene.call("scene.simplify", { id: `s${i}`, ...goal });
      const left = (await scene.stats({ from: id })).triangles;
      assert.ok(left <= triangles && left > 0 === triangles > 0 && (goal.ratio !== 1 || left === triangles), `s${i}: ${left}`);
    }
  }
});
