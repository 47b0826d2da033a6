// VRML 97. Expected values follow ISO/IEC 14772-1.
import assert from "node:assert/strict";

import { assertClose } from "../support/harness.js";
import { BLACK, BLUE, GREEN, RED, WHITE, quarters } from "./import-fixtures.js";
import { ofType } from "./import-scenes.js";
import { assertNumbers, assertWarnings } from "./import-support.js";
import { VRML97, coinTest, colorsAt, vrml } from "./inventor-support.js";

const CORNERS = "coord Coordinate { point [0 0 0, 1 0 0, 1 1 0, 0 1 0] }";
const square = (fields = "") => `IndexedFaceSet { ${CORNERS} coordIndex [0 1 2 3] ${fields} }`;
const shape = (geometry, appearance = "") => `Shape { appearance Appearance { ${appearance} } geometry ${geometry} }`;
const box = (material) => shape("Box {}", `material Material { ${material} }`);
const glowing = (color) => box(`diffuseColor 0 0 0 emissiveColor ${color}`);
const at = (x, children) => `Transform { translation ${x} 0 0 children [${children}] }`;
const MAP = 'texture ImageTexture { url ["http://example.invalid/gone.png", "my%20map.png"] }';
const MAP_FILE = { "My Map.png": quarters() };

coinTest("transforms nest, and USE shares", async (t) => {
  const model = await vrml(t, `DEF arm Transform { scale 2 1 1 children DEF hand ${box("")} }
    Transform { translation 0 5 0 rotation 0 0 1 ${Math.PI / 2} children USE arm }`);
  assert.deepEqual([model.named("hand").type, model.stats.types.box, model.stats.triangles], ["box", 1, 24]);
  assertClose(model.stats.bounds, [[-2, -1, -1], [2, 7, 1]], 1e-5);
});

coinTest("Switch, Anchor, Viewpoint, and a LOD that measures in its own units", async (t) => {
  const model = await vrml(t, `Viewpoint { description "Porch" position 0 1 9 }
    DEF door Anchor { url "hall.wrl" children Switch { whichChoice 1 choice [${glowing("1 0 0")} ${glowing("0 1 0")}] } }
    Transform { scale 3 3 3 children DEF far LOD { range 10 level [Group {} Group {}] } }`);
  assert.deepEqual(await colorsAt(model, [[0, 0]]), [GREEN]);
  assert.equal(model.named("door").fields.url, "hall.wrl");
  assert.deepEqual(model.named("Porch").fields.translation, [0, 1, 9]);
  assertClose(model.named("far").fields.ranges, [30], 1e-4);
});

coinTest("a directional light shines on its siblings, and a point light on all within its radius", async (t) => {
  const white = box("diffuseColor 1 1 1");
  const model = await vrml(t, `NavigationInfo { headlight FALSE } ${at(100, white)} ${at(10, white)}
    Group { children [${at(-100, white)} DirectionalLight { color 1 0 0 }] }
    Group { children PointLight { color 0 1 0 location 10 0 2 radius 50 } }`);
  assertWarnings(model, []);
  assert.deepEqual(await colorsAt(model, [[-100, 0], [10, 0], [100, 0]]), [RED, GREEN, BLACK]);
});

coinTest("colours on faces, lines, points and grids", async (t) => {
  const colors = "color Color { color [1 0 0, 0 1 0, 0 0 1, 1 1 1] }";
  const faces = `IndexedFaceSet { ${CORNERS} coordIndex [0 1 2 -1 0 2 3] ${colors} colorPerVertex FALSE colorIndex [2 1] }`;
  const grid = `ElevationGrid { xDimension 3 zDimension 2 height [0 0 0 0 0 0] ${colors} colorPerVertex FALSE }`;
  const model = await vrml(t, `${shape(faces)}
    Transform { translation 2 1 0 rotation 1 0 0 ${Math.PI / 2} children ${shape(grid)} }
    DEF dots ${shape(`PointSet { ${CORNERS} ${colors} }`)}
    DEF wire ${shape(`IndexedLineSet { ${CORNERS} coordIndex [0 1 2] }`, "material Material { emissiveColor 1 0 1 }")}`);
  assert.deepEqual(await colorsAt(model, [[0.7, 0.3], [0.3, 0.7], [2.5, 0.4], [3.5, 0.4]]), [BLUE, GREEN, RED, GREEN]);
  assertNumbers(model.named("dots").fields.colors, [RED, GREEN, BLUE, WHITE].flat());
  assert.deepEqual([model.named("wire").fields.color, model.stats.lines], [[1, 0, 1], 2]);
});

