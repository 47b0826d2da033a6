import assert from "node:assert/strict";
import { test } from "node:test";

import { assertClose } from "../support/harness.js";
import { BLUE, GREEN, RED, SQUARE, SQUARE_BOUNDS, WHITE, quarters } from "./import-fixtures.js";
import { assertBounds, assertBoundsAt, coverage, litRed, ofType, shapeOf } from "./import-scenes.js";
import { assertRefused, assertWarnings, importModel } from "./import-support.js";

function source(id, values, names, type = "float") {
  const stride = type === "float4x4" ? 16 : names.length;
  const array = type === "name" ? "Name_array" : "float_array";
  return `<source id="${id}"><${array} id="${id}-all" count="${values.length}">${values.join(" ")}</${array}>
    <technique_common><accessor source="#${id}-all" count="${values.length / stride}" stride="${stride}">
    ${[...names].map((name) => `<param name="${name}" type="${type}"/>`).join("")}
    </accessor></technique_common></source>`;
}

const input = (semantic, id, more = "") => `<input semantic="${semantic}" source="#${id}" offset="0" ${more}/>`;
const CORNERS = input("VERTEX", "corners");
const triangles = (indices, symbol = "face", inputs = input("TEXCOORD", "uvs")) =>
  `<triangles count="2" material="${symbol}">${CORNERS}${inputs}<p>${indices}</p></triangles>`;
const FRONT = "0 1 2 0 2 3";

const square = (bindings = {}, uvs = "") => `<instance_geometry url="#square"><bind_material><technique_common>
  ${Object.entries(bindings).map(([symbol, id]) => `<instance_material symbol="${symbol}" target="#${id}">${uvs}</instance_material>`).join("")}
  </technique_common></bind_material></instance_geometry>`;
const PAINTED = `<node>${square({ face: "paint" })}</node>`;

// `shaders` maps the ids of materials to their shaders.
function collada({ asset = "", primitives = triangles(FRONT), shaders = {}, libraries = "", nodes = PAINTED }) {
  const each = (write) => Object.entries(shaders).map(write).join("");
  return `<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1"><asset>${asset}</asset>
<library_effects>${each(([id, shader]) => `<effect id="${id}-fx"><profile_COMMON>
  <newparam sid="surface"><surface type="2D"><init_from>image</init_from></surface></newparam>
  <newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>
  <newparam sid="green"><float4>0 1 0 1</float4></newparam>
  <technique sid="common">${shader}</technique></profile_COMMON></effect>`)}</library_effects>
<library_materials>${each(([id]) => `<material id="${id}"><instance_effect url="#${id}-fx"/></material>`)}</library_materials>
<library_geometries><geometry id="square" name="carré"><mesh>${source("xyz", SQUARE, "XYZ")}
  ${source("uvs", [0, 0, 1, 0, 1, 1, 0, 1], "ST")}${source("zeros", Array(8).fill(0.1), "ST")}
  ${source("blue", Array(4).fill([0, 0, 1]).flat(), "RGB")}
  <vertices id="corners"><input semantic="POSITION" source="#xyz"/></vertices>${primitives}</mesh></geometry></library_geometries>
${libraries}<library_visual_scenes><visual_scene id="scene">${nodes}</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>\n`;
}

const importDae = (t, parts, files) => importModel(t, { "a.dae": collada(parts), ...files });
const lambert = (color, more = "") => `<lambert><diffuse><color>${color} 1</color></diffuse>${more}</lambert>`;
const tool = (name) => `<contributor><authoring_tool>${name}</authoring_tool></contributor>`;

test("COLLADA keeps its hierarchy and names, and gives each instance a group", async (t) => {
  const model = await importDae(t, {
    libraries: `<library_nodes><node id="w" name="wheel"><scale>2 2 2</scale>${square()}</node></library_nodes>`,
    nodes: `<node id="n1" name="front &amp; back"><translate>10 0 0</translate><instance_node url="#w"/>
      <node name="axle"><rotate>0 0 1 180</rotate><instance_node url="#w"/></node></node>`,
  });
  const wheels = model.nodes.filter(({ fields }) => fields.name === "wheel");
  assert.deepEqual(wheels.flatMap(({ parents }) => parents), [model.named("axle").id, model.named("front & back").id]);
  assert.deepEqual(model.named("carré").parents, wheels.map(({ id }) => id));
  assertBounds(model, [[8, -2, 0], [12, 2, 0]]);
  assertWarnings(model, []);
});

