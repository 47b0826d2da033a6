import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { test } from "node:test";

import { databaseIn, fillDisk, freeDisk } from "../support/disk.js";
import { add, assertClose, assetName, connect, limits, newScene, ownServer, set, sharedServer, until } from "../support/harness.js";
import { Machine } from "../support/machine.js";
import { http } from "../support/raw.js";
import { BLUE, GREEN, png, RED, WHITE } from "./import-fixtures.js";

const TOKEN = "admin-token";
const theServer = () => sharedServer(["--token", TOKEN, "--no-example"]);
const ask = (server, token) => http(server, "/metrics", { headers: { Authorization: `Bearer ${token}` } });

async function health(server) {
  const { status, text } = await http(server, "/healthz");
  return `${status} ${text}`;
}

const LABEL = String.raw`[a-z_]+="(?:[^"\\\n]|\\["\\n])*"`;
const SAMPLE = new RegExp(String.raw`^diorama_([a-z_]+)(\{${LABEL}(?:,${LABEL})*\})? (\d[\d.e+-]*)$`);
const SUFFIXES = { counter: [""], gauge: [""], histogram: ["_bucket", "_sum", "_count"] };

/** Reads Prometheus' text format strictly. Gives the samples by name and labels, and the `families`. */
function parse(text) {
  const [samples, families] = [{}, []];
  assert.ok(text.startsWith("# HELP ") && text.endsWith("\n"));
  for (const block of text.split(/^(?=# HELP )/m)) {
    const [head, family, type] = /^# HELP diorama_(\w+) .+\n# TYPE diorama_\1 (\w+)\n/.exec(block);
    assert.ok(!families.includes(family), family);
    assert.equal(family.endsWith("_total"), type === "counter", family);
    families.push(family);
    let below = [];
    for (const line of block.slice(head.length).split("\n").slice(0, -1)) {
      const [, name, labels = "", value] = SAMPLE.exec(line) ?? assert.fail(line);
      assert.ok(SUFFIXES[type].some((suffix) => name === family + suffix) && !(name + labels in samples), line);
      samples[name + labels] = Number(value);
      if (name.endsWith("_bucket")) {
        const bound = Number(/le="(.*?)"/.exec(labels)[1].replace("Inf", "Infinity"));
        assert.ok(!(bound <= below[0] || Number(value) < below[1]), line);
        below = [bound, Number(value)];
      } else if (name.endsWith("_count")) {
        assert.deepEqual(below.splice(0), [Infinity, Number(value)], line);
      }
    }
  }
  return { ...samples, families };
}

async function scrape(server) {
  const { status, headers, text } = await ask(server, TOKEN);
  assert.deepEqual([status, headers["content-type"]], [200, "text/plain; version=0.0.4; charset=utf-8"]);
  return parse(text);
}

test("metrics count what clients did, and the manual lists them all", async (t) => {
  const server = await theServer();
  const before = await scrape(server);
  const scene = await newScene(t, [add("ball", "sphere")], { server });
  await scene.put(randomBytes(1e6));
  for (const radius of [2, 3]) await scene.edit([set("ball", { radius })], { live: true });
  await assert.rejects(scene.edit([set("absent", {})]));
  await assert.rejects(scene.client.call('made"up\n'));
  const view = await scene.openView({ width: 32, height: 32 });
  const frames = [];
  await view.frame((frame) => (frames.push(frame), frame.settled));
  const now = await scrape(server);
  const grown = (name) => now[name] - (before[name] ?? 0);

  assert.deepEqual([grown('edit_seconds_count{kind="durable"}'), grown('edit_seconds_count{kind="live"}')], [1, 2]);
  assert.equal(grown('call_seconds_count{method="scene.edit"}'), 4);
  assert.equal(grown('call_errors_total{kind="not_found"}'), 2);
  assert.ok(!Object.keys(now).some((name) => name.includes("made") || name.includes(scene.name)));
  assert.deepEqual([now.clients, now.views, now.scenes, now.loaded_scenes, now.running_calls], [1, 1, 1, 1, 0]);

  const drawn = frames.filter(({ parts }) => parts.length > 0);
  const total = (measure) => drawn.reduce((sum, frame) => sum + measure(frame), 0);
  assert.deepEqual([now['frames_total{kind="moving"}'], now['frames_total{kind="settled"}']], [frames.length - 1, 1]);
  assert.equal(now.frame_bytes_total, total((frame) => frame.attachment.length));
  for (const stage of ["cull", "draw", "encode"]) {
    assertClose(now[`frame_stage_seconds_sum{stage="${stage}"}`], total(({ timing }) => timing[`${stage}_ms`] / 1000), 1e-9);
  }
  assertClose(grown("received_bytes_total"), 1e6, 1e4);
  assert.ok(grown("sent_bytes_total") > now.frame_bytes_total && grown("storage_bytes") >= 1e6);
  assert.ok(now.storage_bytes >= statSync(databaseIn(server.data)).size && now.resident_memory_bytes > 1e7);

  const manual = readFileSync(new URL("../../docs/monitoring.md", import.meta.url), "utf8");
  assert.deepEqual(now.families.filter((family) => !manual.includes(`\`${family}\``)), []);
});

test("the driver's objects are counted as they come and go", async (t) => {
  // Drivers either give out a deleted name again or never do, and Mesa can do both.
  for (const reuse of ["false", "true"]) {
    const server = await ownServer(t, ["--token", TOKEN, "--no-example", ...limits({ unused_asset_seconds: 1 })], { env: { force_gl_names_reuse: reuse } });
    const scene = await newScene(t, [], { server });
    // The count is taken while it draws. One framebuffer serves, with a texture for colours and one for depths.
    const counted = (textures) => async () => {
      await scene.render({ width: 8, height: 8, samples: 1 });
      const now = await scrape(server);
      return now['device_objects{kind="texture"}'] === 2 + textures && now['device_objects{kind="framebuffer"}'] === 1;
    };
    const images = [RED, GREEN, BLUE].map((color) => png([[color]]));

    for (const image of images) await scene.edit([add(undefined, "box", { texture: assetName(image), shading: "unlit" })], {}, image);
    await until(counted(3), "three textures");
    await scene.call("scene.delete");
    await scene.call("scene.create");
    await scene.edit([add("plain", "box")]);
    await until(counted(0), "them to go");
  }
});

test("only the shaders that were last used are kept, and the others come back when needed", async (t) => {
  const server = await ownServer(t, ["--token", TOKEN, "--no-example", ...limits({ shader_programs: 2 })]);
  const surfaces = [{ alpha_mode: "opaque" }, { alpha_mode: "mask" }, { alpha_mode: "blend" }, { draw: "points", point_size: 64 }];
  const colors = [RED, GREEN, BLUE, WHITE];
  const plane = (surface, index) => {
    const [color, translation] = [colors[index].map((level) => level / 255), [100 * index - 150, 0, 0]];
    return add(`plane-${index}`, "plane", { ...surface, color, translation, size: [20, 20], shading: "unlit" });
  };
  const scene = await newScene(t, surfaces.map(plane), { server });
  const camera = { position: [0, 0, 10], target: [0, 0, 0], projection: "orthographic", height: 100 };

  await until(async () => {
    const picture = await scene.render({ width: 400, height: 100, samples: 1, camera });
    assert.deepEqual(colors.map((_, index) => picture.rgb(100 * index + 50, 50)), colors);
    const programs = (await scrape(server))['device_objects{kind="program"}'];
    assert.ok(programs <= 2, `${programs} programs`);
    return programs === 2;
  }, "the programs to be counted");
});

test("a token for some scenes does not read the metrics of all", async (t) => {
  const server = await theServer();
  const admin = await connect(t, server, { token: TOKEN });
  const { token } = await admin.call("token.create", { role: "admin", scenes: ["mine"] });
  assert.equal((await ask(server, token)).status, 403);
});

test("/healthz fails while the disk does, and recovers with no edit to show the way", async (t) => {
  const server = await ownServer(t, ["--token", TOKEN]);
  const scene = await newScene(t, [], { server });
  assert.equal(await health(server), "200 ok\n");

  fillDisk(server);
  await assert.rejects(scene.edit([add("ball", "sphere")]), { kind: "storage" });
  assert.match(await health(server), /^503 storage: /);
  const failing = await scrape(server);
  assert.deepEqual([failing['healthy{part="storage"}'], failing['healthy{part="rendering"}']], [0, 1]);
  assert.ok(failing.storage_failures_total > 0);

  freeDisk(server);
  await until(async () => (await health(server)) === "200 ok\n", "it to recover");
  await scene.edit([add("ball", "sphere")]);
});

test("/healthz fails while the device does, and recovers", async (t) => {
  const machine = new Machine(["gpu"]);
  const server = await ownServer(t, ["--token", TOKEN], { env: machine.env });
  const scene = await newScene(t, [add("box", "box")], { server });

  machine.write("down", 1).write("reset", 1);
  await assert.rejects(scene.render({ width: 8, height: 8 }), { kind: "internal" });
  assert.match(await health(server), /^503 rendering: /);
  const failing = await scrape(server);
  assert.deepEqual([failing['healthy{part="rendering"}'], failing.device_resets_total], [0, 1]);

  machine.remove("down");
  await until(async () => (await health(server)) === "200 ok\n", "it to recover");
});
