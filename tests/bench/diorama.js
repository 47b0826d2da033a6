// Diorama's side of the benchmark, as any WebSocket client would drive it.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { add, set } from "../support/ops.js";
import { Scene } from "../support/scene.js";
import { Server } from "../support/server.js";
import { STAGE } from "./workloads.js";

const QUIET_MS = 100;

export const objectId = (index) => `object-${index}`;

export async function timed(action) {
  const start = performance.now();
  const result = await action();
  return { result, ms: performance.now() - start };
}

// Gives `use` a client of a new server, so that no measurement inherits another's caches or memory.
export async function withServer(binary, use) {
  const server = await Server.start([], { binary, validate: false });
  try {
    return await use(server, await server.connect());
  } finally {
    await server.stop();
  }
}

const procFile = (server, name) => readFileSync(`/proc/${server.process.pid}/${name}`, "utf8");

// `measure` is VmRSS for the resident memory, or VmHWM for its peak.
export function megabytes(server, measure) {
  const [, kibibytes] = new RegExp(`^${measure}:\\s*(\\d+) kB`, "m").exec(procFile(server, "status"));
  return (Number(kibibytes) * 1024) / 1e6;
}

// The time that all its threads have run for, which Linux counts in hundredths of a second.
export function processorSeconds(server) {
  const [user, system] = procFile(server, "stat").split(") ").at(-1).split(" ").slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}

// Waits until the server uses no processor time: its background work is then done.
export async function untilIdle(server) {
  for (let before; before !== processorSeconds(server); await sleep(QUIET_MS)) {
    before = processorSeconds(server);
  }
}

// The quaternion that turns +Z to the direction.
function turnFromZ([x, y, z]) {
  const halfway = [-y, x, 0, Math.hypot(x, y, z) + z];
  return halfway.map((part) => part / Math.hypot(...halfway));
}

// Uploads the mesh, and adds every object as a node of its own, by default in one edit. `ms` is the
// time spent in those calls, less what this process takes to encode an edit before it sends any of it.
export async function loadScene(client, name, { mesh, objects }, opsAnEdit = Infinity) {
  const scene = new Scene(client, name);
  await scene.call("scene.create");
  const arrays = {};
  const upload = await timed(async () => {
    for (const [field, array] of Object.entries(mesh)) {
      const type = array instanceof Float32Array ? "f32" : "u32";
      arrays[field] = { asset: await scene.put(array), type };
    }
  });
  const { background, ambient, specular, shininess, towardLight } = STAGE;
  const ops = [
    set("root", { background, ambient_light: ambient }),
    add("sun", "light", { kind: "directional", rotation: turnFromZ(towardLight) }),
    add("objects", "group", { shading: "phong", specular, shininess, cull: "back" }),
    ...objects.map((object, index) =>
      add(objectId(index), "mesh", { ...arrays, ...object }, { parent: "objects" }),
    ),
  ];
  let { ms } = upload;
  for (let first = 0; first < ops.length; first += opsAnEdit) {
    const reply = scene.edit(ops.slice(first, first + opsAnEdit));
    ms += (await timed(() => reply)).ms;
  }
  return { scene, ms };
}

export function viewSettings(camera) {
  return { width: STAGE.width, height: STAGE.height, camera: { ...camera, fov: STAGE.fov } };
}

export const moveOp = ({ object, translation }) => set(objectId(object), { translation });

// A view that takes a workload's changes one at a time.
export class Viewer {
  #tag = 0;
  frames = [];

  // Resolves once the first frame has come.
  static async open(scene, camera, codec) {
    const settings = { ...viewSettings(camera), codecs: [codec], adaptive: false };
    const view = await scene.openView(settings);
    const viewer = Object.assign(new Viewer(), { scene, view, codec });
    await viewer.#until(() => true);
    viewer.rev = viewer.latest.rev;
    return viewer;
  }

  // Gives the milliseconds from sending the change to holding the frame that shows it.
  async show(change) {
    const isCurrent = ({ rev, tag }) => rev >= this.rev && (tag ?? 0) >= this.#tag;
    const { ms } = await timed(() => Promise.all([this.#send(change), this.#until(isCurrent)]));
    const { settled, width, parts } = this.latest;
    if (settled || width !== STAGE.width || parts.some(({ codec }) => codec !== this.codec)) {
      throw new Error(`a change was not followed by a moving, full-sized ${this.codec} frame`);
    }
    return ms;
  }

  async untilSettled() {
    if (!this.latest.settled) {
      await this.#until((frame) => frame.settled);
    }
  }

  #send(change) {
    if (change.camera) {
      return this.view.update({ camera: viewSettings(change.camera).camera, tag: ++this.#tag });
    }
    this.rev++;
    return this.scene.edit([moveOp(change)]);
  }

  async #until(matches) {
    this.latest = await this.view.frame((frame) => {
      this.frames.push(frame);
      return matches(frame);
    });
  }
}
