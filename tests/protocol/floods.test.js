// A client that sends a flood takes turns with the others, and what it leaves behind is cancelled.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, connect, defer, limits, newScene, set, sharedServer, until } from "../support/harness.js";
import { times } from "../support/lists.js";
import { metric, untilMetric } from "../support/metrics.js";
import { childrenOf } from "../support/processes.js";
import { http, rawSocket, rpc } from "../support/raw.js";
import { bareSocket, bareWebSocket, frame, post, whileFrozen, written } from "../support/unruly.js";
import { serverWithStalledReader } from "./stalled-reader.js";

const MB = 1_000_000;
const CANCELLED = 'call_errors_total{kind="cancelled"}';
const theServer = () => sharedServer(["--no-example", ...limits({ client_output_bytes: MB })]);

// The ways to send some requests at once: how to connect, and what to write.
const WAYS = {
  messages: [bareWebSocket, (requests) => Buffer.concat(requests.map((request) => frame(JSON.stringify(request))))],
  "a batch": [bareWebSocket, (requests) => frame(JSON.stringify(requests))],
  "a batch over HTTP": [bareSocket, (requests) => post("/rpc", JSON.stringify(requests))],
};

// So many boxes, in three nodes. Statistics and exports go through every one.
function boxes(side) {
  const row = (axis) => ({ positions: times(side, (i) => [0, 1, 2].map((at) => (at === axis ? 2 * i : 0))).flat() });
  return [add("rows", "instances", row(0)), add("row", "instances", row(1), { parent: "rows" }), add("box", "box", {}, { parent: "row" })];
}

for (const [way, [open, encode]] of Object.entries(WAYS)) {
  test(`two floods of ${way} take turns, and each keeps its order`, async (t) => {
    const server = await theServer();
    const scene = await newScene(t, [], { server });
    await scene.subscribe();
    const sockets = [await open(server), await open(server)];
    defer(t, () => sockets.forEach((socket) => socket.destroy()));
    const COUNT = 20;
    // Writing the OpenRPC document is work for the main thread alone.
    const flood = (who) =>
      times(COUNT, (step) => [rpc(undefined, "scene.emit", { scene: scene.name, who, step }), rpc(undefined, "rpc.discover")]).flat();

    await whileFrozen(server, () => Promise.all(sockets.map((socket, who) => written(socket, encode(flood(who))))));

    const events = [];
    while (events.length < 2 * COUNT) events.push((await scene.client.next("scene.event")).data);
    for (const who of [0, 1]) {
      assert.deepEqual(events.filter((event) => event.who === who).map(({ step }) => step), times(COUNT, (step) => step));
    }
    assert.equal(new Set(events.slice(0, COUNT).map(({ who }) => who)).size, 2);
  });
}

test("a flood of statistics holds up no render or view, and is dropped when its client leaves", async (t) => {
  const server = await theServer();
  const [heavy, light] = [await newScene(t, boxes(600), { server }), await newScene(t, [add("a", "box")], { server })];
  const size = { width: 8, height: 8 };
  const view = await light.openView(size);
  await view.settled();
  const flooder = await rawSocket(t, server);
  const cancelled = await metric(server, CANCELLED);

  for (let id = 0; id < 250; id++) flooder.send(rpc(id, "scene.stats", { scene: heavy.name }));
  assert.equal((await flooder.next()).result.instances, 600 * 600);
  const { rev } = await light.edit([set("a", { color: "red" })], { live: true });
  await Promise.all([light.render(size), view.settled({ rev })]);
  flooder.socket.terminate();

  await untilMetric(server, "running_calls", 0);
  assert.ok((await metric(server, CANCELLED)) > cancelled, "some were still to be done, and were not");
});

test("a connection's rectangles are drawn one at a time", async (t) => {
  const scene = await newScene(t, [add("a", "box")], { server: await theServer() });
  const view = await scene.openView({ width: 8, height: 8 });
  const order = [];
  const calls = times(10, (i) => (i % 2 ? scene.client.call("scene.list") : view.call("view.pick_rect", { x: 0, y: 0, width: 8, height: 8 })));
  await Promise.all(calls.map((call, i) => call.then(() => order.push(i))));
  assert.deepEqual(order, [...calls.keys()]);
});

