// Inventor and VRML files as they are saved, included and damaged.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { newFolder } from "../support/server.js";
import { assertRefused, assertWarnings, importModel } from "./import-support.js";
import { INVENTOR, VRML1, VRML97, coinTest, inventor, vrml } from "./inventor-support.js";

const CORNERS = "Coordinate3 { point [0 0 0, 1 0 0, 1 1 0, 0 1 0] }";

coinTest("encodings, line ends, headers and gzip make no difference", async (t) => {
  const body = "# A comment\nDEF Tür Separator {\n Cube { width 6 }\n}\n";
  const text = INVENTOR + body;
  for (const [name, bytes] of [
    ["A.IV", `\uFEFF${text.replaceAll("\n", "\r\n")}\x1A`],
    ["a.iv", text.replaceAll("\n", "\r")],
    ["a.iv", INVENTOR + body.replaceAll(" ", "\u00A0")],
    ["a.iv", Buffer.from(text, "latin1")],
    ["a.iv", Buffer.from(`\uFEFF${text}`, "utf16le")],
    ["a.iv", `\n#Inventor V9.5 ascii \n${body}`],
    ["a.iv.gz", gzipSync(text)],
    ["a.iv.gz", Buffer.concat([gzipSync(INVENTOR), gzipSync(body), Buffer.alloc(9)])],
    ["a.wrl", gzipSync(VRML1 + body)],
    ["a.wrz", gzipSync(`#VRML V2.0 utf8 Exporter 3\nDEF Tür Shape { geometry Box { size 6 2 2 } }`)],
  ]) {
    const model = await importModel(t, { [name]: bytes });
    assertWarnings(model, []);
    assert.deepEqual(model.stats.bounds, [[-3, -1, -1], [3, 1, 1]]);
    model.named("Tür");
  }
});

coinTest("a VRML name may start with a digit, or hold a dot", async (t) => {
  const second = "Transform { translation 4 0 0 children [USE 0805_é] }";
  const routes = `DEF 1.clock TimeSensor { loop TRUE } DEF 2 PositionInterpolator { key [0 1] keyValue [0 0 0, 0 0 0] }
    ROUTE 1.clock.fraction_changed TO 2.set_fraction ROUTE 2.value_changed TO Cube.001.set_translation`;
  for (const [text, animations] of [
    [`${VRML97}DEF Cube.001 Transform { children DEF 0805_é Shape { geometry Box {} } } ${second} ${routes}`, 1],
    [`${VRML1}DEF Cube.001 Separator { DEF 0805_é Cube {} Translation { translation 4 0 0 } USE 0805_é}`, 0],
  ]) {
    const model = await importModel(t, { "a.wrl": text });
    assertWarnings(model, []);
    assert.deepEqual(model.stats.bounds, [[-1, -1, -1], [5, 1, 1]]);
    assert.equal(model.nodes.filter(({ type }) => type === "animation").length, animations);
    ["Cube.001", "0805_é"].forEach((name) => model.named(name));
  }
});

coinTest("a File passes on its state and names, and an inline does not", async (t) => {
  const files = { "parts/Step.iv": `${INVENTOR} Translation { translation 5 0 0 } DEF block Cube {}` };
  const included = await inventor(t, 'File { name "PARTS\\\\step.iv" } Translation { translation 5 0 0 } USE block', files);
  assert.deepEqual([included.stats.bounds, included.stats.types.box], [[[4, -1, -1], [11, 1, 1]], 1]);
  const inlined = await inventor(t, 'WWWInline { name "http://example.invalid/step.iv" } Cube {}', files);
  assert.deepEqual(inlined.stats.bounds, [[-1, -1, -1], [6, 1, 1]]);
});

coinTest("names count from the file that holds them", async (t) => {
  const part = (size) => `${VRML97} Shape { geometry Box { size ${size} 2 2 } }`;
  const files = { "in/b.wrl": `${VRML97} Inline { url "c.wrl" }`, "in/c.wrl": part(4), "c.wrl": part(8) };
  const model = await vrml(t, 'Inline { url "in/b.wrl" } Inline { url "in/b.wrl" }', files);
  assert.deepEqual([model.stats.bounds[1][0], model.stats.triangles, model.stats.types.box], [2, 24, 1]);
});

coinTest("a file on the server's disk is not read", async (t) => {
  const path = join(newFolder(), "private.iv");
  writeFileSync(path, `${INVENTOR} Cube {}`);
  const model = await inventor(t, `File { name "${path}" } WWWInline { name "${path}" } Texture2 { filename "${path}" }`);
  assertWarnings(model, [/included file .* is not among/, /texture .* is not among/]);
  assert.equal(model.stats.triangles, 0);
});

