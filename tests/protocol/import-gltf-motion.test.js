// glTF's animations, skins, morph targets and instancing, against the specification's formulas.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { originOf } from "../support/graph.js";
import { assertClose, set } from "../support/harness.js";
import { MODELS_FOLDER, NEEDS_MODELS } from "../support/model-files.js";
import { BAR, BENT, BENT_AREA, BENT_BOUNDS, STRAIGHT_BOUNDS, shifted } from "./deformation-support.js";
import { BLUE, Gltf, RED, SQUARE_BOUNDS } from "./import-fixtures.js";
import { assertRefused, assertWarnings, importModel } from "./import-support.js";
import { boundsOf, hermite } from "./node-support.js";
import { radians } from "./render-support.js";

const FLOAT = 1e-5;
const TYPES = { translation: "VEC3", rotation: "VEC4", scale: "VEC3", weights: "SCALAR" };
const aboutZ = (degrees) => [0, 0, Math.sin(radians(degrees / 2)), Math.cos(radians(degrees / 2))];
const alongX = (...xs) => xs.flatMap((x) => [x, 0, 0]);
const everyCorner = (values) => Array(4).fill(values).flat();

/** Each channel is [node, path, times, values, interpolation]. */
function animate(gltf, name, ...channels) {
  const samplers = channels.map(([, path, times, values, interpolation]) => ({
    input: gltf.accessor("SCALAR", times),
    output: gltf.accessor(TYPES[path] ?? "SCALAR", values, { normalized: !Array.isArray(values) }),
    interpolation,
  }));
  gltf.add("animations", {
    name, samplers, channels: channels.map(([node, path], sampler) => ({ sampler, target: { node, path } })),
  });
  return gltf;
}

function square(node, primitive) {
  const gltf = new Gltf();
  return gltf.show(gltf.square({}, primitive?.(gltf)), { name: "mover", ...node });
}

async function hold(model, name, time) {
  await model.scene.edit([set(model.named(name).id, { time })]);
  return model.scene;
}

test("STEP, LINEAR and CUBICSPLINE follow their formulas, each in a clip of its name", async (t) => {
  const gltf = square({ translation: [-1, 0, 0] });
  const times = [1, 3, 7];
  animate(gltf, "step", [0, "translation", times, alongX(10, 20, 0), "STEP"]);
  animate(gltf, undefined, [0, "translation", times, alongX(10, 20, 0)]);
  animate(gltf, "spline", [0, "translation", times, alongX(99, 10, 1, 3, 20, -2, -4, 0, 99), "CUBICSPLINE"]);
  const model = await importModel(t, gltf.files);
  assertWarnings(model, []);
  assertClose(model.stats.bounds, [[-1, 0, 0], [0, 1, 0]]);
  for (const [name, early, late] of [
    ["spline", hermite(10, 1, 20, 3, 2, 0.25), hermite(20, -2, 0, -4, 4, 0.75)],
    ["step", 10, 20],
    ["Animation 2", 12.5, 5],
  ]) {
    for (const [time, x] of [[0, 10], [1.5, early], [3, 20], [6, late], [7, 0]]) {
      assertClose((await boundsOf(await hold(model, name, time)))[0][0], x, FLOAT, `${name} at ${time}`);
    }
  }
});

test("rotations turn evenly, or along a spline that is then normalised", async (t) => {
  const [from, to, leaving, arriving] = [aboutZ(0), aboutZ(120), [0, 0, 1, 0], [0, 0, 0.5, -1]];
  const [z, w] = [2, 3].map((i) => hermite(from[i], leaving[i], to[i], arriving[i], 2, 0.25));
  const unused = [0, 0, 0, 0];
  for (const [values, interpolation, angle] of [
    [[...from, ...to], "LINEAR", radians(30)],
    [Int16Array.from([...from, ...to], (c) => Math.round(-32767 * c)), "LINEAR", radians(30)],
    [[unused, from, leaving, arriving, to, unused].flat(), "CUBICSPLINE", 2 * Math.atan2(z, w)],
  ]) {
    const model = await importModel(t, animate(square(), "turn", [0, "rotation", [0, 2], values, interpolation]).files);
    const { world } = await (await hold(model, "turn", 0.5)).get(model.named("mover").id);
    assertClose(world.slice(0, 2), [Math.cos(angle), Math.sin(angle)], 1e-4);
  }
});

