// Inline nodes that show a part of a scene.
import assert from "node:assert/strict";
import { test } from "node:test";

import { originOf } from "../support/graph.js";
import { add, clear, link, move, newScene, ownServer, remove, set, unlink } from "../support/harness.js";
import { times } from "../support/lists.js";
import { Scene } from "../support/scene.js";
import { assertRefused, boundsOf, hitAt, tile, under, warningsOf } from "./node-support.js";
import { BLACK, BLUE, FLAT, GREEN, RED, assertColors, look } from "./render-support.js";

const VIEW = { ...FLAT, samples: undefined, codecs: ["png"] };
const inline = (id, source, node, fields = {}) => add(id, "inline", { scene: source.name, node, ...fields });
const drawn = async (scene) => (await scene.stats()).instances;
const showing = (view, x, rgb) => view.frame(() => String(view.canvas.rgb(32 + x, 32)) === String(rgb));

test("an inline shows a subtree in its own place, before its own children, under the content's ids", async (t) => {
  const source = await newScene(t, [
    add("shelf", "group", { translation: [0, 100, 0], color: "blue" }),
    ...under("shelf", add("wheel", "group", { translation: [1, 0, 0] }), tile("other", 0)),
    ...under("wheel", tile("hub", 2)),
  ]);
  const host = await newScene(t, [
    inline("shown", source, "wheel", { translation: [10, 0, 0], color: "red" }),
    ...under("shown", tile("hub", -20)),
  ]);

  const hit = await hitAt(host, 13);
  assert.deepEqual([hit.path, hit.inline], [["root", "shown", "wheel", "hub"], "shown"]);
  assert.equal((await hitAt(host, -10)).inline, undefined);
  assert.deepEqual(await originOf(host, hit.path), [13, 0, 0]);
  assert.deepEqual(await boundsOf(host), [[-12.5, -2.5, 0], [15.5, 2.5, 0]]);
  assertColors(await look(host), [[13, 0, RED], [-10, 0, RED], [10, 0, BLACK]]);
  const { visits } = await host.call("scene.traverse");
  assert.deepEqual(visits.map(({ id, depth }) => `${depth}${id}`), ["0root", "1shown", "2wheel", "3hub", "2hub"]);
});

test("content inherits the inline's appearance, names its own scene's materials, and yields to override", async (t) => {
  const paint = (color) => under(null, add("paint", "material", { color }));
  const source = await newScene(t, [...paint("lime"), tile("bare", 0), tile("painted", 10, { material: "paint" })]);
  const host = await newScene(t, [...paint("white"), inline("shown", source, undefined, { color: "red" })]);
  assertColors(await look(host), [[0, 0, RED], [10, 0, GREEN]]);
  await source.edit([set("paint", { color: "blue" })]);
  assertColors(await look(host), [[0, 0, RED], [10, 0, BLUE]]);
  await host.edit([set("shown", { override: true })]);
  assertColors(await look(host), [[0, 0, RED], [10, 0, RED]]);
  assertColors(await look(source), [[10, 0, BLUE]]);
});

test("a source's edits reach the open views of its hosts' hosts, at their own revision", async (t) => {
  const source = await newScene(t, under(null, tile("part", 0, { color: "red" })));
  const middle = await newScene(t, [inline("shown", source, "part")]);
  const host = await newScene(t, [inline("shown", middle)]);
  const view = await host.openView(VIEW);
  await view.settled();

  for (const [op, x, color] of [
    [set("part", { color: "blue" }), 0, BLUE],
    [...under("part", tile("child", 10)), 10, BLUE],
    [{ ...tile("part", 0, { color: "lime" }), replace: true }, 0, GREEN],
    [clear(), 0, BLACK],
  ]) {
    await source.edit([op]);
    assert.equal((await showing(view, x, color)).rev, 1);
  }
});

test("starting an animation in a source starts its hosts' views, wherever the animation stands", async (t) => {
  const track = { node: "part", field: "color", times: [0, 0.05], values: ["red", "blue"], interpolation: "step" };
  for (const parent of ["part", "root"]) {
    const source = await newScene(t, [
      tile("part", 0), ...under(parent, add("blush", "animation", { tracks: [track] })),
    ]);
    const host = await newScene(t, [inline("shown", source, "part")]);
    assertColors(await look(host, { time: 1 }), [[0, 0, BLUE]]);
    const view = await host.openView(VIEW);
    await view.settled();
    assert.deepEqual(view.canvas.rgb(32, 32), RED);

    await source.edit([set("blush", { playing: true })]);

    await showing(view, 0, BLUE);
  }
});

