// Every glTF file of Debian's assimp-testmodels, against what its own JSON says.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";

import { assertClose } from "../support/harness.js";
import { filesOf } from "../support/model-files.js";
import { assertRefused, importModel } from "./import-support.js";

const FOLDER = "/usr/share/assimp/models";

// The faults that these were made to have.
const REFUSALS = {
  "BoxTextured-glTF-techniqueWebGL/BoxTextured.gltf": ["unsupported", /KHR_technique_webgl/],
  "IndexOutOfRange/AllIndicesOutOfRange.gltf": ["invalid", /index 65535 is out of range/],
  "IndexOutOfRange/IndexOutOfRange.gltf": ["invalid", /index 255 is out of range/],
  "MissingBin/BoxTextured.gltf": ["invalid", /'BoxTextured0.bin' is not among the supplied files/],
  "RecursiveNodes/RecursiveNodes.gltf": ["invalid", /cycle/],
  "SchemaFailures/sceneWrongType.gltf": ["invalid", /scene must be an index/],
  "TestNoRootNode/NoScene.gltf": ["invalid", /scenes\[0\] does not exist/],
  "wrongTypes/badArray.gltf": ["invalid", /primitives must be a list/],
  "wrongTypes/badExtension.gltf": ["invalid", /KHR_texture_transform must be an object/],
  "wrongTypes/badNumber.gltf": ["invalid", /materials\[0\]: index is missing/],
  "wrongTypes/badObject.gltf": ["invalid", /pbrMetallicRoughness must be an object/],
  "wrongTypes/badUint.gltf": ["invalid", /materials\[0\]: index must be an index/],
};
const WARNINGS = {
  "BoxTextured-glTF-pbrSpecularGlossiness/BoxTextured.gltf": /KHR_materials_pbrSpecularGlossiness/,
  "ClearCoat-glTF/ClearCoatTest.gltf": /clearcoatRoughnessTexture/,
  "IncorrectVertexArrays/Cube.gltf": /no whole segment or triangle/,
  "TestNoRootNode/SceneWithoutNodes.gltf": /no geometry/,
  "issue_3269/texcoord_crash.gltf": /no TEXCOORD_0/,
};
const ALL_INFINITE = "BoxWithInfinites-glTF-Binary/BoxWithInfinites.glb";

const modelsIn = (folder) => readdirSync(join(FOLDER, folder), { recursive: true }).filter((name) => /\.gl(tf|b)$/.test(name));

// The points, segments and triangles of the default scene, by section 3.7.2.1 of the specification.
function countElements(bytes) {
  const json = JSON.parse(bytes.toString("latin1", 0, 4) === "glTF" ? bytes.subarray(20, 20 + bytes.readUInt32LE(12)) : bytes);
  const totals = [0, 0, 0];
  const visit = (index) => {
    const { mesh, children = [] } = json.nodes[index];
    for (const { mode = 4, indices, attributes } of json.meshes[mesh]?.primitives ?? []) {
      const n = json.accessors[indices ?? attributes.POSITION].count;
      totals[[0, 1, 1, 1, 2, 2, 2][mode]] += Math.floor([n, n / 2, n, n - 1, n / 3, n - 2, n - 2][mode]);
    }
    children.forEach(visit);
  };
  json.scenes[json.scene ?? 0].nodes?.forEach(visit);
  return totals;
}

test("each glTF 2.0 sample imports whole, or is refused for the fault that it has", async (t) => {
  const names = modelsIn("glTF2");
  assert.deepEqual(Object.keys({ ...REFUSALS, ...WARNINGS }).filter((name) => !names.includes(name)), []);
  for (const name of names) {
    await t.test(name, async (t) => {
      const files = filesOf(join(FOLDER, "glTF2", name));
      if (REFUSALS[name]) return assertRefused(t, files, ...REFUSALS[name]);
      const { stats, warnings } = await importModel(t, files, { listNodes: false });
      const expected = name === ALL_INFINITE ? [0, 0, 0] : countElements(files[basename(name)]);
      assert.deepEqual([stats.points, stats.lines, stats.triangles], expected);
      const unexplained = warnings.filter((warning) => !/animation|morph|skin/.test(warning));
      assert.match(unexplained.join("; "), name === ALL_INFINITE ? /not numbers/ : (WARNINGS[name] ?? /^$/));
    });
  }
});

test("the engine compressed with Draco has the shape of the plain one", async (t) => {
  const measure = async (name) => (await importModel(t, filesOf(join(FOLDER, "glTF2", name)), { listNodes: false })).stats;
  const plain = await measure("2CylinderEngine-glTF-Binary/2CylinderEngine.glb");
  const compressed = await measure("draco/2CylinderEngine.gltf");
  assertClose(compressed.bounds, plain.bounds, (plain.bounds[1][0] - plain.bounds[0][0]) / 1000);
  assertClose(compressed.area, plain.area, plain.area / 100);
});

test("each glTF 1.0 sample is refused by name", async (t) => {
  assert.ok(modelsIn("glTF").length > 0);
  for (const name of modelsIn("glTF")) {
    await assertRefused(t, filesOf(join(FOLDER, "glTF", name)), "unsupported", /this is glTF 1\.0/);
  }
});
