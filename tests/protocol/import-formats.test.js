// OBJ, STL and PLY.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assertClose } from "../support/harness.js";
import { BLUE, GREEN, RED, SQUARE, SQUARE_BOUNDS, WHITE } from "./import-fixtures.js";
import { binaryPly, binaryStl, png, quarters, textPly, textStl } from "./import-fixtures.js";
import { assertNumbers, assertWarnings, importModel } from "./import-support.js";

const OBJ_VERTICES = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n";
const objSquare = (library = "a.mtl") =>
  `mtllib ${library}\n${OBJ_VERTICES}o shape\nusemtl paint\nf 1/1 2/2 3/3 4/4\n`;
const withMaterial = (statements, files) => ({
  "a.obj": objSquare(),
  "a.mtl": `newmtl paint\n${statements}\n`,
  ...files,
});

const SPELLINGS = {
  "as it is": (text) => text,
  "with a byte order mark": (text) => `\uFEFF${text}`,
  "with CRLF": (text) => text.replaceAll("\n", "\r\n"),
  "with CR": (text) => text.replaceAll("\n", "\r"),
  "in UTF-16": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "in Latin-1": (text) => Buffer.from(text, "latin1"),
  "indented and spaced out": (text) => text.replace(/^(.+)$/gm, "\t $1 \n"),
  "with no-break spaces": (text) => text.replace(/^| /gm, "\u00A0"),
  "joined from files with byte order marks": (text) => text.replace(/^/gm, "\uFEFF"),
  "with no last newline": (text) => text.trimEnd(),
};

async function assertSquare(model, what) {
  assert.equal(model.stats.triangles, 2, what);
  assertClose(model.stats.bounds, SQUARE_BOUNDS);
  for (const [x, y] of [[0.5, 0.1], [0.9, 0.5], [0.5, 0.9], [0.1, 0.5]]) {
    assert.ok(await model.covers(x, y), what);
  }
}

test("text files read the same however they were saved", async (t) => {
  for (const [how, spell] of Object.entries(SPELLINGS)) {
    const obj = await importModel(t, {
      "A.OBJ": spell(objSquare("pâte à choux.mtl")),
      "pâte à choux.mtl": spell("newmtl paint\nmap_Kd crème brûlée.png\n"),
      "crème brûlée.png": quarters(),
    });
    assert.ok(obj.named("shape").fields.texture, how);
    const stl = await importModel(t, { "A.STL": spell(textStl("pièce 1")) });
    assert.equal(stl.nodes[0].fields.name, "pièce 1", how);
    for (const model of [obj, stl, await importModel(t, { "A.PLY": spell(textPly()) })]) {
      await assertSquare(model, how);
      assertWarnings(model, []);
    }
  }
});

test("names match however their accents and spaces are encoded", async (t) => {
  const model = await importModel(t, {
    "a.obj": objSquare().replace("paint", "grün mat"),
    "a.mtl": `newmtl ${"grün\u00A0mat".normalize("NFD")}\nmap_Kd my\u00A0map.png\n`,
    "my\u00A0map.png": quarters(),
  });
  assert.ok(model.named("shape").fields.texture);
  assertWarnings(model, []);
});

test("OBJ statements may be written loosely", async (t) => {
  const text = "v .0 0 0 1\nv 1,0 0 0 # east\nv 1. \\\n +1e0 0\nv 0 1 0\ns off\nf -4 -3 -2 -1 # all\n";
  await assertSquare(await importModel(t, { "a.obj": text }));
});

test("an OBJ whose UV or normal indices pass their lists loads without them", async (t) => {
  const model = await importModel(t, { "a.obj": `${OBJ_VERTICES}vn 0 0 1\nf 1/2/1 2/3/1 3/4/1\nf 1/2/1 3/4/1 4/5/2\n` });
  assertWarnings(model, [/line 11: the index 5 .* 4 'vt' .* UVs are left out/, /the index 2 .* normals are left out/]);
  assert.deepEqual([model.stats.triangles, model.stats.bounds], [2, SQUARE_BOUNDS]);
  assert.equal(model.nodes[0].fields.uvs, undefined);
});

