// The caps that section planes leave, against the areas that geometry gives.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { add, assertClose, newScene } from "../support/harness.js";
import { MODELS_FOLDER, NEEDS_MODELS } from "../support/model-files.js";
import { dot, minus, unit } from "../support/projection.js";
import { BLACK, BLUE, GREEN, RED, putImage } from "./render-support.js";
import { PLAN, assertArea, below, capAreas, cube, insideOut, meshOf, pixelOf, prism, square, survey, total } from "./section-support.js";

const UNLIT = { id: "root", fields: { shading: "unlit", alpha_mode: "opaque", override: true } };
const mesh = (id, faces, fields = {}, keys = {}) => add(id, "mesh", { ...meshOf(faces), ...fields }, keys);
const areasOf = async (t, ops, z = 0) => capAreas(await newScene(t, ops), z);

test("a primitive's cap has the area of its section, and is its shape in every output", async (t) => {
  const scene = await newScene(t, [
    add("ball", "sphere", { radius: 2.5, slices: 96, stacks: 48, translation: [-3, 3, 0], label: 7 }),
    add("box", "box", { size: [4, 2, 6], translation: [3, 3, 0] }),
    add("cone", "cone", { radius: 4, height: 8, slices: 96, rotation: { axis: [1, 0, 0], degrees: 90 }, translation: [0, -2, 0] }),
  ]);
  const seen = await survey(scene, { clip: [below(1.5)] });
  const areas = seen.areas(48.5);
  assertArea(areas.ball, Math.PI * (2.5 ** 2 - 1.5 ** 2), "ball");
  assertArea(areas.cone, Math.PI * 1.25 ** 2, "cone");
  assert.equal(areas.box, 8);
  const { name, label, normal } = seen.at(...pixelOf(-2, 3));
  assert.deepEqual([name, label], ["ball", 7]);
  assertClose(normal, [0, 0, 1], 1e-4);
});

test("hollow and concave solids, however their triangles are wound or joined", async (t) => {
  const comb = [[-5, -3], [5, -3], [5, 3], [3, 3], [3, -1], [1, -1], [1, 3], [-1, 3], [-1, -1], [-3, -1], [-3, 3], [-5, 3]];
  const hollow = [...cube(4), ...insideOut(cube(2))];
  const jitter = (faces) => faces.map((face, i) => face.map((corner) => corner.map((c) => c + 2e-5 * Math.sin(i + c))));
  const [front, ...others] = cube(3);
  const halves = [-3, 0].map((x) => front.map(([cx, y, z]) => [cx < 0 ? x : x + 3, y, z]));
  const cases = {
    concave: [prism(comb, -1, 1), 60 - 16],
    hollow: [hollow, 64 - 16],
    "a ball in the hollow": [[...hollow, ...cube(1)], 64 - 16 + 4],
    "inside out": [insideOut(hollow), 64 - 16],
    "one face flipped": [[...insideOut([front]), ...others], 36],
    "corners that nearly meet": [jitter(hollow), 64 - 16],
    "a T-junction": [[...halves, ...others], 36],
    overlapping: [[...cube(2, -1), ...cube(2, 1)], 24],
    "sharing a face": [[...cube(2, -2), ...cube(2, 2)], 32],
    "beside an open tube": [[...cube(2, -3), ...cube(2, 3).slice(0, 4)], 16],
  };
  for (const [name, [faces, area]] of Object.entries(cases)) {
    assert.deepEqual(await areasOf(t, [mesh("it", faces)]), { it: area }, name);
    // Across the other way, the cut passes over the T-junction's crack.
    if (name === "a T-junction") assert.deepEqual(await areasOf(t, [mesh("it", faces, { rotation: { axis: [0, 1, 0], degrees: 90 } })], 1), { it: area });
  }
});

test("an open surface, a room and a plane without caps show back faces", async (t) => {
  const upright = { rotation: { axis: [1, 0, 0], degrees: 90 } };
  assert.deepEqual(await areasOf(t, [add("tube", "cylinder", { caps: false, height: 40, ...upright })]), {});
  for (const [op, cap] of [
    [mesh("it", cube(2).slice(0, 5), { cull: "back" }), true],
    [mesh("it", insideOut(cube(2)), { cull: "back" }), true],
    [add("it", "box", { size: [4, 4, 4], cull: "front" }), true],
    [add("it", "box", { size: [4, 4, 4] }), false],
  ]) {
    const seen = await survey(await newScene(t, [op]), { clip: [below(0, cap)] });
    assert.deepEqual([seen.areas(50), seen.areas(52)], [{}, { it: 16 }]);
    assertClose(seen.at(...pixelOf(0, 0)).normal, [0, 0, 1], 1e-4);
  }
});

