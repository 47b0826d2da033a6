// Resets and shortages of memory, which tests/support/driver_double.c brings about.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Picture, add, assertSamePicture, newScene, ownServer, set, until } from "../support/harness.js";
import { range } from "../support/lists.js";
import { Machine } from "../support/machine.js";
import { http } from "../support/raw.js";
import { BLUE, FLAT, GREEN, RED, SIDE, aboutY, card, look, putImage, wall } from "./render-support.js";

const MIB = 2 ** 20;
const VIEW = { width: SIDE, height: SIDE, background: "black", camera: FLAT.camera, codecs: ["png"], adaptive: false };

async function start(t) {
  const machine = new Machine(["gpu"]);
  const server = await ownServer(t, ["--no-example"], { env: machine.env });
  const timesLogged = (text) => server.stderr.split(text).length - 1;
  return { machine, server, timesLogged };
}

// A card of one colour, from a texture with so many texels a side.
async function paintedScene(t, server, color, side) {
  const scene = await newScene(t, [], { server });
  const texels = Buffer.alloc(side * side * 4, Buffer.from([...color, 255]));
  await scene.edit([card("card", { color: "white", texture: await scene.put(new Picture(side, side, texels).png()) })]);
  return scene;
}

// A view of a red sheet, heavy enough for any device to simplify. It comes as a function that moves it, and checks the frame.
async function detailedView(t, server) {
  const [cells, copies] = [100, 40];
  const corners = range(cells * cells).map((cell) => cell + Math.floor(cell / cells));
  const sheet = {
    positions: range((cells + 1) ** 2).flatMap((i) => [(i % (cells + 1)) - cells / 2, Math.floor(i / (cells + 1)) - cells / 2, 0]),
    indices: corners.flatMap((i) => [i, i + 1, i + cells + 2, i, i + cells + 2, i + cells + 1]),
  };
  const places = add("places", "instances", { positions: Array(3 * copies).fill(0) });
  const scene = await newScene(t, [places, add("sheet", "mesh", { ...sheet, shading: "unlit", color: "red" }, { parent: "places" })], { server });
  const view = await scene.openView(VIEW);
  let tag = 0;
  const move = async () => {
    await view.update({ camera: { ...FLAT.camera, height: SIDE + (++tag % 2) }, tag });
    const { timing } = await view.frame((frame) => frame.tag === tag);
    assert.equal(view.canvas.count(([r, g, b]) => r === 255 && g + b === 0), SIDE * SIDE);
    return { isSimplified: timing.triangles < cells * cells * copies, uploaded: timing.uploaded_bytes };
  };
  await until(async () => (await move()).isSimplified, "the sheet's detail");
  return move;
}

test("a render that meets a reset comes out the same, with its texture, environment and shadows", async (t) => {
  const { machine, server, timesLogged } = await start(t);
  const scene = await newScene(t, [], { server });
  await scene.edit([
    set("root", { environment: await putImage(scene, [[RED, BLUE]]), environment_visible: true }),
    wall({ size: [50, 50], texture: await putImage(scene, [[GREEN, [255, 255, 255]]]) }),
    add("ball", "sphere", { radius: 6, translation: [10, 0, 20], shading: "phong" }),
    add("sun", "light", { rotation: aboutY(45), shadows: true }),
  ]);
  const before = await look(scene);
  // A loud reset is reported by every call, and a quiet one only on asking.
  for (const [loud, draw] of [[0, 2], [1, 1]]) {
    machine.write("loud", loud).write("reset", draw);
    assertSamePicture(await look(scene), before);
    assert.ok(!machine.has("reset"));
  }
  await until(() => timesLogged("rendering again on Double GPU") === 2, "the log");
  assert.equal(timesLogged("the device was reset"), 2);
});

