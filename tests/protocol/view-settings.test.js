// A view's own root, only, overrides, background and cameras.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, assertSamePicture, link, newScene, remove, set } from "../support/harness.js";
import { under } from "./node-support.js";
import { BLACK, BLUE, FLAT, GREEN, RED, WHITE, assertColors, card, look } from "./render-support.js";

const VIEW = { ...FLAT, samples: undefined };
const tile = (id, fields = {}) => card(id, { size: [9, 9], ...fields });
const hide = (id) => ({ id, fields: { visible: false } });

// One tile at x = -20, red by inheritance, and at x = 20, green by a material; and a blue one above.
const TILES = [
  add("paint", "material", { color: "lime" }, { parent: null }),
  add("left", "group", { translation: [-20, 0, 0], color: "red" }),
  add("right", "group", { translation: [20, 0, 0], material: "paint" }),
  ...under("left", add("holder", "group")),
  ...under("holder", tile("tile")),
  ...under("right", link("tile")),
  tile("top", { translation: [0, 20, 0], color: "blue" }),
];
const colorsOf = (picture) => [[-20, 0], [20, 0], [0, 20]].map(([x, y]) => picture.rgb(32 + x, 32 - y));
const shows = async (scene, settings) => colorsOf(await look(scene, settings));

async function canvasAt(view, rev) {
  await view.settled({ rev });
  return view.canvas;
}

test("a root is shown from the default state, attached or not, and its hits have whole paths", async (t) => {
  const scene = await newScene(t, [...TILES, set("tile", { color: null }), add("loose", "group", { color: "white" }, { parent: null }), ...under("loose", link("tile"))]);
  const pathIn = async (root, x = 32) => (await (await scene.openView({ ...VIEW, root })).pick(x, 32))?.path;

  assertColors(await look(scene, { root: "holder" }), [[0, 0, [204, 204, 204]], [-20, 0, BLACK], [0, 20, BLACK]]);
  assert.deepEqual(await shows(scene, { root: "right" }), [BLACK, GREEN, BLACK]);
  assertColors(await look(scene, { root: "loose" }), [[0, 0, WHITE]]);
  assert.deepEqual(await pathIn("holder"), ["root", "left", "holder", "tile"]);
  assert.deepEqual(await pathIn(["root", "right", "tile"]), ["root", "right", "tile"]);
  assert.deepEqual(await pathIn("loose"), ["loose", "tile"]);
  assert.equal(await pathIn("holder", 12), undefined);
});

test("a view of a root follows edits anywhere, and waits for a root that has gone", async (t) => {
  const scene = await newScene(t, TILES);
  const view = await scene.openView({ ...VIEW, root: "right" });
  const after = async (ops) => colorsOf(await canvasAt(view, (await scene.edit(ops)).rev));

  assert.deepEqual(await after([set("paint", { color: "blue" })]), [BLACK, BLUE, BLACK]);
  assert.deepEqual(await after([set("top", { name: "elsewhere" })]), [BLACK, BLUE, BLACK]);
  assert.deepEqual(await after([remove("right")]), [BLACK, BLACK, BLACK]);
  assert.equal(await view.pick(52, 32), null);
  assert.deepEqual(await after([tile("right", { translation: [20, 0, 0], color: "red" })]), [BLACK, RED, BLACK]);
  await view.update({ root: null, tag: 1 });
  await view.settled({ tag: 1 });
  assert.deepEqual(colorsOf(view.canvas), [RED, RED, BLUE]);
});

test("only shows subtrees, instances and entries in place, lit as in the whole scene", async (t) => {
  const scene = await newScene(t, TILES);

  assert.deepEqual(await shows(scene, { only: ["tile"] }), [RED, GREEN, BLACK]);
  assert.deepEqual(await shows(scene, { only: [["root", "right", "tile"], "top"] }), [BLACK, GREEN, BLUE]);
  assert.deepEqual(await shows(scene, { only: ["top", "root"] }), [RED, GREEN, BLUE]);
  assert.deepEqual(await shows(scene, { only: [] }), [BLACK, BLACK, BLACK]);
  assert.deepEqual(await shows(scene, { only: ["tile", "top"], root: "right" }), [BLACK, GREEN, BLACK]);
  await scene.edit([add("sun", "light", { kind: "directional", color: "lime" }), set("top", { shading: "phong", color: "white" }), set("root", { ambient_light: "black" })]);
  assertClose((await shows(scene, { only: ["top"] }))[2], GREEN, 1);
});

