// Builders of model files for the import tests.
import { PNG } from "pngjs";

export const RED = [255, 0, 0];
export const GREEN = [0, 255, 0];
export const BLUE = [0, 0, 255];
export const WHITE = [255, 255, 255];
export const BLACK = [0, 0, 0];

// The unit square in the XY plane, counter-clockwise from the origin.
export const SQUARE = [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0];
export const SQUARE_INDICES = [0, 1, 2, 0, 2, 3];
export const SQUARE_BOUNDS = [[0, 0, 0], [1, 1, 0]];

export function png(rows) {
  const image = new PNG({ width: rows[0].length, height: rows.length });
  image.data = Buffer.from(rows.flat().flatMap(([r, g, b, a = 255]) => [r, g, b, a]));
  return PNG.sync.write(image);
}

// Red and green above, blue and white below; large enough that filtering leaves them pure.
export function quarters() {
  const twice = (a, b) => [...Array(8).fill(a), ...Array(8).fill(b)];
  return png(twice(twice(RED, GREEN), twice(BLUE, WHITE)));
}

export const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);
export const uint32 = (...values) => bytesOf(Uint32Array.from(values));

const COMPONENT_TYPES = new Map([
  [Int8Array, 5120],
  [Uint8Array, 5121],
  [Int16Array, 5122],
  [Uint16Array, 5123],
  [Uint32Array, 5125],
  [Float32Array, 5126],
]);
const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

const padded = (bytes, fill) => Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, fill)]);

// Methods that add something return its index.
export class Gltf {
  json = { asset: { version: "2.0" }, scenes: [{ nodes: [] }] };
  binary = Buffer.alloc(0);

  add(table, entry) {
    return (this.json[table] ??= []).push(entry) - 1;
  }

  view(data, extra) {
    const byteOffset = this.binary.length;
    this.binary = padded(Buffer.concat([this.binary, bytesOf(data)]), 0);
    return this.add("bufferViews", { buffer: 0, byteOffset, byteLength: data.byteLength, ...extra });
  }

  accessor(type, values, extra) {
    const data = Array.isArray(values) ? Float32Array.from(values) : values;
    return this.add("accessors", {
      bufferView: this.view(data),
      componentType: COMPONENT_TYPES.get(data.constructor),
      count: data.length / WIDTHS[type],
      type,
      ...extra,
    });
  }

  // A primitive that shows an image upright.
  square(attributes, extra) {
    return {
      attributes: {
        POSITION: this.accessor("VEC3", SQUARE),
        TEXCOORD_0: this.accessor("VEC2", [0, 1, 1, 1, 1, 0, 0, 0]),
        ...attributes,
      },
      indices: this.accessor("SCALAR", Uint16Array.from(SQUARE_INDICES)),
      ...extra,
    };
  }

  texture(image, sampler) {
    const entry = Buffer.isBuffer(image) ? { bufferView: this.view(image) } : { uri: image };
    const source = this.add("images", entry);
    return this.add("textures", { source, sampler: sampler && this.add("samplers", sampler) });
  }

  unlit(pbrMetallicRoughness, extra) {
    const extensions = { KHR_materials_unlit: {} };
    return this.add("materials", { pbrMetallicRoughness, extensions, ...extra });
  }

  root(node) {
    const index = this.add("nodes", node);
    this.json.scenes[0].nodes.push(index);
    return index;
  }

  // Puts the primitive in the scene, as a mesh called "shape".
  show(primitive, node, mesh) {
    this.root({ mesh: this.add("meshes", { name: "shape", primitives: [primitive], ...mesh }), ...node });
    return this;
  }

  text(uri = `data:application/octet-stream;base64,${this.binary.toString("base64")}`) {
    const buffers = [{ uri: uri ?? undefined, byteLength: this.binary.length }];
    return JSON.stringify({ ...this.json, buffers }, null, 1);
  }

  glb() {
    const chunk = (type, bytes) => [uint32(bytes.length), Buffer.from(type), bytes];
    const json = padded(Buffer.from(this.text(null)), " ");
    const body = Buffer.concat([...chunk("JSON", json), ...chunk("BIN\0", this.binary)]);
    return Buffer.concat([Buffer.from("glTF"), uint32(2, 12 + body.length), body]);
  }

  get files() {
    return { "model.glb": this.glb() };
  }
}

export function squareGltf() {
  const gltf = new Gltf();
  return gltf.show(gltf.square());
}

// What follows are the unit square in other formats.

const corner = (index) => SQUARE.slice(3 * index, 3 * index + 3);
const CORNERS = [0, 1, 2, 3].map(corner);
const TRIANGLES = [0, 3].map((start) => SQUARE_INDICES.slice(start, start + 3).map(corner));

export function textStl(name) {
  const facet = (triangle) => [
    "facet normal 0 0 0",
    "outer loop",
    ...triangle.map((position) => `vertex ${position.join(" ")}`),
    "endloop",
    "endfacet",
  ];
  return [`solid ${name}`, ...TRIANGLES.flatMap(facet), `endsolid ${name}\n`].join("\n");
}

export function binaryStl(comment) {
  const wrongNormal = [1, 0, 0];
  const facets = TRIANGLES.flatMap((triangle) => [
    bytesOf(Float32Array.of(...wrongNormal, ...triangle.flat())),
    Buffer.alloc(2),
  ]);
  return Buffer.concat([Buffer.from(comment.padEnd(80)), uint32(TRIANGLES.length), ...facets]);
}

// `vertex` and `face` are further properties, and `vertices` has their values for each vertex.
export function textPly(options = {}) {
  const { comment = "", vertex = [], vertices = [], face = [], faces = ["4 0 1 2 3"] } = options;
  const properties = (list) => list.map((property) => `property ${property}`);
  return [
    "ply",
    "format ascii 1.0",
    `comment ${comment}`,
    "element vertex 4",
    ...properties(["float x", "float y", "float z", ...vertex]),
    `element face ${faces.length}`,
    ...properties(["list uchar int vertex_indices", ...face]),
    "end_header",
    ...CORNERS.map((position, i) => `${position.join(" ")} ${vertices[i] ?? ""}`),
    ...faces,
    "",
  ].join("\n");
}

export function binaryPly(order) {
  const header = `ply\nformat binary_${order}_endian 1.0\nelement camera 1\nproperty uchar zoom
element vertex 4\nproperty double x\nproperty double y\nproperty double z
element face 1\nproperty list uchar short vertex_index\nend_header\n`;
  const positions = bytesOf(Float64Array.from(SQUARE));
  const indices = bytesOf(Int16Array.of(0, 1, 2, 3));
  if (order === "big") {
    positions.swap64();
    indices.swap16();
  }
  return Buffer.concat([Buffer.from(header), Buffer.of(7), positions, Buffer.of(4), indices]);
}
