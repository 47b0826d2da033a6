// Skins and morph targets, made by ordinary edits.
import assert from "node:assert/strict";
import { test } from "node:test";

import {
  add, assertClose, assertSamePicture, copy, limits, link, move, newScene, ownServer, remove, set, unlink,
} from "../support/harness.js";
import { times } from "../support/lists.js";
import {
  BAR, BENT, BENT_AREA, BENT_BOUNDS, STRAIGHT_BOUNDS, aboutZ, arm, shifted,
} from "./deformation-support.js";
import { assertRefused, boundsOf, fieldsOf, follow, hitAt, splice, warningsOf } from "./node-support.js";
import { BLACK, FLAT, RED, SHADED, assertColors, levels, look } from "./render-support.js";

const FLOAT = 1e-5;
const VIEW = { ...FLAT, samples: undefined };
const SHOWS_BENT = [[10, 8, RED], [18, 0, BLACK], [3, 0, RED]];
const SHOWS_STRAIGHT = [[10, 8, BLACK], [18, 0, RED], [3, 0, RED]];
const assertBounds = async (scene, bounds, from) => assertClose(await boundsOf(scene, from), bounds, FLOAT);
const bend = (fields) =>
  add("bend", "animation", {
    tracks: [{ node: "elbow", field: "rotation", times: [0, 2], values: [aboutZ(0), aboutZ(180)] }],
    ...fields,
  });

test("pixels, picks, rays, bounds and statistics all follow a joint, and its undo", async (t) => {
  const scene = await newScene(t, arm());
  const view = await scene.openView(VIEW);
  await view.settled();
  assertColors(await look(scene), SHOWS_STRAIGHT);

  const { rev } = await scene.edit([set("elbow", BENT)]);

  assertColors(await look(scene), SHOWS_BENT);
  await view.settled({ rev });
  assertSamePicture(view.canvas, await scene.render(VIEW));
  assert.deepEqual([(await view.pick(42, 24)).node, await view.pick(50, 32)], ["bar", null]);
  assert.deepEqual([(await hitAt(scene, 11.9, 9.9)).node, await hitAt(scene, 12.1, 9.9)], ["bar", null]);
  assertClose([(await scene.stats()).area, (await scene.get("bar")).bounds], [BENT_AREA, BENT_BOUNDS], FLOAT);
  assert.deepEqual(await fieldsOf(scene, "bar"), { ...BAR, color: "red", shading: "unlit" });
  await scene.undo();
  await assertBounds(scene, STRAIGHT_BOUNDS);
});

test("overrides and a render's time pose it for one picture", async (t) => {
  const scene = await newScene(t, [...arm(), bend()]);
  const path = ["root", "arm", "shoulder", "elbow"];
  for (const settings of [
    { overrides: [{ id: "elbow", fields: BENT }] },
    { overrides: [{ path, fields: BENT }] },
    { time: 1 },
    { time: 1, only: ["bar"] },
    { time: 1, root: "bar" },
  ]) {
    assertColors(await look(scene, settings), SHOWS_BENT);
    assertColors(await look(scene), SHOWS_STRAIGHT);
  }
});

test("a playing animation deforms it, and so do joints outside a view's root or an inline", async (t) => {
  const scene = await newScene(t, arm());
  const host = await newScene(t, [add("part", "inline", { scene: scene.name, node: "bar" })]);
  const view = await scene.openView({ ...VIEW, root: "bar" });
  await view.settled();
  const toRightAngle = [{ node: "elbow", field: "rotation", times: [0, 0.05], values: [aboutZ(0), aboutZ(90)] }];

  const { rev } = await scene.edit([bend({ tracks: toRightAngle, playing: true })]);

  await view.settled({ rev });
  assert.deepEqual([view.canvas.rgb(42, 24), view.canvas.rgb(50, 32)], [RED, BLACK]);
  await assertBounds(host, BENT_BOUNDS);
  await scene.edit([remove("bend"), set("shoulder", { translation: [0, 0, 7] })]);
  await assertBounds(host, [[0, -2, 7], [20, 2, 7]]);
});

test("only the joints place it, and each instance follows its own", async (t) => {
  const scene = await newScene(t, arm({ translation: [3, 4, 5], rotation: aboutZ(30), scale: 2 }, BENT));
  await assertBounds(scene, BENT_BOUNDS);
  const { bytes } = await scene.stats();

  const far = { translation: [1e7, 0.1, 0], rotation: aboutZ(180) };
  await scene.edit([add("far", "group", far), link("arm", { parent: "far" })]);

  await assertBounds(scene, [[1e7 - 12, -9.9, 0], [1e7, 2.1, 0]], ["root", "far"]);
  assert.equal((await scene.stats()).bytes, bytes, "the instances share one pose");
  await scene.edit([set("far", { translation: [0, -10, 0], rotation: null })]);
  const overrides = [{ path: ["root", "far", "arm", "shoulder", "elbow"], fields: { rotation: aboutZ(0) } }];
  assertColors(await look(scene, { overrides }), [...SHOWS_BENT, [18, -10, RED]]);

  await scene.edit([remove("far"), set("shoulder", { translation: [1e9, 0, 0] })]);
  await assertBounds(scene, [[1e9, -2, 0], [1e9 + 12, 10, 0]]);
});

