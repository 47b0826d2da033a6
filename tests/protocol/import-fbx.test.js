import assert from "node:assert/strict";
import { test } from "node:test";

import { assertClose } from "../support/harness.js";
import { BLUE, GREEN, RED, SQUARE, SQUARE_BOUNDS, WHITE, quarters } from "./import-fixtures.js";
import { assertBounds, assertBoundsAt, coverage, litRed, ofType, shapeOf } from "./import-scenes.js";
import { assertRefused, assertWarnings, importModel } from "./import-support.js";

const TICKS_PER_SECOND = 46186158000;
const [ROOT, SQUARE_ID] = [0, 1];

const array = (name, values) => `${name}: *${values.length} {\na: ${values}\n}`;

function properties(values) {
  const type = (name, value) =>
    Array.isArray(value) ? "Vector3D" : /Axis|Type|Order/.test(name) ? "int" : "double";
  const line = ([name, value]) => `P: "${name}", "${type(name, value)}", "", "",${value}\n`;
  return `Properties70: {\n${Object.entries(values).map(line).join("")}}`;
}

// A text FBX file that starts with the unit square as a geometry.
class Fbx {
  objects = [];
  connections = [];

  constructor(settings = {}) {
    this.settings = settings;
    const mapping = 'MappingInformationType: "ByPolygonVertex"\nReferenceInformationType: "Direct"';
    const use = (type) => `LayerElement: {\nType: "${type}"\nTypedIndex: 0\n}`;
    this.add("Geometry", "square", "Mesh", [
      array("Vertices", SQUARE),
      array("PolygonVertexIndex", [0, 1, 2, ~3]),
      `LayerElementUV: 0 {\n${mapping}\n${array("UV", [0, 0, 1, 0, 1, 1, 0, 1])}\n}`,
      `LayerElementMaterial: 0 {\nMappingInformationType: "AllSame"`,
      `ReferenceInformationType: "IndexToDirect"\n${array("Materials", [0])}\n}`,
      `Layer: 0 {\n${use("LayerElementUV")}\n${use("LayerElementMaterial")}\n}`,
    ]);
  }

  add(type, name, kind, lines, parent, property) {
    const id = this.objects.length + 1;
    this.objects.push(`${type}: ${id}, "${type}::${name}", "${kind}" {\n${lines.join("\n")}\n}`);
    if (parent !== undefined) this.connect(id, parent, property);
    return id;
  }

  connect(child, parent, property) {
    this.connections.push(property ? `C: "OP",${child},${parent}, "${property}"` : `C: "OO",${child},${parent}`);
  }

  node(name, values = {}, parent = ROOT) {
    return this.add("Model", name, "Null", ["Version: 232", properties(values)], parent);
  }

  square(name, values, parent) {
    const id = this.node(name, values, parent);
    this.connect(SQUARE_ID, id);
    return id;
  }

  material(node, values, name = "paint") {
    return this.add("Material", name, "", ['ShadingModel: "phong"', properties(values)], node);
  }

  texture(material, file, values = {}) {
    const lines = [`FileName: "${file}"`, `RelativeFilename: "${file}"`, properties(values)];
    return this.add("Texture", "map", "", lines, material, "DiffuseColor");
  }

  // `keys` maps each axis that moves to its values, one a second. `manner` has more of the curves' arrays.
  animate(node, property, still, keys, manner = {}) {
    this.layer ??= this.add("AnimationLayer", "base", "", [], this.add("AnimationStack", "take", "", []));
    const defaults = { "d|X": still[0], "d|Y": still[1], "d|Z": still[2] };
    const curves = this.add("AnimationCurveNode", "curves", "", [properties(defaults)], this.layer);
    this.connect(curves, node, property);
    for (const [axis, values] of Object.entries(keys)) {
      const times = array("KeyTime", values.map((_, second) => second * TICKS_PER_SECOND));
      const more = Object.entries({ KeyValueFloat: values, ...manner }).map((entry) => array(...entry));
      this.add("AnimationCurve", "", "", [times, ...more], curves, `d|${axis}`);
    }
  }