test("a track replaces its part of a node's matrix", async (t) => {
  const matrix = [0, 2, 0, 0, -2, 0, 0, 0, 0, 0, 2, 0, 5, 6, 7, 1];
  const model = await importModel(t, animate(square({ matrix }), "go", [0, "translation", [0], [1, 0, 0]]).files);
  assertClose(model.stats.bounds, [[3, 6, 7], [5, 8, 7]]);
  assertClose(await boundsOf(await hold(model, "go", 0)), [[-1, 0, 0], [1, 2, 0]]);
});

test("weights move every primitive of one node's mesh, and no other node's", async (t) => {
  const gltf = new Gltf();
  const target = (move) => ({ POSITION: gltf.accessor("VEC3", everyCorner(move)) });
  const primitives = [
    gltf.square({}, { targets: [target([0, 0, 4]), {}] }),
    gltf.square({}, { targets: [{}, target([0, 0, -4])] }),
  ];
  const mesh = gltf.add("meshes", { primitives, weights: [0.25, 0.5] });
  ["other", "face"].forEach((name) => gltf.root({ name, mesh }));
  animate(gltf, "smile", [1, "weights", [0, 2], [9, 9, 0, 1, 2, -1, 3, 0, 1, 2, 9, 9], "CUBICSPLINE"]);
  const model = await importModel(t, gltf.files);
  const depths = async (name) => (await boundsOf(model.scene, model.named(name).id)).map(([, , z]) => z);
  assertClose(await depths("face"), [-2, 1]);

  await hold(model, "smile", 0.5);

  assertClose(await depths("face"), [-4 * hermite(1, -1, 2, 0, 2, 0.25), 4 * hermite(0, 2, 1, 3, 2, 0.25)], FLOAT);
  assertClose(await depths("other"), [-2, 1]);
});

test("indexed points take their morph targets with them", async (t) => {
  const gltf = square({ weights: [1] }, (gltf) => ({
    mode: 0,
    indices: gltf.accessor("SCALAR", Uint8Array.of(3, 1, 3)),
    targets: [{ POSITION: gltf.accessor("VEC3", [0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0, 4]) }],
  }));
  assertClose((await importModel(t, gltf.files)).stats.bounds, [[0, 0, 2], [1, 1, 4]]);
});

// The shoulder's weights are in the first set and the elbow's in the second, among unused joints.
function barGltf(node = {}, elbowIndex = 1) {
  const gltf = new Gltf();
  const elbow = gltf.add("nodes", { name: "elbow", translation: [10, 0, 0] });
  const shoulder = gltf.add("nodes", { children: [elbow] });
  const attributes = { POSITION: gltf.accessor("VEC3", BAR.positions) };
  for (const [set, joint] of [0, elbowIndex].entries()) {
    const weights = BAR.joint_weights.filter((_, i) => i % 2 === set);
    attributes[`JOINTS_${set}`] = gltf.accessor("VEC4", Uint8Array.from(weights.flatMap(() => [255, joint, 255, 255])));
    attributes[`WEIGHTS_${set}`] = gltf.accessor("VEC4", weights.flatMap((weight) => [0, weight, 0, 0]));
  }
  const inverseBindMatrices = gltf.accessor("MAT4", [...BAR.inverse_bind_matrices, ...shifted(99)]);
  const skin = gltf.add("skins", { joints: [shoulder, elbow], inverseBindMatrices });
  gltf.show({ attributes, indices: gltf.accessor("SCALAR", Uint8Array.from(BAR.indices)) }, { skin, ...node });
  gltf.json.scenes[0].nodes.push(shoulder);
  return animate(gltf, "bend", [elbow, "rotation", [0, 2], [...aboutZ(0), ...aboutZ(120)]]);
}

test("a skin follows a set and a clip, whatever its node does and wherever its joints are", async (t) => {
  const outside = barGltf();
  outside.json.scenes[0].nodes.pop();
  for (const gltf of [barGltf({ translation: [5, 6, 7], rotation: aboutZ(40) }), barGltf({ scale: [0, 0, 0] }), outside]) {
    const model = await importModel(t, gltf.files);
    const { scene } = model;
    assertWarnings(model, []);
    assertClose(model.stats.bounds, STRAIGHT_BOUNDS, FLOAT);
    await scene.edit([set(model.named("elbow").id, BENT)]);
    assertClose(await boundsOf(scene), BENT_BOUNDS, FLOAT);
    await scene.undo();
    const { bounds, area } = await (await hold(model, "bend", 1.5)).stats();
    assertClose([bounds, area], [BENT_BOUNDS, BENT_AREA], 1e-4);
  }
  await assertRefused(t, barGltf({}, 2).files, "invalid", /joint 2 is out of range for a skin of 2/);
});