test("a source may come later, go and come again", async (t) => {
  const source = { name: "made-later" };
  const host = await newScene(t, [inline("shown", source, "part")]);
  const later = new Scene(host.client, source.name);
  const view = await host.openView(VIEW);
  for (const [name, color] of [["red", RED], ["blue", BLUE]]) {
    assert.match(await warningsOf(host, "shown"), /no such scene/);
    await later.call("scene.create");
    assert.match(await warningsOf(host, "shown"), /no such node/);
    await later.edit([tile("part", 0, { color: name })]);
    assert.equal(await warningsOf(host, "shown"), "");
    await showing(view, 0, color);
    await later.call("scene.delete");
    await showing(view, 0, BLACK);
    assert.equal(await drawn(host), 0);
  }
  await host.edit([set("shown", { scene: null })]);
  assert.match(await warningsOf(host, "shown"), /needs a scene/);
});

test("a refused edit of a source leaves its host as it was, and still following", async (t) => {
  const source = await newScene(t, [tile("part", 0)]);
  const host = await newScene(t, [inline("shown", source, "part")]);
  await assertRefused(source, [remove("part"), add("part", "disk", { inner_radius: 2 })], { kind: "invalid" });
  assert.equal((await host.stats()).area, 25);
  await source.edit([set("part", { size: [1, 2] })]);
  assert.equal((await host.stats()).area, 2);
});

test("inlines on a cycle show nothing until it is broken, and others go on", async (t) => {
  const [a, b] = [await newScene(t, [add("box", "box")]), await newScene(t, [add("box", "box")])];
  const onlooker = await newScene(t, [inline("shown", a)]);
  const counts = () => Promise.all([a, b, onlooker].map(drawn));
  await a.edit([inline("shown", b)]);
  assert.deepEqual(await counts(), [2, 1, 2]);

  await b.edit([inline("shown", a)]);
  assert.deepEqual(await counts(), [1, 1, 1]);
  for (const scene of [a, b]) assert.match(await warningsOf(scene, "shown"), /itself/);

  await a.edit([unlink("shown", { parent: "root" })]);
  assert.deepEqual(await counts(), [1, 2, 1]);
  await a.edit([link("shown", { parent: "box" })]);
  assert.deepEqual(await counts(), [1, 1, 1]);
  await b.edit([set("shown", { node: "spare" }), inline("again", b, "box")]);
  assert.deepEqual(await counts(), [3, 2, 3]);
  await b.edit([move("again", { parent: "box" })]);
  assert.deepEqual(await counts(), [2, 1, 2]);
});

test("inlines nest 16 deep, and the 17th shows nothing", async (t) => {
  const scene = await newScene(t);
  const chain = times(17, (i) => inline(`n${i + 1}`, scene, `n${i}`, { translation: [1, 0, 0] }));
  await scene.edit([
    ...under(null, add("n0", "box"), chain), ...["n16", "n17"].map((id) => link(id, { parent: "root" })),
  ]);
  assert.deepEqual(await boundsOf(scene), [[15.5, -0.5, -0.5], [16.5, 0.5, 0.5]]);
  assert.equal((await hitAt(scene, 16)).path.length, 18);
  assert.match(await warningsOf(scene, "n17"), /nest too deeply/);

  await scene.edit([{ ...add("n1", "box"), parent: null, replace: true }]);

  assert.deepEqual(await boundsOf(scene), [[14.5, -0.5, -0.5], [16.5, 0.5, 0.5]]);
});

