// The fields that a gizmo writes, against three.js's matrices. It needs no browser.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { fileURLToPath } from "node:url";

import { buildSync } from "esbuild";
import { Euler, MathUtils, Matrix4, Quaternion, Vector3 } from "three";

import { assertClose } from "../support/assertions.js";

const entryPoints = [fileURLToPath(new URL("../../web-client/editor/tools/change.ts", import.meta.url))];
const [{ text }] = buildSync({ entryPoints, bundle: true, format: "esm", write: false }).outputFiles;
const { fieldsAfter } = await import(`data:text/javascript,${encodeURIComponent(text)}`);

const UNIT = new Matrix4().toArray();
const turn = (...degrees) => new Quaternion().setFromEuler(new Euler(...degrees.map(MathUtils.degToRad))).toArray();

function matrixOf({ translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1], matrix }) {
  const own = new Matrix4().compose(new Vector3(...translation), new Quaternion(...rotation), new Vector3(...scale));
  return own.multiply(new Matrix4().fromArray(matrix ?? UNIT));
}

/** Gives the fields that change, once it has checked that they take the node where the world's change does. */
function change(parent, fields, { pivot = [1, -2, 3], shift = [0, 0, 0], ...linear }) {
  const columns = [0, 4, 8].map((start) => matrixOf(linear).toArray().slice(start, start + 3));
  const changed = fieldsAfter({ fields, parent_world: matrixOf(parent).toArray() }, { pivot, shift, linear: columns });
  const expected = [{ translation: shift }, { ...linear, translation: pivot }, { translation: pivot.map((x) => -x) }, parent, fields];
  const world = (chain) => chain.map(matrixOf).reduce((left, right) => left.multiply(right)).toArray();
  assertClose(world([parent, { ...fields, ...changed }]), world(expected), 1e-6);
  return changed;
}

const EVEN_PARENTS = [{}, { translation: [5, 6, 7], rotation: turn(20, 50, -70), scale: [3, 3, 3] }, { rotation: turn(10, 0, 80), scale: [-0.5, 0.5, 0.5] }];
const STRETCHED = { rotation: turn(30, 0, 10), scale: [1, -4, 2] };
const NODES = [
  {},
  { translation: [1, 2, 3], rotation: turn(170, 30, -100), scale: [2, -3, 0.5] },
  { rotation: turn(0, 180, 0), matrix: matrixOf({ translation: [4, 0, 1], rotation: turn(-90, 0, 0), scale: [1, 2, 3] }).toArray() },
];
const TURNS = [turn(0, 35, 0), turn(180, 0, 0), turn(0, 0, 180), turn(77, -130, 12)];

describe("a gizmo's fields", () => {
  it("are only the translation for a move, under any parent", () => {
    for (const parent of [...EVEN_PARENTS, STRETCHED]) {
      for (const node of NODES) assert.deepEqual(Object.keys(change(parent, node, { shift: [1, -2, 0.25] })), ["translation"]);
    }
  });

  it("leave scale and matrix alone in a turn, unless a stretched parent makes it a shear", () => {
    for (const node of NODES) {
      for (const rotation of TURNS) {
        for (const parent of EVEN_PARENTS) {
          const { scale, matrix } = change(parent, node, { rotation });
          assert.deepEqual([scale, matrix], [undefined, undefined]);
        }
        assert.ok(change(STRETCHED, node, { rotation }).matrix);
      }
    }
  });

  it("lose the shear again when it is turned back", () => {
    const sheared = change(STRETCHED, {}, { rotation: turn(0, 35, 0) });
    assert.equal(change(STRETCHED, sheared, { rotation: turn(0, -35, 0) }).matrix, null);
  });

  it("scale evenly, or along any axes", () => {
    for (const parent of [...EVEN_PARENTS, STRETCHED]) {
      for (const node of NODES) {
        assertClose(change(parent, node, { scale: [2, 2, 2] }).scale, (node.scale ?? [1, 1, 1]).map((factor) => 2 * factor));
        change(parent, node, { scale: [1, 3, 0.5] });
      }
    }
  });

  it("turn a node that has been scaled flat", () => {
    assert.equal(change({}, { scale: [1, 0, 1] }, { rotation: turn(10, 20, 30) }).scale, undefined);
  });

  it("are numbers that a person would type, and keep the digits of those that do not change", () => {
    const parent = { rotation: turn(0, 0, 90) };
    assert.deepEqual(change(parent, { translation: [0.1, Math.PI, 0] }, { shift: [0, 0.2, 0] }), { translation: [0.3, Math.PI, 0] });
    assert.deepEqual(change({}, { translation: [4e9, 0, 0] }, { shift: [0.001, 0, 0] }), { translation: [4000000000.001, 0, 0] });
    assert.deepEqual(change(STRETCHED, NODES[1], {}), {});
  });
});
