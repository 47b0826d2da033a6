// Ambient occlusion, outlines and the grid.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, assertSamePicture, newScene, remove, set } from "../support/harness.js";
import { Random } from "../support/random.js";
import { BLACK, BLUE, FLAT, RED, SIDE, aboutY, assertColors, card, look, outputsOf, radians, toLinear, wall } from "./render-support.js";

const [SELECTED, HOVERED] = [[255, 160, 40], [140, 200, 255]];
const CLAY = [set("root", { shading: "phong", color: "white", ambient_occlusion: 1 }), add("sky", "light", { kind: "ambient" })];
// Two walls that meet square along x = 0, and open towards the camera.
const CORNER = [-1, 1].map((side) => wall({ rotation: aboutY(side * 45) }, `wall${side}`));

test("a right-angled crease keeps about half of the surrounding light, and open surfaces all of it", async (t) => {
  const scene = await newScene(t, [...CLAY, ...CORNER]);
  const across = async (settings) => {
    const picture = await look(scene, { width: 321, height: 321, samples: 4, ...settings });
    return [0, 8, 40, -40].map((x) => toLinear(picture.at(x, 0)[0] / 255));
  };
  const [crease, near, ...open] = await across();
  assertClose([crease], [0.5], 0.15);
  assert.ok(near > crease + 0.1 && near < 0.97, `${near}`);
  assert.deepEqual(open, [1, 1]);

  assert.deepEqual(await across({ samples: 1 }), [1, 1, 1, 1]);
  await scene.edit([set("root", { ambient_occlusion: 0.5 })]);
  assertClose([(await across())[0]], [(1 + crease) / 2], 0.01);
  // It dims only what comes from all sides, and is off by default without an environment.
  await scene.edit([set("root", { ambient_occlusion: null })]);
  assert.deepEqual(await across(), [1, 1, 1, 1]);
  await scene.edit([set("root", { ambient_occlusion: 1 }), set("sky", { kind: "directional" })]);
  assertClose(await across(), Array(4).fill(Math.SQRT1_2), 0.01);
});

test("a convex shape does not occlude itself, nor a wall far behind it", async (t) => {
  const scene = await newScene(t, [...CLAY, wall({ translation: [0, 0, -60] }), add("ball", "sphere", { radius: 15 }), add("box", "box", { size: [9, 9, 9], rotation: { euler: [30, 40, 0] }, translation: [24, 24, 0] })]);
  assert.equal((await look(scene, { width: 200, height: 200, samples: 4 })).count(([red]) => red < 254), 0);
});

test("outlines lie just outside their shapes, show through others, and are in no other output", async (t) => {
  const scene = await newScene(t, [
    add("pair", "group"),
    { ...card("left", { size: [11, 11], translation: [-15, 0, 0], color: "red" }), parent: "pair" },
    { ...card("right", { size: [11, 11], translation: [15, 0, 0], color: "red" }), parent: "pair" },
    card("screen", { size: [9, 30], translation: [20, 0, 5], color: "blue" }),
  ]);
  const settings = { selection: ["pair", "gone"], hover: ["root", "screen"] };
  assertColors(await look(scene, settings), [
    ...[[-20, 0, RED], [-21, 0, SELECTED], [-24, 0, BLACK], [-15, 6, SELECTED]],
    ...[[21, 0, SELECTED], [24, 0, BLUE], [25, 0, HOVERED], [20, -19, BLACK]],
  ]);
  const at = await outputsOf(scene, { ...settings, grid: true, background: "transparent", outputs: ["color", "id", "depth"] });
  assert.deepEqual([at(-21, 3).color, at(-21, 3).path, at(-21, 3).depth], [[...SELECTED, 255], undefined, Infinity]);

  const overrides = [{ id: "left", fields: { translation: [-15, 20, 0] } }, { id: "right", fields: { visible: false } }];
  assertColors(await look(scene, { selection: ["pair"], overrides }), [[-21, 20, SELECTED], [-21, 0, BLACK], [21, 0, BLUE]]);
  await assert.rejects(look(scene, { selection: "pair" }), { kind: "invalid", field: "selection" });
});

test("no background shows between an antialiased shape and its outline, which the picture's edge does not get", async (t) => {
  // It runs out of the picture to the left and right.
  const scene = await newScene(t, [card("band", { size: [200, 20], color: "red", rotation: { euler: [0, 0, 10] } })]);
  const picture = await look(scene, { selection: ["band"], samples: 4 });
  const fromMiddle = (x, y) => Math.abs((32 - y) * Math.cos(radians(10)) - (x - 32) * Math.sin(radians(10)));
  assert.equal(picture.count(([red], x, y) => fromMiddle(x, y) < 10 && red < 200), 0);
  assertColors(picture, [[-32, -6, RED], [32, 6, RED]]);
});

