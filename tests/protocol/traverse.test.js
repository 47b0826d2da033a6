import assert from "node:assert/strict";
import { test } from "node:test";

import { add, link, newScene, ownServer, remove, set } from "../support/harness.js";
import { under } from "./node-support.js";

// root(A(B(S) C(S)) W(X Y) L(N F) H(K)), where W has chosen Y and H is invisible.
const GRAPH = [
  ...[add("A", "group", { translation: [1, 0, 0] }), add("W", "switch", { which: 1 }), add("L", "lod"), add("H", "group", { visible: false })],
  ...under("A", add("B", "group", { name: "Wheel left", scale: 2 }), add("C", "group", { name: "WHEEL right" })),
  ...under("B", add("S", "sphere", { name: "Große Öse", translation: [0, 1, 0], slices: 3 })),
  ...under("C", link("S")),
  ...under("W", add("X", "box"), add("Y", "light")),
  ...under("L", add("N", "box"), add("F", "box")),
  ...under("H", add("K", "box", { color: "red" })),
];

const traverse = (scene, params) => scene.call("scene.traverse", params);
// A post event is written "/A".
const spell = (visits) => visits.map(({ id, event }) => (event === "post" ? `/${id}` : id)).join(" ");
const walk = async (scene, params) => spell((await traverse(scene, params)).visits);

async function paged(scene, params, between = () => {}) {
  const visits = [];
  for (let cursor, first = true; first || cursor; first = false) {
    const page = await traverse(scene, { ...params, cursor });
    assert.ok(page.visits.length <= params.limit && (first || page.visits.length > 0));
    visits.push(...page.visits);
    if ((cursor = page.cursor)) await between(cursor);
  }
  return visits;
}

// Asking for a page uses up the walk that the server kept for it, so the next asker gets a new one.
const useUp = (scene, params) => (cursor) => traverse(scene, { ...params, cursor });

test("each option lists what it says", async (t) => {
  const scene = await newScene(t, GRAPH);
  const cases = [
    [{}, "root A B S C S W X Y L N F H K"],
    [{ order: "breadth_first" }, "root A W L H B C X Y N F K S S"],
    [{ from: "A", post: true }, "A B S /S /B C S /S /C /A"],
    [{ from: "A", post: true, once: true }, "A B S /S /B C /C /A"],
    [{ from: "B", order: "breadth_first" }, "B S"],
    [{ active: true }, "root A B S C S W Y L N"],
    [{ active: true, from: "H" }, ""],
    [{ active: true, from: "X" }, "X"],
    [{ max_depth: 0, post: true }, "root /root"],
    [{ max_depth: 1 }, "root A W L H"],
    [{ match: { type: "light" } }, "Y"],
    [{ match: { type: ["lod", "switch"] }, post: true }, "W /W L /L"],
    [{ match: { name: "wheel*" } }, "B C"],
    [{ match: { name: "wheel" } }, ""],
    [{ match: { name: "GROSSE o\u0308s?" }, once: true }, "S"],
    [{ match: { name: "*", id: ["A", "C"] } }, "C"],
    [{ match: { id: [] } }, ""],
    [{ prune: { type: ["group", "lod"] }, post: true }, "root A /A W X /X Y /Y /W L /L H /H /root"],
    [{ prune: { id: "B" }, match: { id: "S" } }, "S"],
    [{ stop: { id: "S" }, post: true }, "root A B S"],
    [{ stop: { id: "X" }, match: { type: "group" } }, "A B C"],
    [{ stop: { id: "C" }, order: "breadth_first" }, "root A W L H B C"],
    [{ stop: { id: "X" }, active: true, from: "W" }, "W Y"],
  ];
  for (const [params, expected] of cases) assert.equal(await walk(scene, params), expected, JSON.stringify(params));
  assert.deepEqual((await traverse(scene, { from: "A" })).visits.map(({ depth }) => depth), [0, 1, 2, 1, 2]);
});