test("a COLLADA file is turned upright once, and its unit is noted and not applied", async (t) => {
  for (const [up, bounds] of [["Y_UP", SQUARE_BOUNDS], [" Z_UP ", [[0, 0, -1], [1, 0, 0]]], ["X_UP", [[-1, 0, 0], [0, 1, 0]]]]) {
    const model = await importDae(t, { asset: `<unit meter="0.0254"/><up_axis>${up}</up_axis>` });
    assertBounds(model, bounds, up);
    assert.deepEqual(model.named("a.dae").fields.meta, { meters_per_unit: 0.0254 });
  }
});

test("COLLADA reads the same however it was saved", async (t) => {
  const text = collada({ shaders: { paint: lambert("\n  1 0 0") } });
  for (const bytes of [
    `\uFEFF${text.replaceAll("\n", "\r\n")}`,
    Buffer.from(`\uFEFF${text}`, "utf16le"),
    Buffer.from(text.replace("utf-8", "windows-1252"), "latin1"),
    `\n ${text}\0`,
    text.replace(/<scene>.*<\/scene>/, ""),
    text.replace("0 0 0 1 0 0", "0 0 0 <!-- east --> 1 0 0").replace('count="12"', 'count="4"'),
    text.replace(">0.1 0.1", ">-1.#IND00 1.#QNAN"),
  ]) {
    const model = await importModel(t, { "A.DAE": bytes });
    assert.deepEqual(model.named("carré").fields.color, [1, 0, 0]);
    assertBounds(model, SQUARE_BOUNDS);
    assertWarnings(model, []);
  }
});

test("each kind of COLLADA primitive is read whole, whatever its count says", async (t) => {
  for (const [kind, body, counts, warnings = []] of [
    ["polylist", "<vcount>4</vcount><p>0 1 2 3</p>", { triangles: 2, area: 1 }],
    ["polygons", "<p>0 1 2</p><p>0 2 3</p>", { triangles: 2, area: 1 }],
    ["polygons", "<ph><p>0 1 2 3</p><h>0 1 2</h></ph>", { triangles: 2, area: 1 }, [/holes/]],
    ["tristrips", "<p>0 1 3 2</p><p>0 1 2</p>", { triangles: 3, area: 1.5 }],
    ["trifans", "<p>0 1 2 3</p><p>0 1 2</p>", { triangles: 3, area: 1.5 }],
    ["lines", "<p>0 2</p>", { lines: 1 }],
    ["linestrips", "<p>0 1 2</p><p>0 3</p>", { lines: 3 }],
  ]) {
    await t.test(kind, async (t) => {
      const primitives = `<${kind} count="${kind === "lines" ? 1 : 7}">${CORNERS}${body}</${kind}>
        <triangles count="0">${CORNERS}<p/></triangles>`;
      const model = await importDae(t, { primitives });
      assert.deepEqual(model.stats, { ...model.stats, ...counts });
      assertWarnings(model, warnings);
    });
  }
});

test("COLLADA's transparency is read by the specification, or as its exporter meant it", async (t) => {
  const transparent = (mode, color) => `<transparent ${mode && `opaque="${mode}"`}><color>${color}</color></transparent>`;
  const factor = (value) => `<transparency><float>${value}</float></transparency>`;
  for (const [more, opacity, { asset, other = "", warnings = [] } = {}] of [
    [transparent("A_ONE", "0 0 0 0.5") + factor(0.5), 0.25],
    [transparent("A_ZERO", "0 0 0 0.25") + factor(1), 0.75],
    [transparent("RGB_ZERO", "0.25 0.25 0.25 1") + factor(1), 0.75],
    [transparent("RGB_ZERO", "0 0 0 1") + factor(1), 1],
    [transparent("RGB_ONE", "1 1 1 0") + factor(1), 1],
    [factor(0.25), 0.25],
    [transparent("", "1 1 1 1") + factor(0), 1],
    [factor(0.25), 0.75, { asset: tool("Google SketchUp 6.0.515") }],
    [factor(0.25), 0.25, { asset: tool("Google SketchUp 8.0") }],
    [factor(0.25), 0.75, { other: factor(0) }],
    [transparent("A_ONE", "1 1 1 1") + factor(0), 1, { warnings: [/taken as opaque/] }],
  ]) {
    const model = await importDae(t, { asset, shaders: { paint: lambert("1 0 0", more), other: lambert("0 0 0", other) } });
    assertClose(shapeOf(model).opacity ?? 1, opacity, 1e-4, more);
    assertWarnings(model, warnings);
  }
});

