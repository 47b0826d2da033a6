// What tracks give at a time, against glTF's formulas. These animations stand still.
import assert from "node:assert/strict";
import { test } from "node:test";

import { originOf } from "../support/graph.js";
import { add, assertClose, copy, link, newScene, remove, set, unlink } from "../support/harness.js";
import { boundsOf, fieldsOf, hermite, hitAt, tile, under, warningsOf } from "./node-support.js";
import { BLACK, BLUE, RED, SHADED, assertColors, look, radians } from "./render-support.js";

const animation = (tracks, fields = {}, id = "clip") => add(id, "animation", { tracks, ...fields });
const slide = (times, xs, keys = {}) => ({
  node: "box", field: "translation", times, values: xs.map((x) => [x, 0, 0]), ...keys,
});
const alongX = (numbers) => numbers.flatMap((x) => [x, 0, 0]);
const xOf = async (scene, id = "box") => (await originOf(scene, id))[0];

async function at(scene, time) {
  await scene.edit([set("clip", { time })]);
  return scene;
}

test("step, linear and cubic tracks follow their formulas, and hold outside their keys", async (t) => {
  const tangents = { interpolation: "cubic", in_tangents: alongX([99, 3, -4]), out_tangents: alongX([1, -2, 99]) };
  for (const [keys, early, late] of [
    [{ interpolation: "step" }, 10, 20],
    [{}, 12.5, 5],
    [{ interpolation: "cubic" }, hermite(10, 5, 20, -10 / 6, 2, 0.25), hermite(20, -10 / 6, 0, -5, 4, 0.75)],
    [tangents, hermite(10, 1, 20, 3, 2, 0.25), hermite(20, -2, 0, -4, 4, 0.75)],
  ]) {
    const scene = await newScene(t, [add("box", "box"), animation([slide([1, 3, 7], [10, 20, 0], keys)])]);
    for (const [time, x] of [[0, 10], [1, 10], [1.5, early], [3, 20], [6, late], [7, 0], [50, 0]]) {
      assertClose(await xOf(await at(scene, time)), x, 1e-9, `${keys.interpolation} at ${time}`);
    }
  }
});

test("rotations turn evenly along the shorter arc, whatever a quaternion's sign and length", async (t) => {
  const aboutZ = (degrees, length = 1) => [
    0, 0, length * Math.sin(radians(degrees / 2)), length * Math.cos(radians(degrees / 2)),
  ];
  for (const [values, interpolation, time, degrees] of [
    [[aboutZ(0), aboutZ(160)], "linear", 0.25, 40],
    [[aboutZ(0, 3), aboutZ(160, -0.5)], "linear", 0.25, 40],
    [[{ euler: [0, 0, 10] }, { axis: [0, 0, 1], degrees: 290 }], "linear", 0.25, -10],
    [[aboutZ(30), aboutZ(30, -1)], "linear", 0.5, 30],
    [[aboutZ(0), aboutZ(160, -1)], "cubic", 0.5, 80],
  ]) {
    const track = { node: "box", field: "rotation", times: [0, 1], values, interpolation };
    const scene = await newScene(t, [add("box", "box"), animation([track], { time })]);
    assertClose((await scene.get("box")).world.slice(0, 2), [Math.cos(radians(degrees)), Math.sin(radians(degrees))]);
  }
});

test("pixels, rays, bounds and statistics show the pose, and fields stay as stored", async (t) => {
  const track = (field, values) => ({ node: "box", field, times: [0, 4], values });
  const tracks = [slide([0, 4], [0, 40]), track("color", ["red", "blue"]), track("size", [[4, 4], [8, 20]])];
  const scene = await newScene(t, [tile("box", -20), animation(tracks, { time: 1 })]);
  assertColors(await look(scene), [[10, 0, [191.25, 0, 63.75]], [-20, 0, BLACK]], SHADED);
  assert.deepEqual([(await hitAt(scene, 10, 3.9)).node, await hitAt(scene, -20)], ["box", null]);
  assertClose([(await scene.stats()).area, await boundsOf(scene)], [40, [[7.5, -4, 0], [12.5, 4, 0]]]);
  assert.deepEqual(await fieldsOf(scene, "box"), { size: [5, 5], translation: [-20, 0, 0], shading: "unlit" });

  await scene.edit([set("box", { translation: [-10, 0, 0], scale: 2 })]);
  assertClose(await boundsOf(scene), [[5, -8, 0], [15, 8, 0]]);
  await scene.edit([remove("clip")]);
  assertClose(await boundsOf(scene), [[-15, -5, 0], [-5, 5, 0]]);
});

