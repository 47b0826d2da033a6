// Views, subscriptions and presence after a lost connection.
import assert from "node:assert/strict";

import { add, assertClose, newScene, Picture, remove, set } from "../support/harness.js";
import { BLACK, BLUE, flatScene, RED, tile } from "./fixtures.js";
import { behindProxy, handleOn, record, settledFrame, test, watch } from "./sdk.js";

const CAMERA = { position: [0, 0, 10], target: [0, 0, 0], fov: 90 };

const pictureOf = ({ parts }) => Picture.decode("png", Buffer.from(parts[0].bytes));

/** What a view of 20 by 20 through CAMERA shows at x = -6, 0 and 6. */
const colorsOf = (frame) => [4, 10, 16].map((x) => pictureOf(frame).rgb(x, 10));

test("a view comes back with what changed meanwhile", async (t) => {
  const theirs = await flatScene(t, [tile("part", "red", 0)]);
  const { proxy, scene, client, goOffline } = await behindProxy(t, theirs);
  const states = record(client, "state");
  const view = watch(scene, { width: 40, height: 40 });
  const old = await settledFrame(view);
  await assert.rejects(view.update({ height: -1 }), { kind: "invalid", field: "height" });

  await goOffline();
  await assert.rejects(scene.stats(), { kind: "disconnected" });
  const tag = await view.update({ width: 60 });
  const { rev } = await theirs.edit([set("part", { color: "blue" })]);
  proxy.mend();

  const frame = await settledFrame(view, tag);
  assert.deepEqual([frame.rev, frame.width, frame.height], [rev, 60, 40]);
  assert.deepEqual(pictureOf(frame).rgb(30, 20), BLUE);
  assert.equal((await view.pick(30, 20, { frame: old })).node, "part");
  assert.deepEqual(states, ["reconnecting", "connected"]);
});

test("a view passes over the nodes that have gone, until they are back", async (t) => {
  const top = add("top", "group", { shading: "unlit", translation: [0, 0, 0] }, { parent: "out-of-sight" });
  const tiles = [-6, 0, 6].map((x, i) => tile(`part${i}`, "red", x, { parent: "top" }));
  const theirs = await flatScene(t, [add("out-of-sight", "group", { translation: [0, 50, 0] }), top, ...tiles]);
  const { proxy, scene, goOffline } = await behindProxy(t, theirs);
  const view = watch(scene, { width: 20, height: 20, camera: CAMERA, root: "top", background: "black" });
  const overrides = ["part1", "part2"].map((id) => ({ id, fields: { color: "blue" } }));
  await view.next("frame");
  await view.update({ only: ["part1", "part2"], overrides });
  const shows = (colors) => view.next("frame", (frame) => frame.settled && `${colorsOf(frame)}` === `${colors}`);

  for (const [gone, left, back] of [
    ["part2", [BLACK, BLUE, BLACK], [tiles[2]]],
    ["top", [BLACK, BLACK, BLACK], [top, ...tiles]],
  ]) {
    await goOffline();
    await theirs.edit([remove(gone), tile(`beside-${gone}`, "red", -6)]);
    proxy.mend();
    assert.deepEqual(colorsOf(await settledFrame(view)), left);
    await Promise.all([shows([BLACK, BLUE, BLUE]), theirs.edit(back)]);
  }
});

test("a view whose camera node has gone takes the scene's, but a new one is refused", async (t) => {
  const theirs = await flatScene(t, [tile("part", "red", 0), add("eye", "camera", { translation: [50, 0, 5] })]);
  const { proxy, scene, goOffline } = await behindProxy(t, theirs);
  const settings = { width: 20, height: 20, camera: { node: "eye" } };
  const view = watch(scene, settings);
  await view.next("frame");

  await goOffline();
  await theirs.edit([remove("eye")]);
  proxy.mend();

  assert.deepEqual(colorsOf(await settledFrame(view)), [BLACK, RED, BLACK]);
  assert.equal((await scene.view(settings).next("close")).field, "camera");
});

test("subscriptions catch up without a reset, and one made offline starts afresh", async (t) => {
  const theirs = await newScene(t, [add("box", "box")]);
  const { proxy, scene, goOffline } = await behindProxy(t, theirs);
  const follow = () => {
    const [subscription, seen] = [scene.subscribe(), []];
    subscription.on("reset", ({ reason, rev }) => seen.push(`${reason} ${rev}`));
    subscription.on("change", ({ rev }) => seen.push(rev));
    return { subscription, seen };
  };
  const [first, second] = [follow(), follow()];
  await second.subscription.next("reset");

  await goOffline();
  for (const label of [1, 2]) await theirs.edit([set("box", { label })]);
  const late = follow();
  proxy.mend();
  await late.subscription.next("reset");
  await Promise.all([late.subscription.next("change"), scene.edit([set("box", { label: 3 })])]);

  assert.deepEqual(first.seen, ["subscribed 1", 2, 3, 4]);
  assert.deepEqual([second.seen, late.seen], [first.seen, ["subscribed 3", 4]]);
});

test("a subscription is reset when its scene was made again", async (t) => {
  const theirs = await newScene(t, [add("box", "box")]);
  const { proxy, scene, goOffline } = await behindProxy(t, theirs);
  const subscription = scene.subscribe();
  await subscription.next("reset");

  await goOffline();
  await theirs.call("scene.delete");
  const { epoch } = await theirs.call("scene.create");
  proxy.mend();

  assert.deepEqual(await subscription.next("reset"), { reason: "epoch", rev: 0, epoch });
  const [change] = await Promise.all([subscription.next("change"), theirs.edit([add("ball", "sphere")])]);
  assert.equal(change.rev, 1);
});

test("presence and following come back, without those who have left", async (t) => {
  const theirs = await newScene(t);
  const { proxy, scene, client, goOffline } = await behindProxy(t, theirs);
  const [leader, leaver] = [await handleOn(t, theirs), await handleOn(t, theirs)];
  const { actor } = leader.client.session;
  const [mine, leaders] = [scene.subscribe(), leader.subscribe()];
  await Promise.all([leader.setPresence({ camera: CAMERA }), leaver.setPresence({}), scene.setPresence({ a: 1 })]);
  const view = watch(scene, { width: 8, height: 8, follow: actor });
  await settledFrame(view);
  assert.equal(mine.others.size, 2);

  const leaves = ({ session }) => leaders.next("presence", (it) => it.actor === session.actor && !it.state);
  await Promise.all([leaves(client), leaves(leaver.client), goOffline()].concat(leaver.client.close()));
  await leader.setPresence({ camera: { ...CAMERA, position: [1, 2, 3] } });
  const back = leaders.next("presence", ({ state }) => state?.b);
  const setting = scene.setPresence({ b: 2 });
  proxy.mend();

  const [frame, { state }] = await Promise.all([settledFrame(view), back, setting]);
  assertClose(frame.camera.position, [1, 2, 3]);
  assert.deepEqual([state, [...mine.others.keys()]], [{ a: 1, b: 2 }, [actor]]);
});
