import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, assertSamePicture, newScene, set } from "../support/harness.js";
import { BLACK, FLAT, SHADED, SIDE, WHITE, aboutY, assertColors, levels, look, putImage, radians, toLinear, wall } from "./render-support.js";

const MATTE = set("root", { shading: "phong", color: "white", specular: "black" });
const LIT = levels(Math.SQRT1_2);
// It shines towards -X and -Z, so a shadow lies as far to the left as its caster is high.
const sun = (fields, id = "sun") => add(id, "light", { rotation: aboutY(45), shadows: true, softness: 0, ...fields });
const tile = (fields, id = "tile") => wall({ size: [11, 11], translation: [10, 0, 20], ...fields }, id);
// The shadow of that tile, and what is just outside it.
const SHADOW = [[-15, 0], [-5, 0], [-10, 5], [-10, -5]].map((at) => [...at, BLACK]);
const AROUND = [[-16, 0], [-4, 0], [-10, 6], [-10, -6]].map((at) => [...at, LIT]);

test("a directional light's shadow lies where its rays say, near the origin or 4,000 km from it", async (t) => {
  for (const origin of [[0, 0, 0], [4e6, -3e6, 1e6]]) {
    const scene = await newScene(t, [MATTE, set("root", { translation: origin }), wall({}), tile({}), sun({})]);
    const camera = { ...FLAT.camera, position: [origin[0], origin[1], origin[2] + 100], target: origin };
    assertColors(await look(scene, { camera }), [...SHADOW, ...AROUND, [10, 0, LIT]], SHADED);
    await scene.edit([set("sun", { shadows: false })]);
    assertColors(await look(scene, { camera }), [[-10, 0, LIT]], SHADED);
  }
});

test("a spot light's shadow grows as by similar triangles, and it shines out of its own bulb", async (t) => {
  const scene = await newScene(t, [
    ...[MATTE, wall({}), tile({ size: [5.5, 5.5], translation: [5, 0, 20] })],
    sun({ kind: "spot", rotation: null, translation: [0, 0, 40], decay: 0, inner_angle: 60, outer_angle: 61 }),
    add("bulb", "sphere", { translation: [0, 0, 40] }),
  ]);
  const lit = (x, y) => [x, y, levels(40 / Math.hypot(x, y, 40))];
  const dark = (x, y) => [x, y, BLACK];
  assertColors(await look(scene), [lit(16, 0), dark(15, 0), dark(5, 4), lit(4, 4), dark(10, 5), lit(10, 6), lit(-25, 25)], SHADED);
});

test("a soft edge is as wide as the source's angle and the gap make it, and shades as a disc does", async (t) => {
  const [softness, gap] = [6, 60];
  const reach = gap * Math.SQRT2 * Math.tan(radians(softness / 2));
  // The caster is out of view, and the upper edge of its shadow lies along y = 0.
  const scene = await newScene(t, [MATTE, wall({ size: [400, 400] }), tile({ size: [50, 100], translation: [gap, -50, gap] }), sun({ softness })]);
  const picture = await look(scene, { width: 21, height: 257, camera: { ...FLAT.camera, height: 257 } });
  for (const y of [-5, -3, -1, 0, 2, 3, 5]) {
    const u = Math.max(-1, Math.min(1, y / reach));
    const seen = 0.5 + (Math.asin(u) + u * Math.sqrt(1 - u * u)) / Math.PI;
    const row = Array.from({ length: 21 }, (_, x) => toLinear(picture.at(x - 10, y)[0] / 255));
    assertClose(row.reduce((a, b) => a + b) / row.length / Math.SQRT1_2, seen, 0.04, `y = ${y}`);
  }
});

test("a thin rod's wide shadow is faint and even", async (t) => {
  const [softness, gap, thickness] = [4, 100, 1];
  const reach = gap * Math.SQRT2 * Math.tan(radians(softness / 2));
  const scene = await newScene(t, [MATTE, wall({ size: [400, 400] }), tile({ size: [400, thickness], translation: [gap, 0, gap] }), sun({ softness })]);
  const picture = await look(scene, { width: 300, height: 3, camera: { ...FLAT.camera, position: [0, 0, 50], height: 3 } });
  const hidden = Array.from({ length: 300 }, (_, x) => 1 - toLinear(picture.rgb(x, 1)[0] / 255) / Math.SQRT1_2);
  // The rod hides a band across the middle of the source's disc.
  assertClose(hidden, Array(300).fill((2 * thickness) / (Math.PI * reach)), 0.03);
});

