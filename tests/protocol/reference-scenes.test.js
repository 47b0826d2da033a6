// Small scenes from the textbooks, whose answers are known.
import assert from "node:assert/strict";
import { test } from "node:test";

import { originOf } from "../support/graph.js";
import { add, assertClose, link, move, newScene, set } from "../support/harness.js";

const under = (parent, id, type, fields) => add(id, type, fields, { parent });
const at = (...translation) => ({ translation });
const turn = (axis) => (degrees) => ({ rotation: { axis, degrees } });
const [aboutX, aboutY, aboutZ] = [turn([1, 0, 0]), turn([0, 1, 0]), turn([0, 0, 1])];

// Ten pixels to the unit, with x = 0 in the middle.
const FRONT = {
  ...{ width: 100, height: 20, background: "blue" },
  camera: { position: [0, 0, 10], target: [0, 0, 0], projection: "orthographic", height: 2 },
};
const [LIT, UNLIT, ABSENT] = ["255,0,0", "0,0,0", "0,0,255"];
const MATTE = { shading: "phong", color: "red" };

async function seenAt(scene, ...places) {
  const picture = await scene.render(FRONT);
  return places.map((x) => String(picture.rgb(50 + 10 * x, 10)));
}

test("an invisible node's descendants are neither drawn nor picked", async (t) => {
  const shape = (parent, id, x) => under(parent, id, "box", { shape_matrix: [at(x, 0, 0)] });
  const scene = await newScene(t, [
    add("1", "group", { shading: "unlit", color: "red" }),
    ...[shape("1", "2", -4), shape("1", "3", -2), shape("2", "4", 0), shape("2", "5", 2)],
  ]);
  const places = [-4, -2, 0, 2];
  const picked = () => Promise.all(places.map(async (x) => (await scene.raycast([x, 0.1, 5], [0, 0, -1]))?.node));
  assert.deepEqual(await picked(), ["2", "3", "4", "5"]);
  assert.deepEqual(await seenAt(scene, ...places), [LIT, LIT, LIT, LIT]);

  await scene.edit([set("2", { visible: false })]);

  assert.deepEqual(await picked(), [undefined, "3", undefined, undefined]);
  assert.deepEqual(await seenAt(scene, ...places), [ABSENT, LIT, ABSENT, ABSENT]);
});

test("a child takes its parent's place and colour, but not its shape_matrix", async (t) => {
  const scene = await newScene(t, [
    add("parent", "box", { ...at(5, 0, 0), color: "red", shape_matrix: [{ scale: 3 }, at(0, 9, 0)] }),
    under("parent", "child", "box", at(2, 0, 0)),
  ]);
  const { bounds, appearance } = await scene.get("child");
  assert.deepEqual(await originOf(scene, "child"), [7, 0, 0]);
  assert.deepEqual([bounds[1], appearance.color], [[7.5, 0.5, 0.5], [1, 0, 0]]);
  assert.equal((await scene.raycast([5, 9, 5], [0, 0, -1])).distance, 3.5);
});

test("the motorcycle: transforms reach what follows, up to the end of a group", async (t) => {
  const scene = await newScene(t, [
    add("B", "transform", { ...at(10, 0, 0), ...aboutZ(90) }),
    add("C", "group", { restore: "none" }),
    under("C", "chassis", "box"),
    under("C", "E", "group"),
    under("C", "headlight", "sphere"),
    under("E", "F", "transform", at(2, 0, 0)),
    under("E", "wheel", "cylinder"),
    under("E", "H", "transform", at(-5, 1, 0)),
    link("wheel", { parent: "E" }),
  ]);
  const parts = ["chassis", ["root", "C", "E", "wheel"], ["root", "C", "E", "wheel#2"], "headlight"];
  const assertPlaces = async (...places) => {
    const origins = await Promise.all(parts.map((part) => originOf(scene, part)));
    assertClose(origins, places.map(([x, y]) => [x, y, 0]));
  };
  await assertPlaces([10, 0], [10, 2], [9, -3], [10, 0]);
  assert.deepEqual((await scene.raycast([9, -3, 9], [0, 0, -1])).path, parts[2]);

  await scene.edit([set("F", at(4, 0, 0))]);
  await assertPlaces([10, 0], [10, 4], [9, -1], [10, 0]);
  await scene.edit([set("E", { restore: "none" })]);
  await assertPlaces([10, 0], [10, 4], [9, -1], [9, -1]);
  await scene.edit([move("B", { parent: "root" })]);
  await assertPlaces([0, 0], [4, 0], [-1, 1], [-1, 1]);
});

test("a material node colours what follows it, up to the end of its group", async (t) => {
  const scene = await newScene(t, [
    add("group", "group"),
    ...[under("group", "before", "box"), under("group", "paint", "material", { color: "red" })],
    ...[under("group", "after", "box"), add("outside", "box")],
  ]);
  const colours = ["before", "after", "outside"].map(async (id) => (await scene.get(id)).appearance.color);
  assert.deepEqual(await Promise.all(colours), [null, [1, 0, 0], null]);
});

