// Light from an environment, against integrals that are known or are summed here.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, assertSamePicture, newScene, remove, set } from "../support/harness.js";
import { dot, unit } from "../support/projection.js";
import { directionAt, radianceFile } from "../support/radiance.js";
import { ggx, halfway, overHemisphere, schlick } from "./optics.js";
import { BLACK, PERSPECTIVE, SHADED, SIDE, aboutY, assertColors, levels, look } from "./render-support.js";
import { neutral, putImage, radians, toLinear, turned, wall } from "./render-support.js";

const grey = (level) => [level, level, level];

// Filtering one takes about half a second, so the tests share a few.
const EVEN = radianceFile(1, 1, () => [0.5, 0.5, 0.5]);
// Each channel rises along one axis, and so tells that part of a direction.
const slope = (direction) => direction.map((c) => 0.4 + 0.3 * c);
const SLOPED = radianceFile(256, 128, slope);
// One pixel, a sixth of a degree wide, in the dark.
const SUN = { x: 1700, y: 401, width: 2048, height: 1024, radiance: 2 ** 18 };
const SUNNY = radianceFile(SUN.width, SUN.height, (_, x, y) => grey(x === SUN.x && y === SUN.y ? SUN.radiance : 0));
const TO_SUN = directionAt((SUN.x + 0.5) / SUN.width, (SUN.y + 0.5) / SUN.height);
const SUN_LUX = SUN.radiance * Math.hypot(TO_SUN[0], TO_SUN[2]) * (Math.PI / SUN.height) ** 2;

const RADIUS = 30;
const MATTE = { shading: "phong", color: "white" };
const MIRROR = { color: "white", metallic: 1, roughness: 0 };
const PLACES = [[0, 0], [12, 5], [-20, 10], [3, -25], [-15, -15], [0, 27]];
const [NORMAL, EYE] = [[0, 0, 1], [0, 0, 1]];

const ball = (fields) => add("ball", "sphere", { radius: RADIUS, slices: 128, stacks: 64, ...fields });
const normalAt = (x, y) => [x / RADIUS, y / RADIUS, Math.sqrt(1 - (x * x + y * y) / RADIUS ** 2)];
const mirrored = (normal) => normal.map((c, i) => 2 * normal[2] * c - EYE[i]);
const onBall = (colorOf) => PLACES.map(([x, y]) => [x, y, colorOf(normalAt(x, y))]);
const shown = (light) => levels(neutral(light));

async function sceneIn(t, file, ops, root = {}) {
  const scene = await newScene(t, ops);
  await scene.edit([set("root", { environment: await scene.put(file), ...root })]);
  return scene;
}

test("in a white furnace, a white surface vanishes at any roughness, metallic, layer and angle", async (t) => {
  const scene = await sceneIn(t, EVEN, [ball({ color: "white" })], { environment_visible: true });
  const [expected] = shown(grey(0.5));
  const finishes = [0, 0.5, 1].flatMap((metallic) => [0, 0.3, 0.6, 1].map((roughness) => ({ metallic, roughness })));
  for (const fields of [...finishes, { metallic: 0, clearcoat: 1, clearcoat_roughness: 0.4, sheen: "white" }]) {
    await scene.edit([set("ball", fields)]);
    const picture = await look(scene, { background: null });
    assert.equal(picture.count((rgba) => rgba.slice(0, 3).some((c) => Math.abs(c - expected) > 1)), 0, JSON.stringify(fields));
  }
});

test("a coloured metal returns GGX's integral, and the later bounces of what that loses", async (t) => {
  const color = [1, 0.75, 0.4];
  const scene = await sceneIn(t, EVEN, [wall({ color, metallic: 1 })]);
  for (const [roughness, degrees] of [[0.3, 0], [0.3, 75], [0.6, 0], [0.6, 60], [1, 0], [1, 70]]) {
    const toEye = turned(degrees);
    const once = (f0) => overHemisphere((l) => ggx(roughness, NORMAL, l, toEye) * schlick(f0, dot(l, halfway(l, toEye))));
    // Fdez-Agüera, "A Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting".
    const expected = color.map(toLinear).map((f0) => (0.5 * once(f0)) / (1 - (f0 + (1 - f0) / 21) * (1 - once(1))));
    await scene.edit([set("wall", { roughness, rotation: aboutY(degrees) })]);
    assertClose((await look(scene)).at(), shown(expected), 3, `roughness ${roughness} at ${degrees} degrees`);
  }
});

