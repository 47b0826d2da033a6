// Colours, against the formulas of sRGB, Blinn and Phong, glTF and Khronos PBR Neutral.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, assertSamePicture, newScene, remove, set } from "../support/harness.js";
import { dot, unit } from "../support/projection.js";
import { ggx, halfway, schlick } from "./optics.js";
import { BLACK, PERSPECTIVE, SHADED, SIDE, aboutY, assertColors, card, levels } from "./render-support.js";
import { look, neutral, putImage, radians, toLinear, turned, wall } from "./render-support.js";

const PAINT = [0.8, 0.5, 0.2];
const BASE = PAINT.map(toLinear);
const MATTE = { shading: "phong", color: "white" };
const EYE = [0, 0, 1];

const light = (fields = {}, id = "lamp") => add(id, "light", fields);
const grey = (level) => Array(3).fill(level);

// glTF's appendix B. A light of intensity 1 gives pi lux.
function metalRough({ metallic, roughness }, normal, toLight, toEye) {
  const [nl, specular] = [dot(normal, toLight), ggx(roughness, normal, toLight, toEye)];
  const fresnel = (f0) => schlick(f0, dot(toEye, halfway(toLight, toEye)));
  return BASE.map((base) => {
    const dielectric = ((1 - fresnel(0.04)) * base) / Math.PI + fresnel(0.04) * specular;
    return ((1 - metallic) * dielectric + metallic * fresnel(base) * specular) * nl * Math.PI;
  });
}

test("unlit shows every level exactly, whatever the lights and the exposure", async (t) => {
  const colorOf = (i) => [i, 255 - i, (i * 7) % 256];
  const place = (i) => [(i % 16) * 3 - 24, (i >> 4) * 3 - 24];
  const all = [...Array(256).keys()];
  const scene = await newScene(t, [
    ...[light({ color: "red" }), set("root", { exposure: 3, ambient_light: "white" })],
    ...all.map((i) =>
      card(`c${i}`, { size: [3, 3], translation: [...place(i), 0], color: colorOf(i).map((c) => c / 255) }),
    ),
  ]);
  for (const samples of [1, 4]) {
    assertColors(await look(scene, { samples }), all.map((i) => [...place(i), colorOf(i)]));
  }
});

test("the background is exact: the root's, unless the request has its own", async (t) => {
  const scene = await newScene(t, [set("root", { background: "#0a80fe", exposure: 0.1 })]);
  assert.deepEqual((await look(scene, { background: null })).rgba(0, 0), [10, 128, 254, 255]);
  const picture = await look(scene, { background: "#123456", samples: 4 });
  assert.equal(picture.count((pixel) => String(pixel) === "18,52,86,255"), SIDE * SIDE);
});

test("a matte surface follows the cosine, the light's colour and the exposure", async (t) => {
  const scene = await newScene(t, [light(), wall({ ...MATTE, color: PAINT })]);
  for (const degrees of [0, 30, 60, 85, 120]) {
    await scene.edit([set("lamp", { rotation: aboutY(degrees) })]);
    const cosine = Math.max(Math.cos(radians(degrees)), 0);
    assertClose((await look(scene)).at(), levels(BASE.map((c) => c * cosine)), SHADED, `${degrees} degrees`);
  }
  const tint = [0.5, 1, 0.7];
  await scene.edit([set("lamp", { rotation: null, color: tint, intensity: 3 }), set("root", { exposure: 0.5 })]);
  assertClose((await look(scene)).at(), levels(BASE.map((c, i) => c * toLinear(tint[i]) * 1.5)), SHADED);
});

test("phong adds ambient, diffuse, highlight and glow, as seen from each pixel", async (t) => {
  const [ambient, specular, emissive] = [[0.2, 0.6, 0.4], [0.3, 0.5, 0.7], [0.1, 0.2, 0.3]];
  const scene = await newScene(t, [
    ...[light({ rotation: aboutY(25) }), set("root", { ambient_light: grey(0.5) })],
    wall({ shading: "phong", color: PAINT, ambient, specular, emissive, emissive_strength: 2, shininess: 40 }),
  ]);
  const expected = (x, y) => {
    const highlight = halfway(turned(25), unit([-x, -y, SIDE / 2]))[2] ** 40;
    const [a, s, e] = [ambient, specular, emissive].map((color) => color.map(toLinear));
    return levels(BASE.map((c, i) => a[i] * toLinear(0.5) + c * turned(25)[2] + s[i] * highlight + e[i] * 2));
  };
  const places = [[15, 0], [0, 0], [28, 9], [-20, -20]];
  assertColors(await look(scene, PERSPECTIVE), places.map((place) => [...place, expected(...place)]), SHADED);
});

