// Textures, vertex colours and alpha, against glTF's rules for them.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, move, newScene, set } from "../support/harness.js";
import { dot, unit } from "../support/projection.js";
import { BLACK, BLUE, GREEN, PERSPECTIVE, RED, SHADED, SIDE, WHITE, aboutY, assertColors } from "./render-support.js";
import { card, levels, look, putImage, toLinear, turned, wall } from "./render-support.js";

const QUARTERS = [[RED, GREEN], [BLUE, WHITE]];
const SQUARE = { size: [64, 64] };
// Devices keep 8 bits of a filter's weights, and blend in 8 bits.
const FILTERED = 3;

// A card with an image on it. `show(sampling)` looks at it with those settings.
async function textured(t, rows, fields = {}) {
  const scene = await newScene(t, [card("card", { ...SQUARE, ...fields })]);
  const asset = await putImage(scene, rows);
  const show = async (sampling = {}, settings = {}) => {
    await scene.edit([set("card", { texture: { asset, filter: "nearest", ...sampling } })]);
    return look(scene, settings);
  };
  return { scene, show };
}

function assertQuarters(picture, colors) {
  const centres = [[-16, 16], [16, 16], [-16, -16], [16, -16]];
  assertColors(picture, centres.map((centre, i) => [...centre, colors[i]]));
}

// The Porter and Duff "over", on sRGB levels.
const over = (top, alpha, bottom) => top.map((c, i) => c * alpha + bottom[i] * (1 - alpha));

test("an image stands upright, and offset, scale and rotation move its UVs", async (t) => {
  const { show } = await textured(t, QUARTERS);
  assertQuarters(await show(), [RED, GREEN, BLUE, WHITE]);
  assertQuarters(await show({ offset: [0.5, 0] }), [GREEN, RED, WHITE, BLUE]);
  assertQuarters(await show({ scale: [1, 0.5] }), [RED, GREEN, RED, GREEN]);
  // KHR_texture_transform turns (u, v) into (v, -u), after the scale and before the offset.
  assertQuarters(await show({ rotation: 90 }), [BLUE, RED, WHITE, GREEN]);
  assertQuarters(await show({ rotation: 90, scale: [1, 0.5], offset: [0.5, 0] }), [WHITE, GREEN, WHITE, GREEN]);
});

test("each axis repeats, clamps or mirrors on its own", async (t) => {
  const { show } = await textured(t, QUARTERS);
  const [across, down] = [[RED, GREEN], [RED, BLUE]];
  const texels = { repeat: [0, 1, 0, 1], clamp: [0, 1, 1, 1], mirror: [0, 1, 1, 0] };
  for (const [wrap_u, wrap_v] of [["repeat", "clamp"], ["clamp", "mirror"], ["mirror", "repeat"]]) {
    const picture = await show({ wrap_u, wrap_v, scale: [2, 2] });
    assertColors(picture, texels[wrap_u].map((texel, i) => [16 * i - 24, 24, across[texel]]));
    assertColors(picture, texels[wrap_v].map((texel, i) => [-24, 24 - 16 * i, down[texel]]));
  }
});

test("texels are blended, and multiplied by the colour, as linear light", async (t) => {
  const { scene, show } = await textured(t, [[BLACK, [255, 128, 255]]]);
  const texel = [1, toLinear(128 / 255), 1];
  const share = (part) => levels(texel.map((c) => c * part));
  const smooth = await show({ filter: "linear", wrap_u: "clamp" });
  assertColors(smooth, [[-20, 0, BLACK], [-8, 0, share(0.25)], [0, 0, share(0.5)], [20, 0, share(1)]], FILTERED);

  await scene.edit([set("card", { color: [0.5, 0.5, 0.5] })]);
  assertColors(await show(), [[-2, 0, BLACK], [2, 0, share(toLinear(0.5))]], SHADED);
});

