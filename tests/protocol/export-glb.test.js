// GLB export: the structure that it keeps, and what it has to resolve.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, connect, limits, link, newScene, ownServer, set } from "../support/harness.js";
import { replaced } from "../support/lists.js";
import { Random } from "../support/random.js";
import { assertAlike, exportGlb, from, importGlb, roundTrip } from "./export-support.js";
import { assertWarnings } from "./import-support.js";

const under = (parent) => ({ parent });
const turn = (degrees, axis = [0, 0, 1]) => ({ axis, degrees });
const SHEAR = [1, 0, 0, 0, 0.7, 1, 0, 0, 0.2, -0.4, 1, 0, 0, 0, 0, 1];
const row = (count, place) => Array.from({ length: count }, (_, i) => place(i)).flat();
const onGrid = (i) => [(i % 8) - 3.5, Math.floor(i / 8) - 2, 0];
const batches = ({ json }) => json.nodes.filter((node) => node.extensions?.EXT_mesh_gpu_instancing);

test("hierarchy, names, meta and local transforms are kept as they were written", async (t) => {
  const pose = { translation: [0.1, 1, 0], rotation: [0, 0.6, 0, 0.8], scale: [1, -2, 0.3] };
  const scene = await newScene(t, [
    add("arm", "group", { name: 'Bras "é"', ...pose, meta: { part: 7 } }),
    add("hand", "sphere", { translation: [1, 0, 0], radius: 0.5 }, under("arm")),
    add("finger", "box", { translation: [1, 0, 0] }, under("hand")),
    add("empty", "group"),
  ]);
  const glb = await roundTrip(t, scene);

  // The radius is on a node of its own, so that it does not reach the finger.
  assert.deepEqual(glb.tree, [['Bras "é"', ["hand", null, "finger"]], "empty"]);
  const { translation, rotation, scale, extras } = glb.json.nodes[0];
  assert.deepEqual({ translation, rotation, scale, extras }, { ...pose, extras: { part: 7 } });
  assertWarnings(glb, []);
});

test("a shared node shares its mesh, or with another appearance its numbers", async (t) => {
  const scene = await newScene(t, [
    ...["red", "red", "blue"].map((color, i) => add(`axle${i}`, "group", { color, translation: [2 * i - 2, 0, 0] })),
    add("wheel", "cylinder", { radius: 0.8 }, under("axle0")),
    link("wheel", under("axle1")),
    link("wheel", under("axle2")),
  ]);
  const glb = await roundTrip(t, scene);

  assert.deepEqual(glb.named("wheel").map(({ mesh }) => mesh), [0, 0, 1]);
  const [red, blue] = glb.json.meshes.map(({ primitives }) => primitives[0]);
  assert.deepEqual([red.attributes, red.indices], [blue.attributes, blue.indices]);
  assert.deepEqual(glb.json.materials[blue.material].pbrMetallicRoughness.baseColorFactor, [0, 0, 1, 1]);
});

test("state that leaks is resolved, and the hierarchy stays", async (t) => {
  const scene = await newScene(t, [
    add("shift", "transform", { translation: [-2, 0, 0] }),
    add("first", "box"),
    add("open", "group", { restore: "none", rotation: turn(90), color: "lime" }),
    add("lift", "transform", { translation: [1, 0, 0] }, under("open")),
    add("second", "cone", { radius: 0.5 }, under("open")),
    add("kept", "group", { restore: "transform", translation: [9, 9, 9], metallic: 1 }),
    add("third", "box", { translation: [0, -3, 0] }),
  ]);
  const glb = await roundTrip(t, scene);

  assert.deepEqual(glb.tree, ["first", ["open", "second"], "kept", "third"]);
  assertClose(glb.named("third")[0].translation, [1, 1, 0]);
});

test("shear takes two nodes; mirrors and flattening take one", async (t) => {
  const flatten = [1, 0.5, 0, 0, 0, 0, 0, 0, 0.3, 0, 1, 0, 0, 0, 0, 1];
  const scene = await newScene(t, [
    add("leaning", "box", { matrix: SHEAR, translation: [-2, 0, 0] }),
    add("shaped", "cone", { shape_matrix: SHEAR, scale: [-1, 1, 1] }),
    add("mirrored", "text", { text: "R", depth: 0.3, matrix: [{ scale: [1, -2, 2] }, { translation: [1, 3, 0] }] }),
    add("flat", "box", { matrix: flatten, translation: [2, -1, 0], cull: "none", shading: "unlit" }),
    add("nothing", "box", { matrix: [{ scale: 0 }, { translation: [1, 0, 0] }] }),
  ]);
  const glb = await roundTrip(t, scene);

  assert.deepEqual(glb.tree, [["leaning", null], ["shaped", null], "mirrored", ["flat", null], "nothing"]);
  assert.deepEqual(glb.named("mirrored")[0].scale.map(Math.sign), [1, -1, 1]);
  assertClose((await glb.copy.stats()).bounds, (await scene.stats()).bounds);
});

