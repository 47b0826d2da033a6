// Colour, depth and ids as NumPy arrays: Diorama through its Python client, beside VTK in process.
// dataset_side.py has the two programs' input and output.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

import { PNG } from "pngjs";

import { MODELS_FOLDER } from "../support/model-files.js";
import { processorSeconds, untilIdle, withServer } from "./diorama.js";
import { percentile } from "./measure.js";
import { figure, table } from "./report.js";
import { STAGE } from "./workloads.js";

const MODEL = "gltf/frc6328_manta_assembly.glb";
const REQUIRED_RATIO = 1.5;
const TURNS = 5;
const DATASET_STAGE = {
  width: 640,
  height: 480,
  fov: STAGE.fov,
  background: STAGE.background,
  samples: [1, 4],
  // The file makes every part a bare metal, which is nearly black under lamps alone.
  metallic: 0,
  // VTK's PBR has no ambient light, so a second light fills the shade.
  lights: [
    { toward: STAGE.towardLight, intensity: 1 },
    { toward: [-0.6, 0.2, -0.7], intensity: 0.5 },
  ],
};

// Each camera is far round from the last, as a data set's are, so no picture helps with the next.
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
// In radii of the sphere round the model's bounds. From here it about fills the picture's height.
const DISTANCE = 2.2;
const SAME_DEPTH_WITHIN = 1e-3;
const LEAST_AGREEMENT = 0.99;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

class Side {
  // Gives the side, with the members of its greeting.
  static async start(python, script, stage) {
    const env = { ...process.env, PYTHONPATH: here("../../protocol/python"), PYTHONDONTWRITEBYTECODE: "1" };
    const child = spawn(python, [here(script), JSON.stringify(stage)], { env, stdio: ["pipe", "pipe", "inherit"] });
    await once(child, "spawn");
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    const side = Object.assign(new Side(), { script, process: child, lines });
    return Object.assign(side, await side.#reply());
  }

  async #reply() {
    const { value, done } = await this.lines.next();
    if (done) {
      throw new Error(`${this.script} ended early`);
    }
    return JSON.parse(value);
  }

