// What section planes keep, in renders, picks and the frames of a view.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, assertSamePicture, newScene, remove, set } from "../support/harness.js";
import { dot, minus, plus, unit } from "../support/projection.js";
import { PLAN, SIDE, below, cube, meshOf, pixelOf, survey } from "./section-support.js";

const { samples, ...VIEW } = PLAN;
const EXACT = { codecs: ["png"], adaptive: false };

/** Where a ray enters the common part of some half spaces, and through which. */
function enter(planes, from, direction) {
  let [near, far, index] = [0, Infinity, -1];
  planes.forEach(([a, b, c, d], i) => {
    const climb = dot([a, b, c], direction);
    const at = -(dot([a, b, c], from) + d) / climb;
    if (climb < 0) far = Math.min(far, at);
    else if (at > near) [near, index] = [at, i];
  });
  return near < far ? { distance: near, index } : undefined;
}

for (const origin of [[0, 0, 0], [4e6, -3e5, 2.5e6]]) {
  test(`a corner cut is where geometry puts it, at ${origin}`, async (t) => {
    const cuts = [[-1, 0.1, -0.6, 0.7], [0.9, -0.2, -1, 0.5], [0.05, -2, -1.5, 1.1]];
    const walls = [0, 1, 2].flatMap((axis) => [1, -1].map((sign) => [0, 1, 2, 3].map((i) => (i === 3 ? 2 : i === axis ? sign : 0))));
    const eye = [0, 0, 6];
    const settings = {
      camera: { position: plus(origin, eye), target: origin, fov: 90 },
      clip: cuts.map(([a, b, c, d]) => ({ plane: [a, b, c, d - dot([a, b, c], origin)] })),
    };
    const scene = await newScene(t, [add("box", "box", { size: [4, 4, 4], translation: origin })]);
    const [seen, view] = await Promise.all([survey(scene, settings), scene.openView({ ...VIEW, ...settings })]);
    const planes = [...cuts, ...walls];
    const met = new Set();
    for (let y = 37; y < 90; y += 5) {
      for (let x = 31; x < 90; x += 5) {
        const ray = [(2 * x + 1) / SIDE - 1, 1 - (2 * y + 1) / SIDE, -1];
        const [expected, hit, pixel] = [enter(planes, eye, ray), await view.pick(x, y), seen.at(x, y)];
        assert.deepEqual([hit?.node, pixel.name], Array(2).fill(expected && "box"), `(${x}, ${y})`);
        if (!expected) continue;
        const outward = unit(planes[expected.index].slice(0, 3)).map((c) => -c);
        assertClose(pixel.depth, expected.distance, 1e-3, "depth");
        assertClose([pixel.normal, hit.normal], [outward, outward], 1e-3, "normals");
        assertClose(minus(hit.position, origin), plus(eye, ray, expected.distance), 1e-7, "position");
        assert.equal(hit.cap, expected.index < cuts.length || undefined);
        met.add(expected.index);
      }
    }
    assert.ok([0, 1, 2].every((index) => met.has(index)));
  });
}

test("lines and points are cut, in pictures and picks", async (t) => {
  const scene = await newScene(t, [
    add("line", "lines", { positions: [-5, 2.05, 0, 5, 2.05, 0] }),
    add("cloud", "points", { positions: [-3, -1, 1, 3].flatMap((x) => [x + 0.05, -1.95, 0]), point_size: 3 }),
    add("wire", "box", { size: [8, 0.1, 1], translation: [0, -4, 0], draw: "lines" }),
  ]);
  const clip = [{ plane: [-1, 0, 0, 0.5] }];
  const [seen, view] = await Promise.all([survey(scene, { clip }), scene.openView({ ...VIEW, clip })]);
  assert.deepEqual(seen.areas(50), { line: 0.55, cloud: 0.18 });
  assert.equal((await scene.render({ ...PLAN, clip })).count(([r], x) => r > 0 && x >= 65), 0);
  const picked = async (x, y, params) => (await view.pick(...pixelOf(x, y), params))?.node;
  assert.deepEqual([await picked(0, 2), await picked(1, 2), await picked(-1, -2), await picked(1, -2)], ["line", undefined, "cloud", undefined]);
  assertClose((await view.pick(...pixelOf(1, 2), { radius: 8 })).position, [0.5, 2.05, 0], 1e-5);
});

test("picks pass through what is cut away", async (t) => {
  const scene = await newScene(t, [
    add("gone", "box", { size: [9, 9, 1], translation: [0, 0, 9] }),
    add("block", "mesh", meshOf(cube(3))),
    add("wedge", "mesh", { positions: [4, -5, -1, 4, 5, 1, 5, 5, 1] }),
  ]);
  const view = await scene.openView({ ...VIEW, clip: [below(0)] });
  const hit = await view.pick(...pixelOf(2.5, 0));
  assert.deepEqual([hit.node, hit.cap, hit.face, hit.uv, hit.distance], ["block", true, 1, null, 50]);
  assertClose((await view.pick(...pixelOf(2.7, 2.7), { snap: "vertex", radius: 6 })).position, [3, 3, 0], 1e-5);

  const within = async (x, y, through) => {
    const [left, top] = pixelOf(x, y);
    return (await view.call("view.pick_rect", { x: left, y: top, width: 10, height: 10, through })).paths.map((path) => path[1]);
  };
  for (const through of [false, true]) {
    assert.deepEqual([await within(0, 0, through), await within(3.8, 4, through), await within(3.8, -1, through)], [["block"], [], ["wedge"]]);
  }
  await view.update({ clip: [below(0, false)] });
  const inside = await view.pick(...pixelOf(0, 0));
  assert.deepEqual([inside.face, inside.cap, inside.distance], [4, undefined, 53]);
  await view.update({ clip: null });
  assert.equal((await view.pick(...pixelOf(0, 0))).node, "gone");
});

