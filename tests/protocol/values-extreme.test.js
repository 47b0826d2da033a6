// Values that their schemas allow, but that are zero, tiny, vast or not finite. The contract refuses
// the null that the server would write for a number that is not finite.
import assert from "node:assert/strict";
import { test } from "node:test";

import { contract } from "../support/contract.js";
import { add, assertClose, newScene, set } from "../support/harness.js";
import { exportGlb } from "./export-support.js";
import { EXTREMES, IDENTITY, IMAGE, METHODS, TRIANGLE, everyField, extremeValues, parametersOf, sweptScene, textOf } from "./values-support.js";

// Their upper ends are limits, which cost seconds to reach.
const COSTLY = ["slices", "stacks", "width", "height", "samples"];

const SKIN = { joints: ["root"], inverse_bind_matrices: IDENTITY, joint_indices: [0, 0, 0], joint_weights: [1, 1, 1] };
const VERTICES = { positions: TRIANGLE, colors: TRIANGLE, opacities: [1, 1, 1], morph_positions: TRIANGLE, morph_weights: [1], ...SKIN };
const UVS = [0, 0, 1, 0, 0, 1];
// What a node needs for its other fields to have an effect.
const FILLED = {
  mesh: { ...VERTICES, normals: TRIANGLE, morph_normals: TRIANGLE, uvs: UVS, uvs2: UVS, face_colors: [1, 1, 1] },
  lines: { ...VERTICES, strip: true },
  points: VERTICES,
  instances: { colors: [1, 1, 1] },
  lod: { ranges: [1] },
  text: { text: "A" },
  light: { kind: "spot", global: false },
  fog: { mode: "linear" },
  animation: { playing: true, tracks: [{ node: "absent", field: "radius", times: [0, 1], values: [1, 2] }] },
};
const ARRAYS = { ...FILLED, instances: { matrices: IDENTITY, positions: [0, 0, 0], colors: [1, 1, 1] } };
const isArray = ({ schema }) => ["points", "colors", "indices"].includes(schema["x-kind"]);
const filledFor = (type, name) => ({ ...FILLED[type], ...(type === "instances" && name !== "matrices" && { positions: [0, 0, 0] }) });

const WITNESS = [add("witness", "plane", { size: [2, 2], translation: [0, 0, 50], color: "lime", shading: "unlit" })];
const SEEN = { width: 8, height: 8, samples: 1, camera: { position: [0, 0, 51], target: [0, 0, 0], near: 0.5, far: 1.5 } };

/** Each case, a `type` with a `value` for the field `name`, is refused by name or leaves all else working. */
async function assertHarmless(t, cases, scene) {
  await scene.put(IMAGE);
  const outcomes = await Promise.allSettled(
    cases.map(({ type, name, value }, index) => {
      const [group, id] = [`group-${index}`, `node-${index}`];
      return scene.edit([
        add(group, "group"),
        add(id, type, { ...filledFor(type, name), [name]: value }, { parent: group }),
        add(`child-${index}`, "plane", {}, { parent: id }),
      ]);
    }),
  );
  for (const [index, { reason }] of outcomes.entries()) {
    const { type, name } = cases[index];
    const what = JSON.stringify(cases[index]);
    // Of two arrays that disagree, either may be blamed.
    const isNamed = reason?.message.includes(name) || (reason && reason.field in filledFor(type, name));
    if (reason) assert.deepEqual([reason.kind, isNamed], ["invalid", true], `${what}: ${reason.message}`);
    else assert.ok(contract.accepts(`fields.${type}`, (await scene.get(`node-${index}`)).fields), what);
  }
  await assertUsable(t, scene);
  t.diagnostic(`${cases.length} values, ${outcomes.filter(({ reason }) => reason).length} refused`);
}

async function assertUsable(t, scene) {
  await scene.stats();
  await scene.call("scene.traverse", { include: ["world"] });
  const { hits } = await scene.call("scene.raycast", { origin: [0.1, 0.2, 51], direction: [0, 0, -1], all: true });
  assertClose(hits.find(({ node }) => node === "witness")?.distance, 1);
  assert.deepEqual((await scene.render(SEEN)).rgb(4, 4), [0, 255, 0]);
  await scene.render({ width: 8, height: 8, samples: 1 });
  const view = await scene.openView({ width: 8, height: 8, camera: { position: [1, 2, 5], target: [0, 0, 0] } });
  await view.frame();
  await view.pick(4, 4, { radius: 3, snap: "vertex" });
  await view.call("view.pick_rect", { x: 0, y: 0, width: 8, height: 8, through: true });
  await view.close();
  await exportGlb(scene);
  const copy = await newScene(t);
  await copy.import(await scene.export());
}