test("what only names twice is drawn once", async (t) => {
  const scene = await newScene(t, [
    add("row", "instances", { positions: [-20, 0, 0, 20, 0, 0, 0, 20, 0] }),
    ...under("row", tile("glass", { color: "white", opacity: 0.5 })),
  ]);
  const [[once], entry] = [await shows(scene), (n) => ["root", `row[${n}]`]];

  assert.deepEqual(await shows(scene, { only: [entry(0), entry(2), entry(0), [...entry(2), "glass"]] }), [once, BLACK, once]);
  assert.deepEqual(await shows(scene, { only: [entry(1), ["root", "row"], "glass", "row"] }), [once, once, once]);
});

test("overrides change a node, one instance or a material, for one picture alone", async (t) => {
  const scene = await newScene(t, TILES);
  const path = ["root", "right", "tile"];
  const cases = [
    [[hide("tile")], [BLACK, BLACK, BLUE]],
    [[{ path, fields: { color: "white" } }], [RED, WHITE, BLUE]],
    [[{ path, fields: { color: "white" } }, { id: "tile", fields: { color: "blue" } }], [BLUE, WHITE, BLUE]],
    [[hide("top"), { id: "top", fields: { color: "red" } }], [RED, GREEN, BLACK]],
    [[{ id: "paint", fields: { color: "red" } }], [RED, RED, BLUE]],
    [[{ id: "left", fields: { color: null } }], [[204, 204, 204], GREEN, BLUE]],
    [[{ id: "left", fields: { translation: [0, 20, 1] } }], [BLACK, GREEN, RED]],
    [[{ id: "top", fields: { size: [200, 200], translation: [0, 0, 1] } }], [BLUE, BLUE, BLUE]],
    [[{ id: "root", fields: { color: "white", override: true } }], [WHITE, WHITE, WHITE]],
    [[], [RED, GREEN, BLUE]],
  ];
  for (const [overrides, expected] of cases) {
    assert.deepEqual(await shows(scene, { overrides }), expected, JSON.stringify(overrides));
    assert.deepEqual(await shows(scene), [RED, GREEN, BLUE]);
  }
  assert.deepEqual(await shows(scene, { only: ["tile"], overrides: cases[1][0] }), [RED, WHITE, BLACK]);
  assert.deepEqual(await shows(scene, { root: "right", overrides: cases[1][0] }), [BLACK, WHITE, BLACK]);
  assert.equal((await scene.stats()).rev, 1);
});

test("overrides reach lights, switches, the background and the content of an inline", async (t) => {
  const library = await newScene(t, [tile("part", { color: "red" })]);
  const scene = await newScene(t, [
    set("root", { ambient_light: "black" }),
    add("sun", "light", { kind: "directional" }),
    add("guest", "inline", { scene: library.name, node: "part", translation: [-20, 0, 0] }),
    add("choice", "switch", { translation: [20, 0, 0] }),
    ...under("choice", tile("first", { color: "red" }), tile("second", { color: "blue" })),
    tile("lit", { translation: [0, 20, 0], shading: "phong", color: "white" }),
  ]);
  const cases = [
    [{ id: "sun", fields: { color: "blue" } }, [RED, RED, BLUE]],
    [{ path: ["root", "sun"], fields: { on: false } }, [RED, RED, BLACK]],
    [{ id: "choice", fields: { which: 1 } }, [RED, BLUE, WHITE]],
    [{ path: ["root", "choice"], fields: { which: "none" } }, [RED, BLACK, WHITE]],
    [{ path: ["root", "guest", "part"], fields: { color: "lime" } }, [GREEN, RED, WHITE]],
  ];
  for (const [override, expected] of cases) {
    assertClose(await shows(scene, { overrides: [override] }), expected, 1, JSON.stringify(override));
    assertClose(await shows(scene), [RED, RED, WHITE], 1);
  }
  for (const target of [{ id: "root" }, { path: ["root"] }]) {
    assertColors(await look(scene, { background: null, overrides: [{ ...target, fields: { background: "blue" } }] }), [[0, 0, BLUE]]);
  }
  assertColors(await look(library), [[0, 0, RED]]);
});

