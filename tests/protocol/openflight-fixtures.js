// Builders of OpenFlight files and SGI images. Offsets and opcodes are the specification's.

const WRITERS = {
  u8: [1, "writeUInt8"],
  i16: [2, "writeInt16BE"],
  u16: [2, "writeUInt16BE"],
  i32: [4, "writeInt32BE"],
  u32: [4, "writeUInt32BE"],
  f32: [4, "writeFloatBE"],
  f64: [8, "writeDoubleBE"],
};

// `fields` maps each offset to a string, bytes, or a type and its values. What does not fit is
// dropped, as in the shorter records of old versions.
function block(size, fields) {
  const bytes = Buffer.alloc(size);
  for (const [offset, field] of Object.entries(fields)) {
    if (Number(offset) < size) (Array.isArray(field) ? pack(...field) : Buffer.from(field)).copy(bytes, Number(offset));
  }
  return bytes;
}

function pack(type, ...nested) {
  const [[width, write], values] = [WRITERS[type], nested.flat(2)];
  const bytes = Buffer.alloc(width * values.length);
  values.forEach((value, i) => bytes[write](value, i * width));
  return bytes;
}

export const record = (opcode, size, fields = {}) => block(size, { 0: ["u16", opcode, size], ...fields });

// In as many continuation records as it takes.
function longRecord(opcode, body, most = 65528) {
  const pieces = [];
  for (let at = 0; at < body.length; at += most) {
    const piece = body.subarray(at, at + most);
    pieces.push(record(at === 0 ? opcode : 23, 4 + piece.length, { 4: piece }));
  }
  return pieces;
}

// Flags are numbered from the most significant bit.
export const flags = (...bits) => bits.reduce((sum, bit) => sum + 2 ** (31 - bit), 0);
const abgr = ([r, g, b, a = 255]) => ["u8", a, b, g, r];

export const [PUSH, POP] = [record(10, 4), record(11, 4)];
export const level = (...children) => [PUSH, children, POP];
export const subfaces = (...faces) => [record(19, 4), faces, record(20, 4)];

export const group = (name, fields) => record(2, 44, { 4: name, ...fields });
export const object = (name, fields) => record(4, 28, { 4: name, ...fields });
export const longId = (name) => longRecord(33, Buffer.from(`${name}\0`, "latin1"));
export const comment = (text) => longRecord(31, Buffer.from(`${text}\0`));
export const matrix = (...rows) => record(49, 68, { 4: ["f32", rows.map((row, i) => [...row, i === 3 ? 1 : 0])] });
export const moved = (...by) => matrix([1, 0, 0], [0, 1, 0], [0, 0, 1], by);
export const replicate = (copies) => record(60, 8, { 4: ["i16", copies] });
export const definition = (number) => record(62, 8, { 6: ["u16", number] });
export const instance = (number) => record(61, 8, { 6: ["u16", number] });
export const external = (path, own = flags(0, 1, 2)) => record(63, 216, { 4: path, 208: ["u32", own] });

export const lod = (name, near, far, center = [0, 0, 0]) =>
  record(73, 80, { 4: name, 16: ["f64", far, near], 40: ["f64", center] });

// Each mask is a list of words.
export const switched = (name, current, masks) =>
  record(96, 28 + 4 * masks.flat().length, { 4: name, 16: ["u32", current, masks.length, masks[0].length, masks] });

export function dof(name, { frame, move, degrees, scale }) {
  const ranges = [...[...move].reverse(), ...degrees, ...[...scale].reverse()].map((value) => [-999, 999, value, 0]);
  return record(14, 384, { 4: name, 16: ["f64", frame], 88: ["f64", ranges] });
}

export const colorPalette = (...colors) => record(32, 4228, { 132: ["u8", colors.map((rgb) => abgr(rgb).slice(1))] });
export const texture = (index, path) => record(64, 216, { 4: path, 204: ["i32", index] });

export function material(index, name, { diffuse, specular = [0, 0, 0], shininess = 0, alpha = 1 }) {
  const values = [[0.25, 0.25, 0.25], diffuse, specular, [0, 0, 0.125], shininess, alpha];
  return record(113, 84, { 4: ["i32", index], 8: name, 24: ["f32", values] });
}

// `color` is packed if it is a list, and else an index and an intensity.
function surface({ draw = 0, light = 0, color = -1, bits = [], ...more }, shift) {
  const isPacked = Array.isArray(color);
  const fields = {
    18: ["u8", draw, more.textureWhite ?? 0],
    20: ["i16", isPacked ? -1 : color],
    25: ["u8", more.billboard ?? 0],
    26: ["i16", -1, more.texture ?? -1, more.material ?? -1],
    40: ["u16", more.transparency ?? 0],
    44: ["u32", flags(...bits, ...(isPacked ? [3] : []))],
    48: ["u8", light],
    56: abgr(isPacked ? color : [0, 0, 0]),
    68: ["i32", isPacked ? -1 : color, -1, -1],
  };
  return Object.fromEntries(Object.entries(fields).map(([offset, field]) => [Number(offset) + shift, field]));
}

export const faceRecord = (options = {}, size = 80) => record(5, size, surface(options, 0));

