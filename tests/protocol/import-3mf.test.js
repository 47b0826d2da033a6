import assert from "node:assert/strict";
import { test } from "node:test";

import { BLUE, GREEN, RED, SQUARE_BOUNDS, WHITE, quarters } from "./import-fixtures.js";
import { assertBounds, ofType, shapeOf } from "./import-scenes.js";
import { assertRefused, assertWarnings, importModel } from "./import-support.js";
import { zip } from "./zip.js";

const SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing";
const [BELOW, ABOVE] = [[0.75, 0.25], [0.25, 0.75]];

// The unit square. `below` and `above` are attributes of its two triangles.
const square = (id, { own = "", below = "", above = "" } = {}) => `<object id="${id}" ${own}><mesh><vertices>
  <vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="1" y="1" z="0"/><vertex x="0" y="1" z="0"/></vertices>
  <triangles><triangle v1="0" v2="1" v3="2" ${below}/><triangle v1="0" v2="2" v3="3" ${above}/></triangles></mesh></object>`;
const assembly = (id, uses, own = "") =>
  `<object id="${id}" ${own}><components>${uses.map((use) => `<component ${use}/>`).join("")}</components></object>`;
const moved = (x, y, z) => `transform="1 0 0 0 1 0 0 0 1 ${x} ${y} ${z}"`;

const part = (resources, items = ['objectid="1"'], own = "") => `<?xml version="1.0" encoding="UTF-8"?>
<model xmlns="${SCHEMAS}/core/2015/02" xmlns:m="${SCHEMAS}/material/2015/02" xmlns:p="${SCHEMAS}/production/2015/06"
  xmlns:slic3rpe="http://schemas.slic3r.org/3mf/2017/06" xmlns:x="urn:secret" ${own}>
<resources>${resources}</resources><build>${items.map((item) => `<item ${item}/>`).join("")}</build></model>`;

const threeMf = (main, others) => ({
  "A.3MF": zip({
    "_rels/.rels": `<Relationships><Relationship Target="/3D/My%20Model.model" Type="${SCHEMAS}/2013/01/3dmodel"/></Relationships>`,
    "3d/my model.model": main,
    ...others,
  }),
});

// It is left lying in the XY plane.
const import3mf = (t, main, others) => importModel(t, threeMf(main, others), { up: "y" });
const setting = (key, value) => `<metadata key="${key}" value="${value}"/>`;

test("a 3MF build keeps its components and names, and shares their meshes", async (t) => {
  const turned = 'transform="0 1 0 -1 0 0 0 0 1 0 0 0"';
  const resources = square(1, { own: 'name="nut &amp; écrou"' }) + square(9) +
    assembly(2, ['objectid="1"', `objectid="1" ${moved(4, 0, 0)}`], 'name="pair"');
  const model = await import3mf(t, part(resources, [`objectid="2" ${turned}`, `objectid="1" ${moved(0, 0, 3)}`]));
  const nuts = ofType(model, "group").filter(({ fields }) => fields.name === "nut & écrou");
  const [pair, top] = [model.named("pair").id, model.named("A.3MF").id];
  assert.deepEqual(nuts.flatMap(({ parents }) => parents), [pair, pair, top]);
  assert.deepEqual(ofType(model, "mesh").map(({ parents }) => parents), [nuts.map(({ id }) => id)]);
  assertBounds(model, [[-1, 0, 0], [1, 5, 3]]);
  assertWarnings(model, []);
});

test("3MF has Z up, and its unit is noted and not applied", async (t) => {
  const model = await importModel(t, threeMf(`\uFEFF${part(square(1), undefined, 'unit="inch"')}`));
  assertBounds(model, [[0, 0, -1], [1, 0, 0]]);
  assert.deepEqual(model.named("A.3MF").fields.meta, { meters_per_unit: 0.0254 });
});

test("3MF colours come from an object, a triangle or a corner", async (t) => {
  const groups = `<basematerials id="5"><base name="PLA" displaycolor="#FF0000"/><base name="PETG" displaycolor="#0000ff80"/>
    <base name="ABS" displaycolor="#0000FF"/></basematerials>
    <m:colorgroup id="6"><m:color color="#00FF00FF"/><m:color color="#0000FF"/></m:colorgroup>
    <m:compositematerials id="7" matid="5" matindices="2 0"><m:composite values="0.2 0.8"/></m:compositematerials>
    <m:multiproperties id="8" pids="5 6"><m:multi pindices="0 1"/></m:multiproperties>`;
  const paint = (attributes) => import3mf(t, part(groups + square(1, attributes)));
  for (const [attributes, below, above, warnings = []] of [
    [{ own: 'pid="5" pindex="0"', above: 'p1="2"' }, RED, BLUE],
    [{ own: 'pid="6" pindex="1"', above: 'pid="5" p1="0"' }, BLUE, RED],
    [{ below: 'pid="6" p1="0"', above: 'pid="6" p1="1" p2="1" p3="1"' }, GREEN, BLUE],
    [{ own: 'pid="7"', above: 'pid="8" p1="0"' }, [204, 0, 51], BLUE],
  ]) {
    const model = await paint(attributes);
    await model.assertColors([[...BELOW, below], [...ABOVE, above]]);
    assertWarnings(model, [/top layer/, ...warnings]);
  }
  const { meta, opacity } = shapeOf(await paint({ own: 'pid="5" pindex="1"' }));
  assert.deepEqual([meta, opacity], [{ material: "PETG" }, Math.fround(128 / 255)]);
  assert.ok(shapeOf(await paint({ below: 'pid="6" p1="0" p2="1" p3="0"' })).colors);
  assertWarnings(await paint({ own: 'pid="6" pindex="2"' }), [/top layer/, /resource 6 does not define/]);
});

