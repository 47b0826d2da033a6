// Open Inventor and VRML 1.0: the hierarchy, and the state that flows through it.
import assert from "node:assert/strict";

import { assertClose, set } from "../support/harness.js";
import { BLACK, BLUE, GREEN, RED, WHITE, quarters } from "./import-fixtures.js";
import { ofType } from "./import-scenes.js";
import { assertWarnings, importModel } from "./import-support.js";
import { VRML1, coinTest, colorsAt, inventor } from "./inventor-support.js";

const UNLIT = "LightModel { model BASE_COLOR }";
const CORNERS = "Coordinate3 { point [0 0 0, 1 0 0, 1 1 0, 0 1 0] }";
const FACE = "IndexedFaceSet { coordIndex [0, 1, 2, 3, -1] }";
const right = (distance) => `Translation { translation ${distance} 0 0 }`;

coinTest("each kind of group puts back what it should", async (t) => {
  const change = `BaseColor { rgb 0 1 0 } ${right(10)}`;
  for (const [group, x, color] of [
    ["Separator", 0, RED],
    ["TransformSeparator", 0, GREEN],
    ["Group", 10, GREEN],
    ["Switch", 0, RED],
    ["WWWAnchor", 0, RED],
  ]) {
    const model = await inventor(t, `${UNLIT} BaseColor { rgb 1 0 0 } ${group} { ${change} } Cube {}`);
    assert.deepEqual(model.stats.bounds, [[x - 1, -1, -1], [x + 1, 1, 1]], group);
    assert.deepEqual(await colorsAt(model, [[x, 0]]), [color], group);
  }
});

coinTest("a Transform scales about its centre, along its own axes", async (t) => {
  const turn = `0 0 1 ${Math.PI / 2}`;
  const fields = `translation 0 0 5 center 1 0 0 scaleFactor 3 1 1 scaleOrientation ${turn} rotation ${turn}`;
  const model = await inventor(t, `Transform { ${fields} } Cube {}`);
  assertClose(model.stats.bounds, [[-2, -2, 4], [4, 0, 6]], 1e-5);
});

coinTest("Units, matrices and ResetTransform", async (t) => {
  const matrix = "MatrixTransform { matrix 1 0 0 0  0 1 0 0  0 0 1 0  300 0 0 1 }";
  const model = await inventor(t, `Units { units CENTIMETERS } ${matrix} Cube {} ResetTransform {} Cube {}`);
  assertClose(model.stats.bounds, [[-1, -1, -1], [3.01, 1, 1]], 1e-5);
});

coinTest("USE shares a node under any material, but not other coordinates", async (t) => {
  const model = await inventor(t, `${UNLIT} ${CORNERS}
    BaseColor { rgb 1 0 0 } DEF part Separator { DEF face ${FACE} }
    BaseColor { rgb 0 0 1 } ${right(2)} USE part
    Coordinate3 { point [0 2 0, 1 2 0, 1 3 0, 0 3 0] } USE face`);
  assert.deepEqual([model.stats.types.mesh, model.stats.triangles], [2, 6]);
  assert.deepEqual(await colorsAt(model, [[0.5, 0.5], [2.5, 0.5], [2.5, 2.5]]), [RED, BLUE, BLUE]);
});

coinTest("a Switch keeps every child in its place, and passes on the chosen one's state", async (t) => {
  const model = await inventor(t, `${UNLIT}
    DEF paint Switch { whichChild 2 BaseColor { rgb 1 0 0 } Info {} BaseColor { rgb 0 1 0 } } Cube {}`);
  assert.deepEqual(await colorsAt(model, [[0, 0]]), [GREEN]);
  await model.scene.edit([set(model.named("paint").id, { which: 0 })]);
  assert.deepEqual(await colorsAt(model, [[0, 0]]), [RED]);
});

