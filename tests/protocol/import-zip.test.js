// Zips and folders: finding the model in them, and its textures.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { newScene, ownServer } from "../support/harness.js";
import { BLUE, GREEN, quarters, RED, textPly, textStl, uint32, WHITE } from "./import-fixtures.js";
import { assertRefused, assertWarnings, importInto, importModel } from "./import-support.js";
import { DEFLATE_64, ENCRYPTED, STORED, zip } from "./zip.js";

const OBJ = `mtllib sign.mtl\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n`;
const mtl = (texture) => `newmtl paint\nKd 1 1 1\nmap_Kd ${texture}\n`;

async function assertPainted(t, files) {
  const model = await importModel(t, files);
  assertWarnings(model, []);
  await model.assertQuarters([RED, GREEN, BLUE, WHITE]);
  return model;
}

test("a zip brings its model's textures, through folders and past what macOS adds", async (t) => {
  const { scene } = await assertPainted(t, {
    "Sign.ZIP": zip({
      "sign/": "",
      "sign/model/sign.obj": OBJ,
      "sign/model/sign.mtl": mtl("../maps/paint.png"),
      "sign/old/paint.png": "not this one",
      "sign/maps/paint.png": quarters(),
      "sign/empty.txt": "",
      "sign/model/._sign.obj": "attributes",
      "__MACOSX/sign/model/sign.obj": "attributes",
    }),
  });
  assert.equal((await scene.get("model")).fields.name, "sign.obj");
  assert.ok((await scene.client.call("server.info")).formats.includes("zip"));
});

test("names in a zip may have backslashes, and be in UTF-8 or code page 437", async (t) => {
  for (const [name, options] of [
    ["grün", {}],
    ["grün", { flags: 0, method: STORED }],
    ["gr\x81n", { flags: 0, encoding: "latin1" }],
  ]) {
    const files = { "a\\sign.obj": OBJ, "a\\sign.mtl": mtl("b/grün.png"), [`a\\b\\${name}.png`]: quarters() };
    await assertPainted(t, { "a.zip": zip(files, options) });
  }
});

test("a zip within a zip finds the textures outside it", async (t) => {
  const inner = zip({ "sign.obj": OBJ, "sign.mtl": mtl("paint.png") });
  await assertPainted(t, { "a.zip": zip({ "source/sign.zip": inner, "textures/paint.png": quarters() }) });
  let nest = inner;
  for (let level = 0; level < 3; level++) nest = zip({ "deeper.zip": nest });
  await assertRefused(t, { "a.zip": nest }, "unsupported", /got '.*deeper.zip'/);
});

test("a model's texture may be a TGA, a BMP or a Radiance HDR", async (t) => {
  // The quarters, 16 pixels a side, from the bottom row up.
  const colors = Array.from({ length: 256 }, (_, i) => [[BLUE, WHITE], [RED, GREEN]][i >> 7][(i >> 3) & 1]);
  const bgr = Buffer.from(colors.flatMap((rgb) => [...rgb].reverse()));
  const rgbe = Buffer.from(colors.flatMap((rgb) => [...rgb.map((part) => part && 128), 129]));
  for (const [name, ...parts] of [
    ["a.tga", uint32(2 << 16, 0, 0, 16 | (16 << 16)), Buffer.of(24, 0), bgr],
    ["a.bmp", Buffer.from("BM"), uint32(822, 0, 54, 40, 16, 16, 1 | (24 << 16), 0, 0, 0, 0, 0, 0), bgr],
    ["a.hdr", Buffer.from("#?RADIANCE\n\n+Y 16 +X 16\n"), rgbe],
  ]) {
    await assertPainted(t, { "sign.obj": OBJ, "sign.mtl": mtl(name), [name]: Buffer.concat(parts) });
  }
});

test("a texture that is damaged past its header is left out by name, and the others stay", async (t) => {
  const materials = `${mtl("paint.png")}map_Ke glow.png\n`;
  const files = { "sign.obj": OBJ, "sign.mtl": materials, "paint.png": quarters(), "glow.png": quarters().subarray(0, 50) };
  const model = await importModel(t, { "a.zip": zip(files) });
  assertWarnings(model, [/'a.zip\/glow.png' is left out: .*cut short/]);
  await model.assertQuarters([RED, GREEN, BLUE, WHITE]);
});

