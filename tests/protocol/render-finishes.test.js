// Clear coat, sheen and glass against their glTF extensions, and what antialiasing does to textures.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Picture, add, assertClose, assertSamePicture, newScene, set } from "../support/harness.js";
import { roundTrip } from "./export-support.js";
import { assertWarnings } from "./import-support.js";
import { charlie, ggx, overHemisphere, schlick } from "./optics.js";
import { BLACK, FLAT, SHADED, WHITE, aboutY, card, levels, look, neutral, putImage } from "./render-support.js";
import { toLinear, turned, wall } from "./render-support.js";

const [NORMAL, EYE] = [[0, 0, 1], [0, 0, 1]];
// A black metal returns nothing but at a slant, so what shows is the layer over it.
const VOID = { color: "black", metallic: 1, roughness: 1 };
const GLASS = { transmission: 1, roughness: 0, translation: [0, 0, 10] };
const DARK = set("root", { environment: "none" });
const shown = (light) => levels(neutral(light));

test("a clear coat adds a white highlight, and dims what glows beneath it", async (t) => {
  const emissive = [0.6, 0.3, 0.1];
  const scene = await newScene(t, [add("lamp", "light"), wall({ ...VOID, emissive, clearcoat: 1 })]);
  const clearcoat_texture = await putImage(scene, [[[102, 0, 0]]]);
  for (const [fields, coat, tilt, lamp] of [
    [{ clearcoat_roughness: 0.25 }, 1, 0, 5],
    [{ clearcoat_roughness: 0.4 }, 1, 20, 30],
    [{ clearcoat_roughness: 0.3, clearcoat: 0.5, clearcoat_texture }, 0.2, 10, 20],
  ]) {
    await scene.edit([set("wall", { ...fields, rotation: aboutY(tilt) }), set("lamp", { rotation: aboutY(lamp) })]);
    const weight = coat * schlick(0.04, turned(tilt)[2]);
    const highlight = Math.PI * ggx(fields.clearcoat_roughness, turned(tilt), turned(lamp), EYE) * turned(lamp - tilt)[2];
    const expected = emissive.map((c) => toLinear(c) * (1 - weight) + highlight * weight);
    assertClose((await look(scene)).at(), shown(expected), SHADED, JSON.stringify(fields));
  }
});

test("sheen is the Charlie model under a lamp, and its integral in even light", async (t) => {
  const sheen = [1, 0.5, 0];
  const scene = await newScene(t, [add("lamp", "light"), wall({ ...VOID, sheen })]);
  for (const [sheen_roughness, tilt, lamp] of [[0.5, 50, -10], [0.9, 20, 0], [0.3, 70, 10]]) {
    await scene.edit([set("wall", { sheen_roughness, rotation: aboutY(tilt) }), set("lamp", { rotation: aboutY(lamp) })]);
    const highlight = Math.PI * charlie(sheen_roughness, turned(tilt), turned(lamp), EYE) * turned(lamp - tilt)[2];
    assertClose((await look(scene)).at(), shown(sheen.map((c) => toLinear(c) * highlight)), SHADED, `tilt ${tilt}`);

    // Green and blue show what the metal beneath returns, which cancels.
    const overrides = [{ id: "lamp", fields: { kind: "ambient" } }, { id: "wall", fields: { sheen: "red" } }];
    const [red, green] = (await look(scene, { overrides })).at().map((c) => toLinear(c / 255));
    assertClose(red - green, overHemisphere((l) => charlie(sheen_roughness, NORMAL, l, turned(tilt))), 0.025);
  }
});

test("glass tints what is behind it, by what Fresnel's term and its fields let through", async (t) => {
  const [tint, behind] = [[1, 0.8, 0.5], [0.9, 0.7, 0.8]];
  const scene = await newScene(t, [DARK, card("behind", { color: behind }), wall({ ...GLASS, color: tint, size: [9, 9] })]);
  const transmission_texture = await putImage(scene, [[[153, 0, 0]]]);
  for (const [fields, share] of [
    [{}, 0.96],
    [{ alpha_mode: "opaque", rotation: aboutY(70) }, 1 - schlick(0.04, turned(70)[2])],
    [{ rotation: null, metallic: 0.5 }, 0.48],
    [{ metallic: 0, transmission_texture }, 0.6 * 0.96],
  ]) {
    await scene.edit([set("wall", fields)]);
    // Levels are multiplied, which is the product of lights only as far as sRGB is a power.
    const expected = levels(behind.map((c, i) => toLinear(c) * toLinear(tint[i]) * share));
    assertClose((await look(scene)).at(), expected, 5, JSON.stringify(fields));
  }
});

