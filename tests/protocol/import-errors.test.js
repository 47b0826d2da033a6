import assert from "node:assert/strict";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

import { newFolder } from "../support/server.js";
import { binaryPly, binaryStl, quarters, squareGltf, textPly, textStl } from "./import-fixtures.js";
import { assertRefused, assertWarnings, importModel } from "./import-support.js";

// The square's accessors are its positions, its UVs and its indices, each with its own view.
const GLTF_FAULTS = [
  [(json) => delete json.asset, /asset.version/],
  [(json) => (json.nodes[0].mesh = 3), /nodes\[0\]: meshes\[3\] does not exist/],
  [(json) => (json.nodes[0].mesh = -1), /nodes\[0\]: mesh must be an index/],
  [(json) => (json.nodes[0].children = ["0"]), /nodes\[0\]: a list of nodes must hold indices/],
  [(json) => (json.scenes[0].nodes = [0.4]), /scenes\[0\]: a list of nodes must hold indices/],
  [(json) => (json.nodes[0].scale = [1, 2]), /nodes\[0\]: scale must be 3 numbers/],
  [(json) => (json.nodes[0].rotation = [0, 0, 0, 0]), /nodes\[0\]: rotation/],
  [(json) => (json.nodes[0].children = [0]), /cycle/],
  [(json) => json.nodes.push({ children: [2] }, { children: [1] }), /cycle/],
  [(json) => json.nodes.push({ children: [0] }, { children: [0] }), /two parents/],
  [(json) => (json.scene = 1), /scenes\[1\] does not exist/],
  [(json) => (json.meshes[0].primitives[0].mode = 7), /meshes\[0\].*mode 7/],
  [(json) => (json.meshes[0].primitives[0].material = 0), /materials\[0\] does not exist/],
  [(json) => (json.accessors[0].count = 3), /accessors\[2\]: the index 3 is out of range/],
  [(json) => (json.accessors[0].count = 2 ** 39), /accessors\[0\]: it ends at byte/],
  [(json) => (json.accessors[0].byteOffset = 4), /accessors\[0\]: it ends at byte 52/],
  [(json) => (json.accessors[0].type = "VEC2"), /accessors\[0\]: type 'VEC2'/],
  [(json) => (json.accessors[1].count = 2), /accessors\[1\]: it has 2 elements, and needs 4/],
  [(json) => (json.accessors[2].componentType = 5126), /accessors\[2\]: componentType 5126/],
  [(json) => (json.bufferViews[0].byteStride = 4), /bufferViews\[0\]: byteStride/],
  [(json) => (json.bufferViews[0].byteOffset = 1000), /bufferViews\[0\]: it ends at byte/],
  [
    (json) => {
      const indices = { bufferView: 0, byteOffset: 12, componentType: 5125 };
      json.accessors[0].sparse = { count: 1, indices, values: { bufferView: 0 } };
    },
    /accessors\[0\]: the sparse index \d+ is out of range/,
  ],
];

test("a faulty glTF is refused with the place of the fault", async (t) => {
  for (const [damage, message] of GLTF_FAULTS) {
    const gltf = squareGltf();
    damage(gltf.json);
    await assertRefused(t, gltf.files, "invalid", message);
  }
});

test("a glTF that needs what is not supported is refused by name", async (t) => {
  for (const name of ["KHR_texture_basisu", "ACME_magic"]) {
    const gltf = squareGltf();
    gltf.json.extensionsRequired = ["KHR_materials_unlit", name];
    await assertRefused(t, gltf.files, "unsupported", new RegExp(`: ${name}$`));
  }
  await assertRefused(t, { "a.gltf": '{"asset":{"version":"1.0"}}' }, "unsupported", /glTF 1\.0/);
});

test("a glTF needs all of its buffer", async (t) => {
  const gltf = squareGltf();
  const files = { "a.gltf": gltf.text("a.bin") };
  await assertRefused(t, files, "invalid", /'a.bin' is not among the supplied files/);
  const short = { ...files, "a.bin": gltf.binary.subarray(0, 60) };
  await assertRefused(t, short, "invalid", /a.bin is cut short/);
});