  get text() {
    return `; FBX 7.4.0 project file
FBXHeaderExtension: {\nFBXHeaderVersion: 1003\nFBXVersion: 7400\n}
GlobalSettings: {\nVersion: 1000\n${properties(this.settings)}\n}
Objects: {\n${this.objects.join("\n")}\n}\nConnections: {\n${this.connections.join("\n")}\n}\n`;
  }
}

function importFbx(t, build, { settings, files } = {}) {
  const fbx = new Fbx(settings);
  build(fbx);
  return importModel(t, { "a.fbx": fbx.text, ...files });
}

test("FBX keeps its hierarchy and names, and shares a mesh", async (t) => {
  const model = await importFbx(t, (fbx) => {
    const cart = fbx.node("chariot à bras", { "Lcl Translation": [10, 0, 0] });
    fbx.square("left", {}, cart);
    fbx.square("right", { "Lcl Translation": [0, 0, 3], "Lcl Scaling": [2, 2, 2] }, cart);
    fbx.square("spare", { Visibility: 0 });
  });
  const id = (name) => model.named(name).id;
  assert.deepEqual(model.named("right").parents, [id("chariot à bras")]);
  assert.deepEqual(ofType(model, "mesh").map((mesh) => mesh.parents), [["left", "right", "spare"].map(id)]);
  assertBounds(model, [[10, 0, 0], [12, 2, 3]]);
  assertWarnings(model, []);
});

test("an FBX file is turned upright, and its unit is noted and not applied", async (t) => {
  for (const [axes, bounds] of [
    [{ UpAxis: 1 }, SQUARE_BOUNDS],
    [{ UpAxis: 2, FrontAxis: 1, FrontAxisSign: -1 }, [[0, 0, -1], [1, 0, 0]]],
    [{ UpAxis: 1, UpAxisSign: -1, FrontAxis: 2 }, [[-1, -1, 0], [0, 0, 0]]],
  ]) {
    const settings = { ...axes, UnitScaleFactor: 50 };
    const model = await importFbx(t, (fbx) => fbx.square("a"), { settings });
    assertBounds(model, bounds);
    assert.deepEqual(model.named("a.fbx").fields.meta, { meters_per_unit: 0.5 });
  }
});

test("FBX pivots and offsets place a node, and get no groups of their own", async (t) => {
  const quarter = [0, 0, 90];
  for (const [values, bounds] of [
    [{ RotationPivot: [1, 1, 0], "Lcl Rotation": quarter }, [[1, 0, 0], [2, 1, 0]]],
    [{ ScalingPivot: [1, 0, 0], "Lcl Scaling": [3, 1, 1] }, [[-2, 0, 0], [1, 1, 0]]],
    [{ PreRotation: [90, 0, 0], "Lcl Rotation": quarter }, [[-1, 0, 0], [0, 0, 1]]],
    [{ RotationOrder: 5, "Lcl Rotation": [90, 0, 90] }, [[-1, 0, 0], [0, 0, 1]]],
    [{ PostRotation: quarter, RotationOffset: [0, 0, 2] }, [[0, -1, 2], [1, 0, 2]]],
  ]) {
    const model = await importFbx(t, (fbx) => fbx.square("a", values));
    assertBounds(model, bounds, JSON.stringify(values));
    assert.deepEqual(ofType(model, "group").map(({ fields }) => fields.name), ["a.fbx", "a"]);
  }
});

test("an FBX node inherits scale in the way that it says", async (t) => {
  for (const [InheritType, bounds] of [
    [0, [[2, 0, 0], [3, 3, 0]]], // along its own axes
    [1, [[0, 0, 0], [3, 1, 0]]], // along its parent's
    [2, [[2, 0, 0], [3, 1, 0]]], // only in where it stands
  ]) {
    const child = { InheritType, "Lcl Translation": [1, 0, 0], "Lcl Rotation": [0, 0, 90] };
    assertBounds(await importFbx(t, (fbx) => fbx.square("a", child, fbx.node("b", { "Lcl Scaling": [3, 1, 1] }))), bounds);
  }
});

