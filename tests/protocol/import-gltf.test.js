import assert from "node:assert/strict";
import { test } from "node:test";

import { assertClose } from "../support/harness.js";
import { BLACK, BLUE, GREEN, Gltf, RED, SQUARE, SQUARE_BOUNDS, WHITE } from "./import-fixtures.js";
import { png, quarters, squareGltf, uint32 } from "./import-fixtures.js";
import { assertNumbers, assertWarnings, importModel } from "./import-support.js";
import { toSrgb } from "./render-support.js";

const QUARTER_TURN_Z = [0, 0, Math.SQRT1_2, Math.SQRT1_2];
const translation = (x, y, z) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1];

function texturedSquare(image, { sampler, use, material } = {}) {
  const gltf = new Gltf();
  const baseColorTexture = { index: gltf.texture(image, sampler), ...use };
  return gltf.show(gltf.square({}, { material: gltf.unlit({ baseColorTexture }, material) }));
}

test("GLB, data URIs and separate files give the same model", async (t) => {
  const gltf = squareGltf();
  for (const files of [
    gltf.files,
    { "a.gltf": gltf.text() },
    { "a.gltf": gltf.text("my%20data.bin"), "my data.bin": gltf.binary },
    { "a.gltf": gltf.text("100%25.bin"), "100%25.bin": gltf.binary },
    { "A.GLTF": `\uFEFF${gltf.text().replaceAll("\n", "\r\n")}` },
    { "renamed.gltf": gltf.glb() },
  ]) {
    const model = await importModel(t, files);
    assert.equal(model.stats.triangles, 2);
    assertClose(model.stats.bounds, SQUARE_BOUNDS);
    assertWarnings(model, []);
  }
});

test("nodes keep their order, names and transforms, and share their meshes", async (t) => {
  const gltf = new Gltf();
  const mesh = gltf.add("meshes", { name: "tile", primitives: [gltf.square()] });
  const children = [
    gltf.add("nodes", { name: "turned ❤", mesh, rotation: QUARTER_TURN_Z, scale: [2, 3, 1] }),
    gltf.add("nodes", { name: "moved", mesh, matrix: translation(0, 0, 5) }),
  ];
  gltf.root({ name: "top", children, translation: [10, 0, 0] });
  const model = await importModel(t, gltf.files);

  const outline = model.nodes.map(({ id, type, fields, parents }) => [id, type, fields.name, parents]);
  assert.deepEqual(outline, [
    ["model/1", "group", "top", ["model"]],
    ["model/2", "group", "turned ❤", ["model/1"]],
    ["model/3", "mesh", "tile", ["model/2", "model/4"]],
    ["model/4", "group", "moved", ["model/1"]],
  ]);
  assert.equal(model.stats.triangles, 4);
  assertClose(model.stats.bounds, [[7, 0, 0], [11, 2, 5]]);
});

test("only the default scene is imported", async (t) => {
  const gltf = squareGltf();
  const other = gltf.add("nodes", { mesh: 0, translation: [0, 0, 4] });
  gltf.json.scene = gltf.add("scenes", { nodes: [other] });
  const model = await importModel(t, gltf.files);
  assertClose(model.stats.bounds, [[0, 0, 4], [1, 1, 4]]);
  assertWarnings(model, [/only scenes\[1\]/]);
});

test("a hierarchy may be as deep as the scene allows, and a deeper one is refused", async (t) => {
  const chain = (depth) => {
    const gltf = new Gltf();
    let top = { mesh: gltf.add("meshes", { primitives: [gltf.square()] }) };
    for (let i = 0; i < depth; i++) {
      top = { children: [gltf.add("nodes", top)], translation: [0, 0, 1] };
    }
    gltf.root(top);
    return gltf.files;
  };
  const model = await importModel(t, chain(2000), { listNodes: false });
  assertClose(model.stats.bounds, [[0, 0, 2000], [1, 1, 2000]]);
  await assert.rejects(importModel(t, chain(50000)), { kind: "limit" });
});

