// Cameras from intrinsics, against the pinhole formula.
import assert from "node:assert/strict";
import { test } from "node:test";

import { newActor } from "../support/actors.js";
import { add, assertClose, assertSamePicture, newScene, set } from "../support/harness.js";
import { dot, plus } from "../support/projection.js";
import { exportGlb } from "./export-support.js";
import { Pinhole, addBoxes, pixelsOf } from "./pinhole-support.js";
import { outputsOf } from "./render-support.js";

const SIZE = { width: 64, height: 40 };
const LENS = { fx: 90.5, fy: 61.25, cx: 20.3, cy: 27.9 };
const [EYE, AHEAD] = [[3, 4, 5], [-0.5, -0.4, -1]];
const PINHOLE = new Pinhole(LENS, EYE, AHEAD);
const BOXES = PINHOLE.boxesAround(32, 20);
const UNLIT = set("root", { shading: "unlit", color: "white", background: "black" });
const numbersOf = ({ fx, fy, cx, cy }) => [fx, fy, cx, cy];

async function assertSees(scene, { width, height, camera = null }, pinhole, boxes, region = { width, height }) {
  const at = await outputsOf(scene, { width, height, camera, outputs: ["id", "depth", "normal"] });
  const shown = new Set();
  for (const [x, y] of pixelsOf(region)) {
    const [hit, around] = [pinhole.see(boxes, x, y), pinhole.seeAround(boxes, x, y)];
    if (around.some((other) => other?.id !== hit?.id || (hit && dot(other.normal, hit.normal) < 1))) continue;
    const { path, depth, normal } = at(x + 0.5 - width / 2, height / 2 - y - 0.5);
    assert.equal(path?.at(-1), hit?.id, `the id at (${x}, ${y})`);
    if (hit) {
      const slack = Math.max(...around.map((other) => Math.abs(other.depth - hit.depth)));
      assertClose(depth, hit.depth, slack + 1e-5, `the depth at (${x}, ${y})`);
      assertClose(normal, hit.normal, 1e-4, `the normal at (${x}, ${y})`);
    } else {
      assert.equal(depth, Infinity);
    }
    shown.add(hit?.id);
  }
  assert.equal(shown.size, boxes.length + 1);
}

for (const [name, pinhole] of Object.entries({
  "off centre": PINHOLE,
  "outside the picture": new Pinhole({ fx: 150, fy: 210, cx: -170.4, cy: 133.7 }, EYE, AHEAD),
  "off centre, 4,000 km from the origin": new Pinhole(LENS, [4e6 + 0.123, -2.5e6, 4e6], AHEAD),
})) {
  test(`outputs and picks follow the formula with the principal point ${name}`, async (t) => {
    const boxes = pinhole.boxesAround(32, 20);
    const scene = await newScene(t, addBoxes(boxes));
    for (const axes of ["opencv", "opengl"]) {
      const settings = { ...SIZE, camera: pinhole.setting(axes) };
      await assertSees(scene, settings, pinhole, boxes);
      const view = await scene.openView(settings);
      for (const [x, y] of [[18, 17], [32, 26], [47, 18], [0, 0], [63, 39]]) {
        const [picked, hit] = [await view.pick(x, y), pinhole.see(boxes, x, y)];
        assert.equal(picked?.node, hit?.id);
        if (hit) assertClose([picked.position, picked.normal], [hit.position, hit.normal], 1e-7);
      }
    }
  });
}

test("the formula holds across the seam of tiles", async (t) => {
  const pinhole = new Pinhole({ fx: 3100, fy: 4500, cx: 1500.25, cy: -40.5 }, EYE, AHEAD);
  const boxes = pinhole.boxesAround(4096, 4);
  const settings = { width: 4160, height: 8, camera: pinhole.setting() };
  await assertSees(await newScene(t, addBoxes(boxes)), settings, pinhole, boxes, { x: 4032, width: 128, height: 8 });
});