coinTest("solid, ccw and convex", async (t) => {
  const covers = async (fields) => (await vrml(t, shape(square(fields)))).covers(0.3, 0.6);
  assert.deepEqual([await covers(""), await covers("ccw FALSE"), await covers("ccw FALSE solid FALSE")], [true, false, true]);
  const notched = "coord Coordinate { point [0 0 0, 2 0 0, 2 2 0, 1 0.5 0, 0 2 0] } coordIndex [0 1 2 3 4]";
  assertClose((await vrml(t, shape(`IndexedFaceSet { ${notched} convex FALSE }`))).stats.area, 2.5);
  assertClose((await vrml(t, shape("Extrusion { spine [0 0 0, 0 3 0] }"))).stats.volume, 12);
});

coinTest("an image lies upright, and replaces the material's colour", async (t) => {
  const model = await vrml(t, shape(square(), `${MAP} material Material { diffuseColor 1 0 0 }`), MAP_FILE);
  assertWarnings(model, []);
  await model.assertQuarters([RED, GREEN, BLUE, WHITE]);
  const grid = shape("ElevationGrid { xDimension 2 zDimension 2 height [0 0 0 0] }", MAP);
  const ground = await vrml(t, `Transform { translation 0 1 0 rotation 1 0 0 ${Math.PI / 2} children ${grid} }`, MAP_FILE);
  await ground.assertQuarters([BLUE, WHITE, RED, GREEN]);
});

coinTest("a TextureTransform translates, then rotates, then scales", async (t) => {
  const moved = (fields) => vrml(t, shape(square(), `${MAP} textureTransform TextureTransform { ${fields} }`), MAP_FILE);
  await (await moved("translation 1 0 scale 0.5 1")).assertQuarters([GREEN, GREEN, WHITE, WHITE]);
  await (await moved(`rotation ${Math.PI / 2} scale 0.5 1`)).assertQuarters([WHITE, GREEN, WHITE, GREEN]);
});

coinTest("an extrusion's texture runs round it and along its spine", async (t) => {
  const wall = "Extrusion { crossSection [0 0, 1 0] beginCap FALSE endCap FALSE solid FALSE }";
  await (await vrml(t, shape(wall, MAP), MAP_FILE)).assertQuarters([RED, GREEN, BLUE, WHITE]);
});

const LAMP = `PROTO Lamp [field SFColor tint 1 0 0 exposedField SFVec3f place 0 0 0] {
  Transform { translation IS place children ${glowing("IS tint")} } }`;

coinTest("PROTOs, in the file and beside it", async (t) => {
  const uses = "Lamp {} Lamp { tint 0 1 0 place 3 0 0 }";
  const declare = (url) => `EXTERNPROTO Lamp [field SFColor tint exposedField SFVec3f place] "${url}"`;
  const library = { "parts.wrl": `${VRML97} PROTO Other [] { Group {} } ${LAMP}` };
  for (const model of [await vrml(t, `${LAMP} ${uses}`), await vrml(t, `${declare("parts.wrl#Lamp")} ${uses}`, library)]) {
    assertWarnings(model, []);
    assert.deepEqual(await colorsAt(model, [[0, 0], [3, 0]]), [RED, GREEN]);
  }
  const without = await vrml(t, `${declare("parts.wrl")} ${uses} EXTERNPROTO B [field MFInt32 n] "b.wrl" B { n 1 } ${box("")}`);
  assertWarnings(without, [/'parts.wrl' is not among/, /'b.wrl' is not among/]);
  assert.equal(without.stats.triangles, 12);
});