test("strips and fans cover their area, facing the front", async (t) => {
  const zigzag = [0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0];
  for (const [mode, positions, indices] of [
    [5, zigzag],
    [5, SQUARE, [0, 1, 3, 2]],
    [6, SQUARE],
    [6, SQUARE, [1, 2, 3, 0]],
    [4, [...SQUARE, 9, 9, 9], [0, 1, 2, 0, 2, 3]],
  ]) {
    const gltf = new Gltf();
    gltf.show({
      mode,
      attributes: { POSITION: gltf.accessor("VEC3", positions) },
      indices: indices && gltf.accessor("SCALAR", Uint8Array.from(indices)),
      material: gltf.unlit({}),
    });
    const model = await importModel(t, gltf.files);
    assert.equal(model.stats.triangles, 2);
    assertClose(model.stats.bounds, SQUARE_BOUNDS);
    await model.assertColors([[0.5, 0.1, WHITE], [0.9, 0.5, WHITE], [0.5, 0.9, WHITE], [0.1, 0.5, WHITE]]);
  }
});

test("lines, loops, strips and points join the right vertices", async (t) => {
  for (const [mode, segments] of [
    [1],
    [2, [0, 1, 1, 2, 2, 3, 3, 0]],
    [3, [0, 1, 1, 2, 2, 3]],
  ]) {
    const gltf = new Gltf();
    const attributes = { POSITION: gltf.accessor("VEC3", SQUARE) };
    const model = await importModel(t, gltf.show({ mode, attributes }).files);
    const { type, fields } = model.named("shape");
    assert.equal(type, "lines");
    assertNumbers(fields.positions, SQUARE);
    if (mode === 1) {
      assert.equal(fields.indices, undefined);
    } else {
      assertNumbers(fields.indices, segments);
    }
  }
  const gltf = new Gltf();
  const indices = gltf.accessor("SCALAR", Uint32Array.of(3, 1));
  const model = await importModel(t, gltf.show(gltf.square({}, { mode: 0, indices })).files);
  assert.equal(model.named("shape").type, "points");
  assertNumbers(model.named("shape").fields.positions, [0, 1, 0, 1, 0, 0]);
});

test("interleaved, quantized accessors are unpacked", async (t) => {
  const gltf = new Gltf();
  gltf.json.extensionsRequired = gltf.json.extensionsUsed = ["KHR_mesh_quantization"];
  const filler = 1234;
  const records = Int16Array.of(filler, -32768, 0, 0, filler, 32767, 0, 0, filler, 0, 32767, 0);
  const bufferView = gltf.view(records, { byteStride: 8 });
  const layout = { bufferView, byteOffset: 2, componentType: 5122, count: 3, type: "VEC3" };
  const POSITION = gltf.add("accessors", { ...layout, normalized: true });
  const model = await importModel(t, gltf.show({ attributes: { POSITION } }).files);
  assert.deepEqual(model.stats.bounds, [[-1, 0, 0], [1, 1, 0]]);
  assertWarnings(model, []);
});

test("a sparse accessor replaces values, of a buffer view or of zeros", async (t) => {
  for (const [base, expected] of [
    [{}, [0, 0, 0, 1, 0, 0, 4, 5, 6, 0, 1, 0]],
    [{ bufferView: undefined }, [0, 0, 0, 0, 0, 0, 4, 5, 6, 0, 0, 0]],
  ]) {
    const gltf = new Gltf();
    const sparse = {
      count: 1,
      indices: { bufferView: gltf.view(Uint8Array.of(2)), componentType: 5121 },
      values: { bufferView: gltf.view(Float32Array.of(4, 5, 6)) },
    };
    const POSITION = gltf.accessor("VEC3", SQUARE, { sparse, ...base });
    const model = await importModel(t, gltf.show(gltf.square({ POSITION })).files);
    assertNumbers(model.named("shape").fields.positions, expected);
  }
});

