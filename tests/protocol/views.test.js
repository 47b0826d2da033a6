import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { add, assertSamePicture, clear, connect, newScene, set } from "../support/harness.js";

const SMALL = { width: 96, height: 64 };
const STILL_LIFE = [
  add("ball", "sphere", { color: "orange", metallic: 0.5, translation: [1, 0, 0] }),
  add("glass", "box", { color: "teal", opacity: 0.5, rotation: { euler: [20, 30, 0] } }),
  add("wire", "lines", { positions: [-2, -1, 0, 2, 1, 1], line_width: 2 }),
];
// Fills the picture with one exact colour.
const WALL = [add("wall", "plane", { size: [99, 99], shading: "unlit", color: "red" })];
const FACING = { ...SMALL, camera: { position: [0, 0, 5], target: [0, 0, 0] } };
const from = (x) => ({ camera: { position: [x, 2, 6], target: [0, 0, 0] } });

/**
 * The frames that have come by the time that another view has shown the same scene and settled.
 * That takes the renderer through everything a frame of this view would need.
 */
async function framesMeanwhile(scene, view) {
  const witness = await scene.openView(SMALL);
  await witness.settled();
  await witness.close();
  return view.take();
}

/** Leaves the view with two unacknowledged frames, and gives the second. */
async function fillWindow(view) {
  await view.receive();
  await view.update({ tag: 0 });
  return view.receive();
}

test("a view starts at frame 1, at 1280 by 720, and settles on a PNG", async (t) => {
  const scene = await newScene(t, WALL);
  const view = await scene.openView();

  const first = await view.frame();
  const last = first.settled ? first : await view.settled();

  assert.deepEqual([first.frame, first.rev, first.width, first.height], [1, 1, 1280, 720]);
  assert.deepEqual([...new Set(last.parts.map(({ codec }) => codec))], ["png"]);
  assert.deepEqual(view.canvas.rgba(640, 360), [255, 0, 0, 255]);
});

test("the settled canvas equals scene.render, after every kind of change", async (t) => {
  const scene = await newScene(t, STILL_LIFE);
  const settings = { width: 131, height: 77 };
  const view = await scene.openView(settings);
  let tag = 0;
  const update = async (change) => {
    Object.assign(settings, change);
    await view.update({ ...change, tag: ++tag });
    return { tag };
  };
  for (const change of [
    () => ({}),
    () => scene.edit([set("ball", { translation: [-3, 1, 0] })]),
    () => update(from(3)),
    () => scene.edit([set("glass", { color: "pink" })]),
    () => update({ width: 64, height: 200 }),
    () => update({ background: "transparent" }),
    () => scene.edit([add("sun", "light", { rotation: { euler: [-40, 20, 0] } })]),
    () => update({ background: null, camera: { fit: ["glass"] } }),
    () => scene.edit([set("root", { background: "navy" })]),
    () => update({ camera: null }),
    () => scene.edit([clear()]),
  ]) {
    await view.settled(await change());
    assertSamePicture(view.canvas, await scene.render(settings));
  }
});

test("a view outlives the node that its camera names, which a new request may not name", async (t) => {
  for (const camera of [{ fit: ["gone"] }, { node: "gone" }]) {
    const scene = await newScene(t, [add("gone", camera.node ? "camera" : "box")]);
    const view = await scene.openView({ ...SMALL, camera });

    await view.settled(await scene.edit([clear(), set("root", { background: "navy" })]));

    assert.deepEqual(view.canvas.rgb(40, 30), [0, 0, 128]);
    await assert.rejects(scene.render({ ...SMALL, camera }), { kind: "not_found", field: "camera" });
    await view.update({ width: 50, tag: 1 });
    assert.equal((await view.settled({ tag: 1 })).width, 50);
  }
});