test("shading and fog are those of the same rays in an ordinary picture", async (t) => {
  const scene = await newScene(t, [
    add("haze", "fog", { mode: "linear", start: 4, end: 14, color: "teal" }),
    add("lamp", "light", { kind: "point", translation: [1.5, 1, 2], intensity: 3 }),
    add("wall", "plane", { size: [99, 99], color: "orange", roughness: 0.4 }),
  ]);
  const aim = { position: [0, 0, 5], target: [0, 0, 0] };
  const whole = await scene.render({ width: 60, height: 60, samples: 1, camera: { ...aim, fov: 90 } });
  // Columns 30 to 49 and rows 10 to 39 of that, with three pixels across for each.
  const intrinsics = { fx: 90, fy: 30, cx: 3 * (29.5 - 30) + 1, cy: 29.5 - 10 };
  const part = await scene.render({ width: 60, height: 30, samples: 1, camera: { ...aim, intrinsics } });
  for (const [x, y] of pixelsOf({ width: 20, height: 30 })) {
    assertClose(part.rgb(3 * x + 1, y), whole.rgb(30 + x, 10 + y), 1, `(${x}, ${y})`);
  }
});

test("points, lines and the reach of picks are measured in pixels, both ways", async (t) => {
  const pinhole = new Pinhole({ ...LENS, fx: 200, fy: 40 }, EYE, AHEAD);
  const through = (...pixels) => pixels.flatMap((pixel) => pinhole.pointAt(...pixel, 5));
  const scene = await newScene(t, [
    UNLIT,
    add("dot", "points", { positions: through([10, 10]), point_size: 7 }),
    add("below", "points", { positions: through([10, 42]), point_size: 7 }),
    add("row", "lines", { positions: through([25, 30], [60, 30]), line_width: 3 }),
    add("column", "lines", { positions: through([50, 3], [50, 20]), line_width: 3 }),
  ]);
  const settings = { ...SIZE, camera: pinhole.setting() };
  const picture = await scene.render({ ...settings, samples: 1 });
  const lit = (region) => pixelsOf(region).filter((pixel) => picture.rgb(...pixel)[0] > 0);
  assert.deepEqual(lit({ width: 20, height: 20 }), pixelsOf({ x: 7, y: 7, width: 7, height: 7 }));
  assert.deepEqual(lit({ y: 30, width: 20, height: 10 }), pixelsOf({ x: 7, y: 39, width: 7, height: 1 }));
  assert.deepEqual(lit({ x: 40, width: 1, height: 40 }), [[40, 29], [40, 30], [40, 31]]);
  assert.deepEqual(lit({ x: 20, y: 12, width: 44, height: 1 }), [[49, 12], [50, 12], [51, 12]]);

  const view = await scene.openView(settings);
  for (const [x, y] of [[18, 10], [10, 18]]) {
    assert.equal(await view.pick(x, y, { radius: 4 }), null);
    assert.equal((await view.pick(x, y, { radius: 5 })).node, "dot");
  }
  for (const through of [false, true]) {
    const within = async (x, y) => (await view.call("view.pick_rect", { x, y, width: 4, height: 4, through })).paths;
    assert.deepEqual([await within(13, 13), await within(15, 13), await within(13, 15)], [[["root", "dot"]], [], []]);
  }
});

test("an edit redraws just its own part of the view, and leaves the exact picture", async (t) => {
  const pinhole = new Pinhole({ fx: 500, fy: 300, cx: 420, cy: -30 }, EYE, AHEAD);
  const settings = { width: 320, height: 240, camera: pinhole.setting() };
  const scene = await newScene(t, addBoxes(pinhole.boxesAround(60, 180)));
  const view = await scene.openView({ ...settings, codecs: ["png"], adaptive: false });
  await view.settled();
  const { rev } = await scene.edit([set("box1", { translation: pinhole.pointAt(100, 150, 9) })]);
  const { parts } = await view.frame((frame) => frame.rev === rev);
  assert.ok(parts.reduce((sum, { width, height }) => sum + width * height, 0) < (320 * 240) / 3);
  await view.settled({ rev });
  assertSamePicture(view.canvas, await scene.render(settings));
});

test("a frame reports the camera as it was given, with matrices that agree", async (t) => {
  const scene = await newScene(t, addBoxes(BOXES));
  const apply = (m, v) => v.map((_, row) => v.reduce((sum, c, column) => sum + c * m[4 * column + row], 0));
  for (const axes of ["opencv", "opengl"]) {
    const { camera } = await (await scene.openView({ ...SIZE, camera: { ...PINHOLE.setting(axes), near: 2, far: 8 } })).frame();
    assert.deepEqual({ intrinsics: camera.intrinsics, pose: camera.pose, axes: camera.axes }, PINHOLE.setting(axes));
    assertClose([camera.position, camera.fov], [EYE, (360 / Math.PI) * Math.atan(20 / LENS.fy)]);
    const toTarget = plus(camera.target, EYE, -1);
    assertClose(toTarget.map((c) => c / Math.hypot(...toTarget)), PINHOLE.forward);
    for (const [x, y, depth, expected] of [[-0.5, -0.5, 2, [-1, 1, -1]], [63.5, 39.5, 8, [1, -1, 1]]]) {
      const clip = apply(camera.projection_matrix, apply(camera.view_matrix, [...PINHOLE.pointAt(x, y, depth), 1]));
      assertClose(clip.slice(0, 3).map((c) => c / clip[3]), expected);
    }
  }
});

