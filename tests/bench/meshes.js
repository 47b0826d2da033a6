// Meshes of unit size, as {positions, normals, indices} in typed arrays.

// Each pole is one vertex, so there are 2 * slices * (stacks - 1) triangles, none degenerate.
export function sphere(slices, stacks) {
  const positions = [0, 1, 0];
  for (let stack = 1; stack < stacks; stack++) {
    const down = (Math.PI * stack) / stacks;
    for (let slice = 0; slice < slices; slice++) {
      const around = (2 * Math.PI * slice) / slices;
      const radius = Math.sin(down);
      positions.push(radius * Math.sin(around), Math.cos(down), radius * Math.cos(around));
    }
  }
  const southPole = positions.push(0, -1, 0) / 3 - 1;
  const vertex = (stack, slice) => {
    const onRing = 1 + (stack - 1) * slices + (slice % slices);
    return stack === 0 ? 0 : Math.min(onRing, southPole);
  };

  const indices = [];
  for (let stack = 0; stack < stacks; stack++) {
    for (let slice = 0; slice < slices; slice++) {
      const [topLeft, bottomRight] = [vertex(stack, slice), vertex(stack + 1, slice + 1)];
      if (stack < stacks - 1) {
        indices.push(topLeft, vertex(stack + 1, slice), bottomRight);
      }
      if (stack > 0) {
        indices.push(topLeft, bottomRight, vertex(stack, slice + 1));
      }
    }
  }
  const points = Float32Array.from(positions);
  return { positions: points, normals: points, indices: Uint32Array.from(indices) };
}

// Averages the faces around each vertex, by area.
function smoothNormals(positions, indices) {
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
    const length = Math.hypot(normals[i], normals[i + 1], normals[i + 2]);
    for (let axis = 0; axis < 3; axis++) {
      normals[i + axis] /= length;
    }
  }
  return normals;
}

// The bumps are waves of several lengths that run in random directions.
export function bumpySphere(slices, stacks, random) {
  const waves = [8, 8, 16, 16, 32, 32, 64, 64].map((frequency) => ({
    vector: [random(-1, 1), random(-1, 1), random(-1, 1)].map((part) => part * frequency),
    phase: random(0, 2 * Math.PI),
    height: 0.12 / frequency,
  }));
  const { positions, indices } = sphere(slices, stacks);
  for (let i = 0; i < positions.length; i += 3) {
    const [x, y, z] = positions.subarray(i, i + 3);
    let radius = 1;
    for (const { vector, phase, height } of waves) {
      radius += height * Math.sin(vector[0] * x + vector[1] * y + vector[2] * z + phase);
    }
    positions.set([x * radius, y * radius, z * radius], i);
  }
  return { positions, normals: smoothNormals(positions, indices), indices };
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
  const mesh = { positions: Float32Array.from(positions), indices: Uint32Array.from(indices) };
  return { ...mesh, normals: smoothNormals(mesh.positions, mesh.indices) };
}
