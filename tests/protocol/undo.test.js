// One actor's steps: what they restore, how they are grouped, and how long they last.
import assert from "node:assert/strict";
import { test } from "node:test";

import { newActor, restart } from "../support/actors.js";
import { assertCloud, cloud, sendCloud } from "../support/clouds.js";
import { readWholeGraph } from "../support/graph.js";
import { add, clear, copy, limits, link, move, ownServer, remove, set, unlink, until } from "../support/harness.js";
import { times } from "../support/lists.js";
import { sliceOf } from "../support/model.js";
import { textStl } from "./import-fixtures.js";
import { importInto } from "./import-support.js";
import { fieldsOf, splice, under } from "./node-support.js";
import { outliveHistory } from "./storage-support.js";

const NO_STEP = { kind: "not_found" };
const BALL = [add("ball", "sphere", { radius: 1 })];
const resize = (scene, radius, params) => scene.edit([set("ball", { radius })], params);
const radiusIn = async (scene) => (await fieldsOf(scene, "ball")).radius;

const YARD = [
  add("car", "group", { translation: [1, 2, 3] }),
  add("shed", "group", { scale: 2 }),
  add("spare", "box", {}, { parent: null }),
  ...under("car", add("wheel", "sphere", { radius: 2, slices: 12, stacks: 8 }), add("body", "box", { name: "Body" })),
  link("wheel", { parent: "car" }),
  link("wheel", { parent: "shed" }),
  add("cloud", "points", { positions: sliceOf(cloud(1)) }),
  add("mesh", "mesh", { positions: [0, 0, 0, 1, 0, 0, 0, 1, 0], indices: sliceOf(Uint8Array.of(0, 1, 2)), face_materials: ["a"] }),
  add("film", "animation", { playing: true, started: 1000.5, time: 2 }),
  add("horn", "sound", { playing: true, started: 1000.5 }),
];

const edit = (...ops) => (scene) => scene.edit(ops);
const CHANGES = {
  add: edit(add("new", "box", {}, { index: 1 }), add("child", "box", {}, { parent: "new" })),
  "add with replace": edit(add("car", "cone", {}, { replace: true })),
  set: edit(set("body", { name: null, color: "red" }), set("root", { up: "z" }), set("body", { color: "blue" })),
  "splice of a list": edit(splice("mesh", "positions", 3, [5, 5, 5, 6, 6, 6], { remove: 3 })),
  "splice of a slice": edit(splice("cloud", "positions", 0, [0.1, 0.2, 0.3]), splice("cloud", "positions", 6, [], { remove: 6 })),
  "splice of an unset array": edit(splice("mesh", "colors", 0, times(9, () => 1))),
  "splice that widens": edit(splice("mesh", "positions", 9, times(900, () => 0)), splice("mesh", "indices", 0, [300])),
  "splice of materials": edit(splice("mesh", "face_materials", 0, ["b"])),
  link: edit(link("spare", { parent: "car", index: 1 }), link("wheel", { parent: "car", index: 0 })),
  unlink: edit(unlink("wheel", { parent: "car", place: 1 }), unlink("body", { parent: "car" })),
  move: edit(move("body", { parent: "shed", keep_world: true }), move("shed", { parent: "root", index: 0 })),
  copy: edit(copy("car", { as: "van" })),
  remove: edit(remove("car")),
  "remove of a shared node": edit(remove("wheel")),
  "remove of what plays": edit(remove("film"), remove("horn")),
  pause: edit(set("film", { playing: false }), set("horn", { playing: true })),
  clear: edit(clear(), add("car", "box")),
  import: (scene) => importInto(scene, { "a.stl": textStl("a") }),
  simplify: (scene) => scene.call("scene.simplify", { id: "wheel", ratio: 0.5, replace: true }),
};

test("every kind of change is undone and redone exactly, at once and over restarts", async (t) => {
  const server = await ownServer(t, ["--no-example"]);
  const read = (scene) => readWholeGraph(scene, ["spare", "body", "wheel"]);
  const cases = [];
  for (const [name, change] of Object.entries(CHANGES)) {
    const scene = await newActor(t, [], { server });
    await Promise.all([scene.put(cloud(1)), scene.put(Uint8Array.of(0, 1, 2)), scene.edit(YARD)]);
    const undone = await read(scene);
    await change(scene);
    cases.push({ name, scene, undo: undone, redo: await read(scene) });
    assert.notDeepEqual(cases.at(-1).redo, undone, name);
  }

  for (const [index, way] of ["undo", "redo", "undo", "redo"].entries()) {
    if (index >= 2) await restart(cases.map(({ scene }) => scene), { crash: way === "undo" });
    for (const { name, scene, [way]: expected } of cases) {
      assert.equal((await scene[way]()).rev, 3 + index, name);
      assert.deepEqual(await read(scene), expected, `${way} of ${name}`);
    }
  }
});

test("steps are undone latest first and redone in order, each as a revision with its label", async (t) => {
  const scene = await newActor(t, BALL);
  await assert.rejects(scene.undo(), NO_STEP);
  await resize(scene, 2, { label: "Grow" });
  await resize(scene, 3);
  await assert.rejects(resize(scene, -1), { kind: "invalid" });
  await assert.rejects(scene.redo(), NO_STEP);
  await scene.subscribe();

  for (const [way, rev, label, radius] of [["undo", 4, null, 2], ["undo", 5, "Grow", 1], ["redo", 6, "Grow", 2], ["redo", 7, null, 3]]) {
    assert.deepEqual(await scene[way](), { rev, label });
    const [changed] = scene.client.take("scene.changed");
    assert.deepEqual([changed.rev, changed.kind, changed.actor, changed.ops], [rev, way, scene.actor, [set("ball", { radius })]]);
    if (rev === 5 || rev === 7) await assert.rejects(scene[way](), NO_STEP);
  }
});