test("untidy times are mended, and channels that cannot play are named", async (t) => {
  const gltf = animate(
    square(),
    "rough",
    [0, "translation", [-1, 0, 0, 1], alongX(0, 2, 10, 12)],
    [0, "scale", [1, 0], alongX(1, 1)],
    [0, "scale", [0, 1], alongX(1, NaN)],
    [0, "scale", [0, 1], alongX(1)],
    [0, "scale", [0], alongX(1), "BEZIER"],
    [0, "rotation", [0], [0, 0, 0, 0]],
    [undefined, "pointer", [0], [1]],
  );
  const model = await importModel(t, gltf.files);
  assertWarnings(model, [
    /'rough'.*backwards/, /not numbers/, /do not match/, /unknown interpolation/, /all zeros/,
    /anything but/, /starts at -1 seconds/,
  ]);
  for (const [time, x] of [[0.5, 1], [1.5, 11]]) {
    assertClose(await originOf(await hold(model, "rough", time), model.named("mover").id), [x, 0, 0], FLOAT);
  }
  gltf.json.animations[0].channels[0].sampler = 7;
  await assertRefused(t, gltf.files, "invalid", /animations\[0\]: a channel names no sampler/);
});

function instanced(makeAttributes) {
  const gltf = new Gltf();
  gltf.json.extensionsUsed = gltf.json.extensionsRequired = ["EXT_mesh_gpu_instancing"];
  const extensions = { EXT_mesh_gpu_instancing: { attributes: makeAttributes(gltf) } };
  const child = gltf.add("nodes", { name: "child", mesh: 0 });
  return gltf.show(gltf.square({}, { material: gltf.unlit({}) }), { extensions, children: [child], translation: [0, 0, 1] });
}

test("instancing repeats a node's mesh within its frame, and not its children", async (t) => {
  const gltf = instanced((gltf) => ({
    TRANSLATION: gltf.accessor("VEC3", [10, 0, 0, 0, 20, 2]),
    ROTATION: gltf.accessor("VEC4", [...aboutZ(0), ...aboutZ(90)]),
    SCALE: gltf.accessor("VEC3", [1, 1, 1, 2, 3, 1]),
    _ID: gltf.accessor("SCALAR", [1, 2]),
  }));
  const model = await importModel(t, gltf.files);
  assertWarnings(model, [/_ID/]);
  const { triangles, area, bounds, types } = model.stats;
  assertClose([triangles, area, bounds, types.mesh, types.instances], [6, 8, [[-3, 0, 1], [11, 22, 3]], 1, 1], FLOAT);
  assertClose(await boundsOf(model.scene, model.named("child").id), SQUARE_BOUNDS.map(([x, y]) => [x, y, 1]));
});

test("instances may have colours, and must agree in their count", async (t) => {
  const tinted = (colors) => instanced((gltf) => ({
    TRANSLATION: gltf.accessor("VEC3", [-0.5, 0, 1, 0.5, 0, 1]),
    _COLOR_0: gltf.accessor("VEC3", colors),
  })).files;
  await (await importModel(t, tinted([1, 0, 0, 0, 0, 1]))).assertQuarters([RED, BLUE, RED, BLUE]);
  await assertRefused(t, tinted([1, 0, 0]), "invalid", /it has 1 elements, and needs 2/);
});

// The bounds are those of the vertices as three.js r188 poses them.
const REAL = [
  ["Fox.glb", "Walk", 0.3, [[-12.6409, -1.1132, -91.4482], [12.5445, 75.4747, 69.9818]]],
  ["Fox.glb", "Run", 0.6, [[-13.2824, -1.5413, -96.2351], [13.8323, 76.2939, 66.4744]]],
  ["BoxAnimated.glb", "Animation 1", 1.75, [[-0.5, -0.5, -0.5781], [0.5, 2.9922, 0.5781]]],
  ["AnimatedMorphCube.glb", "Square", 1, [[-1, -1, -1], [1, 1, -0.2942]]],
];

test("real models move as three.js moves them", NEEDS_MODELS, async (t) => {
  for (const [file, name, time, bounds] of REAL) {
    const model = await importModel(t, { [file]: readFileSync(join(MODELS_FOLDER, "gltf", file)) });
    assertWarnings(model, []);
    assertClose(await boundsOf(await hold(model, name, time)), bounds, 1e-3, `${file} in ${name}`);
  }
});
