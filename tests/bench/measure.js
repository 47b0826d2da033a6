// The two kinds of measurement: a workload's frames beside the peers', and the cost of a large scene.
import { join } from "node:path";

import { Viewer, loadScene, megabytes, moveOp } from "./diorama.js";
import { timed, untilIdle, withServer } from "./diorama.js";
import { withPeers } from "./peer.js";
import { checkPictures } from "./pictures.js";
import { city, seededRandom } from "./workloads.js";

const FRAMES_PER_TURN = 10;
const SETS_TIMED = 1000;

// By nearest rank.
export function percentile(values, percent) {
  return [...values].sort((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1];
}

// A workload on a server of its own. Like a Peer, it has `show(change)` and `rest()`.
export class Contender {
  stages = [];
  settling = [];
  settledWork = [];

  // Resolves once the view has settled and the server has no more to do.
  static async load(server, client, workload, opsAnEdit) {
    await untilIdle(server);
    const { scene, ms: loadMs } = await loadScene(client, "bench", workload, opsAnEdit);
    const loadedAt = performance.now();
    const viewer = await Viewer.open(scene, workload.camera, "jpeg");
    const firstFrameMs = loadMs + performance.now() - loadedAt;
    await viewer.untilSettled();
    const backgroundMs = (await untilIdle(server)) - loadedAt;
    return Object.assign(new Contender(), { server, scene, viewer, loadMs, firstFrameMs, backgroundMs });
  }

  async show(change) {
    const ms = await this.viewer.show(change);
    this.stages.push(this.viewer.latest.timing);
    return ms;
  }

  async rest() {
    this.settling.push((await timed(() => this.viewer.untilSettled())).ms);
    const { timing } = this.viewer.latest;
    this.settledWork.push(timing.cull_ms + timing.draw_ms + timing.encode_ms);
    await untilIdle(this.server);
  }

  // Closes the view, and gives the figures.
  async finish() {
    const { server, stages, settling, settledWork, loadMs, firstFrameMs, backgroundMs } = this;
    const [resident, peak] = ["VmRSS", "VmHWM"].map((measure) => megabytes(server, measure));
    await this.viewer.view.close();
    return { stages, settling, settledWork, loadMs, firstFrameMs, backgroundMs, resident, peak };
  }
}

// The sides take turns, and each comes to rest before the next starts. Gives each side's times.
export async function alternate(sides, changes) {
  const times = sides.map(() => []);
  for (let start = 0; start < changes.length; start += FRAMES_PER_TURN) {
    for (const [index, side] of sides.entries()) {
      for (const change of changes.slice(start, start + FRAMES_PER_TURN)) {
        times[index].push(await side.show(change));
      }
      await side.rest();
    }
  }
  return times;
}

export const changesOf = (workload, count) => Array.from({ length: count }, (_, step) => workload.change(step + 1));

async function race(server, client, peers, workload, options) {
  const { renderer } = await client.call("server.info");
  const stranger = peers.find((peer) => peer.renderer !== renderer);
  if (stranger) {
    throw new Error(`Diorama draws on ${renderer}, but ${stranger.name} on ${stranger.renderer}`);
  }
  const changes = changesOf(workload, options.frames);
  const diorama = await Contender.load(server, client, workload);
  const [times, ...peerTimes] = await alternate([diorama, ...peers], changes);
  const figures = await diorama.finish();
  const prefix = join(options.pictures, workload.name);
  const pictures = await checkPictures(diorama.scene, workload.camera, changes, options.checked, peers, prefix);
  const peerFigures = peers.map(({ name, firstFrameMs }, index) => [name, { firstFrameMs, times: peerTimes[index] }]);
  return { name: workload.name, renderer, times, ...figures, pictures, peers: Object.fromEntries(peerFigures) };
}

// The workload has a `name`. One without `meshes` is for Diorama alone.
export function measureWorkload(workload, options) {
  const programs = workload.meshes ? { OpenSceneGraph: options.peer, ...(options.vtk && { VTK: options.vtk }) } : {};
  return withPeers(programs, workload, (peers) =>
    withServer(options.diorama, (server, client) => race(server, client, peers, workload, options)),
  );
}

// Moves a box, and perhaps casts a ray at it, which no lazy bookkeeping can put off.
async function timeSet(scene, objects, random, withRay) {
  const object = Math.floor(random(0, objects.length));
  const [x, y, z] = objects[object].translation.map((value) => value + random(-1, 1));
  const { ms } = await timed(async () => {
    await scene.edit([moveOp({ object, translation: [x, y, z] })]);
    if (withRay && !(await scene.raycast([x, 100, z], [0, -1, 0]))) {
      throw new Error("a ray missed the box that was moved");
    }
  });
  return ms;
}

// Gives the round trips of a `set` on a city of 100 boxes and on the whole one, in alternation.
export function measureSets(options) {
  const random = seededRandom(options.seed);
  return withServer(options.diorama, async (server, client) => {
    const cities = [];
    for (const workload of [city(random, 10), city(random)]) {
      const { scene } = await loadScene(client, `city-${cities.length}`, workload);
      cities.push({ scene, objects: workload.objects, alone: [], withRay: [] });
    }
    await untilIdle(server);
    for (const kind of ["alone", "withRay"]) {
      for (let i = 0; i < SETS_TIMED; i++) {
        for (const { scene, objects, [kind]: times } of cities) {
          times.push(await timeSet(scene, objects, random, kind === "withRay"));
        }
      }
    }
    return cities.map(({ objects, alone, withRay }) => ({ nodes: objects.length, alone, withRay }));
  });
}
