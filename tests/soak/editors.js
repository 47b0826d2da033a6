// Clients that change scenes: with edits that must be there exactly once, with streams, and at random.
import assert from "node:assert/strict";

import { bytesOf } from "../support/client.js";
import { ATTACHED } from "../support/clouds.js";
import { times } from "../support/lists.js";
import { add, clear, remove, set } from "../support/ops.js";
import { RandomEditor } from "../support/random.js";
import { anySize, DESKS, SANDBOXES, STAGE } from "./scenes.js";

const ENTRIES = 16;
// Fills the few megabytes of recent revisions that a scene keeps in memory within minutes.
const BALLAST = "x".repeat(3000);

/**
 * A node that lists the numbers of its owner's latest edits. Each edit pushes its own in front, so one that is
 * lost or applied twice shows until 16 more have been made, and it is looked at long before that.
 */
export class Ledger {
  /** What the node must hold, latest first. */
  entries = times(ENTRIES, () => 0);
  #last = 0;

  constructor(id) {
    this.id = id;
  }

  get creation() {
    return add(this.id, "points", { positions: this.entries.flatMap((number) => [number, 0, 0]), visible: false });
  }

  /** The ops of one more edit. */
  next() {
    this.entries = [++this.#last, ...this.entries.slice(0, -1)];
    const splice = (start, remove, values) => ({ op: "splice", id: this.id, field: "positions", start, remove, values });
    return [splice(0, 0, [this.#last, 0, 0]), splice(3 * ENTRIES, 3, [])];
  }

  /** `node` is the reply to node.get. A fault is reported once, and then it goes on from what is there. */
  check(node) {
    const expected = this.entries;
    this.entries = node.fields.positions.filter((_, index) => index % 3 === 0);
    assert.ok(`${this.entries}` === `${expected}`, `edits are lost or doubled: ${this.entries} in place of ${expected}`);
  }
}

export async function editor(member) {
  const { soak, name, random: r } = member;
  const join = async () => (await member.connect()).scene(DESKS[member.index % DESKS.length]);
  const ledger = new Ledger(name);
  let scene = await join();
  let made = 0;
  await scene.edit([ledger.creation]);

  const check = async () => {
    await scene.client.ready();
    ledger.check(await scene.node(name));
  };

  // Now and then the connection breaks while the requests are on their way.
  const send = async (requests) => {
    soak.noteEdit();
    let wasCut = false;
    const stop = scene.client.on("state", () => (wasCut = true));
    const [replies] = await Promise.all([Promise.all(requests), r.oneIn(25) && member.cut(scene.client)]).finally(stop);
    soak.count("edits, undos and redos acknowledged", requests.length);
    if (wasCut) soak.count("of those, across a lost connection", requests.length);
    return replies;
  };

  const makeEdit = (gesture) => {
    const fields = { translation: r.numbers(3, -3), size: r.numbers(3, 0.2, 1), meta: { ballast: BALLAST } };
    const shapes = [add(`${name}/${++made}`, "box", fields), remove(`${name}/${made - 3}`, { missing_ok: true })];
    return [[...ledger.next(), ...shapes], { gesture, key: `${name} ${made}`, label: `edit ${made}` }];
  };

  const step = async () => {
    await check();
    if (r.oneIn(30)) {
      scene.client.close();
      scene = await join();
    }
    const [before, madeBefore, gesture] = [ledger.entries, made, `drag ${made}`];
    const edits = times(1 + r.below(4), () => makeEdit(gesture));
    const replies = await send(edits.map((edit) => scene.edit(...edit)));
    if (r.oneIn(4)) assert.deepEqual(await scene.edit(...edits[0]), replies[0], "a repeated key gets the first reply");
    if (!r.oneIn(3)) return;
    const redoes = r.oneIn(2);
    await send([scene.undo(), ...(redoes ? [scene.redo()] : [])]);
    if (redoes) return;
    ledger.entries = before;
    // The boxes that came back would never be removed by the edits to come.
    await scene.edit(times(3, (back) => remove(`${name}/${madeBefore - back}`, { missing_ok: true })));
  };
  return { everyMs: 1500, step, finish: check };
}

export async function streamer(member) {
  const { soak, index, random: r } = member;
  const scene = (await member.connect()).scene(STAGE);
  const step = async () => {
    const pose = set(`arm-${index}`, { translation: r.numbers(3, -3), meta: { ballast: BALLAST } });
    const scan = r.oneIn(3) ? bytesOf(Float32Array.from(r.numbers(3 * (100 + r.below(400)), -2))) : undefined;
    await scene.live([pose, ...(scan ? [set(`scan-${index}`, { positions: ATTACHED })] : [])], scan);
    soak.count("live edits");
    // An ordinary edit amid the stream.
    if (r.oneIn(100)) await scene.edit([set("swing", { playing: true }), pose]);
  };
  return { everyMs: 250, step };
}

const REFUSALS = ["invalid", "not_found", "already_exists", "cycle", "conflict", "limit"];

function ignoreRefusal(error) {
  if (!REFUSALS.includes(error.kind)) throw error;
}

/** Uses every node type and op, and the queries. */
export async function sculptor(member) {
  const r = member.random;
  const client = await member.connect();
  const scene = client.scene(SANDBOXES[member.index]);
  const call = (method, params) => client.call(method, { scene: scene.name, ...params });
  const sources = DESKS.map((name) => ({ name, nodes: [{ id: "root" }, { id: "ball" }] }));
  const maker = new RandomEditor(r, { name: scene.name, call }, sources);
  const others = [
    () => scene.undo(),
    () => scene.redo(),
    () => scene.stats(),
    () => scene.history(),
    () => scene.traverse({ limit: 3 }),
    () => scene.raycast([0, 0, 9], [...r.numbers(2, -0.2), -1]),
    () => scene.export({ format: "glb" }),
    () => scene.render({ ...anySize(r), outputs: ["id"], samples: 1 }),
  ];
  const step = async () => {
    await client.ready();
    await maker.look();
    // Clearing takes the nodes that were left detached, which would otherwise pile up.
    const ops = r.oneIn(60) ? [clear()] : [...maker.edit(), set("root", { meta: { ballast: BALLAST.repeat(4) + r.below(1e6) } })];
    await scene.edit(ops).catch(ignoreRefusal);
    if (r.oneIn(2)) await r.of(others)().catch(ignoreRefusal);
  };
  return { everyMs: 1000, step };
}