test("a solid that is split over meshes or materials is capped as the one with most of it", async (t) => {
  const faces = prism(square(2), -3, 3);
  const split = [mesh("walls", faces.slice(0, 4)), mesh("floor", [faces[4]]), mesh("lid", [faces[5]])];
  assert.deepEqual(await areasOf(t, split), { walls: 16 });
  assert.deepEqual(await areasOf(t, split.slice(0, 2)), {});
  assert.deepEqual(await areasOf(t, [split[0], mesh("twin", faces.slice(0, 4))]), {});
  const apart = [...cube(4), ...insideOut(cube(2))].map((face, i) => mesh(`face${i}`, [face]));
  assert.equal(total(await areasOf(t, apart)), 48);
  const surveyed = faces.map((face, i) => mesh(`face${i}`, [face.map(([x, y, z]) => [x + 4e6, y, z])], { translation: [-4e6, 0, 0] }));
  assert.equal(total(await areasOf(t, surveyed)), 16);

  const paints = ["red", "blue"].map((color) => add(color, "material", { color, shading: "unlit" }, { parent: null }));
  const face_materials = { materials: ["red", "blue"], indices: [0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0] };
  const scene = await newScene(t, [...paints, mesh("it", [...cube(2, -3), ...insideOut(cube(1, -3)), ...cube(2, 3)], { face_materials })]);
  assert.deepEqual(await capAreas(scene), { it: 12 + 16 });
  const picture = await scene.render({ ...PLAN, clip: [below(0)] });
  assert.deepEqual([picture.rgb(...pixelOf(-4.5, 0)), picture.rgb(...pixelOf(3, 0))], [RED, BLUE]);
});

test("instances, mirrors, shears and levels of detail", async (t) => {
  const scene = await newScene(t, [
    add("row", "instances", { positions: [-4, 4, 0, -1, 4, 0.5, 2, 4, 5, 5, 4, -5] }),
    add("box", "box", { size: [2, 2, 2] }, { parent: "row" }),
    add("mirrored", "box", { scale: [-3, 2, 1], translation: [-4, 0, 0] }),
    add("sheared", "box", { matrix: [2, 0, 0, 0, 0, 2, 0, 0, 2, 0, 2, 0, 0, 0, 0, 1] }),
    add("lod", "lod", { ranges: [10], translation: [0, -4, 0] }),
    add("near", "box", { size: [3, 3, 3] }, { parent: "lod" }),
    add("far", "box", { size: [2, 1, 2] }, { parent: "lod" }),
    add("pair", "instances", { positions: [4, 0, 0, 4, -4, 0.5] }),
    mesh("walls", cube(1).slice(0, 4), {}, { parent: "pair" }),
    mesh("ends", cube(1).slice(4), {}, { parent: "pair" }),
  ]);
  assert.deepEqual(await capAreas(scene), {
    ...{ "row[0]/box": 4, "row[1]/box": 4, mirrored: 6, sheared: 4, "lod/far": 2 },
    ...{ "pair[0]/walls": 4, "pair[1]/walls": 4 },
  });
});

test("of touching and nested parts, each shows its own cap and is picked there", async (t) => {
  const sizes = { outer: 8, middle: 4, core: 2 };
  const scene = await newScene(t, [
    ...Object.entries(sizes).map(([id, side]) => add(id, "box", { size: [side, side, side], color: [side / 8, 0, 0] })),
    add("beside", "box", { size: [2, 8, 8], translation: [5, 0, 0] }),
  ]);
  assert.deepEqual(await capAreas(scene), { outer: 48, middle: 12, core: 4, beside: 16 });

  const slant = { clip: [{ plane: [0.1, -0.05, -1, 0.03] }], camera: { position: [9, 5, 14], target: [0, 0, 0] } };
  const [seen, view] = await Promise.all([survey(scene, slant), scene.openView({ ...PLAN, samples: undefined, ...slant })]);
  const met = new Set();
  for (let x = 41; x < 90; x += 2) {
    const { node, position } = await view.pick(x, 59);
    const reach = 2 * Math.max(...position.map(Math.abs));
    const expected = reach < 2 ? "core" : reach < 4 ? "middle" : reach < 8 ? "outer" : "beside";
    assert.deepEqual([node, seen.at(x, 59).name], [expected, expected], `column ${x}`);
    met.add(node);
  }
  assert.ok(met.size >= 3);

  // The walls between them end in the plane, and must show at no sample.
  const smooth = await scene.render({ ...PLAN, samples: 4, ...slant, clip: [{ ...slant.clip[0], cap: "lime" }], overrides: [UNLIT] });
  assert.equal(smooth.count(([, g], x, y) => g < 255 && x > 45 && x < 88 && Math.abs(y - 62) < 12), 0);
});

