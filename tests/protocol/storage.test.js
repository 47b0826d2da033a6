// What is kept, in what form, and for how long.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";

import { DOUBLES } from "../fixtures/format-1/content.js";
import { Actor, newActor, restart } from "../support/actors.js";
import { keepMinusZero } from "../support/client.js";
import { assertCloud, cloud, sendCloud } from "../support/clouds.js";
import { folderBytes } from "../support/disk.js";
import { add, assertSamePicture, assetName, clear, limits, link, ownServer, remove, set, until } from "../support/harness.js";
import { times } from "../support/lists.js";
import { sliceOf } from "../support/model.js";
import { textStl } from "./import-fixtures.js";
import { fieldsOf, splice } from "./node-support.js";
import { ALL_SORTS, addAllSorts, assertAllSorts, churn, hasAsset, outliveHistory } from "./storage-support.js";

const serve = (t, values = {}) => ownServer(t, ["--no-example", ...limits(values)]);
const unloaded = (scene) => until(async () => !(await scene.listed()).loaded, `${scene.name} to unload`);
// Text that packing does not shrink much.
const noise = (length) => randomBytes(length).toString("base64").slice(0, length);
const SMALL = { width: 48, height: 48 };

test("every node type and kind of field comes back from the log, a checkpoint and a copy", async (t) => {
  const server = await serve(t, { history_revisions: 5 });
  const { schemas } = server.contract.document.components;
  const kindOf = (type, field) => schemas[`fields.${type}`].properties[field]["x-kind"];
  const types = Object.keys(schemas).flatMap((name) => /^fields\.(.*)/.exec(name)?.[1] ?? []);
  const used = ALL_SORTS.filter(({ fields }) => fields).map(({ type = "root", fields }) => ({ type, fields }));
  assert.deepEqual(new Set(used.map(({ type }) => type)), new Set(types));
  assert.deepEqual(
    new Set(used.flatMap(({ type, fields }) => Object.keys(fields).map((field) => kindOf(type, field)))),
    new Set(types.flatMap((type) => Object.keys(schemas[`fields.${type}`].properties).map((field) => kindOf(type, field)))),
  );
  const [logged, trimmed] = [await newActor(t, [], { server }), await newActor(t, [], { server })];
  for (const scene of [logged, trimmed]) await addAllSorts(scene);
  await outliveHistory(trimmed);
  await logged.call("scene.copy", { as: "copy" });
  const copied = await Actor.join(t, server, "copy");
  const picture = await logged.render(SMALL);

  for (const crash of [true, false]) {
    await restart([logged, trimmed, copied], { crash });

    for (const scene of [logged, trimmed, copied]) {
      await assertAllSorts(scene);
      assertSamePicture(await scene.render(SMALL), picture);
    }
  }
});

test("doubles come back bit for bit from splices, live edits, catching up, undo and redo", async (t) => {
  const scene = await newActor(t, [add("a", "points", { positions: [] }), add("b", "points")], { server: await serve(t) });
  const reversed = [...DOUBLES].reverse();
  const { epoch } = await scene.listed();
  await scene.edit(keepMinusZero([splice("a", "positions", 0, DOUBLES), set("a", { scale: DOUBLES.slice(0, 3) })]));
  await scene.edit(keepMinusZero([splice("a", "positions", 0, reversed), set("a", { scale: [1, 1, 1] })]));
  await restart([scene], { crash: true });
  await scene.subscribe({ since: 1, epoch });
  assert.deepEqual((await scene.client.next("scene.changed")).ops[0].values, DOUBLES);
  await scene.edit(keepMinusZero([set("b", { positions: DOUBLES })]), { live: true });

  await scene.undo();
  await restart([scene]);

  assert.deepEqual(await fieldsOf(scene, "a"), { positions: DOUBLES, scale: DOUBLES.slice(0, 3) });
  assert.deepEqual(await fieldsOf(scene, "b"), { positions: DOUBLES });
  await scene.redo();
  assert.deepEqual((await fieldsOf(scene, "a")).positions, reversed);
});

