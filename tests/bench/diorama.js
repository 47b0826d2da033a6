// Diorama's side of the benchmark, as any WebSocket client would drive it.
import { readFileSync, readdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { add, set } from "../support/ops.js";
import { statusOf } from "../support/processes.js";
import { unit } from "../support/projection.js";
import { Scene } from "../support/scene.js";
import { Server } from "../support/server.js";
import { STAGE } from "./workloads.js";

// Longer than the server waits before it starts to build detail.
const QUIET_MS = 300;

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
export const megabytes = (server, measure) => (statusOf(server, measure) * 1024) / 1e6;

// The time that all its threads have run for, which Linux counts in hundredths of a second.
export function processorSeconds(server) {
  const [user, system] = procFile(server, "stat").split(") ").at(-1).split(" ").slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}

// On a busy machine a thread of low priority can wait long for a core, and so use no time.
function hasRunnableThread(server) {
  return readdirSync(`/proc/${server.process.pid}/task`).some((thread) => {
    try {
      return /\) [RD] /.test(procFile(server, `task/${thread}/stat`));
    } catch {
      return true; // it has just ended
    }
  });
}

// Waits until the server uses no processor time: its background work is then done. Gives the time at
// which it was last seen working, as performance.now() counts.
export async function untilIdle(server) {
  let [used, busyAt] = [processorSeconds(server), performance.now()];
  while (performance.now() - busyAt < QUIET_MS) {
    await sleep(20);
    const usedNow = processorSeconds(server);
    if (usedNow !== used || hasRunnableThread(server)) {
      [used, busyAt] = [usedNow, performance.now()];
    }
  }
  return busyAt;
}

// The quaternion that turns +Z to the direction.
const turnFromZ = ([x, y, z]) => unit([-y, x, 0, Math.hypot(x, y, z) + z]);

// The background, the light, and the group "objects", whose appearance all that is drawn inherits.
export function stageOps() {
  const { background, ambient, specular, shininess, pointSize, towardLight } = STAGE;
  return [
    set("root", { background, ambient_light: ambient }),
    add("sun", "light", { kind: "directional", rotation: turnFromZ(towardLight) }),
    add("objects", "group", { shading: "phong", specular, shininess, cull: "back", point_size: pointSize }),
  ];
}

const ARRAY_TYPES = { Float32Array: "f32", Uint32Array: "u32", Uint8Array: "u8" };

// Gives the fields that name each mesh's arrays.
async function upload(scene, meshes) {
  const fields = meshes.map(() => ({}));
  for (const [index, mesh] of meshes.entries()) {
    for (const [field, array] of Object.entries(mesh)) {
      fields[index][field] = { asset: await scene.put(array), type: ARRAY_TYPES[array.constructor.name] };
    }
  }
  return fields;
}

// Uploads the meshes, and adds every object as a node of its own, by default in one edit. `ms` is the
// time spent in those calls, less what this process takes to encode an edit before it sends any of it.
// A workload with a `load(scene)` of its own is loaded by that.
export async function loadScene(client, name, { meshes, objects, load }, opsAnEdit = Infinity) {
  const scene = new Scene(client, name);
  await scene.call("scene.create");
  if (load) {
    return { scene, ms: (await timed(() => load(scene))).ms };
  }
  const uploads = await timed(() => upload(scene, meshes));
  const addObject = ({ mesh, ...fields }, index) => {
    const type = meshes[mesh].indices ? "mesh" : "points";
    return add(objectId(index), type, { ...uploads.result[mesh], ...fields }, { parent: "objects" });
  };
  const ops = [...stageOps(), ...objects.map(addObject)];
  let { ms } = uploads;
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
    const viewer = Object.assign(new Viewer(), { scene, view });
    await viewer.#until(() => true);
    viewer.rev = viewer.latest.rev;
    return viewer;
  }

  // Gives the milliseconds from sending the change to holding the frame that shows it.
  async show(change) {
    const isCurrent = ({ rev, tag }) => rev >= this.rev && (tag ?? 0) >= this.#tag;
    const { ms } = await timed(() => Promise.all([this.#send(change), this.#until(isCurrent)]));
    if (this.latest.settled) {
      throw new Error("a change was not followed by a moving frame");
    }
    return ms;
  }

  // Takes in the frames that have come, without waiting.
  hasSettled() {
    for (const frame of this.view.take()) {
      this.view.ack(frame);
      this.frames.push(frame);
      this.latest = frame;
    }
    return this.latest.settled;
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
