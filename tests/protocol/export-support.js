// Exports a scene as GLB, has the Khronos validator check it, and imports it again.
import assert from "node:assert/strict";

import validator from "gltf-validator";

import { newScene, set } from "../support/harness.js";
import { importInto } from "./import-support.js";

const NUMBER_TYPES = { 5123: Uint16Array, 5125: Uint32Array, 5126: Float32Array };
const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4 };
const [HEAD, CHUNK_HEAD] = [12, 8];

class Glb {
  constructor(bytes, warnings) {
    const end = HEAD + CHUNK_HEAD + bytes.readUInt32LE(HEAD);
    const json = JSON.parse(bytes.toString("utf8", HEAD + CHUNK_HEAD, end));
    Object.assign(this, { bytes, warnings, json, binary: bytes.subarray(end + CHUNK_HEAD) });
  }

  named(name) {
    return this.json.nodes.filter((node) => node.name === name);
  }

  /** The names of the nodes, as nested lists: a node with children is [name, ...children]. */
  get tree() {
    const below = (index) => {
      const { name = null, children } = this.json.nodes[index];
      return children ? [name, ...children.map(below)] : name;
    };
    return (this.json.scenes[0].nodes ?? []).map(below);
  }

  materialOf(node) {
    return this.json.materials[this.json.meshes[node.mesh].primitives[0].material];
  }

  view(index) {
    const { byteOffset, byteLength } = this.json.bufferViews[index];
    return this.binary.subarray(byteOffset, byteOffset + byteLength);
  }

  /** Of an accessor with no gaps. */
  numbers(index) {
    const { bufferView, componentType, count, type } = this.json.accessors[index];
    const { buffer } = Uint8Array.from(this.view(bufferView));
    return [...new NUMBER_TYPES[componentType](buffer, 0, count * WIDTHS[type])];
  }
}

/** Fails unless the validator finds no error. */
export async function exportGlb(scene, params = {}) {
  const { attachment, offset, size, format, warnings } = await scene.call("scene.export", { format: "glb", ...params });
  assert.equal(format, "glb");
  const bytes = attachment.subarray(offset, offset + size);
  const { issues } = await validator.validateBytes(new Uint8Array(bytes), { maxIssues: 0 });
  assert.deepEqual(issues.messages.filter(({ severity }) => severity === 0).slice(0, 5), []);
  return new Glb(bytes, warnings);
}

/** A new scene with that file in it. `root` has the fields of its root. */
export async function importGlb(t, { client }, glb, root = {}) {
  const copy = await newScene(t, [set("root", root)], { client });
  await importInto(copy, { "scene.glb": glb.bytes });
  return copy;
}

export const SEEN = { width: 96, height: 72, samples: 1, background: "black" };
export const from = (position, target = [0, 0, 0]) => ({ ...SEEN, camera: { position, target } });

// Floats move an edge across a pixel's centre now and then, and colours by a level.
const [LEVELS, STRAY_SHARE] = [3, 0.01];

/** Gives how many pixels show something. */
export function assertAlike(actual, expected, what = "the picture") {
  const differs = (rgba, x, y) => actual.rgb(x, y).some((level, i) => Math.abs(level - rgba[i]) > LEVELS);
  const [shown, stray] = [expected.count(([r, g, b]) => r + g + b > 0), expected.count(differs)];
  assert.ok(stray <= 1 + shown * STRAY_SHARE, `${what}: ${stray} pixels differ, and ${shown} show something`);
  return shown;
}

/** Exports, imports and compares pictures, which must show something. Gives the file, with the `copy`. */
export async function roundTrip(t, scene, { views = [from([3, 4, 9]), from([-6, -3, -7])], root, node } = {}) {
  const glb = await exportGlb(scene, { node });
  const copy = await importGlb(t, scene, glb, root);
  let shown = 0;
  for (const view of views) {
    const [actual, expected] = await Promise.all([copy.render(view), scene.render({ ...view, root: node })]);
    shown += assertAlike(actual, expected, JSON.stringify(view));
  }
  assert.ok(shown > 50, `only ${shown} pixels show something`);
  return Object.assign(glb, { copy });
}
