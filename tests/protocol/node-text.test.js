// Text. Its measures are those in the fonts' own tables, which this file reads for itself.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { add, assertClose, newScene, set } from "../support/harness.js";
import { boundsOf, hitAt, warningsOf } from "./node-support.js";
import { BLACK, BLUE, FLAT, RED, assertColors, card, look } from "./render-support.js";

const readFont = (name) => readFileSync(`/usr/share/fonts/truetype/dejavu/${name}.ttf`);

/** A character's box and advance, and the font's distance between lines, in ems. From OpenType. */
function measure(font, character) {
  const table = (tag) => font.readUInt32BE(font.indexOf(tag) + 8);
  const [word, signed] = [(at) => font.readUInt16BE(at), (at) => font.readInt16BE(at)];
  const em = word(table("head") + 18);
  let map = table("cmap") + 4;
  while (word(map) !== 3 || word(map + 2) !== 1) map += 8;
  map = table("cmap") + font.readUInt32BE(map + 4);
  const [code, size] = [character.codePointAt(0), word(map + 6)];
  let segment = map + 14;
  while (word(segment) < code) segment += 2;
  const [start, delta, offset] = [1, 2, 3].map((column) => segment + 2 + column * size);
  const glyph = ((word(offset) ? word(offset + word(offset) + 2 * (code - word(start))) : code) + word(delta)) & 0xffff;
  const [places, areLong] = [table("loca"), word(table("head") + 50)];
  const place = areLong ? font.readUInt32BE(places + 4 * glyph) : 2 * word(places + 2 * glyph);
  const [left, bottom, right, top] = [2, 4, 6, 8].map((at) => signed(table("glyf") + place + at) / em);
  const advance = word(table("hmtx") + 4 * Math.min(glyph, word(table("hhea") + 34) - 1)) / em;
  const line = (signed(table("hhea") + 4) - signed(table("hhea") + 6) + signed(table("hhea") + 8)) / em;
  return { left, bottom, right, top, advance, line };
}

const SANS = readFont("DejaVuSans");
// In this font it is a plain rectangle.
const I = measure(SANS, "I");
const text = (fields) => add("text", "text", { shading: "unlit", color: "red", ...fields });

test("Latin, Greek and Cyrillic letters have the font's outlines, with no set-up", async (t) => {
  const scene = await newScene(t, [text({ size: 10 })]);
  for (const letter of "HÉΔΣЖЩ") {
    await scene.edit([set("text", { text: letter })]);
    const { left, bottom, right, top } = measure(SANS, letter);
    assertClose(await boundsOf(scene), [[10 * left, 10 * bottom, 0], [10 * right, 10 * top, 0]], 0.01, letter);
    assert.equal(await warningsOf(scene, "text"), "");
  }
});

test("a plate lies behind flat text, 0.4 em clear of its letters, in a dark shade of its colour", async (t) => {
  const scene = await newScene(t, [card("back", { color: "blue", translation: [0, 0, -9] }), text({ text: "I", size: 20, plate: true })]);
  const bounds = [[20 * I.left - 8, -8, -1], [20 * I.right + 8, 20 * I.top + 8, 0]];
  assertClose((await scene.get("text")).bounds, bounds, 0.01);
  assertColors(await look(scene), [[3, 5, RED], [-3, 5, [32, 0, 0]], [-9, 5, BLUE]], 1);
  await scene.edit([set("text", { plate: false })]);
  assertColors(await look(scene), [[3, 5, RED], [-3, 5, BLUE]]);
});

