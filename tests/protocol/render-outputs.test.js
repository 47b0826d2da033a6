import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, limits, newScene, ownServer, set } from "../support/harness.js";
import { FLAT, PERSPECTIVE, SIDE, aboutY, card, look, outputsOf, putImage, turned } from "./render-support.js";

const ALL = ["color", "depth", "normal", "id", "label"];

test("depth, normal, id and label are those of the nearest surface at each pixel's centre", async (t) => {
  const radius = 20;
  const scene = await newScene(t, [
    add("part", "group", { label: 4_000_000_000 }),
    add("ball", "sphere", { radius, slices: 256, stacks: 128 }, { parent: "part" }),
    card("behind", { size: [200, 21], translation: [0, 0, -30], label: 7 }),
  ]);
  for (const samples of [1, 4]) {
    const at = await outputsOf(scene, { outputs: ALL, samples });
    for (let y = -32; y <= 32; y++) {
      for (let x = -32; x <= 32; x++) {
        const height = Math.sqrt(radius ** 2 - x * x - y * y);
        const { depth, normal, path, label } = at(x, y);
        if (height > 3) {
          assertClose([depth], [100 - height], 0.03);
          assertClose(normal, [x / radius, y / radius, height / radius], 0.002);
          assert.deepEqual([path, label], [["root", "part", "ball"], 4_000_000_000]);
        } else if (Number.isNaN(height) && Math.abs(y) <= 10) {
          assertClose([depth, ...normal], [130, 0, 0, 1], 1e-4);
          assert.deepEqual([path, label], [["root", "behind"], 7]);
        } else if (Number.isNaN(height)) {
          assert.deepEqual([depth, normal, path, label], [Infinity, [0, 0, 0], undefined, 0]);
        }
      }
    }
  }
});

test("depth is along the view axis, and a normal is in world space and turned to the eye", async (t) => {
  const scene = await newScene(t, [card("wall", { rotation: aboutY(180) })]);
  const camera = { position: turned(30).map((c) => c * 10), target: [0, 0, 0], fov: 90 };
  const at = await outputsOf(scene, { camera, outputs: ["depth", "normal"] });
  for (const x of [-30, 0, 30]) {
    const [sine, , cosine] = turned(30);
    assertClose([at(x, 9).depth], [(10 * cosine) / (cosine + (x / (SIDE / 2)) * sine)], 1e-3);
    assertClose(at(x, 9).normal, [0, 0, 1], 1e-4);
  }
});

test("glass is a surface and its clear parts are not, whether or not colours are drawn with the data", async (t) => {
  const scene = await newScene(t, [card("wall", { color: "red" })]);
  const asset = await putImage(scene, [[[0, 0, 255, 0], [0, 0, 255, 60]]]);
  await scene.edit([
    card("far", { size: [SIDE, 11], translation: [0, 0, 5], color: "lime", opacity: 0.5 }),
    card("near", { size: [SIDE, SIDE], translation: [0, 0, 10], alpha_mode: "blend", texture: { asset, filter: "nearest" } }),
  ]);
  const alone = await look(scene);
  for (const outputs of [ALL, ["depth", "id"]]) {
    const at = await outputsOf(scene, { outputs });
    const seen = [at(10, 0), at(-10, 0), at(-10, 20)];
    assert.deepEqual(seen.map(({ path }) => path[1]), ["near", "far", "wall"]);
    assertClose(seen.map(({ depth }) => depth), [90, 95, 100], 1e-4);
    if (outputs === ALL) assert.deepEqual(at.colors, alone.data);
  }
});

test("points, lines and text on top have their true depths, and leave the others'", async (t) => {
  const scene = await newScene(t, [
    card("wall", {}),
    add("dot", "points", { positions: [0, 0, 12], point_size: 5 }),
    add("line", "lines", { positions: [-30, 20, 0, 30, 20, 0], line_width: 3 }),
    add("note", "text", { text: "█", size: 10, on_top: true, translation: [-20, -20, -1] }),
  ]);
  for (const [settings, eye] of [[{}, 100], [PERSPECTIVE, SIDE / 2]]) {
    const at = await outputsOf(scene, { ...settings, outputs: ALL });
    const seen = [at(0, 0), at(0, 20), at(-18, -17), at(20, -20)];
    assert.deepEqual(seen.map(({ path }) => path[1]), ["dot", "line", "note", "wall"]);
    assertClose(seen.map(({ depth }) => depth), [eye - 12, eye, eye + 1, eye], 1e-3);
  }
});