test("a 3MF texture shows upright, and a missing one is a warning", async (t) => {
  const uvs = [[0, 0], [1, 0], [1, 1], [0, 1]].map(([u, v]) => `<m:tex2coord u="${u}" v="${v}"/>`);
  const main = part(`<m:texture2d id="5" path="/3D/Textures/a.png" tilestyleu="mirror"/>
    <m:texture2dgroup id="6" texid="5">${uvs.join("")}</m:texture2dgroup>
    ${square(1, { below: 'pid="6" p1="0" p2="1" p3="2"', above: 'pid="6" p1="0" p2="2" p3="3"' })}`);
  const model = await import3mf(t, main, { "3D/Textures/a.png": quarters() });
  await model.assertQuarters([RED, GREEN, BLUE, WHITE]);
  assert.equal(shapeOf(model).texture.wrap_u, "mirror");
  assertWarnings(await import3mf(t, main), [/texture.*3D\/Textures\/a.png/]);
});

test("a Bambu Studio project has its objects in other parts, and its colours beside them", async (t) => {
  const path = 'p:path="/3D/Objects/object_1.model"';
  const uses = [`${path} objectid="1"`, `${path} objectid="2" ${moved(0, 0, 1)}`];
  const model = await import3mf(t, part(assembly(1, uses), undefined, 'requiredextensions="p"'), {
    "3D/Objects/object_1.model": part(square(1, { above: 'paint_color="0C"' }) + square(2), []),
    "Metadata/model_settings.config": `<config><object id="1">${setting("name", "boat")}${setting("extruder", 2)}
      <part id="1" subtype="normal_part">${setting("name", "hull")}</part>
      <part id="2" subtype="modifier_part">${setting("name", "infill")}</part></object></config>`,
    "Metadata/project_settings.config": JSON.stringify({ filament_colour: ["#FF0000", "#00FF00", "#0000FF"] }),
  });
  assert.deepEqual(model.named("hull").parents, [model.named("boat").id]);
  assertBounds(model, SQUARE_BOUNDS);
  await model.assertColors([[...BELOW, GREEN], [...ABOVE, BLUE]]);
  assertWarnings(model, [/modifier_part.*hidden/]);
});

test("a PrusaSlicer project has its volumes as ranges of one mesh", async (t) => {
  const volume = (index, settings) => `<volume firstid="${index}" lastid="${index}">${settings}</volume>`;
  const project = (second, attributes) => import3mf(t, part(square(1, attributes)), {
    "Metadata/Slic3r_PE_model.config": `<config><object id="1">${volume(0, setting("name", "lid"))}${volume(1, second)}</object></config>`,
    "Metadata/Slic3r_PE.config": '; extruder_colour = "";#00FF00;""\r\n; filament_colour = #FF0000;#FFFFFF;#0000FF\r\n',
  });
  await (await project(setting("extruder", 2))).assertColors([[...BELOW, RED], [...ABOVE, GREEN]]);

  // Split in four, of which three are the third filament and one the second.
  const cut = await project(setting("volume_type", "NegativeVolume"), { below: 'slic3rpe:mmu_segmentation="0C0C0C83"' });
  await cut.assertColors([[...BELOW, BLUE]]);
  assert.deepEqual([cut.named("lid").type, await cut.covers(...ABOVE)], ["group", false]);
  assertWarnings(cut, [/several filaments/, /NegativeVolume/]);
});

test("a faulty 3MF file is refused with the cause", async (t) => {
  const chain = Array.from({ length: 30 }, (_, i) => assembly(i + 1, Array(2).fill(`objectid="${i + 2}"`)));
  for (const [main, message, kind = "invalid"] of [
    [part(square(1)).slice(0, -20), /cut short.*line \d+/],
    [part(square(1).replace('v3="3"', 'v3="4"')), /line 6: <triangle>.*v3.*'4'/],
    [part(square(1).replace('x="1"', 'x="one"')), /<vertex> needs a number for x/],
    [part(square(1), ['objectid="1" transform="1 0 0"']), /12 numbers/],
    [part(square(2)), /object 1 is used, but not defined/],
    [part(assembly(1, ['objectid="1"'])), /component of itself/],
    [part(assembly(1, ['objectid="1" p:path="/3D/gone.model"'])), /'3D\/gone.model'/],
    [part("", []), /no triangles/],
    [part(square(1), undefined, 'requiredextensions="p x"'), /urn:secret/, "unsupported"],
    [part(chain.join("") + square(31)), /components/, "limit"],
  ]) {
    await assertRefused(t, threeMf(main), kind, message);
  }
  await assertRefused(t, { "a.3mf": threeMf(part(square(1)))["A.3MF"].subarray(0, 200) }, "invalid", /cut short/);
});