test("morphs start with the node's weights, else the mesh's", async (t) => {
  const gltf = new Gltf();
  const targets = [{ POSITION: gltf.accessor("VEC3", [0, 0, 4, 0, 0, 4, 0, 0, 4, 0, 0, 4]) }];
  gltf.show(gltf.square({}, { targets }), {}, { weights: [0.25] });
  gltf.root({ mesh: 0, weights: [0.75] });
  const model = await importModel(t, gltf.files);
  assertClose(model.stats.bounds, [[0, 0, 1], [1, 1, 3]]);
  assertWarnings(model, []);
});

test("a skin places its mesh by the joints alone", async (t) => {
  const gltf = new Gltf();
  const elbow = gltf.add("nodes", { translation: [0, 0, 8] });
  const shoulder = gltf.root({ translation: [3, 0, 0], children: [elbow] });
  const bindings = gltf.accessor("MAT4", [...translation(-1, 0, 0), ...translation(-1, 0, -4)]);
  const skin = gltf.add("skins", { joints: [shoulder, elbow], inverseBindMatrices: bindings });
  const everyVertex = (values) => Array(4).fill(values).flat();
  const primitive = gltf.square({
    JOINTS_0: gltf.accessor("VEC4", Uint8Array.from(everyVertex([0, 1, 0, 0]))),
    WEIGHTS_0: gltf.accessor("VEC4", everyVertex([0.75, 0.25, 0, 0])),
  });
  gltf.show(primitive, { skin, translation: [50, 60, 70], rotation: QUARTER_TURN_Z });
  const model = await importModel(t, gltf.files);
  assertClose(model.stats.bounds, [[2, 0, 1], [3, 1, 1]]);
  assertWarnings(model, []);
});

test("a material becomes appearance fields", async (t) => {
  const gltf = new Gltf();
  const sampler = { magFilter: 9728, minFilter: 9729, wrapS: 33071, wrapT: 33648 };
  const index = gltf.texture(quarters(), sampler);
  const material = gltf.add("materials", {
    name: "paint",
    pbrMetallicRoughness: {
      baseColorFactor: [0.5, 0, 1, 0.25],
      roughnessFactor: 0.125,
      metallicRoughnessTexture: { index },
    },
    normalTexture: { index, scale: 2 },
    occlusionTexture: { index, strength: 0.5 },
    emissiveTexture: { index },
    emissiveFactor: [0, 0.25, 0],
    extensions: { KHR_materials_emissive_strength: { emissiveStrength: 4 } },
    alphaMode: "MASK",
    alphaCutoff: 0.125,
    doubleSided: true,
  });
  const model = await importModel(t, gltf.show(gltf.square({}, { material })).files);
  const { fields } = model.named("shape");
  assertClose([fields.color, fields.emissive], [[toSrgb(0.5), 0, 1], [0, toSrgb(0.25), 0]]);
  const { asset } = fields.emissive_texture;
  const texture = { asset, filter: "nearest", mipmaps: false, wrap_u: "clamp", wrap_v: "mirror" };
  const expected = {
    meta: { material: "paint" },
    metallic: 1,
    roughness: 0.125,
    opacity: 0.25,
    alpha_mode: "mask",
    alpha_cutoff: 0.125,
    emissive_strength: 4,
    cull: undefined,
    crease_angle: 0,
    metallic_roughness_texture: texture,
    normal_texture: { ...texture, strength: 2 },
    occlusion_texture: { ...texture, strength: 0.5 },
  };
  for (const [name, value] of Object.entries(expected)) {
    assert.deepEqual(fields[name], value, name);
  }
});

test("the default material is white, rough, metal and single-sided", async (t) => {
  const { fields } = (await importModel(t, squareGltf().files)).named("shape");
  assert.deepEqual([fields.color, fields.metallic, fields.roughness], [[1, 1, 1], 1, 1]);
  assert.equal(fields.cull, "back");
});