test("COLLADA colours come from the bound material, a parameter or the vertices", async (t) => {
  const unused = { a: lambert("1 0 0") };
  for (const [parts, color] of [
    [{ shaders: { paint: "<constant><emission><color>1 0 0 1</color></emission></constant>" } }, RED],
    [{ shaders: { paint: '<phong><diffuse><param ref="green"/></diffuse></phong>' } }, GREEN],
    [{ shaders: unused, nodes: `<node>${square()}</node>`, primitives: triangles(FRONT, "", input("COLOR", "blue")) }, BLUE],
  ]) {
    await (await importDae(t, parts)).assertColors([[0.5, 0.25, color]]);
  }
});

test("the two sides of a SketchUp face each show their own material", async (t) => {
  const shaders = { outside: lambert("0 1 0"), inside: lambert("1 0 0") };
  const sides = [triangles(FRONT, "front"), triangles("2 1 0 0 3 2", "back")];
  const nodes = `<node>${square({ front: "outside", back: "inside" })}</node>`;
  for (const primitives of [sides.join(""), sides.reverse().join("")]) {
    await (await importDae(t, { shaders, primitives, nodes })).assertQuarters(Array(4).fill(GREEN));
  }
  assert.equal(shapeOf(await importDae(t, {})).cull, undefined);
});

test("a COLLADA texture shows upright, wherever it is and whichever UVs it uses", async (t) => {
  const map = '<texture texture="sampler" texcoord="UV"/>';
  const shaders = { paint: `<lambert><diffuse>${map}</diffuse><transparent>${map}</transparent></lambert>` };
  const files = { "maps/100% café.png": quarters() };
  const path = (text) => `<init_from>${text}</init_from>`;
  const numbered = {
    primitives: triangles(FRONT, "face", input("TEXCOORD", "uvs", 'set="1"') + input("TEXCOORD", "zeros", 'set="2"')),
    nodes: `<node>${square({ face: "paint" }, '<bind_vertex_input semantic="UV" input_semantic="TEXCOORD" input_set="1"/>')}</node>`,
  };
  for (const [image, parts] of [
    [path("file:///C:/My%20Maps/100%25%20caf%C3%A9.png")],
    [path("..\\Maps\\100% CAFÉ.PNG")],
    [path("package://robot/maps/100% café.png"), numbered],
    [`<data>${quarters().toString("hex")}</data>`],
  ]) {
    const libraries = `<library_images><image id="image">${image}</image></library_images>`;
    const model = await importDae(t, { shaders, libraries, ...parts }, image.includes("init") && files);
    await model.assertQuarters([RED, GREEN, BLUE, WHITE]);
    assert.equal(shapeOf(model).alpha_mode, "blend");
    assertWarnings(model, []);
  }
});

test("a COLLADA camera shows what its optics say", async (t) => {
  for (const [kind, optics, share] of [
    ["perspective", "<yfov>90</yfov>", 0.5],
    ["perspective", "<xfov>90</xfov><aspect_ratio>1.25</aspect_ratio>", 0.625],
    ["orthographic", "<xmag>4</xmag><aspect_ratio>2</aspect_ratio>", 0.25],
  ]) {
    const model = await importDae(t, {
      libraries: `<library_cameras><camera id="lens"><optics><technique_common><${kind}>${optics}
        <znear>0.1</znear><zfar>9</zfar></${kind}></technique_common></optics></camera></library_cameras>`,
      nodes: `${PAINTED}<node><translate>0.5 0.5 1</translate><instance_camera url="#lens"/></node>`,
    });
    assertClose(await coverage(model), [share, share], 0.02, optics);
  }
});

