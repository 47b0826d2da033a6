// What it costs the server when many viewers follow one camera, against one viewer.
import { setTimeout as sleep } from "node:timers/promises";

import { loadScene, processorSeconds, untilIdle, viewSettings, withServer } from "./diorama.js";
import { changesOf } from "./measure.js";
import { figure, table } from "./report.js";
import { STAGE, WORKLOADS, seededRandom } from "./workloads.js";

const CROWD = 16;
const MOST_HERTZ = 30;

const shows = (frame, { position }) => position.every((value, axis) => Math.abs(value - frame.camera.position[axis]) < 1e-3);

// A viewer on a connection of its own. It acknowledges every frame at once, and decodes none.
class Follower {
  moving = [];

  static async open(server, scene, actor, codec) {
    const settings = { width: STAGE.width, height: STAGE.height, codecs: [codec], adaptive: false, follow: actor };
    const view = await scene.through(await server.connect()).openView(settings);
    return Object.assign(new Follower(), { view });
  }

  // Calls `onFrame` with each moving frame, up to the one through `last`.
  async watch(last, onFrame) {
    await this.view.frame((frame) => {
      if (!frame.settled) {
        this.moving.push(frame.parts.map(({ codec }) => codec));
        onFrame(frame);
      }
      return shows(frame, last);
    });
  }
}

// Each move waits until some viewer has seen the one before. At a fixed rate a slow scene would keep the
// server busy for any number of viewers, and so seem to cost the same.
async function lead(moveTo, cameras, followers) {
  let onFrame;
  const watching = Promise.all(followers.map((follower) => follower.watch(cameras.at(-1), (frame) => onFrame(frame))));
  for (const camera of cameras) {
    const seen = new Promise((resolve) => (onFrame = (frame) => shows(frame, camera) && resolve()));
    await Promise.all([moveTo(camera), Promise.race([seen, watching]), sleep(1000 / MOST_HERTZ)]);
  }
  await watching;
}

async function follow(server, scene, actor, workload, cameras, codec, count) {
  const moveTo = (camera) => scene.call("presence.set", { camera: viewSettings(camera).camera });
  await moveTo(workload.camera);
  const followers = await Promise.all(Array.from({ length: count }, () => Follower.open(server, scene, actor, codec)));
  const untilStill = async () => {
    await Promise.all(followers.map(({ view }) => view.settled()));
    await untilIdle(server);
  };
  await untilStill();

  const start = processorSeconds(server);
  await lead(moveTo, cameras, followers);
  const moving = processorSeconds(server) - start;
  await untilStill();
  const total = processorSeconds(server) - start;
  await Promise.all(followers.map(({ view }) => view.client.close()));
  const codecs = followers.flatMap((follower) => follower.moving.flat());
  return { moving, total, frames: followers.map((follower) => follower.moving.length), codecs };
}

export async function measureViewers(options) {
  const rows = [];
  for (const name of ["small", "parts"]) {
    const workload = WORKLOADS[name](seededRandom(options.seed));
    const cameras = changesOf(workload, options.frames).map(({ camera }) => camera);
    await withServer(options.diorama, async (server, client) => {
      const { actor } = await client.call("session.hello");
      const { scene } = await loadScene(client, name, workload);
      for (const codec of ["jpeg", "h264"]) {
        const one = await follow(server, scene, actor, workload, cameras, codec, 1);
        const many = await follow(server, scene, actor, workload, cameras, codec, CROWD);
        rows.push({ name, codec, one, many });
      }
    });
  }
  return rows;
}

export function reportViewers(rows) {
  const range = (values) => [...new Set([Math.min(...values), Math.max(...values)])].join(" to ");
  const codecOf = ({ codec, one, many }) => {
    const others = new Set([...one.codecs, ...many.codecs].filter((sent) => sent !== codec));
    return others.size > 0 ? `${codec}, but ${[...others].join(" and ")} came` : codec;
  };
  return table(rows, {
    "Viewers of": ({ name }) => `\`${name}\``,
    Codec: codecOf,
    "Processor time for 1, s": ({ one }) => figure(one.moving),
    [`For ${CROWD}, s`]: ({ many }) => figure(many.moving),
    Ratio: ({ one, many }) => (many.moving / one.moving).toFixed(2),
    "Ratio with the settled frame": ({ one, many }) => (many.total / one.total).toFixed(2),
    [`Frames received: the 1 / each of the ${CROWD}`]: ({ one, many }) => `${range(one.frames)} / ${range(many.frames)}`,
  });
}
