// How OpenFlight models look, and what becomes of damaged ones.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assertClose, newScene, set } from "../support/harness.js";
import { BLACK, BLUE, GREEN, RED, WHITE, quarters } from "./import-fixtures.js";
import { assertRefused, assertWarnings, importModel } from "./import-support.js";
import * as f from "./openflight-fixtures.js";

const ORIGIN = [0, 0, 0];
const QUARTERS = [[0, 0.5, 0], [0.5, 0.5, 0], [0, 0, 0], [0.5, 0, 0]];
const FULL = 127; // the brightest intensity of a palette's colour

// Calling Y the file's up axis leaves the model unturned.
const load = (t, file, others = {}) => importModel(t, { "a.flt": file, ...others }, { main: "a.flt", up: "y" });
const meshesOf = (model) => model.nodes.filter(({ type }) => type === "mesh").map(({ fields }) => fields);
const textured = (path, options) =>
  f.flt((db) => db.square(ORIGIN, 1, { texture: 3, ...options }), [f.texture(3, path)]);
const halves = (a, b) => [...Array(8).fill(a), ...Array(8).fill(b)];
const inQuarters = ([a, b, c, d]) => halves(halves(a, b), halves(c, d));

// What is in the middle of the picture, from that far above (0.5, 0.5, 0).
async function seenFrom(model, distance) {
  const camera = { position: [0.5, 0.5, distance], target: [0.5, 0.5, 0], fov: 10 / distance };
  const picture = await model.scene.render({ width: 8, height: 8, camera, background: BLACK });
  return picture.rgb(4, 4);
}

test("Z is up, and names, comments and the hierarchy are kept", async (t) => {
  const file = f.flt((db) => [
    [f.group("tank"), f.longId("char d'assaut léger"), f.comment("@dis articulated_part 4096")],
    f.level(f.object("hull"), f.level(db.square([0, 0, 5]))),
  ]);
  const model = await importModel(t, { "TANK.FLT": file });
  assertClose(model.stats.bounds, [[0, 5, -1], [1, 5, 0]]);
  assert.deepEqual(model.nodes.map(({ type, fields, parents }) => [type, fields.name, ...parents]), [
    ["group", "db", "model"],
    ["group", "char d'assaut léger", "model/1"],
    ["group", "hull", "model/2"],
    ["mesh", "hull", "model/3"],
  ]);
  assert.equal(model.nodes[1].fields.meta.comment, "@dis articulated_part 4096");
});

test("colours come from the palette, the face or the vertices", async (t) => {
  const painted = (db, [x, y], color, options) =>
    db.face([[0, 0], [0.5, 0], [0.5, 0.5], [0, 0.5]].map(([u, v]) => ({ at: [x + u, y + v, 0], color })), options);
  const palette = [f.colorPalette(WHITE, RED, GREEN)];
  const faces = f.flt((db) => [
    painted(db, QUARTERS[0], BLUE, { color: 128 + FULL }),
    painted(db, QUARTERS[1], BLUE, { color: 256 + 64 }),
    painted(db, QUARTERS[2], BLUE, { color: [10, 20, 30] }),
    painted(db, QUARTERS[3], BLUE, { color: RED, bits: [1] }),
  ], palette);
  await (await load(t, faces)).assertQuarters([RED, [0, (255 * 64) / FULL, 0], [10, 20, 30], WHITE]);

  const corners = [[0.5, 0, 0], [1, 0, 0], [1, 0.5, 0], [0.5, 0.5, 0]];
  const vertices = f.flt((db) => [
    painted(db, QUARTERS[0], BLUE, { light: 1 }),
    painted(db, QUARTERS[1], 256 + FULL, { light: 1 }),
    painted(db, QUARTERS[2], -1, { light: 1, color: RED }),
    f.mesh(corners.map((at) => ({ at, color: [9, 99, 199] })), [[2, 1, [0, 1, 2, 3]]], { light: 1 }),
  ], palette);
  await (await load(t, vertices)).assertQuarters([BLUE, GREEN, RED, [9, 99, 199]]);
});