test("a geometric transform moves an FBX node's mesh, and not its children", async (t) => {
  const model = await importFbx(t, (fbx) => {
    const values = { GeometricTranslation: [5, 0, 0], GeometricScaling: [2, 2, 2] };
    fbx.square("child", { "Lcl Translation": [0, 0, 1] }, fbx.square("parent", values));
  });
  assertBounds(model, [[0, 0, 0], [7, 2, 1]]);
  assert.equal(await model.covers(1.1, 0.5), false);
});

test("an FBX animation plays about its node's pivots", async (t) => {
  const turn = ["Lcl Rotation", [0, 0, 0], { Z: [0, 90] }];
  const slide = ["Lcl Translation", [0, 0, 3], { X: [0, 4] }];
  const raised = { "Lcl Translation": [0, 0, 3] };
  for (const [values, motions, start, end] of [
    [raised, [slide], [[0, 0, 3], [1, 1, 3]], [[4, 0, 3], [5, 1, 3]]],
    [raised, [turn], [[0, 0, 3], [1, 1, 3]], [[-1, 0, 3], [0, 1, 3]]],
    [{ ...raised, RotationPivot: [1, 1, 0] }, [turn], [[0, 0, 3], [1, 1, 3]], [[1, 0, 3], [2, 1, 3]]],
    [{ ...raised, RotationPivot: [1, 1, 0] }, [turn, slide], [[0, 0, 3], [1, 1, 3]], [[5, 0, 3], [6, 1, 3]]],
    [{ ...raised, PreRotation: [90, 0, 0] }, [turn], [[0, 0, 3], [1, 0, 4]], [[-1, 0, 3], [0, 0, 4]]],
    [{ ...raised, PreRotation: [90, 0, 0] }, [slide], [[0, 0, 3], [1, 0, 4]], [[4, 0, 3], [5, 0, 4]]],
    [{ ...raised, GeometricTranslation: [1, 0, 0] }, [turn], [[1, 0, 3], [2, 1, 3]], [[-1, 1, 3], [0, 2, 3]]],
    [{ ...raised, "Lcl Rotation": [0, 0, 90], "Lcl Scaling": [2, 1, 1], ScalingPivot: [1, 0, 0] }, [slide], [[-1, -1, 3], [0, 1, 3]], [[3, -1, 3], [4, 1, 3]]],
  ]) {
    await t.test(JSON.stringify([values, motions.map(([name]) => name)]), async (t) => {
      const model = await importFbx(t, (fbx) => {
        const node = fbx.square("a", values);
        motions.forEach((motion) => fbx.animate(node, ...motion));
      });
      assert.equal(model.named("take").fields.clip, true);
      assertBounds(model, start);
      await assertBoundsAt(model, 0, start);
      await assertBoundsAt(model, 1, end);
      assertWarnings(model, []);
    });
  }
});

test("FBX curves ease, step and turn full circle", async (t) => {
  const manner = (flags, slopes = [0, 0]) => ({
    KeyAttrFlags: [flags],
    KeyAttrDataFloat: [...new Int32Array(Float32Array.from(slopes).buffer), 0, 0],
    KeyAttrRefCount: [2],
  });
  const at = (x) => [[x, 0, 0], [x + 1, 1, 0]];
  for (const [property, keys, how, halfway] of [
    ["Lcl Rotation", { Z: [0, 360] }, manner(4), [[-1, -1, 0], [0, 0, 0]]],
    ["Lcl Translation", { X: [2, 4] }, manner(2), at(2)],
    ["Lcl Translation", { X: [2, 4] }, manner(8, [4, -4]), at(4)], // the mean, and an eighth of the slopes' difference
  ]) {
    const model = await importFbx(t, (fbx) => fbx.animate(fbx.square("a"), property, [0, 0, 0], keys, how));
    await assertBoundsAt(model, 0.5, halfway);
  }
});

test("FBX materials are kept, and differ between the uses of one mesh", async (t) => {
  const model = await importFbx(t, (fbx) => {
    const shine = { SpecularColor: [1, 1, 0], SpecularFactor: 0.5, ShininessExponent: 20 };
    fbx.material(fbx.square("a"), { DiffuseColor: [1, 0, 0], Opacity: 0.25, ...shine });
    fbx.material(fbx.square("b"), { DiffuseColor: [0, 0, 1] }, "ink");
  });
  const [a, b] = ofType(model, "mesh").map(({ fields }) => fields);
  assert.deepEqual([a.color, a.opacity, a.specular, a.shininess], [[1, 0, 0], 0.25, [0.5, 0.5, 0], 20]);
  assert.deepEqual([a.meta, b.color], [{ material: "paint" }, [0, 0, 1]]);
});