test("glass keeps the whole of its reflections, over black or over nothing", async (t) => {
  const scene = await newScene(t, [add("lamp", "light"), wall({ ...GLASS, roughness: 0.4, color: "white" })]);
  const expected = shown(Array(3).fill(0.04 * Math.PI * ggx(0.4, NORMAL, EYE, EYE)));
  assertClose((await look(scene)).at(), expected, SHADED);
  const [red, , , alpha] = (await look(scene, { background: "transparent" })).rgba(0, 0);
  assert.ok(alpha < 180, `alpha is ${alpha}`);
  assertClose((red * alpha) / 255, expected[0], SHADED);
});

test("glass is the same when data are drawn with it, and is the nearest surface in those", async (t) => {
  const scene = await newScene(t, [card("behind", { color: "orange" }), wall({ ...GLASS, color: "cyan" })]);
  const { outputs, attachment } = await scene.call("scene.render", { ...FLAT, outputs: ["color", "depth", "id"] });
  const { offset, size } = outputs.color;
  assertSamePicture(Picture.decode("png", attachment.subarray(offset, offset + size)), await look(scene));
  assertClose(attachment.readFloatLE(outputs.depth.offset), 90, 1e-3);
});

test("clear glass casts no shadow", async (t) => {
  const scene = await newScene(t, [add("lamp", "light", { rotation: aboutY(45), shadows: true }), wall({ color: "white" })]);
  const lit = (await look(scene)).at(-10, 0);
  await scene.edit([wall({ ...GLASS, size: [8, 8] }, "pane")]);
  assertClose((await look(scene)).at(-10, 0), lit, 1);
  await scene.edit([set("pane", { transmission: 0 })]);
  assert.deepEqual((await look(scene)).at(-10, 0), BLACK);
});

test("coat, sheen and glass come through GLB, with their textures", async (t) => {
  const scene = await newScene(t);
  const image = await putImage(scene, [[[255, 255, 40], [40, 255, 255]]]);
  const finishes = [
    { color: "navy", clearcoat: 0.9, clearcoat_roughness: 0.2, clearcoat_texture: image },
    { color: "black", sheen: "pink", sheen_roughness: 0.8, sheen_texture: image, emissive: "#200", emissive_strength: 2 },
    { color: "lime", roughness: 0.1, transmission: 0.8, transmission_texture: image },
  ];
  await scene.edit(finishes.map((fields, i) => add(`ball${i}`, "sphere", { ...fields, translation: [2.2 * (i - 1), 0, 0] })));
  await scene.edit([set("root", { environment: "studio" })]);
  const glb = await roundTrip(t, scene);
  assertWarnings(glb, [/the environment is left out/]);
  const [coat, velvet, glass] = finishes.map((_, i) => glb.materialOf(glb.named(`ball${i}`)[0]));
  assert.equal(coat.extensions.KHR_materials_clearcoat.clearcoatFactor, 0.9);
  assert.deepEqual(Object.keys(velvet.extensions), ["KHR_materials_emissive_strength", "KHR_materials_sheen"]);
  assert.deepEqual([glass.alphaMode, glass.extensions.KHR_materials_transmission.transmissionFactor], [undefined, 0.8]);
});

test("antialiasing keeps a texture sharp across the way that it is squeezed, and averages it along", async (t) => {
  const scene = await newScene(t);
  const image = (isWhite) => Array.from({ length: 64 }, (_, y) => Array.from({ length: 64 }, (_, x) => (isWhite(x, y) ? WHITE : BLACK)));
  const [stripes, bars] = await Promise.all([(x) => x & 2, (_, y) => y & 2].map((isWhite) => putImage(scene, image(isWhite))));
  // A texel is a pixel wide, and an eighth of one high.
  await scene.edit([card("card", { size: [64, 8], translation: [0.5, 0, 0], texture: stripes })]);
  const row = async (settings) => {
    const picture = await look(scene, { samples: 4, ...settings });
    return [1, 2, 3, 4].map((x) => picture.at(x, 0)[0]);
  };
  assertClose(await row(), [0, 0, 255, 255], 2);
  const askew = { camera: { ...FLAT.camera, up: [1, 1, 0] } };
  const diagonal = await look(scene, { samples: 4, ...askew });
  assert.ok(diagonal.count(([red]) => red > 240) > 64, "and so at any angle on the screen");

  await scene.edit([set("card", { texture: bars })]);
  assertClose(await row(), Array(4).fill(levels(0.5)[0]), 12);
});

test("antialiasing gives the edge of a mask its share of each pixel", async (t) => {
  const scene = await newScene(t);
  const texture = { asset: await putImage(scene, [[[...WHITE, 0], [...WHITE, 255]]]), wrap_u: "clamp" };
  await scene.edit([card("card", { texture, alpha_mode: "mask" })]);
  for (const covered of [0, 0.25, 0.5, 0.75, 1]) {
    await scene.edit([set("card", { translation: [0.5 - covered, 0, 0], size: [16, 16] })]);
    const picture = await look(scene, { samples: 4 });
    assertClose([-1, 0, 1].map((x) => picture.at(x, 0)[0]), [0, 255 * covered, 255], 1, `${covered} covered`);
  }
});