test("a lit surface does not shade itself, at any slant", async (t) => {
  const scene = await newScene(t, [MATTE, add("ball", "sphere", { radius: 30 }), sun({ softness: 4 })]);
  const shadowed = await look(scene);
  await scene.edit([set("sun", { shadows: false })]);
  const plain = await look(scene);
  // Close to where the light ends, a facet may truly face away.
  assert.equal(plain.count(([red], x, y) => red > levels(0.15)[0] && red - shadowed.rgb(x, y)[0] > 1), 0);

  await scene.edit([set("ball", { visible: false }), wall({ size: [3000, 3000] })]);
  for (const degrees of [0, 60, 85]) {
    await scene.edit([set("sun", { shadows: true, rotation: aboutY(degrees) })]);
    const wanted = levels(Math.cos(radians(degrees)))[0];
    assert.equal((await look(scene)).count(([red]) => Math.abs(red - wanted) > SHADED), 0, `${degrees} degrees`);
  }
});

test("a small thing on a vast floor has a sharp shadow", async (t) => {
  const scene = await newScene(t, [MATTE, wall({ size: [2e5, 2e5] }), tile({}), sun({})]);
  assertColors(await look(scene), [...SHADOW, ...AROUND], SHADED);
  const camera = { position: [-10, -325, 325], target: [-10, 0, 0], fov: 4 };
  const picture = await look(scene, { camera });
  // A unit is 2.02 pixels there, so the shadow ends 11.1 from the middle.
  assertColors(picture, [[-10, 0, BLACK], [10, 0, BLACK], [-12, 0, LIT], [12, 0, LIT]], SHADED);
});

test("each light has its own shadows, and only solid things that are shown cast them", async (t) => {
  const scene = await newScene(t, [MATTE, wall({}), tile({}), sun({ color: "red" }), sun({ color: "blue", rotation: aboutY(-45) }, "moon")]);
  assertColors(await look(scene), [[-10, 0, [0, 0, LIT[0]]], [30, 0, [LIT[0], 0, 0]]], SHADED);

  await scene.edit([set("sun", { color: "white" }), set("moon", { on: false })]);
  const asset = await putImage(scene, [[[...WHITE, 255], [...WHITE, 0]]]);
  for (const [fields, left, right] of [
    [{ alpha_mode: "mask", texture: { asset, filter: "nearest" } }, BLACK, LIT],
    [{ rotation: aboutY(180), cull: "back" }, BLACK, BLACK],
    [{ opacity: 0.7 }, BLACK, BLACK],
    [{ opacity: 0.3 }, LIT, LIT],
    [{ visible: false }, LIT, LIT],
  ]) {
    assertColors(await look(scene, { overrides: [{ id: "tile", fields }] }), [[-13, 0, left], [-7, 0, right]], SHADED);
  }
  await scene.edit([set("sun", { kind: "point" })]);
  assert.match((await scene.call("node.get", { id: "sun" })).warnings.join(), /only directional and spot/);
});

test("a shadow is that of the level of detail which the camera sees", async (t) => {
  const scene = await newScene(t, [
    ...[MATTE, wall({}), sun({}), add("lod", "lod", { ranges: [150] })],
    { ...tile({}, "near"), parent: "lod" },
    { ...tile({ size: [3, 3] }, "far"), parent: "lod" },
  ]);
  for (const [z, color] of [[100, BLACK], [200, LIT], [100, BLACK]]) {
    const picture = await look(scene, { camera: { ...FLAT.camera, position: [0, 0, z] } });
    assertColors(picture, [[-10, 0, BLACK], [-14, 0, color]], SHADED);
  }
});

test("a view's shadows follow a caster that is out of view, and a moving camera does not draw them again", async (t) => {
  const scene = await newScene(t, [MATTE, wall({}), add("ball", "sphere", { radius: 5, translation: [50, 0, 50] }), sun({})]);
  const settings = { width: SIDE, height: SIDE, camera: FLAT.camera };
  const view = await scene.openView({ ...settings, codecs: ["png"] });
  await view.settled();

  const { rev } = await scene.edit([set("ball", { translation: [50, 20, 50] })]);
  await view.frame((frame) => frame.rev === rev);
  assertClose([view.canvas.rgb(32, 12), view.canvas.rgb(32, 32)], [BLACK, LIT], SHADED);
  await view.settled({ rev });
  assertSamePicture(view.canvas, await scene.render(settings));

  await view.update({ camera: { ...FLAT.camera, position: [0.5, 0, 100] }, tag: 1 });
  assert.equal((await view.frame(({ tag }) => tag === 1)).timing.triangles, 2);
});