test("COLLADA lights shine as they say, but for Blender's watts and its default lamp", async (t) => {
  const lit = (kind, body, asset) => importDae(t, {
    asset,
    shaders: { paint: lambert("1 1 1") },
    libraries: `<library_lights><light id="bulb"><technique_common><${kind}>${body}</${kind}></technique_common></light></library_lights>`,
    nodes: `${PAINTED}<node name="Light"><translate>0.5 0.5 2</translate><instance_light url="#bulb"/></node>`,
  });
  const quarterOfWhite = 137;
  const fading = "<color>1 1 1</color><constant_attenuation>2</constant_attenuation><quadratic_attenuation>0.5</quadratic_attenuation>";
  assertClose(await litRed(await lit("point", fading)), quarterOfWhite, 2);
  const spot = await lit("spot", `${fading}<falloff_angle>60</falloff_angle>`);
  assertClose([await litRed(spot), ofType(spot, "light")[0].fields.outer_angle], [quarterOfWhite, 30], 2);

  const watts = "<color>1000 1000 1000</color>";
  assertWarnings(await lit("point", watts), [/'Light'.*dimmed/]);
  const leftOver = await lit("point", watts, tool("Blender 3.6"));
  assert.deepEqual(ofType(leftOver, "light"), []);
  assertWarnings(leftOver, [/Blender's default/]);
});

test("COLLADA's separate animations play as one", async (t) => {
  const animation = (id, target, times, values) => `<animation id="${id}">
    ${source(`${id}-in`, times, ["TIME"])}${source(`${id}-out`, values, "X")}
    <sampler id="${id}-keys">${input("INPUT", `${id}-in`)}${input("OUTPUT", `${id}-out`)}</sampler>
    <channel source="#${id}-keys" target="${target}"/></animation>`;
  const model = await importDae(t, {
    libraries: `<library_animations>${animation("x", "inner/at.X", [0, 2], [0, 4])}
      ${animation("z", "inner/at.Z", [0, 2], [0, 2])}${animation("spin", "outer/turn.ANGLE", [0, 4], [0, 360])}</library_animations>`,
    nodes: `<node id="outer" name="part"><rotate sid="turn">0 0 1 0</rotate>
      <node id="inner" name="part"><translate sid="at">0 0 0</translate>${square()}</node></node>`,
  });
  assert.equal(ofType(model, "animation").length, 1);
  await assertBoundsAt(model, 1, [[-1, 2, 1], [0, 3, 1]]);
  await assertBoundsAt(model, 2, [[-5, -1, 2], [-4, 0, 2]]);
  assertWarnings(model, []);
});

test("a COLLADA skin stands where its bind shape and joints put it", async (t) => {
  const moved = (x, y, z) => [1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z, 0, 0, 0, 1];
  const model = await importDae(t, {
    libraries: `<library_controllers><controller id="skin"><skin source="#square">
      <bind_shape_matrix>${moved(10, 0, 0).join(" ")}</bind_shape_matrix>
      ${source("joints", ["hip"], ["JOINT"], "name")}${source("weights", [1], ["WEIGHT"])}
      ${source("binds", moved(0, -1, 0), ["TRANSFORM"], "float4x4")}
      <joints><input semantic="JOINT" source="#joints"/><input semantic="INV_BIND_MATRIX" source="#binds"/></joints>
      <vertex_weights count="2">${input("JOINT", "joints")}<input semantic="WEIGHT" source="#weights" offset="1"/>
      <vcount>1 1 1 1</vcount><v>0 0 0 0 0 0 0 0</v></vertex_weights></skin></controller></library_controllers>`,
    nodes: `<node sid="hip" type="JOINT"><translate>0 1 5</translate></node>
      <node><translate>0 7 0</translate><instance_controller url="#skin"/></node>`,
  });
  assertBounds(model, [[10, 0, 5], [11, 1, 5]]);
  assertWarnings(model, [/skins.*do not play/]);
});

test("a COLLADA file loads without what it names and does not hold", async (t) => {
  const nodes = `${PAINTED}<node><instance_geometry url="parts.dae#bolt"/><instance_geometry url="#nut"/></node>`;
  const model = await importDae(t, { nodes });
  assertBounds(model, SQUARE_BOUNDS);
  assertWarnings(model, [/parts.dae#bolt.*another document/, /geometry.*nut/]);
});

test("a faulty COLLADA file is refused with the cause", async (t) => {
  for (const [text, message, kind = "invalid"] of [
    [collada({}).slice(0, -200), /cut short.*line \d+/],
    [collada({ nodes: '<node id="a"><node><instance_node url="#a"/></node></node>' }), /'a' holds an instance of itself/],
    [collada({ nodes: "<node>".repeat(2000) + "</node>".repeat(2000) }), /nested/, "limit"],
    [collada({ primitives: triangles("0 1 2 0 2 9") }), /index/],
    [collada({ primitives: triangles("0 1 2 0 2 x") }), /line \d+: <p> needs whole numbers/],
    [collada({}).replace('count="4" stride="3"', 'count="5" stride="3"'), /needs 15 values, and its array has 12/],
    ['<!DOCTYPE COLLADA [<!ENTITY a "b">]><COLLADA/>', /entities/],
    ["<COLLADA/>", /no visual scene/],
  ]) {
    await assertRefused(t, { "a.dae": text }, kind, message);
  }
});
