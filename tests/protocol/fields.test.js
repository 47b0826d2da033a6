import assert from "node:assert/strict";
import { test } from "node:test";

import { Picture, add, assertClose, newScene, remove, set, sharedServer } from "../support/harness.js";
import { rawSocket, rpc } from "../support/raw.js";

const TRIANGLE = [0, 0, 0, 2, 0, 0, 0, 3, 1];
const TRIANGLE_BOUNDS = [
  [0, 0, 0],
  [2, 3, 1],
];

// The images of X, Y and Z, and the origin.
const matrix = (x, y, z, origin = [0, 0, 0]) => [...x, 0, ...y, 0, ...z, 0, ...origin, 1];

test("every form of a transform gives the matrix that it describes", async (t) => {
  const scene = await newScene(t);
  const aboutZ = matrix([0, 1, 0], [-1, 0, 0], [0, 0, 1]);
  const quarter = { axis: [0, 0, 5], degrees: 90 };
  const shift = matrix([1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]);
  for (const [fields, world] of [
    [{ rotation: [0, 0, Math.SQRT1_2, Math.SQRT1_2] }, aboutZ],
    [{ rotation: [0, 0, 3, 3] }, aboutZ],
    [{ rotation: quarter }, aboutZ],
    [{ rotation: { euler: [0, 0, 90] } }, aboutZ],
    [{ rotation: { euler: [90, 90, 0] } }, matrix([0, 0, -1], [1, 0, 0], [0, -1, 0])],
    [{ rotation: { euler: [90, 0, 90] } }, matrix([0, 1, 0], [0, 0, 1], [1, 0, 0])],
    [{ scale: 2 }, matrix([2, 0, 0], [0, 2, 0], [0, 0, 2])],
    [{ matrix: aboutZ }, aboutZ],
    [{ matrix: [{ translation: [1, 0, 0] }, { rotation: quarter }] }, matrix([0, 1, 0], [-1, 0, 0], [0, 0, 1], [0, 1, 0])],
    [
      { translation: [10, 20, 30], rotation: quarter, scale: [2, 3, -4], matrix: shift },
      matrix([0, 2, 0], [-3, 0, 0], [0, 0, -4], [10, 22, 30]),
    ],
  ]) {
    await scene.edit([add("a", "group", fields, { replace: true })]);
    assertClose((await scene.get("a")).world, world, 1e-12, JSON.stringify(fields));
  }
});

test("every form of a colour reads back as written, and means the same", async (t) => {
  const scene = await newScene(t, [add("a", "box")]);
  for (const color of ["#639", "#663399", "rebeccapurple", "RebeccaPURPLE", [0.4, 0.2, 0.6]]) {
    await scene.edit([set("a", { color })]);
    const { fields, appearance } = await scene.get("a");
    assert.deepEqual(fields, { color });
    assertClose(appearance.color, [0.4, 0.2, 0.6]);
  }
});

test("numbers, text and meta read back exactly", async (t) => {
  const numbers = Array.from({ length: 600 }, (_, i) => Math.sin(i + 1) * 10 ** ((i % 40) - 25));
  const fields = {
    name: 'a "b" \\ \n\t\x01 <i> é 📦 \u2028',
    translation: [0.1 + 0.2, 1e-300, -123456789.12345679],
    rotation: [0.1, 0.2, 0.3, 0.4],
    label: 2 ** 32 - 1,
    meta: { "": null, Key: 1, key: [1e300, { deep: [true, "x"] }] },
    positions: numbers,
  };
  const scene = await newScene(t, [add("a", "points", fields)]);
  assert.deepEqual((await scene.get("a")).fields, fields);
});