// A vertex is a position, or { at, normal, uv, color }.
const vertexOf = (vertex) => (Array.isArray(vertex) ? { at: vertex } : vertex);

function vertexRecord({ at, normal, uv, color = -1 }) {
  const opcode = normal ? (uv ? 70 : 69) : uv ? 71 : 68;
  const floats = [...(normal ?? []), ...(uv ?? [])];
  const [colorAt, isPacked] = [32 + 4 * floats.length, Array.isArray(color)];
  return record(opcode, Math.ceil((colorAt + 8) / 8) * 8, {
    6: ["u16", isPacked ? 0x1000 : 0],
    8: ["f64", at],
    32: ["f32", floats],
    [colorAt]: abgr(isPacked ? color : [0, 0, 0]),
    [colorAt + 4]: ["i32", isPacked ? -1 : color],
  });
}

// Each primitive is its type, the bytes in an index, and the indices.
export function mesh(vertices, primitives, options = {}) {
  const { color, normal, uv } = vertexOf(vertices[0]);
  const mask = flags(0, ...(color ? [2] : []), ...(normal ? [3] : []), ...(uv ? [4, 5] : []));
  const entries = vertices.map(vertexOf).flatMap((vertex) => [
    pack("f64", vertex.at),
    color ? pack(...abgr(vertex.color)) : pack("u8"),
    pack("f32", vertex.normal ?? [], uv ? [...vertex.uv, 9, 9] : []),
  ]);
  const primitive = ([type, width, indices]) =>
    longRecord(86, Buffer.concat([pack("u16", type, width), pack("u32", indices.length), pack(`u${8 * width}`, indices)]));
  return [
    record(84, 84, surface(options, 4)),
    longRecord(85, Buffer.concat([pack("u32", vertices.length, mask), ...entries])),
    level(primitives.map(primitive)),
  ];
}

// Holds the vertex palette, which faces add to.
export class Flight {
  #vertices = [];
  #paletteSize = 8;

  constructor({ version = 1640, units = 0, factor = 1 } = {}) {
    this.header = record(1, 324, { 4: "db", 12: ["i32", version], 60: ["i16", factor], 62: ["u8", units] });
  }

  vertexList(vertices) {
    const offsets = vertices.map((vertex) => {
      this.#vertices.push(vertexRecord(vertexOf(vertex)));
      this.#paletteSize += this.#vertices.at(-1).length;
      return this.#paletteSize - this.#vertices.at(-1).length;
    });
    return level(longRecord(72, pack("u32", offsets)));
  }

  face(vertices, options = {}, ...extras) {
    return [faceRecord(options), extras, this.vertexList(vertices)];
  }

  // Facing +Z, with an image upright on it.
  square([x, y, z] = [0, 0, 0], side = 1, options = {}, ...extras) {
    const corners = [[0, 0], [1, 0], [1, 1], [0, 1]];
    const vertex = (uv) => ({ at: [x + side * uv[0], y + side * uv[1], z], uv, normal: [0, 0, 1] });
    return this.face(corners.map(vertex), options, ...extras);
  }

  bytes(children, palettes = [colorPalette()]) {
    const vertices = [record(67, 8, { 4: ["u32", this.#paletteSize] }), this.#vertices];
    return Buffer.concat([this.header, palettes, vertices, level(children)].flat(Infinity));
  }
}

// `build` takes a Flight, and gives the header's children.
export function flt(build, palettes = undefined, header = undefined) {
  const file = new Flight(header);
  return file.bytes(build(file), palettes);
}

// Alternates a run of equal samples with a run of literal ones, so that both kinds occur.
function runsOf(row) {
  const coded = [];
  for (let x = 0; x < row.length; ) {
    const other = row.findIndex((value, i) => i > x && value !== row[x]);
    const end = other < 0 ? row.length : other;
    const literal = row.slice(end, end + 2);
    coded.push(end - x, row[x], ...(literal.length > 0 ? [0x80 + literal.length, ...literal] : []));
    x = end + literal.length;
  }
  return [...coded, 0];
}

// `rows` go from the top down, and each pixel is a list of its channels.
export function sgi(rows, { runs = false, bytes = 1 } = {}) {
  const channels = rows[0][0].length;
  const size = ["u16", channels > 1 ? 3 : 2, rows[0].length, rows.length, channels];
  const head = block(512, { 0: ["u16", 474], 2: ["u8", Number(runs), bytes], 4: size, 16: ["u32", 256 ** bytes - 1] });
  const lines = rows[0][0]
    .flatMap((_, channel) => [...rows].reverse().map((row) => row.map((pixel) => pixel[channel] * 256 ** (bytes - 1))))
    .map((line) => pack(`u${8 * bytes}`, runs ? runsOf(line) : line));
  if (!runs) return Buffer.concat([head, ...lines]);
  const starts = lines.map((_, i) => 512 + 8 * lines.length + Buffer.concat(lines.slice(0, i)).length);
  return Buffer.concat([head, pack("u32", starts, lines.map((line) => line.length)), ...lines]);
}

export const attributes = ({ filter = 1, wrap = [0, 3, 3], environment = 0 }) =>
  block(1024, { 32: ["i32", filter, wrap], 60: ["i32", environment] });
