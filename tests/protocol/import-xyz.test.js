// XYZ point clouds.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assertClose } from "../support/harness.js";
import { quarters } from "./import-fixtures.js";
import { assertNumbers, assertRefused, assertWarnings, importModel } from "./import-support.js";

const POINTS = [[1.5, -2.25, 3], [0.1, 40, -0.125], [7, 8.5, 900.001]];
const COLORS = [[255, 0, 10], [20, 200, 30], [40, 50, 60]];
const NORMALS = [[0, 0, 1], [0.6, -0.8, 0], [0.577, 0.577, 0.577]];
const INTENSITIES = [[-1000], [1000], [0]];

const table = (rows, separator = " ") => rows.map((row) => `${row.join(separator)}\n`).join("");
const beside = (...parts) => POINTS.map((_, i) => parts.flatMap((part) => part[i]));
const mapped = (rows, change) => rows.map((row) => row.map(change));
const withCommas = mapped(POINTS, (value) => `${value}`.replace(".", ","));

async function assertCloud(t, text, { points = POINTS, colors, warnings = [] } = {}) {
  const model = await importModel(t, { "Scan 1.XYZ": text });
  const [{ type, fields }] = model.nodes;
  assert.deepEqual([type, fields.name], ["points", "Scan 1.XYZ"]);
  assertWarnings(model, warnings);
  assertNumbers(fields.positions, points.flat());
  if (colors) assertNumbers(fields.colors, colors.flat());
  else assert.equal(fields.colors, undefined);
}

test("points read the same however they were saved", async (t) => {
  for (const [how, text] of Object.entries({
    "with spaces": table(POINTS),
    "in padded columns": table(mapped(POINTS, (value) => value.toFixed(20).padStart(30)), "\t\t"),
    "with commas and spaces": table(POINTS, ", "),
    "with exponents and signs": table(mapped(POINTS, (value) => value.toExponential().replace(/^\d/, "+$&"))),
    "with semicolons and decimal commas": `sep=;\nX;Y;Z;\n${table(withCommas, ";").replaceAll("\n", ";\r\n")};;;\r\n`,
    "with spaces and decimal commas": table(withCommas),
    "quoted": table(mapped(withCommas, (value) => `"${value}"`), ","),
    "in UTF-16, with tabs": Buffer.from(`\uFEFF${table(POINTS, "\t")}`, "utf16le"),
    "with a byte order mark and CR": `\uFEFF${table(POINTS, ",").replaceAll("\n", "\r").trim()}`,
    "with a count and titles": `3\nScanned 2024 10 12\n\n${table(POINTS)}`,
    "with comments": `# 1 2 3\n// 4 5 6\n${table(POINTS).replace("\n", " # first\n% 7 8 9\n")}`,
  })) {
    await t.test(how, (t) => assertCloud(t, text));
  }
});

test("a mark between thousands is told from a decimal mark", async (t) => {
  const points = [[1.234, 2, 3], [4, 5, 6], [7, 8, 1234.5]];
  await assertCloud(t, "1,234;2;3\n4;5;6\n7;8;1.234,5\n", { points });
  await assertCloud(t, "1,234\t2\t3\n4\t5\t6\n7\t8\t1\u00A0234,5\n", { points });
  for (const separator of "; ") await assertCloud(t, table(beside(withCommas, COLORS), separator), { colors: COLORS });
  await assertCloud(t, '1.234,2,3\n4,5,6\n7,8,"1,234.5"\n', { points });
});

