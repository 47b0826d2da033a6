// GLB export: shapes, materials and textures.
import assert from "node:assert/strict";
import { test } from "node:test";

import jpeg from "jpeg-js";

import { Picture, add, assertClose, newScene, set } from "../support/harness.js";
import { exportGlb, roundTrip } from "./export-support.js";
import { assertWarnings } from "./import-support.js";
import { BLUE, GREEN, RED, WHITE, putImage, toLinear } from "./render-support.js";

const place = (i) => ({ translation: [2.2 * ((i % 3) - 1), 2.2 * (Math.floor(i / 3) - 1), 0] });
const spread = (shapes) => shapes.map(([type, fields], i) => add(`shape${i}`, type, { ...place(i), ...fields }));
const QUARTERS = [[RED, GREEN], [BLUE, WHITE]];
const L_AND_TRIANGLE = [-1, -1, 0, 1, -1, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, -1, 1, 0, 0.2, 0.2, 0, 1, 0.2, 1, 0.2, 1, 0];
const POLYGONS = { positions: L_AND_TRIANGLE, face_sizes: [6, 3] };
const RAINBOW = L_AND_TRIANGLE.map((_, i) => ((i * 7) % 11) / 10);

const SHAPES = [
  ...[["box", { size: [1, 2, 0.5] }], ["sphere", { slices: 9, stacks: 5 }], ["cylinder", { caps: false, slices: 8 }]],
  ...[["cone", { slices: 7 }], ["disk", { inner_radius: 0.4 }], ["mesh", POLYGONS], ["text", { text: "Жo", depth: 0.3 }]],
  ...[["lines", { positions: L_AND_TRIANGLE, strip: true }], ["points", { positions: L_AND_TRIANGLE }]],
];

for (const draw of ["filled", "lines", "points"]) {
  test(`every shape, drawn as ${draw}`, async (t) => {
    const scene = await newScene(t, [set("root", { draw, color: "tan" }), ...spread(SHAPES)]);
    const glb = await roundTrip(t, scene);
    const counts = ({ triangles, lines, points }) => ({ triangles, lines, points });
    assert.deepEqual(counts(await glb.copy.stats()), counts(await scene.stats()));
    assertWarnings(glb, []);
  });
}

test("colours of vertices and faces, and materials of faces", async (t) => {
  const face_colors = [1, 0.5, 0, 0.02, 0.3, 1];
  const scene = await newScene(t, [
    add("gold", "material", { color: "gold", metallic: 1 }, { parent: null }),
    ...spread([
      ...[{ colors: RAINBOW }, { face_colors }, { colors: RAINBOW, face_colors }].map((f) => ["mesh", { ...POLYGONS, ...f }]),
      ["mesh", { ...POLYGONS, color: "teal", face_materials: ["gold", null] }],
      ["mesh", { ...POLYGONS, face_colors, draw: "points" }],
      ["lines", { positions: L_AND_TRIANGLE, strip: true, colors: RAINBOW }],
      ["points", { positions: L_AND_TRIANGLE, colors: RAINBOW }],
      ["box", { material: "gold" }],
    ]),
  ]);
  const glb = await roundTrip(t, scene);
  assert.equal(glb.json.meshes[glb.named("shape3")[0].mesh].primitives.length, 2);
  assert.equal(glb.materialOf(glb.named("shape7")[0]).name, "gold");
});

test("numbers that glTF forbids are mended: points that are none, and normals of any length", async (t) => {
  const scene = await newScene(t);
  const floats = async (numbers) => ({ asset: await scene.put(Float32Array.from(numbers)), type: "f32" });
  const positions = await floats([NaN, 0, 0, -2, -2, 0, 2, -2, 0, 0, 2, 0, 7, 7, 7]);
  const normals = await floats([0, 0, 1, 0, 0, 5, 0, 0, 0, NaN, 0, 0, 0, 0, 1]);
  const uvs = await floats([0, 0, NaN, 0, 1, 0, Infinity, 1, 0, 0]);
  await scene.edit([add("scan", "mesh", { positions, normals, uvs, indices: [0, 1, 2, 1, 2, 3] })]);
  const glb = await exportGlb(scene);

  const { attributes, indices } = glb.json.meshes[0].primitives[0];
  assert.deepEqual(glb.numbers(attributes.POSITION), [-2, -2, 0, 2, -2, 0, 0, 2, 0]);
  assert.deepEqual(glb.numbers(attributes.NORMAL), [0, 0, 1, 0, 0, 1, 0, 0, 1]);
  assert.deepEqual(glb.numbers(indices), [0, 1, 2]);
});

test("65,536 vertices need 32-bit indices", async (t) => {
  const scene = await newScene(t);
  const types = [];
  for (const count of [65_535, 65_536]) {
    const asset = await scene.put(Float32Array.from({ length: 3 * count }, (_, i) => i));
    await scene.edit([add("path", "lines", { positions: { asset, type: "f32" }, strip: true }, { replace: true })]);
    types.push((await exportGlb(scene)).json.accessors.at(-1).componentType);
  }
  assert.deepEqual(types, [5123, 5125]);
});