test("a concave OBJ face keeps its outline", async (t) => {
  const corners = [[2, 0], [2, 1], [1, 1], [1, 2], [0, 2], [0, 0]];
  const text = `${corners.map(([x, y]) => `v ${x} ${y} 0\n`).join("")}f 1 2 3 4 5 6\n`;
  const model = await importModel(t, { "a.obj": text });
  for (const [x, y] of [[0.3, 0.4], [1.8, 0.9], [0.9, 1.8]]) {
    assert.ok(await model.covers(x, y));
  }
  assert.ok(!(await model.covers(1.2, 1.1)));
});

test("OBJ objects keep their names, materials, lines and points", async (t) => {
  const model = await importModel(t, {
    "a.obj": `mtllib one.mtl two.mtl\n${OBJ_VERTICES}vn 0 0 5
      o left door\nusemtl red paint\nf 1//1 2//1 3//1\nusemtl glass\nf 1 3 4
      g wire\nl 1 2 3\ng dots\np 2 4`,
    "one.mtl": "newmtl red paint\nKd 1 0 0\nKs 0.5 0.5 0.5\nNs 80\nKe 0 0.25 0\n",
    "two.mtl": "newmtl glass\nKd 0 0 1\nd 0.25\nPr 0.125\n",
  });
  const outline = model.nodes.map(({ type, fields, parents }) => [type, fields.name, ...parents]);
  assert.deepEqual(outline, [
    ["group", "left door", "model"],
    ["mesh", "left door", "model/1"],
    ["mesh", "left door", "model/1"],
    ["lines", "wire", "model"],
    ["points", "dots", "model"],
  ]);
  const [, paint, glass, wire, dots] = model.nodes.map((node) => node.fields);
  assert.deepEqual(
    [paint.meta, paint.shading, paint.color, paint.specular, paint.shininess, paint.emissive],
    [{ material: "red paint" }, "phong", [1, 0, 0], [0.5, 0.5, 0.5], 80, [0, 0.25, 0]],
  );
  assertNumbers(paint.normals, [0, 0, 1, 0, 0, 1, 0, 0, 1]);
  assert.deepEqual([glass.opacity, glass.roughness, glass.normals], [0.25, 0.125, undefined]);
  assertNumbers(wire.indices, [0, 1, 1, 2]);
  assertNumbers(dots.positions, [1, 0, 0, 0, 1, 0]);
  assertWarnings(model, []);
});

test("bare OBJ vertices are a point cloud, with their colours", async (t) => {
  const model = await importModel(t, { "a.obj": "v 1 2 3 1 0 0\nv 4 5 6 0 0 1\n" });
  assert.equal(model.nodes[0].type, "points");
  assertNumbers(model.nodes[0].fields.colors, [...RED, ...BLUE]);
});

test("real-valued vertex colours may run to 255", async (t) => {
  const vertex = ["float red", "float green", "float blue"];
  for (const files of [
    { "a.obj": "v 0 0 0 200 100 1\n".repeat(4) },
    { "a.ply": textPly({ vertex, vertices: Array(4).fill("200 100 1") }) },
  ]) {
    const model = await importModel(t, files);
    assertNumbers(model.nodes[0].fields.colors, Array(4).fill([200, 100, 1]).flat());
  }
});

test("MTL's conflicting customs give a visible, unwashed surface", async (t) => {
  for (const [statements, field, value] of [
    ["Tr 0.25", "opacity", 0.75],
    ["Tr 1", "opacity", undefined],
    ["d 0.5\nTr 0", "opacity", 0.5],
    ["Ks 1 1 1\nNs 0", "specular", [0, 0, 0]],
    ["Ks 1 1 1\nNs 50\nillum 1", "specular", [0, 0, 0]],
    ["Kd 0 0 0\nmap_Kd a.png", "color", undefined],
    ["map_Kd a.png\nmap_d a.png", "alpha_mode", "blend"],
  ]) {
    const model = await importModel(t, withMaterial(statements, { "a.png": quarters() }));
    assert.deepEqual(model.named("shape").fields[field], value, statements);
  }
});

