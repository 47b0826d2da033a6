// Random sequences whose outcome is known: undo in reverse order, and scenes that come and go.
// DIORAMA_SEEDS=100-120 runs those seeds in place of the usual ones.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Actor, newActor, restart } from "../support/actors.js";
import { RpcError } from "../support/client.js";
import { cloud, sendCloud } from "../support/clouds.js";
import { fillDisk, freeDisk } from "../support/disk.js";
import { add, limits, ownServer, remove, set } from "../support/harness.js";
import { times } from "../support/lists.js";
import { Random, RandomEditor, seeds } from "../support/random.js";
import { Scene } from "../support/scene.js";
import { textStl } from "./import-fixtures.js";
import { importInto } from "./import-support.js";

const NAMES = ["a", "b", "c"];
const HEADER_BYTES = 12;
const SMALL = { width: 8, height: 8 };

/** A scene's export, cut into its ops so that a difference is short. */
const contentOf = async (scene) => (await scene.export()).toString("latin1", HEADER_BYTES).split('{"op"');

function ignoreRefusal(error) {
  // What stands for a full disk also bounds the file in memory that carries a model to its reader.
  if (!(error instanceof RpcError) || (error.kind === "internal" && !/File too large/.test(error.message))) throw error;
}

for (const seed of seeds("1")) {
  test(`undoing everybody's edits in reverse order, and redoing them, passes through every state (seed ${seed})`, async (t) => {
    const r = new Random(seed);
    const first = await newActor(t, [], { server: await ownServer(t, ["--no-example"]) });
    const actors = [first, await first.peer(), await first.peer()];
    const editor = new RandomEditor(r, first, [{ name: "elsewhere", nodes: [{ id: "root" }] }]);
    // A sound starts anew whenever an op sets it playing, and an undo's op is no exception.
    const state = async () => (await contentOf(first)).map((op) => op.replace(/"started":[\d.]+/, "").trimEnd());
    const steps = [];
    while (steps.length < 60) {
      const [actor, before] = [r.of(actors), await state()];
      if (await actor.edit(editor.edit()).catch(ignoreRefusal)) steps.push({ actor, undo: before, redo: await state() });
      await editor.look();
    }

    for (const way of ["undo", "redo", "undo"]) {
      const restartAt = r.below(2 * steps.length);
      for (const [index, step] of steps.reverse().entries()) {
        if (index === restartAt) await restart(actors, { crash: true });
        await step.actor[way]();
        assert.deepEqual(await state(), step[way], `${way} ${index}`);
      }
    }
  });
}

function randomRequest(r, scene) {
  const other = r.of(NAMES);
  const key = `key ${r.below(200)}`;
  return r.of([
    ...times(3, () => () => scene.call("scene.create", { exist_ok: r.oneIn(2) })),
    () => scene.call("scene.delete"),
    () => scene.call("scene.copy", { as: other }),
    ...times(2, () => () => scene.edit([add("cloud", "points", {}, { replace: true })], { key })),
    () => scene.edit([add("guest", "inline", { scene: other }, { replace: true })]),
    () => scene.edit([remove(r.of(["cloud", "guest", "model"]))]),
    ...times(3, () => () => sendCloud(scene, cloud(r.below(20)), { live: r.oneIn(2) })),
    () => scene.edit([set("root", { label: r.below(9) })], { live: true, key }),
    () => (r.oneIn(6) ? importInto(scene, { "a.stl": textStl(other) }, { replace: true, key }) : scene.stats()),
    ...times(2, () => () => scene.undo({ skip: r.oneIn(5) })),
    () => scene.redo({ key }),
    () => scene.history(),
    () => scene.export(),
    () => scene.subscribe({ since: r.below(5) }),
    () => scene.call("scene.unsubscribe"),
    () => scene.call("presence.set", { camera: { position: [0, 0, 5], target: [0, 0, 0] } }),
    () => (r.oneIn(3) ? scene.openView(SMALL) : scene.render(SMALL)),
  ])();
}

for (const seed of seeds("1")) {
  test(`scenes that are made, copied and deleted amid all else are stored as they were last seen (seed ${seed})`, async (t) => {
    const r = new Random(seed);
    const server = await ownServer(t, ["--no-example", ...limits({ history_revisions: 4 })]);
    const actors = await Promise.all(times(4, () => Actor.join(t, server)));
    const state = async ({ client }) => {
      const { scenes } = await client.call("scene.list");
      return Promise.all(scenes.map(async ({ scene, rev, epoch }) => [scene, rev, epoch, await contentOf(new Scene(client, scene))]));
    };
    const play = async ({ client }) => {
      for (let burst = 0; burst < 25; burst++) {
        await Promise.all(times(1 + r.below(6), () => randomRequest(r, new Scene(client, r.of(NAMES))).catch(ignoreRefusal)));
        if (r.oneIn(12)) (r.oneIn(3) ? fillDisk : freeDisk)(server);
      }
    };

    for (let round = 0; round < 2; round++) {
      await Promise.all(actors.map(play));
      freeDisk(server);
      const before = await state(actors[0]);

      await restart(actors);

      assert.deepEqual(await state(actors[0]), before);
    }
  });
}
