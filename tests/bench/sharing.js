// What keeping and sharing a scene costs: durable edits, reopening, subscribers and a live stream.
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { decodeMessage, withDeadline } from "../support/client.js";
import { times } from "../support/lists.js";
import { add, set } from "../support/ops.js";
import { Scene } from "../support/scene.js";
import { Server } from "../support/server.js";
import { megabytes, objectId, processorSeconds, timed, untilIdle, viewSettings } from "./diorama.js";
import { cube } from "./meshes.js";
import { Pipeline } from "./pipeline.js";
import { seededRandom } from "./workloads.js";

const SCENE = "shared";
const EDITED_NODES = 100_000;
const ONE_OP = { clients: 8, edits: 25_000, ops: 1, window: 64 };
const BATCHES = { clients: 1, edits: 500, ops: 1000, window: 32 };
const EDITS_TIMED = 1000;
const STORED = { nodes: 1_000_000, groups: 1000 };
const FAN_OUT = { subscribers: 200, hertz: 60, seconds: 10 };
const STREAM = { poses: 40, hertz: 60, points: 200_000, ticksACloud: 6, views: 3, parts: 4 };

const somewhere = (random, reach = 500) => times(3, () => random(-reach, reach));

function placed(random) {
  return { translation: somewhere(random), scale: [1, random(1, 4), 1], color: times(3, () => random(0, 1)) };
}

const moveAny = (random, nodes) => set(objectId(Math.floor(random(0, nodes))), { translation: somewhere(random) });

// Gives `use` a new folder, and a function that starts a server on it. The system's temporary
// folder would not do, since it may be in memory.
async function withData(options, use) {
  mkdirSync(options.data, { recursive: true });
  const folder = mkdtempSync(join(resolve(options.data), "run-"));
  let server;
  const start = async () => {
    server = await Server.start([], { binary: options.diorama, validate: false, env: { XDG_DATA_HOME: folder } });
    return { server, scene: new Scene(await server.connect(), SCENE) };
  };
  try {
    return await use(start, folder);
  } finally {
    await server?.stop().finally(() => rmSync(folder, { recursive: true }));
  }
}

function withScene(options, use) {
  return withData(options, async (start, folder) => {
    const { server, scene } = await start();
    await scene.call("scene.create");
    return use({ server, scene, folder, random: seededRandom(options.seed) });
  });
}