test("flat text faces +Z and has holes; with depth it is a closed solid", async (t) => {
  const scene = await newScene(t, [text({ text: "I", size: 10 })]);
  const [width, height] = [10 * (I.right - I.left), 10 * I.top];
  const flat = await scene.stats();
  assertClose([flat.area, flat.volume], [width * height, 0], 1e-4);
  await scene.edit([set("text", { depth: 3 })]);
  const solid = await scene.stats();
  assertClose([solid.area, solid.volume], [2 * width * height + 6 * (width + height), 3 * width * height], 1e-4);
  assertClose((await hitAt(scene, 5 * (I.left + I.right), 1)).position[2], 1.5);
  assertClose((await scene.raycast([-5, 1, 0], [1, 0, 0])).normal, [-1, 0, 0], 1e-3);

  const O = measure(SANS, "O");
  const [rim, middle, y] = [40 * O.left + 2, 20 * (O.left + O.right), 20 * O.top].map(Math.round);
  for (const depth of [0, 3]) {
    await scene.edit([set("text", { text: "O", size: 40, depth, cull: "back" })]);
    assertColors(await look(scene), [[rim, y, RED], [middle, y, BLACK]]);
    assert.deepEqual([(await hitAt(scene, rim, y)).node, await hitAt(scene, middle, y)], ["text", null]);
  }
  await scene.edit([set("text", { text: "Bøx 8% Ωжé&", depth: 0 })]);
  const { area } = await scene.stats();
  await scene.edit([set("text", { depth: 2 })]);
  assertClose((await scene.stats()).volume, 2 * area, 0.01);
});

test("each line is aligned on its own, one line's height below the last", async (t) => {
  const scene = await newScene(t, [text({ text: "I\nIII" })]);
  for (const [align, share] of [["left", 0], ["center", 0.5], ["right", 1]]) {
    await scene.edit([set("text", { align })]);
    const start = -3 * I.advance * share;
    assertClose(await boundsOf(scene), [
      [start + I.left, -I.line, 0], [start + 2 * I.advance + I.right, I.top, 0],
    ], 1e-4, align);
    assert.ok(await hitAt(scene, (I.left + I.right) / 2 - I.advance * share, 0.3), align);
  }
});

test("a font asset replaces the default, and what a font lacks is warned of", async (t) => {
  const scene = await newScene(t);
  const bold = readFont("DejaVuSans-Bold");
  await scene.edit([text({ text: "I", font: await scene.put(bold) })]);
  const { left, right, top } = measure(bold, "I");
  assertClose(await boundsOf(scene), [[left, 0, 0], [right, top, 0]], 1e-4);

  await scene.edit([set("text", { font: null, text: "漢 \n字" })]);
  assert.match(await warningsOf(scene, "text"), /lacks 2 /);
  assert.notEqual(await boundsOf(scene), null);
  for (const nothing of [" \n ", "", null]) {
    await scene.edit([set("text", { text: nothing })]);
    assert.deepEqual([await boundsOf(scene), await warningsOf(scene, "text")], [null, ""]);
  }
});

test("a billboard faces each camera upright, keeps its size, and is picked as drawn", async (t) => {
  const scene = await newScene(t, [text({ text: "L", size: 20, scale: 2 })]);
  const facing = await look(scene);
  // The foot of the L, and the corner opposite.
  assertColors(facing, [[18, 1, RED], [18, 25, BLACK]]);
  await scene.edit([set("text", { billboard: true, rotation: { euler: [10, 70, 130] } })]);
  for (const position of [[0, 0, -100], [100, 0, 0], [-40, 60, 30]]) {
    const camera = { ...FLAT.camera, position };
    const picture = await look(scene, { camera });
    assert.equal(picture.count((pixel, x, y) => String(pixel) !== String(facing.rgba(x, y))), 0);
    const view = await scene.openView({ ...FLAT, samples: undefined, camera });
    assert.deepEqual([(await view.pick(32 + 18, 32 - 1))?.node, await view.pick(32 + 18, 32 - 25)], ["text", null]);
  }
});

test("text on top is drawn and picked through what is in front of it", async (t) => {
  const scene = await newScene(t, [
    text({ text: "L", size: 40 }), card("wall", { color: "blue", translation: [0, 0, 10] }),
  ]);
  const view = await scene.openView({ ...FLAT, samples: undefined });
  for (const [on_top, color, node] of [[false, BLUE, "wall"], [true, RED, "text"]]) {
    await scene.edit([set("text", { on_top })]);
    assertColors(await look(scene), [[18, 1, color], [18, 25, BLUE]]);
    assert.equal((await view.pick(32 + 18, 32 - 1)).node, node);
  }
});