test("an FBX texture shows upright, whether it is supplied or embedded", async (t) => {
  const path = "C:\\Users\\Zoë\\My Maps\\Wood.PNG";
  const textured = (fbx, values) => fbx.texture(fbx.material(fbx.square("a"), { DiffuseColor: [0.5, 0, 0] }), path, values);
  const files = { "maps/wood.png": quarters() };
  const content = [`RelativeFilename: "${path}"`, `Content: , "${quarters().toString("base64")}"`];
  for (const model of [
    await importFbx(t, textured, { files }),
    await importFbx(t, (fbx) => fbx.add("Video", "clip", "Clip", content, textured(fbx))),
  ]) {
    await model.assertQuarters([RED, GREEN, BLUE, WHITE]);
    assertWarnings(model, []);
  }
  const half = await importFbx(t, (fbx) => textured(fbx, { Scaling: [1, 0.5, 1] }), { files });
  await half.assertQuarters([BLUE, WHITE, BLUE, WHITE]);
  const bare = await importFbx(t, textured);
  assert.deepEqual(shapeOf(bare).color, [0.5, 0, 0]);
  assertWarnings(bare, [/Zoë.*not among the supplied files/]);
});

test("an FBX camera looks down its X, and a light down its -Y", async (t) => {
  const model = await importFbx(t, (fbx) => {
    fbx.material(fbx.square("a"), { DiffuseColor: [1, 1, 1] });
    const eye = fbx.node("eye", { "Lcl Translation": [0.5, 0.5, 1], "Lcl Rotation": [0, 90, 0] });
    const lens = { FieldOfView: 90, AspectWidth: 200, AspectHeight: 100, NearPlane: 0.1, FarPlane: 10 };
    fbx.add("NodeAttribute", "lens", "Camera", [properties(lens)], eye);
    const lamp = fbx.node("lamp", { "Lcl Translation": [0.5, 0.5, 4], "Lcl Rotation": [90, 0, 0] });
    const spot = { LightType: 2, Intensity: 100, DecayType: 2, DecayStart: 2, InnerAngle: 10, OuterAngle: 20 };
    fbx.add("NodeAttribute", "bulb", "Light", [properties(spot)], lamp);
  });
  assertClose(await litRed(model), 137, 2); // a quarter of white, at twice the decay's start
  assertClose(await coverage(model), [0.5, 0.5], 0.02);
});

test("what an FBX file holds that is not kept is named", async (t) => {
  const model = await importFbx(t, (fbx) => {
    fbx.add("Deformer", "skin", "Skin", [], SQUARE_ID);
    fbx.add("Geometry", "hull", "NurbsSurface", []);
    const levels = fbx.add("Model", "tree", "LodGroup", ["Version: 232"], ROOT);
    fbx.animate(fbx.square("near", {}, levels), "Visibility", [1, 1, 1], { X: [1, 0] });
    fbx.square("far", {}, levels);
  });
  assert.equal(model.stats.triangles, 2);
  assertWarnings(model, [/levels of detail/, /skins.*do not play/, /NurbsSurface/, /animation of Visibility/]);
});

test("an FBX file may have a byte order mark and CRLF, but not be old, cut short or cyclic", async (t) => {
  const fbx = new Fbx();
  fbx.square("a");
  assertBounds(await importModel(t, { "A.FBX": `\uFEFF${fbx.text.replaceAll("\n", "\r\n")}` }), SQUARE_BOUNDS);
  await assertRefused(t, { "a.fbx": fbx.text.replace("7400", "6100") }, "unsupported", /FBX 6\.1/);
  await assertRefused(t, { "a.fbx": fbx.text.slice(0, 400) }, "invalid", /cut short/);
  const loop = fbx.node("loop");
  fbx.connect(loop, loop);
  await assertRefused(t, { "a.fbx": fbx.text }, "invalid", /'loop'.*cycle/);
});