test("a bad value is refused by its field's name", async (t) => {
  const scene = await newScene(t);
  const rowMajor = [1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
  for (const [type, field, values] of [
    ["sphere", "radius", [-1, "1", true, [1], 1e300]],
    ["sphere", "slices", [2, 3.5]],
    ["box", "size", [1, [1, 2], [1, 2, 3, 4], [1, 2, null], [1, 2, -3]]],
    ["box", "visible", [0, "false"]],
    ["box", "name", [5, {}]],
    ["box", "meta", ["text", [1]]],
    ["box", "color", ["reddish", "#ff", "#ff000g", "f00", [255, 0, 0], [1, 0], 0xff0000]],
    ["box", "opacity", [-0.1, 1.1]],
    ["box", "shading", ["PBR", 0]],
    ["box", "material", ["a b", 1]],
    ["box", "rotation", [[0, 0, 0, 0], [0, 90, 0], { axis: [0, 0, 0], degrees: 1 }, { axis: [0, 1, 0] }, {}]],
    ["box", "scale", ["2", [1, 2]]],
    ["box", "matrix", [[1, 2, 3], rowMajor, [{ spin: 1 }]]],
    ["box", "texture", ["brick.png", 5, {}]],
    ["camera", "fov", [0, 180]],
    ["camera", "color", ["red"]],
    ["light", "opacity", [1]],
    ["group", "shape_matrix", [[]]],
    ["mesh", "positions", [[0, 0], [[0, 0, 0]], ["0", 0, 0], [0, 0, 0], "sha256:00"]],
  ]) {
    for (const value of values) {
      const fault = { kind: "invalid", op: 0, field, message: RegExp(field) };
      const ops = [add("a", type, { [field]: value })];
      await assert.rejects(scene.edit(ops), fault, JSON.stringify(ops));
    }
  }
  for (const fields of [{ slices: 4097 }, { meta: { text: "x".repeat(1 << 20) } }]) {
    await assert.rejects(scene.edit([add("a", "sphere", fields)]), { kind: "limit", op: 0 });
  }
});

test("text that JSON parsers mangle is refused, not stored mangled", async (t) => {
  const scene = await newScene(t, [add("a", "sphere")]);
  const raw = await rawSocket(t);
  const request = JSON.stringify(rpc(1, "scene.edit", { scene: scene.name, ops: [set("a", "FIELDS")] }));
  const names = ["a\\u0000b", "\\ud83d", "\\ud83d\\u0041", "\\ude00"].map((name) => `{"name": "${name}"}`);
  const radii = ["1e999", '1, "radius": 2', `0.${"1".repeat(70)}`].map((radius) => `{"radius": ${radius}}`);
  for (const fields of [...names, ...radii]) {
    const { id, error } = await raw.exchange(request.replace('"FIELDS"', fields));
    assert.deepEqual([id, error?.data.kind], [1, "invalid"], fields);
  }
  assert.deepEqual((await scene.get("a")).fields, {});
});

test("a mesh's arrays must agree at the end of an edit, not within it", async (t) => {
  const scene = await newScene(t, [add("m", "mesh", { positions: TRIANGLE, indices: [0, 1, 2] })]);
  for (const [field, value] of [
    ["indices", [0, 1, 3]],
    ["indices", [0, 1]],
    ["indices", [0, 1, -1]],
    ["normals", [0, 0, 1]],
    ["uvs", [0, 0, 1, 1]],
    ["uvs2", [0, 0, 1, 1]],
    ["opacities", [1, 1]],
    ["opacities", [1, 1, 2]],
    ["colors", Array(9).fill(255)],
  ]) {
    await assert.rejects(scene.edit([set("m", { [field]: value })]), { kind: "invalid", op: 0, field });
  }
  await assert.rejects(scene.edit([set("m", { positions: [0, 0, 0] })]), { kind: "invalid" });

  await scene.edit([
    set("m", { indices: [0, 1, 2, 0, 2, 3] }),
    set("m", { positions: [...TRIANGLE, -1, 0, 0] }),
  ]);
  assert.equal((await scene.stats()).triangles, 2);
});

test("an asset is named by its SHA-256", async (t) => {
  const scene = await newScene(t);
  // The test vector of FIPS 180.
  const asset = "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
  assert.deepEqual(await scene.client.call("asset.put", {}, "abc"), { asset, size: 3 });
  assert.equal(await scene.put("abc"), asset);
  await assert.rejects(scene.client.call("asset.put"), { kind: "invalid", message: /attachment/ });
});

test("an array may be a slice of an asset or of the attachment, in any type and place", async (t) => {
  const scene = await newScene(t);
  const ARRAYS = { f32: Float32Array, f64: Float64Array, u32: Uint32Array, u16: Uint16Array, u8: Uint8Array };
  for (const [type, Numbers] of Object.entries(ARRAYS)) {
    const indexType = type.startsWith("u") ? type : "u8";
    const parts = [Uint8Array.of(9), new Numbers(TRIANGLE), ARRAYS[indexType].of(2, 0, 1)];
    const bytes = Buffer.concat(parts.map(({ buffer }) => Buffer.from(buffer)));
    const slices = (source) => ({
      positions: { ...source, type, offset: 1, count: 9 },
      indices: { ...source, type: indexType, offset: 1 + parts[1].byteLength },
    });

    await scene.edit([add("m", "mesh", slices({ attachment: true }), { replace: true })], {}, bytes);
    const [attached, { bounds }] = [await scene.get("m"), await scene.stats()];
    const asset = await scene.put(bytes);
    await scene.edit([add("m", "mesh", slices({ asset }), { replace: true })]);

    assert.deepEqual(bounds, TRIANGLE_BOUNDS, type);
    assert.deepEqual((await scene.stats()).bounds, TRIANGLE_BOUNDS, type);
    assert.deepEqual(attached.fields.positions, slices({ asset }).positions);
  }
});

test("a slice must lie within bytes that exist", async (t) => {
  const scene = await newScene(t);
  const asset = await scene.put(new Float32Array(TRIANGLE));
  for (const [slice, kind] of [
    [{ asset: `sha256:${"0".repeat(64)}`, type: "f32" }, "not_found"],
    [{ asset }, "invalid"],
    [{ asset, type: "f16" }, "invalid"],
    [{ asset, type: "f64" }, "invalid"],
    [{ asset, type: "f32", count: 12 }, "invalid"],
    [{ asset, type: "f32", count: 2 ** 52 + 2 }, "invalid"],
    [{ asset, type: "f32", offset: 4, count: 9 }, "invalid"],
    [{ asset, type: "f32", offset: 48 }, "invalid"],
    [{ asset, type: "f32", offset: -12 }, "invalid"],
    [{ attachment: true, type: "f32" }, "invalid"],
  ]) {
    const ops = [add("p", "points", { positions: slice })];
    await assert.rejects(scene.edit(ops), { kind, op: 0, field: "positions" }, JSON.stringify(slice));
  }
});

test("a point that is not a number is skipped", async (t) => {
  const scene = await newScene(t);
  const asset = await scene.put(new Float32Array([...TRIANGLE, NaN, 50, 50, 60, Infinity, 60]));
  await scene.edit([add("p", "points", { positions: { asset, type: "f32" } })]);
  assert.deepEqual((await scene.stats()).bounds, TRIANGLE_BOUNDS);
});

test("a texture is an image asset, with or without a sampler", async (t) => {
  const scene = await newScene(t, [add("a", "box")]);
  const asset = await scene.put(new Picture(2, 2).png());
  const sampled = { asset, wrap_u: "mirror", filter: "nearest", mipmaps: false, scale: [2, 3] };
  await scene.edit([set("a", { texture: asset, normal_texture: sampled })]);
  assert.deepEqual((await scene.get("a")).fields, { texture: asset, normal_texture: sampled });

  const texture = await scene.put("not a picture");
  await assert.rejects(scene.edit([set("a", { texture })]), { field: "texture", message: /PNG/ });
});

test("a reference is weak: it acts as unset, with a warning, while its target is wrong", async (t) => {
  const scene = await newScene(t, [add("a", "box", { material: "paint" })]);
  const state = async () => {
    const { appearance, warnings } = await scene.get("a");
    return [appearance.color, warnings.map((warning) => /paint/.test(warning))];
  };
  const paint = (type) => add("paint", type, { color: "red" }, { parent: null, replace: true });
  assert.deepEqual(await state(), [null, [true]]);
  await scene.edit([paint("material")]);
  assert.deepEqual(await state(), [[1, 0, 0], []]);
  await scene.edit([paint("group")]);
  assert.deepEqual(await state(), [null, [true]]);
  await scene.edit([paint("material"), remove("paint")]);
  assert.deepEqual(await state(), [null, [true]]);
});

test("each default in rpc.discover can be written, and fits its own schema", async (t) => {
  const { contract } = await sharedServer();
  const scene = await newScene(t);
  const types = ["root", "group", "transform", "material", "camera", "light", "box", "sphere"];
  for (const type of [...types, "cylinder", "cone", "plane", "mesh", "lines", "points"]) {
    const { properties } = contract.document.components.schemas[`fields.${type}`];
    const entries = Object.entries(properties).filter(([, schema]) => "default" in schema);
    const fields = Object.fromEntries(entries.map(([name, schema]) => [name, schema.default]));
    assert.equal(fields.visible, true);
    await scene.edit([type === "root" ? set(type, fields) : add(type, type, fields)]);
    assert.ok(contract.accepts(`fields.${type}`, (await scene.get(type)).fields), type);
    assert.ok(!contract.accepts(`fields.${type}`, { visible: "yes" }), type);
  }
});