test("instances repeat a pose, wherever its joints are", async (t) => {
  const crowd = add("crowd", "instances", { positions: [0, 0, 1, 100, 0, 1] });
  for (const id of ["arm", "bar"]) {
    const scene = await newScene(t, [...arm(), crowd, move(id, { parent: "crowd" })]);
    await scene.edit([set("elbow", BENT)]);
    await assertBounds(scene, [[0, -2, 1], [112, 10, 1]]);
  }
});

test("a joint that is missing or detached is left out, with a warning, until it is back", async (t) => {
  const scene = await newScene(t, [...arm({}, BENT), set("shoulder", { translation: [0, 0, 3] })]);
  for (const [op, problem] of [[remove("elbow"), "does not exist"], [unlink("elbow", { parent: "shoulder" }), "is detached"]]) {
    await scene.edit([op]);
    assert.equal(await warningsOf(scene, "bar"), `joint 1 acts as unset: 'elbow' ${problem}`);
    // The shoulder alone has the middle, and nothing has the end.
    assertClose([(await hitAt(scene, 9.9)).position[2], (await hitAt(scene, 19)).position[2]], [3, 0.3], FLOAT);
    await scene.undo();
    assert.equal(await warningsOf(scene, "bar"), "");
    await assertBounds(scene, [[0, -2, 3], [12, 10, 3]]);
  }
  await scene.edit([set("bar", { joints: null })]);
  await assertBounds(scene, STRAIGHT_BOUNDS);
});

test("morph targets add up by their weights, before the joints act", async (t) => {
  const morph_positions = [[0, 0, 4], [1, 0, 0]].flatMap((move) => Array(6).fill(move).flat());
  const scene = await newScene(t, arm({ morph_positions }));
  await assertBounds(scene, STRAIGHT_BOUNDS);
  await scene.edit([set("bar", { morph_weights: [0.25, -3] })]);
  await assertBounds(scene, [[-3, -2, 1], [17, 2, 1]]);
  await scene.edit([set("shoulder", BENT)]);
  await assertBounds(scene, [[-2, -3, 1], [2, 17, 1]]);
  assertColors(await look(scene, { overrides: [{ id: "bar", fields: { morph_weights: [0, 9] } }] }), [[0, 27, RED], [0, 5, BLACK]]);
});

test("lines, points, polygons and faces' materials deform too", async (t) => {
  const { indices, ...unindexed } = BAR;
  const quads = { indices: [0, 2, 3, 1, 2, 4, 5, 3], face_sizes: [4, 4], face_materials: [null, "paint"] };
  for (const [type, fields, counts] of [
    ["points", unindexed, { points: 6 }],
    ["lines", { ...unindexed, indices }, { lines: 6 }],
    ["mesh", { ...BAR, ...quads }, { triangles: 4 }],
    ["mesh", { ...BAR, ...quads, face_materials: null, draw: "lines" }, { lines: 7 }],
  ]) {
    const scene = await newScene(t, [...arm({}, BENT), add("paint", "material"), add("bar", type, fields, { replace: true })]);
    const stats = await scene.stats();
    assertClose(stats.bounds, BENT_BOUNDS, FLOAT);
    assert.deepEqual(stats, { ...stats, ...counts });
  }
});

test("normals are morphed and turned, and those that are made follow the faces", async (t) => {
  const matte = { shading: "phong", color: "white", specular: "black", ambient: "black" };
  const normals = Array(6).fill([0, 0, 1]).flat();
  const morph_normals = Array(6).fill([2 * Math.sqrt(3), 0, 0]).flat();
  const turned = { rotation: { axis: [0, 1, 0], degrees: 60 } };
  for (const [bar, shoulder, light] of [
    [{ normals }, {}, 1],
    [{ normals }, turned, 0.5],
    [{}, turned, 0.5],
    [{ normals, morph_normals, morph_weights: [0.5] }, {}, 0.5],
    [{ normals, morph_normals, morph_weights: [-0.5] }, turned, 1],
  ]) {
    const scene = await newScene(t, [...arm({ ...matte, ...bar }), set("shoulder", shoulder), add("sun", "light", { kind: "directional" })]);
    await scene.edit([set("root", { ambient_light: "black" })]);
    assertColors(await look(scene), [[3, 0, levels(light)]], SHADED);
  }
});