test("a moving frame is a JPEG that shows the change, unless only PNG is decoded", async (t) => {
  const scene = await newScene(t, WALL);
  for (const [codecs, codec, color, rgb] of [
    [undefined, "jpeg", "blue", [0, 0, 255]],
    [["png"], "png", "lime", [0, 255, 0]],
    [["png", "jpeg"], "jpeg", "yellow", [255, 255, 0]],
  ]) {
    const view = await scene.openView({ ...FACING, codecs, adaptive: false });
    await view.settled();
    const { rev } = await scene.edit([set("wall", { color })]);

    const frame = await view.frame();

    assert.deepEqual([frame.rev, frame.settled, frame.parts[0].codec], [rev, false, codec]);
    assert.ok(view.canvas.rgb(40, 30).every((value, i) => Math.abs(value - rgb[i]) <= 4));
    await view.close();
  }
});

test("every edit and update is followed by a frame, even if nothing looks different", async (t) => {
  const scene = await newScene(t, WALL);
  const view = await scene.openView(FACING);
  const numbers = [];
  const until = (matches) => view.frame((frame) => (numbers.push(frame.frame), matches(frame)));
  for (let tag = 1; tag <= 5; tag++) {
    const { rev } = await scene.edit([set("wall", { name: `Wall ${tag}` })]);
    await until((frame) => frame.rev === rev);
    await view.update({ tag });
    assert.equal((await until((frame) => frame.tag === tag)).rev, rev);
  }
  assert.deepEqual(numbers, [...numbers.keys()].map((index) => index + 1));
});

test("two frames may be unacknowledged; then the newest state wins", async (t) => {
  const scene = await newScene(t, WALL);
  const view = await scene.openView({ ...FACING, codecs: ["png"] });
  const second = await fillWindow(view);
  for (let step = 1; step <= 20; step++) {
    await scene.edit([set("wall", { color: [0, step / 255, 0] })]);
    await view.update({ tag: step });
  }
  assert.deepEqual(await framesMeanwhile(scene, view), []);

  view.ack({ frame: 1 });

  const third = await view.receive();
  assert.deepEqual([second.frame, third.frame, third.rev, third.tag], [2, 3, 21, 20]);
  assert.deepEqual(view.canvas.rgb(5, 5), [0, 20, 0]);
  await view.update({ tag: 21 });
  assert.deepEqual(await framesMeanwhile(scene, view), []);
});

test("an acknowledgement covers earlier frames, and a stale or wild one frees nothing", async (t) => {
  const scene = await newScene(t, WALL);
  const view = await scene.openView(FACING);
  view.ack(await fillWindow(view));
  await view.update({ tag: 1 });
  assert.equal((await fillWindow(view)).frame, 4);

  for (const frame of [1, 2, -1, "4"]) view.ack({ frame });
  scene.client.notify("view.ack", { view: view.id + 100, frame: 4 });
  await view.update({ tag: 2 });

  assert.deepEqual(await framesMeanwhile(scene, view), []);
});

test("an idle view sends nothing, whatever happens elsewhere", async (t) => {
  const scene = await newScene(t, STILL_LIFE);
  const view = await scene.openView(SMALL);
  await view.settled();

  await newScene(t, WALL, { client: scene.client });
  await assert.rejects(scene.edit([clear(), set("ball", {})]), { op: 1 });
  await Promise.all([scene.render(SMALL), scene.stats(), view.pick(10, 10)]);

  assert.deepEqual(await framesMeanwhile(scene, view), []);
});

test("two clients see one edit, each through its own camera", async (t) => {
  const scene = await newScene(t, STILL_LIFE);
  const settings = [4, -4].map((x) => ({ ...SMALL, ...from(x) }));
  const views = [await scene.openView(settings[0]), await scene.through(await connect(t)).openView(settings[1])];

  const edit = await scene.edit([set("ball", { color: "purple" })]);

  for (const [index, view] of views.entries()) {
    assert.deepEqual((await view.settled(edit)).camera.position, settings[index].camera.position);
    assertSamePicture(view.canvas, await scene.render(settings[index]));
  }
  assert.notDeepEqual(views[0].canvas.data, views[1].canvas.data);
});