test("metal, glow, unlit, alpha modes and culling", async (t) => {
  const scene = await newScene(t);
  const texture = { asset: await putImage(scene, [[[...RED, 255], [...GREEN, 60]], [[...BLUE, 140], [...WHITE, 0]]]) };
  await scene.edit(spread([
    ["sphere", { color: "peru", metallic: 0.8, roughness: 0.2 }],
    ["sphere", { color: "black", emissive: "#402010", emissive_strength: 6 }],
    ["sphere", { color: "teal", shading: "unlit", emissive: "red" }],
    ["box", { opacity: 0.4 }],
    ["plane", { size: [2, 2], texture, alpha_mode: "mask", alpha_cutoff: 0.3 }],
    ["plane", { size: [2, 2], texture, alpha_mode: "blend", cull: "back" }],
    ["box", { opacity: 0.2, alpha_mode: "opaque" }],
    ["cone", { cull: "front" }],
    ["cone", { cull: "front", scale: [-1, 1, 1] }],
  ]));
  assertWarnings(await roundTrip(t, scene), []);
});

test("textures in every slot, with samplers and transforms, and each image once", async (t) => {
  const scene = await newScene(t);
  const asset = await putImage(scene, QUARTERS);
  const bumps = { asset: await putImage(scene, [[[220, 128, 200], [128, 30, 200]]]), strength: 1.5 };
  const photo = jpeg.encode({ width: 8, height: 8, data: Buffer.alloc(256, Buffer.of(200, 90, 20, 255)) }).data;
  const moved = { asset, offset: [0.3, 0.1], rotation: 25, scale: [2, 3] };
  const card = (fields) => ["plane", { size: [2, 2], ...fields }];
  await scene.edit(spread([
    card({ texture: { ...moved, wrap_u: "mirror", wrap_v: "clamp" } }),
    card({ texture: { asset, filter: "nearest", mipmaps: false } }),
    card({ texture: { asset: await scene.put(photo) } }),
    card({ normal_texture: bumps }),
    card({ normal_texture: bumps, cull: "front" }),
    card({ metallic: 1, roughness: 1, metallic_roughness_texture: moved }),
    card({ emissive: "white", emissive_texture: { asset } }),
    card({ occlusion_texture: { asset, strength: 0.7 } }),
    ["mesh", { ...POLYGONS, texture: { asset } }],
  ]));
  const glb = await roundTrip(t, scene);

  assert.deepEqual(glb.json.images.map(({ mimeType }) => mimeType), ["image/png", "image/jpeg", "image/png"]);
  assert.deepEqual(glb.view(glb.json.images[1].bufferView), photo);
});

test("a second set of UVs, with or without a first, and opacities of vertices", async (t) => {
  const scene = await newScene(t);
  const texture = { asset: await putImage(scene, QUARTERS), uv_set: 1 };
  const [uvs, uvs2, opacities] = [RAINBOW.slice(0, 18), RAINBOW.slice(5, 23), RAINBOW.slice(0, 9)];
  const looks = [{ uvs, uvs2, texture }, { uvs2, texture }, { uvs, texture }, { opacities }, { opacities, colors: RAINBOW }];
  await scene.edit(spread(looks.map((fields) => ["mesh", { ...POLYGONS, ...fields }])));
  assertWarnings(await roundTrip(t, scene), []);
});

test("an image of another format becomes a PNG with the same texels", async (t) => {
  // Uncompressed, 2 x 1, 32 bits with 8 of alpha, from the top; then blue, green, red and alpha.
  const tga = Buffer.of(0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 32, 0x28, 30, 20, 10, 255, 3, 200, 101, 7);
  const scene = await newScene(t);
  await scene.edit([add("card", "plane", { texture: { asset: await scene.put(tga) } })]);
  const glb = await exportGlb(scene);

  const { data } = Picture.decode("png", glb.view(glb.json.images[0].bufferView));
  assert.deepEqual([...data], [10, 20, 30, 255, 101, 200, 3, 7]);
});

test("phong becomes a non-metal whose highlight is as wide", async (t) => {
  const phong = { shading: "phong", color: [0.5, 0, 0], metallic: 1 };
  const glb = await exportGlb(await newScene(t, spread([["box", { ...phong, specular: "white", shininess: 30 }], ["box", phong]])));

  const [shiny, matte] = glb.json.materials.map((material) => material.pbrMetallicRoughness);
  assertClose(shiny.baseColorFactor, [toLinear(0.5), 0, 0, 1]);
  assertClose([shiny.metallicFactor, shiny.roughnessFactor, matte.roughnessFactor], [0, 0.5, 1]);
  assertWarnings(glb, [/^phong/]);
});
