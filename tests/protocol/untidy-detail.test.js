// Content that simplifying could spoil: moving frames against renders, which are not simplified.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, newScene, until } from "../support/harness.js";
import { range } from "../support/lists.js";
import { Random } from "../support/random.js";

// Odd, so that a distant shape covers the centre of a pixel, and is not culled.
const SIDE = 129;
const headOn = (height) => ({ position: [0, 0, 100], target: [0, 0, 0], projection: "orthographic", height });

// It makes the scene heavy on any device, hides nothing, and has no triangles or points.
const BALLAST = [
  add("ballast", "instances", { positions: Array(3 * 16_000).fill(0) }),
  add("speck", "lines", { positions: [0, 0, 0, 0.001, 0, 0], opacity: 0.5 }, { parent: "ballast" }),
];

// Gives the moving and the exact picture of a shape, once it has detail. A unit is a pixel.
async function bothPictures(t, type, fields, places = [[0, 0, 0]]) {
  const scene = await newScene(t, [
    ...BALLAST,
    add("places", "instances", { positions: places.flat() }),
    add("shape", type, fields, { parent: "places" }),
  ]);
  const settings = { width: SIDE, height: SIDE, background: "black" };
  const view = await scene.openView({ ...settings, codecs: ["png"], adaptive: false });
  let tag = 0;
  const elementsAt = async (height) => {
    await view.update({ camera: headOn(height), tag: ++tag });
    const { timing } = await view.frame((frame) => frame.tag === tag);
    return type === "points" ? timing.points : timing.triangles;
  };
  const whole = type === "points" ? fields.positions.length / 3 : fields.indices.length / 3;
  await until(async () => (await elementsAt(1000 * SIDE + (tag % 2))) < (whole * places.length) / 2, "the shape's detail");
  await elementsAt(SIDE);
  return [view.canvas, await scene.render({ ...settings, camera: headOn(SIDE), samples: 1 })];
}

const drawn = (picture) => picture.count(([red]) => red > 0);
const countUnlike = (a, b, levels) => a.count((rgba, x, y) => b.rgb(x, y).some((c, i) => Math.abs(c - rgba[i]) > levels));

// `place` takes two shares from 0 to 1.
function sheet(columns, rows, place) {
  const across = columns + 1;
  const corners = range(columns * rows).map((cell) => cell + Math.floor(cell / columns));
  return {
    positions: range(across * (rows + 1)).flatMap((i) => place((i % across) / columns, Math.floor(i / across) / rows)),
    indices: corners.flatMap((i) => [i, i + 1, i + across + 1, i, i + across + 1, i + across]),
  };
}

const circle = (share) => [Math.cos(2 * Math.PI * (share % 1)), Math.sin(2 * Math.PI * (share % 1))];

test("the near side of a see-through mesh lies over its far side, whichever clusters they are in", async (t) => {
  const ball = sheet(128, 64, (u, v) => {
    const [[x, z], [y, across]] = [circle(u), circle(v / 2)];
    return [2000 * across * x, 2000 * y, 4000 * across * z];
  });
  const colors = ball.positions.map((_, i, all) => ((all[i - (i % 3) + 2] > 0) === (i % 3 === 0) ? 1 : 0));
  for (const degrees of [0, 180]) {
    const fields = { ...ball, colors, opacity: 0.6, shading: "unlit", rotation: { axis: [0, 1, 0], degrees }, translation: [0, 0, -4000] };
    assert.equal(countUnlike(...(await bothPictures(t, "mesh", fields)), 2), 0);
  }
});

test("faint points are not thinned until the background shows through", async (t) => {
  const { positions } = sheet(199, 199, (u, v) => [20 * u - 10, 20 * v - 10, 0]);
  const [moving, exact] = await bothPictures(t, "points", { positions, color: "white", opacity: 0.02, point_size: 1 });
  assert.equal(countUnlike(moving, exact, 32), 0);
});

test("a curved wire grows no webs across its bends", async (t) => {
  const pitch = 10;
  const radiusAt = (turns) => 10 + pitch * turns;
  const spiral = sheet(500, 8, (u, v) => {
    const [[x, y], [out, z]] = [circle(5 * u), circle(v)];
    return [(radiusAt(5 * u) + out / 2) * x, (radiusAt(5 * u) + out / 2) * y, z / 2];
  });
  const [moving, exact] = await bothPictures(t, "mesh", { ...spiral, color: "white", shading: "unlit" });
  assert.ok(drawn(moving) < 1.25 * drawn(exact), `${drawn(moving)} pixels in place of ${drawn(exact)}`);
});

test("a forest of trees that are a few pixels wide keeps its leaves", async (t) => {
  const r = new Random(1);
  const leaves = range(100).map(() => {
    const [x, y, z] = r.numbers(3, -2);
    return sheet(1, 1, (u, v) => [x + u / 4, y + v / 4, z]);
  });
  const positions = leaves.flatMap((leaf) => leaf.positions);
  const indices = leaves.flatMap((leaf, i) => leaf.indices.map((corner) => 4 * i + corner));
  const places = range(400).map(() => r.numbers(3, -60));
  const [moving, exact] = await bothPictures(t, "mesh", { positions, indices, color: "white", shading: "unlit" }, places);
  assert.ok(drawn(moving) > 0.75 * drawn(exact), `${drawn(moving)} pixels in place of ${drawn(exact)}`);
});