test("the grid has lines at multiples of its spacing, on a floor, under solids and behind glass", async (t) => {
  const grid = { spacing: 40, color: "white", opacity: 1, height: -3 };
  for (const far of [0, 4e6]) {
    const scene = await newScene(t, [
      set("root", { up: "z", translation: [far + 1010, 1005, 0] }),
      card("floor", { color: "black", translation: [0, 0, -3] }),
      card("lid", { size: [SIDE, 5], translation: [0, 20, 0], color: "blue" }),
      card("glass", { size: [SIDE, 5], translation: [0, -20, 0], color: "black", opacity: 0.5 }),
    ]);
    const camera = { ...FLAT.camera, position: [far + 1010, 1005, 100], target: [far + 1010, 1005, 0], up: [0, 1, 0] };
    const picture = await look(scene, { camera, grid, samples: 4 });
    const onLines = (values, at) => values.filter((value) => at(value)[0] > 40);
    const all = Array.from({ length: SIDE }, (_, i) => i - 32);
    assert.deepEqual([onLines(all, (x) => picture.at(x, 10)), onLines(all, (y) => picture.at(0, y))], [[-10, 30], [-5]]);
    assertColors(picture, [[30, 20, BLUE], [30, -20, picture.at(30, 10).map((level) => level / 2)]], 1);
    await assert.rejects(look(scene, { grid: { spacing: 0 } }), { kind: "invalid", field: "grid" });
  }
});

test("in perspective the grid's axes pass through the origin, and it ends at the horizon", async (t) => {
  const picture = await look(await newScene(t), { grid: true, camera: { position: [0, 2, 6.5], target: [0, 2, 0], fov: 90 } });
  const [[red, , blue], [xRed, , xBlue]] = [picture.at(0, -20), picture.at(17, -10)];
  assert.ok(blue > 2 * red && xRed > 2 * xBlue);
  assert.equal(picture.count(([r, g, b], x, y) => y <= 32 && r + g + b > 0), 0);
});

test("a view that is patched with creases, outlines and a grid settles on the render", async (t) => {
  const r = new Random(1);
  const ids = Array.from({ length: 12 }, (_, i) => `box${i}`);
  const place = () => ({ translation: [r.numbers(1, -9)[0], 0.5, r.numbers(1, -6)[0]] });
  const floor = add("floor", "box", { size: [30, 1, 30], translation: [0, -0.5, 0] });
  const scene = await newScene(t, [floor, ...ids.map((id) => add(id, "box", place()))]);
  const settings = { width: 403, height: 251, grid: true, camera: { position: [3, 12, 16], target: [0, 0, 0] } };
  const view = await scene.openView({ ...settings, codecs: ["png"] });
  await view.settled();
  for (let tag = 1; tag <= 6; tag++) {
    const { rev } = await scene.edit([tag === 4 ? remove(settings.selection[0]) : set(ids.at(-tag), place())]);
    Object.assign(settings, { selection: [ids[tag]], hover: tag % 2 ? ids[0] : null });
    await view.update({ selection: settings.selection, hover: settings.hover, tag });
    const { parts } = await view.settled({ rev, tag });
    assert.ok(parts.every(({ width, height }) => width * height < settings.width * settings.height));
    assertSamePicture(view.canvas, await scene.render(settings));
  }
});

test("shadows, creases, outlines and the grid have no seam between tiles", async (t) => {
  // All of it runs along X, so every column is the same, but for the noise in soft shadows.
  const scene = await newScene(t, [
    ...[...CLAY, set("root", { up: "z" }), set("sky", { intensity: 0.4 }), wall({ size: [9000, 200] })],
    add("rail", "box", { size: [9000, 10, 20], translation: [0, 8, 0] }),
    add("sun", "light", { intensity: 0.5, shadows: true, softness: 0, rotation: { euler: [-45, 0, 0] } }),
  ]);
  const camera = { ...FLAT.camera, position: [2500, -10, 100], target: [2500, 0, 0], height: 64 };
  const picture = await look(scene, { width: 2100, height: 64, samples: 4, camera, selection: ["rail"], grid: { spacing: 5000 } });
  // The seam is at x = 1050, and the pattern of the creases' samples repeats every 8 pixels.
  assert.equal(picture.count(([red], x, y) => Math.abs(x - 1050) < 20 && Math.abs(red - picture.rgb(x - 400, y)[0]) > 2), 0);
  assert.ok(new Set(Array.from({ length: 64 }, (_, y) => picture.rgb(1050, y).join())).size > 5);
});
