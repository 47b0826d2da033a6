// Bad values, and graphs that grow too large: each is refused by name, and changes nothing.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, copy, link, move, newScene, remove, set } from "../support/harness.js";
import { times } from "../support/lists.js";
import { assertRefused, splice, under } from "./node-support.js";

const MISSING = `sha256:${"0".repeat(64)}`;
const QUAD = { positions: [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0], face_sizes: [4] };
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const pair = (id, parent) => add(id, "instances", { positions: [0, 0, 0, 1, 0, 0] }, { parent });

test("a bad field is refused, with its name and the cause", async (t) => {
  const scene = await newScene(t, [add("box", "box")]);
  const junk = await scene.put("neither a font nor a model");
  for (const [type, field, values, message = RegExp(field), others = {}, kind = "invalid"] of [
    ["switch", "which", [-1, 0.5, "first", true, 2 ** 31]],
    ["lod", "ranges", [[2, 1], [-1], [1, null], 5, [[1]]]],
    ["lod", "center", [[0, 0]]],
    ["anchor", "url", [5]],
    ["anchor", "description", [{}]],
    ["inline", "scene", [5, "", "two words", "-dash", "a/b", MISSING], /scene/],
    ["inline", "node", ["a b", ["root"]]],
    ["inline", "files", [junk, [junk]]],
    ["inline", "files", [{ "a.glb": 5 }], /a\.glb/],
    ["inline", "files", [{ "a.glb": MISSING }], /a\.glb/, {}, "not_found"],
    ["inline", "files", [{ "a.glb": junk }], /not both/, { scene: "other" }],
    ["instances", "positions", [[1, 2], ["1", 2, 3]]],
    ["instances", "positions", [[0, 0, 0]], /not both/, { matrices: IDENTITY }],
    ["instances", "matrices", [IDENTITY.slice(4)], /groups of 16/],
    ["instances", "matrices", [IDENTITY.map((n, i) => (i === 3 ? 5 : n))], /column-major/],
    ["instances", "colors", [[1, 1, 1, 0, 0, 0], [255, 0, 0]], /colors/, { positions: [0, 0, 0] }],
    ["light", "global", ["yes"]],
    ["light_off", "light", [5, ""]],
    ["light_off", "color", ["red"]],
    ["fog", "mode", ["thick"]],
    ["fog", "density", [-1]],
    ["fog", "start", [-1]],
    ["fog", "end", [1], /less than start/, { start: 2 }],
    ["disk", "inner_radius", [-1, 2]],
    ["disk", "slices", [2, 3.5]],
    ["disk", "slices", [5000], /4096/, {}, "limit"],
    ["box", "draw", ["wire"]],
    ["box", "line_width", [0, 65]],
    ["box", "point_size", [0, 65]],
    ["mesh", "face_sizes", [[2, 2], [3], [5], [4, 0], [-4]], /face_sizes/, QUAD],
    ["mesh", "face_colors", [[1, 0, 0, 0, 1, 0], [2, 0, 0], [null, 0, 0]], /face_colors/, QUAD],
    [
      "mesh", "face_materials", ["oak", ["a", "b"], [5], { materials: ["a"] }, { materials: "a", indices: [0] }],
      /face_materials/, QUAD,
    ],
    ["mesh", "face_materials", [{ materials: ["a"], indices: [1] }], /only 1 materials/, QUAD],
    ["text", "text", [5]],
    ["text", "size", [-1]],
    ["text", "depth", [-1]],
    ["text", "align", ["middle"]],
    ["text", "billboard", [1]],
    ["text", "font", [5, junk]],
    ["text", "font", [MISSING], /font/, {}, "not_found"],
    ["animation", "tracks", [{}, [5], [{}]]],
    ["animation", "speed", [1e7, "fast"]],
    ["animation", "time", [-1]],
    ["sound", "asset", [5]],
    ["sound", "asset", [MISSING], /asset/, {}, "not_found"],
    ["sound", "volume", [-1]],
    ["sound", "pitch", [0]],
  ]) {
    for (const value of values) {
      await assertRefused(
        scene, [remove("box"), add("it", type, { ...others, [field]: value })], { kind, op: 1, field, message },
      );
    }
  }
});

test("a bad track is refused, with its index and the cause", async (t) => {
  const scene = await newScene(t);
  const good = { node: "box", field: "opacity", times: [0, 1], values: [0, 1] };
  const cubic = { interpolation: "cubic", in_tangents: [0, 0] };
  for (const [keys, cause] of [
    [{ node: ["root", "box"] }, "node"],
    [{ field: "opactiy" }, "opacity"],
    [{ field: 5 }, "field"],
    ...["positions", "face_materials", "scene", "speed"].map((field) => [{ field }, "cannot be animated"]),
    ...[[1, 0], [1, 1], [-1, 0], [0, null]].map((list) => [{ times: list }, "times must rise"]),
    [{ times: [], values: [] }, "empty"],
    [{ values: [0] }, "2 times but 1 values"],
    [{ values: 1 }, "a list"],
    ...[2, null, "1"].map((value) => [{ values: [0, value] }, "value 1"]),
    [{ interpolation: "smooth" }, "smooth"],
    [{ field: "visible", values: [true, false], interpolation: "linear" }, "only step"],
    [cubic, "out_tangents"],
    [{ ...cubic, out_tangents: [0] }, "2 numbers"],
    [{ ...cubic, out_tangents: [0, null] }, "out_tangents must be numbers"],
    [{ ...cubic, out_tangents: [0, 0], interpolation: "linear" }, "for cubic"],
    [{ easing: "in" }, "easing"],
  ]) {
    const fault = { kind: "invalid", op: 0, field: "tracks", message: RegExp(`entry 1.*${cause}`) };
    await assertRefused(scene, [add("clip", "animation", { tracks: [good, { ...good, ...keys }] })], fault);
  }
});