test("any matrix, of any rank, is the product of the nodes that it becomes", async (t) => {
  const r = new Random(1);
  const axis = () => r.of([r.numbers(3, -2), r.numbers(3, -1e-3), [0, 0, 0], [1, 2, 3], [0, -1, 0], [0, 0, 1]]);
  const matrices = Array.from({ length: 300 }, () => [...row(3, () => [...axis(), 0]), ...r.numbers(3, -9), 1]);
  const { json } = await exportGlb(await newScene(t, matrices.map((matrix, i) => add(`n${i}`, "group", { matrix }))));

  const cross = (a, b) => [0, 1, 2].map((i) => a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3]);
  const turned = ({ rotation: q = [0, 0, 0, 1], scale = [1, 1, 1], children }, given) => {
    const v = (children ? turned(json.nodes[children[0]], given) : given).map((c, i) => c * scale[i]);
    const [once, twice] = [cross(q, v), cross(q, cross(q, v))];
    return v.map((c, i) => c + 2 * (q[3] * once[i] + twice[i]));
  };
  json.scenes[0].nodes.forEach((index, i) => {
    const axes = row(3, (k) => [...turned(json.nodes[index], replaced([0, 0, 0], k, 1)), 0]);
    assertClose([...axes, ...json.nodes[index].translation, 1], matrices[i], 1e-9);
  });
});

test("only what shows is written: one child of a switch, the first level, and inlines", async (t) => {
  const library = await newScene(t, [add("lamp", "cone", { color: "gold" })]);
  const scene = await newScene(t, [
    add("choice", "switch", { which: 1, translation: [-2, 0, 0] }),
    ...["off", "on"].map((id) => add(id, "box", {}, under("choice"))),
    add("levels", "lod", { ranges: [100], translation: [2, 0, 0] }),
    ...["fine", "coarse"].map((id) => add(id, "sphere", {}, under("levels"))),
    add("hidden", "box", { visible: false, size: [9, 9, 9] }),
    add("detached", "box", { size: [9, 9, 9] }, under(null)),
    add("shown", "inline", { scene: library.name, node: "lamp" }),
  ]);
  const glb = await roundTrip(t, scene);

  assert.deepEqual(glb.tree, [["choice", "on"], ["levels", "fine"], ["shown", "lamp"]]);
  assertWarnings(glb, [/^hidden nodes.*'off'/, /^levels of detail.*'coarse'/]);
});

test("Z up is turned to Y, and so is a model that an inline has turned", async (t) => {
  const model = await exportGlb(await newScene(t, [add("cone", "cone", { translation: [0, 2, 0] })]));
  const scene = await newScene(t, [set("root", { up: "z" }), add("mast", "box", { size: [1, 2, 6] })]);
  await scene.edit([add("top", "inline", { files: { "cone.glb": await scene.put(model.bytes) }, translation: [3, 0, 0] })]);
  const glb = await roundTrip(t, scene, { root: { up: "z" } });

  const upright = await importGlb(t, scene, glb);
  assertClose((await upright.stats()).bounds, [[-0.5, -3, -1], [4, 3, 1]]);
});

test("a part keeps its own transform; by path, also the appearance that it inherits", async (t) => {
  const scene = await newScene(t, [
    add("shelf", "group", { color: "red", translation: [50, 0, 0] }),
    add("vase", "cone", { translation: [1, 0, 0] }, under("shelf")),
    add("spare", "sphere", {}, under(null)),
  ]);
  const byId = await roundTrip(t, scene, { node: "vase" });
  assert.deepEqual(byId.tree, ["vase"]);
  assert.deepEqual((await roundTrip(t, scene, { node: "spare" })).tree, ["spare"]);

  const byPath = await exportGlb(scene, { node: ["root", "shelf", "vase"] });
  assert.deepEqual(byPath.json.nodes[0].translation, [1, 0, 0]);
  assert.deepEqual(byPath.json.materials[0].pbrMetallicRoughness.baseColorFactor, [1, 0, 0, 1]);
  for (const node of ["gone", ["root", "vase"]]) {
    await assert.rejects(exportGlb(scene, { node }), { kind: "not_found", field: "node" });
  }
});

