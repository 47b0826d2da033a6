// Public glTF models beside three.js, under one camera, light and environment. DIORAMA_MODELS names
// the folder of models. If DIORAMA_PAIRS names a folder, each pair of pictures is saved there.
import assert from "node:assert/strict";
import { basename, join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { buildSync } from "esbuild";

import { importInto } from "../protocol/import-support.js";
import { Picture, add, defer, newScene, set, sharedServer } from "../support/harness.js";
import { long } from "../support/long.js";
import { MODELS_FOLDER, NEEDS_MODELS, filesOf } from "../support/model-files.js";
import { radianceFile } from "../support/radiance.js";
import { launchChromium } from "./chromium.js";

const PAIRS = process.env.DIORAMA_PAIRS;

const SIZE = { width: 320, height: 240 };
const BACKGROUND = "#404040";
const SUN = { color: "#fff0d8", intensity: 0.5, axis: [-1, 1, 0], degrees: 50 };

// A blue sky with a warm window, over a brown floor. No two sides are alike.
const SKY = radianceFile(256, 128, ([x, y, z]) => {
  if (x < -0.3 && z > 0.3 && y > 0.2 && y < 0.7) return [5, 4.25, 3.5];
  return y > 0 ? [0.6 - 0.4 * y, 0.65 - 0.3 * y + 0.15 * x, 0.8] : [0.3 + 0.1 * z, 0.22, 0.15];
});

// The two never agree exactly. Their samples lie differently along edges, so the means of blocks are
// compared. three.js also roughens curved surfaces more, adds later bounces to the highlights of lamps
// and to occlusion textures, and does not antialias masks. That comes to 2 to 4 levels on average, and
// to under 20 in all but the worst hundredth of the blocks. An exposure that is 15% off gives over 6.
const BLOCK = 4;
const TOLERANCE = { mean: 5, worst: 25 };
// Most of that picture is velvet, whose sheen three.js has a quarter under the model's own integral.
const VELVET_TOLERANCE = { mean: 9, worst: 30 };

const onModel = (fields) => () => ({ id: "model", fields: { ...fields, override: true } });
const onRoot = (fields) => () => ({ id: "root", fields });

async function dentedNormals(scene) {
  const { visits } = await scene.call("scene.traverse", { match: { type: "mesh" } });
  const { normal_texture } = (await scene.get(visits[0].id)).fields;
  const asset = normal_texture.asset ?? normal_texture;
  return { id: visits[0].id, fields: { normal_texture: { asset, strength: -1 } } };
}

// Each fault gives an override, which must take the picture out of the tolerance.
const MODELS = {
  "ToyCar/ToyCar.gltf": {
    ...{ position: [-0.03, 0.024, 0.045], target: [0, 0, 0], tolerance: VELVET_TOLERANCE },
    faults: [onModel({ sheen: "black" })],
  },
  "MetalRoughSpheresNoTextures.glb": {
    ...{ position: [0.003, 0.003, 0.013], target: [0.003, 0.003, 0] },
    faults: [onModel({ roughness: 0.5 })],
  },
  "NormalTangentTest.glb": { position: [0.6, 0.3, 3.6], target: [0, -0.1, 0], faults: [dentedNormals] },
  "AlphaBlendModeTest.glb": { position: [1, 3, 9], target: [0, 0.8, 0], faults: [onModel({ alpha_cutoff: 0.5 })] },
  "frc6328_manta_assembly.glb": {
    ...{ position: [0.05, 0.6, 0.42], target: [-0.25, 0.41, 0.05] },
    faults: [onRoot({ exposure: 1.15 }), onRoot({ environment_rotation: 30 })],
  },
};

function blockMean(picture, left, top) {
  const sum = [0, 0, 0];
  for (let i = 0; i < BLOCK ** 2; i++) {
    picture.rgb(left + (i % BLOCK), top + i / BLOCK).forEach((level, c) => (sum[c] += level / BLOCK ** 2));
  }
  return sum;
}

/** In levels, over the blocks where either shows the model: the mean, and the least of the worst hundredth. */
function difference(ours, theirs) {
  const background = String(blockMean(theirs, 0, 0));
  const gaps = [];
  for (let top = 0; top < SIZE.height; top += BLOCK) {
    for (let left = 0; left < SIZE.width; left += BLOCK) {
      const [a, b] = [ours, theirs].map((picture) => blockMean(picture, left, top));
      if (String(a) !== background || String(b) !== background) gaps.push(Math.max(...a.map((c, i) => Math.abs(c - b[i]))));
    }
  }
  gaps.sort((a, b) => b - a);
  return { mean: gaps.reduce((a, b) => a + b) / gaps.length, worst: gaps[Math.floor(gaps.length / 100)] };
}

const isWithin = (tolerance, { mean, worst }) => mean <= tolerance.mean && worst <= tolerance.worst;
const inWords = ({ mean, worst }) => `mean ${mean.toFixed(1)}, worst ${worst.toFixed(1)}`;

/** A page that runs three-peer.js, and is answered from `files` without a network. */
async function openPeer(t, files) {
  const browser = await launchChromium(["--enable-unsafe-swiftshader"]);
  defer(t, () => browser.close());
  const page = await browser.newPage();
  await page.route("**", (route) => route.fulfill({ body: files[basename(route.request().url())] ?? "" }));
  await page.goto((await sharedServer()).url);
  const entryPoints = [fileURLToPath(new URL("three-peer.js", import.meta.url))];
  await page.evaluate(buildSync({ entryPoints, bundle: true, write: false, logLevel: "error" }).outputFiles[0].text);
  await page.evaluate((stage) => window.setStage(stage), { environment: "sky.hdr", sun: SUN, background: BACKGROUND });
  return page;
}

function savePair(name, ours, theirs) {
  const pair = new Picture(2 * SIZE.width, SIZE.height);
  [ours, theirs].forEach((picture, i) => pair.draw(picture, { x: i * SIZE.width, y: 0, ...SIZE }));
  pair.save(join(PAIRS, `${name}.png`));
}

async function compare(t, page, name, files, { position, target, tolerance = TOLERANCE, faults }) {
  const view = { ...SIZE, camera: { position, target, fov: 35 } };
  const theirs = Picture.decode("png", Buffer.from(await page.evaluate((all) => window.draw(...all), [name, view]), "base64"));
  const { axis, degrees, ...lamp } = SUN;
  const scene = await newScene(t, [add("sun", "light", { ...lamp, rotation: { axis, degrees } })]);
  await scene.edit([set("root", { environment: await scene.put(SKY), background: BACKGROUND, ambient_occlusion: 0 })]);
  assert.deepEqual((await importInto(scene, files)).warnings, []);

  const ours = await scene.render(view);
  if (PAIRS) savePair(name, ours, theirs);
  const found = difference(ours, theirs);
  t.diagnostic(inWords(found));
  assert.ok(isWithin(tolerance, found), inWords(found));

  for (const fault of faults) {
    const override = await fault(scene);
    const faulty = difference(await scene.render({ ...view, overrides: [override] }), theirs);
    assert.ok(!isWithin(tolerance, faulty), `${JSON.stringify(override)} goes unseen: ${inWords(faulty)}`);
  }
}

test("models look as they do in three.js", long(NEEDS_MODELS), async (t) => {
  const served = { "sky.hdr": SKY };
  const page = await openPeer(t, served);
  for (const [path, row] of Object.entries(MODELS)) {
    const files = filesOf(join(MODELS_FOLDER, "gltf", path));
    Object.assign(served, files);
    await t.test(path, (t) => compare(t, page, basename(path), files, row));
  }
});