test("include adds paths, matrices, counts and fields", async (t) => {
  const scene = await newScene(t, [...GRAPH, link("S", { parent: "C" }), add("T", "text", { depth: 3 })]);
  const only = async (id, include, from) => (await traverse(scene, { match: { id }, include, from })).visits;

  assert.deepEqual((await only("S", ["path", "world"])).map(({ path, world }) => [path.join(" "), world.slice(12, 15)]), [
    ["root A B S", [1, 2, 0]], ["root A C S", [1, 1, 0]], ["root A C S#2", [1, 1, 0]],
  ]);
  assert.deepEqual(await only("C", ["type", "name", "child_count", "radius"]), [
    { id: "C", depth: 2, event: "pre", type: "group", name: "WHEEL right", child_count: 2 },
  ]);
  assert.deepEqual((await only(["C", "S"], ["place_count"], "C")).map((visit) => visit.place_count), [1, 3, 3]);
  assert.deepEqual((await only(["X", "K"], ["color", "size"])).map(({ color, size }) => [color, size]), [[null, [1, 1, 1]], ["red", [1, 1, 1]]]);
  assert.deepEqual(await only("T", ["depth"]), [{ id: "T", depth: 1, event: "pre", text_depth: 3 }]);
  assert.deepEqual((await only("S", ["path"], ["root", "A", "C", "S#2"])).map(({ path, depth }) => [path.at(-1), depth]), [["S#2", 0]]);
});

test("a walk may start at a detached node or an entry, and goes into inlines", async (t) => {
  const library = await newScene(t, [add("part", "group", { translation: [0, 0, 7] }), add("bolt", "box", {}, { parent: "part" })]);
  const scene = await newScene(t, [
    add("loose", "group", { translation: [4, 0, 0] }, { parent: null }),
    ...under("loose", add("guest", "inline", { scene: library.name, node: "part" })),
    ...under("guest", add("own", "box")),
    add("trees", "instances", { positions: [0, 0, 0, 10, 0, 0], translation: [0, 1, 0] }),
    ...under("trees", add("tree", "cone", { translation: [0, 0, 2] })),
  ]);
  const places = async (from) =>
    (await traverse(scene, { from, include: ["path", "world", "child_count"] })).visits.map((visit) => [
      visit.path.join(" "), visit.world?.slice(12, 15), visit.child_count, visit.inline,
    ]);

  assert.deepEqual(await places("loose"), [
    ["loose", [4, 0, 0], 1, undefined],
    ["loose guest", [4, 0, 0], 2, undefined],
    ["loose guest part", [4, 0, 7], 1, "guest"],
    ["loose guest part bolt", [4, 0, 7], 0, "guest"],
    ["loose guest own", [4, 0, 0], 0, undefined],
  ]);
  assert.equal(await walk(scene, { from: ["loose", "guest", "part"] }), "part bolt");
  assert.deepEqual((await places("trees"))[1], ["root trees tree", undefined, 0, undefined]);
  assert.deepEqual((await places(["root", "trees[1]"])).map((place) => place.slice(0, 2)), [
    ["root trees[1]", [10, 1, 0]], ["root trees[1] tree", [10, 1, 2]],
  ]);
});

test("pages add up to the whole list, for every mix of options, whether the walk was kept or not", async (t) => {
  const scene = await newScene(t, [...GRAPH, add("loose", "group", {}, { parent: null }), ...under("loose", link("A"), link("W"), link("A"))]);
  const choices = [
    [{}, { post: true }, { order: "breadth_first" }],
    ...[{ active: true }, { once: true }, { match: { type: ["sphere", "box"] } }, { prune: { id: "B" } }].map((option) => [{}, option]),
    ...[{ stop: { id: "Y" } }, { max_depth: 2 }, { from: "loose" }].map((option) => [{}, option]),
  ];
  const mixes = choices.reduce((all, options) => all.flatMap((mix) => options.map((option) => ({ ...mix, ...option }))), [{}]);

  for (const [i, mix] of mixes.entries()) {
    const params = { ...mix, include: ["path"], limit: 1 + (i % 5) };
    const { visits, cursor } = await traverse(scene, { ...params, limit: undefined });
    assert.equal(cursor, undefined);
    assert.deepEqual(await paged(scene, params), visits, JSON.stringify(params));
    assert.deepEqual(await paged(scene, params, useUp(scene, params)), visits, JSON.stringify(params));
  }
});

