// How much reaches the device, by the counts in a frame's `timing`.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, newScene, ownServer, remove, set } from "../support/harness.js";
import { range } from "../support/lists.js";
import { BLUE, FLAT, GREEN, RED, SIDE, assertColors, card, look, putImage } from "./render-support.js";

const VIEW = { width: SIDE, height: SIDE, camera: FLAT.camera };
const ONE_PASS = set("root", { ambient_occlusion: 0 });

// The bytes uploaded for the frames up to the settled one.
async function uploadedUntil(view, wanted) {
  let bytes = 0;
  await view.frame((frame) => {
    bytes += frame.timing.uploaded_bytes;
    return frame.settled && frame.rev >= (wanted.rev ?? 0) && (!wanted.tag || frame.tag === wanted.tag);
  });
  return bytes;
}

test("only what is in view is submitted, and boxes of all colours and sizes take one call", async (t) => {
  const box = (i) => {
    const translation = [(i % 41) * 10 - 200, Math.floor(i / 41) * 10 - 200, 0];
    return add(`box${i}`, "box", { translation, size: [1, 1, 1 + (i % 7)], color: [i / 1681, 0, 1] });
  };
  const scene = await newScene(t, [ONE_PASS, ...range(41 * 41).map(box), add("behind", "box", { translation: [0, 0, 200] })]);
  const view = await scene.openView(VIEW);
  const counts = ({ timing }) => [timing.items, timing.triangles, timing.draw_calls];
  assert.deepEqual(counts(await view.settled()), [7 * 7, 7 * 7 * 12, 1]);

  await view.update({ camera: { position: [0, 0, -50], target: [0, 0, -60] }, tag: "away" });
  assert.deepEqual(counts(await view.settled({ tag: "away" })), [0, 0, 0]);
});

test("different meshes take one call for each material, however they alternate", async (t) => {
  const triangle = (i) =>
    add(`mesh${i}`, "mesh", { positions: [0, 0, i, 1, 0, i, 0, 1 + i, i], roughness: (i % 3) / 2 });
  const scene = await newScene(t, [ONE_PASS, ...range(60).map(triangle)]);
  const { timing } = await (await scene.openView(VIEW)).settled();
  assert.deepEqual([timing.items, timing.draw_calls], [60, 3]);
});

test("a mesh or an image is uploaded once, whatever moves and whichever scene uses it", async (t) => {
  const server = await ownServer(t);
  const build = async () => {
    const scene = await newScene(t, [], { server });
    const texture = await putImage(scene, range(64).map(() => Array(64).fill(RED)));
    await scene.edit([add("ball", "sphere", { radius: 9, texture })]);
    return [scene, await scene.openView(VIEW)];
  };
  const [scene, view] = await build();
  assert.ok((await uploadedUntil(view, {})) > 64 * 64 * 4);

  const changes = { translation: [1, 2, 3], radius: 5, color: "blue", roughness: 1 };
  assert.equal(await uploadedUntil(view, await scene.edit([set("ball", changes), add("twin", "sphere")])), 0);
  await view.update({ width: 99, camera: null, tag: "moved" });
  assert.equal(await uploadedUntil(view, { tag: "moved" }), 0);
  assert.equal(await uploadedUntil((await build())[1], {}), 0);
  assert.ok((await uploadedUntil(view, await scene.edit([set("ball", { slices: 7 })]))) > 0);
});

test("meshes stay intact while the buffers that hold them grow and are reused", async (t) => {
  const scene = await newScene(t, [card("first", { color: "lime", size: [9, 9] })], { server: await ownServer(t) });
  // Each has about 2 MB, and together they outgrow the first shared buffer.
  const ball = (id, x, slices) =>
    add(id, "sphere", { shading: "unlit", color: id, radius: 5, translation: [x, 0, 0], slices, stacks: 180 });
  for (const slices of [200, 210]) {
    await scene.edit([ball("red", -20, slices)]);
    assertColors(await look(scene), [[0, 0, GREEN], [-20, 0, RED]]);
    await scene.edit([ball("blue", 20, slices + 1), ball("white", 30, slices + 2)]);
    assertColors(await look(scene), [[0, 0, GREEN], [-20, 0, RED], [20, 0, BLUE]]);
    await scene.edit(["red", "blue", "white"].map((id) => remove(id)));
  }
});

test("renders that are asked for together each get their own revision and size", async (t) => {
  const scene = await newScene(t, [card("card")]);
  const pictures = range(24).map(async (i) => {
    const [, picture] = await Promise.all([
      scene.edit([set("card", { color: [i / 255, 0, 1] })]),
      look(scene, { width: 20 + i, samples: i % 2 ? 4 : 1 }),
    ]);
    assert.equal(picture.count((pixel) => String(pixel) === `${i},0,255,255`), (20 + i) * SIDE);
  });
  await Promise.all(pictures);
});

test("a moving frame, of which only the covered part is drawn, lacks nothing of a render", async (t) => {
  const scene = await newScene(t, [
    add("ball", "sphere", { color: "red" }),
    add("dot", "points", { positions: [3, 1, 0], point_size: 40, color: "lime" }),
    add("rod", "lines", { positions: [-2, -1, 1, -2, 2, -1], line_width: 30, color: "blue" }),
  ]);
  const size = { width: 403, height: 301 };
  const view = await scene.openView({ ...size, codecs: ["png"], adaptive: false });
  const away = { position: [0, 0, 9], target: [0, 0, 10] };
  const cameras = range(8).map((i) => ({
    position: [(3 + 3 * i) * Math.sin(i), 2, (3 + 3 * i) * Math.cos(i)],
    target: [i - 4, 2 * (i % 3) - 2, 0],
    projection: i % 4 === 3 ? "orthographic" : "perspective",
  }));
  for (const [tag, camera] of [...cameras, away].entries()) {
    const settings = { camera, background: tag % 2 ? "transparent" : "#123456" };
    await view.update({ ...settings, tag });
    assert.equal((await view.frame((frame) => frame.tag === tag)).settled, false);

    const exact = await scene.render({ ...size, ...settings, samples: 1 });
    const { canvas } = view;
    const differs = (rgba, x, y) => rgba.some((level, i) => Math.abs(level - canvas.rgba(x, y)[i]) > 2);
    // An edge through a pixel's very centre may fall on either side.
    assert.ok(exact.count(differs) <= 4, `camera ${tag}`);
  }
});