test("colour factors and vertex colours are linear, and multiply", async (t) => {
  const gltf = new Gltf();
  const colors = Uint8Array.from(Array(4).fill([51, 255, 255, 255]).flat());
  const COLOR_0 = gltf.accessor("VEC4", colors, { normalized: true });
  const material = gltf.unlit({ baseColorFactor: [0.5, 0.5, 1, 0.1] });
  const model = await importModel(t, gltf.show(gltf.square({ COLOR_0 }, { material })).files);
  await model.assertColors([[0.5, 0.25, [255 * toSrgb(0.2 * 0.5), 255 * toSrgb(0.5), 255]]]);
});

test("textures show upright, from a buffer view, a data URI or a file", async (t) => {
  for (const [image, files] of [
    [quarters()],
    [`data:image/png;base64,${quarters().toString("base64")}`],
    ["maps/caf%C3%A9.png", { "café.png": quarters() }],
  ]) {
    const model = await importModel(t, { ...texturedSquare(image).files, ...files });
    await model.assertQuarters([RED, GREEN, BLUE, WHITE]);
    assertWarnings(model, []);
  }
});

// A lossless WebP of one pixel, by RFC 9649. Each of its five prefix codes has a single symbol.
function webpPixel([red, green, blue]) {
  const oneSymbol = (symbol) => [[1, 1], [0, 1], [1, 1], [symbol, 8]];
  const header = [[0x2f, 8], [0, 28 + 1 + 3], [0, 3]];
  const fields = [...header, ...[green, red, blue, 255, 0].flatMap(oneSymbol)];
  const bits = fields.reduceRight((sum, [value, width]) => (sum << BigInt(width)) | BigInt(value), 0n);
  const data = Buffer.from(bits.toString(16).padStart(32, "0"), "hex").reverse();
  return Buffer.concat([Buffer.from("RIFF"), uint32(12 + data.length), Buffer.from("WEBPVP8L"), uint32(data.length), data]);
}

test("EXT_texture_webp's image comes first, and the other stands in if it is missing", async (t) => {
  for (const [source, files, color, warnings] of [
    [undefined, { "a.webp": webpPixel(GREEN) }, GREEN, []],
    [0, { "a.webp": webpPixel(GREEN) }, GREEN, []],
    [0, {}, RED, [/'a.webp' is not among/]],
  ]) {
    const gltf = texturedSquare(png([[RED]]));
    gltf.json.extensionsUsed = gltf.json.extensionsRequired = ["EXT_texture_webp"];
    gltf.json.textures[0] = { source, extensions: { EXT_texture_webp: { source: gltf.add("images", { uri: "a.webp" }) } } };
    const model = await importModel(t, { ...gltf.files, ...files });
    await model.assertColors([[0.5, 0.25, color]]);
    assertWarnings(model, warnings);
  }
});

test("KHR_texture_transform scales, then rotates, then offsets", async (t) => {
  // By the extension's matrix a quarter turn takes (u, v) to (v, -u).
  for (const [transform, colors] of [
    [{ offset: [0.5, 0] }, [GREEN, RED, WHITE, BLUE]],
    [{ rotation: Math.PI / 2 }, [BLUE, RED, WHITE, GREEN]],
    [{ rotation: Math.PI / 2, scale: [0.5, 1], offset: [0, 0.5] }, [RED, RED, GREEN, GREEN]],
  ]) {
    const use = { extensions: { KHR_texture_transform: transform } };
    const model = await importModel(t, texturedSquare(quarters(), { use }).files);
    await model.assertQuarters(colors);
  }
});

test("a texture's alpha counts only as the alpha mode says", async (t) => {
  const faint = png([[[...RED, 64]]]);
  for (const [alphaMode, color] of [["OPAQUE", RED], ["MASK", BLACK]]) {
    const model = await importModel(t, texturedSquare(faint, { material: { alphaMode } }).files);
    await model.assertColors([[0.5, 0.25, color]]);
  }
});