test("an OBJ texture shows upright, and moves as its options say", async (t) => {
  for (const [options, colors] of [
    ["", [RED, GREEN, BLUE, WHITE]],
    ["-s 1 0.5 1", [BLUE, WHITE, BLUE, WHITE]],
    ["-bm 1 -s 0.5 0.5 -o 0.5 0.5 -clamp on", [GREEN, GREEN, GREEN, GREEN]],
  ]) {
    const files = withMaterial(`map_Kd ${options} a.png`, { "a.png": quarters() });
    await (await importModel(t, files)).assertQuarters(colors);
  }
});

test("a referenced name finds its file by path, then by base name", async (t) => {
  const [right, wrong] = [png([[GREEN]]), png([[RED]])];
  for (const [reference, files, warnings = []] of [
    ["C:\\Users\\Ann\\My Maps\\Wood.PNG", { "wood.png": right }],
    ["/home/ann/wood.png", { "maps/wood.png": right }],
    ['"oak wood.png"', { "oak wood.png": right }],
    ["caf\u00E9.png", { "cafe\u0301.png": right }],
    ["Wood.png", { "wood.png": wrong, "Wood.png": right }],
    [".\\b\\wood.png", { "a/wood.png": wrong, "wood.png": wrong, "b/wood.png": right }],
    ["D:/art/b/wood.png", { "a/wood.png": wrong, "b/wood.png": right }],
    ["wood.png", { "a/wood.png": right, "b/wood.png": wrong }, [/ambiguous.*a\/wood.*b\/wood/]],
  ]) {
    const model = await importModel(t, withMaterial(`map_Kd ${reference}`, files));
    await model.assertColors([[0.5, 0.25, GREEN]]);
    assertWarnings(model, warnings);
  }
});

test("an OBJ loads without its MTL, material or texture", async (t) => {
  for (const [files, warning] of [
    [{ "a.obj": objSquare() }, /'a.mtl' is not among/],
    [{ "a.obj": objSquare(), "a.mtl": "newmtl other\n" }, /'paint' is not defined/],
    [withMaterial("map_Kd gone.png"), /'gone.png' is not among/],
    [withMaterial("map_Kd a.tga", { "a.tga": "\0\0\x02" }), /'a.tga'.*not a PNG or JPEG/],
    [withMaterial("map_Bump a.png"), /map_Bump/],
  ]) {
    const model = await importModel(t, files);
    await assertSquare(model);
    assertWarnings(model, [warning]);
  }
});

test("STL is read in each of its forms, without its normals", async (t) => {
  const uncounted = binaryStl("streamed").fill(0, 80, 84);
  for (const bytes of [
    binaryStl("made by a test"),
    binaryStl("solid square"),
    Buffer.concat([binaryStl("solid square"), Buffer.from("\r\n")]),
    uncounted,
    textStl("").toUpperCase(),
    textStl("\0".repeat(74)),
  ]) {
    const model = await importModel(t, { "a.stl": bytes });
    await assertSquare(model);
    assert.equal(model.named("a.stl").fields.normals, undefined);
    assertWarnings(model, []);
  }
});

test("each solid of an STL file is a mesh", async (t) => {
  const model = await importModel(t, { "a.stl": textStl("lid") + textStl("base") });
  assert.deepEqual(model.nodes.map((node) => node.fields.name), ["lid", "base"]);
  assert.equal(model.stats.triangles, 4);
});

