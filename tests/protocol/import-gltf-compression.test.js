// Compressed glTF, made with the encoders that Draco and meshoptimizer publish.
import { test } from "node:test";

import draco3d from "draco3d";
import { MeshoptEncoder } from "meshoptimizer";

import { assertClose } from "../support/harness.js";
import { BLUE, GREEN, Gltf, RED, SQUARE, SQUARE_BOUNDS, SQUARE_INDICES, WHITE } from "./import-fixtures.js";
import { bytesOf, quarters } from "./import-fixtures.js";
import { assertRefused, assertWarnings, importModel } from "./import-support.js";

const DRACO = "KHR_draco_mesh_compression";
const MESHOPT = "EXT_meshopt_compression";
const UPRIGHT = [0, 1, 1, 1, 1, 0, 0, 0];
const MIRRORED = [1, 1, 0, 1, 0, 0, 1, 0];
const LEANING = [0.36, -0.48, 0.8];
const everyVertex = (values) => Array(4).fill(values).flat();

const draco = await draco3d.createEncoderModule();
await MeshoptEncoder.ready;

const DRACO_KINDS = { POSITION: draco.POSITION, NORMAL: draco.NORMAL, COLOR: draco.COLOR, TEXCOORD: draco.TEX_COORD };
const DRACO_ADDERS = { Float32Array: "AddFloatAttribute", Uint8Array: "AddUInt8Attribute", Uint16Array: "AddUInt16Attribute" };

// The accessor stays, but its data is elsewhere.
const hollowAccessor = (gltf, type, values, extra) => gltf.accessor(type, values, { ...extra, bufferView: undefined });

// `attributes` maps names to [type, typed array, more of the accessor]. With no indices, it is a point cloud.
function dracoPrimitive(gltf, attributes, indices, method = draco.MESH_EDGEBREAKER_ENCODING) {
  const [builder, geometry] = indices ? [new draco.MeshBuilder(), new draco.Mesh()] : [new draco.PointCloudBuilder(), new draco.PointCloud()];
  const [primitive, ids] = [{ attributes: {}, mode: indices ? 4 : 0 }, {}];
  if (indices) {
    builder.AddFacesToMesh(geometry, indices.length / 3, Uint32Array.from(indices));
    primitive.indices = hollowAccessor(gltf, "SCALAR", Uint16Array.from(indices));
  }
  for (const [name, [type, values, extra]] of Object.entries(attributes)) {
    const [kind, width] = [DRACO_KINDS[name.split("_")[0]] ?? draco.GENERIC, Number(type.at(-1))];
    ids[name] = builder[DRACO_ADDERS[values.constructor.name]](geometry, kind, values.length / width, width, values);
    primitive.attributes[name] = hollowAccessor(gltf, type, values, extra);
  }
  const [encoder, output] = [new draco.Encoder(), new draco.DracoInt8Array()];
  Object.values(DRACO_KINDS).forEach((kind) => encoder.SetAttributeQuantization(kind, 14));
  encoder.SetEncodingMethod(method);
  const length = indices ? encoder.EncodeMeshToDracoBuffer(geometry, output) : encoder.EncodePointCloudToDracoBuffer(geometry, true, output);
  const bufferView = gltf.view(Int8Array.from({ length }, (_, i) => output.GetValue(i)));
  gltf.json.extensionsUsed = gltf.json.extensionsRequired = [DRACO];
  return { ...primitive, extensions: { [DRACO]: { bufferView, attributes: ids } } };
}

const floats = (type, values) => [type, Float32Array.from(values)];
const dracoSquare = (gltf, attributes, method) =>
  dracoPrimitive(gltf, { POSITION: floats("VEC3", SQUARE), ...attributes }, SQUARE_INDICES, method);
const normalAt = async (model) => (await model.scene.raycast([0.5, 0.25, 9], [0, 0, -1])).normal;

test("Draco gives positions, normals, both UV sets and colours, by either method", async (t) => {
  for (const [method, texCoord, colors] of [
    [draco.MESH_EDGEBREAKER_ENCODING, 0, [RED, GREEN, [0, 0, 0], [255, 255, 0]]],
    [draco.MESH_SEQUENTIAL_ENCODING, 1, [GREEN, RED, [255, 255, 0], [0, 0, 0]]],
  ]) {
    const gltf = new Gltf();
    const attributes = {
      TEXCOORD_1: floats("VEC2", MIRRORED),
      TEXCOORD_0: ["VEC2", Uint16Array.from(UPRIGHT, (value) => value * 65535), { normalized: true }],
      NORMAL: floats("VEC3", everyVertex(LEANING)),
      COLOR_0: ["VEC4", Uint8Array.from(everyVertex([255, 255, 0, 255])), { normalized: true }],
    };
    const material = gltf.unlit({ baseColorTexture: { index: gltf.texture(quarters()), texCoord } });
    const model = await importModel(t, gltf.show({ ...dracoSquare(gltf, attributes, method), material }).files);
    assertClose([model.stats.triangles, model.stats.bounds], [2, SQUARE_BOUNDS], 1e-3);
    assertClose(await normalAt(model), LEANING, 1e-3);
    await model.assertQuarters(colors);
    assertWarnings(model, []);
  }
});

