// Writes zip archives, as PKWARE's APPNOTE lays them out.
import { deflateRawSync, gzipSync } from "node:zlib";

import { bytesOf, uint32 } from "./import-fixtures.js";

export const [ENCRYPTED, UTF8_NAMES] = [1, 1 << 11];
export const [STORED, DEFLATE, DEFLATE_64] = [0, 8, 9];

const uint16 = (...values) => bytesOf(Uint16Array.from(values));
// A gzip file ends with the same sum, and the size.
const crc32 = (bytes) => gzipSync(bytes).subarray(-8, -4);

// `files` maps names to strings or bytes.
export function zip(files, { flags = UTF8_NAMES, method = DEFLATE, encoding = "utf8" } = {}) {
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const [path, content] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path, encoding), Buffer.from(content)];
    const packed = method === STORED ? data : deflateRawSync(data);
    const sizes = [crc32(data), uint32(packed.length, data.length), uint16(name.length, 0)];
    const header = Buffer.concat([uint16(20, flags, method, 0, 33), ...sizes]);
    entries.push(Buffer.concat([uint32(0x04034b50), header, name, packed]));
    directory.push(Buffer.concat([uint32(0x02014b50), uint16(20), header, uint16(0, 0, 0), uint32(0, offset), name]));
    offset += entries.at(-1).length;
  }
  const listing = Buffer.concat(directory);
  const end = [uint32(0x06054b50), uint16(0, 0, entries.length, entries.length), uint32(listing.length, offset), uint16(0)];
  return Buffer.concat([...entries, listing, ...end]);
}