test("pbr is glTF's metal-rough model under the neutral tone map", async (t) => {
  const scene = await newScene(t, [light(), wall({ color: PAINT })]);
  for (const [metallic, roughness, tilt, lightAngle, intensity] of [
    [0, 1, 0, 0, 1],
    [0, 0.5, 0, 20, 1],
    [0, 0.3, 60, 125, 1],
    [0, 0.8, -20, 30, 0.1],
    [0, 0.8, 0, 10, 6],
    [1, 0.6, 10, 45, 1],
    [1, 0.2, 15, 36, 0.05],
    [0.5, 0.4, 50, 80, 1],
  ]) {
    await scene.edit([
      set("wall", { metallic, roughness, rotation: aboutY(tilt) }),
      set("lamp", { intensity, rotation: aboutY(lightAngle) }),
    ]);
    const reflected = metalRough({ metallic, roughness }, turned(tilt), turned(lightAngle), EYE);
    const expected = levels(neutral(reflected.map((c) => c * intensity)));
    assertClose((await look(scene)).at(), expected, SHADED, `metallic ${metallic}, roughness ${roughness}`);
  }
});

test("a texture's green scales roughness and its blue metallic, with no sRGB curve", async (t) => {
  const scene = await newScene(t, [light({ rotation: aboutY(30) })]);
  const metallic_roughness_texture = await putImage(scene, [[[0, 153, 204]]]);
  await scene.edit([wall({ color: PAINT, metallic: 0.9, roughness: 0.8, metallic_roughness_texture })]);
  const reflected = metalRough({ metallic: 0.9 * 0.8, roughness: 0.8 * 0.6 }, EYE, turned(30), EYE);
  assertClose((await look(scene)).at(), levels(neutral(reflected)), SHADED);
});

test("in even light a white pbr surface neither makes nor loses any", async (t) => {
  const scene = await newScene(t, [
    light({ kind: "ambient", intensity: 0.5 }),
    add("ball", "sphere", { radius: 30, color: "white" }),
  ]);
  const expected = levels(neutral(grey(0.5)));
  for (const [metallic, roughness] of [[0, 0.2], [0, 1], [1, 0.2], [1, 1]]) {
    await scene.edit([set("ball", { metallic, roughness })]);
    assertColors(await look(scene), [[0, 0, expected], [20, 0, expected], [0, -28, expected]], SHADED);
  }
});

test("a point light fades by its decay and its range, in both projections", async (t) => {
  const position = [6, -4, 10];
  const scene = await newScene(t, [light({ kind: "point", translation: position }), wall(MATTE)]);
  for (const [decay, range, intensity] of [[2, 0, 90], [1, 0, 9], [0, 0, 0.9], [2, 24, 90]]) {
    await scene.edit([set("lamp", { decay, range, intensity })]);
    const samples = [[6, -4], [0, 0], [20, 6], [-25, 25]].map(([x, y]) => {
      const distance = Math.hypot(x - position[0], y - position[1], position[2]);
      const window = range > 0 ? Math.max(1 - (distance / range) ** 4, 0) : 1;
      return [x, y, levels(((intensity * window) / distance ** decay) * (position[2] / distance))];
    });
    assertColors(await look(scene), samples, SHADED);
    assertColors(await look(scene, PERSPECTIVE), samples, SHADED);
  }
});

test("a spot is full inside its inner angle and ends at its outer one", async (t) => {
  const spot = { kind: "spot", decay: 0, inner_angle: 20, outer_angle: 45, rotation: aboutY(10) };
  const scene = await newScene(t, [light({ ...spot, translation: [0, 0, 20] }), wall(MATTE)]);
  const [inner, outer] = [20, 45].map((degrees) => Math.cos(radians(degrees)));
  const samples = [[0, 0], [-8, 2], [8, 0], [-20, 0], [0, 14], [16, 0], [0, -24]].map(([x, y]) => {
    const toLight = unit([-x, -y, 20]);
    const cone = Math.min(Math.max((dot(toLight, turned(10)) - outer) / (inner - outer), 0), 1);
    return [x, y, levels(cone ** 2 * toLight[2])];
  });
  assertColors(await look(scene), samples, SHADED);
});