test("a plane in a face, or through vertices", async (t) => {
  const box = await newScene(t, [add("box", "box", { size: [4, 4, 0.2], color: "red", shading: "unlit" })]);
  const middle = async (scene, clip, x = 0) => (await scene.render({ ...PLAN, clip })).rgb(...pixelOf(x, 0));
  assert.deepEqual([await middle(box, [below(0.1, "blue")]), await middle(box, [below(-0.1, "blue")])], [RED, BLACK]);
  assert.deepEqual(await areasOf(t, [add("sheet", "plane", { size: [3, 3], translation: [0, 0, 0.1] })], 0.1), { sheet: 9 });

  // A step whose tread lies in the plane: that stays itself, and the riser is capped.
  const step = prism([[-4, -2], [4, -2], [4, 0.1], [0, 0.1], [0, 2], [-4, 2]], -3, 3);
  const stairs = await newScene(t, [mesh("step", step, { rotation: { axis: [1, 0, 0], degrees: 90 }, color: "red", shading: "unlit" })]);
  const picture = await stairs.render({ ...PLAN, clip: [below(0.1, "blue")] });
  assert.deepEqual([RED, BLUE].map((color) => picture.count((rgba) => color.every((c, i) => c === rgba[i]))), [2400, 2400]);

  assertArea((await areasOf(t, [add("ball", "sphere", { radius: 4, slices: 64, stacks: 32 })])).ball, 16 * Math.PI);
  const diamond = add("box", "box", { size: [4, 6, 4], rotation: { axis: [0, 1, 0], degrees: 45 } });
  assertArea((await areasOf(t, [diamond])).box, 24 * Math.SQRT2);
});

test("a cap has its shape's colour, or the plane's", async (t) => {
  const scene = await newScene(t);
  const [unlit, size] = [{ shading: "unlit" }, [2, 2, 2]];
  await scene.edit([
    add("textured", "box", { ...unlit, size, texture: await putImage(scene, [[GREEN]]), translation: [-4, 0, 0] }),
    mesh("faces", cube(1), { ...unlit, face_colors: Array(6).fill([0, 0, 1]).flat() }),
    add("tinted", "instances", { positions: [4, 0, 0], colors: [1, 0, 0] }),
    add("box", "box", { ...unlit, size }, { parent: "tinted" }),
  ]);
  const colors = async (cap) => {
    const picture = await scene.render({ ...PLAN, clip: [below(0, cap)] });
    return [-4, 0, 4].map((x) => picture.rgb(...pixelOf(x, 0)));
  };
  assert.deepEqual(await colors(true), [GREEN, BLUE, RED]);
  for (const cap of ["Orange", "#FFA500", [1, 165 / 255, 0]]) assert.deepEqual(await colors(cap), Array(3).fill([255, 165, 0]));
});

for (const file of ["gltf/frc6328_manta_assembly.glb", "stl/lds.stl"]) {
  test(`the caps of ${file} add up to its volume`, NEEDS_MODELS, async (t) => {
    const SLICES = 24;
    const scene = await newScene(t);
    await scene.call("scene.import", { files: { [file]: await scene.put(readFileSync(`${MODELS_FOLDER}/${file}`)) } });
    const { bounds, volume } = await scene.stats();
    const target = bounds[0].map((low, i) => (low + bounds[1][i]) / 2);
    const span = Math.hypot(...minus(...bounds));
    // Aslant, so that no slice or pixel lines up with a plate.
    const back = unit([0.5, 0.62, 0.71]);
    const camera = { target, position: target.map((c, i) => c + span * back[i]), projection: "orthographic", height: span };
    let pixels = 0;
    for (let slice = 0; slice < SLICES; slice++) {
      const plane = [...back.map((c) => -c), dot(back, target) + span * 0.8 * ((slice + 0.5) / SLICES - 0.5)];
      const picture = await scene.render({ ...PLAN, width: 200, height: 200, camera, clip: [{ plane, cap: "lime" }], overrides: [UNLIT] });
      pixels += picture.count(([r, g, b]) => r === 0 && g === 255 && b === 0);
    }
    assertClose((pixels * (span / 200) ** 2 * span * 0.8) / SLICES / volume, 1, 0.06);
  });
}