test("creating, deleting, uploading, and the ids that the server chose, all outlast a crash", async (t) => {
  const server = await serve(t);
  const scenes = await Promise.all(times(3, () => newActor(t, [add("old", "box")], { server })));
  const [kept, deleted, remade] = scenes;
  const unnamed = { op: "add", type: "group" };
  const { ids } = await kept.edit([unnamed, unnamed]);
  for (const scene of [deleted, remade]) await scene.call("scene.delete");
  const { epoch } = await remade.call("scene.create", { template: "studio" });
  const studio = (await remade.get("root")).children;
  await kept.put(cloud(7));

  await restart(scenes, { crash: true });

  assert.equal(await deleted.listed(), undefined);
  await assert.rejects(deleted.stats(), { kind: "not_found" });
  assert.deepEqual((({ rev, epoch }) => ({ rev, epoch }))(await remade.listed()), { rev: 0, epoch });
  assert.deepEqual((await remade.get("root")).children, studio);
  await assert.rejects(remade.undo(), { kind: "not_found" });
  const later = await kept.edit([unnamed, add("cloud", "points", { positions: sliceOf(cloud(7)) })]);
  assert.deepEqual((await kept.get("root")).children, ["old", ...ids, ...later.ids]);
  await assertCloud(kept, 7);
});

test("an idle scene unloads, and is the same when next used; one that is watched or inlined stays", async (t) => {
  const server = await serve(t, { idle_scene_seconds: 1 });
  const [viewed, source, followed] = await Promise.all(times(3, () => newActor(t, [add("part", "box")], { server })));
  await viewed.edit([add("guest", "inline", { scene: source.name, translation: [5, 0, 0] })]);
  const view = await viewed.openView(SMALL);
  await followed.subscribe();
  const idle = await newActor(t, [], { server });
  await addAllSorts(idle);
  const first = await idle.edit([add("extra", "box")], { key: "once" });
  await idle.edit([set("ball", { radius: 2 })], { live: true });
  const listed = await idle.listed();

  await unloaded(idle);

  assert.deepEqual(await idle.listed(), { ...listed, loaded: false });
  assert.deepEqual([(await viewed.listed()).loaded, (await source.listed()).loaded], [true, true]);
  assert.deepEqual(await idle.edit([add("extra", "box")], { key: "once" }), first);
  assert.deepEqual(await idle.listed(), { ...listed, loaded: true });
  await idle.undo();
  await assertAllSorts(idle, [...ALL_SORTS, set("ball", { radius: 2 })]);
  await (await followed.peer()).edit([clear()]);
  assert.equal((await followed.client.next("scene.changed")).rev, 2);

  await view.close();
  await unloaded(viewed);
  await unloaded(source);
  assert.equal((await viewed.stats()).instances, 2);
});

test("scenes load when first used, with the scenes and models that they inline", async (t) => {
  const server = await serve(t);
  const scenes = await Promise.all(times(4, () => newActor(t, [add("part", "box")], { server })));
  const [host, middle, inner, other] = scenes;
  const inline = ({ name }) => add("guest", "inline", { scene: name });
  await inner.edit([add("model", "inline", { files: { "a.stl": await inner.put(textStl("a")) } })]);
  await middle.edit([inline(inner)]);
  await host.edit([inline(middle)]);

  await restart(scenes);

  assert.deepEqual((await host.client.call("scene.list")).scenes.map(({ loaded }) => loaded), [false, false, false, false]);
  // Two clients at once, and requests that wait behind the load in their order.
  const [stats, , renamed, { rev }] = await Promise.all([
    host.stats(),
    host.edit([set("part", { name: "new" })]),
    host.get("part"),
    middle.edit([set("part", { name: "new" })]),
  ]);
  assert.deepEqual([stats.rev, stats.triangles, renamed.fields.name, rev], [2, 3 * 12 + 2, "new", 3]);
  assert.equal((await other.listed()).loaded, false);
  await host.edit([add("second", "inline", { scene: other.name })]);
  assert.equal((await host.stats()).triangles, 4 * 12 + 2);
});

