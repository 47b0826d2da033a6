// Views with equal settings share pictures and H.264 streams.
import assert from "node:assert/strict";
import { test } from "node:test";

import { newActor } from "../support/actors.js";
import { add, assertSamePicture, set } from "../support/harness.js";

const SIZE = { width: 160, height: 96, adaptive: false };
const SHAPES = [add("ball", "sphere", { color: "orange" }), add("box", "box", { translation: [3, 0, 0] })];
const from = (x) => ({ position: [x, 2, 16], target: [0, 0, 0] });
const shift = (x) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1];
const sharing = ({ timing }) => [timing.views, timing.encodings];
const all = (views, act) => Promise.all(views.map(act));

/** A leader, and a settled view on a connection of its own for each of `settings`. */
async function gather(t, settings) {
  const leader = await newActor(t, SHAPES);
  const views = [];
  for (const each of settings) {
    const aim = each.camera ? {} : { follow: leader.actor };
    views.push(await (await leader.peer()).openView({ ...SIZE, ...aim, ...each }));
  }
  await all(views, (view) => view.settled());
  await acknowledged(views);
  return { leader, views };
}

/** A connection's messages are taken in order, so a reply shows that its acknowledgements are in. */
const acknowledged = (views) => all(views, (view) => view.client.call("server.info"));

/** Moves the followers' camera, and gives the frame in which each of `views` shows that. */
async function lead(leader, views, x) {
  await leader.call("presence.set", { camera: from(x) });
  const frames = await all(views, (view) => view.frame(({ camera }) => camera.position[0] === x));
  await acknowledged(views);
  return frames;
}

/** The kinds of H.264's NAL units in a frame. 5 is a key picture, and 7 and 8 set a decoder up. */
function unitsOf({ attachment: bytes }) {
  return [...bytes.keys()].filter((i) => i > 2 && bytes.readUIntBE(i - 3, 3) === 1).map((i) => bytes[i] & 31);
}

function isKey(frame) {
  const [{ codec, key }] = frame.parts;
  assert.deepEqual([codec, ...[5, 7, 8].map((unit) => unitsOf(frame).includes(unit))], ["h264", key, key, key]);
  return key;
}

test("followers share one picture, moving and settled, encoded once for each codec", async (t) => {
  const { leader, views } = await gather(t, [{}, {}, {}, { codecs: ["png"] }]);

  const moving = await lead(leader, views, 5);
  const settled = await all(views, (view) => view.settled());

  assert.deepEqual(moving.map(sharing), Array(4).fill([4, 2]));
  assert.deepEqual(moving.map(({ parts }) => parts[0].codec), ["jpeg", "jpeg", "jpeg", "png"]);
  assert.deepEqual(settled.map(sharing), Array(4).fill([4, 1]));
  const exact = await leader.render({ width: SIZE.width, height: SIZE.height, camera: from(5) });
  for (const view of views) assertSamePicture(view.canvas, exact);
});

test("settings are compared by value, and any difference gets a picture of its own", async (t) => {
  const box = (fields) => [{ id: "box", fields: { color: "red", name: "Box", matrix: shift(3), ...fields } }];
  const base = { camera: from(0), only: ["ball", "box"], overrides: box(), background: "navy" };
  const differences = [
    { width: 161 },
    { camera: { ...from(0), fov: 44 } },
    { only: ["ball"] },
    { overrides: box({ color: "lime" }) },
    { overrides: box({ matrix: shift(4) }) },
    { background: "black" },
  ];
  const settings = [base, base, ...differences.map((difference) => ({ ...base, ...difference }))];
  const { leader, views } = await gather(t, settings);

  const edit = await leader.edit([set("ball", { radius: 1.5 })]);

  assert.deepEqual(await all(views, async (view) => (await view.frame()).timing.views), [2, 2, 1, 1, 1, 1, 1, 1]);
  for (const [index, view] of views.entries()) {
    await view.settled(edit);
    assertSamePicture(view.canvas, await leader.render({ width: SIZE.width, height: SIZE.height, ...settings[index] }));
  }
});

test("a stalled viewer holds nobody up, and then gets all that it missed", async (t) => {
  const { leader, views } = await gather(t, [{ camera: from(0) }, { camera: from(0) }]);
  const [quick] = views;
  let edit;
  for (let step = 0; step < 8; step++) {
    edit = await leader.edit([add(`n${step}`, "box", { translation: [2 * step - 8, step - 4, 0] })]);
    await quick.frame(({ rev }) => rev === edit.rev);
  }

  await all(views, (view) => view.settled(edit));

  const exact = await leader.render({ width: SIZE.width, height: SIZE.height, camera: from(0) });
  for (const view of views) assertSamePicture(view.canvas, exact);
});

test("H.264 has a key frame first, after a change of size and after `codecs`, and patches go beside it", async (t) => {
  const scene = await newActor(t, SHAPES);
  const view = await scene.openView({ ...SIZE, camera: from(0), codecs: ["h264"] });
  let tag = 0;
  const update = async (change) => (await view.update({ ...change, tag: ++tag }), view.frame((frame) => frame.tag === tag));
  assert.equal(isKey(await view.frame()), true);
  assert.equal(isKey(await update({ camera: from(1) })), false);

  const { rev } = await scene.edit([set("ball", { color: "red" })]);
  assert.equal((await view.frame((frame) => frame.rev === rev)).parts[0].codec, "png");
  assert.equal(isKey(await update({ camera: from(2) })), false);
  assert.equal(isKey(await update({ codecs: ["h264", "jpeg"] })), true);

  const odd = await update({ width: 161, height: 95 });
  assert.deepEqual([isKey(odd), odd.width, odd.parts[0].width, odd.parts[0].height], [true, 161, 162, 96]);
  assert.equal((await update({ background: "transparent" })).parts[0].codec, "png");
  await update({ background: null });
  const { parts } = await update({ codecs: ["jpeg"] });
  assert.deepEqual(parts.map(({ codec, width, height }) => [codec, width, height]), [["jpeg", 161, 95]]);
});

test("followers share an H.264 stream, and one that misses a frame starts its own", async (t) => {
  const { leader, views } = await gather(t, Array(3).fill({ codecs: ["h264"] }));
  const [first, second, stalling] = views;
  // The streams with which they opened may take a second to merge.
  let x = 0;
  while ((await lead(leader, views, ++x / 8))[0].timing.encodings > 1);

  const together = await lead(leader, views, -1);
  assert.deepEqual(together.map(sharing), Array(3).fill([3, 1]));
  assert.deepEqual(together.map(isKey), [false, false, false]);

  for (const step of [-2, -3, -4, -5]) {
    assert.deepEqual((await lead(leader, [first, second], step)).map(isKey), [false, false]);
  }
  assert.equal(isKey(await stalling.frame(({ camera }) => camera.position[0] === -5)), true);
  await acknowledged(views);

  let frames;
  do frames = await lead(leader, views, ++x / 8);
  while (frames[0].timing.encodings > 1);
  assert.deepEqual(frames.map(isKey), [true, true, true]);
});