test("main chooses within a zip, by the names that the refusal lists", async (t) => {
  const scene = await newScene(t);
  const pair = { "a.zip": zip({ "kit/a.stl": textStl("a"), "kit/b.ply": textPly() }) };
  const models = ["a.zip/kit/a.stl", "a.zip/kit/b.ply"];
  await assert.rejects(importInto(scene, pair), { kind: "invalid", field: "main", models });
  await assert.rejects(importInto(scene, pair, { main: "b.ply" }), { field: "main", message: /not among/ });

  const more = { ...pair, "b.zip": zip({ "c.stl": textStl("c") }), "d.stl": textStl("d") };
  const damaged = { ...more, "e.zip": "no zip" };
  for (const [files, main, chosen] of [
    [more, "kit/b.ply", models[1]],
    [damaged, models[0], models[0]],
    [damaged, "b.zip", "b.zip/c.stl"],
    [damaged, undefined, "d.stl"],
  ]) {
    assert.equal((await importInto(scene, files, { main, replace: true })).main, chosen);
  }
});

test("a file that another includes is not offered as a model", async (t) => {
  const scene = await newScene(t);
  const inline = (...urls) => `#VRML V2.0 utf8\n${urls.map((url) => `Inline { url "${url}" }\n`).join("")}`;
  const coin = (await scene.client.call("server.info")).formats.includes("wrl");
  if (!coin) {
    await assertRefused(t, { "a.wrl": inline() }, "unsupported", /a.wrl: .* without Coin/);
    return;
  }
  const offered = async (files, models) =>
    assert.rejects(importInto(scene, { ...files, "z.stl": textStl("z") }), { models: [...models, "z.stl"] });
  const parts = { "parts/door.wrl": gzipSync(inline("knob.wrl")), "parts/knob.wrl": inline() };
  await offered({ "house.wrl": inline("Parts\\\\DOOR.WRL"), ...parts }, ["house.wrl"]);
  await offered({ "house.wrl": inline("trapdoor.wrl"), ...parts }, ["house.wrl", "parts/door.wrl"]);
  const odd = { "back door.wrl": inline(), "TU\u0308R.wrl": inline() };
  for (const house of [
    inline("back%20door.wrl", "t%C3%BCr.wrl"),
    Buffer.from(inline("back door.wrl", "tür.wrl"), "latin1"),
    Buffer.from(`\uFEFF${inline("back door.wrl#view", "tür.wrl")}`, "utf16le"),
  ]) {
    await offered({ "house.wrl": house, ...odd }, ["house.wrl"]);
  }
  await offered({ "a.wrl": inline("b.wrl"), "b.wrl": inline("a.wrl") }, ["a.wrl", "b.wrl"]);
});

test("a zip that cannot be read is refused with the cause", async (t) => {
  const files = { "a.stl": textStl("a") };
  const whole = zip(files, { method: STORED });
  const altered = Buffer.from(whole.toString("latin1").replace("vertex 1", "vertex 2"), "latin1");
  for (const [bytes, kind, message] of [
    ["", "invalid", /^a.zip: the file is empty/],
    ["<html>Not found</html>\n", "invalid", /^a.zip: it is not a zip/],
    [whole.subarray(0, whole.length / 2), "invalid", /cut short/],
    [whole.subarray(0, -1), "invalid", /cut short/],
    [altered, "invalid", /^a.zip: a.stl: the zip is damaged \(CRC/],
    [zip(files, { flags: ENCRYPTED }), "unsupported", /^a.zip: a.stl: .*encrypted/],
    [zip(files, { method: DEFLATE_64 }), "unsupported", /compression method/],
    [zip({}), "unsupported", /an empty archive/],
    [zip({ "a.blend": "BLENDER" }), "unsupported", /one of .gltf.*got 'a.zip\/a.blend'/],
    [zip({ "a.diorama": "DIORAMA" }), "unsupported", /unpack it first/],
    [zip({ "in/a.stl": "solid a\n" }), "invalid", /^a.zip\/in\/a.stl: /],
  ]) {
    await assertRefused(t, { "a.zip": bytes }, kind, message);
  }
});

test("what a zip unpacks to counts against the memory limit", async (t) => {
  const server = await ownServer(t, ["--no-example", "--limit", "import_memory_bytes=40000000"]);
  const scene = await newScene(t, [], { server });
  const bomb = zip({ "a.stl": textStl("a"), "zeros.bin": Buffer.alloc(60e6) });
  await assert.rejects(importInto(scene, { "a.zip": bomb }), { kind: "limit", message: /import_memory_bytes/ });
});