test("binary PLY is read in either byte order, past elements that mean nothing here", async (t) => {
  for (const order of ["little", "big"]) {
    const model = await importModel(t, { "a.ply": binaryPly(order) });
    await assertSquare(model);
    assertWarnings(model, [/camera.*zoom/]);
  }
});

test("a PLY point cloud keeps every point and colour, even if it starts like a newline", async (t) => {
  const header = `ply\nformat binary_little_endian 1.0\nelement vertex 2
    ${["x", "y", "z", "red", "green", "blue"].map((name) => `property uchar ${name}\n`).join("")}
    element face 0\nproperty list uchar int vertex_indices\nend_header\n`;
  const body = Buffer.from([10, 13, 32, 1, 2, 3, 10, 13, 32, 250, 251, 252]);
  const model = await importModel(t, { "a.ply": Buffer.concat([Buffer.from(header), body]) });
  const [{ type, fields }] = model.nodes;
  assert.equal(type, "points");
  assertNumbers(fields.positions, [10, 13, 32, 10, 13, 32]);
  assertNumbers(fields.colors, [1, 2, 3, 250, 251, 252]);
});

test("PLY colours may be per vertex or per face", async (t) => {
  const rgb = (type) => ["red", "green", "blue"].map((name) => `${type} ${name}`);
  const perVertex = textPly({ vertex: rgb("float"), vertices: Array(4).fill("0 1 0") });
  await (await importModel(t, { "a.ply": perVertex })).assertQuarters(Array(4).fill(GREEN));

  const perFace = { face: rgb("uchar"), faces: ["3 0 1 2 255 0 0", "3 0 2 3 0 0 255"] };
  const painted = (color) => ({ vertex: rgb("uchar"), vertices: Array(4).fill(color.join(" ")) });
  for (const [vertexColors, below, above] of [
    [{}, RED, BLUE],
    [painted(WHITE), RED, BLUE],
    [painted(GREEN), GREEN, GREEN],
  ]) {
    const model = await importModel(t, { "a.ply": textPly({ ...perFace, ...vertexColors }) });
    await model.assertColors([[0.75, 0.25, below], [0.25, 0.75, above]]);
  }
});

test("a PLY texture shows upright, with UVs per vertex or per corner", async (t) => {
  const comment = "TextureFile my map.png";
  for (const text of [
    textPly({ comment, vertex: ["float s", "float t"], vertices: ["0 0", "1 0", "1 1", "0 1"] }),
    textPly({ comment, face: ["list uchar float texcoord"], faces: ["4 0 1 2 3 8 0 0 1 0 1 1 0 1"] }),
  ]) {
    const model = await importModel(t, { "a.ply": text, "my map.png": quarters() });
    await model.assertQuarters([RED, GREEN, BLUE, WHITE]);
  }
});

test("PLY edges become lines", async (t) => {
  const edges = "element edge 2\nproperty int vertex1\nproperty int vertex2\nend_header";
  const text = `${textPly({ faces: [] }).replace("end_header", edges)}0 2\n1 3\n`;
  const model = await importModel(t, { "a.ply": text });
  const [{ type, fields }] = model.nodes;
  assert.equal(type, "lines");
  assertNumbers(fields.positions, SQUARE);
  assertNumbers(fields.indices, [0, 2, 1, 3]);
});

test("coordinates that floats blur are a warning", async (t) => {
  const model = await importModel(t, { "a.obj": "v 5000000.1 0 0\nv 5000010.2 0 0\n" });
  assertWarnings(model, [/far from the origin/]);
});

const withSecondX = (x) => [
  { "a.obj": `v 0 0 0\nv ${x} 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3\nf 1 3 4\n` },
  { "a.stl": textStl("a").replace("vertex 1 0 0", `vertex ${x} 0 0`) },
  { "a.ply": textPly({ faces: ["3 0 1 2", "3 0 2 3"] }).replace("\n1 0 0", `\n${x} 0 0`) },
];