coinTest("levels of detail go by distance, or by area on the screen", async (t) => {
  const levels = "Separator { BaseColor { rgb 1 0 0 } Cube {} } Separator { BaseColor { rgb 0 1 0 } Cube {} }";
  // A side of 2 is 10 pixels of 720, at 45 degrees, from 2 * 360 / tan(22.5) / 10 = 173.8.
  for (const [node, change] of [["LOD { range 20", 20], ["LevelOfDetail { screenArea 100", 173.8]]) {
    const model = await inventor(t, `${UNLIT} ${node} ${levels} }`);
    const from = (z) => ({ camera: { position: [0, 0, z], target: [0, 0, 0], fov: 0.1 } });
    assert.deepEqual(await colorsAt(model, [[0, 0]], from(change - 1)), [RED]);
    assert.deepEqual(await colorsAt(model, [[0, 0]], from(change + 1)), [GREEN]);
  }
});

coinTest("an Array is instances, unless a Switch inherits its index", async (t) => {
  const array = "Array { numElements1 3 separation1 4 0 0 origin CENTER";
  const alike = await inventor(t, `${array} ${right(1)} Cube {} }`);
  assert.deepEqual([alike.stats.types.instances, alike.stats.triangles], [1, 36]);
  assert.deepEqual(alike.stats.bounds, [[-4, -1, -1], [6, 1, 1]]);
  const colors = "Switch { whichChild -2 BaseColor { rgb 1 0 0 } BaseColor { rgb 0 1 0 } }";
  const varied = await inventor(t, `${UNLIT} ${array} ${colors} Cube {} }`);
  assert.deepEqual(await colorsAt(varied, [[-4, 0], [0, 0], [4, 0]]), [RED, GREEN, RED]);
});

coinTest("anchors, cameras, text and node kits", async (t) => {
  const model = await inventor(t, `
    DEF eye PerspectiveCamera { position 1 2 3 heightAngle ${Math.PI / 3} }
    DEF door WWWAnchor { name "hall.wrl" description "To the hall"
      ShapeKit { transform Transform { translation 5 0 0 } shape Cube {} } }
    Font { size 3 } DEF sign Text3 { string ["a", "b"] parts ALL justification RIGHT }`);
  assertWarnings(model, [/default font/]);
  assertClose([model.named("eye").fields.fov, model.named("eye").fields.translation], [60, [1, 2, 3]], 1e-4);
  assert.deepEqual(model.named("door").fields, { name: "door", url: "hall.wrl", description: "To the hall" });
  assert.ok(await model.covers(5, 0));
  const { text, size, depth, align } = model.named("sign").fields;
  assert.deepEqual([text, size, depth, align], ["a\nb", 3, 1, "right"]);
});

coinTest("a light shines on what follows it in its separator", async (t) => {
  const lamp = (color) => `DirectionalLight { color ${color} }`;
  const model = await inventor(t, `Environment { ambientIntensity 0 } BaseColor { rgb 1 1 1 }
    ${lamp("0 0 1")} Separator { Cube {} ${lamp("1 0 0")} ${right(3)} Cube {} } ${right(6)} Cube {}`);
  assertWarnings(model, []);
  assert.deepEqual(await colorsAt(model, [[0, 0], [3, 0], [6, 0]]), [BLUE, [255, 0, 255], BLUE]);
});

coinTest("what no light reaches gets a stand-in for the headlight", async (t) => {
  const model = await inventor(t, "Separator { PointLight {} } Cube {}");
  assertWarnings(model, [/headlight/]);
  assert.ok((await colorsAt(model, [[0, 0]]))[0][0] > 128);
});