test("steps belong to one actor in one scene, on any of its connections", async (t) => {
  const ada = await newActor(t, BALL);
  const [bob, twin, elsewhere] = [await ada.peer(), await ada.twin(), (await newActor(t, BALL)).through(ada.client)];
  await resize(ada, 2);
  await bob.edit([set("ball", { name: "Bob's" })]);
  await assert.rejects(elsewhere.undo(), NO_STEP);

  await twin.undo();

  assert.deepEqual(await fieldsOf(ada, "ball"), { radius: 1, name: "Bob's" });
  await assert.rejects(ada.undo(), NO_STEP);
  await assert.rejects(bob.redo(), NO_STEP);
});

test("its own new edit empties an actor's redo steps; a live one, a refused one or another's does not", async (t) => {
  const ada = await newActor(t, BALL);
  for (const radius of [2, 3]) await resize(ada, radius);
  await ada.undo();
  await ada.undo();
  await (await ada.peer()).edit([add("box", "box")]);
  await ada.edit([set("box", { name: "live" })], { live: true });
  await assert.rejects(resize(ada, -1));

  await ada.redo();
  await ada.edit([set("ball", { name: "new" })]);

  assert.equal(await radiusIn(ada), 2);
  await assert.rejects(ada.redo(), NO_STEP);
});

test("skip drops a step as a revision with no ops", async (t) => {
  const scene = await newActor(t, BALL);
  await scene.edit([set("ball", { name: "first" })]);
  await resize(scene, 2, { label: "Grow" });
  await scene.subscribe();

  assert.deepEqual(await scene.undo({ skip: true }), { rev: 4, label: "Grow" });

  const [{ kind, ops }] = scene.client.take("scene.changed");
  assert.deepEqual({ kind, ops }, { kind: "skip", ops: [] });
  await assert.rejects(scene.redo(), NO_STEP);
  await scene.undo();
  await scene.redo({ skip: true });
  assert.deepEqual(await fieldsOf(scene, "ball"), { radius: 2 });
  for (const way of ["undo", "redo"]) await assert.rejects(scene[way]({ skip: true }), NO_STEP);
});

test("consecutive edits with one gesture are one step, whatever others do between them, and over a crash", async (t) => {
  const ada = await newActor(t, BALL, { server: await ownServer(t, ["--no-example"]) });
  const bob = await ada.peer();
  const drag = { gesture: "drag", label: "Drag" };
  await resize(ada, 2, drag);
  await bob.edit([add("box", "box")], drag);
  await ada.edit([add("mark", "group"), set("ball", { radius: 3 })], drag);
  await restart([ada, bob], { crash: true });
  await ada.edit([set("mark", { name: "Mark" }), set("ball", { radius: 4 })], drag);
  await resize(ada, 5, { gesture: "other" });
  await resize(ada, 6, drag);
  assert.equal((await ada.history()).undo.length, 3);

  for (const radius of [5, 4, 1]) {
    await ada.undo();
    assert.equal(await radiusIn(ada), radius);
  }

  assert.deepEqual((await ada.get("root")).children, ["ball", "box"]);
  assert.equal((await ada.redo()).label, "Drag");
  assert.deepEqual([await radiusIn(ada), await fieldsOf(ada, "mark")], [4, { name: "Mark" }]);
});

test("steps end at undo_steps, and where the history does", async (t) => {
  const server = await ownServer(t, ["--no-example", ...limits({ undo_steps: 3, history_revisions: 20 })]);
  const scene = await newActor(t, BALL, { server });
  for (const radius of [2, 3, 4, 5, 6]) await resize(scene, radius);
  await restart([scene]);

  for (let step = 0; step < 3; step++) await scene.undo();

  assert.equal(await radiusIn(scene), 3);
  await assert.rejects(scene.undo(), NO_STEP);

  await resize(scene, 80);
  await outliveHistory(await scene.peer());
  await assert.rejects(scene.undo(), NO_STEP);
});

test("undo and redo bring back arrays that have long left memory", async (t) => {
  const server = await ownServer(t, ["--no-example", ...limits({ memory_bytes: 4_000_000 })]);
  const scene = await newActor(t, [add("cloud", "points")], { server });
  const marks = times(8, (index) => index + 1);
  for (const mark of marks) await sendCloud(scene, cloud(mark, 60_000));
  await scene.edit([remove("cloud")]);

  for (const mark of [...marks].reverse()) {
    await scene.undo();
    await assertCloud(scene, mark);
  }
  await restart([scene]);
  for (const mark of marks.slice(1)) {
    await scene.redo();
    await assertCloud(scene, mark);
  }
});

test("a gesture that the history has cut in two is no step, also after a restart", async (t) => {
  const server = await ownServer(t, ["--no-example", ...limits({ history_revisions: 8 })]);
  const scene = await newActor(t, BALL, { server });
  for (let radius = 2; radius <= 30; radius++) await resize(scene, radius, { gesture: "drag" });
  await until(async () => (await scene.history({ before: 3 })).revisions.length === 0, "the gesture's start to go");

  await assert.rejects(scene.undo(), NO_STEP);
  await restart([scene]);
  await assert.rejects(scene.undo(), NO_STEP);
});