test("a copy, an export, a subscriber and a restart keep it, with joints of their own", async (t) => {
  const server = await ownServer(t);
  const scene = await newScene(t, [], { server });
  const mirror = await follow(t, scene);
  const morph = { morph_positions: Array(6).fill([0, 0, 2]).flat(), morph_weights: [0.5] };
  const raised = BENT_BOUNDS.map(([x, y]) => [x, y, 1]);
  await scene.edit([...arm(morph, BENT), copy("arm", { as: "twin" }), set("elbow", { rotation: null })]);
  await assertBounds(scene, raised, "twin");
  await assertBounds(await mirror(), raised, "twin");

  const other = await newScene(t);
  await other.import(await scene.export({ node: "twin" }), { id: "guest" });
  await assertBounds(other, raised);

  await server.restart();
  const client = await server.connect();
  await assertBounds(scene.through(client), raised, "twin");
  await client.close();
});

test("simplifying leaves a mesh that deforms as it is", async (t) => {
  const scene = await newScene(t, arm({}, BENT));
  await scene.edit([add("ball", "sphere", { translation: [5, 5, 0] }, { parent: "arm" })]);
  await scene.call("scene.simplify", { id: "arm", ratio: 0.5, as: "lean" });
  await scene.edit([remove("arm")]);
  assert.deepEqual((await fieldsOf(scene, "lean/bar")).joints, ["lean/shoulder", "lean/elbow"]);
  await assertBounds(scene, BENT_BOUNDS, "lean/bar");
});

test("arrays that disagree are refused by name", async (t) => {
  const target = Array(18).fill(1);
  const scene = await newScene(t, arm({ morph_positions: target }));
  const rowMajor = [1, 0, 0, -10, ...shifted(0).slice(4)];
  for (const [fields, field, message] of [
    [{ morph_positions: [1, 2, 3] }, "morph_positions", /3 numbers.*multiple of 18/],
    [{ morph_normals: target }, "morph_normals", /needs a mesh with normals/],
    [{ normals: target, morph_normals: [...target, ...target] }, "morph_normals", /36 numbers.*18/],
    [{ morph_weights: [1, 0] }, "morph_weights", /2 numbers.*1 morph target/],
    [{ morph_weights: 1 }, "morph_weights", /a list of numbers/],
    [{ morph_weights: [null] }, "morph_weights", /a list of numbers/],
    [{ joints: "elbow" }, "joints", /a list of nodes' ids/],
    [{ joints: ["shoulder", "el bow"] }, "joints", /entry 1/],
    [{ joints: ["shoulder"] }, "joint_indices", /has 1, but there are only 1 joints/],
    [{ joint_indices: null, joint_weights: null }, "joint_indices", /joints needs/],
    [{ joint_indices: [0, 0, 0, 0] }, "joint_indices", /4 numbers.*multiple of 6/],
    [{ joint_weights: [1] }, "joint_weights", /1 numbers.*12/],
    [{ joint_weights: [...BAR.joint_weights.slice(1), -1] }, "joint_weights", /entry 11 is -1/],
    [{ joint_weights: [null, ...BAR.joint_weights.slice(1)] }, "joint_weights", /entry 0/],
    [{ inverse_bind_matrices: shifted(0) }, "inverse_bind_matrices", /2 joints need 32/],
    [{ inverse_bind_matrices: [...shifted(0), ...shifted(null)] }, "inverse_bind_matrices", /entry 28/],
    [{ inverse_bind_matrices: [...shifted(0), ...rowMajor] }, "inverse_bind_matrices", /column-major/],
    [{ positions: null, indices: null }, "morph_positions", /multiple of 0/],
  ]) {
    await assertRefused(scene, [set("bar", fields)], { kind: "invalid", field, message });
  }
  await assertRefused(scene, [splice("bar", "positions", 18, [0, 0, 0])], { kind: "invalid" });
});

test("poses that have been shown are let go", async (t) => {
  // Sixteen poses would fill the memory, and the next would then not be made.
  const vertices = 10000;
  const server = await ownServer(t, ["--no-example", ...limits({ memory_bytes: 16 * 12 * vertices })]);
  const scene = await newScene(t, [], { server });
  const array = async (Type, type, make, each) => ({
    asset: await scene.put(Type.from(times(vertices * each, make))), type,
  });
  const cloud = {
    positions: await array(Float32Array, "f32", (i) => i % 2, 3),
    joint_indices: await array(Uint8Array, "u8", () => 0, 1),
    joint_weights: await array(Uint8Array, "u8", () => 255, 1),
  };
  await scene.edit([add("joint", "group"), add("cloud", "points", { ...cloud, joints: ["joint"] })]);
  for (let x = 1; x <= 32; x++) {
    await scene.edit([set("joint", { scale: [x, 1, 1] })]);
    await look(scene);
    await assertBounds(scene, [[0, 0, 0], [x, 1, 1]]);
  }
});