test("seen small, a fine pattern is its average, unless mipmaps are off", async (t) => {
  const checks = [...Array(16).keys()].map((y) => [...Array(16).keys()].map((x) => ((x + y) % 2 ? WHITE : BLACK)));
  const { show } = await textured(t, checks, { size: [200, 200] });
  const scale = [53.3, 53.3];
  const averaged = await show({ scale, filter: "linear" });
  assert.equal(averaged.count(([r]) => Math.abs(r - levels(0.5)[0]) <= FILTERED), SIDE * SIDE);
  assert.equal((await show({ scale, mipmaps: false })).count(([r]) => r === 0 || r === 255), SIDE * SIDE);
});

test("a texture is foreshortened with its surface", async (t) => {
  const { show } = await textured(t, [[RED, GREEN, BLUE, WHITE]], { rotation: aboutY(45) });
  const picture = await show({ mipmaps: false }, PERSPECTIVE);
  // Where a point so far along the card's own x is seen.
  const seenAt = (along) => (along * Math.SQRT1_2 * (SIDE / 2)) / (SIDE / 2 + along * Math.SQRT1_2);
  for (const [along, left, right] of [[-16, RED, GREEN], [0, GREEN, BLUE], [16, BLUE, WHITE]]) {
    assertColors(picture, [[Math.floor(seenAt(along) - 0.1), 0, left], [Math.ceil(seenAt(along) + 0.1), 0, right]]);
  }
});

test("a normal map's red points along u and its green up the image, however the UVs lie", async (t) => {
  const scene = await newScene(t, [add("lamp", "light"), wall({ shading: "phong", color: "white" })]);
  const texel = [191, 166, 231];
  const asset = await putImage(scene, [[texel]]);
  const [x, y, z] = texel.map((c) => (c / 255) * 2 - 1);
  const lamps = [[aboutY(50), turned(50)], [{ axis: [-1, 0, 0], degrees: 50 }, [0, turned(50)[0], turned(50)[2]]]];
  for (const [fields, sampling, normal] of [
    [{}, {}, [x, y, z]],
    [{}, { strength: 0.4 }, [0.4 * x, 0.4 * y, z]],
    [{}, { scale: [-1, 1] }, [-x, y, z]],
    [{ rotation: { axis: [0, 0, 1], degrees: 90 } }, {}, [-y, x, z]],
    [{ scale: [1, -1, 1] }, {}, [x, -y, z]],
    // From behind, the whole normal is reversed.
    [{ rotation: aboutY(180) }, {}, [x, -y, z]],
  ]) {
    for (const [rotation, toLight] of lamps) {
      const surface = { rotation: null, scale: null, ...fields, normal_texture: { asset, ...sampling } };
      await scene.edit([set("lamp", { rotation }), set("wall", surface)]);
      const expected = levels(dot(unit(normal), toLight));
      assertClose((await look(scene, PERSPECTIVE)).at(), expected, SHADED, JSON.stringify([fields, sampling]));
    }
  }
});

test("one image glows as sRGB, and dims ambient light alone as data", async (t) => {
  const sky = add("sky", "light", { kind: "ambient", intensity: 0.5 });
  const scene = await newScene(t, [add("lamp", "light", { intensity: 0.2 }), sky]);
  const asset = await putImage(scene, [[[102, 51, 153]]]);
  const maps = { emissive_texture: asset, occlusion_texture: { asset, strength: 0.5 } };
  await scene.edit([wall({ shading: "phong", color: "white", emissive: "white", ...maps })]);
  const lit = 0.2 + 0.5 * (1 + 0.5 * (0.4 - 1));
  assertClose((await look(scene)).at(), levels([0.4, 0.2, 0.6].map((c) => lit + toLinear(c))), SHADED);
});

test("vertex colours are sRGB, blend as linear light and are multiplied by the colour", async (t) => {
  const triangle = { positions: [-30, -30, 0, 30, -30, 0, -30, 30, 0], colors: [1, 0, 0, 0, 0.6, 0, 0, 0, 1] };
  const scene = await newScene(t, [add("mesh", "mesh", { ...triangle, shading: "unlit" })]);
  const samples = (blue) =>
    [[-10, -10], [-24, -24], [18, -24]].map(([x, y]) => {
      const [right, top] = [(x + 30) / 60, (y + 30) / 60];
      return [x, y, levels([1 - right - top, right * toLinear(0.6), top * blue])];
    });
  assertColors(await look(scene), samples(1), SHADED);
  await scene.edit([set("mesh", { color: [1, 1, 0.5] })]);
  assertColors(await look(scene), samples(toLinear(0.5)), SHADED);
});