  // Gives the pictures that it made in a second.
  async draw(turn) {
    this.process.stdin.write(`${JSON.stringify(turn)}\n`);
    return (1000 * turn.cameras.length) / (await this.#reply()).ms;
  }

  // Gives one picture's arrays, and leaves its colour in PREFIX.png.
  async arrays(camera, samples, prefix) {
    await this.draw({ cameras: [camera], samples, keep: prefix });
    const take = (name) => {
      const { buffer } = new Uint8Array(readFileSync(`${prefix}.${name}`));
      rmSync(`${prefix}.${name}`);
      return buffer;
    };
    const data = Buffer.from(take("color")).map((level, index) => (index % 4 === 3 ? 255 : level));
    writeFileSync(`${prefix}.png`, PNG.sync.write({ width: DATASET_STAGE.width, height: DATASET_STAGE.height, data }));
    return { depth: new Float32Array(take("depth")), id: new Uint32Array(take("id")) };
  }
}

function orbit([low, high]) {
  const target = low.map((value, axis) => (value + high[axis]) / 2);
  const radius = Math.hypot(...low.map((value, axis) => value - target[axis]));
  const cameraAt = (step) => {
    const [turn, rise] = [step * GOLDEN_ANGLE, 0.4 + 0.4 * Math.sin(step)];
    const back = [Math.sin(turn) * Math.cos(rise), Math.sin(rise), Math.cos(turn) * Math.cos(rise)];
    return { position: target.map((value, axis) => value + DISTANCE * radius * back[axis]), target };
  };
  return { cameraAt, near: (DISTANCE - 1) * radius, far: (DISTANCE + 1) * radius };
}

// The sides number the parts differently, so they are paired one to one, the largest overlap first.
function pixelsInPairedParts(a, b) {
  const overlaps = new Map();
  a.forEach((id, pixel) => {
    if (id && b[pixel]) overlaps.set(`${id} ${b[pixel]}`, 1 + (overlaps.get(`${id} ${b[pixel]}`) ?? 0));
  });
  const [takenInA, takenInB] = [new Set(), new Set()];
  let paired = 0;
  for (const [pair, pixels] of [...overlaps].sort(([, x], [, y]) => y - x)) {
    const [inA, inB] = pair.split(" ");
    if (takenInA.has(inA) || takenInB.has(inB)) continue;
    takenInA.add(inA);
    takenInB.add(inB);
    paired += pixels;
  }
  return paired;
}

// As shares of the pixels that either side drew on.
function agreement(a, b) {
  const drawn = a.id.filter((id, pixel) => id || b.id[pixel]).length;
  const sameDepth = a.depth.filter((depth, pixel) => Math.abs(b.depth[pixel] / depth - 1) < SAME_DEPTH_WITHIN).length;
  return { depth: sameDepth / drawn, masks: pixelsInPairedParts(a.id, b.id) / drawn };
}

async function race(server, diorama, vtk, cameraAt, samples, options) {
  const turnOf = (number) => ({
    samples,
    cameras: Array.from({ length: options.frames }, (_, step) => cameraAt(number * options.frames + step)),
  });
  const row = { samples, batched: [], alone: [], peer: [], agreements: [], serverMs: [], clientMs: [] };
  // The first turn compiles the shaders, and is not counted.
  for (const side of vtk ? [diorama, vtk] : [diorama]) await side.draw(turnOf(0));
  for (let number = 1; number <= TURNS; number++) {
    await untilIdle(server);
    const [serverBefore, clientBefore] = [server, diorama].map(processorSeconds);
    row.batched.push(await diorama.draw(turnOf(number)));
    row.serverMs.push((1000 * (processorSeconds(server) - serverBefore)) / options.frames);
    row.clientMs.push((1000 * (processorSeconds(diorama) - clientBefore)) / options.frames);
    row.alone.push(await diorama.draw({ ...turnOf(TURNS + number), alone: true }));
    if (!vtk) continue;
    await untilIdle(server);
    row.peer.push(await vtk.draw(turnOf(number)));
    const arraysOf = (side, name) => side.arrays(cameraAt(number), samples, join(options.pictures, `dataset-${samples}-${name}`));
    row.agreements.push(agreement(await arraysOf(diorama, "Diorama"), await arraysOf(vtk, "VTK")));
  }
  return row;
}

const worst = ({ agreements }, kind) => Math.min(...agreements.map((each) => each[kind]));

export function measureDataset(options) {
  return withServer(options.diorama, async (server) => {
    const stage = { ...DATASET_STAGE, model: join(MODELS_FOLDER, MODEL), url: server.url };
    let diorama, vtk;
    try {
      diorama = await Side.start(options.python, "dataset_diorama.py", stage);
      const { cameraAt, ...planes } = orbit(diorama.bounds);
      vtk = options["vtk-python"] && (await Side.start(options["vtk-python"], "dataset_vtk.py", { ...stage, ...planes }));
      if (vtk && vtk.renderer !== diorama.renderer) {
        throw new Error(`Diorama draws on ${diorama.renderer}, but VTK on ${vtk.renderer}`);
      }
      const rows = [];
      for (const samples of stage.samples) {
        const row = await race(server, diorama, vtk, cameraAt, samples, options);
        const differing = ["depth", "masks"].filter((kind) => !(worst(row, kind) >= LEAST_AGREEMENT));
        const faults = differing.map((kind) => `with ${samples} samples, VTK differs in its ${kind}`);
        rows.push({ name: "dataset", ...row, pictures: { faults } });
      }
      return rows;
    } finally {
      for (const side of [diorama, vtk].filter(Boolean)) side.process.kill();
    }
  });
}

export function reportDataset(rows) {
  const median = (values) => percentile(values, 50);
  const rate = (kind) => (row) => `${figure(median(row[kind]))} (${[1, 100].map((rank) => figure(percentile(row[kind], rank))).join(" to ")})`;
  const peerColumns = {
    VTK: rate("peer"),
    "Times VTK's speed": ({ batched, peer }) => (median(batched) / median(peer)).toFixed(2),
    Required: () => REQUIRED_RATIO,
    "Same depth / masks": (row) => ["depth", "masks"].map((kind) => `${(100 * worst(row, kind)).toFixed(2)}%`).join(" / "),
  };
  return table(rows, {
    "Colour, depth and ids, in images a second": ({ samples }) => (samples === 1 ? "no antialiasing" : `${samples} samples`),
    Diorama: rate("batched"),
    ...(rows[0].peer.length > 0 && peerColumns),
    "Diorama, one at a time": rate("alone"),
    "Processor ms an image: server / client": ({ serverMs, clientMs }) => [serverMs, clientMs].map((ms) => figure(median(ms))).join(" / "),
  });
}
