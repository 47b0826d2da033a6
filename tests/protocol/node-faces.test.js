// Disks, polygons, and what single faces carry.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, copy, newScene, remove, set } from "../support/harness.js";
import { times } from "../support/lists.js";
import { fieldsOf, hitAt, splice, under, warningsOf } from "./node-support.js";
import { BLACK, BLUE, GREEN, RED, SHADED, WHITE, aboutY, assertColors, levels, look } from "./render-support.js";
import { putImage, radians, toLinear } from "./render-support.js";

// A U, 25 wide and high, with a slot 15 wide and 20 deep. Its sides run between pixels' centres.
const U = [[0, 0], [25, 0], [25, 25], [20, 25], [20, 5], [5, 5], [5, 25], [0, 25]].map(([x, y]) => [x - 0.5, y - 0.5]);
const U_AREA = 25 * 25 - 15 * 20;

// A square, a triangle and a pentagon, around x = -20, 0 and 20.
const FACES = {
  positions: [
    [-25, -5], [-15, -5], [-15, 5], [-25, 5], [-5, -5], [5, -5], [0, 5], [15, -5], [25, -5], [25, 5], [20, 2],
    [15, 5],
  ].flatMap((p) => [...p, 0]),
  face_sizes: [4, 3, 5],
  shading: "unlit",
};
const material = (id, fields) => add(id, "material", fields, { parent: null });
const assertFaces = async (scene, colors, tolerance = 0) =>
  assertColors(await look(scene), colors.map((rgb, face) => [20 * face - 20, -2, rgb]), tolerance);

test("a disk is a regular polygon facing +Z, with a hole of inner_radius", async (t) => {
  const scene = await newScene(t, [add("disk", "disk", { radius: 20, slices: 64, shading: "unlit", color: "red" })]);
  const areaOf = (radius) => 32 * radius ** 2 * Math.sin(Math.PI / 32);
  for (const inner of [0, 10]) {
    await scene.edit([set("disk", { inner_radius: inner })]);
    const { area, volume, bounds } = await scene.stats();
    assertClose([area, volume, bounds], [areaOf(20) - areaOf(inner), 0, [[-20, -20, 0], [20, 20, 0]]], 1e-3);
    assertColors(await look(scene), [[6, 7, inner ? BLACK : RED], [8, 7, RED], [-14, 14, RED], [-15, 14, BLACK]]);
    assert.equal((await hitAt(scene, 6, 7))?.node, inner ? undefined : "disk");
    assertClose((await hitAt(scene, 8, 7)).normal, [0, 0, 1]);
  }
  for (const fields of [{ inner_radius: 20 }, { inner_radius: 0, radius: 0 }]) {
    await scene.edit([set("disk", fields)]);
    assert.equal((await scene.stats()).triangles, 0);
  }
});

test("a concave polygon is filled exactly, whichever corner is first and whichever way it turns", async (t) => {
  const scene = await newScene(t, [add("u", "mesh", {
    positions: U.flatMap((p) => [...p, 0]), face_sizes: [8], shading: "unlit", color: "red",
  })]);
  for (const first of U.keys()) {
    const clockwise = first % 2;
    const indices = times(8, (i) => (8 + first + (clockwise ? -i : i)) % 8);
    await scene.edit([set("u", { indices, cull: clockwise ? "front" : "back" })]);
    const { triangles, area } = await scene.stats();
    assertClose([triangles, area], [6, U_AREA]);
    assert.equal((await look(scene)).count(([red]) => red > 0), U_AREA);
    assert.equal(await hitAt(scene, 12, 15), null);
    const { face, vertex } = await hitAt(scene, 20, 23);
    assert.deepEqual([face, vertex], [0, 3]);
  }
});

test("a prism of polygons has its volume, at any slant", async (t) => {
  const positions = [0, 4].flatMap((z) => U.flatMap((p) => [...p, z]));
  const walls = times(8, (i) => [i, (i + 1) % 8, 8 + ((i + 1) % 8), 8 + i]);
  const faces = [times(8, (i) => 7 - i), times(8, (i) => 8 + i), ...walls];
  const fields = { positions, indices: faces.flat(), face_sizes: faces.map(({ length }) => length) };
  const scene = await newScene(t, [add("prism", "mesh", { ...fields, rotation: { euler: [20, 30, 40] } })]);
  const { area, volume } = await scene.stats();
  assertClose([area, volume], [2 * U_AREA + 4 * (4 * 25 + 2 * 20), 4 * U_AREA], 1e-3);
});

test("a polygon with no area, or a corner that is not a number, leaves the others their numbers", async (t) => {
  const scene = await newScene(t, [add("mesh", "mesh", { ...FACES, face_colors: [1, 0, 0, 0, 1, 0, 0, 0, 1] })]);
  await scene.edit([splice("mesh", "positions", 0, [null]), splice("mesh", "positions", 18, [0, -5, 0])]);
  await assertFaces(scene, [BLACK, BLACK, BLUE]);
  assert.equal((await hitAt(scene, 20)).face, 2);
  assertClose((await scene.stats()).area, 100 - 15);
});