test("a batch's replies stop at a limit, and its edits still apply", async (t) => {
  const server = await theServer();
  const { name: scene } = await newScene(t, [add("a", "box", { name: "x".repeat(MB) })], { server });
  const queries = times(100, (id) => rpc(id, "node.get", { scene, id: "a" }));

  const replies = await (await rawSocket(t, server)).exchange([...queries, rpc("last", "scene.edit", { scene, ops: [add("b", "box")] })]);

  // Those that had started by then hold 32 MiB.
  const refusals = replies.filter(({ error }) => error);
  assert.ok(replies.length === 101 && refusals.length >= 60 && refusals.length < 100, `${refusals.length} were refused`);
  for (const { error } of refusals) assert.match(`${error.data.kind} ${error.message}`, /^limit .*client_output_bytes/);
  assert.equal(replies.find(({ id }) => id === "last").result.rev, 2);
});

for (const way of ["messages", "a batch over HTTP"]) {
  const [open] = WAYS[way];
  const encode = (request) => (open === bareSocket ? post("/rpc", JSON.stringify(request)) : frame(JSON.stringify(request)));
  const over = open === bareSocket ? "HTTP" : "a WebSocket";

  test(`a render that would take hours stops when its client leaves, over ${over}`, async (t) => {
    const server = await theServer();
    const panes = add("panes", "instances", { positions: times(20_000, (i) => [0, 0, -i / 1e4]).flat() });
    const pane = add("pane", "plane", { size: [200, 200], opacity: 0.1, shading: "unlit" }, { parent: "panes" });
    const scene = await newScene(t, [panes, pane], { server });
    const camera = { position: [0, 0, 5], target: [0, 0, 0] };
    const cancelled = await metric(server, CANCELLED);
    const socket = await open(server);

    socket.write(encode(rpc(1, "scene.render", { scene: scene.name, width: 1024, height: 1024, samples: 64, camera })));
    await untilMetric(server, "running_calls", 1);
    socket.destroy();

    await untilMetric(server, "running_calls", 0);
    assert.equal(await metric(server, CANCELLED), cancelled + 1);
  });

  test(`an export stops when its client leaves, over ${over}`, async (t) => {
    const server = await theServer();
    const scene = await newScene(t, [...boxes(200), add("cloud", "points", { positions: times(90_000, Math.sqrt) })], { server });
    for (const format of ["diorama", "glb"]) {
      const cancelled = await metric(server, CANCELLED);
      // On a busy machine the export may be over before the server has seen the client go.
      await until(async () => {
        const socket = await open(server);
        await written(socket, encode(rpc(1, "scene.export", { scene: scene.name, format })));
        socket.destroy();
        await scene.export({ node: "box" });
        await untilMetric(server, "running_calls", 0);
        return (await metric(server, CANCELLED)) > cancelled;
      }, `an export as ${format} to be cancelled`);
    }
  });
}

test("while clients that have left still have much to be done, newcomers are put off", async (t) => {
  const { server, readers } = await serverWithStalledReader(t, limits({ transit_bytes: MB }));
  const scene = await newScene(t, [], { server });
  const files = { "a.xyz": await scene.put("0 0 0\n") };
  const leaver = await rawSocket(t, server);
  // An import that asks for no reply goes on, and the edit waits behind it.
  leaver.send(rpc(undefined, "scene.import", { scene: scene.name, files }));
  leaver.send(rpc(undefined, "scene.edit", { scene: scene.name, ops: [add("a", "box", { name: "x".repeat(MB) })] }));
  await until(() => readers() === 1, "the reader");
  leaver.socket.close();
  const list = () => http(server, "/rpc", { method: "POST", body: JSON.stringify(rpc(1, "scene.list")) });

  await until(async () => (await list()).status === 503, "a request to be put off");
  assert.match((await (await rawSocket(t, server)).closed()).reason, /transit_bytes/);
  assert.equal((await http(server, "/healthz")).status, 200);

  process.kill(Number(childrenOf(server)[0]));
  await until(async () => (await list()).status === 200, "requests to be served again");
  assert.equal((await scene.get("a")).type, "box");
});

test("a client that leaves while it is too far ahead to be read ends its imports, and its edits apply", async (t) => {
  const { server, readers } = await serverWithStalledReader(t, limits({ client_requests: 4, ping_seconds: 1000 }));
  const scene = await newScene(t, [], { server });
  const files = { "a.xyz": await scene.put("0 0 0\n") };
  const client = await connect(t, server);
  const leaver = scene.through(client);
  const burst = () => [leaver.call("scene.import", { files }), ...times(10, () => leaver.edit([add(undefined, "box")]))];
  const calls = burst();
  await until(() => readers() === 1, "the reader");
  await until(async () => (await metric(server, "queued_calls")) >= 4, "the calls to wait");
  calls.push(...burst());

  const ended = Promise.allSettled(calls);
  await new Promise((sent) => client.socket.ping(sent));
  client.socket.terminate();

  await ended;
  await until(async () => (await scene.listed()).rev === 20 && readers() === 0, "the edits to apply, and the reader to end");
});