test("Draco's own counts hold, and each primitive has its own data though they share accessors", async (t) => {
  const gltf = new Gltf();
  // The encoder joins these six vertices into four.
  const soup = (z) => SQUARE_INDICES.flatMap((i) => [SQUARE[3 * i], SQUARE[3 * i + 1], z]);
  const [low, high] = [0, 2].map((z) => dracoPrimitive(gltf, { POSITION: floats("VEC3", soup(z)) }, [0, 1, 2, 3, 4, 5]));
  gltf.show(low).show({ ...low, extensions: high.extensions, mode: 5 });
  const { stats } = await importModel(t, gltf.files);
  assertClose([stats.triangles, stats.area, stats.bounds], [4, 2, [[0, 0, 0], [1, 1, 2]]], 1e-3);
});

test("a Draco primitive may be a point cloud, be skinned, or have plain attributes too", async (t) => {
  const cloud = new Gltf();
  const { stats } = await importModel(t, cloud.show(dracoPrimitive(cloud, { POSITION: floats("VEC3", SQUARE) })).files);
  assertClose([stats.points, stats.bounds], [4, SQUARE_BOUNDS], 1e-3);

  const gltf = new Gltf();
  const skin = gltf.add("skins", { joints: [0, 4, 8].map((z) => gltf.root({ translation: [0, 0, z] })) });
  const primitive = dracoSquare(gltf, {
    JOINTS_0: ["VEC4", Uint8Array.from(everyVertex([2, 1, 0, 0]))],
    WEIGHTS_0: floats("VEC4", everyVertex([0.25, 0.75, 0, 0])),
  });
  primitive.attributes.NORMAL = gltf.accessor("VEC3", everyVertex(LEANING));
  const model = await importModel(t, gltf.show(primitive, { skin }).files);
  assertClose([model.stats.bounds, await normalAt(model)], [[[0, 0, 5], [1, 1, 5]], LEANING], 1e-3);
});

test("faulty Draco data is refused with the place of the fault", async (t) => {
  const extensionOf = (json) => json.meshes[0].primitives[0].extensions[DRACO];
  for (const [damage, message] of [
    [(json) => (json.bufferViews.at(-1).byteLength -= 20), /bufferViews\[2\]: its Draco data is damaged/],
    [(json) => (json.bufferViews.at(-1).byteLength = 0), /Draco data is damaged/],
    [(json) => (extensionOf(json).bufferView = 0), /bufferViews\[0\]: its Draco data is damaged/],
    [(json) => delete extensionOf(json).bufferView, /meshes\[0\]: bufferView is missing/],
    [(json) => (extensionOf(json).attributes.POSITION = 7), /accessors\[1\].*no attribute 7.*POSITION/],
    [(json) => (json.accessors[1].type = "VEC4"), /no attribute 0 with 4 numbers/],
  ]) {
    const gltf = new Gltf();
    damage(gltf.show(dracoSquare(gltf)).json);
    await assertRefused(t, gltf.files, "invalid", message);
  }
});

// Its second buffer is the fallback, which has no data unless it is given a `uri`.
class MeshoptGltf extends Gltf {
  fallback = { byteLength: 0, extensions: { [MESHOPT]: { fallback: true } } };

  compressedView(data, byteStride, mode, filter) {
    const { byteLength } = data;
    const count = byteLength / byteStride;
    const index = this.view(MeshoptEncoder.encodeGltfBuffer(bytesOf(data), count, byteStride, mode));
    this.json.bufferViews[index] = {
      ...{ buffer: 1, byteOffset: this.fallback.byteLength, byteLength },
      byteStride: mode === "ATTRIBUTES" ? byteStride : undefined,
      extensions: { [MESHOPT]: { ...this.json.bufferViews[index], byteStride, count, mode, filter } },
    };
    this.fallback.byteLength += byteLength;
    this.json.extensionsUsed = this.json.extensionsRequired = [MESHOPT, "KHR_mesh_quantization"];
    return index;
  }

  attribute(data, stride, filter, accessor) {
    const bufferView = this.compressedView(data, stride, "ATTRIBUTES", filter);
    return this.add("accessors", { bufferView, count: data.byteLength / stride, type: "VEC3", ...accessor });
  }

