// Images whose headers give a size that their pixels do not have.
import assert from "node:assert/strict";
import { test } from "node:test";
import { deflateSync } from "node:zlib";

import jpeg from "jpeg-js";
import crc from "pngjs/lib/crc.js";

import { add, newScene, ownServer, set } from "../support/harness.js";
import { peakBytes } from "../support/processes.js";

const SIDE = 16;
const noise = (size) => Buffer.from(Array.from({ length: size }, (_, index) => (index * index * 7) % 251));

/** Whole numbers of `size` bytes each. */
const numbers = (write) => (size, ...values) => Buffer.concat(values.map((value) => {
  const bytes = Buffer.alloc(size);
  bytes[write](value, 0, size);
  return bytes;
}));
const [little, big] = [numbers("writeUIntLE"), numbers("writeUIntBE")];
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part, "latin1")));

function png(side) {
  const chunk = (type, data) => join(big(4, data.length), type, data, big(4, crc.crc32(join(type, data)) >>> 0));
  const rows = join(...Array(SIDE).fill(join("\0", noise(3 * SIDE))));
  return join("\x89PNG\r\n\x1a\n", chunk("IHDR", join(big(4, side, side), [8, 2, 0, 0, 0])), chunk("IDAT", deflateSync(rows)), chunk("IEND", ""));
}

function baselineJpeg(side) {
  const { data } = jpeg.encode({ width: SIDE, height: SIDE, data: noise(4 * SIDE * SIDE) });
  big(2, side, side).copy(data, data.indexOf(Buffer.of(0xff, 0xc0)) + 5);
  return data;
}

// Lossless, with no transforms. Green has two codes of one bit, and each other channel just one.
function webp(side) {
  const fields = [[14, side - 1], [14, side - 1], [7, 0], [3, 0b111], [8, 0], [8, 255], ...Array(4).fill([4, 1])];
  const bits = fields.map(([size, value]) => value.toString(2).padStart(size, "0")).reverse().join("");
  const head = bits.padStart(80, "0").match(/.{8}/g).reverse().map((byte) => parseInt(byte, 2));
  const stream = join("\x2f", head, noise((SIDE * SIDE) / 8 + 1));
  return join("RIFF", little(4, 12 + stream.length), "WEBPVP8L", little(4, stream.length), stream);
}

const pixels = noise(3 * SIDE * SIDE);

// Each has SIDE x SIDE pixels, and says that it has `side` x `side`.
const FORMATS = {
  PNG: png,
  JPEG: baselineJpeg,
  WebP: webp,
  BMP: (side) => join("BM", little(4, 0, 0, 54, 40, side, side), little(2, 1, 24), little(4, 0, 0, 0, 0, 0, 0), pixels),
  TGA: (side) => join([0, 0, 2], Buffer.alloc(9), little(2, side, side), [24, 0], pixels),
  SGI: (side) => join(big(2, 474), [0, 1], big(2, 3, side, side, 3), Buffer.alloc(500), pixels),
  HDR: (side) => join(`#?RADIANCE\n\n-Y ${side} +X ${side}\n`, Buffer.alloc(4 * SIDE * SIDE, 128)),
};

test("an image that overstates its size is refused, without the memory that it claims", async (t) => {
  const server = await ownServer(t);
  const scene = await newScene(t, [add("a", "box")], { server });
  const claimed = 4 * 16384 ** 2;
  for (const [format, write] of Object.entries(FORMATS)) {
    const { rev } = await scene.edit([set("a", { texture: await scene.put(write(SIDE)) })]);
    const before = peakBytes(server);
    // A WebP cannot say more than 16,384.
    for (const [side, kind] of [[2 * SIDE, "invalid"], [16384, "invalid"], ...(format === "WebP" ? [] : [[16385, "limit"]])]) {
      const asset = await scene.put(write(side));
      const message = kind === "limit" ? /16385 x 16385/ : RegExp(`${format}.* is damaged`);
      await assert.rejects(scene.edit([set("a", { texture: asset })]), { kind, field: "texture", message }, `${format} ${side}`);
      await assert.rejects(scene.edit([set("root", { environment: asset })]), { kind, field: "environment", message });
    }
    // A sanitizer keeps notes on what is allocated, though it is never touched.
    assert.ok(peakBytes(server) - before < claimed / 2, `${format} took ${peakBytes(server) - before} bytes`);
    assert.equal((await scene.listed()).rev, rev);
  }
});

test("one that understates it has the size that it gives, or is refused", async (t) => {
  const scene = await newScene(t, [add("a", "plane", { shading: "unlit" })]);
  for (const [format, write] of Object.entries(FORMATS)) {
    const edit = scene.edit([set("a", { texture: await scene.put(write(SIDE / 2)) })]);
    // Its rows no longer start at their filter bytes.
    if (format === "PNG") await assert.rejects(edit, { kind: "invalid", field: "texture" });
    else await edit.then(() => scene.render({ width: 8, height: 8, samples: 1 }));
  }
});