test("many lights of all kinds add up, and those that are off or hidden add nothing", async (t) => {
  const kinds = ["directional", "point", "spot", "ambient"];
  const lamp = (i) => light({ kind: kinds[i % 4], intensity: 0.02, decay: 0, translation: [0, 0, 5] }, `lamp${i}`);
  const scene = await newScene(t, [wall(MATTE), light({ on: false }, "off"), light({ visible: false }, "hidden")]);
  assert.deepEqual((await look(scene)).at(), BLACK);
  await scene.edit([...Array(40).keys()].map(lamp));
  assertClose((await look(scene)).at(), levels(0.8), SHADED);
});

test("each shape gets the global lights and those of its own scope", async (t) => {
  const tile = (id, x) => wall({ ...MATTE, size: [9, 9], translation: [x, 0, 0] }, id);
  const scene = await newScene(t, [
    ...[tile("first", -20), light({ color: "red", global: false }, "red"), tile("second", 0)],
    light({ color: "lime", kind: "ambient", global: false }, "green"),
    ...[tile("third", 20), light({ color: "blue" }, "blue")],
  ]);
  assertColors(await look(scene), [[-20, 0, [0, 0, 255]], [0, 0, [255, 0, 255]], [20, 0, grey(255)]], SHADED);
});

test("normals stay square to a surface that is stretched, mirrored or seen from behind", async (t) => {
  const scene = await newScene(t, [light({ rotation: aboutY(70) }), wall(MATTE)]);
  // Stretching x by 3 divides the x of a normal by 3.
  const stretched = unit([1 / 3, 0, 1]);
  for (const [matrix, normal] of [
    [[{ rotation: aboutY(45) }, { scale: [3, 1, 1] }], stretched],
    [[{ rotation: aboutY(-45) }, { scale: [-3, 1, 1] }], stretched],
    [[{ rotation: aboutY(200) }], turned(20)],
    [[{ scale: [1, 1, 0] }], EYE],
  ]) {
    await scene.edit([set("wall", { matrix })]);
    assertClose((await look(scene)).at(), levels(dot(normal, turned(70))), SHADED, JSON.stringify(matrix));
  }
});

test("a mesh without normals is smooth only within its crease angle", async (t) => {
  // A roof whose two sides lean by 20 degrees.
  const drop = -30 * Math.tan(radians(20));
  const positions = [0, -30, 0, 0, 30, 0, -30, 0, drop, 30, 0, drop];
  const roof = { ...MATTE, positions, indices: [0, 1, 2, 1, 0, 3] };
  const scene = await newScene(t, [light({ rotation: aboutY(60) }), add("roof", "mesh", roof)]);
  const lit = (normal) => levels(dot(unit(normal), turned(60)));
  assertColors(await look(scene), [[-3, 0, lit(turned(-20))], [3, 0, lit(turned(20))]], SHADED);

  await scene.edit([set("roof", { crease_angle: 45 })]);
  const blended = (side) => lit(turned(side).map((c, i) => 0.1 * c + 0.9 * EYE[i]));
  assertColors(await look(scene), [[-3, 0, blended(-20)], [3, 0, blended(20)]], SHADED);
});

test("the studio lights a scene until it has a light, and follows the camera", async (t) => {
  const scene = await newScene(t, [add("ball", "sphere", { radius: 30, slices: 256, stacks: 128 })]);
  const front = await look(scene);
  assert.ok(front.at(-12, 15)[0] > front.at(12, -22)[0] + 40, "the key light is at the top left");

  const camera = { position: [0, 0, -100], target: [0, 0, 0], projection: "orthographic", height: SIDE };
  const places = [[-12, 15], [0, 0], [12, -22]];
  assertColors(await look(scene, { camera }), places.map((place) => [...place, front.at(...place)]), 2);

  await scene.edit([light({ on: false })]);
  assert.deepEqual((await look(scene)).at(), BLACK);
  await scene.edit([remove("lamp")]);
  assertSamePicture(await look(scene), front);
});

test("in the studio, every part of a dark or polished surface keeps an eighth of its level", async (t) => {
  const scene = await newScene(t, [add("ball", "sphere", { radius: 30, color: "#404040" })]);
  const centre = (SIDE - 1) / 2;
  for (const finish of [{ metallic: 0 }, { metallic: 1, roughness: 0.2 }, { shading: "phong" }]) {
    await scene.edit([set("ball", finish)]);
    const murky = (await look(scene)).count(([r], x, y) => r < 0x40 / 8 && Math.hypot(x - centre, y - centre) < 28);
    assert.equal(murky, 0, JSON.stringify(finish));
  }
});