// The square, whose TEXCOORD_n is [n, n] everywhere, with the textures in `uses`.
function squareWithUvSets(uses) {
  const gltf = new Gltf();
  const index = gltf.texture(quarters());
  const [baseColorTexture, normalTexture, occlusionTexture] = uses.map((use) => ({ index, ...use }));
  const material = gltf.add("materials", { pbrMetallicRoughness: { baseColorTexture }, normalTexture, occlusionTexture });
  const sets = [0, 1, 2].map((n) => [`TEXCOORD_${n}`, gltf.accessor("VEC2", Array(8).fill(n))]);
  return gltf.show(gltf.square(Object.fromEntries(sets), { material })).files;
}

test("a mesh keeps two UV sets: those that its textures use, else the first", async (t) => {
  const overridden = { texCoord: 0, extensions: { KHR_texture_transform: { texCoord: 1 } } };
  for (const [uses, [first, second], chosen, warnings] of [
    [[{}], [0, 1], [0], [/TEXCOORD_2/]],
    [[{ texCoord: 1 }, {}, overridden], [0, 1], [1, 0, 1], [/TEXCOORD_2/]],
    [[{ texCoord: 2 }, {}], [0, 2], [1, 0], [/TEXCOORD_1/]],
    [[{ texCoord: 1 }, { texCoord: 2 }, {}], [2, 1], [1, 0], [/occlusion_texture.*third.*TEXCOORD_0/, /TEXCOORD_0/]],
  ]) {
    const model = await importModel(t, squareWithUvSets(uses));
    const { fields } = model.named("shape");
    assertNumbers(fields.uvs, Array(8).fill(first));
    assertNumbers(fields.uvs2, Array(8).fill(second));
    const textures = [fields.texture, fields.normal_texture, fields.occlusion_texture].filter(Boolean);
    assert.deepEqual(textures.map((texture) => texture.uv_set ?? 0), chosen);
    assertWarnings(model, warnings);
  }
});

test("a texture shows by the second UV set, and is left out of a mesh that lacks it", async (t) => {
  const gltf = texturedSquare(quarters(), { use: { texCoord: 1 } });
  const lacking = await importModel(t, gltf.files);
  await lacking.assertQuarters([WHITE, WHITE, WHITE, WHITE]);
  assertWarnings(lacking, [/no TEXCOORD_1/]);

  gltf.json.meshes[0].primitives[0].attributes.TEXCOORD_1 = gltf.accessor("VEC2", [1, 1, 0, 1, 0, 0, 1, 0]);
  await (await importModel(t, gltf.files)).assertQuarters([GREEN, RED, WHITE, BLUE]);
});

test("the alpha of vertex colours counts only as the alpha mode says", async (t) => {
  // Alpha is x, and the pixels' centres lie at these.
  const [left, right] = [16.5 / 64, 48.5 / 64];
  for (const [material, reds] of [
    [{}, [1, 1]],
    [{ alphaMode: "BLEND" }, [left, right]],
    [{ alphaMode: "MASK" }, [0, 1]],
    [{ alphaMode: "MASK", alphaCutoff: 1.5 }, [0, 0]],
  ]) {
    const gltf = new Gltf();
    const COLOR_0 = gltf.accessor("VEC4", [0, 1, 1, 0].flatMap((alpha) => [1, 0, 0, alpha]));
    const model = await importModel(t, gltf.show(gltf.square({ COLOR_0 }, { material: gltf.unlit({}, material) })).files);
    await model.assertColors([left, right].map((x, i) => [x, 0.25, [255 * reds[i], 0, 0]]));
    assertWarnings(model, []);
  }
});

