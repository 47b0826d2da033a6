// Real models as workloads: the files with the most triangles in the folder DIORAMA_MODELS, whose
// expected.json maps each path to its `triangles`.
//
// Diorama imports the file. The peers read no glTF, so they get the imported meshes, matrices, base
// colours and sidedness, read back from a server. The imported shapes are then stripped to the same:
// opaque, untextured and Phong-shaded, under the stage's light.
import { basename, join } from "node:path";

import { MODELS_FOLDER, expectedFigures, filesOf } from "../support/model-files.js";
import { remove, set } from "../support/ops.js";
import { dot } from "../support/projection.js";
import { Scene } from "../support/scene.js";
import { stageOps, withServer } from "./diorama.js";
import { smoothNormals } from "./meshes.js";
import { STAGE, TURN_PER_STEP, following } from "./workloads.js";

// Models are scaled to this diagonal, which suits the peers' fixed near and far planes.
const DIAGONAL = 100;
const ELEVATION = 0.34;
// Thirty steps pass the model's front halfway.
const FIRST_ANGLE = -0.3;

// What a stripped shape keeps of its own fields.
const KEPT = ["name", "meta", "positions", "indices", "normals", "color", "cull"];
const JSON_START = 12;
const TYPED_ARRAYS = { f32: Float32Array, u32: Uint32Array };

function pathOfRank(rank) {
  const expected = expectedFigures();
  const paths = Object.keys(expected).filter((path) => /\.(gltf|glb|obj|stl|ply)$/i.test(path));
  paths.sort((a, b) => (expected[b].triangles ?? 0) - (expected[a].triangles ?? 0));
  if (rank >= paths.length) {
    throw new Error(`${MODELS_FOLDER} has only ${paths.length} models`);
  }
  return join(MODELS_FOLDER, paths[rank]);
}

// Uploads the model with the files beside it that it might need, and imports it onto the stage.
async function importModel(scene, path, scale) {
  const files = {};
  for (const [name, bytes] of Object.entries(filesOf(path))) files[name] = await scene.put(bytes);
  await scene.edit(stageOps());
  await scene.call("scene.import", { files, id: "model", parent: "objects", scale });
}

// Gives a function from an array field to its numbers. docs/storage.md has the format of the file.
function arraysOf(file) {
  const jsonEnd = JSON_START + file.readUInt32LE(JSON_START - 4);
  const { assets } = JSON.parse(file.subarray(JSON_START, jsonEnd));
  return ({ asset, type, offset, count }) => {
    const start = jsonEnd + assets.find((each) => each.asset === asset).offset + offset;
    const bytes = file.subarray(start, start + count * TYPED_ARRAYS[type].BYTES_PER_ELEMENT);
    return new TYPED_ARRAYS[type](new Uint8Array(bytes).buffer);
  };
}

function readMesh(fields, numbersOf) {
  if (fields.face_sizes) {
    throw new Error("the model has polygons, but the peers draw only triangles");
  }
  const read = (field) => fields[field] && numbersOf(fields[field]);
  const positions = read("positions");
  const indices = read("indices") ?? Uint32Array.from({ length: positions.length / 3 }, (_, i) => i);
  return { positions, indices, normals: read("normals") ?? smoothNormals(positions, indices) };
}

// Gives the model's meshes, its objects, and the ops that strip it. Equal meshes are listed once.
async function readBack(scene) {
  const numbersOf = arraysOf(await scene.export());
  const visitsOf = async (type) =>
    (await scene.call("scene.traverse", { from: "model", match: { type }, include: ["world"] })).visits;
  const [meshes, objects, indexOf] = [[], [], new Map()];
  const strip = (await visitsOf("light")).map(({ id }) => remove(id, { missing_ok: true }));
  for (const { id, world } of await visitsOf("mesh")) {
    const { fields } = await scene.get(id);
    const key = JSON.stringify([fields.positions, fields.indices, fields.normals]);
    if (!indexOf.has(key)) {
      indexOf.set(key, meshes.push(readMesh(fields, numbersOf)) - 1);
    }
    const { color = [1, 1, 1], cull = "none" } = fields;
    objects.push({ mesh: indexOf.get(key), matrix: world, color, cull });
    const dropped = Object.keys(fields).filter((field) => !KEPT.includes(field));
    strip.push(set(id, { ...Object.fromEntries(dropped.map((field) => [field, null])), color, cull }));
  }
  return { meshes, objects, strip };
}

function axesAt(angle) {
  const [sin, cos, rise, run] = [Math.sin(angle), Math.cos(angle), Math.sin(ELEVATION), Math.cos(ELEVATION)];
  return { right: [cos, 0, -sin], up: [-sin * rise, run, -cos * rise], back: [sin * run, rise, cos * run] };
}

// The least distance from `target` at which a camera at this angle sees every vertex.
function fillingDistance({ meshes, objects }, target, angle) {
  const { right, up, back } = axesAt(angle);
  const tall = Math.tan((STAGE.fov * Math.PI) / 360);
  const wide = (tall * STAGE.width) / STAGE.height;
  let distance = 0;
  for (const { mesh, matrix: m } of objects) {
    const { positions: p } = meshes[mesh];
    for (let i = 0; i < p.length; i += 3) {
      const point = target.map((from, k) => m[k] * p[i] + m[4 + k] * p[i + 1] + m[8 + k] * p[i + 2] + m[12 + k] - from);
      const needed = Math.max(Math.abs(dot(point, right)) / wide, Math.abs(dot(point, up)) / tall);
      distance = Math.max(distance, needed + dot(point, back));
    }
  }
  return distance;
}

function orbit(model, [low, high]) {
  const target = low.map((value, axis) => (value + high[axis]) / 2);
  const distance = fillingDistance(model, target, 0);
  return following((step) => {
    const { back } = axesAt(FIRST_ANGLE + step * TURN_PER_STEP);
    return { position: target.map((value, axis) => value + distance * back[axis]), target };
  });
}

// `rank` is 0 for the largest file. With `materials` the model stays as it was imported, and has no peer.
export function modelWorkload(rank, materials, options) {
  const path = pathOfRank(rank);
  return withServer(options.diorama, async (_, client) => {
    const scene = new Scene(client, "model");
    await scene.call("scene.create");
    await importModel(scene, path, 1);
    const [low, high] = (await scene.stats()).bounds;
    const scale = DIAGONAL / Math.hypot(...low.map((value, axis) => high[axis] - value));
    await scene.edit([set("model", { scale })]);
    const { bounds, triangles } = await scene.stats();
    const { strip, ...model } = await readBack(scene);
    const readTriangles = model.objects.reduce((sum, { mesh }) => sum + model.meshes[mesh].indices.length / 3, 0);
    if (readTriangles !== triangles) {
      throw new Error(`${path} has ${triangles} triangles, but ${readTriangles} were read back`);
    }
    const load = async (measured) => {
      await importModel(measured, path, scale);
      await measured.edit(materials ? [set("objects", { shading: null, specular: null, cull: null })] : strip);
    };
    const name = basename(path) + (materials ? "+materials" : "");
    return { name, load, ...orbit(model, bounds), ...(!materials && model) };
  });
}
