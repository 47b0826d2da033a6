// The forms of a view's camera, and picks through it.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, link, newScene, remove, set } from "../support/harness.js";

const SIZE = { width: 120, height: 80 };
const WALL = add("wall", "plane", { size: [99, 99] });
const AHEAD = { position: [0, 0, 10], target: [0, 0, 0] };
const tangent = (degrees) => Math.tan((degrees * Math.PI) / 180);

// The centre of a pixel, in half heights from the middle of the picture, with y up.
const offset = (x, y) => [(x + 0.5 - 60) / 40, (40 - y - 0.5) / 40];

function project({ view_matrix, projection_matrix }, point) {
  const apply = (m, v) => v.map((_, row) => v.reduce((sum, c, column) => sum + c * m[4 * column + row], 0));
  const [x, y, , w] = apply(projection_matrix, apply(view_matrix, [...point, 1]));
  return [x / w, y / w];
}

test("a pick goes through the centre of its pixel, in every form of camera", async (t) => {
  const scene = await newScene(t, [
    WALL,
    add("rig", "group", { translation: [1, 2, 0] }),
    add("lens", "camera", { translation: [0, 0, 4], fov: 90 }, { parent: "rig" }),
  ]);
  const view = await scene.openView(SIZE);
  const scaled = (scale) => (u, v) => [u * scale, v * scale];
  let tag = 0;
  for (const [camera, onWall] of [
    [AHEAD, scaled(10 * tangent(22.5))],
    [{ ...AHEAD, fov: 100 }, scaled(10 * tangent(50))],
    [{ ...AHEAD, fov: 90, up: [1, 0, 0] }, (u, v) => [10 * v, -10 * u]],
    [{ ...AHEAD, projection: "orthographic", height: 6 }, scaled(3)],
    [{ node: "lens" }, (u, v) => [1 + 4 * u, 2 + 4 * v]],
    [{ node: ["root", "rig", "lens"] }, (u, v) => [1 + 4 * u, 2 + 4 * v]],
  ]) {
    await view.update({ camera, tag: ++tag });
    const frame = await view.frame((candidate) => candidate.tag === tag);
    for (const [x, y] of [[0, 0], [119, 79], [33, 61]]) {
      const [u, v] = offset(x, y);
      const { position } = await view.pick(x, y);
      assertClose(position, [...onWall(u, v), 0], 1e-6, JSON.stringify(camera));
      assertClose(project(frame.camera, position), [u / 1.5, v], 1e-6, "the frame's matrices");
    }
  }
});

test("a pick gives the instance, the normal, and the distance from the eye", async (t) => {
  const scene = await newScene(t, [
    add("crate", "box", { size: [2, 2, 2] }),
    add("shift", "transform", { translation: [3, 0, 0] }),
    link("crate", { parent: "root" }),
  ]);
  const view = await scene.openView({ ...SIZE, camera: AHEAD });
  const [u, v] = offset(92, 35).map((c) => c * 9 * tangent(22.5));

  const { rev, hit } = await view.call("view.pick", { x: 92, y: 35 });

  assert.deepEqual([rev, hit.node, hit.path], [1, "crate", ["root", "crate#2"]]);
  assertClose([hit.position, hit.normal, hit.distance], [[u, v, 1], [0, 0, 1], Math.hypot(u, v, 9)]);
  assert.equal(await view.pick(5, 5), null);
  await assert.rejects(view.call("view.pick", { x: 1 }), { kind: "invalid", field: "y" });
});

test("picks and pixels agree on what is where", async (t) => {
  const scene = await newScene(t, [
    set("root", { shading: "unlit", background: "black" }),
    add("red", "sphere", { color: "red", translation: [-0.8, 0, 0] }),
    add("lime", "box", { color: "lime", scale: [-2, 1, 1], rotation: { euler: [20, 30, 40] } }),
    add("blue", "cone", { color: "blue", translation: [1, 0.3, -0.5] }),
  ]);
  const settings = { width: 40, height: 30, camera: { position: [1, 2, 4], target: [0, 0, 0] } };
  const [view, picture] = [await scene.openView(settings), await scene.render({ ...settings, samples: 1 })];
  const pixels = Array.from({ length: 1200 }, (_, i) => [i % 40, Math.floor(i / 40)]);

  const picked = await Promise.all(pixels.map(async (pixel) => (await view.pick(...pixel))?.node));

  const shown = pixels.map((pixel) => ["red", "lime", "blue"][picture.rgb(...pixel).indexOf(255)]);
  assert.equal(new Set(picked).size, 4);
  // The rasteriser snaps vertices to a grid, which may move an edge across a centre or two.
  assert.ok(picked.filter((node, i) => node !== shown[i]).length <= 2);
});