test("a glow above 1 keeps its hue, and lines show their colour plus their glow", async (t) => {
  const gltf = new Gltf();
  const material = gltf.add("materials", {
    pbrMetallicRoughness: { baseColorFactor: [0, 0.125, 0.5, 1] },
    emissiveFactor: [4, 1, 0],
    extensions: { KHR_materials_emissive_strength: { emissiveStrength: 0.125 } },
  });
  gltf.show(gltf.square({}, { material })).show(gltf.square({}, { material, mode: 1 }), {}, { name: "wire" });
  const model = await importModel(t, gltf.files);
  const { emissive, emissive_strength } = model.named("shape").fields;
  assertClose([emissive, emissive_strength], [[1, toSrgb(0.25), 0], 0.5]);
  assertClose(model.named("wire").fields.color, [0.5, 0.25, 0.5].map(toSrgb));
});

test("cameras and lights go under their node, in the scene's units", async (t) => {
  const gltf = squareGltf();
  const perspective = { yfov: Math.PI / 3, znear: 0.5, zfar: 50 };
  const orthographic = { xmag: 9, ymag: 3, znear: 0, zfar: 20 };
  gltf.json.cameras = [
    { name: "wide", type: "perspective", perspective },
    { name: "plan", type: "orthographic", orthographic },
  ];
  const spot = { innerConeAngle: Math.PI / 18, outerConeAngle: Math.PI / 6 };
  const lights = [
    { name: "sun", type: "directional", intensity: Math.PI },
    { name: "lamp", type: "spot", intensity: 10 * Math.PI, range: 7, color: [1, 0.5, 0], spot },
  ];
  gltf.json.extensions = { KHR_lights_punctual: { lights } };
  for (const i of [0, 1]) {
    gltf.root({ name: `rig ${i}`, camera: i, extensions: { KHR_lights_punctual: { light: i } } });
  }
  const model = await importModel(t, gltf.files);
  const [wide, plan, sun, lamp] = ["wide", "plan", "sun", "lamp"].map((n) => model.named(n).fields);
  assertClose([wide.fov, wide.near, wide.far, plan.height, plan.far], [60, 0.5, 50, 6, 20]);
  assert.deepEqual([plan.projection, sun.kind, lamp.kind], ["orthographic", "directional", "spot"]);
  assertClose([sun.intensity, lamp.intensity, lamp.range], [1, 10, 7]);
  assertClose([lamp.inner_angle, lamp.outer_angle, lamp.color], [10, 30, [1, toSrgb(0.5), 0]]);
  assert.deepEqual(model.named("lamp").parents, [model.named("rig 1").id]);
});

test("what is not carried over is named once", async (t) => {
  const gltf = new Gltf();
  gltf.json.extensionsUsed = ["KHR_materials_iridescence", "KHR_materials_transmission"];
  gltf.json.animations = [{}, {}];
  for (let i = 0; i < 2; i++) {
    const extensions = { KHR_materials_transmission: { transmissionFactor: 1 } };
    const material = gltf.add("materials", { alphaMode: "BLEND", extensions });
    const COLOR_1 = gltf.accessor("VEC4", Array(16).fill(0.5));
    gltf.show(gltf.square({ COLOR_1 }, { material }));
  }
  const model = await importModel(t, gltf.files);
  assertWarnings(model, [/KHR_materials_iridescence/, /rough glass/, /COLOR_1/, /animations/]);
  assert.equal(model.named("shape").fields.transmission, 1);
});

test("a texture that is missing, damaged or of another kind is a warning", async (t) => {
  for (const [bytes, warning] of [
    [undefined, /'wood.png' is not among the supplied files/],
    [quarters().subarray(0, 50), /'wood.png'.*damaged/],
    ["GIF89a", /'wood.png'.*not a PNG or JPEG/],
  ]) {
    const files = { ...texturedSquare("wood.png").files, ...(bytes && { "wood.png": bytes }) };
    const model = await importModel(t, files);
    await model.assertColors([[0.5, 0.25, WHITE]]);
    assertWarnings(model, [warning]);
  }
});