test("views on one connection keep their own settings through edits, and settle on scene.render", async (t) => {
  const scene = await newScene(t, TILES);
  const settings = [{}, { overrides: [hide("top"), { path: ["root", "right", "tile"], fields: { color: "white" } }] }, { only: ["left", "top"], background: "lime" }];
  const views = await Promise.all(settings.map((own) => scene.openView({ ...VIEW, ...own })));
  const after = async (ops) => {
    const { rev } = await scene.edit(ops);
    const canvases = await Promise.all(views.map((view) => canvasAt(view, rev)));
    return canvases.map(colorsOf);
  };

  assert.deepEqual(await after([set("left", { color: "blue" })]), [[BLUE, GREEN, BLUE], [BLUE, WHITE, BLACK], [BLUE, GREEN, BLUE]]);
  for (const [i, view] of views.entries()) assertSamePicture(view.canvas, await scene.render({ ...VIEW, ...settings[i] }));
  assert.deepEqual(await Promise.all(views.map(async (view) => [(await view.pick(52, 32))?.node, (await view.pick(32, 12))?.node])), [
    ["tile", "top"], ["tile", undefined], [undefined, "top"],
  ]);
  assert.deepEqual(views.flatMap((view) => view.take()), [], "looking through one view disturbs no other");
  assert.deepEqual(await after([remove("top"), remove("right")]), [[BLUE, BLACK, BLACK], [BLUE, BLACK, BLACK], [BLUE, GREEN, GREEN]]);
  const back = [tile("top", { translation: [0, 20, 0], color: "red" }), add("right", "group", { translation: [20, 0, 0], color: "red" }), link("tile", { parent: "right" })];
  assert.deepEqual(await after(back), [[BLUE, RED, RED], [BLUE, WHITE, BLACK], [BLUE, GREEN, RED]]);
});

test("an update replaces a list, keeps what it does not name, and null resets", async (t) => {
  const scene = await newScene(t, TILES);
  const view = await scene.openView({ ...VIEW, overrides: [hide("top")] });
  const after = async (settings) => {
    await view.update(settings);
    const { paths } = await view.call("view.pick_rect", { x: 0, y: 0, width: 65, height: 65 });
    return paths.map((path) => path[1]).sort();
  };

  assert.deepEqual(await after({ background: "red" }), ["left", "right"]);
  assert.deepEqual(await after({ overrides: [{ id: "left", fields: { pickable: false } }] }), ["right", "top"]);
  assert.deepEqual(await after({ only: ["tile"] }), ["right"]);
  await assert.rejects(view.update({ only: null, overrides: [hide("nobody")] }), { kind: "not_found" });
  assert.deepEqual(await after({ overrides: null }), ["left", "right"]);
  assert.deepEqual(await after({ only: null }), ["left", "right", "top"]);
});

test("an override wins over an animation of the same field, and leaves its others playing", async (t) => {
  const tracks = [
    { node: "top", field: "color", times: [0, 1], values: ["blue", "lime"] },
    { node: "top", field: "translation", times: [0, 1], values: [[0, 0, 0], [0, 20, 0]] },
  ];
  const scene = await newScene(t, [...TILES, add("show", "animation", { tracks, time: 1 })]);

  assert.deepEqual((await shows(scene, { overrides: [{ id: "top", fields: { color: "red" } }] }))[2], RED);
  assert.deepEqual((await shows(scene))[2], GREEN);
});

test("a transparent background has no alpha where nothing is", async (t) => {
  const picture = await look(await newScene(t, TILES), { background: "transparent" });

  assert.deepEqual([picture.rgba(32, 32)[3], picture.rgba(12, 32)], [0, [...RED, 255]]);
});

const CAMERAS = [
  ...TILES,
  add("shots", "switch"),
  ...under("shots", ...[-20, 20].map((x, i) => add(`shot${i}`, "camera", { translation: [x, 0, 50], projection: "orthographic", height: 5 }))),
];

test("a node camera, a switch of them and the root's choice follow edits and overrides", async (t) => {
  const scene = await newScene(t, CAMERAS);
  const sees = async (camera, settings) => (await look(scene, { camera, ...settings })).rgb(0, 0);
  const second = { overrides: [{ id: "shots", fields: { which: 1 } }] };

  assert.deepEqual([await sees({ node: "shot0" }), await sees({ node: "shot1" }), await sees({ node: "shots" })], [RED, GREEN, RED]);
  assert.deepEqual(await sees({ node: "shots" }, second), GREEN);
  assert.deepEqual(await sees({ node: "shot0" }, { overrides: [{ id: "shot0", fields: { translation: [0, 20, 50] } }] }), BLUE);
  assert.deepEqual(await sees({ node: "shot0" }, { overrides: [{ path: ["root", "shots", "shot0"], fields: { height: 30 } }] }), BLACK);
  assert.deepEqual(await sees(null, { overrides: [{ id: "root", fields: { camera: "shot1" } }, ...second.overrides] }), GREEN);
  assert.deepEqual(await sees({ node: "shot1" }, { root: "right" }), GREEN);
  await scene.edit([set("root", { camera: "shot0" })]);
  assert.deepEqual([await sees(null), await sees(null, second)], [RED, GREEN]);

  const view = await scene.openView({ ...VIEW, camera: { node: "shots" }, root: "right" });
  const { rev } = await scene.edit([set("shots", { which: 1 })]);
  assertClose((await view.frame((frame) => frame.rev === rev)).camera.position, [20, 0, 50]);
  assertClose((await view.pick(32, 32)).position, [20, 0, 0]);
  await scene.edit([set("shot1", { translation: [22, 1, 50] })]);
  assertClose((await view.pick(32, 32)).position, [22, 1, 0]);
  await view.update({ overrides: [{ id: "shot1", fields: { height: 65 } }] });
  assertClose((await view.pick(30, 32)).position, [20, 1, 0]);
});

