// The scenes of the benchmark and what changes in each frame, for Diorama and its peer alike.
//
// A workload is {meshes, objects, camera, change}. An object is {mesh, color}, `mesh` being an index,
// with a `translation`, a `scale` and perhaps a `rotation`, or else a `matrix`. It may have
// `cull: "none"`. change(step) gives either {camera} or {object, translation}.
import { cross, unit } from "../support/projection.js";
import { assortedParts, bumpySphere, cube, heightField, scannedSurface, sphere } from "./meshes.js";

export const STAGE = {
  width: 1280,
  height: 720,
  fov: 45,
  background: [0.1, 0.12, 0.16],
  ambient: [0.25, 0.25, 0.25],
  specular: [0.3, 0.3, 0.3],
  shininess: 32,
  pointSize: 2,
  towardLight: [0.4, 0.8, 0.6],
};

export const TURN_PER_STEP = 0.02;

// The Park-Miller generator, as a function that gives a number between two others.
export function seededRandom(seed) {
  let state = seed;
  return (low, high) => {
    state = (state * 48271) % 0x7fffffff;
    return low + (state / 0x7fffffff) * (high - low);
  };
}

const triple = (make) => [make(), make(), make()];

function object(random, translation, scale) {
  return { mesh: 0, translation, scale, color: triple(() => random(0.2, 1)) };
}

// The points of a grid that is centred on the origin.
function grid(counts, pitch) {
  const [xs, ys, zs] = counts.map((count) =>
    Array.from({ length: count }, (_, i) => (i - (count - 1) / 2) * pitch),
  );
  return xs.flatMap((x) => ys.flatMap((y) => zs.map((z) => [x, y, z])));
}

export function following(cameraAt) {
  return { camera: cameraAt(0), change: (step) => ({ camera: cameraAt(step) }) };
}

const ORBIT = following((step) => {
  const angle = step * TURN_PER_STEP;
  return { position: [85 * Math.sin(angle), 30, 85 * Math.cos(angle)], target: [0, 0, 0] };
});

// With an even number of blocks a side, a street runs along the Z axis.
const STREET = following((step) => {
  const heading = 0.3 + step * TURN_PER_STEP;
  return { position: [0, 16, -step], target: [Math.sin(heading), 16, -step - Math.cos(heading)] };
});

function small(random) {
  const place = () => triple(() => random(-20, 20));
  const objects = Array.from({ length: 20 }, () => object(random, place(), [6, 6, 6]));
  return { meshes: [sphere(32, 17)], objects, ...ORBIT };
}

function parts(random) {
  const ball = (place) => object(random, place, Array(3).fill(random(0.6, 0.95)));
  return { meshes: [sphere(16, 9)], objects: grid([25, 16, 25], 2).map(ball), ...ORBIT };
}

export function city(random, side = 316) {
  const objects = grid([side, 1, side], 10).map(([x, , z]) => {
    const height = random(4, 20);
    return object(random, [x, height / 2, z], [7, height, 7]);
  });
  return { meshes: [cube()], objects, ...STREET };
}

export function scan(random, slices = 1000) {
  const objects = [object(random, [0, 0, 0], [28, 28, 28])];
  return { meshes: [bumpySphere(slices, slices + 1, random)], objects, ...ORBIT };
}

// The sphere in the middle of the side that faces the camera goes round in a circle.
function edit(random) {
  const workload = parts(random);
  const home = [0, 1, 24];
  const index = workload.objects.findIndex(({ translation }) => `${translation}` === `${home}`);
  const change = (step) => {
    const offset = [Math.cos(step / 2), Math.sin(step / 2), 0];
    return { object: index, translation: home.map((value, axis) => value + offset[axis] / 2) };
  };
  return { ...workload, change };
}

// Quaternions

function rotate(quaternion, point) {
  const once = cross(quaternion, point);
  const twice = cross(quaternion, once);
  return point.map((value, axis) => value + 2 * (quaternion[3] * once[axis] + twice[axis]));
}

// Every orientation is as likely as any other.
function anyRotation(random) {
  const share = random(0, 1);
  return [share, 1 - share].flatMap((square) => {
    const angle = random(0, 2 * Math.PI);
    return [Math.sqrt(square) * Math.sin(angle), Math.sqrt(square) * Math.cos(angle)];
  });
}

// 47 degrees, about an axis that is none of the world's.
const OFF_THE_AXES = unit([0.2, 0.35, 0.15, 1]);
const turned = (point) => rotate(OFF_THE_AXES, point);

// Other scenes of the same kinds

function partsMixed(random) {
  const meshes = assortedParts(200, random);
  const objects = grid([25, 16, 25], 2).map((place) => ({
    ...object(random, turned(place), Array(3).fill(random(0.8, 1.2))),
    mesh: Math.floor(random(0, meshes.length)),
    rotation: anyRotation(random),
  }));
  return { meshes, objects, ...ORBIT };
}

function cityTurned(random) {
  const { meshes, objects } = city(random);
  const turn = (box) => ({ ...box, translation: turned(box.translation), rotation: OFF_THE_AXES });
  const cameraAt = (step) => {
    const { position, target } = STREET.change(step).camera;
    return { position: turned(position), target: turned(target), up: turned([0, 1, 0]) };
  };
  return { meshes, objects: objects.map(turn), ...following(cameraAt) };
}

const painted = (size) => ({ mesh: 0, translation: [0, 0, 0], scale: [size, size, size], color: [1, 1, 1] });

// The camera follows the ground round a circle, and looks over the middle towards the far side.
function terrain(random) {
  const [reach, circle, clearance] = [1000, 800, 50];
  const { mesh, heightAt } = heightField(1000, random);
  const cameraAt = (step) => {
    const angle = 0.5 + (step * TURN_PER_STEP) / 4;
    const [x, z] = [circle * Math.sin(angle), circle * Math.cos(angle)];
    const y = reach * heightAt(x / reach, z / reach) + clearance;
    return { position: [x, y, z], target: [0, y - circle / 5, 0] };
  };
  return { meshes: [mesh], objects: [painted(reach)], ...following(cameraAt) };
}

function cloud(random) {
  return { meshes: [scannedSurface(5_000_000, random)], objects: [painted(28)], ...ORBIT };
}

export const CORE = { small, parts, city, scan, edit };
export const VARIANTS = { "parts-mixed": partsMixed, "city-turned": cityTurned, terrain, cloud };
export const WORKLOADS = { ...CORE, ...VARIANTS };

// How many times OpenSceneGraph's speed the project sets out to reach.
export const REQUIRED_RATIOS = { small: 0.9, parts: 2.5, city: 5, scan: 8, edit: 12 };
