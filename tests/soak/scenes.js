// The scenes that last the whole run, and fresh things to put in them.
import { times } from "../support/lists.js";
import { add, set } from "../support/ops.js";
import { Picture } from "../support/picture.js";
import { radianceFile } from "../support/radiance.js";

/** Editors and HTTP callers work at the desks, streams move the stage, and uploads and imports go to the gallery. */
export const DESKS = ["desk-0", "desk-1"];
export const [STAGE, GALLERY, SWATCH] = ["stage", "gallery", "swatch"];
/** Any edit may happen in these. */
export const SANDBOXES = ["sandbox-0", "sandbox-1"];

const BALL = add("ball", "sphere", { slices: 12, stacks: 6 });
const FLOOR = add("floor", "box", { size: [8, 0.1, 8], translation: [0, -1.5, 0] });
const SWING = { node: "ball", field: "translation", times: [0, 1], values: [[0, 0, 0], [0, 1, 0]] };
const CONTENTS = {
  ...Object.fromEntries([...DESKS, ...SANDBOXES].map((name) => [name, [BALL]])),
  [STAGE]: [
    ...[BALL, add("swing", "animation", { tracks: [SWING] })],
    ...times(3, (index) => add(`arm-${index}`, "box")),
    ...times(3, (index) => add(`scan-${index}`, "points", { positions: [0, 0, 0] })),
  ],
  [GALLERY]: [BALL, FLOOR, add("sun", "light", { shadows: true, rotation: { euler: [-60, 20, 0] } })],
  [SWATCH]: [BALL, set("root", { ambient_occlusion: 0 })],
};

async function asAdmin(server, task) {
  const client = await server.connect({ token: server.token });
  await task(client);
  await client.close();
}

export function makeScenes(server) {
  return asAdmin(server, async (client) => {
    for (const [scene, ops] of Object.entries(CONTENTS)) {
      await client.call("scene.create", { scene });
      await client.call("scene.edit", { scene, ops });
    }
  });
}

export function deleteScenes(server) {
  return asAdmin(server, async (client) => {
    for (const { scene } of (await client.call("scene.list")).scenes) await client.call("scene.delete", { scene });
  });
}

export const anyCamera = (r) => ({ position: [r.between(-8, 8), r.between(1, 6), r.between(5, 9)], target: [0, 0, 0] });
export const anySize = (r) => ({ width: 32 + r.below(64), height: 32 + r.below(32) });
export const anySection = (r) => [{ plane: [...r.numbers(3, -1), r.between(0, 0.5)] }];
export const anyBytes = (r, count) => Uint32Array.from({ length: Math.ceil(count / 4) }, () => r.below(2 ** 32));

export function anyTexture(r) {
  const [width, height] = [16 + r.below(80), 16 + r.below(80)];
  return new Picture(width, height, Buffer.from(anyBytes(r, 4 * width * height).buffer)).png();
}

export const anyEnvironment = (r) => radianceFile(16, 8, () => r.numbers(3, 0.1, 2));

/** A rough square of `side` by `side` vertices. */
export function anyTerrain(r, side) {
  const uvs = times(side * side, (index) => [(index % side) / side, Math.floor(index / side) / side]);
  const cell = (index) => [0, side, 1, 1, side, side + 1].map((step) => index + Math.floor(index / (side - 1)) + step);
  return {
    positions: Float32Array.from(uvs.flatMap(([u, v]) => [2 * u, r.between(0, 0.2 / side), 2 * v])),
    uvs: Float32Array.from(uvs.flat()),
    indices: Uint32Array.from(times((side - 1) ** 2, cell).flat()),
  };
}