test("a camera that only an override lets through may be named", async (t) => {
  const scene = await newScene(t, [...CAMERAS, set("shots", { which: "none" })]);

  const picture = await look(scene, { camera: { node: "shots" }, overrides: [{ id: "shots", fields: { which: 1 } }] });

  assert.deepEqual(picture.rgb(0, 0), GREEN);
  await assert.rejects(look(scene, { camera: { node: "shots" } }), { kind: "invalid", field: "camera" });
});

test("fit frames what the view shows: its root, its only, and nodes as overridden", async (t) => {
  const scene = await newScene(t, [...TILES, add("row", "instances", { positions: [0, -20, 0, 7, -20, 0] }), ...under("row", tile("seat"))]);
  const cases = [
    [["top"], {}, [0, 20, 0]],
    [["top", ["root", "right"]], {}, [10, 10, 0]],
    [[["root", "row[1]"]], {}, [7, -20, 0]],
    [[], { only: ["left"] }, [-20, 0, 0]],
    [[], { root: "right" }, [20, 0, 0]],
    [["top"], { overrides: [{ id: "top", fields: { translation: [1, 2, 3] } }] }, [1, 2, 3]],
  ];
  for (const [fit, settings, target] of cases) {
    const { camera } = await look(scene, { camera: { fit }, ...settings });
    assertClose(camera.target, target, 1e-6, JSON.stringify([fit, settings]));
  }
  const square = await look(scene, { camera: { fit: ["top"], direction: [0, 0, -1], projection: "orthographic" } });
  assertColors(square, [[-27, 27, BLUE], [27, -27, BLUE], [32, 0, BLACK], [0, 32, BLACK]]);
});

test("bad settings are refused by name", async (t) => {
  const library = await newScene(t, [tile("part")]);
  const scene = await newScene(t, [
    ...TILES,
    add("guest", "inline", { scene: library.name, node: "part" }),
    add("row", "instances", { positions: [0, 0, 0] }),
    add("mesh", "mesh", { positions: Array(9).fill(0) }),
  ]);
  const one = (override) => ({ overrides: [override] });
  const invalid = [
    ...[5, [], "a b", ["root", "guest", "part"]].map((root) => ({ root })),
    ...["top", [5], [[]], [["left", "holder"]], {}].map((only) => ({ only })),
    ...[{}, "top", [5], [null]].map((overrides) => ({ overrides })),
    ...[{ id: "top" }, { fields: {} }, { id: "top", path: ["root", "top"], fields: {} }, { ...hide("top"), extra: 1 }].map(one),
    ...[5, { radius: 1 }, { color: "sky" }].map((fields) => one({ id: "top", fields })),
    one({ id: "guest", fields: { node: "root" } }),
    one({ id: "mesh", fields: { indices: [0, 1, 7] } }),
    ...[{ node: "top" }, { node: 5 }, { fit: "top" }, { fit: [], direction: [0, 0, 0] }, { fit: [], node: "top" }].map((camera) => ({ camera })),
    ...["clear", 5].map((background) => ({ background })),
  ];
  const missing = [{ root: "nobody" }, { only: ["nobody"] }, one(hide("nobody")), one({ path: ["root", "tile"], fields: {} }), { camera: { fit: ["nobody"] } }];
  for (const [kind, list] of [["invalid", invalid], ["not_found", missing]]) {
    for (const settings of list) {
      for (const method of ["scene.render", "view.open"]) {
        await assert.rejects(scene.call(method, settings), { kind, field: Object.keys(settings)[0] }, JSON.stringify(settings));
      }
    }
  }
});
