// Meshes of about unit size, as {positions, normals, indices} in typed arrays. Some have `colors`,
// as RGB bytes. A point cloud has only `positions` and `colors`.

const TURN = 2 * Math.PI;

// Each pole is one vertex, so there are 2 * slices * (stacks - 1) triangles, none degenerate.
export function sphere(slices, stacks) {
  const southPole = 1 + slices * (stacks - 1);
  const vertex = (stack, slice) => {
    const onRing = 1 + (stack - 1) * slices + (slice % slices);
    return stack === 0 ? 0 : Math.min(onRing, southPole);
  };
  const positions = new Float32Array(3 * (southPole + 1));
  const indices = new Uint32Array(6 * slices * (stacks - 1));
  const [addVertex, addTriangle] = [positions, indices].map(filler);
  addVertex(0, 1, 0);
  for (let stack = 0; stack < stacks; stack++) {
    const down = (Math.PI * stack) / stacks;
    const [radius, height] = [Math.sin(down), Math.cos(down)];
    for (let slice = 0; slice < slices; slice++) {
      const around = (TURN * slice) / slices;
      const topLeft = vertex(stack, slice);
      const bottomRight = vertex(stack + 1, slice + 1);
      if (stack < stacks - 1) {
        addTriangle(topLeft, vertex(stack + 1, slice), bottomRight);
      }
      if (stack > 0) {
        addVertex(radius * Math.sin(around), height, radius * Math.cos(around));
        addTriangle(topLeft, bottomRight, vertex(stack, slice + 1));
      }
    }
  }
  addVertex(0, -1, 0);
  return { positions, normals: positions, indices };
}

// Gives a function that writes the array's next three numbers.
function filler(array) {
  let at = 0;
  return (a, b, c) => {
    array[at++] = a;
    array[at++] = b;
    array[at++] = c;
  };
}

// Averages the faces around each vertex, by area.
export function smoothNormals(positions, indices) {
  const normals = new Float32Array(positions.length);
  for (let i = 0; i < indices.length; i += 3) {
    const [a, b, c] = [3 * indices[i], 3 * indices[i + 1], 3 * indices[i + 2]];
    const edge = (to, axis) => positions[to + (axis % 3)] - positions[a + (axis % 3)];
    for (let axis = 0; axis < 3; axis++) {
      const cross = edge(b, axis + 1) * edge(c, axis + 2) - edge(b, axis + 2) * edge(c, axis + 1);
      normals[a + axis] += cross;
      normals[b + axis] += cross;
      normals[c + axis] += cross;
    }
  }
  for (let i = 0; i < normals.length; i += 3) {
    const length = Math.sqrt(normals[i] ** 2 + normals[i + 1] ** 2 + normals[i + 2] ** 2) || 1;
    for (let axis = 0; axis < 3; axis++) {
      normals[i + axis] /= length;
    }
  }
  return normals;
}

const withNormals = ({ positions, indices }) => ({ positions, normals: smoothNormals(positions, indices), indices });

// Gives a function of a point: the sum of waves of these frequencies, which run in random directions.
// None is steeper than `slope` along an axis.
function waves(frequencies, slope, random) {
  const parts = frequencies.map((frequency) => ({
    vector: [random(-1, 1), random(-1, 1), random(-1, 1)].map((part) => part * frequency),
    phase: random(0, TURN),
    height: slope / frequency,
  }));
  return (x, y, z) => {
    let sum = 0;
    for (const { vector, phase, height } of parts) {
      sum += height * Math.sin(vector[0] * x + vector[1] * y + vector[2] * z + phase);
    }
    return sum;
  };
}

// Moves each vertex of a sphere to the distance `radiusAt(x, y, z)`.
function reshapedSphere(slices, stacks, radiusAt) {
  const { positions, indices } = sphere(slices, stacks);
  for (let i = 0; i < positions.length; i += 3) {
    const radius = radiusAt(positions[i], positions[i + 1], positions[i + 2]);
    for (let axis = 0; axis < 3; axis++) {
      positions[i + axis] *= radius;
    }
  }
  return withNormals({ positions, indices });
}

const FINE_BUMPS = [8, 8, 16, 16, 32, 32, 64, 64];

export function bumpySphere(slices, stacks, random) {
  const bump = waves(FINE_BUMPS, 0.12, random);
  return reshapedSphere(slices, stacks, (x, y, z) => 1 + bump(x, y, z));
}

// A grid of quads over `pointAt(u, v)`, for u and v from 0 to 1. It faces the side from which u runs
// right and v up. A direction that wraps shares its first vertices with its end.
function sheet(columns, rows, pointAt, { wrapU = false, wrapV = false } = {}) {
  const [across, up] = [columns + (wrapU ? 0 : 1), rows + (wrapV ? 0 : 1)];
  const positions = new Float32Array(3 * across * up);
  const indices = new Uint32Array(6 * columns * rows);
  const [addVertex, addTriangle] = [positions, indices].map(filler);
  const vertex = (column, row) => (row % up) * across + (column % across);
  for (let row = 0; row < up; row++) {
    for (let column = 0; column < across; column++) {
      addVertex(...pointAt(column / columns, row / rows));
      if (row < rows && column < columns) {
        addTriangle(vertex(column, row), vertex(column + 1, row), vertex(column + 1, row + 1));
        addTriangle(vertex(column, row), vertex(column + 1, row + 1), vertex(column, row + 1));
      }
    }
  }
  return { positions, indices };
}