test("opaque ignores alpha, mask cuts at the cutoff, and blend mixes", async (t) => {
  const alphas = [0, 102, 153, 255];
  const { scene, show } = await textured(t, [alphas.map((alpha) => [...RED, alpha])]);
  await scene.edit([card("behind", { color: "blue", translation: [0, 0, -1] })]);
  for (const [fields, shares] of [
    [{}, [1, 1, 1, 1]],
    [{ alpha_mode: "mask" }, [0, 0, 1, 1]],
    [{ alpha_cutoff: 0.7 }, [0, 0, 0, 1]],
    [{ alpha_mode: "blend" }, [0, 0.4, 0.6, 1]],
    [{ alpha_mode: null, opacity: 0.5 }, [0, 0.2, 0.3, 0.5]],
    [{ alpha_mode: "opaque" }, [1, 1, 1, 1]],
  ]) {
    await scene.edit([set("card", fields)]);
    assertColors(await show(), shares.map((share, i) => [16 * i - 24, 0, over(RED, share, BLUE)]), SHADED);
  }
});

test("see-through shapes blend back to front, in any order in the graph and from either side", async (t) => {
  const pane = (color, z) => card(color, { color, opacity: 0.6, translation: [0, 0, z] });
  const post = card("post", { color: "white", size: [9, 9], translation: [20, 0, 5] });
  const scene = await newScene(t, [pane("red", 10), pane("blue", -10), pane("lime", 0), post]);
  const stack = (...colors) => colors.reduce((below, color) => over(color, 0.6, below));
  const fromFront = [[0, 0, stack(BLACK, BLUE, GREEN, RED)], [20, 0, stack(WHITE, RED)]];
  assertColors(await look(scene), fromFront, FILTERED);
  await scene.edit([move("red", { parent: "root" })]);
  assertColors(await look(scene), fromFront, FILTERED);

  const camera = { position: [0, 0, -100], target: [0, 0, 0], projection: "orthographic", height: SIDE };
  const fromBehind = [[0, 0, stack(BLACK, RED, GREEN, BLUE)], [-20, 0, stack(WHITE, GREEN, BLUE)]];
  assertColors(await look(scene, { camera }), fromBehind, FILTERED);
});

test("a see-through shell shows its far side under its near one, and its contents", async (t) => {
  const face = (z, turn) => [-30, -30, z, 30 * turn, -30 * turn, z, -30 * turn, 30 * turn, z];
  const colors = [1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 1];
  const glass = { shading: "unlit", opacity: 0.6 };
  const positions = [...face(5, 1), ...face(-5, -1)];
  const scene = await newScene(t, [add("shell", "mesh", { ...glass, positions, colors })]);
  assertColors(await look(scene), [[-9, -9, over(RED, 0.6, over(BLUE, 0.6, BLACK))]], FILTERED);

  const ball = (color, radius) => add(color, "sphere", { ...glass, color, radius });
  const nested = await newScene(t, [ball("red", 20), ball("blue", 10)]);
  assertColors(await look(nested), [[0, 0, over(RED, 0.6, over(BLUE, 0.6, BLACK))]], FILTERED);
});

test("on a transparent background, colours are not multiplied by their alpha", async (t) => {
  const color = "#c86432";
  const scene = await newScene(t, [
    // Its right edge halves the pixels at x = -10.
    card("solid", { color, size: [20, 9], translation: [-20, 0, 0] }),
    card("veil", { color, opacity: 0.6, size: [9, 9], translation: [20, 0, 0] }),
  ]);
  const picture = await look(scene, { background: "transparent", samples: 4 });
  const rgba = (x) => picture.rgba(SIDE / 2 + x, SIDE / 2);
  assert.deepEqual([rgba(0), rgba(-20)], [[0, 0, 0, 0], [200, 100, 50, 255]]);
  assertClose([rgba(-10), rgba(20)], [[200, 100, 50, 127.5], [200, 100, 50, 153]], FILTERED);
});
