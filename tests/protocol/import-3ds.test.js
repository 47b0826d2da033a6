import assert from "node:assert/strict";
import { test } from "node:test";

import { assertClose } from "../support/harness.js";
import { BLUE, GREEN, RED, SQUARE, SQUARE_BOUNDS, WHITE, bytesOf, quarters, uint32 } from "./import-fixtures.js";
import { assertBounds, assertBoundsAt, coverage, litRed, ofType, shapeOf } from "./import-scenes.js";
import { assertRefused, assertWarnings, importModel } from "./import-support.js";

const words = (...values) => bytesOf(Uint16Array.from(values));
const floats = (...values) => bytesOf(Float32Array.from(values));
const text = (value) => Buffer.from(`${value}\0`, "latin1");

function chunk(id, ...parts) {
  const body = Buffer.concat(parts);
  return Buffer.concat([words(id), uint32(body.length + 6), body]);
}

const object = (name, body) => chunk(0x4000, text(name), body);
const color = (...rgb) => chunk(0x0010, floats(...rgb));
const material = (...parts) => chunk(0xafff, chunk(0xa000, text("paint")), ...parts);

// The unit square, whose vertices are stored where it stands: `x` along.
const square = (name, x = 0) => object(name, chunk(0x4100,
  chunk(0x4110, words(4), floats(...SQUARE.map((value, i) => value + (i % 3 ? 0 : x)))),
  chunk(0x4140, words(4), floats(0, 0, 1, 0, 1, 1, 0, 1)),
  chunk(0x4160, floats(1, 0, 0, 0, 1, 0, 0, 0, 1, x, 0, 0)),
  chunk(0x4120, words(2, 0, 1, 2, 0, 0, 2, 3, 0), chunk(0x4130, text("paint"), words(2, 0, 1)))));

// Each key is a frame, then its numbers.
const track = (id, keys) => chunk(id, words(0), uint32(0, 0, keys.length),
  ...keys.flatMap(([frame, ...values]) => [uint32(frame), words(0), floats(...values)]));

const NO_PARENT = 0xffff;
const node = (id, name, parent, positions, { turns = [[0, 0, 0, 0, 1]], instance } = {}) => chunk(0xb002,
  chunk(0xb030, words(id)),
  chunk(0xb010, text(name), words(0, 0, parent)),
  ...(instance ? [chunk(0xb011, text(instance))] : []),
  track(0xb020, positions), track(0xb021, turns), track(0xb022, [[0, 1, 1, 1]]));

const threeDs = (objects, nodes = []) =>
  chunk(0x4d4d, chunk(0x3d3d, ...objects), ...(nodes.length ? [chunk(0xb000, ...nodes)] : []));

// It is left lying in the XY plane.
const import3ds = (t, objects, nodes, files) => importModel(t, { "A.3DS": threeDs(objects, nodes), ...files }, { up: "y" });
const white = material(chunk(0xa020, color(1, 1, 1)));

test("3DS has Z up, keeps names with no keyframer, and is not scaled", async (t) => {
  const masterScale = chunk(0x0100, floats(4));
  const model = await importModel(t, { "a.3ds": threeDs([masterScale, white, square("porte"), square("fenêtre", 2)]) });
  assert.deepEqual(ofType(model, "group").map(({ fields }) => fields.name), ["a.3ds", "porte", "fenêtre"]);
  assertBounds(model, [[0, 0, -1], [3, 0, 0]]);
  assertWarnings(model, []);
});

test("the 3DS keyframer gives the hierarchy, and a mesh that it omits is kept", async (t) => {
  const model = await import3ds(t, [white, square("arm", 2), square("hand", 5), square("leg", 8), square("floor", -3)], [
    node(0, "$$$DUMMY", NO_PARENT, [[0, 1, 0, 0]], { instance: "body" }),
    node(1, "arm", 0, [[0, 1, 0, 0]]),
    node(2, "hand", 1, [[0, 3, 0, 0]]),
    node(3, "leg", 0, [[0, 7, 0, 0]]),
    node(4, "hand", NO_PARENT, [[0, 0, 4, 0]], { instance: "spare" }),
  ]);
  const parentOf = (name) => model.nodes.find(({ id }) => id === model.named(name).parents[0]).fields.name;
  assert.deepEqual(["arm", "hand", "leg"].map(parentOf), ["body", "arm", "body"]);
  assert.deepEqual([ofType(model, "mesh").length, model.stats.triangles], [4, 10]);
  for (const [x, y] of [[-3, 0], [2, 0], [5, 0], [8, 0], [0, 4]]) {
    assert.ok(await model.covers(x + 0.5, y + 0.25), `(${x}, ${y})`);
  }
});

test("a 3DS animation plays at 30 frames a second", async (t) => {
  // A key's turn is clockwise about its axis, from the key before.
  const turns = [[0, 0, 0, 0, 1], [30, Math.PI / 2, 0, 0, 1], [60, Math.PI / 2, 0, 0, 1]];
  const model = await import3ds(t, [white, square("a")], [node(0, "a", NO_PARENT, [[0, 0, 0, 0], [60, 4, 0, 0]], { turns })]);
  assertBounds(model, SQUARE_BOUNDS);
  await assertBoundsAt(model, 1, [[2, -1, 0], [3, 0, 0]]);
  await assertBoundsAt(model, 2, [[3, -1, 0], [4, 0, 0]]);
});

test("a 3DS material keeps its colour, transparency and texture", async (t) => {
  const glass = material(chunk(0xa020, color(0, 0, 1)), chunk(0xa050, chunk(0x0030, words(25))));
  const { color: rgb, opacity } = shapeOf(await import3ds(t, [glass, square("a")]));
  assertClose([rgb, opacity], [[0, 0, 1], 0.75], 1e-3);

  const wood = material(chunk(0xa020, color(0.5, 0, 0)), chunk(0xa200, chunk(0xa300, text("WOOD.PNG"))));
  const model = await import3ds(t, [wood, square("a")], [], { "wood.png": quarters() });
  await model.assertQuarters([RED, GREEN, BLUE, WHITE]);
});

test("3DS cameras and spot lights face their targets", async (t) => {
  const lens = 2400 / 90;
  const camera = object("eye", chunk(0x4700, floats(0.5, 0.5, 1, 0.5, 0.5, 0, 0, lens)));
  const cone = chunk(0x4610, floats(0.5, 0.5, 0, 10, 20));
  const spot = object("lamp", chunk(0x4600, floats(4.5, 0.5, 3), color(1, 1, 1), cone));
  // The keyframer need not list them.
  for (const nodes of [[], [node(0, "a", NO_PARENT, [[0, 0, 0, 0]])]]) {
    const model = await import3ds(t, [white, square("a"), camera, spot], nodes);
    assertClose(await litRed(model), 203, 2); // three fifths of white, by the light's slant
    assertClose(await coverage(model), [2 / 3, 2 / 3], 0.02); // 90 degrees across a 4:3 picture
  }
});

test("a 3DS file that is cut short is refused", async (t) => {
  await assertRefused(t, { "a.3ds": threeDs([white, square("a")]).subarray(0, -8) }, "invalid", /cut short/);
});