  indices(data, mode) {
    const [size, count] = [data.BYTES_PER_ELEMENT, data.length];
    const componentType = size === 2 ? 5123 : 5125;
    return this.add("accessors", { bufferView: this.compressedView(data, size, mode), componentType, count, type: "SCALAR" });
  }

  text(uri) {
    const json = JSON.parse(super.text(uri));
    return JSON.stringify({ ...json, buffers: [...json.buffers, this.fallback] });
  }
}

function meshoptSquare(indices = Uint16Array.from(SQUARE_INDICES), mode = "TRIANGLES") {
  const gltf = new MeshoptGltf();
  // Interleaved as gltfpack quantizes: three shorts of position, one of padding, and two of UV.
  const records = [0, 1, 2, 3].flatMap((i) => [...SQUARE.slice(3 * i, 3 * i + 3), 0, ...UPRIGHT.slice(2 * i, 2 * i + 2)]);
  const POSITION = gltf.attribute(Uint16Array.from(records, (value) => value * 4095), 12, undefined, { componentType: 5123 });
  const TEXCOORD_0 = gltf.add("accessors", { ...gltf.json.accessors[POSITION], byteOffset: 8, type: "VEC2", normalized: true });
  const extensions = { KHR_texture_transform: { scale: [65535 / 4095, 65535 / 4095] } };
  const primitive = { attributes: { POSITION, TEXCOORD_0 }, indices: gltf.indices(indices, mode) };
  primitive.material = gltf.unlit({ baseColorTexture: { index: gltf.texture(quarters()), extensions } });
  return gltf.show(primitive, { scale: Array(3).fill(1 / 4095) });
}

test("meshopt gives quantized vertices and either kind of indices, and needs no fallback", async (t) => {
  for (const [type, mode, uri] of [
    [Uint16Array, "TRIANGLES"],
    [Uint32Array, "TRIANGLES", "absent.bin"],
    [Uint16Array, "INDICES"],
    [Uint32Array, "INDICES"],
  ]) {
    const gltf = meshoptSquare(type.from(SQUARE_INDICES), mode);
    gltf.fallback.uri = uri;
    const model = await importModel(t, gltf.files);
    assertClose([model.stats.triangles, model.stats.bounds], [2, SQUARE_BOUNDS]);
    await model.assertQuarters([RED, GREEN, BLUE, WHITE]);
    assertWarnings(model, []);
  }
});

test("meshopt's filters are undone", async (t) => {
  const leaning = Float32Array.from(everyVertex([...LEANING, 0]));
  for (const [filter, normals, componentType, tolerance] of [
    ["OCTAHEDRAL", MeshoptEncoder.encodeFilterOct(leaning, 4, 4, 8), 5120, 0.02],
    ["OCTAHEDRAL", MeshoptEncoder.encodeFilterOct(leaning, 4, 8, 12), 5122, 1e-3],
    ["QUATERNION", MeshoptEncoder.encodeFilterQuat(leaning, 4, 8, 12), 5122, 1e-3],
  ]) {
    const gltf = new MeshoptGltf();
    const positions = MeshoptEncoder.encodeFilterExp(Float32Array.from(SQUARE, (value) => value * 2.5), 4, 12, 15);
    const attributes = {
      POSITION: gltf.attribute(positions, 12, "EXPONENTIAL", { componentType: 5126 }),
      NORMAL: gltf.attribute(normals, normals.length / 4, filter, { componentType, normalized: true }),
    };
    const model = await importModel(t, gltf.show(gltf.square(attributes)).files);
    assertClose(model.stats.bounds, [[0, 0, 0], [2.5, 2.5, 0]]);
    assertClose(await normalAt(model), LEANING, tolerance);
  }
});

test("faulty meshopt data is refused with the place of the fault", async (t) => {
  for (const [view, changes, message] of [
    [0, { byteLength: 20 }, /bufferViews\[0\]: its meshopt data is damaged/],
    [0, { count: 2 ** 39 }, /damaged/],
    [0, { count: 0 }, /damaged/],
    [0, { byteOffset: 1e6 }, /bufferViews\[0\]: it ends at byte/],
    [0, { byteStride: 6 }, /no mode 'ATTRIBUTES' for 4 elements of 6 bytes/],
    [0, { byteStride: 260 }, /no mode/],
    [0, { filter: "OCTAHEDRAL" }, /no filter 'OCTAHEDRAL' for elements of 12 bytes/],
    [0, { filter: "COLOR" }, /no filter 'COLOR'/],
    [1, { count: 5 }, /bufferViews\[1\]: meshopt has no mode 'TRIANGLES' for 5/],
    [1, { mode: "INDICES" }, /damaged/],
  ]) {
    const gltf = meshoptSquare();
    Object.assign(gltf.json.bufferViews[view].extensions[MESHOPT], changes);
    await assertRefused(t, gltf.files, "invalid", message);
  }
});