coinTest("materials bind to faces, with their transparency", async (t) => {
  const model = await inventor(t, `${UNLIT} ${CORNERS} MaterialBinding { value PER_FACE_INDEXED }
    Material { diffuseColor [1 0 0, 0 1 0, 0 0 1] transparency [0, 1, 0] }
    IndexedFaceSet { coordIndex [0, 1, 2, -1, 0, 2, 3, -1] materialIndex [2, 0] } ${right(2)}
    IndexedFaceSet { coordIndex [0, 1, 2, -1, 0, 2, 3, -1] materialIndex [1, 2] }`);
  const points = [[0.8, 0.2], [0.2, 0.8], [2.8, 0.2], [2.2, 0.8]];
  assert.deepEqual(await colorsAt(model, points), [BLUE, RED, BLACK, BLUE]);
});

coinTest("opacity can vary within a face", async (t) => {
  const properties = `vertex [0 0 0, 1 0 0, 1 1 0, 0 1 0] materialBinding PER_VERTEX
    orderedRGBA [0xFF000000, 0xFF0000FF, 0xFF0000FF, 0xFF000000]`;
  const model = await inventor(t, `${UNLIT} FaceSet { vertexProperty VertexProperty { ${properties} } numVertices 4 }`);
  assertWarnings(model, []);
  assertClose(await colorsAt(model, [[0.0001, 0.5], [0.9999, 0.5]]), [BLACK, RED], 2);
});

coinTest("an ignored field leaves the inherited value", async (t) => {
  const model = await inventor(t, `${UNLIT} BaseColor { rgb 1 0 0 } Material { diffuseColor 0 1 0 ~ }
    Translation { translation 9 0 0 ~ } Cube {}`);
  assert.deepEqual(await colorsAt(model, [[0, 0]]), [RED]);
});

coinTest("shape hints cull the back of a solid, and draw styles apply", async (t) => {
  const hinted = (hints) => inventor(t, `ShapeHints { ${hints} } ${CORNERS} ${FACE}`);
  assert.ok(await (await hinted("vertexOrdering COUNTERCLOCKWISE shapeType SOLID")).covers(0.3, 0.6));
  assert.ok(!(await (await hinted("vertexOrdering CLOCKWISE shapeType SOLID")).covers(0.3, 0.6)));
  assert.ok(await (await hinted("vertexOrdering CLOCKWISE")).covers(0.3, 0.6));
  const dots = await inventor(t, `DrawStyle { style POINTS } ${CORNERS} ${FACE}`);
  assert.deepEqual([dots.stats.triangles, dots.stats.points], [0, 4]);
  const unseen = await inventor(t, `DrawStyle { style INVISIBLE } ${CORNERS} ${FACE}`);
  assert.deepEqual(await colorsAt(unseen, [[0.3, 0.6]]), [BLACK]);
});

coinTest("given normals decide the lit side, whatever the order of the corners", async (t) => {
  const model = await inventor(t, `Environment { ambientIntensity 0 } DirectionalLight {} ${CORNERS}
    BaseColor { rgb 1 1 1 } Normal { vector 0 0 1 } NormalBinding { value OVERALL }
    IndexedFaceSet { coordIndex [3, 2, 1, 0, -1] }`);
  assert.deepEqual(await colorsAt(model, [[0.3, 0.6]]), [WHITE]);
});

coinTest("textures come from files and from pixels, and can be switched off", async (t) => {
  const white = `BaseColor { rgb 1 1 1 } ${CORNERS}`;
  const text = `${VRML1} Separator { ${white} Texture2 { filename "C:\\\\Maps\\\\Q.PNG" } ${FACE} }`;
  const named = await importModel(t, { "a.wrl": text, "q.png": quarters() });
  await named.assertQuarters([RED, GREEN, BLUE, WHITE]);

  const uvs = "TextureCoordinate2 { point [0 0, 1 0, 1 1, 0 1] }";
  const pixels = "Texture2 { image 2 2 3 0x0000FF 0xFFFFFF 0xFF0000 0x00FF00 wrapS CLAMP wrapT CLAMP }";
  const embedded = await inventor(t, `${UNLIT} ${white} ${uvs} ${pixels} ${FACE} ${right(2)} Texture2 {} ${FACE}`);
  const points = [[0.1, 0.9], [0.9, 0.9], [0.1, 0.1], [2.1, 0.1]];
  assert.deepEqual(await colorsAt(embedded, points), [RED, GREEN, BLUE, WHITE]);
});