test("a number means the same in every spelling", async (t) => {
  for (const files of [".25e1", "+2,5", "25.E-001", "0x1.4p1"].flatMap(withSecondX)) {
    assertClose((await importModel(t, files)).stats.bounds, [[0, 0, 0], [2.5, 1, 0]]);
  }
});

test("a position that is out of all range costs its triangles, with a warning", async (t) => {
  const largestFloat = "340282346638528859811704183484516925440.000000";
  for (const files of ["nan", "-inf", largestFloat].flatMap(withSecondX)) {
    const model = await importModel(t, files);
    assert.deepEqual([model.stats.triangles, model.stats.bounds], [1, SQUARE_BOUNDS]);
    assertWarnings(model, [/not drawn/]);
  }
});

const cloud = (properties, rows) => ({
  "a.ply": `ply\nformat ascii 1.0\nelement vertex ${rows.length}
${properties.map((property) => `property ${property}\n`).join("")}end_header\n${rows.join("\n")}\n`,
});
const XYZ = ["double x", "double y", "double z"];

test("a PLY survey keeps its millimetres far from the origin", async (t) => {
  const model = await importModel(t, cloud(XYZ, ["500000.001 5000000.002 7", "500010.003 5000020.004 8"]));
  assertClose(model.stats.bounds, [[500000.001, 5000000.002, 7], [500010.003, 5000020.004, 8]], 1e-5);
  assertWarnings(model, []);
});

test("PLY points take their colours, or else their intensity as grey", async (t) => {
  const rgb = ["uchar red", "uchar green", "uchar blue"];
  const splat = ["float f_dc_0", "float f_dc_1", "float f_dc_2"];
  for (const [properties, values, colors, warnings = []] of [
    [["ushort intensity"], ["400", "2000"], [51, 51, 51, ...WHITE]],
    [["float scalar_Intensity"], ["-1024", "1024"], [0, 0, 0, ...WHITE]],
    [[...rgb, "uchar alpha"], ["255 0 0 255", "0 0 255 255"], [...RED, ...BLUE]],
    [[...rgb, "uchar alpha"], ["255 0 0 255", "0 0 255 9"], [...RED, ...BLUE]],
    [["float intensity", ...rgb], ["1 255 0 0", "2 0 0 255"], [...RED, ...BLUE], [/left out: intensity/]],
    [splat, ["1.78 -1.78 -1.78", "-1.78 -1.78 1.78"], [...RED, ...BLUE]],
  ]) {
    const model = await importModel(t, cloud([...XYZ, ...properties], values.map((value, x) => `${x} 0 0 ${value}`)));
    assertNumbers(model.nodes[0].fields.colors, colors);
    assertWarnings(model, warnings);
  }
});

test("the alpha of PLY vertices is their opacity, unless it was never filled in", async (t) => {
  for (const [type, alphas, expected] of [
    ["uchar", [255, 51], [255, 51]],
    ["float", [1, 0.2], [255, 51]],
    ["float", [255, 51], [255, 51]],
    ...[0, 1, 255].map((alpha) => ["uchar", [alpha, alpha]]),
  ]) {
    const properties = ["float x", "float y", "float z", `${type} alpha`].map((property) => `property ${property}\n`);
    const rows = alphas.map((alpha, x) => `${x} 0 0 ${alpha}\n`);
    const text = `ply\nformat ascii 1.0\nelement vertex 2\n${properties.join("")}end_header\n${rows.join("")}`;
    const model = await importModel(t, { "a.ply": text });
    assertWarnings(model, []);
    const { opacities } = model.nodes[0].fields;
    if (expected) assertNumbers(opacities, expected);
    else assert.equal(opacities, undefined);
  }
});

test("a concave PLY face keeps its outline", async (t) => {
  const model = await importModel(t, { "a.ply": textPly().replace("\n1 1 0", "\n0.25 0.25 0").replace("4 0 1 2 3", "4 1 2 3 0") });
  assertClose(model.stats.area, 0.25);
});