test("an empty scene, a hidden part and a deep chain are valid files", async (t) => {
  const scene = await newScene(t);
  assert.deepEqual((await exportGlb(scene)).tree, []);
  await scene.edit([add("ghost", "box", { visible: false })]);
  assertWarnings(await exportGlb(scene, { node: "ghost" }), [/^hidden nodes/]);

  await scene.edit(row(500, (i) => add(`n${i}`, "group", {}, under(i ? `n${i - 1}` : "root"))));
  assert.equal((await exportGlb(scene)).json.nodes.length, 500);
});

test("transforms that overflow leave a node out, and not the file invalid", async (t) => {
  const huge = row(20, (i) => add(`grow${i}`, "transform", { scale: 1e18 }));
  const glb = await exportGlb(await newScene(t, [add("small", "box"), ...huge, add("vast", "box")]));
  assert.deepEqual(glb.tree, ["small"]);
  assertWarnings(glb, [/over 10\^18/]);
});

test("a few entries, and those with lights below them, are plain nodes", async (t) => {
  const scene = await newScene(t, [
    add("rows", "instances", { positions: [0, -1, 0, 0, 0, 0, 0, 1, 0], colors: [1, 1, 0, 1, 1, 1, 0, 1, 1] }),
    add("seats", "instances", { matrices: [...SHEAR, ...replaced(SHEAR, 12, 2)], colors: [1, 0.5, 1, 1, 1, 1] }, under("rows")),
    add("seat", "box", { size: [1, 0.5, 1] }, under("seats")),
  ]);
  const glb = await roundTrip(t, scene);
  const seats = ["seats", ["seats[0]", [null, "seat"]], ["seats[1]", [null, "seat"]]];
  assert.deepEqual(glb.tree, [["rows", ...[0, 1, 2].map((i) => [`rows[${i}]`, seats])]]);

  const street = await newScene(t, [add("posts", "instances", { positions: row(20, onGrid) }), add("lamp", "light", {}, under("posts"))]);
  assert.equal((await exportGlb(street)).named("lamp").length, 20);
});

test("many entries use EXT_mesh_gpu_instancing, by colour and by handedness", async (t) => {
  const entry = (i) => {
    const [c, s, side] = [Math.cos(i), Math.sin(i), i < 32 ? 1 : -1];
    return [c * side, s * side, 0, 0, -s, c, 0, 0, 0, 0, 1.5, 0, ...onGrid(i), 1];
  };
  const matrices = Float32Array.from([...row(48, entry), ...replaced(SHEAR, 13, -3), ...replaced(SHEAR, 12, NaN)]);
  const colors = row(50, (i) => (i < 16 ? [1, 0, 0] : [0, 0.5, 1]));
  const scene = await newScene(t);
  await scene.edit([
    add("wood", "instances", { matrices: { asset: await scene.put(matrices), type: "f32" }, colors, scale: 0.9 }),
    add("tree", "group", { translation: [0.1, 0, 0] }, under("wood")),
    add("crown", "cone", { radius: 0.3, height: 0.8 }, under("tree")),
  ]);
  const glb = await roundTrip(t, scene);

  assert.deepEqual(glb.tree, [["wood", "crown", "crown", "crown", ["crown[48]", null]]]);
  assert.deepEqual(glb.json.extensionsRequired, ["EXT_mesh_gpu_instancing"]);
  for (const node of batches(glb)) {
    const scales = glb.numbers(node.extensions.EXT_mesh_gpu_instancing.attributes.SCALE);
    assertClose(scales, row(16, () => [0.3, 0.8, 0.45]));
  }
});

test("surveyed coordinates keep their millimetres", async (t) => {
  const far = [4_500_000.123, 0, -6_200_000.456];
  const shift = (points) => points.map((value, i) => value + far[i % 3]);
  const scene = await newScene(t, [
    add("plot", "mesh", { positions: shift([0, 0, 0, 6, 0, 0, 0, 6, 0]) }),
    add("pegs", "instances", { positions: shift(row(16, onGrid)) }),
    add("peg", "box", { size: [0.5, 0.5, 0.5] }, under("pegs")),
  ]);
  const glb = await roundTrip(t, scene, { views: [from(shift([2, 2, 12]), far)] });
  assert.equal(batches(glb).length, 1);
  assertClose((await glb.copy.stats()).bounds, (await scene.stats()).bounds, 1e-4);
});