const aroundY = (u, radius, height) => [radius * Math.sin(TURN * u), height, radius * Math.cos(TURN * u)];

// The parts below have about 2 * slices * bands triangles, and random proportions.

// The caps have vertices of their own, so the rims are sharp.
function cylinder(slices, bands, random) {
  const slant = random(0.5, 1.1);
  const [radius, top] = [Math.cos(slant), Math.sin(slant)];
  const side = sheet(slices, bands - 1, (u, v) => aroundY(u, radius, (2 * v - 1) * top), { wrapU: true });
  const [positions, indices] = [[...side.positions], [...side.indices]];
  for (const sign of [1, -1]) {
    const centre = positions.push(0, sign * top, 0) / 3 - 1;
    for (let slice = 0; slice < slices; slice++) {
      positions.push(...aroundY((sign * slice) / slices, radius, sign * top));
      indices.push(centre, centre + 1 + slice, centre + 1 + ((slice + 1) % slices));
    }
  }
  return withNormals({ positions: Float32Array.from(positions), indices: Uint32Array.from(indices) });
}

function torus(slices, bands, random) {
  const tube = random(0.2, 0.4);
  const pointAt = (u, v) => aroundY(u, 1 - tube + tube * Math.cos(TURN * v), tube * Math.sin(TURN * v));
  return withNormals(sheet(slices, bands, pointAt, { wrapU: true, wrapV: true }));
}

function blob(slices, bands, random) {
  const bump = waves([3, 3, 5, 5], 0.25, random);
  return reshapedSphere(slices, bands + 1, (x, y, z) => 0.8 + bump(x, y, z));
}

function roundedBox(slices, bands, random) {
  const [a, b, c] = [random(0.45, 0.75), random(0.45, 0.75), random(0.45, 0.75)];
  return reshapedSphere(slices, bands + 1, (x, y, z) => ((x / a) ** 8 + (y / b) ** 8 + (z / c) ** 8) ** (-1 / 8));
}

// Each has 100 to 1,500 triangles, evenly spread on a logarithmic scale.
export function assortedParts(count, random) {
  const kinds = [cylinder, torus, blob, roundedBox];
  return Array.from({ length: count }, (_, index) => {
    const triangles = 110 * (1450 / 110) ** random(0, 1);
    const slices = Math.round(Math.sqrt(triangles));
    return kinds[index % kinds.length](slices, Math.round(triangles / 2 / slices), random);
  });
}

// Gives a function that writes the colour of a point into `colors`, as their next: broad patches,
// finer mottling, dark bands with sharp edges, and a little noise such as a sensor adds.
function painter(colors, random) {
  const [red, green, blue] = [0, 1, 2].map(() => waves([4, 8, 16, 60], 0.6, random));
  const addColor = filler(colors);
  const bands = waves([7, 11], 1, random);
  return (x, y, z) => {
    const shade = Math.abs(bands(x, y, z)) < 0.015 ? 0.5 : 1;
    const level = (wave) => shade * (150 + 330 * wave(x, y, z)) + random(-4, 4);
    addColor(level(red), level(green), level(blue));
  };
}

// Hills over x and z from -1 to 1, in 2 * cells² triangles. Also gives `heightAt(x, z)`.
export function heightField(cells, random) {
  const hills = waves([6, 9, 14, 22, 35, 55, 90, 140, 220, 350], 0.13, random);
  const heightAt = (x, z) => hills(x, 0, z);
  const colors = new Uint8Array(3 * (cells + 1) ** 2);
  const paint = painter(colors, random);
  const mesh = sheet(cells, cells, (u, v) => {
    const [x, z] = [2 * u - 1, 1 - 2 * v];
    const y = heightAt(x, z);
    paint(4 * x, 16 * y, 4 * z);
    return [x, y, z];
  });
  return { mesh: { ...withNormals(mesh), colors }, heightAt };
}

// Points spread evenly over a bumpy sphere, with some noise, in the order of a scanner that spirals
// down it.
export function scannedSurface(count, random) {
  const bump = waves(FINE_BUMPS, 0.12, random);
  const [positions, colors] = [new Float32Array(3 * count), new Uint8Array(3 * count)];
  const [addPoint, paint] = [filler(positions), painter(colors, random)];
  const spacing = Math.sqrt((2 * TURN) / count);
  for (let point = 0; point < count; point++) {
    const down = Math.acos(1 - (2 * point + 1) / count);
    const around = (TURN * down) / spacing;
    const x = Math.sin(down) * Math.sin(around) + spacing * random(-0.5, 0.5);
    const y = Math.cos(down) + spacing * random(-0.5, 0.5);
    const z = Math.sin(down) * Math.cos(around) + spacing * random(-0.5, 0.5);
    const radius = 1 + bump(x, y, z);
    addPoint(x * radius, y * radius, z * radius);
    paint(x, y, z);
  }
  return { positions, colors };
}

export function cube() {
  const positions = [];
  const indices = [];
  for (let axis = 0; axis < 3; axis++) {
    for (const side of [0.5, -0.5]) {
      const first = positions.length / 3;
      indices.push(...[0, 1, 2, 0, 2, 3].map((corner) => first + corner));
      for (const [u, v] of [[-1, -1], [1, -1], [1, 1], [-1, 1]]) {
        const corner = [side, u * side, v / 2];
        positions.push(...corner.map((_, i) => corner[(i + 3 - axis) % 3]));
      }
    }
  }
  return withNormals({ positions: Float32Array.from(positions), indices: Uint32Array.from(indices) });
}