function folderMegabytes(folder) {
  const sizeOf = (name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
  return readdirSync(folder, { recursive: true }).reduce((sum, name) => sum + sizeOf(name), 0) / 1e6;
}

async function fill(server, count, opOf) {
  const { ops, window } = BATCHES;
  const edit = (n) => ({ scene: SCENE, ops: times(Math.min(ops, count - n * ops), (i) => opOf(n * ops + i)) });
  await (await Pipeline.open(server, "scene.edit", Math.ceil(count / ops), edit)).run(window);
}

const fillWithBoxes = (server, count, random) => fill(server, count, (i) => add(objectId(i), "box", placed(random)));

// Calls `tick` at a steady rate, however late the server is.
async function atRate(hertz, seconds, tick) {
  const start = performance.now();
  for (let index = 0; index < hertz * seconds; index++) {
    await sleep(Math.max(0, start + (index * 1000) / hertz - performance.now()));
    tick(index);
  }
}

// Takes over the client's messages, which it would otherwise keep until they are asked for.
function listen(client, method, hear) {
  client.take(method).forEach(hear);
  client.socket.removeAllListeners("message").on("message", (data, binary) => {
    const { message } = decodeMessage(data, binary);
    if (message.method === method) hear(message.params);
  });
}

function measureRate(options, name, shape, opOf, extra = () => ({})) {
  return withScene(options, async ({ server, scene, random }) => {
    await fillWithBoxes(server, EDITED_NODES, random);
    const edit = () => ({ scene: SCENE, ops: times(shape.ops, () => opOf(random)), ...extra() });
    const open = () => Pipeline.open(server, "scene.edit", shape.edits, edit);
    const pipelines = await Promise.all(times(shape.clients, open));
    await untilIdle(server);
    const { rev } = await scene.edit([moveAny(random, 1)]);
    const before = { server: processorSeconds(server), client: process.cpuUsage() };
    const { ms } = await timed(() => Promise.all(pipelines.map((pipeline) => pipeline.run(shape.window))));
    const { user, system } = process.cpuUsage(before.client);
    const used = { server: processorSeconds(server) - before.server, client: (user + system) / 1e6 };
    const edits = shape.clients * shape.edits;
    const last = await scene.edit([moveAny(random, 1)]);
    if (last.rev !== rev + edits + 1) throw new Error(`${edits} edits made ${last.rev - rev - 1} revisions`);
    return { name, ...shape, total: edits * shape.ops, seconds: { wall: ms / 1000, ...used } };
  });
}

export async function measureRates(options) {
  const move = (random) => moveAny(random, EDITED_NODES);
  let added = EDITED_NODES;
  const addBox = (random) => add(objectId(added++), "box", placed(random));
  return [
    await measureRate(options, "`set`", ONE_OP, move),
    await measureRate(options, "`set`, with a `key`", ONE_OP, move, () => ({ key: randomUUID() })),
    await measureRate(options, "`set`, the same 1,000 nodes", BATCHES, (random) => moveAny(random, BATCHES.ops)),
    await measureRate(options, "`set`", BATCHES, move),
    await measureRate(options, "`add`", BATCHES, addBox),
  ];
}

export function measureLatency(options) {
  return withScene(options, async ({ server, scene, random }) => {
    await fillWithBoxes(server, EDITED_NODES, random);
    await untilIdle(server);
    const rows = [
      { name: "durable", params: {}, ms: [] },
      { name: "`live`", params: { live: true }, ms: [] },
    ];
    for (const { params, ms } of rows) {
      while (ms.length < EDITS_TIMED) {
        ms.push((await timed(() => scene.edit([moveAny(random, EDITED_NODES)], params))).ms);
      }
    }
    return rows;
  });
}

async function fillWithMeshes(server, count, random, scene) {
  const arrays = {};
  for (const [field, array] of Object.entries(cube())) {
    arrays[field] = { asset: await scene.put(array), type: array instanceof Float32Array ? "f32" : "u32" };
  }
  const groupOf = (index) => `group-${Math.floor((index * STORED.groups) / count)}`;
  await fill(server, STORED.groups, (index) => add(`group-${index}`, "group"));
  await fill(server, count, (i) => add(objectId(i), "mesh", { ...arrays, ...placed(random) }, { parent: groupOf(i) }));
}

// The kill comes as soon as the last edit is acknowledged, so the server has had no time to prepare.
function measureReopen(options, name, fillScene) {
  return withData(options, async (start, folder) => {
    let { server, scene } = await start();
    await scene.call("scene.create");
    await fillScene(server, STORED.nodes, seededRandom(options.seed), scene);
    const rows = [];
    for (const signal of ["SIGKILL", "SIGTERM"]) {
      server.process.kill(signal);
      const stopping = await timed(() => withDeadline(server.exited, "the server to end"));
      const diskMegabytes = folderMegabytes(folder);
      const { result: node, ms } = await timed(async () => {
        ({ server, scene } = await start());
        return scene.get(objectId(STORED.nodes - 1));
      });
      const serverSeconds = processorSeconds(server);
      const [x, y] = node.fields.translation;
      const ray = await timed(() => scene.raycast([x, y, 1000], [0, 0, -1]));
      const { instances } = await scene.stats();
      if (!ray.result || instances !== STORED.nodes) throw new Error(`${name} came back with ${instances} shapes`);
      rows.push({ name, signal, stopMs: stopping.ms, diskMegabytes, ms, serverSeconds, rayMs: ray.ms });
    }
    return rows;
  });
}

export async function measureReopening(options) {
  return [
    ...(await measureReopen(options, "boxes under the root", fillWithBoxes)),
    ...(await measureReopen(options, "meshes in groups", fillWithMeshes)),
  ];
}

export function measureSubscribers(options) {
  const { subscribers, hertz, seconds } = FAN_OUT;
  return withScene(options, async ({ server, scene, random }) => {
    const { rev: base } = await scene.edit([add(objectId(0), "box")]);
    const [sentAt, delays, replies] = [[], [], []];
    const clients = await Promise.all(times(subscribers, () => server.connect()));
    await Promise.all(clients.map((client) => scene.through(client).call("scene.subscribe")));
    let gaps = 0;
    const follow = (client) =>
      new Promise((finish) => {
        let latest = base;
        listen(client, "scene.changed", ({ rev }) => {
          gaps += rev !== latest + 1;
          latest = rev;
          delays.push(performance.now() - sentAt[rev - base - 1]);
          if (rev === base + hertz * seconds) finish();
        });
      });
    const finished = clients.map(follow);
    const before = processorSeconds(server);
    await atRate(hertz, seconds, () => {
      sentAt.push(performance.now());
      replies.push(scene.edit([moveAny(random, 1)]));
    });
    await withDeadline(Promise.all([...replies, ...finished]), "every subscriber to get the last revision");
    if (gaps > 0) process.exitCode = 1;
    return { ...FAN_OUT, gaps, delays, load: (processorSeconds(server) - before) / seconds };
  });
}

function poseOps(tick) {
  return times(STREAM.poses, (index) => {
    const angle = tick / STREAM.hertz + (2 * Math.PI * index) / STREAM.poses;
    const rotation = [0, Math.sin(angle / 2), 0, Math.cos(angle / 2)];
    return set(objectId(index), { translation: [30 * Math.sin(angle), 0, 30 * Math.cos(angle)], rotation });
  });
}

// Opens a view on a connection of its own, and tells `show` of each revision that a frame brings.
async function watch(server, scene, index, base, { frame, show }) {
  const angle = (2 * Math.PI * index) / STREAM.views;
  const camera = { position: [85 * Math.sin(angle), 30, 85 * Math.cos(angle)], target: [0, 0, 0] };
  const view = await scene.through(await server.connect()).openView(viewSettings(camera));
  await view.settled();
  let shown = base;
  listen(view.client, "view.frame", (params) => {
    view.ack(params);
    frame();
    while (shown < params.rev) show(++shown);
  });
}

export function measureStream(options) {
  const { poses, hertz, points, ticksACloud, views } = STREAM;
  const seconds = options.seconds / STREAM.parts;
  return withScene(options, async ({ server, scene, folder, random }) => {
    const boxes = times(poses, (index) => add(objectId(index), "box", { scale: 2 }));
    const { rev: base } = await scene.edit([...boxes, add("cloud", "points", { point_size: 1 })]);
    const samples = () => ({ frames: 0, toReply: [], toFrame: [], memory: [], disk: [] });
    const parts = times(STREAM.parts, (index) => ({ from: index * seconds, seconds, views, ...samples() }));
    const sentAt = [];
    let [part] = parts;
    const handlers = {
      frame: () => part.frames++,
      show: (rev) => part.toFrame.push(performance.now() - sentAt[rev - base - 1]),
    };
    await Promise.all(times(views, (index) => watch(server, scene, index, base, handlers)));

    let replied = Promise.resolve();
    const send = (ops, attachment) => {
      sentAt.push(performance.now());
      const reply = timed(() => scene.edit(ops, { live: true }, attachment)).then(({ ms }) => part.toReply.push(ms));
      replied = Promise.all([replied, reply]).then(() => {});
    };
    const cloud = Float32Array.from({ length: points * 3 }, () => random(-20, 20));
    await atRate(hertz, options.seconds, (tick) => {
      part = parts[Math.floor(tick / hertz / seconds)];
      send(poseOps(tick));
      if (tick % ticksACloud === 0) {
        // Every point moves, and no cloud comes twice.
        const step = random(-0.2, 0.2);
        for (let i = 0; i < cloud.length; i++) cloud[i] += step;
        send([set("cloud", { positions: { attachment: true, type: "f32" } })], cloud);
        part.memory.push(megabytes(server, "VmRSS"));
        part.disk.push(folderMegabytes(folder));
      }
    });
    await replied;
    return parts;
  });
}
