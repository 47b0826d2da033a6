// Clients edit, undo and reconnect at random, and each keeps a mirror from what it is told.
// DIORAMA_SEEDS=100-120 runs those seeds in place of the usual ones.
import assert from "node:assert/strict";
import { test } from "node:test";

import { caughtUp, newActor, restart } from "../support/actors.js";
import { ATTACHED, cloud } from "../support/clouds.js";
import { readWholeGraph } from "../support/graph.js";
import { add, clear, copy, limits, link, move, newScene, ownServer, remove, set, unlink } from "../support/harness.js";
import { times } from "../support/lists.js";
import { Model, sliceOf } from "../support/model.js";
import { Random, seeds } from "../support/random.js";
import { splice } from "./node-support.js";

const [CLIENTS, TURNS] = [4, 100];
// Only these are ever detached, so they lead to every node.
const IDS = times(24, (index) => `n${index}`);
const REFUSALS = ["not_found", "already_exists", "cycle", "conflict", "invalid", "limit"];

function randomOp(r, graph) {
  const present = IDS.filter((id) => id in graph);
  const [id, free] = [r.of(present), r.of(IDS.filter((id) => !(id in graph))) ?? "n0"];
  const parent = r.oneIn(2) ? "root" : r.of(Object.keys(graph));
  const place = { parent, index: r.below(graph[parent].children.length + 1) };
  const positions = r.oneIn(2) ? ATTACHED : r.numbers(6, -1);
  const look = () =>
    r.of([{ translation: r.numbers(3, -9) }, { translation: null }, { material: id ?? null }, { meta: { n: r.below(9) } }]);
  if (present.length < 6) return add(free, "points", { positions, ...look() }, place);
  const from = r.of(graph[id].parents) ?? "root";
  return r.of([
    ...times(3, () => set(id, look())),
    set(id, { positions }),
    set("root", { name: free }),
    add(free, r.of(["points", "points", "material"]), look(), r.oneIn(4) ? { parent: null } : place),
    add(id, "points", { positions }, { replace: true }),
    ...times(2, () => splice(id, "positions", r.of([0, 3]), r.numbers(r.of([0, 3, 6]), -1), { remove: r.of([0, 3]) })),
    link(id, place),
    link(id, { parent: from }),
    unlink(id, { parent: from }),
    move(id, { from, parent, index: 0, keep_world: r.oneIn(3) }),
    copy(id, { as: free, ...place }),
    r.oneIn(15) ? clear() : remove(id),
  ]);
}

class Mirror {
  model = new Model();
  rev = 0;

  constructor(t, actor, tally) {
    Object.assign(this, { t, actor, tally });
  }

  async subscribe() {
    ({ epoch: this.epoch } = await this.actor.subscribe({ since: this.rev, epoch: this.epoch }));
    await this.catchUp();
  }

  async catchUp() {
    await caughtUp(this.actor);
    if (this.actor.client.take("scene.reset").length > 0) await this.#readAfresh();
    this.read();
  }

  read() {
    for (const { rev, kind = "edit", ops } of this.actor.client.take("scene.changed")) {
      if (rev <= this.readAt) continue;
      assert.equal(rev, this.rev + 1, "the next revision");
      this.model.apply(ops);
      this.rev = rev;
      this.tally.add(kind);
    }
  }

  // An export is of one revision, however the others go on.
  async #readAfresh() {
    const file = await this.actor.export();
    const scratch = await newScene(this.t, [], { client: this.actor.client });
    await scratch.import(file);
    this.model = new Model(await readWholeGraph(scratch, IDS));
    this.rev = this.readAt = file.rev;
    this.tally.add("reset");
  }

  #request(r) {
    const { actor, model: { graph } } = this;
    const choice = r.below(20);
    if (choice < 5) return actor.undo({ skip: r.oneIn(4) });
    if (choice < 8) return actor.redo({ skip: r.oneIn(8) });
    if (choice < 10) return actor.edit([set(r.of(Object.keys(graph)), { translation: r.numbers(3, -9) })], { live: true });
    const ops = times(1 + r.below(3), () => randomOp(r, graph));
    const points = cloud(r.below(1000), 3);
    sliceOf(points);
    return actor.edit(ops, r.oneIn(3) ? { gesture: "drag" } : {}, points);
  }

  /** At the turn `forgetsAt`, it starts again from revision 0. */
  async play(r, forgetsAt) {
    for (let turn = 0; turn < TURNS; turn++) {
      const request = this.#request(r);
      if (r.oneIn(20) || turn === forgetsAt) {
        request.catch(() => {});
        this.actor.client.socket.terminate();
        await this.actor.reconnect();
        if (turn === forgetsAt) Object.assign(this, { model: new Model(), rev: 0, readAt: undefined });
        await this.subscribe();
      } else {
        await request.catch((error) => assert.ok(REFUSALS.includes(error.kind), error));
        this.read();
      }
    }
  }
}

async function assertMirrored(mirrors) {
  const [{ actor }] = mirrors;
  let graph, rev;
  // An edit from a connection that was cut may still land.
  do {
    ({ rev } = await actor.listed());
    graph = await readWholeGraph(actor, IDS).catch((error) => error);
    for (const mirror of mirrors) await mirror.catchUp();
  } while ((await actor.listed()).rev !== rev);
  for (const mirror of mirrors) assert.deepEqual([mirror.rev, mirror.model.graph], [rev, graph]);
}

for (const seed of seeds("1-2")) {
  test(`mirrors end equal to the scene, and stay so over restarts (seed ${seed})`, async (t) => {
    const trim = seed % 2 === 1;
    const server = await ownServer(t, ["--no-example", ...limits({ nodes: 60, paths: 500, ...(trim && { history_revisions: 10 }) })]);
    const first = await newActor(t, [], { server });
    const actors = [first, ...(await Promise.all(times(CLIENTS - 1, () => first.peer())))];
    const tally = new Set();
    const mirrors = actors.map((actor) => new Mirror(t, actor, tally));
    for (const mirror of mirrors) await mirror.subscribe();

    for (const crash of [false, true]) {
      await Promise.all(mirrors.map((mirror, index) => mirror.play(new Random(100 * seed + 10 * crash + index), 30 * index)));
      await assertMirrored(mirrors);
      const expected = mirrors[0].model.graph;

      await restart(actors, { crash });

      if (!crash) assert.deepEqual(await readWholeGraph(first, IDS), expected);
      for (const mirror of mirrors) {
        mirror.readAt = undefined;
        await mirror.subscribe();
      }
      await assertMirrored(mirrors);
      if (crash) assert.deepEqual(withoutPoses(mirrors[0].model.graph), withoutPoses(expected));
    }
    for (const seen of ["edit", "live", "undo", "redo", "skip", "reset"]) assert.ok(tally.has(seen), seen);
  });
}

/** A crash may lose what live edits set. */
function withoutPoses(graph) {
  return Object.entries(graph).map(([id, node]) => [id, { ...node, fields: { ...node.fields, translation: null } }]).sort();
}