test("moving, patched and settled frames agree with a render", async (t) => {
  const faces = cube(2);
  const scene = await newScene(t, [
    set("root", { ambient_occlusion: 0 }), // which a whole moving frame lacks
    add("walls", "mesh", { ...meshOf(faces.slice(0, 5)), color: "gold" }),
    add("lid", "mesh", meshOf(faces.slice(5))),
    add("ball", "sphere", { translation: [5, 0, 0], color: "teal" }),
    add("gone", "box", { translation: [0, 0, 4] }),
  ]);
  // The walls have a cap only while the lid, which is cut away, closes them.
  const camera = { position: [2, -3, 12], target: [1.5, 0, 0], projection: "orthographic", height: 24 };
  const settings = { width: 200, height: 160, camera, clip: [below(0.2)] };
  const view = await scene.openView({ ...settings, ...EXACT });
  const other = await scene.openView({ ...settings, ...EXACT, clip: [below(0.2, "red")] });
  const first = await view.frame();
  assertSamePicture(view.canvas, await scene.render({ ...settings, samples }));
  assert.equal(first.timing.items, 4, "two shapes and their caps");
  await other.settled();
  assertSamePicture(other.canvas, await scene.render({ ...settings, clip: [below(0.2, "red")] }));
  await other.close();

  for (const op of [set("ball", { translation: [5, 1, 0.5] }), set("lid", { translation: [90, 0, 0] }), set("lid", { translation: null }), remove("lid")]) {
    const { rev } = await scene.edit([op]);
    const { parts } = await view.frame((frame) => frame.rev === rev);
    assert.ok(parts.length > 0 && parts.every(({ width }) => width < settings.width));
    await view.settled({ rev });
    assertSamePicture(view.canvas, await scene.render(settings));
  }
  for (const [tag, clip] of [[below(-0.3)], [below(-0.3, "red")], [below(-0.3, false), { plane: [1, 1, 0, 1] }], []].entries()) {
    await view.update({ clip, tag });
    await view.frame((frame) => frame.tag === tag);
    assertSamePicture(view.canvas, await scene.render({ ...settings, clip, samples }));
  }
});

test("only what is kept casts a shadow", async (t) => {
  const scene = await newScene(t, [
    add("floor", "plane", { size: [12, 12] }),
    add("pillar", "box", { size: [2, 2, 4], translation: [2, 0, 2] }),
    add("sun", "light", { kind: "directional", shadows: true, rotation: { axis: [0, 1, 0], degrees: 45 } }),
  ]);
  // The shadow reaches as far from x = 1 as the pillar is high. The last spot is on its top.
  const lit = async (clip) => {
    const picture = await scene.render({ ...PLAN, clip });
    return [0, -2, -4, 2].map((x) => picture.rgb(...pixelOf(x, 0))[0] > 100);
  };
  assert.deepEqual([await lit([]), await lit([below(2)])], [[false, false, true, true], [false, true, true, true]]);
});

test("caps are made once, and an edit makes only its own", async (t) => {
  const ball = (i) => add(`ball${i}`, "sphere", { radius: 0.5, translation: [i - 5, 0, i / 31] });
  const scene = await newScene(t, Array.from({ length: 10 }, (_, i) => ball(i)));
  const view = await scene.openView({ ...VIEW, ...EXACT });
  await view.frame();
  const uploaded = async (tag, settings) => {
    await view.update({ ...settings, tag });
    return (await view.frame((frame) => frame.tag === tag)).timing.uploaded_bytes;
  };
  const from = (x) => ({ camera: { ...PLAN.camera, position: [x, 0, 50] } });
  const all = await uploaded(1, { clip: [below(0.05)] });
  assert.equal(await uploaded(2, from(1)), 0);
  const { rev } = await scene.edit([set("ball3", { translation: [-2, 0, -0.2] })]);
  const one = (await view.frame((frame) => frame.rev === rev)).timing.uploaded_bytes;
  assert.ok(one > 0 && one < all / 5, `${one} of ${all} bytes`);
  assert.equal(await uploaded(3, from(2)), 0);
});

test("a bad clip is refused, and the view keeps its planes", async (t) => {
  const scene = await newScene(t, [add("box", "box", { size: [4, 4, 4] })]);
  const view = await scene.openView({ ...VIEW, clip: Array(8).fill(below(1)) });
  for (const [clip, message, kind = "invalid"] of [
    [below(0), /must be a list/],
    [[[0, 0, 1, 0]], /entry 0.*"plane"/],
    [[{}], /plane/],
    [[below(0), { plane: [0, 0, 1] }], /entry 1.*four numbers/],
    [[{ plane: [0, 0, 0, 1] }], /not all be zero/],
    [[{ plane: [1e-300, 0, 0, 1] }], /of the origin/],
    [[below(0, "reddish")], /true, false, or a colour/],
    [[{ ...below(0), caps: true }], /caps/],
    [Array(9).fill(below(0)), /8 planes/, "limit"],
  ]) {
    await assert.rejects(view.update({ clip }), { kind, field: "clip", message });
  }
  assert.equal((await view.pick(60, 60)).distance, 49);
});