test("face colours count polygons, and multiply the node's and the vertices'", async (t) => {
  const scene = await newScene(t, [add("mesh", "mesh", { ...FACES, face_colors: [1, 0, 0, 0, 1, 0, 0.8, 0.8, 1] })]);
  await assertFaces(scene, [RED, GREEN, [204, 204, 255]]);
  assert.deepEqual(
    await Promise.all([-24, -16, 0, 16, 24].map(async (x) => (await hitAt(scene, x)).face)), [0, 0, 1, 2, 2],
  );

  await scene.edit([set("mesh", { color: [1, 0.5, 1], colors: times(12, () => [0.6, 1, 1]).flat() })]);

  const mixed = levels([toLinear(0.8) * toLinear(0.6), toLinear(0.8) * toLinear(0.5), 1]);
  await assertFaces(scene, [[153, 0, 0], [0, 127.5, 0], mixed], SHADED);
});

test("faces that share vertices keep their own colours", async (t) => {
  const positions = [-9, -9, 0, 9, -9, 0, 9, 9, 0, -9, 9, 0];
  const fields = { positions, indices: [0, 1, 2, 0, 2, 3], face_colors: [1, 0, 0, 0, 0, 1], shading: "unlit" };
  const scene = await newScene(t, [add("mesh", "mesh", fields)]);
  assertColors(await look(scene), [[1, -1, RED], [-1, 1, BLUE]]);
  assert.equal((await hitAt(scene, -8, 7)).vertex, 3);
});

test("face materials apply after the mesh's own fields, in either form, and are weak", async (t) => {
  for (const face_materials of [["a", null, "b"], { materials: ["b", "a", null], indices: [1, 2, 0] }]) {
    const scene = await newScene(t, [
      ...[material("a", { color: "red" }), material("b", { color: "blue" })],
      add("mesh", "mesh", { ...FACES, color: "lime", face_materials }),
    ]);
    await assertFaces(scene, [RED, GREEN, BLUE]);
    assert.deepEqual((await fieldsOf(scene, "mesh")).face_materials, face_materials);
    const { instances, triangles, area } = await scene.stats();
    assertClose([instances, triangles, area], [1, 2 + 1 + 3, 100 + 50 + 85]);
    assert.equal((await hitAt(scene, 20)).face, 2);

    await scene.edit([set("a", { color: "white" }), remove("b")]);
    await assertFaces(scene, [WHITE, GREEN, GREEN]);
    assert.match(await warningsOf(scene, "mesh"), /'b' does not exist/);
    await scene.edit([material("b", { material: "a" })]);
    await assertFaces(scene, [WHITE, GREEN, WHITE]);
    await scene.edit([set("root", { color: "blue", override: true })]);
    await assertFaces(scene, [BLUE, BLUE, BLUE]);
  }
});

test("faces have their own textures, opacity, culling and draw style", async (t) => {
  const scene = await newScene(t);
  const texture = async (rows) => ({ asset: await putImage(scene, rows), filter: "nearest" });
  const uvs = times(12, (i) => [FACES.positions[3 * i] / 10 + 0.5, 0]).flat();
  await scene.edit([
    material("a", { texture: await texture([[RED, GREEN]]) }),
    material("b", { texture: await texture([[BLUE, WHITE]]) }),
    material("glass", { color: "red", opacity: 0.4 }),
    add("mesh", "mesh", { ...FACES, uvs, face_materials: ["a", "glass", "b"] }),
  ]);
  assertColors(await look(scene), [
    [-22, 0, RED], [-18, 0, GREEN], [0, 0, [102, 0, 0]], [18, 0, BLUE], [22, 0, WHITE],
  ], SHADED);

  await scene.edit([set("a", { cull: "front" }), set("b", { draw: "lines" })]);

  const { triangles, lines } = await scene.stats();
  assert.deepEqual([triangles, lines, await hitAt(scene, -20), await hitAt(scene, 20)], [3, 5, null, null]);
});

test("a copy's faces name the copies of materials that were copied with it", async (t) => {
  const scene = await newScene(t, [
    ...[material("outside", {}), add("part", "group")],
    ...under(
      "part", add("inside", "material"),
      add("mesh", "mesh", { ...FACES, face_materials: ["inside", null, "outside"] }),
    ),
    copy("part", { as: "twin" }),
  ]);
  assert.deepEqual((await fieldsOf(scene, "twin/mesh")).face_materials, ["twin/inside", null, "outside"]);
});

test("polygons are smooth across an edge within the crease angle, however they are cut up", async (t) => {
  // A roof, whose slopes meet at 40 degrees. The left one has a spare corner, and so more triangles.
  const drop = -Math.tan(radians(20));
  const positions = [0, -1, 0, 0, 1, 0, -1, 1, drop, -1, 0, drop, -1, -1, drop, 1, -1, drop, 1, 1, drop];
  const roof = {
    positions, indices: [0, 1, 2, 3, 4, 1, 0, 5, 6], face_sizes: [5, 4], scale: 30, shading: "phong",
    color: "white",
  };
  const scene = await newScene(t, [add("sun", "light", { rotation: aboutY(60) }), add("roof", "mesh", roof)]);
  // Beside the ridge, the normal leans 20 degrees towards the light, or else stands upright.
  const [sharp, smooth] = [40, 60].map((degrees) => levels(Math.cos(radians(degrees))));
  for (const face_materials of [null, [null, "other"]]) {
    for (const [crease_angle, color] of [[null, sharp], [39, sharp], [41, smooth], [180, smooth], [0, sharp]]) {
      await scene.edit([set("root", { crease_angle }), set("roof", { face_materials, translation: [-0.01, 0, 0] })]);
      assertColors(await look(scene), [[0, 9, color]], SHADED);
    }
  }
});