test("a client that has stopped reading holds nobody up, and catches up in one step", async (t) => {
  const scene = await newScene(t, WALL);
  const slow = await scene.through(await connect(t)).openView(FACING);
  const quick = await scene.openView(FACING);
  slow.client.socket.pause();

  for (let step = 1; step <= 20; step++) {
    const { rev } = await scene.edit([set("wall", { color: [0, 0, step / 255] })]);
    await quick.frame((frame) => frame.rev === rev);
  }
  slow.client.socket.resume();

  assert.ok((await slow.frame(({ rev }) => rev === 21)).frame <= 3);
});

test("a closed view sends no more, and belongs to its connection alone", async (t) => {
  const scene = await newScene(t, STILL_LIFE);
  const view = await scene.openView(SMALL);
  const stranger = await connect(t);
  await assert.rejects(stranger.call("view.close", { view: view.id }), { kind: "not_found" });

  assert.deepEqual(await view.close(), {});

  view.take();
  await scene.edit([clear()]);
  assert.deepEqual(await framesMeanwhile(scene, view), []);
  assert.deepEqual(scene.client.take("view.closed"), []);
  for (const method of ["view.update", "view.close"]) {
    await assert.rejects(view.call(method), { kind: "not_found" });
  }
});

test("deleting a scene closes its views", async (t) => {
  const scene = await newScene(t, STILL_LIFE);
  const view = await scene.through(await connect(t)).openView(SMALL);

  await scene.call("scene.delete");

  const closed = await view.client.next("view.closed");
  assert.equal(closed.view, view.id);
  assert.match(closed.reason, /deleted/);
  await assert.rejects(view.pick(1, 1), { kind: "not_found" });
});

test("a bad setting is refused by name, and changes nothing", async (t) => {
  const scene = await newScene(t, STILL_LIFE);
  const view = await scene.openView(SMALL);
  for (const [field, value, kind = "invalid"] of [
    ["width", 0],
    ["width", 10.5],
    ["height", 16385, "limit"],
    ["background", "plaid"],
    ["camera", "front"],
    ["codecs", ["gif"]],
    ["zoom", 2],
  ]) {
    const settings = { background: "white", [field]: value };
    await assert.rejects(view.update(settings), { kind, field });
    await assert.rejects(scene.openView(settings), { kind, field });
    await assert.rejects(scene.render(settings), { kind, field });
  }
  await view.update({ tag: 1 });
  await view.settled({ tag: 1 });
  assertSamePicture(view.canvas, await scene.render(SMALL));
});

test("a null tag clears the last one", async (t) => {
  const view = await (await newScene(t)).openView({ width: 8, height: 8 });
  await view.update({ tag: 7 });
  await view.settled({ tag: 7 });
  await view.update({ tag: null });
  assert.equal((await view.frame()).tag, null);
});

test("new input interrupts a settled frame that comes in bands, and the rest is made good later", async (t) => {
  const scene = await newScene(t, STILL_LIFE);
  const settings = { width: 800, height: 600, camera: { position: [0, 0, 20], target: [0, 0, 0] } };
  const view = await scene.openView({ ...settings, ...SMALL, adaptive: false });
  const kindOf = ({ rev, settled, parts }) => [rev, settled, parts[0].codec];
  // Every answer is late, as if from afar.
  const answer = async (frame) => (await sleep(30), view.ack(frame), frame);
  while (!(await answer(await view.receive())).settled);
  await view.update(settings);
  await answer(await view.receive());
  const bands = [await view.receive(), await view.receive()];

  const edit = await scene.edit([set("ball", { color: "red" })]);
  view.ack(bands[1]);

  assert.deepEqual(bands.map(kindOf), Array(2).fill([1, false, "png"]));
  assert.deepEqual(kindOf(await view.frame()), [edit.rev, false, "jpeg"]);
  await view.settled(edit);
  assertSamePicture(view.canvas, await scene.render(settings));
});
