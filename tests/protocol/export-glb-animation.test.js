// GLB export: tracks become animations.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, link, newScene } from "../support/harness.js";
import { exportGlb, from, roundTrip } from "./export-support.js";
import { assertWarnings } from "./import-support.js";

const track = (node, field, values, keys = {}) => ({ node, field, times: values.map((_, i) => i), values, ...keys });
const about = (degrees) => ({ axis: [0, 0, 1], degrees });
const slide = (node) => track(node, "translation", [[0, 0, 0], [2, 1, 0]]);
const AT_TIMES = { views: [0, 0.3, 0.8, 1.4, 1.9].map((time) => ({ ...from([1, 2, 11]), time })) };

test("keys are written in glTF's order, with the speed in their times and slopes", async (t) => {
  const hop = track("ball", "translation", [[0, 0, 0], [1, 4, 0], [2, 0, 0]], { interpolation: "cubic" });
  const scene = await newScene(t, [add("ball", "sphere"), add("hop", "animation", { tracks: [slide("ball"), hop], speed: 2 })]);
  const glb = await exportGlb(scene);

  const [{ name, channels, samplers }] = glb.json.animations;
  assert.deepEqual([name, channels], ["hop", [{ sampler: 0, target: { node: 0, path: "translation" } }]]);
  assert.equal(samplers[0].interpolation, "CUBICSPLINE");
  assert.deepEqual(glb.numbers(samplers[0].input), [0, 0.5, 1]);
  const key = (value, slope) => [...slope, ...value, ...slope];
  const keys = [key([0, 0, 0], [2, 8, 0]), key([1, 4, 0], [2, 0, 0]), key([2, 0, 0], [2, -8, 0])];
  // Nothing arrives at the first key, or leaves the last.
  assertClose(glb.numbers(samplers[0].output).slice(3, -3), keys.flat().slice(3, -3));
});

test("every interpolation plays as it did, whatever else places the node", async (t) => {
  const ops = ["step", "linear", "cubic"].flatMap((interpolation, i) => [
    add(`row${i}`, "transform", { translation: [0, i ? 2 : -2, 0] }),
    add(interpolation, "cone", { radius: 0.4, matrix: [{ translation: [0.5, 0, 0] }] }),
  ]);
  const tracks = ["step", "linear", "cubic"].flatMap((interpolation) => [
    track(interpolation, "translation", [[-2, 0, 0], [1, 1, 0], [2, 0, 0]], { interpolation }),
    track(interpolation, "rotation", [about(0), [0, 0, -2, -1], about(250)], { interpolation }),
    track(interpolation, "scale", [1, [2, 1, 1], 0.7], { interpolation }),
  ]);
  assertWarnings(await roundTrip(t, await newScene(t, [...ops, add("dance", "animation", { tracks })]), AT_TIMES), []);
});

test("a track moves every copy of its node, and whatever its transform leaks to", async (t) => {
  const scene = await newScene(t, [
    add("pair", "instances", { positions: [-3, -2, 0, -3, 1, 0] }),
    add("piston", "box", { size: [1, 0.5, 1] }, { parent: "pair" }),
    add("open", "group", { restore: "none", translation: [1, 0, 0] }),
    add("swing", "transform", {}, { parent: "open" }),
    link("piston", { parent: "root" }),
    add("run", "animation", { tracks: [slide("piston"), track("swing", "rotation", [about(0), about(90), about(120)])] }),
  ]);
  const glb = await roundTrip(t, scene, AT_TIMES);
  assert.deepEqual(glb.tree[1], ["open", ["swing", ["piston", null]]]);
  assert.equal(glb.json.animations[0].channels.length, 4);
});

test("a part takes the tracks that move it, from animations that are not hidden", async (t) => {
  const tracks = [slide("a"), slide("b"), track("a", "color", ["red", "blue"])];
  const animations = [add("walk", "animation", { tracks }), add("draft", "animation", { tracks, visible: false })];
  const { json, warnings } = await exportGlb(await newScene(t, [add("a", "box"), add("b", "box"), ...animations]), { node: "b" });
  assert.deepEqual(json.animations.map(({ name, channels }) => [name, channels.length]), [["walk", 1]]);
  assert.deepEqual(warnings, []);
});

test("odd keys are valid, and what glTF cannot play is a warning", async (t) => {
  const still = track("box", "scale", [2], { interpolation: "cubic" });
  const sudden = { ...slide("box"), times: [1000, 1000 + 1e-9] };
  const scene = await newScene(t, [
    add("box", "box"),
    add("first", "animation", { tracks: [still, track("box", "color", ["red", "blue"]), slide("missing")] }),
    add("second", "animation", { tracks: [sudden], speed: -1 }),
  ]);
  assertWarnings(await exportGlb(scene), [/^tracks on.*color of 'box'/, /forwards.*'second'/, /together/]);
});

test("clips that rest come last, and a deformed mesh is baked as it stands", async (t) => {
  const clip = (id, fields) => add(id, "animation", { tracks: [slide("sail")], clip: true, ...fields });
  const sail = { positions: [0, 0, 0, 2, 0, 0, 0, 2, 0], morph_positions: [0, 0, 0, 2, 0, 0, 0, 0, 0], morph_weights: [0.5] };
  const glb = await roundTrip(t, await newScene(t, [add("sail", "mesh", sail), clip("a"), clip("b", { time: 0.5 }), clip("c")]));

  assert.deepEqual(glb.json.animations.map(({ name }) => name), ["b", "a", "c"]);
  assert.deepEqual(glb.json.accessors[0].max, [3, 2, 0]);
  assertWarnings(glb, [/^skins and morph targets.*'sail'/]);
});