test("old versions have their own palettes", async (t) => {
  const square = (db, [x, y], options) =>
    [f.faceRecord(options, 48), db.vertexList([[x, y, 0], [x + 0.5, y, 0], [x + 0.5, y + 0.5, 0], [x, y + 0.5, 0]])];
  const colors = f.record(32, 532, { 10: ["u16", RED], [4 + 6 * 33]: ["u16", GREEN] });
  const image = f.record(64, 96, { 4: "lost.rgb", 84: ["i32", 2] });
  const thirteen = f.flt((db) => [
    square(db, QUARTERS[0], { color: 128 + FULL }),
    square(db, QUARTERS[1], { color: 0x1001 }),
    db.square(QUARTERS[2], 0.5, { texture: 2 }),
  ], [colors, image], { version: 13 });
  const model = await load(t, thirteen);
  await model.assertQuarters([RED, GREEN, WHITE, BLACK]);
  assertWarnings(model, [/'lost.rgb' is not among/]);

  const materials = f.record(66, 4 + 64 * 184, { [4 + 184 + 12]: ["f32", 0, 0.5, 1], [4 + 184 + 52]: ["f32", 1], [4 + 184 + 60]: "sky" });
  const fourteen = f.flt((db) => db.square(ORIGIN, 1, { material: 1, light: 2 }), [materials], { version: 1420 });
  const [{ color, meta }] = meshesOf(await load(t, fourteen));
  assert.deepEqual([color, meta.material], [[0, 0.5, 1], "sky"]);
});

test("light modes, materials, transparency and sides", async (t) => {
  const glass = f.material(5, "glass", { diffuse: [0.5, 1, 1], specular: [1, 1, 0], shininess: 20, alpha: 0.5 });
  const model = await load(t, f.flt((db) => [
    db.square(ORIGIN, 1, { light: 2, material: 5, color: [255, 255, 0], transparency: 0x8000, draw: 1 }),
    db.square(ORIGIN, 1, { light: 0, color: RED }),
    db.face([[0, 0, 0], [1, 0, 0], [0, 1, 0]], { light: 2 }),
    [f.object("ghost", { 12: ["u32", f.flags(3)], 18: ["u16", 0xc000] }), f.level(db.square(ORIGIN, 1, { light: 2 }))],
  ], [glass]));
  const [ghost, lit, unlit, flat] = meshesOf(model);
  assertClose([lit.color, lit.ambient, lit.specular, lit.emissive], [[0.5, 1, 0], [0.25, 0.25, 0], [1, 1, 0], [0, 0, 0.125]]);
  assertClose([lit.opacity, lit.shininess, ghost.opacity], [0.25, 20, 0.25], 1e-4);
  assert.deepEqual([lit.shading, lit.cull, lit.meta.material, "normals" in lit], ["phong", "none", "glass", true]);
  assert.deepEqual([unlit.shading, unlit.cull, ghost.shading], ["unlit", "back", "unlit"]);
  assert.deepEqual([flat.shading, flat.crease_angle, flat.normals], ["phong", 0, undefined]);
});

test("wireframes are lines, lights are points, and a concave face keeps its outline", async (t) => {
  const ell = [[2, 0, 0], [2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0], [0, 0, 0]];
  const model = await load(t, f.flt((db) => [
    [db.face(ell), db.face(ell, { draw: 2 }), db.face(ell, { draw: 3 }), db.face(ell.slice(0, 2))],
    [db.face(ell, { draw: 8 }), db.face(ell.slice(0, 1)), f.record(130, 28), db.vertexList(ell)],
  ]));
  const { triangles, lines, points } = model.stats;
  assert.deepEqual({ triangles, lines, points }, { triangles: 4, lines: 6 + 5 + 1, points: 6 + 1 + 6 });
  assertClose(model.stats.area, 3);
  assertWarnings(model, [/light points are plain points/]);
});