test("more walks at once than the server keeps all reach their ends", async (t) => {
  const scene = await newScene(t, GRAPH);

  const walks = await Promise.all(Array.from({ length: 40 }, (_, i) => paged(scene, { from: "A", post: true, max_depth: 9 + i, limit: 2 })));

  assert.deepEqual(new Set(walks.map(spell)), new Set(["A B S /S /B C S /S /C /A"]));
});

test("setting fields between pages neither repeats nor skips a node", async (t) => {
  for (const kept of [true, false]) {
    const scene = await newScene(t, GRAPH);
    const params = { active: true, limit: 6 };
    const { cursor } = await traverse(scene, params);
    if (!kept) await useUp(scene, params)(cursor);

    await scene.edit([set("B", { visible: false })]);

    assert.equal(await walk(scene, { ...params, cursor }), "W Y L N");
  }
});

test("a cursor ends when the graph changes, or its node is no longer reached", async (t) => {
  const scene = await newScene(t, GRAPH);
  const params = { active: true, limit: 3 };
  const { cursor } = await traverse(scene, params);
  await useUp(scene, params)(cursor);

  await scene.edit([set("A", { visible: false })]);
  await assert.rejects(traverse(scene, { ...params, cursor }), { kind: "conflict" });

  const fresh = await traverse(scene, params);
  await scene.edit([remove("K")]);
  await assert.rejects(traverse(scene, { ...params, cursor: fresh.cursor }), { kind: "conflict" });
});

test("a walk of a detached subtree outlasts changes to what it inlines, and its scene may go", async (t) => {
  const library = await newScene(t, [add("part", "group"), ...under("part", add("P", "box"), add("Q", "box"), add("R", "box"))]);
  const scene = await newScene(t, [add("guest", "inline", { scene: library.name, node: "part" }, { parent: null })]);
  const params = { from: "guest", limit: 3 };
  const { cursor } = await traverse(scene, params);

  await library.edit([remove("Q"), add("Q", "cone", {}, { parent: "part", index: 1 })]);

  assert.equal(await walk(scene, { ...params, cursor }), "Q R");
  await scene.call("scene.delete");
  await library.edit([remove("P")]);
  await assert.rejects(traverse(scene, { ...params, cursor }), { kind: "not_found" });
});

test("a page ends early rather than outgrow what a client may be sent", async (t) => {
  const server = await ownServer(t, ["--limit", "client_output_bytes=1000000"]);
  const places = Array.from({ length: 49 }, () => link("big", { parent: "root" }));
  const scene = await newScene(t, [add("big", "group", { name: "x".repeat(100000) }), ...places], { server });

  const first = await traverse(scene, { include: ["name"] });

  assert.ok(first.cursor && JSON.stringify(first).length < 1000000);
  assert.equal((await paged(scene, { include: ["name"], limit: 1000 })).length, 51);
});

test("bad parameters are refused by name", async (t) => {
  const scene = await newScene(t, GRAPH);
  const { cursor } = await traverse(scene, { limit: 1 });
  const filters = ["box", [], { type: "boxx" }, { colour: "red" }, { id: 5 }, { name: [["a"]] }];
  const cases = [
    ...["match", "prune", "stop"].flatMap((name) => filters.map((filter) => [{ [name]: filter }, name])),
    ...["path", ["nothing"], [5], {}].map((include) => [{ include }, "include"]),
    ...["", "???", "AAAA", 5].map((bad) => [{ cursor: bad }, "cursor"]),
    ...[5, [], ["A", "B"], "a b"].map((from) => [{ from }, "from"]),
    ...["nobody", ["root", "B"], ["root", "A[0]"], ["root", "A#2"]].map((from) => [{ from }, "from", "not_found"]),
    [{ cursor, once: true }, "cursor"],
    [{ cursor, from: "A" }, "cursor"],
    [{ order: "sideways" }, "order"],
    [{ order: "breadth_first", post: true }, "post"],
    [{ max_depth: -1 }, "max_depth"],
    [{ limit: 0 }, "limit"],
    [{ limit: 1e7 }, "limit", "limit"],
    [{ once: 1 }, "once"],
  ];
  for (const [params, field, kind = "invalid"] of cases) {
    await assert.rejects(traverse(scene, params), { kind, field }, JSON.stringify(params));
  }
});