coinTest("cycles and damaged parts are warnings", async (t) => {
  const files = { "b.iv": `${INVENTOR} Cube {} File { name "a.iv" }`, "c.iv": `${INVENTOR} Cube {` };
  const model = await inventor(t, 'Cube {} File { name "b.iv" } File { name "c.iv" }', files);
  assertWarnings(model, [/'c.iv' is left out: line 2/, /'a.iv' includes itself/]);
  assert.equal(model.stats.triangles, 24);
  for (const loop of [
    await inventor(t, "DEF ring Separator { Cube {} USE ring }"),
    await vrml(t, "DEF ring Group { children [Shape { geometry Box {} } USE ring] }"),
  ]) {
    assertWarnings(loop, [/'ring' is used inside itself/]);
    assert.equal(loop.stats.triangles, 12);
  }
});

coinTest("a faulty shape is mended or left out, and named", async (t) => {
  const face = (fields) => `IndexedFaceSet { coordIndex [0, 1, 2, -1] ${fields} }`;
  for (const [text, area, warnings] of [
    ["IndexedFaceSet { coordIndex [0, 1, -1, -1, 0, 1, 2, 3, -1] }", 1, []],
    ["DEF roof IndexedFaceSet { coordIndex [0, 1, 2000000000, -1] }", 0, [/'roof' uses more coordinates/]],
    ["FaceSet { numVertices [3, 3] }", 0, [/FaceSet uses more coordinates/]],
    ["QuadMesh { verticesPerRow 90000 verticesPerColumn 90000 }", 0, [/QuadMesh uses more/]],
    [`Normal { vector 0 0 1 } ${face("normalIndex [0, 0, 2000000000, -1]")}`, 0.5, [/too few normals/]],
    [`Normal { vector 0 0 1 } ${face("normalIndex [0, -2000000000, 0, -1]")}`, 0.5, [/too few normals/]],
    ["NurbsCurve { numControlPoints 3 knotVector [0, 1] }", 0, [/NurbsCurve has faulty knots/]],
    ["LOD { BaseColor {} }", 0, [/material that is a level of detail/]],
    ["Gadget { fields [SFFloat size] size 2 } ClipPlane {}", 0, [/not part of the format/, /ClipPlane/]],
  ]) {
    const model = await inventor(t, `${CORNERS} ${text}`);
    assertWarnings(model, warnings);
    assert.equal(model.stats.area, area, text);
  }
});

coinTest("a file that cannot be read gets an error that says why", async (t) => {
  for (const [bytes, kind, message] of [
    ["solid cube\n", "invalid", /does not start with #Inventor or #VRML/],
    ["#X3D V3.0 utf8\n", "unsupported", /X3D/],
    [`${INVENTOR}Separator {\n Gadget {} }`, "invalid", /line 3: .*Gadget/],
    [`${INVENTOR}Cube { wdth 2 }`, "invalid", /line 2: .*wdth/],
    [`${INVENTOR}Cube {}\n} Sphere {}`, "invalid", /line 3: .*}/],
    [`${VRML97}Group { children [`, "invalid", /line 2: .*end of file/i],
    [gzipSync(`${INVENTOR}Cube {}`).subarray(0, 25), "invalid", /gzip/],
  ]) {
    await assertRefused(t, { "a.iv": bytes }, kind, message);
  }
});

coinTest("a binary file is read, unless a list claims to be huge", async (t) => {
  const word = (value) => Buffer.from(Int32Array.of(value).buffer).reverse();
  const name = (text) => [word(text.length), Buffer.from(text), Buffer.alloc(-text.length & 3)];
  // A node is its type, flags and number of fields. A field is its name, values and flags.
  const file = (count) => Buffer.concat([
    Buffer.from("#Inventor V2.1 binary  \n"),
    ...[...name("Coordinate3"), word(0), word(1), ...name("point"), word(count), Buffer.alloc(24), word(0)],
    ...[...name("PointSet"), word(0), word(0)],
  ]);
  assert.equal((await importModel(t, { "a.iv": file(2) })).stats.points, 2);
  await assertRefused(t, { "a.iv": file(2 ** 31 - 1) }, "invalid", /Premature|Couldn't read/i);
});

coinTest("deep nesting and runaway sharing are refused", async (t) => {
  const nested = (open, close, depth) => open.repeat(depth) + close.repeat(depth);
  const chain = (count, uses) =>
    Array.from({ length: count }, (_, i) => `DEF n${i + 1} Separator { ${`USE n${i} `.repeat(uses)} }`).join("\n");
  for (const [text, message] of [
    [INVENTOR + nested("Separator { ", "} ", 2000), /nested too deeply/],
    [INVENTOR + nested("Separator { ", "} ", 200000), /nested too deeply/],
    [VRML97 + nested("Group { children ", "} ", 200000), /nested too deeply/],
    [`${INVENTOR} DEF n0 Cube {} ${chain(40, 2)}`, /paths/],
    [`${INVENTOR} Array { numElements1 30000 numElements2 30000 Cube {} }`, /Array/],
  ]) {
    await assertRefused(t, { "a.iv": text }, "limit", message);
  }
});