test("subfaces show on top of their faces, from any distance", async (t) => {
  // The smallest has a look of its own, and the order of drawing does not favour it.
  const model = await load(t, f.flt((db) => [
    db.square([9, 9, 0], 1, { draw: 1 }),
    db.square([-2, -2, 0], 5, { color: RED }),
    f.subfaces(db.square([-1, -1, 0], 3, { color: GREEN }), f.subfaces(db.square(ORIGIN, 1, { color: BLUE, draw: 1 }))),
  ]));
  for (const distance of [1, 100, 1000]) assert.deepEqual(await seenFrom(model, distance), BLUE);
  const heights = [];
  for (const x of [-1.5, -0.5, 0.5]) heights.push((await model.scene.raycast([x, 0.5, 1], [0, 0, -1])).position[2]);
  assert.ok(heights[0] < heights[1] && heights[1] < heights[2] && heights[2] < 0.002, `${heights}`);
});

test("each level of detail shows within its own range", async (t) => {
  const level = (db, color, ...range) => [f.lod("level", ...range), f.level(db.square(ORIGIN, 1, { color }))];
  const model = await load(t, f.flt((db) => [
    [level(db, GREEN, 10, 20), level(db, RED, 2, 10), level(db, BLUE, 30, 40)],
    level(db, WHITE, 0, 5, [0, 0, 100]),
  ]));
  assert.equal(model.stats.types.lod, 2);
  for (const [distance, color] of [[1, BLACK], [9, RED], [11, GREEN], [25, BLACK], [35, BLUE], [45, BLACK], [97, WHITE]]) {
    assert.deepEqual(await seenFrom(model, distance), color, `from ${distance}`);
  }
});

test("an animated group shows its children in turn", async (t) => {
  for (const [bits, colors] of [[[1], [RED, GREEN, BLUE, RED]], [[6], [BLUE, GREEN, RED, BLUE]], [[1, 2], [RED, GREEN, BLUE, GREEN]]]) {
    const model = await load(t, f.flt((db) => [
      f.group("flame", { 16: ["u32", f.flags(...bits)], 36: ["f32", 3] }),
      f.level([RED, GREEN, BLUE].map((color) => db.square(ORIGIN, 1, { color }))),
    ]));
    const { id } = model.nodes.find(({ type }) => type === "animation");
    for (const [second, color] of colors.entries()) {
      await model.scene.edit([set(id, { playing: false, time: second + 0.5 })]);
      assert.deepEqual(await seenFrom(model, 5), color, `flags ${bits} at ${second} s`);
    }
  }
});

test("terrain far from the origin keeps its detail", async (t) => {
  const corner = [4000000.123, 5000000.456, 3000000.789];
  const { stats } = await load(t, f.flt((db) => db.square(corner, 0.01)));
  assertClose(stats.bounds, [corner, [corner[0] + 0.01, corner[1] + 0.01, corner[2]]], 1e-6);
});

test("SGI textures of every kind are upright, however their path is written", async (t) => {
  const [colors, grey] = [[RED, GREEN, BLUE, WHITE], (level) => [level, level, level]];
  for (const [pixels, coding, expected, alphaMode] of [
    [colors, {}, colors],
    [colors, { runs: true, bytes: 2 }, colors],
    [[[...RED, 255], [...GREEN, 0], [...BLUE, 255], [...WHITE, 255]], { runs: true }, [RED, BLACK, BLUE, WHITE], "mask"],
    [[[10], [90], [170], [250]], { bytes: 2 }, [10, 90, 170, 250].map(grey)],
    [[[200, 255], [200, 128], [200, 0], [50, 255]], { runs: true }, [200, 100, 0, 50].map(grey), "blend"],
  ]) {
    const image = f.sgi(inQuarters(pixels), coding);
    const model = await load(t, textured("D:\\Models\\My Maps\\WALL.RGB"), { "maps/wall.rgb": image });
    await model.assertQuarters(expected);
    assert.equal(meshesOf(model)[0].alpha_mode, alphaMode);
    assertWarnings(model, []);
  }
});

