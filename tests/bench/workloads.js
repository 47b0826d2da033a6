// The scenes of the benchmark and what changes in each frame, for Diorama and its peer alike.
//
// A workload is {mesh, objects, camera, change}. Every object is {translation, scale, color}, and
// shows the mesh. change(step) gives either {camera} or {object, translation}.
import { bumpySphere, cube, sphere } from "./meshes.js";

export const STAGE = {
  width: 1280,
  height: 720,
  fov: 45,
  background: [0.1, 0.12, 0.16],
  ambient: [0.25, 0.25, 0.25],
  specular: [0.3, 0.3, 0.3],
  shininess: 32,
  towardLight: [0.4, 0.8, 0.6],
};

const TURN_PER_STEP = 0.02;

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
  return { translation, scale, color: triple(() => random(0.2, 1)) };
}

// The points of a grid that is centred on the origin.
function grid(counts, pitch) {
  const [xs, ys, zs] = counts.map((count) =>
    Array.from({ length: count }, (_, i) => (i - (count - 1) / 2) * pitch),
  );
  return xs.flatMap((x) => ys.flatMap((y) => zs.map((z) => [x, y, z])));
}

function following(cameraAt) {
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
  return { mesh: sphere(32, 17), objects, ...ORBIT };
}

function parts(random) {
  const ball = (place) => object(random, place, Array(3).fill(random(0.6, 0.95)));
  return { mesh: sphere(16, 9), objects: grid([25, 16, 25], 2).map(ball), ...ORBIT };
}

export function city(random, side = 316) {
  const objects = grid([side, 1, side], 10).map(([x, , z]) => {
    const height = random(4, 20);
    return object(random, [x, height / 2, z], [7, height, 7]);
  });
  return { mesh: cube(), objects, ...STREET };
}

function scan(random) {
  const objects = [object(random, [0, 0, 0], [28, 28, 28])];
  return { mesh: bumpySphere(1000, 1001, random), objects, ...ORBIT };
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

export const WORKLOADS = { small, parts, city, scan, edit };