test("a host's own edit cannot pass a limit; a source's hides the inlines until they fit", async (t) => {
  const server = await ownServer(t, ["--no-example", "--limit=paths=20", "--limit=depth=6"]);
  const source = await newScene(t, [add("part", "group")], { server });
  const host = await newScene(t, [
    add("own", "box"), inline("a", source, "part"), inline("b", source, "part"),
  ], { server });
  // The host has 6 paths, and 2 more for each box.
  await source.edit(under("part", times(7, (i) => add(`box${i}`, "box"))));
  assert.equal(await drawn(host), 15);
  await assertRefused(host, [add("more", "group")], { kind: "limit", message: /paths/ });

  for (const [grow, shrink] of [
    [under("box6", add("last", "box")), [remove("last")]],
    [times(4, (i) => move(`box${i + 1}`, { parent: `box${i}` })), [move("box4", { parent: "part" })]],
  ]) {
    await source.edit(grow);
    assert.equal(await drawn(host), 1);
    assert.match(await warningsOf(host, "a"), /past a limit/);
    await host.edit([set("own", { color: "red" })]);
    await source.edit(shrink);
    assert.equal(await drawn(host), 15);
  }
});

test("a host that a source has taken past a limit can be cut back in steps, but not grow", async (t) => {
  const server = await ownServer(t, ["--no-example", "--limit=paths=20"]);
  const source = await newScene(t, [], { server });
  const row = [add("row", "instances", { positions: [0, 0, 0] }), ...under("row", add("own", "box"))];
  const host = await newScene(t, [...row, ...[..."abc"].map((id) => inline(id, source))], { server });
  await source.edit(times(10, (i) => add(`box${i}`, "box")));

  await assertRefused(host, [
    remove("a"), remove("b"), set("row", { positions: times(60, () => 0) }),
  ], { kind: "limit" });
  await host.edit([remove("a")]);
  assert.equal(await drawn(host), 1);
  await host.edit([remove("b")]);
  assert.equal(await drawn(host), 11);
});

test("through random edits of three scenes, each draws what a plain unfolding of them gives", async (t) => {
  const server = await ownServer(t, ["--no-example", "--limit=paths=40"]);
  const scenes = [];
  for (let i = 0; i < 3; i++) scenes.push(await newScene(t, [], { server }));
  let seed = 7;
  const pick = (list) => list[(seed = (seed * 48271) % 0x7fffffff) % list.length];
  const ids = [..."abcd"];
  const anywhere = () => pick([...ids, "root"]);
  const fresh = (op) => ({ ...op, replace: true, parent: pick([anywhere(), "root", null]) });
  const makers = [
    () => fresh(add(pick(ids), "box")),
    () => fresh(inline(pick(ids), pick(scenes), anywhere())),
    () => set(pick(ids), { scene: pick(scenes).name, node: anywhere() }),
    ...[link, link, link, unlink].map((op) => () => op(pick(ids), { parent: anywhere() })),
  ];
  const nodes = new Map();
  const contentOf = ({ fields }) => nodes.get(`${fields.scene} ${fields.node}`);
  const childrenOf = (node) => node.children.map((step) => nodes.get(`${node.scene} ${step.split("#")[0]}`));
  const reaches = (node, wanted, seen = new Set()) =>
    node === wanted ||
    (node && !seen.has(node) && seen.add(node) && [
      contentOf(node), ...childrenOf(node),
    ].some((below) => reaches(below, wanted, seen)));
  const unfold = (node, inlines) => {
    const content = inlines && contentOf(node) && !reaches(contentOf(node), node) ? [contentOf(node)] : [];
    return [node, ...[...content, ...childrenOf(node)].flatMap((below) => unfold(below, inlines))];
  };
  let withInlines = 0;

  for (let round = 0; round < 400; round++) {
    const edited = pick(scenes);
    await edited.edit([pick(makers)()]).catch((error) => assert.equal(error.op, 0));
    await Promise.all([...ids, "root"].map(async (id) => {
      const node = await edited.get(id).catch((error) => assert.equal(error.kind, "not_found"));
      nodes.set(`${edited.name} ${id}`, node && { ...node, scene: edited.name });
    }));
    const roots = scenes.map(({ name }) => nodes.get(`${name} root`));
    if (roots.some((root) => !root || unfold(root, true).length > 40)) continue;
    const boxes = (inlines) => roots.map((root) => unfold(root, inlines).filter(({ type }) => type === "box").length);
    assert.deepEqual(await Promise.all(scenes.map(drawn)), boxes(true), `round ${round}`);
    withInlines += String(boxes(true)) !== String(boxes(false));
  }
  assert.ok(withInlines > 50, `only ${withInlines} rounds showed anything through an inline`);
});