for (const extreme of EXTREMES) {
  test(`a scene whose fields are as near to ${extreme} as they can be is drawn, picked and exported`, async (t) => {
    const fields = everyField().filter(({ isFirst, type, name }) => isFirst && type !== "root" && !name.includes("_texture"));
    const cases = fields.flatMap((field) => {
      const { type, name, schema } = field;
      if (extreme > 1 && COSTLY.slice(0, 2).includes(name)) return [];
      const values = isArray(field) ? [ARRAYS[type][name]?.map((number) => number * extreme) ?? []] : [...extremeValues(schema, extreme)];
      return values.map((value) => ({ type, name, value }));
    });
    await assertHarmless(t, cases, await newScene(t, WITNESS));
  });
}

test("so is one whose arrays come as bytes that are not finite, or that no float holds", async (t) => {
  const scene = await newScene(t, WITNESS);
  const cases = [];
  for (const { type, name } of everyField().filter(isArray)) {
    for (const number of ARRAYS[type][name] && name !== "joint_indices" ? [NaN, Infinity, -Infinity, 1e300] : []) {
      const asset = await scene.put(Float64Array.from(ARRAYS[type][name], (right, index) => (index === 0 ? number : right)));
      cases.push({ type, name, value: { asset, type: "f64" } });
    }
  }
  await assertHarmless(t, cases, scene);
});

test("a root whose fields are extreme is drawn", async (t) => {
  const scene = await newScene(t, [add("ball", "box")]);
  const own = everyField().filter(({ type, isFirst, schema }) => type === "root" && isFirst && schema.type === "number");
  for (const extreme of EXTREMES) {
    await scene.edit([set("root", Object.fromEntries(own.map(({ name, schema }) => [name, [...extremeValues(schema, extreme)][0]])))]);
    await scene.render({ width: 8, height: 8, samples: 1 });
    await exportGlb(scene);
  }
});

test("an extreme parameter of any method has a result, or a refusal that names it", async (t) => {
  const swept = await sweptScene(t);
  // The last two take the settings that view.update and scene.render do.
  const passedOver = ["scene.create", "scene.copy", "scene.delete", "scene.import", "view.close", "view.open", "presence.set"];
  const cases = METHODS.filter(({ name }) => !passedOver.includes(name)).flatMap((method) => {
    const { schema, sample } = parametersOf(method, swept);
    if (method.name === "scene.render") sample.samples = 1;
    return Object.entries(schema.properties).flatMap(([name, param]) => {
      const isSize = COSTLY.includes(name) && method.name !== "view.pick_rect";
      const values = name === "ops" ? [] : EXTREMES.flatMap((extreme) => (isSize && extreme > 1 ? [] : [...extremeValues(param, extreme)]));
      const others = name === "error" ? { ...sample, ratio: undefined } : sample;
      return [...new Map(values.map((value) => [textOf(value), value])).values()].map((value) => ({ name, call: [method.name, { ...others, [name]: value }] }));
    });
  });
  const replies = await swept.send(cases.map(({ call }) => call));
  const amiss = cases.flatMap(({ name, call }, index) => {
    const { error } = replies[index];
    const isAboutState = ["conflict", "not_found"].includes(error?.data.kind);
    return !error || isAboutState || (error.data.kind === "invalid" && error.data.field === name) ? [] : `${textOf(call)}: ${JSON.stringify(error)}`;
  });
  assert.ok(amiss.length === 0, amiss.join("\n"));
  t.diagnostic(`${cases.length} calls, ${replies.filter(({ error }) => error).length} refused`);
});

test("a shape that is scaled to nothing is not seen or hit, and is a point in the bounds", async (t) => {
  const scene = await newScene(t, [add("speck", "box", { scale: 0, translation: [0, 0, -1] })]);
  const settings = { width: 8, height: 8, samples: 1, background: "black" };
  assert.equal((await scene.render(settings)).count(([red, green, blue]) => red + green + blue > 0), 0);
  assert.equal(await scene.raycast([0, 0, 5], [0, 0, -1]), null);
  const { bounds, area, volume } = await scene.stats();
  assert.deepEqual([bounds, area, volume], [[[0, 0, -1], [0, 0, -1]], 0, 0]);
});

test("a camera node that is scaled to nothing still gives a picture", async (t) => {
  const scene = await newScene(t, [add("ball", "sphere"), add("eye", "camera"), set("root", { camera: "eye" })]);
  for (const scale of [0, [1, 1, 0], [0, 1, 1], Number.MIN_VALUE, 1e18]) {
    await scene.edit([set("eye", { scale, translation: [0, 0, 5] })]);
    assertClose((await scene.render({ width: 8, height: 8, samples: 1 })).camera.position, [0, 0, 5]);
  }
});