coinTest("interpolators on a TimeSensor play, also through a PROTO", async (t) => {
  const model = await vrml(t, `${LAMP} DEF lamp Lamp {}
    DEF turned Transform { center 0 10 0 children ${at(5, shape("Box {}", "material DEF paint Material { diffuseColor 0 0 0 }"))} }
    DEF clock TimeSensor { cycleInterval 4 loop TRUE }
    DEF path PositionInterpolator { key [0, 0.5] keyValue [0 0 0, -20 0 0] }
    DEF turn OrientationInterpolator { key [0, 0.25] keyValue [0 0 1 0, 0 0 1 ${Math.PI / 2}] }
    DEF fade ColorInterpolator { key [0, 0.1, 0.1] keyValue [0 1 0, 0 1 0, 0 0 1] }
    ${["path", "turn", "fade"].map((name) => `ROUTE clock.fraction_changed TO ${name}.set_fraction`).join("\n")}
    ROUTE path.value_changed TO lamp.set_place
    ROUTE turn.value_changed TO turned.set_rotation
    ROUTE fade.value_changed TO paint.set_emissiveColor`);
  assertWarnings(model, []);
  assert.deepEqual(ofType(model, "animation").map(({ fields }) => [fields.name, fields.playing]), [["clock", true]]);
  assert.deepEqual(await colorsAt(model, [[0, 0], [5, 0]], { time: 0 }), [RED, GREEN]);
  assert.deepEqual(await colorsAt(model, [[-10, 0], [10, 15]], { time: 1 }), [RED, BLUE]);
  assert.deepEqual(await colorsAt(model, [[-20, 0]], { time: 3.5 }), [RED]);
});

coinTest("a scale that plays follows its own axes", async (t) => {
  const model = await vrml(t, `DEF stretched Transform { children ${glowing("1 0 0")} }
    DEF clock TimeSensor { cycleInterval 4 }
    DEF size PositionInterpolator { key [0, 0.5] keyValue [1 1 1, 5 1 1] }
    DEF axes OrientationInterpolator { key [0, 0.5] keyValue [0 0 1 0, 0 0 1 ${Math.PI / 4}] }
    ROUTE clock.fraction_changed TO size.set_fraction ROUTE size.value_changed TO stretched.scale
    ROUTE clock.fraction_changed TO axes.set_fraction ROUTE axes.value_changed TO stretched.scaleOrientation`);
  assertWarnings(model, []);
  // The corner (1, 1) goes to (5, 5), and (1, -1) stays.
  assert.deepEqual(await colorsAt(model, [[4.7, 4.7], [0.9, -0.9], [1.3, -1.3]], { time: 3 }), [RED, RED, BLACK]);
});

coinTest("what is not carried over is named", async (t) => {
  const model = await vrml(t, `Background {} TouchSensor {} Script { url "javascript: 1" } Billboard {}
    ${shape(`IndexedFaceSet { coord DEF points ${CORNERS.slice(6)} coordIndex [0 1 2] }`, MAP)}
    DEF clock TimeSensor { loop TRUE } DEF morph CoordinateInterpolator { key 0 keyValue [0 0 0, 9 0 0, 9 9 0] }
    ROUTE clock.fraction_changed TO morph.set_fraction ROUTE morph.value_changed TO points.set_point`);
  const named = [/Background/, /TouchSensor/, /Script/, /Billboard/, /gone.png/, /Coordinate's point/, /CoordinateInterpolator/];
  assertWarnings(model, named);
  assert.deepEqual(model.stats.bounds, [[0, 0, 0], [1, 1, 0]]);
});