test("a render reports intrinsics and a pose for any perspective, which give that picture again", async (t) => {
  const scene = await newScene(t, addBoxes(BOXES));
  const aim = { position: [0, 0, 9], target: [0, 0, 0] };
  const { camera } = await scene.render({ ...SIZE, camera: { ...aim, fov: 90 } });
  assertClose([numbersOf(camera.intrinsics), camera.pose], [[20, 20, 31.5, 19.5], [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 0, 9, 1]]);
  assert.equal(camera.axes, "opencv");
  assert.equal((await scene.render({ ...SIZE, camera: { ...aim, projection: "orthographic" } })).camera.intrinsics, undefined);

  const fitted = await scene.render(SIZE);
  const { intrinsics, pose } = fitted.camera;
  assertSamePicture(await scene.render({ ...SIZE, camera: { intrinsics, pose } }), fitted);
  await assert.rejects(scene.render({ ...SIZE, camera: fitted.camera }), { message: /just its intrinsics, pose and axes/ });
});

test("a pose may be steps, or be rounded as in a text file", async (t) => {
  const scene = await newScene(t);
  const poseOf = async (pose) => (await scene.render({ ...SIZE, camera: { intrinsics: LENS, pose } })).camera.pose;
  const steps = [{ rotation: { axis: [0, 1, 0], degrees: 90 } }, { translation: [1, 2, 3] }];
  assertClose(await poseOf(steps), [0, 0, -1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 2, 3, 1], 1e-12);
  const mended = await poseOf(PINHOLE.pose().map((c) => Number(c.toFixed(3))));
  assertClose(mended, PINHOLE.pose(), 2e-3);
  assertClose([0, 4, 8].map((i) => Math.hypot(...mended.slice(i, i + 3))), [1, 1, 1], 1e-12);
});

test("a camera node's intrinsics are in the view's pixels, or scaled if they have a size", async (t) => {
  const scene = await newScene(t, [
    ...addBoxes(BOXES),
    add("lens", "camera", { matrix: PINHOLE.pose("opengl"), fov: 10, intrinsics: LENS }),
    set("root", { camera: "lens" }),
  ]);
  const reported = async (settings) => (await scene.render(settings)).camera.intrinsics;
  await assertSees(scene, SIZE, PINHOLE, BOXES);
  assert.deepEqual(await reported({ width: 128, height: 80 }), LENS);

  await scene.edit([set("lens", { intrinsics: { ...LENS, ...SIZE } })]);
  assert.deepEqual((await scene.get("lens")).fields.intrinsics, { ...LENS, ...SIZE });
  assert.deepEqual(await reported(SIZE), LENS);
  assertClose(numbersOf(await reported({ width: 128, height: 80 })), [181, 122.5, 41.1, 56.3]);
  assertClose(numbersOf(await reported({ width: 84, height: 40 })), [90.5, 61.25, 30.3, 27.9]);

  const other = { ...LENS, cx: 1 };
  assert.deepEqual(await reported({ ...SIZE, overrides: [{ id: "lens", fields: { intrinsics: other } }] }), other);
  await scene.edit([set("lens", { projection: "orthographic" })]);
  assertClose((await scene.render(SIZE)).camera.projection_matrix[5], 1);
});

