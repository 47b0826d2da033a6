// The second set of UVs, and the opacities of vertices.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertSamePicture, newScene, set } from "../support/harness.js";
import { BLACK, BLUE, FLAT, GREEN, RED, SIDE, WHITE, assertColors, look, putImage } from "./render-support.js";

const SQUARE = { positions: [-20, -20, 0, 20, -20, 0, 20, 20, 0, -20, 20, 0], face_sizes: [4] };
const UPRIGHT = [0, 1, 1, 1, 1, 0, 0, 0];
const MIRRORED = [1, 1, 0, 1, 0, 0, 1, 0];
const halves = (left, right, y = 0) => [[-10, y, left], [10, y, right]];

async function squareScene(t, fields, texels = [[RED, BLUE]]) {
  const scene = await newScene(t, [add("it", "mesh", { ...SQUARE, ...fields })]);
  return [scene, { asset: await putImage(scene, texels), filter: "nearest" }];
}

test("uv_set chooses a texture's UVs, and a mesh that lacks them ignores it", async (t) => {
  const [scene, image] = await squareScene(t, { shading: "unlit" });
  for (const [uvs, uvs2, uv_set, expected] of [
    [UPRIGHT, MIRRORED, 0, [RED, BLUE]],
    [UPRIGHT, MIRRORED, 1, [BLUE, RED]],
    [null, MIRRORED, 1, [BLUE, RED]],
    [null, MIRRORED, 0, [WHITE, WHITE]],
    [UPRIGHT, null, 1, [WHITE, WHITE]],
  ]) {
    await scene.edit([set("it", { uvs, uvs2, texture: { ...image, uv_set } })]);
    assertColors(await look(scene), halves(...expected));
  }
  assert.deepEqual((await scene.get("it")).fields.texture, { ...image, uv_set: 1 });
  await assert.rejects(scene.edit([set("it", { texture: { ...image, uv_set: 2 } })]), { kind: "invalid", message: /uv_set/ });
});

test("each kind of texture follows its own set, beside another on the first", async (t) => {
  const fields = { uvs: UPRIGHT, uvs2: MIRRORED, colors: Array(12).fill(0.9), emissive: "#444", metallic: 1 };
  const [scene, image] = await squareScene(t, fields, [[[40, 60, 250], [220, 200, 130]]]);
  for (const slot of ["normal_texture", "metallic_roughness_texture", "emissive_texture", "occlusion_texture"]) {
    const show = async (sampling) => {
      await scene.edit([set("it", { texture: image, [slot]: { ...image, ...sampling } })]);
      return look(scene);
    };
    const [upright, mirrored] = [await show({}), await show({ scale: [-1, 1], offset: [1, 0] })];
    assert.notDeepEqual(upright.at(10), mirrored.at(10), slot);
    assertColors(await show({ uv_set: 1 }), halves(mirrored.at(-10), mirrored.at(10)), 1);
    await scene.edit([set("it", { [slot]: null })]);
  }
});

test("a face's material and a mesh's edges use the second set too", async (t) => {
  const [scene, image] = await squareScene(t, { shading: "unlit", uvs: UPRIGHT, uvs2: MIRRORED });
  await scene.edit([
    add("paint", "material", { texture: { ...image, uv_set: 1 } }, { parent: null }),
    set("it", { face_materials: ["paint"] }),
  ]);
  assertColors(await look(scene), halves(BLUE, RED));

  await scene.edit([set("it", { draw: "lines", line_width: 3 })]);
  assertColors(await look(scene), [...halves(BLUE, RED, 20), [0, 0, BLACK]]);
  await scene.edit([set("paint", { texture: image })]);
  assertColors(await look(scene), halves(RED, BLUE, 20));
});

test("opacities multiply the opacity of faces, lines and points, which then blend", async (t) => {
  const scene = await newScene(t);
  const green = (share) => GREEN.map((level) => level * share);
  for (const [type, fields] of [
    ["mesh", { ...SQUARE, shading: "unlit", opacities: [0, 1, 1, 0] }],
    ["lines", { positions: [-20, 0, 0, 20, 0, 0], opacities: [0, 1] }],
    ["points", { positions: [-10, 0, 0, 10, 0, 0], opacities: [0.25, 0.75] }],
  ]) {
    await scene.edit([add(type, type, { ...fields, color: "lime" })]);
    assertColors(await look(scene), halves(green(0.25), green(0.75)), 1.5);
    await scene.edit([set(type, { opacity: 0.5 })]);
    assertColors(await look(scene), halves(green(0.125), green(0.375)), 1.5);
    await scene.edit([set(type, { alpha_mode: "opaque" })]);
    assertColors(await look(scene), halves(GREEN, GREEN));
    await scene.edit([set(type, { visible: false })]);
  }
});

test("opacities of 1 leave a mesh its default colour", async (t) => {
  const [scene] = await squareScene(t, { shading: "unlit" });
  const plain = await look(scene);
  await scene.edit([set("it", { opacities: [1, 1, 1, 1] })]);
  assertSamePicture(await look(scene), plain);
});

test("what a mask of opacities cuts away has no id", async (t) => {
  const [scene] = await squareScene(t, { opacities: [0, 1, 1, 0], alpha_mode: "mask" });
  const { outputs, attachment } = await scene.call("scene.render", { ...FLAT, outputs: ["id"] });
  const centre = (SIDE * SIDE - 1) / 2;
  const pathAt = (x) => outputs.id.paths[attachment.readUInt32LE(outputs.id.offset + (centre + x) * 4) - 1];
  assert.deepEqual([pathAt(-10), pathAt(10)], [undefined, ["root", "it"]]);
});