test("a light that is not global lights what follows it, and nothing before", async (t) => {
  const scene = await newScene(t, [add("lamp", "light", { global: false }), add("a", "box", MATTE)]);
  assert.deepEqual(await seenAt(scene, 0), [LIT]);
  await scene.edit([move("lamp", { parent: "root" })]);
  assert.deepEqual(await seenAt(scene, 0), [UNLIT]);
  await scene.edit([set("lamp", { global: true })]);
  assert.deepEqual(await seenAt(scene, 0), [LIT]);
});

test("a light that restores all lights only its children", async (t) => {
  const scene = await newScene(t, [
    add("lamp", "light", { global: false, restore: "all" }),
    under("lamp", "child", "box", MATTE),
    add("sibling", "box", { ...MATTE, ...at(2, 0, 0) }),
  ]);
  assert.deepEqual(await seenAt(scene, 0, 2), [LIT, UNLIT]);
});

test("the torch: restore decides whether its light and its transform get out", async (t) => {
  const scene = await newScene(t, [
    add("torch", "group"),
    under("torch", "hand", "transform", at(2, 0, 0)),
    under("torch", "bulb", "light", { global: false }),
    add("a", "box", MATTE),
  ]);
  for (const [restore, seen] of [
    ["all", [UNLIT, ABSENT]],
    ["transform", [LIT, ABSENT]],
    ["none", [ABSENT, LIT]],
  ]) {
    await scene.edit([set("torch", { restore })]);
    assert.deepEqual(await seenAt(scene, 0, 2), seen, restore);
  }
});

// A cylinder from z = 0 to z = height.
const rod = (radius, height) => ["cylinder", { radius, height, shape_matrix: [at(0, height / 2, 0), aboutX(90)] }];
const LIMB = rod(0.08, 0.6);
const BACK = at(0, 0, -0.6);

// Id, parent, shape, steps, world origin.
const robotSide = (side, s, hip, upperLeg, lowerLeg) => [
  [`${side}-eye`, "head", ["sphere", { radius: 0.04 }], [at(0.18, 0, 0), aboutZ(30 * s)], [-0.1265, 1.2204, -0.09 * s]],
  [`${side}-arm`, "torso", LIMB, [BACK, aboutY(-45), at(0, 0.28 * s, 1)], [0.0178, 0.4933, -0.28 * s]],
  [`${side}-forearm`, `${side}-arm`, LIMB, [BACK, aboutY(-45)], [0.6087, 0.3891, -0.28 * s]],
  [`${side}-thigh`, "torso", LIMB, [BACK, aboutY(hip), at(0, 0.28 * s, 0)], upperLeg],
  [`${side}-shin`, `${side}-thigh`, LIMB, [BACK, aboutY(95)], lowerLeg],
];
const ROBOT = [
  ["torso", "stage", rod(0.2, 1), [aboutX(-90), aboutZ(-10)], [-0.5, 0, 0]],
  ["head", "torso", ["sphere", { radius: 0.2 }], [at(0, 0, 1.26667)], [-0.28, 1.2474, 0]],
  ...robotSide("left", 1, -90, [0.0909, -0.1042, -0.28], [-0.0644, -0.6837, -0.28]),
  ...robotSide("right", -1, -100, [0.1, 0, 0.28], [0.0477, -0.5977, 0.28]),
  ["paper", "right-forearm", ["plane", { size: [0.6, 0.4] }], [aboutY(20), at(0.05, -0.15, -0.2)], [0.8143, 0.4036, 0.43]],
  ["seat", "stage", ["box", { size: [0.7, 0.06, 0.7] }], [at(0, -0.15, 0)], [-0.5, -0.15, 0]],
];

test("the seated robot's parts are where the book has them, and can be picked", async (t) => {
  const scene = await newScene(t, [
    add("stage", "group", at(-0.5, 0, 0)),
    ...ROBOT.map(([id, parent, [type, fields], matrix]) => under(parent, id, type, { ...fields, matrix })),
  ]);
  const eye = [2.2, 0.9, 3];
  for (const [id, , , , origin] of ROBOT) {
    assertClose(await originOf(scene, id), origin, 1e-4, id);
  }
  for (const [id, , , , origin] of ROBOT.filter(([id]) => ["head", "paper"].includes(id))) {
    assert.equal((await scene.raycast(eye, origin.map((c, i) => c - eye[i]))).node, id);
  }
  // The torso leans by 10 degrees, so a level ray meets it at its radius only on its axis.
  const onAxis = [-0.5 + 0.3 * Math.tan(Math.PI / 18), 0.3];
  const hit = await scene.raycast([...onAxis, 0.205], [0, 0, -1]);
  assert.equal(hit.node, "torso");
  assertClose(hit.position, [...onAxis, 0.2], 1e-3);
});