test("views share frames only if their intrinsics and poses are equal", async (t) => {
  const scene = await newScene(t, [...addBoxes(BOXES), add("lens", "camera")]);
  const cameras = [
    ...[{}, {}, { fx: 80 }, { fy: 80 }, { cx: 9 }, { cy: 9 }].map((change) => new Pinhole({ ...LENS, ...change }, EYE, AHEAD).setting()),
    PINHOLE.setting("opengl"),
    new Pinhole(LENS, EYE, [0, 0, -1]).setting(),
  ];
  const overridden = (cx) => ({ camera: { node: "lens" }, overrides: [{ id: "lens", fields: { intrinsics: { ...LENS, cx } } }] });
  const all = [...cameras.map((camera) => ({ camera })), overridden(1), overridden(1), overridden(2)];
  const views = await Promise.all(all.map((settings) => scene.openView({ ...SIZE, ...settings })));
  await Promise.all(views.map((view) => view.settled()));
  const { rev } = await scene.edit([set("root", { background: "navy" })]);
  const frames = await Promise.all(views.map((view) => view.frame((frame) => frame.rev === rev)));
  assert.deepEqual(frames.map(({ timing }) => timing.views), [2, 2, 1, 1, 1, 1, 1, 1, 2, 2, 1]);
});

test("a follower of another size sees what its leader does", async (t) => {
  const leader = await newActor(t, addBoxes(BOXES));
  const own = await leader.openView({ ...SIZE, camera: PINHOLE.setting() });
  const view = await (await leader.peer()).openView({ width: 128, height: 80, follow: leader.actor });
  assertClose(numbersOf((await view.frame()).camera.intrinsics), [181, 122.5, 41.1, 56.3]);
  await own.update({ camera: new Pinhole({ ...LENS, fx: 50 }, [0, 0, 0], AHEAD).setting() });
  const { camera } = await view.frame((frame) => frame.camera.position[0] === 0);
  assertClose(numbersOf(camera.intrinsics), [100, 122.5, 41.1, 56.3]);
});

test("GLB keeps the angles of view, and warns of the rest", async (t) => {
  const scene = await newScene(t, [
    add("sized", "camera", { intrinsics: { fx: 100, fy: 50, cx: 3, cy: 4, width: 400, height: 100 } }),
    add("bare", "camera", { intrinsics: { fx: 100, fy: 50, cx: 199.5, cy: 49.5 } }),
  ]);
  const { json, warnings } = await exportGlb(scene);
  assertClose(json.cameras.map(({ perspective }) => [perspective.yfov, perspective.aspectRatio]), Array(2).fill([Math.PI / 2, 2]));
  assert.match(warnings.join(), /intrinsics.*'sized'/);
});

test("what cannot be a pinhole camera is refused, with the reason", async (t) => {
  const scene = await newScene(t);
  const { intrinsics, pose } = PINHOLE.setting();
  const aim = { position: [0, 0, 9], target: [0, 0, 0] };
  const badLenses = [
    [[90, 60, 20, 27], /intrinsics must be \{"fx"/],
    [{ ...LENS, fx: 0 }, /fx must be/],
    [{ ...LENS, fy: -60 }, /fy must be/],
    [{ ...LENS, cx: 1e9 }, /cx must be/],
    [{ ...LENS, cy: undefined }, /cy is missing/],
    [{ ...LENS, skew: 1 }, /unknown key "skew"/],
    [{ ...LENS, width: 64 }, /both width and height/],
  ];
  for (const [camera, message] of [
    ...badLenses.map(([lens, message]) => [{ intrinsics: lens, pose }, message]),
    [{ intrinsics }, /pose is missing/],
    [{ pose }, /intrinsics is missing/],
    [{ intrinsics, pose: pose.map((_, i) => pose[4 * (i % 4) + (i >> 2)]) }, /row-major/],
    [{ intrinsics, pose: [{ scale: [1, 1000, 1] }] }, /scales Y by 1000/],
    [{ intrinsics, pose: [{ scale: 0 }] }, /scales X by 0/],
    [{ intrinsics, pose: [{ scale: [1, -1, 1] }] }, /mirrors/],
    [{ intrinsics, pose: [1, 0, 0, 0, 0.6, 0.8, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] }, /X and Y 53.13 degrees apart/],
    [{ intrinsics, pose, axes: "OpenCV" }, /did you mean "opencv"/],
    [{ intrinsics, pose, near: 5, far: 2 }, /more than near/],
    [{ intrinsics, pose, fov: 30 }, /unknown key "fov"/],
    [{ intrinsics, ...aim, fov: 30 }, /either intrinsics or fov/],
    [{ intrinsics, ...aim, projection: "orthographic" }, /orthographic/],
  ]) {
    await assert.rejects(scene.render({ ...SIZE, camera }), { kind: "invalid", field: "camera", message });
  }
  for (const [lens, message] of badLenses) {
    await assert.rejects(scene.edit([add("lens", "camera", { intrinsics: lens })]), { kind: "invalid", field: "intrinsics", message });
  }
});