test("a mesh has UVs in its pool, and a face's colour tints its texture unless told not to", async (t) => {
  const vertices = [[0, 0], [1, 0], [1, 1], [0, 1]].map((uv) => ({ at: [...uv, 0], uv, normal: [0, 0, 1] }));
  const mesh = f.flt(() => f.mesh(vertices, [[4, 2, [0, 1, 2, 3]]], { texture: 3 }), [f.texture(3, "a.png")]);
  const colors = [RED, GREEN, BLUE, WHITE];
  for (const [file, expected, others] of [
    [mesh, colors],
    [textured("a.png", { color: RED }), [RED, BLACK, BLACK, RED]],
    [textured("a.png", { color: RED, textureWhite: 1 }), colors],
    [textured("a.png", { color: RED }), colors, { "a.png.attr": f.attributes({ environment: 3 }) }],
  ]) {
    await (await load(t, file, { "a.png": quarters(), ...others })).assertQuarters(expected);
  }
});

test("an .attr file sets the wrapping and the filter", async (t) => {
  const attributes = f.attributes({ filter: 0, wrap: [1, 3, 4] });
  const model = await load(t, textured("a.png"), { "a.png": quarters(), "A.PNG.ATTR": attributes });
  const { wrap_u, wrap_v, filter } = meshesOf(model)[0].texture;
  assert.deepEqual([wrap_u, wrap_v, filter], ["clamp", "mirror", "nearest"]);
});

test("an external file takes its parent's palettes unless it overrides them", async (t) => {
  const palettes = (color, diffuse) => [f.colorPalette(color), f.material(0, "paint", { diffuse })];
  const part = f.flt((db) => db.square(ORIGIN, 0.5, { color: FULL, material: 0, light: 2 }), palettes([255, 255, 0], [1, 0, 1]));
  const overrides = [f.flags(0, 1), f.flags(0), f.flags(1), 0];
  const main = f.flt(() => overrides.map((own, i) => [f.external("..\\PARTS\\Part.flt", own), f.moved(...QUARTERS[i])]), palettes([0, 255, 255], [1, 1, 1]));
  const colors = meshesOf(await load(t, main, { "parts/part.flt": part })).map(({ color }) => color);
  assert.deepEqual(colors, [[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 1, 1]]);
});

test("a reference may name one node, or an instance that is defined later", async (t) => {
  const library = f.flt((db) => ["oak", "elm"].map((name, i) => [f.object(name), f.level(db.square([0, 0, i]))]));
  const main = f.flt((db) => [f.external("trees.flt<elm>"), f.instance(1), f.moved(0, 0, 4), f.definition(1), f.level(db.square())]);
  const { stats } = await load(t, main, { "trees.flt": library });
  assert.deepEqual([stats.triangles, stats.bounds], [4, [[0, 0, 1], [1, 1, 4]]]);
});