test("while the device stays down, edits go on and renders fail; then the view resumes", async (t) => {
  const { machine, server, timesLogged } = await start(t);
  const scene = await newScene(t, [card("card", { color: "red" })], { server });
  const view = await scene.openView(VIEW);
  await view.settled();

  machine.write("down", 1).write("reset", 1);
  await scene.edit([set("card", { color: "lime" })]);
  await until(() => timesLogged("the device cannot be used") > 0, "the outage");
  await assert.rejects(look(scene), { kind: "internal", message: /the device was reset, and is not back/ });
  const { rev } = await scene.edit([set("card", { color: "blue" })]);

  machine.remove("down");
  await view.settled({ rev });
  assert.deepEqual([view.canvas.rgb(5, 5), (await look(scene)).at()], [BLUE, BLUE]);
});

test("the server stops cleanly while the device is down and a view waits for it", async (t) => {
  const { machine, server, timesLogged } = await start(t);
  const scene = await newScene(t, [card("card", {})], { server });
  machine.write("down", 1).write("reset", 1);
  await scene.openView(VIEW);
  await until(() => timesLogged("the device cannot be used") > 0, "the outage");
  await server.stop();
});

test("a picture that always resets the device is given up, and the next is drawn", async (t) => {
  const { machine, server } = await start(t);
  const scene = await newScene(t, [card("card", { color: "red" })], { server });
  machine.write("reset", 0);
  await assert.rejects(look(scene), { kind: "internal", message: /reset each time/ });
  machine.remove("reset");
  assert.deepEqual((await look(scene)).at(), RED);
});

test("renders that are under way together all survive a reset", async (t) => {
  const { machine, server } = await start(t);
  const colors = [RED, GREEN, BLUE];
  const scenes = await Promise.all(colors.map((color) => paintedScene(t, server, color, 4)));
  machine.write("reset", 5);
  const pictures = await Promise.all(range(12).map((i) => look(scenes[i % 3])));
  assert.deepEqual(pictures.map((picture) => picture.at()), range(12).map((i) => colors[i % 3]));
  assert.ok(!machine.has("reset"));
});

test("scenes that do not fit together take turns, and one that cannot fit is refused alone", async (t) => {
  const { machine, server, timesLogged } = await start(t);
  // Meshes take 4 MiB, and each texture 1.
  machine.write("memory", 6.5 * MIB);
  const colors = [RED, GREEN, BLUE];
  const scenes = await Promise.all(colors.map((color) => paintedScene(t, server, color, 512)));
  const huge = await paintedScene(t, server, RED, 1024);
  const lookAtAll = () => Promise.all([...scenes, ...scenes].map(async (scene) => (await look(scene)).at()));
  assert.deepEqual(await lookAtAll(), [...colors, ...colors]);
  await until(() => timesLogged("out of memory; evicting") > 0, "the log");

  const refusal = assert.rejects(look(huge), { kind: "limit", message: /the device is out of memory/ });
  assert.deepEqual(await lookAtAll(), [...colors, ...colors]);
  await refusal;
});

test("while other programs leave the device no memory, it is unhealthy; then the view resumes", async (t) => {
  const { machine, server } = await start(t);
  const scene = await newScene(t, [card("card", { color: "red" })], { server });
  const health = async () => (await http(server, "/healthz")).text;

  machine.write("memory", 1);
  const view = await scene.openView(VIEW);
  await until(async () => /rendering: the device has no free memory/.test(await health()), "the shortage");
  const { rev } = await scene.edit([set("card", { color: "blue" })]);

  machine.remove("memory");
  await view.settled({ rev });
  assert.deepEqual([view.canvas.rgb(5, 5), (await health()).trim()], [BLUE, "ok"]);
});

test("a mesh's detail, which only the device holds, is taken back on eviction and built again after a reset", async (t) => {
  const { machine, server } = await start(t);
  const move = await detailedView(t, server);
  machine.write("memory", 16 * MIB);
  await assert.rejects(look(await paintedScene(t, server, RED, 2048)), { kind: "limit" });
  const { isSimplified, uploaded } = await move();
  assert.ok(isSimplified && uploaded > 0);

  machine.write("reset", 1);
  await move();
  await until(async () => (await move()).isSimplified, "the detail to be built again");
  assert.ok(!machine.has("reset"));
});