test("with a frame, a pick uses that frame's camera and size, on the current scene", async (t) => {
  const scene = await newScene(t, [add("near", "box"), add("far", "box", { translation: [50, 0, 0] })]);
  const view = await scene.openView({ ...SIZE, camera: AHEAD });
  const { frame } = await view.settled();

  await view.update({ width: 130, height: 84, camera: { position: [50, 0, 10], target: [50, 0, 0] }, tag: 1 });
  assert.equal((await view.pick(62, 41)).node, "far");
  await view.frame(({ tag }) => tag === 1);
  await scene.edit([set("near", { translation: [0, 0, 2] })]);

  const { node, position } = await view.pick(62, 41, { frame });
  assert.equal(node, "near");
  assertClose(position, [...offset(62, 41).map((c) => c * 7.5 * tangent(22.5)), 2.5]);
  await assert.rejects(view.pick(62, 41, { frame: 1000 }), { message: /frame/ });
});

test("near and far hide from picks what they hide from the picture", async (t) => {
  const pane = (z) => add(`at${z}`, "plane", { size: [9, 9], translation: [0, 0, z] });
  const scene = await newScene(t, [pane(8), pane(4)]);
  const view = await scene.openView({ ...SIZE, camera: { ...AHEAD, near: 3 } });
  assert.equal((await view.pick(50, 30)).node, "at4");
  await view.update({ camera: { ...AHEAD, near: 3, far: 5 } });
  assert.equal(await view.pick(50, 30), null);
});

test("fit and the default camera show all of their subject, and show it large", async (t) => {
  const scene = await newScene(t, [
    set("root", { shading: "unlit", background: "black" }),
    add("red", "box", { color: "red", size: [8, 1, 2], translation: [500, 0, 0] }),
    add("lime", "sphere", { color: "lime", radius: 3, translation: [520, 5, 0] }),
  ]);
  for (const [camera, channels] of [
    [undefined, [0, 1]],
    [{ fit: ["red", "lime"], fov: 20 }, [0, 1]],
    [{ fit: ["red"] }, [0]],
    [{ fit: [["root", "lime"]], projection: "orthographic", direction: [0, -1, 0] }, [1]],
  ]) {
    for (const [width, height] of [[120, 80], [60, 160]]) {
      const picture = await scene.render({ width, height, camera });
      const reach = (x, y) => Math.max(Math.abs((2 * x + 1) / width - 1), Math.abs((2 * y + 1) / height - 1));
      const beyond = (least, which) => picture.count((rgb, x, y) => which.some((c) => rgb[c] > 0) && reach(x, y) > least);
      const what = JSON.stringify([camera, width]);
      assert.ok(channels.every((channel) => beyond(0, [channel]) > 0), what);
      assert.ok(beyond(0.4, channels) > 0, what);
      assert.equal(beyond(0.98, channels), 0, what);
    }
  }
});

test("a view follows the root's camera as it moves, and does without when it goes", async (t) => {
  const scene = await newScene(t, [
    add("crate", "box"),
    add("lens", "camera", { translation: [0, 0, 7], fov: 30 }),
    set("root", { camera: "lens" }),
  ]);
  const view = await scene.openView(SIZE);
  const after = async (...ops) => (await view.settled(await scene.edit(ops))).camera;

  const moved = await after(set("lens", { translation: [0, 50, 9] }));
  assert.deepEqual([moved.position, moved.fov], [[0, 50, 9], 30]);
  assert.equal(await view.pick(60, 40), null);

  await after(remove("lens"));
  assert.equal((await view.pick(60, 40)).node, "crate");
});

test("up follows the root's, and looking straight along it still gives a picture", async (t) => {
  const scene = await newScene(t, [set("root", { up: "z" }), add("crate", "box", { size: [4, 4, 4] })]);
  const view = await scene.openView({ ...SIZE, camera: { position: [10, 0, 0], target: [0, 0, 0] } });
  const [u, v] = offset(70, 30).map((c) => c * 8 * tangent(22.5));
  assertClose((await view.pick(70, 30)).position, [2, u, v]);

  await view.update({ camera: AHEAD });
  assertClose((await view.pick(70, 30)).distance, Math.hypot(u, v, 8));
});

test("a camera that cannot be is refused", async (t) => {
  const scene = await newScene(t, [WALL]);
  for (const [camera, kind = "invalid"] of [
    [{ position: [0, 0, 1] }],
    [{ position: [1, 2, 3], target: [1, 2, 3] }],
    [{ ...AHEAD, up: [0, 0, 0] }],
    [{ ...AHEAD, fov: 180 }],
    [{ ...AHEAD, near: 5, far: 2 }],
    [{ ...AHEAD, projection: "fisheye" }],
    [{ ...AHEAD, fit: ["wall"] }],
    [{ ...AHEAD, roll: 3 }],
    [{ fit: ["wall"], direction: [0, 0, 0] }],
    [{ fit: ["ghost"] }, "not_found"],
    [{ node: "ghost" }, "not_found"],
    [{ node: "wall" }],
  ]) {
    await assert.rejects(scene.render({ ...SIZE, camera }), { kind }, JSON.stringify(camera));
    await assert.rejects(scene.openView({ ...SIZE, camera }), { kind }, JSON.stringify(camera));
  }
});