test("what cannot be followed or kept is named, and the rest loads", async (t) => {
  const main = f.flt((db) => [
    [f.record(101, 64), f.record(999, 8)],
    [f.external("gone.flt"), f.external("junk.flt"), f.external("b.flt"), f.external("b.flt<nobody>")],
    [f.instance(8), f.definition(9), f.level(f.instance(9)), f.instance(9)],
    db.square(ORIGIN, 1, { texture: 1, material: 4, billboard: 2 }),
    db.square(ORIGIN, 1, { texture: 2 }, f.moved(NaN, 0, 0)),
    [f.faceRecord(), f.level(f.record(72, 16, { 4: ["u32", 8, 9, 1e9] }))],
    [f.record(21, 24), f.group("private"), f.level(db.square()), f.record(22, 24)],
  ], [f.texture(1, "gone.rgb"), f.texture(2, "short.rgb")]);
  const model = await load(t, main, {
    "b.flt": f.flt((db) => [db.square(), f.external("a.flt")]),
    "junk.flt": "<html>",
    "short.rgb": f.sgi(inQuarters([RED, RED, RED, RED]), { runs: true }).subarray(0, -3),
  });
  assert.equal(model.stats.triangles, 6);
  assertWarnings(model, [
    /light sources are left out/,
    /unknown opcode 999/,
    /'gone.flt' is not among the supplied files/,
    /'junk.flt' is left out: .* OpenFlight header/,
    /in 'b.flt', the external reference 'a.flt' .* contain itself/,
    /'b.flt' has no node 'nobody'/,
    /instance 8 .* not defined/,
    /instance 9 .* contain itself/,
    /lacks the material 4/,
    /'gone.rgb' is not among the supplied files/,
    /billboards/,
    /transforms that are not numbers/,
    /'short.rgb' is left out: .* cut short/,
    /faces whose vertices it lacks/,
  ]);
});

test("padding and a last pop in the wrong byte order do no harm", async (t) => {
  const file = f.flt((db) => db.square());
  for (const bytes of [[file, Buffer.alloc(301)], [file.subarray(0, -4), Buffer.of(11, 0, 4, 0)]]) {
    const model = await load(t, Buffer.concat(bytes));
    assert.equal(model.stats.triangles, 2);
    assertWarnings(model, []);
  }
});

test("a file of another kind, or without end, is refused", async (t) => {
  const refuses = (bytes, kind, message) => assertRefused(t, { "a.flt": bytes }, kind, message);
  await refuses(quarters(), "invalid", /does not start with an OpenFlight header/);
  await refuses(f.flt(() => Buffer.of(0, 2, 0, 0), []), "invalid", /record at byte 336 has a length of 0/);
  await refuses(f.flt(() => Array(5000).fill([f.group("deep"), f.PUSH])), "limit", /more than 1000 deep/);
  const doubling = (i) => [f.definition(i + 1), f.level(f.instance(i), f.instance(i))];
  const billions = f.flt((db) => [f.definition(0), f.level(db.square()), [...Array(40).keys()].map(doubling), f.instance(40)]);
  await refuses(billions, "limit", /paths/);
});

test("a file that is cut short anywhere is an error, or gives the faces that it still has", async (t) => {
  const whole = f.flt((db) => [
    f.mesh([[0, 0, 0], [1, 0, 0], [0, 1, 0]], [[1, 1, [0, 1, 2]]]),
    [f.switched("s", 0, [[1]]), f.moved(1, 2, 3), f.level(f.lod("l", 0, 9), f.level(db.face([[0, 0, 0], [1, 0, 0], [0, 1, 0]])))],
  ], []);
  await assertRefused(t, { "a.flt": whole.subarray(0, -1) }, "invalid", /cut short, in the OpenFlight record at byte/);
  assertWarnings(await load(t, whole.subarray(0, -4)), [/may be cut short/]);

  // As external references, they are all read by one import. A cut just after the zero that starts
  // an opcode looks like padding.
  let [expected, complete] = [0, 0];
  for (let at = 0; at < whole.length; at += whole.readUInt16BE(at + 2)) {
    expected += 2 * complete;
    complete += [72, 86].includes(whole.readUInt16BE(at));
  }
  const scene = await newScene(t);
  const files = {};
  for (let first = 1; first < whole.length; first += 100) {
    const sizes = Array.from({ length: Math.min(100, whole.length - first) }, (_, i) => first + i);
    await Promise.all(sizes.map(async (size) => (files[`${size}.flt`] = await scene.put(whole.subarray(0, size)))));
  }
  files["all.flt"] = await scene.put(f.flt(() => Object.keys(files).map((name) => f.external(name))));
  await scene.call("scene.import", { files, main: "all.flt" });
  assert.equal((await scene.stats()).triangles, expected);
});
