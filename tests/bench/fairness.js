// How a light view fares while the server does heavy work for others, and how soon input interrupts a
// heavy settled frame.
import { setTimeout as sleep } from "node:timers/promises";

import { set } from "../support/ops.js";
import { Viewer, loadScene, timed, untilIdle, viewSettings, withServer } from "./diorama.js";
import { cube } from "./meshes.js";
import { spreadAndWorst, table } from "./report.js";
import { WORKLOADS, seededRandom } from "./workloads.js";

const RENDER_SIDE = 4096;
// How many heavy frames or renders are finished while the light view moves. A starved view would take
// minutes over all of its frames.
const [LEAST_JOBS, MOST_JOBS] = [3, 12];
// When input comes, as shares of the time from the heavy view's last moving frame to its settled one.
const INTERRUPTIONS = [0.4, 0.5, 0.6, 0.7, 0.8];

// `parts` as overlapping glass cubes: none hides another, and none has a triangle to spare.
async function loadGlass(client, parts) {
  const objects = parts.objects.map((object) => ({ ...object, scale: [3, 3, 3] }));
  const { scene } = await loadScene(client, "glass", { meshes: [cube()], objects });
  await scene.edit([set("objects", { opacity: 0.2 })]);
  return scene;
}

// A view whose `step()` gives the time of its next frame.
async function orbiting(scene, { camera, change }) {
  const viewer = await Viewer.open(scene, camera, "jpeg");
  await viewer.untilSettled();
  let steps = 0;
  return { viewer, step: () => viewer.show(change(++steps)) };
}

// Gives the times of the light view's frames, and of the jobs that ran one after another meanwhile.
async function beside(light, frames, job) {
  const [times, jobs] = [[], []];
  const isDone = () => jobs.length >= MOST_JOBS || (times.length >= frames && (!job || jobs.length >= LEAST_JOBS));
  const repeat = async (action, into) => {
    while (action && !isDone()) {
      into.push(await action());
    }
  };
  await Promise.all([repeat(job, jobs), repeat(light.step, times)]);
  return { times, jobs };
}

// Gives the times of frames of `mover` whose input comes while the heavy view's settled frame is drawn.
async function interrupting(heavy, mover, rest) {
  await heavy.step();
  const { ms: settlingMs } = await timed(() => heavy.viewer.untilSettled());
  const times = [];
  for (const share of INTERRUPTIONS) {
    await rest();
    await heavy.step();
    await sleep(share * settlingMs);
    if (!heavy.viewer.hasSettled()) {
      times.push(await mover.step());
    }
  }
  return { times, jobs: [settlingMs] };
}

export function measureFairness(options) {
  const [small, parts] = ["small", "parts"].map((name) => WORKLOADS[name](seededRandom(options.seed)));
  return withServer(options.diorama, async (server, client) => {
    const light = await orbiting((await loadScene(client, "small", small)).scene, small);
    const heavy = await orbiting(await loadGlass(await server.connect(), parts), parts);
    const { scene: rendered } = await loadScene(await server.connect(), "parts", parts);
    const settings = { ...viewSettings(parts.camera), width: RENDER_SIDE, height: RENDER_SIDE };
    const render = async () => (await timed(() => rendered.call("scene.render", settings))).ms;
    const rest = async () => {
      await Promise.all([light, heavy].map(({ viewer }) => viewer.untilSettled()));
      await untilIdle(server);
    };
    const cases = {
      "`small`, alone": () => beside(light, options.frames),
      "`small`, beside a moving view of `glass`": () => beside(light, options.frames, heavy.step),
      "`small`, beside renders of `parts`": () => beside(light, options.frames, render),
      "`small`, while `glass` settles": () => interrupting(heavy, light, rest),
      "`glass`, alone": () => beside(heavy, LEAST_JOBS),
      "`glass`, while it settles": () => interrupting(heavy, heavy, rest),
    };
    const rows = [];
    for (const [name, measure] of Object.entries(cases)) {
      await rest();
      rows.push({ name, ...(await measure()) });
    }
    return rows;
  });
}

export function reportFairness(rows) {
  return table(rows, {
    "A view of": ({ name }) => name,
    Frames: ({ times }) => times.length,
    "A frame, ms: median / 95th / worst": ({ times }) => spreadAndWorst(times),
    "The other work, ms: median / 95th / worst": ({ jobs }) => spreadAndWorst(jobs),
  });
}