test("cameras look the same way, and get planes where theirs are automatic", async (t) => {
  const scene = await newScene(t, [
    add("thing", "cone"),
    add("rig", "group", { rotation: turn(40, [0, 1, 0]) }),
    add("wide", "camera", { translation: [0, 0.5, 5], fov: 60 }, under("rig")),
    add("plan", "camera", { translation: [0, 0, 9], projection: "orthographic", height: 3 }),
    add("cut", "camera", { translation: [0, 0, 4], near: 3.5, far: 4.2 }),
  ]);
  const { copy, json } = await roundTrip(t, scene);

  assertClose(json.cameras[0].perspective.yfov, Math.PI / 3);
  assert.equal(json.cameras[1].orthographic.ymag, 1.5);
  const { visits } = await copy.call("scene.traverse", { include: ["type"] });
  const cameras = visits.filter(({ type }) => type === "camera");
  for (const [i, node] of ["wide", "plan", "cut"].entries()) {
    const through = (camera) => ({ ...from(), camera: { node: camera } });
    assert.ok(assertAlike(await copy.render(through(cameras[i].id)), await scene.render(through(node)), node) > 50);
  }
});

test("lights are written in lux and candela", async (t) => {
  const scene = await newScene(t, [
    add("wall", "plane", { size: [8, 8] }),
    add("sun", "light", { intensity: 0.2, color: "orange", rotation: turn(30, [1, 0, 0]), range: 5 }),
    add("bulb", "light", { kind: "point", translation: [-2, 0, 1], range: 3, color: "cyan" }),
    add("spot", "light", { kind: "spot", translation: [2, 0, 2], intensity: 3, inner_angle: 30, outer_angle: 30 }),
    add("flood", "light", { kind: "spot", translation: [0, 2, 1], outer_angle: 90 }),
    add("dark", "light", { on: false }),
  ]);
  const glb = await roundTrip(t, scene);
  const intensities = glb.json.extensions.KHR_lights_punctual.lights.map(({ intensity }) => intensity);
  assertClose(intensities, [0.2, 1, 3, 1, 0].map((intensity) => intensity * Math.PI));
  assertWarnings(glb, []);
});

test("a lamp with another decay stays as bright on what it lights", async (t) => {
  for (const decay of [0, 1, 3]) {
    const lamp = { kind: "point", decay, intensity: 0.5 * 100 ** decay, translation: [0, 0, 100] };
    await roundTrip(t, await newScene(t, [add("lamp", "light", lamp), add("box", "box", { roughness: 1 })]));
  }
  const scene = await newScene(t, [
    add("far", "box", { translation: [1000, 0, 0] }),
    add("room", "group"),
    add("lamp", "light", { kind: "point", decay: 0, global: false, translation: [0, 100, 0] }, under("room")),
    add("near", "box", {}, under("room")),
  ]);
  const [{ intensity }] = (await exportGlb(scene)).json.extensions.KHR_lights_punctual.lights;
  assertClose(intensity / 100 ** 2, Math.PI, 1e-3);
});

test("whatever glTF cannot hold is one warning, which names a node", async (t) => {
  const scene = await newScene(t, [
    set("root", { background: "navy", ambient_light: "#111", exposure: 2, meters_per_unit: 0.001 }),
    ...["old", "older"].map((id) => add(id, "box", { shading: "phong" })),
    add("wire", "box", { draw: "lines", line_width: 3 }),
    add("mist", "fog"),
    add("sign", "text", { text: "A", billboard: true, on_top: true }),
    add("torch", "light", { kind: "point", global: false, decay: 1 }),
    add("door", "anchor", { url: "there" }),
    add("bell", "sound"),
  ]);
  assertWarnings(await exportGlb(scene), [
    ...[/^the background/, /^ambient light/, /^the exposure/, /metres/, /^phong.*'old'/, /^line_width.*'wire'/],
    ...[/^fog.*'sign'/, /^billboards/, /^on_top/, /all of it.*'torch'/, /decay.*'torch'/, /anchors.*'door'/, /^sounds.*'bell'/],
  ]);
  assert.deepEqual((await scene.call("scene.export")).warnings, []);
});

test("a file that would be too large is a limit error", async (t) => {
  const client = await connect(t, await ownServer(t, limits({ memory_bytes: 4 << 20 })));
  const line = (axis) => ({ positions: row(200, (i) => replaced([0, 0, 0], axis, i)) });
  const ops = [add("x", "instances", line(0)), add("y", "instances", line(1), under("x"))];
  const scene = await newScene(t, [...ops, add("eye", "camera", {}, under("y"))], { client });

  await assert.rejects(exportGlb(scene), { kind: "limit", message: /memory_bytes/ });
  assert.equal((await exportGlb(scene, { node: "y" })).named("eye").length, 200);
});
