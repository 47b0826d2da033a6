// A scene with every node type and kind of field, and the check that it came through whole.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { ASSETS, DETACHED, OPS } from "../fixtures/format-1/content.js";
import { keepMinusZero } from "../support/client.js";
import { readWholeGraph } from "../support/graph.js";
import { add, assetName, set, until } from "../support/harness.js";
import { Model } from "../support/model.js";
import { radianceFile } from "../support/radiance.js";

const FONT = readFileSync("/usr/share/fonts/truetype/dejavu/DejaVuSans-Bold.ttf");
const [SKY, GLAZE] = [2, 1].map((red) => radianceFile(2, 1, () => [red, 1, 0.5]));

/** A new node type or kind of field goes here. */
export const ALL_SORTS = [
  ...OPS,
  add("calibrated", "camera", { intrinsics: { fx: 525.1, fy: 524, cx: 319.5, cy: -0.25, width: 640, height: 480 } }),
  add("shady", "light", { shadows: true, softness: 1.5 }),
  add("bold", "text", { text: "B", font: assetName(FONT), plate: true }),
  add("bent", "lines", {
    ...{ positions: [0, 0, 0, 1, 0, 0], morph_positions: [0, 0, 0, 0, 1, 0], morph_weights: [0.25] },
    ...{ joints: ["bold"], joint_indices: [0, 0], joint_weights: [1, 1] },
  }),
  set("root", {
    ...{ environment: assetName(SKY), environment_intensity: 0.5, environment_rotation: 30 },
    ...{ environment_visible: true, environment_blur: 0.25 },
  }),
  add("glaze", "box", {
    ...{ clearcoat: 1, clearcoat_roughness: 0.1, sheen: "pink", sheen_roughness: 0.3, transmission: 0.5 },
    ...{ clearcoat_texture: assetName(GLAZE), sheen_texture: assetName(GLAZE), transmission_texture: assetName(GLAZE) },
  }),
];

export async function addAllSorts(scene) {
  await Promise.all([...ASSETS, FONT, SKY, GLAZE].map((bytes) => scene.put(bytes)));
  await scene.edit(keepMinusZero(ALL_SORTS));
}

/** The scene must be what `ops` make, and the assets that shape it must be there. */
export async function assertAllSorts(scene, ops = ALL_SORTS) {
  assert.deepEqual(await readWholeGraph(scene, DETACHED), new Model().apply(ops).graph);
  assert.deepEqual((await scene.stats({ from: "rows" })).bounds, [[0.1, 0, 0], [5, 1, 0]]);
  assert.equal((await scene.stats({ from: "model" })).area, 3);
}

/** Makes so many revisions, which leave the scene as it was. */
export function churn(scene, count) {
  return Promise.all(Array.from({ length: count }, (_, i) => scene.edit([set("root", { label: i + 1 < count ? i : null })])));
}

/** Edits until the history has none of the revisions so far. The server needs a low history_revisions. */
export async function outliveHistory(scene) {
  const { rev } = await scene.listed();
  await until(async () => {
    await churn(scene, 20);
    return (await scene.history({ before: rev + 2 })).revisions.length === 0;
  }, "the history to be trimmed");
}

/** Whether the server has the asset. The edit that asks is refused either way, so nothing comes to name it. */
export async function hasAsset(scene, asset) {
  const ops = [add("probe", "sound", { asset }), set("no-such-node", {})];
  const { kind, op } = await scene.edit(ops).catch((error) => error);
  assert.equal(kind, "not_found");
  return op === 1;
}
