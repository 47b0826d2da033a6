// Imports a model into a new scene, and looks at what arrived.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";

import { assertClose, newScene, set } from "../support/harness.js";
import { BLACK } from "./import-fixtures.js";

const GROUP = "model";
const PICTURE_SIDE = 64;
const ARRAY_TYPES = { f32: Float32Array, u32: Uint32Array, u8: Uint8Array };

// `files` maps names to strings or bytes.
export async function importInto(scene, files, params = {}) {
  const assets = {};
  for (const [name, bytes] of Object.entries(files)) {
    assets[name] = await scene.put(bytes);
  }
  return scene.call("scene.import", { id: GROUP, files: assets, ...params });
}

class Model {
  // In the order of their ids, without the group that holds them.
  nodes = [];

  constructor(scene, stats, warnings) {
    Object.assign(this, { scene, stats, warnings });
  }

  named(name) {
    const node = this.nodes.find(({ fields }) => fields.name === name);
    assert.ok(node, `no node is called ${name}`);
    return node;
  }

  // Whether it has a surface over this point of the XY plane.
  async covers(x, y) {
    return (await this.scene.raycast([x, y, 10], [0, 0, -1])) !== null;
  }

  // Each sample is [x, y, rgb] in the unit square, seen unlit from the front against black.
  async assertColors(samples) {
    await this.scene.edit([set(GROUP, { shading: "unlit", override: true })]);
    const [position, target] = [[0.5, 0.5, 10], [0.5, 0.5, 0]];
    const camera = { position, target, projection: "orthographic", height: 1 };
    const size = { width: PICTURE_SIDE, height: PICTURE_SIDE };
    const background = BLACK;
    const picture = await this.scene.render({ ...size, camera, background, samples: 1 });
    for (const [x, y, rgb] of samples) {
      assertClose(picture.rgb(x * PICTURE_SIDE, (1 - y) * PICTURE_SIDE), rgb, 2, `(${x}, ${y})`);
    }
  }

  // The colours of the unit square's quarters, in reading order.
  assertQuarters(colors) {
    const centres = [[0.25, 0.75], [0.75, 0.75], [0.25, 0.25], [0.75, 0.25]];
    return this.assertColors(centres.map((centre, i) => [...centre, colors[i]]));
  }
}

export async function importModel(t, files, { listNodes = true, ...params } = {}) {
  const scene = await newScene(t);
  const { rev, id, warnings } = await importInto(scene, files, params);
  assert.deepEqual([rev, id], [1, GROUP]);
  const model = new Model(scene, await scene.stats(), warnings);
  const besidesRootAndGroup = model.stats.nodes - 2;
  for (let number = 1; listNodes && number <= besidesRootAndGroup; number++) {
    model.nodes.push(await scene.get(`${GROUP}/${number}`));
  }
  return model;
}

export async function assertRefused(t, files, kind, message, params = {}) {
  const scene = await newScene(t);
  await assert.rejects(importInto(scene, files, params), { kind, message });
  const { rev, nodes } = await scene.stats();
  assert.deepEqual({ rev, nodes }, { rev: 0, nodes: 1 });
}

// Exactly one warning matches each pattern, in order, and there are no others.
export function assertWarnings({ warnings }, patterns) {
  assert.equal(warnings.length, patterns.length, `the warnings are: ${warnings.join("; ")}`);
  patterns.forEach((pattern, i) => assert.match(warnings[i], pattern));
}

// An array field names its numbers by their hash.
export function assertNumbers({ asset, type }, numbers) {
  const digest = createHash("sha256").update(ARRAY_TYPES[type].from(numbers)).digest("hex");
  assert.equal(asset, `sha256:${digest}`, `the ${type} array is not ${numbers}`);
}