test("every output goes on across the seams of tiles", async (t) => {
  const scene = await newScene(t, [card("slope", { size: [20000, 20], rotation: aboutY(60), label: 3 })]);
  const camera = { ...FLAT.camera, position: [0, 0, 10000], height: 3 };
  const at = await outputsOf(scene, { width: 8201, height: 3, camera, outputs: ALL });
  for (let x = -4100; x <= 4100; x++) {
    const { depth, normal, label, path } = at(x, 0);
    assertClose([depth], [10000 + x * Math.sqrt(3)], 0.05);
    assertClose([...normal, label], [...turned(60), 3], 1e-4);
    assert.deepEqual(path, ["root", "slope"]);
  }
});

test("pipelined renders each show their own revision and overrides in every output", async (t) => {
  const scene = await newScene(t, [card("wall", {})]);
  const asked = Array.from({ length: 24 }, (_, i) => [
    scene.edit([set("wall", { translation: [0, 0, i], color: [i / 255, 0, 0] })]),
    outputsOf(scene, { outputs: ALL, samples: 4, overrides: [{ id: "wall", fields: { label: i } }] }),
  ]);
  for (const [i, [edit, render]] of asked.entries()) {
    const at = await render;
    assert.equal(at.rev, (await edit).rev);
    assertClose([at().depth, at().label, at().color[0]], [100 - i, i, i], 1e-4);
  }
});

test("colours come as a PNG, a JPEG or plain bytes, with straight alpha", async (t) => {
  const scene = await newScene(t, [card("glass", { size: [20, 20], color: "#c86432", opacity: 0.8 })]);
  const clear = { background: "transparent", samples: 4 };
  const at = await outputsOf(scene, { ...clear, outputs: ["color"] });
  assert.deepEqual(at.colors, (await look(scene, clear)).data);
  assertClose(at(0, 0).color, [200, 100, 50, 204], 1);
  // An edge through the pixel's centre halves alpha, and takes on no tint.
  assertClose(at(10, 0).color, [200, 100, 50, 102], 2);
  assert.deepEqual(at(11, 0).color, [0, 0, 0, 0]);

  assertClose((await look(scene, { color_format: "jpeg", camera: { ...FLAT.camera, height: 5 } })).at(), [160, 80, 40], 3);
  await assert.rejects(look(scene, { ...clear, color_format: "jpeg" }), { kind: "invalid", field: "color_format" });
});

test("more samples bring an edge's pixels nearer to the area that is covered", async (t) => {
  // Its top edge climbs one pixel across the picture.
  const scene = await newScene(t, [
    add("wedge", "mesh", { shading: "unlit", color: "white", positions: [-32.5, -9, 0, 32.5, -9, 0, 32.5, 0.5, 0, -32.5, -0.5, 0], face_sizes: [4] }),
  ]);
  const errorWith = async (samples) => {
    const picture = await look(scene, { samples });
    const errors = Array.from({ length: 39 }, (_, i) => Math.abs(picture.at(i - 19, 0)[0] / 255 - (0.5 + (i - 19) / SIDE)));
    return Math.max(...errors);
  };
  const [one, four, many] = [await errorWith(1), await errorWith(4), await errorWith(64)];
  assert.ok(one > 0.4 && four > 0.1 && four < 0.14 && many < 0.035, `${one}, ${four}, ${many}`);
});

test("a render that would take gigabytes is refused, by the size of its outputs", async (t) => {
  const vast = { width: 16384, height: 16384 };
  const scene = await newScene(t);
  for (const settings of [{ outputs: ["normal"] }, { outputs: ["color", "depth", "id"] }, { samples: 8 }]) {
    await assert.rejects(scene.call("scene.render", { ...vast, ...settings }), { kind: "limit", message: /render_bytes/ });
  }
  const bounded = await newScene(t, [], { server: await ownServer(t, limits({ render_bytes: 1600 })) });
  const outputs = ["depth", "normal"];
  assert.equal((await bounded.call("scene.render", { width: 10, height: 10, outputs })).attachment.length, 1600);
  await assert.rejects(bounded.call("scene.render", { width: 11, height: 10, outputs }), { kind: "limit" });
});