test("limits do not keep a stored scene from opening", async (t) => {
  const chain = times(10, (i) => add(`n${i}`, "sphere", {}, { parent: i ? `n${i - 1}` : "root" }));
  const scene = await newActor(t, [...chain, add("cloud", "points")], { server: await serve(t) });
  await scene.edit([link("n9", { parent: "root" })]);
  await sendCloud(scene, cloud(3, 200_000));
  const tight = { nodes: 5, paths: 5, depth: 3, node_triangles: 10, json_bytes: 400, memory_bytes: 1_000_000 };

  await restart([scene], { flags: limits(tight) });

  assert.deepEqual((await scene.get("n9")).parents.sort(), ["n8", "root"]);
  assert.deepEqual((await fieldsOf(scene, "cloud")).positions, sliceOf(cloud(3, 200_000)));
  await assert.rejects(scene.edit([add("more", "group")]), { kind: "limit" });
  await scene.edit([remove("n0")]);
});

test("history is trimmed to between its limit and about twice that, in revisions and in bytes", async (t) => {
  const server = await serve(t, { history_revisions: 20, history_bytes: 300_000 });
  const emptyBytes = folderBytes(server.data);
  const [many, large] = [await newActor(t, [], { server }), await newActor(t, [], { server })];
  const kept = async (scene) => (await scene.history({ limit: 1000 })).revisions.map(({ rev }) => rev);

  for (let round = 1; round <= 12; round++) {
    await churn(many, 25);
    await until(async () => (await kept(many)).length <= 2 * 20, "revisions to be trimmed");
    const revs = await kept(many);
    assert.ok(revs.length >= 20, `${revs.length} revisions are kept`);
    assert.deepEqual(revs, times(revs.length, (index) => 25 * round - index));
  }
  for (let round = 0; round < 40; round++) await large.edit([set("root", { name: noise(100_000) })]);
  await until(async () => (await kept(large)).length <= 6, "bytes to be trimmed");

  await server.stop();
  const growth = folderBytes(server.data) - emptyBytes;
  assert.ok(growth < 3_000_000, `8 MB of edits and their inverses left ${growth} bytes`);
});

test("history_bytes counts assets from before the scene was last loaded, and live values that edits took along", async (t) => {
  const server = await serve(t, { history_bytes: 500_000 });
  const [reloaded, streamed] = await Promise.all(times(2, () => newActor(t, [add("cloud", "points")], { server })));
  const trimmed = (scene) => until(async () => (await scene.history({ before: 2 })).revisions.length === 0, "history to be trimmed");

  for (let round = 0; round < 12; round++) {
    await streamed.edit([set("cloud", { name: noise(200_000) })], { live: true });
    await streamed.edit([set("cloud", { label: round })]);
  }
  await trimmed(streamed);

  for (let mark = 0; mark < 5; mark++) {
    await restart([reloaded]);
    await sendCloud(reloaded, cloud(mark, 20_000));
  }
  await trimmed(reloaded);
});

test("assets are collected once nothing names them, and not before", async (t) => {
  const server = await serve(t, { unused_asset_seconds: 1, history_revisions: 5 });
  const scenes = await Promise.all(times(4, () => newActor(t, [add("cloud", "points")], { server })));
  const [undoable, trimmed, deleted, sharer] = scenes;
  const marks = { history: 1, current: 2, dropped: 3, checkpointed: 4, deleted: 5, shared: 6, unused: 7 };
  await sendCloud(undoable, cloud(marks.history));
  await sendCloud(undoable, cloud(marks.current));
  await sendCloud(trimmed, cloud(marks.dropped));
  await sendCloud(trimmed, cloud(marks.checkpointed));
  await sendCloud(deleted, cloud(marks.deleted));
  await sendCloud(deleted, cloud(marks.shared));
  await sendCloud(sharer, cloud(marks.shared));
  await outliveHistory(trimmed);
  await deleted.call("scene.delete");
  await sharer.put(cloud(marks.unused));

  for (const name of ["dropped", "deleted", "unused"]) {
    await until(async () => !(await hasAsset(sharer, assetName(cloud(marks[name])))), `the ${name} asset to go`);
  }
  await restart(scenes, { crash: true });

  await assertCloud(trimmed, marks.checkpointed);
  await assertCloud(sharer, marks.shared);
  await assertCloud(undoable, marks.current);
  await undoable.undo();
  await assertCloud(undoable, marks.history);
  assert.equal(await hasAsset(sharer, assetName(cloud(marks.deleted))), false);
});