test("a bad key of an op is refused, with its name", async (t) => {
  const scene = await newScene(t, [add("mesh", "mesh", QUAD), ...under("mesh", add("box", "box"))]);
  for (const [op, field, message = RegExp(field), kind = "invalid"] of [
    [splice("ghost", "positions", 0, []), "id", /ghost/, "not_found"],
    [splice("mesh", "position", 0, []), "field", /positions/],
    [splice("mesh", "translation", 0, [1]), "field", /translation/],
    [splice("box", "size", 0, [1]), "field", /there are none/],
    ...[-1, 0.5, 13, undefined].map((start) => [splice("mesh", "positions", start, [1]), "start"]),
    ...[-1, 13].map((count) => [splice("mesh", "positions", 0, [], { remove: count }), "remove"]),
    ...[
      5, [[1]], undefined, { attachment: true, type: "f32" },
    ].map((values) => [splice("mesh", "positions", 0, values), "values"]),
    [splice("mesh", "positions", 11, [1, 2]), "values", /groups of 3/],
    [splice("mesh", "indices", 0, [0.5]), "values"],
    [splice("mesh", "colors", 0, [2]), "values"],
    [move("box", { parent: "root", keep_world: "yes" }), "keep_world"],
    [link("box", { parent: "root", keep_world: true }), "keep_world"],
    [add("box", "box", {}, { replace: 1 }), "replace"],
    [add("root", "group", {}, { replace: true }), "id", /root/],
    [add("mesh", "group", {}, { replace: true, parent: "box" }), "parent", /box/, "not_found"],
    [remove("box", { missing_ok: "yes" }), "missing_ok"],
    [remove("root", { missing_ok: true }), "id", /root/],
    [{ op: "clear", id: "mesh" }, "id"],
  ]) {
    await assertRefused(scene, [splice("mesh", "positions", 0, [5]), op], { kind, op: 1, field, message });
  }
});

test("entries multiply paths and lights, however the edit gets there", async (t) => {
  const thousand = { positions: times(3000, () => 0) };
  const scene = await newScene(t, [
    add("a", "instances", thousand),
    ...under("a", add("b", "instances", thousand)),
    pair("c", "b"),
    ...under(null, add("spare", "instances", thousand)),
    ...under("c", add("leaf", "group")),
    ...under("spare", add("other", "group")),
  ]);
  const paths = { kind: "limit", op: 1, message: /limit paths/ };
  for (const op of [
    set("c", thousand), splice("c", "positions", 0, times(90, () => 0)), link("spare", { parent: "leaf" }),
    copy("a", { parent: "a" }),
  ]) {
    await assertRefused(scene, [set("leaf", { name: "before" }), op, set("leaf", { name: "after" })], paths);
  }
  await scene.edit(under("a", add("lamp", "light")));
  await assertRefused(scene, [link("lamp", { parent: "a" })], { kind: "limit", message: /1024 lights/ });
});

test("instances nest 16 deep, counting through inlines", async (t) => {
  const single = (i) => add(`n${i}`, "instances", { positions: [1, 0, 0] }, { parent: i ? `n${i - 1}` : "root" });
  const scene = await newScene(t, [...times(16, single), ...under("n15", add("box", "box"))]);
  assert.deepEqual((await scene.stats()).bounds[1], [16.5, 0.5, 0.5]);
  const fault = { kind: "limit", message: /nest 16/ };
  await assertRefused(scene, [single(16)], fault);
  await assertRefused(await newScene(t), [
    pair("top"), ...under("top", add("shown", "inline", { scene: scene.name })),
  ], fault);
});

test("inlines that multiply are refused by counting", async (t) => {
  const scene = await newScene(t);
  const level = (i) => [
    ...under(null, add(`n${i + 1}`, "group")),
    ...under(`n${i + 1}`, times(8, (k) => add(`n${i + 1}/${k}`, "inline", { scene: scene.name, node: `n${i}` }))),
  ];
  await scene.edit([...under(null, add("n0", "box")), ...times(12, level).flat()]);
  await assertRefused(scene, [link("n12", { parent: "root" })], { kind: "limit", message: /limit paths/ });
  await scene.edit([link("n2", { parent: "root" })]);
  assert.equal((await scene.stats()).instances, 64);
});

test("what is too large or too deep to attach cannot be shown by an inline or a view either", async (t) => {
  const chain = (length) => times(length, (i) => add(`n${i}`, "group", {}, { parent: i ? `n${i - 1}` : null }));
  const doubled = times(69, (i) => link(`n${i + 1}`, { parent: `n${i}` }));
  for (const [ops, message] of [[chain(5000), /limit depth/], [[...chain(70), ...doubled], /limit paths/]]) {
    const [source, host] = [await newScene(t, ops), await newScene(t)];
    const fault = { kind: "limit", message };
    await assertRefused(source, [link("n0", { parent: "root" })], fault);
    await assertRefused(host, [add("shown", "inline", { scene: source.name, node: "n0" })], fault);
    await assert.rejects(source.render({ width: 8, height: 8, root: "n0" }), fault);
    await assert.rejects(source.stats({ from: "n0" }), fault);
  }
});

test("a cycle is refused through every type that has children", async (t) => {
  const types = ["switch", "lod", "anchor", "instances", "inline", "light", "animation"];
  const scene = await newScene(t, types.map((type, i) => add(type, type, {}, { parent: types[i - 1] ?? "root" })));
  for (const op of [link, move]) await assertRefused(scene, [op("switch", { parent: "animation" })], { kind: "cycle" });
});