test("further columns are told by their values, and a guess is a warning", async (t) => {
  const [normals, colors] = [/columns \d to \d are taken as normals/, COLORS];
  for (const [parts, expected] of [
    [[COLORS], { colors }],
    [[mapped(COLORS, (value) => (value / 255).toFixed(4))], { colors }],
    [[mapped(COLORS, (value) => value * 257)], { colors }],
    [[NORMALS], { warnings: [normals] }],
    [[COLORS, NORMALS], { colors, warnings: [normals] }],
    [[NORMALS, COLORS], { colors, warnings: [normals] }],
    [[INTENSITIES], { colors: [51, 255, 153].map((grey) => [grey, grey, grey]), warnings: [/column 4 is taken as intensity/] }],
    [[INTENSITIES, COLORS], { colors, warnings: [/column 4 is left out/] }],
    [[[[9], [8], [7]], COLORS], { colors, warnings: [/columns 5 to 7 are taken as red, green and blue/, /column 4 is left out/] }],
    [[COLORS, [[255], [255], [255]]], { colors, warnings: [/columns 4 to 6 are taken as red/, /column 7 is left out/] }],
  ]) {
    await assertCloud(t, table(beside(POINTS, ...parts)), expected);
  }
});

test("names above the columns say what they are", async (t) => {
  const swapped = POINTS.map(([x, y, z]) => [y, x, z]);
  const survey = `Point,Northing (m),Easting (m),Elevation (m),Code\n${table(beside([[1], [2], [3]], swapped, [["oak"], [""], ["kerb"]]), ",")}`;
  await assertCloud(t, survey, { warnings: [/columns 1, 5 are left out/] });
  await assertCloud(t, `# Columns: x y z r g b\n${table(beside(POINTS, COLORS))}`, { colors: COLORS });
  const reversed = COLORS.map((rgb) => [...rgb].reverse());
  await assertCloud(t, `//X Y Z B G R\n3\n${table(beside(POINTS, reversed))}`, { colors: COLORS });
});

test("labels and running numbers before the coordinates are left out", async (t) => {
  await assertCloud(t, table(beside([["P1"], ["P2"], ["P3"]], POINTS)), { warnings: [/column 1 is left out/] });
  const points = [...POINTS, ...POINTS, ...POINTS];
  await assertCloud(t, table(points.map((point, i) => [101 + i, ...point])), { points, warnings: [/column 1 is taken as the points' numbers/] });
});

test("the whole file decides what a column is, and not its first lines", async (t) => {
  const points = Array.from({ length: 5000 }, (_, i) => [i % 70, i % 11, 0.5]);
  const colors = points.map((_, i) => (i < 2500 ? [0, 0, 1] : [200, 100, 50]));
  await assertCloud(t, table(points.map((point, i) => [...point, ...colors[i]])), { points, colors });
});

test("georeferenced points keep their millimetres", async (t) => {
  const points = [[512345.678, 5412345.679, 312.345], [512346.001, 5412399.002, 313.003], [512300.5, 5412345.681, 312.9]];
  const { stats } = await importModel(t, { "a.xyz": table(points) });
  assertClose(stats.bounds, [[512300.5, 5412345.679, 312.345], [512346.001, 5412399.002, 313.003]], 1e-5);
});

test("lost points are named, and a file with none is refused", async (t) => {
  const [first, ...others] = table(POINTS).split(/(?<=\n)/);
  await assertCloud(t, `${first}1 oops 3\n${others.join("")}4 5`, { warnings: [/no point are left out: 2, from line 2 on/] });
  await assertCloud(t, `n/a 2 3\n${table(POINTS)}`, { warnings: [/no point are left out: 1, from line 1 on/] });
  await assertCloud(t, `10\n${table(POINTS)}`, { warnings: [/announces 10 points but holds 3/] });
  assertWarnings(await importModel(t, { "a.xyz": `${first}nan nan nan\n` }), [/some positions are not numbers/]);
  for (const bytes of ["<html>Not found</html>\n", "1 2\n3 4\n", quarters()]) {
    await assertRefused(t, { "a.xyz": bytes }, "invalid", /holds no XYZ points/);
  }
  await assertRefused(t, { "a.xyz": "1 2 3\nsome\nother\nfile\n" }, "invalid", /most lines .* such as line 2/);
});
