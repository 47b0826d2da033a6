// Writes each target's seeds into a folder of its name. Usage: node write-seeds.js FOLDER
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { edits, http, messages, ops, packaged, rows } from "./seed-calls.js";
import { files, gltf, openflight } from "./seed-files.js";

const PIECE_BREAK = "\n%%\n";
const SEEDS = { messages, ops, edits, http, records: [rows, packaged], gltf, openflight, files };

// A seed is a list of pieces, and a piece is text, bytes, or a list of those.
const bytesOf = (part) => (ArrayBuffer.isView(part) ? Buffer.from(part.buffer, part.byteOffset, part.byteLength) : Buffer.from(part));
const joined = (pieces) => Buffer.concat(pieces.flatMap((piece) => [PIECE_BREAK, piece]).slice(1).flat().map(bytesOf));

for (const [target, seeds] of Object.entries(SEEDS)) {
  const folder = join(process.argv[2], target);
  mkdirSync(folder, { recursive: true });
  seeds.forEach((pieces, index) => writeFileSync(join(folder, String(index)), joined(pieces)));
}