coinTest("a texture may be an SGI image", async (t) => {
  // Uncompressed, one pixel wide, two high and three deep. Each channel's rows run bottom up.
  const image = Buffer.alloc(518);
  [474, 1, 3, 1, 2, 3].forEach((value, i) => image.writeUInt16BE(value, 2 * i));
  image.set([0, 255, 0, 0, 255, 0], 512);
  const uvs = "TextureCoordinate2 { point [0 0, 1 0, 1 1, 0 1] }";
  const text = `BaseColor { rgb 1 1 1 } ${CORNERS} ${uvs} Texture2 { filename "a.rgb" wrapT CLAMP } ${FACE}`;
  const model = await inventor(t, text, { "a.rgb": image });
  await model.assertColors([[0.5, 0.9, RED], [0.5, 0.1, BLUE]]);
});

// A quarter of a cylinder of radius 1 and height 2, as a rational quadratic swept along Z.
function arch(before = "") {
  const w = Math.SQRT1_2;
  const row = (z) => `1 0 ${z} 1, ${w} ${w} ${z * w} ${w}, 0 1 ${z} 1`;
  return `${before} Coordinate4 { point [${row(0)}, ${row(2)}] } NurbsSurface {
    numUControlPoints 3 numVControlPoints 2 uKnotVector [0, 0, 0, 1, 1, 1] vKnotVector [0, 0, 1, 1] }`;
}

coinTest("NURBS are tessellated and trimmed", async (t) => {
  const whole = await inventor(t, arch());
  assertWarnings(whole, []);
  assertClose([whole.stats.area, whole.stats.bounds], [Math.PI, [[0, 0, 0], [1, 1, 2]]], 0.01);

  const hole = `ProfileCoordinate2 { point [0 0, 1 0, 1 1, 0 1, 0 0.25, 0 0.5, 1 0.5, 1 0.25] }
    LinearProfile { index [0, 1, 2, 3, 0] } LinearProfile { index [4, 5, 6, 7, 4] linkage START_NEW }`;
  const trimmed = await inventor(t, arch(hole));
  assertWarnings(trimmed, [/trimmed NURBS/]);
  assertClose(trimmed.stats.area, 0.75 * Math.PI, 0.01);

  const parabola = await inventor(t, `Coordinate3 { point [0 0 0, 1 2 0, 2 0 0] }
    NurbsCurve { numControlPoints 3 knotVector [0, 0, 0, 1, 1, 1] }`);
  assertClose(parabola.stats.bounds, [[0, 0, 0], [2, 1, 0]]);
});

coinTest("a Rotor, a Shuttle and a Blinker play", async (t) => {
  const dot = "Sphere { radius 0.5 }";
  const model = await inventor(t, `${UNLIT} BaseColor { rgb 1 0 0 }
    Separator { Rotor { rotation 0 0 1 0.0001 speed 0.25 } ${right(3)} ${dot} }
    Separator { Shuttle { translation0 10 0 0 translation1 20 0 0 speed 0.5 } ${dot} }
    Blinker { speed 0.6 BaseColor { rgb 0 1 0 } BaseColor { rgb 0 0 1 } } ${dot}`);
  assertWarnings(model, []);
  assert.ok(ofType(model, "animation").every(({ fields }) => fields.playing && fields.loop));
  assert.deepEqual(await colorsAt(model, [[3, 0], [10, 0], [0, 0]], { time: 0 }), [RED, RED, GREEN]);
  assert.deepEqual(await colorsAt(model, [[0, 3], [20, 0], [0, 0]], { time: 1 }), [RED, RED, BLUE]);
});