test("a matte surface shows the irradiance: two thirds of a slope", async (t) => {
  const scene = await sceneIn(t, SLOPED, [ball(MATTE)]);
  const irradiance = (normal) => slope(normal.map((c) => (c * 2) / 3));
  assertColors(await look(scene), onBall((normal) => levels(irradiance(normal))), SHADED);

  await scene.edit([set("root", { environment_intensity: 0.5 }), add("lamp", "light", { intensity: 0.25 })]);
  assertColors(await look(scene), onBall((n) => levels(irradiance(n).map((c) => c / 2 + n[2] / 4))), SHADED);
});

test("a mirror shows the direction that it reflects, as the environment turns about either up axis", async (t) => {
  const scene = await sceneIn(t, SLOPED, [ball(MIRROR)]);
  const camera = { position: [0, 0, 100], target: [0, 0, 0], up: [0, 1, 0], projection: "orthographic", height: SIDE };
  for (const [root, inImage] of [
    [{}, (direction) => direction],
    [{ environment_rotation: 90 }, ([x, y, z]) => [-z, y, x]],
    [{ environment_rotation: null, up: "z" }, ([x, y, z]) => [x, z, -y]],
    [{ environment_rotation: 90 }, ([x, y, z]) => [y, z, x]],
  ]) {
    await scene.edit([set("root", root)]);
    assertColors(await look(scene, { camera }), onBall((normal) => shown(slope(inImage(mirrored(normal))))), 2);
  }
});

test("a tiny sun lights a matte ball as a lamp of its power does", async (t) => {
  const scene = await sceneIn(t, SUNNY, [ball(MATTE)]);
  const picture = await look(scene);
  const wrong = picture.count(([red], column, row) => {
    const [x, y] = [column - (SIDE - 1) / 2, (SIDE - 1) / 2 - row];
    const expected = (SUN_LUX / Math.PI) * Math.max(dot(normalAt(x, y), TO_SUN), 0);
    return Math.hypot(x, y) < RADIUS - 2 && Math.abs(toLinear(red / 255) - expected) > 0.012 + 0.02 * expected;
  });
  assert.equal(wrong, 0);
  assert.ok(picture.at(-12, 10)[0] > 200);
});

test("a tiny sun spreads into the whole of GGX's lobe, with no specks", async (t) => {
  const scene = await sceneIn(t, SUNNY, [], { environment_visible: true });
  // At 0.4, a blend of a narrower lobe and a wider one stands in.
  for (const [roughness, tolerance] of [[0.25, 0.1], [0.4, 0.2], [0.7, 0.1]]) {
    const distribution = (cosine) => 1 / (((1 + cosine) / 2) * (roughness ** 4 - 1) + 1) ** 2;
    const total = overHemisphere((l) => distribution(l[2]));
    const lobe = (cosine) => (SUN_LUX * distribution(cosine) * cosine) / total;
    const environment_intensity = 0.7 / lobe(1);
    await scene.edit([set("root", { environment_blur: roughness, environment_intensity })]);
    const fov = Math.min(400 * roughness ** 2, 90);
    const picture = await look(scene, { background: null, camera: { position: [0, 0, 0], target: TO_SUN, fov } });
    const pixel = (2 * Math.tan(radians(fov / 2))) / SIDE;
    const wrong = picture.count(([red], x, y) => {
      const cosine = 1 / Math.hypot(1, (x - (SIDE - 1) / 2) * pixel, (y - (SIDE - 1) / 2) * pixel);
      const [expected] = neutral(grey(lobe(cosine) * environment_intensity));
      return Math.abs(toLinear(red / 255) - expected) > 0.005 + tolerance * expected;
    });
    assert.equal(wrong, 0, `roughness ${roughness}`);
  }
});