test("tracks step visibility, switches, lights and references, and reach those who name their node", async (t) => {
  const track = (node, field, values) => ({ node, field, times: [0, 1], values });
  const scene = await newScene(t, [
    ...under(null, add("warm", "material", { color: "red" }), add("cold", "material")),
    tile("blink", -20, { color: "red" }), tile("painted", -10),
    tile("lit", 0, { shading: "phong", color: "red" }), add("sun", "light"),
    ...[add("switch", "switch"), ...under("switch", tile("a", 10, { color: "red" }), tile("b", 10, { color: "blue" }))],
    animation([
      track("blink", "visible", [true, false]), track("painted", "material", ["warm", "cold"]),
      track("cold", "color", ["white", "blue"]),
      ...[track("sun", "on", [true, false]), track("switch", "which", [0, 1])],
    ]),
  ]);
  for (const [time, colors] of [
    [0.99, [RED, RED, RED, RED]], [1, [BLACK, BLUE, BLACK, BLUE]], [0, [RED, RED, RED, RED]],
  ]) {
    assertColors(await look(scene, { time }), colors.map((rgb, i) => [10 * i - 20, 0, rgb]), SHADED);
  }
});

test("time in a render obeys speed and loop, and leaves the scene where it stood", async (t) => {
  const scene = await newScene(t, [
    tile("box", 0, { color: "red", size: [1, 1] }), animation([slide([0, 4], [0, 20])], { time: 2 }),
  ]);
  for (const [fields, time, x] of [
    [{}, 1, 5],
    [{}, 5, 20],
    [{ loop: true }, 5, 5],
    [{ loop: true }, 4, 20],
    [{ speed: 3 }, 5, 15],
    [{ speed: -1 }, 5, 15],
    [{ loop: false }, 5, 0],
    [{ speed: 0 }, 5, 0],
  ]) {
    await scene.edit([set("clip", fields)]);
    assertColors(await look(scene, { time }), [[x, 0, RED], [10, 0, BLACK]]);
    assert.equal(await xOf(scene), 10);
  }
});

test("a curve that overshoots stays within its field's range, and whole numbers are rounded", async (t) => {
  const dive = { interpolation: "cubic", in_tangents: [0, 40], out_tangents: [-40, 0] };
  const scene = await newScene(t, [
    add("disk", "disk"),
    animation([
      { node: "disk", field: "opacity", times: [0, 1], values: [0.5, 0.5], ...dive },
      { node: "disk", field: "slices", times: [0, 1], values: [3, 5] },
    ], { time: 0.45 }),
  ]);
  assert.equal((await scene.get("disk")).appearance.opacity, 0);
  assertClose((await scene.stats()).area, 2);
});

test("an animation acts only while a visible path leads to it, and the later id wins", async (t) => {
  const scene = await newScene(t, [
    ...[add("box", "box"), add("switch", "switch")],
    ...under("switch", animation([slide([0], [2])], {}, "b"), animation([slide([0], [1])], {}, "a")),
  ]);
  for (const [op, x] of [
    [set("switch", { which: "all" }), 2],
    [set("switch", { which: 1 }), 1],
    [link("b", { parent: "box" }), 2],
    [unlink("b", { parent: "box" }), 1],
    [set("switch", { visible: false }), 0],
  ]) {
    await scene.edit([op]);
    assert.equal(await xOf(scene), x);
  }
});

test("a track is weak, and is read as the field of whatever type its node has", async (t) => {
  const scene = await newScene(t, [animation([{ node: "it", field: "size", times: [0], values: [[2, 3, 4]] }])]);
  assert.match(await warningsOf(scene, "clip"), /track 0.*'it' does not exist/);
  for (const [type, area, warning] of [
    ["plane", 1, /no field size/], ["box", 52, /^$/], ["group", 0, /no field size/],
  ]) {
    await scene.edit([add("it", type, {}, { replace: true })]);
    assert.equal((await scene.stats()).area, area);
    assert.match(await warningsOf(scene, "clip"), warning);
  }
});

test("a copy's tracks act on the copies, and on the same nodes outside", async (t) => {
  const scene = await newScene(t, [
    ...[add("outside", "box"), add("part", "group"), ...under("part", add("box", "box"), add("paint", "material"))],
    ...under("part", animation([
      slide([0, 1], [0, 8]),
      { node: "outside", field: "material", times: [0, 1], values: ["paint", "elsewhere"] },
    ])),
  ]);
  await scene.edit([copy("part", { as: "twin" }), set("twin/clip", { time: 0.5 })]);
  assert.deepEqual([await xOf(scene), await xOf(scene, "twin/box")], [0, 4]);
  const { node, values } = (await fieldsOf(scene, "twin/clip")).tracks[1];
  assert.deepEqual([node, values], ["outside", ["twin/paint", "elsewhere"]]);
});