test("a file that is cut short anywhere is refused", async (t) => {
  const text = (whole, spare) => Buffer.from(whole.slice(0, -spare));
  for (const [name, whole, message] of [
    ["a.glb", squareGltf().glb(), /cut short/],
    ["a.gltf", Buffer.from(squareGltf().text()), /not JSON/],
    ["a.stl", binaryStl("solid square"), /cut short/],
    ["a.stl", text(textStl("square"), "id square\n".length), /cut short/],
    ["a.ply", binaryPly("little"), /cut short/],
    ["a.ply", text(textPly(), "\n".length), /cut short/],
  ]) {
    const step = Math.ceil(whole.length / 12);
    for (let size = whole.length - 1; size > 5; size -= step) {
      await assertRefused(t, { [name]: whole.subarray(0, size) }, "invalid", message);
    }
  }
});

test("an empty file, or one of another kind, is refused in every format", async (t) => {
  for (const format of ["gltf", "glb", "obj", "stl", "ply", "fbx", "dae", "3mf", "3ds"]) {
    const name = `a.${format}`;
    await assertRefused(t, { [name]: "" }, "invalid", /the file is empty/);
    await assertRefused(t, { [name]: "version https://git-lfs\noid 0\n" }, "invalid", /Git LFS/);
    for (const bytes of ["<html>Not found</html>\n", quarters()]) {
      const namesTheFormat = new RegExp(`^${name}: .*(glTF|OBJ|STL|PLY|FBX|COLLADA|3MF|3DS)`);
      await assertRefused(t, { [name]: bytes }, "invalid", namesTheFormat);
    }
  }
});

test("a faulty OBJ, STL or PLY is refused with the place of the fault", async (t) => {
  const vertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
  for (const [name, text, message] of [
    ["a.obj", `${vertices}f 1 2 4\nf 1 2 3\n`, /line 4: the index 4 is out of range/],
    ["a.obj", `${vertices}f 0 1 2\n`, /line 4: '0'/],
    ["a.obj", `${vertices}f 1 2`, /line 4: .*cut short/],
    ["a.obj", `v 1 oops 3\n${vertices}f 1 2 3\n`, /line 1: 'v' needs 3 numbers/],
    ["a.stl", textStl("a").replace("vertex 1 0 0\n", ""), /line 7: a facet needs three/],
    ["a.stl", textStl("a").replace("vertex 1 0 0", "vertex 1 0"), /line 5: a vertex needs three/],
    ["a.stl", "solid a\nendsolid a\n", /no STL triangles/],
    ["a.ply", textPly({ faces: ["3 0 1 4"] }), /face 1 of 1: the index 4 is out of range/],
    ["a.ply", textPly({ vertices: ["7"] }), /vertex 1 of 4: line 11 has more values/],
    ["a.ply", textPly({ vertex: ["float nx"] }), /vertex 1 of 4: line 12 has fewer values/],
    ["a.ply", textPly().replace("float y", "real y"), /line 6: .*'real'/],
    ["a.ply", textPly({ faces: [] }).replace("vertex 4", "vertex 4000000000"), /cut short/],
  ]) {
    await assertRefused(t, { [name]: text }, "invalid", message);
  }
});

test("a model cannot reach a file that was not supplied", async (t) => {
  const folder = newFolder();
  const gltf = squareGltf();
  const [mtl, image, buffer] = ["a.mtl", "a.png", "a.bin"].map((name) => join(folder, name));
  await writeFile(mtl, "newmtl paint\nKd 1 0 0\n");
  await writeFile(image, quarters());
  await writeFile(buffer, gltf.binary);

  for (const uri of [buffer, pathToFileURL(buffer).href, "../".repeat(20) + buffer]) {
    await assertRefused(t, { "a.gltf": gltf.text(uri) }, "invalid", /not among the supplied files/);
  }
  const obj = `mtllib ${mtl}\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n`;
  for (const files of [{}, { "a.mtl": `newmtl paint\nmap_Kd ${image}\n` }]) {
    const model = await importModel(t, { "a.obj": obj, ...files });
    const { color, texture } = model.nodes[0].fields;
    assert.deepEqual([color, texture], [undefined, undefined]);
    assertWarnings(model, [/not among the supplied files/]);
  }
});