test("the environment is the background only where it is visible and the view has none", async (t) => {
  const scene = await sceneIn(t, SLOPED, [add("box", "box")], { background: "red" });
  const settings = { ...PERSPECTIVE, width: SIDE, height: SIDE };
  const view = await scene.openView(settings);
  await view.settled();
  assert.deepEqual(view.canvas.rgb(0, 0), [255, 0, 0]);

  const { rev } = await scene.edit([set("root", { environment_visible: true, exposure: 0.8 })]);
  const picture = await look(scene, { ...settings, background: null, samples: 4 });
  const seen = (x, y) => shown(slope(unit([x, y, -SIDE / 2])).map((c) => c * 0.8));
  assertColors(picture, [[-30, 30], [5, 0], [20, -31]].map(([x, y]) => [x, y, seen(x, y)]), SHADED);
  await view.settled({ rev });
  assertSamePicture(view.canvas, picture);

  await view.update({ background: "red", tag: 1 });
  await view.settled({ tag: 1 });
  assert.deepEqual(view.canvas.rgb(0, 0), [255, 0, 0]);
  assert.equal((await look(scene, { background: "transparent" })).rgba(0, 0)[3], 0);
  const { outputs, attachment } = await scene.call("scene.render", { ...settings, samples: 1, outputs: ["color", "depth"] });
  assert.equal(attachment.readFloatLE(outputs.depth.offset), Infinity);
});

test("a view follows each change to the environment", async (t) => {
  const scene = await sceneIn(t, SLOPED, [ball(MIRROR)]);
  const settings = { width: 96, height: 96, camera: { position: [0, 0, 300], target: [0, 0, 0] } };
  const view = await scene.openView(settings);
  const changes = [{}, { environment_rotation: 40 }, { environment_intensity: 2 }, { environment: await scene.put(EVEN) }];
  for (const change of [...changes, { environment: "studio" }, { environment: "none" }]) {
    await view.settled(await scene.edit([set("root", { name: "changed", ...change })]));
    assertSamePicture(view.canvas, await scene.render(settings));
  }
});

test("an ordinary image is sRGB, and may come as an override", async (t) => {
  const scene = await newScene(t, [ball(MATTE)]);
  const environment = await putImage(scene, [[[200, 100, 30]]]);
  assertClose((await look(scene, { overrides: [{ id: "root", fields: { environment } }] })).at(), [200, 100, 30], 1);
});

test("the brightest image that the format holds is as good as any", async (t) => {
  const scene = await sceneIn(t, radianceFile(3, 2, () => grey(2 ** 126)), [ball(MATTE)]);
  assert.deepEqual((await look(scene)).at(), grey(255));
  await scene.edit([set("root", { environment_intensity: 2 ** -127 })]);
  assertClose((await look(scene)).at(), levels(0.5), SHADED);
});

test("the studio can be kept beside lights, dimmed, turned and put out", async (t) => {
  const scene = await newScene(t, [ball({ ...MATTE, color: "#808080" })]);
  const linear = async (x, y) => toLinear((await look(scene)).at(x, y)[0] / 255);
  const [middle, left] = [await linear(0, 0), await linear(-20, 0)];
  assert.ok(left > (await linear(20, 0)));

  await scene.edit([set("root", { environment_rotation: 90 })]);
  // A quarter turn takes the normal at x = -20 to that at 22.4.
  assertClose(await linear(22, 0), left, 0.005);

  await scene.edit([set("root", { environment: "studio", environment_intensity: 0.5, environment_rotation: null })]);
  await scene.edit([add("lamp", "light")]);
  assertClose(await linear(0, 0), middle / 2 + toLinear(128 / 255), 0.005);

  await scene.edit([set("root", { environment: "none" }), remove("lamp")]);
  assert.deepEqual((await look(scene)).at(), BLACK);
  assert.equal((await scene.get("root")).fields.environment, "none");
});

test("in the studio, a lighter metal is never darker", async (t) => {
  const scene = await newScene(t, [ball({ metallic: 1, roughness: 0.2, color: "black" })]);
  let picture = await look(scene);
  for (let level = 0.1; level < 1; level += 0.1) {
    const darker = picture;
    picture = await look(scene, { overrides: [{ id: "ball", fields: { color: grey(level) } }] });
    assert.equal(picture.count(([red], x, y) => red < darker.rgb(x, y)[0] - 1), 0, `at ${level}`);
  }
});

test("an environment that is no image is refused, with the reason", async (t) => {
  const scene = await newScene(t);
  for (const [environment, kind, message] of [
    ["Studio", "invalid", /"studio", "none", or the asset/],
    ["sky.hdr", "invalid", /asset\.put/],
    [7, "invalid", /"studio"/],
    [`sha256:${"0".repeat(64)}`, "not_found", /no asset/],
    [await scene.put("some text"), "invalid", /not a PNG or JPEG/],
    [await scene.put(SLOPED.subarray(0, 5000)), "invalid", /cut short/],
  ]) {
    await assert.rejects(scene.edit([set("root", { environment })]), { kind, message, field: "environment" });
  }
});
