// Subscribers that keep a copy of a scene from its revisions alone, and compare it with the server's.
import assert from "node:assert/strict";

import { readGraph } from "../support/graph.js";
import { Model } from "../support/model.js";
import { set } from "../support/ops.js";
import { anyCamera, DESKS, GALLERY, SANDBOXES, STAGE } from "./scenes.js";

const SCENES = [...DESKS, STAGE, GALLERY, ...SANDBOXES];
const MAGIC_BYTES = 8;

/** An export is the one way to read all of a scene at one revision while others edit it. */
async function readModel(scene) {
  const { rev, file } = await scene.export();
  const bytes = Buffer.from(file.buffer, file.byteOffset + MAGIC_BYTES, file.length - MAGIC_BYTES);
  const { root, ops } = JSON.parse(bytes.subarray(4, 4 + bytes.readUInt32LE(0)));
  return { rev, model: new Model().apply([set("root", root), ...ops]) };
}

export async function mirror(member) {
  const { soak, random: r } = member;
  const client = await member.connect();
  const scene = client.scene(SCENES[member.index % SCENES.length]);
  const subscription = scene.subscribe();
  // From one reset to the next: the last revision heard of, those not yet applied, and the copy.
  let run;
  subscription.on("reset", ({ rev, reason }) => {
    run = { rev, changes: [] };
    soak.count(`mirrors read afresh (${reason})`);
  });
  subscription.on("change", (change) => {
    if (change.rev !== run.rev + 1) soak.fault(`${member.name}: revision ${change.rev} follows ${run.rev}`);
    run.rev = change.rev;
    run.changes.push(change);
  });
  subscription.on("close", (reason) => reason && soak.fault(`${member.name}: ${reason.message}`));
  await subscription.next("reset");

  const compare = async () => {
    await client.ready();
    const began = run;
    const { rev, model } = await readModel(scene);
    // After a new connection, the revisions that it missed may still be on their way.
    while (run === began && run.rev < rev) await new Promise((resolve) => setTimeout(resolve, 20));
    if (run !== began) return;
    const { copy, changes } = run;
    // If it differs, the next comparison starts from the server's.
    Object.assign(run, { copy: model, changes: changes.filter((change) => change.rev > rev) });
    if (!copy) return;
    for (const change of changes.filter((change) => change.rev <= rev)) copy.apply(change.ops);
    assert.deepEqual(copy.graph, model.graph);
    soak.count("mirrors compared");
  };

  const step = async () => {
    await compare();
    await scene.setPresence({ camera: anyCamera(r), [`tool ${r.below(4)}`]: r.oneIn(2) ? null : "measure" });
    if (r.oneIn(3)) await scene.emit({ ping: r.numbers(3, -1) });
    if (r.oneIn(10)) await member.cut(client);
  };

  // Nothing changes any more, so it can also be read node by node.
  const finish = async () => {
    await compare();
    assert.deepEqual(run.copy.graph, await readGraph({ get: (id) => scene.node(id) }, run.copy.ids));
  };
  return { everyMs: 4000, step, finish };
}
