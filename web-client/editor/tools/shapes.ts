// The vertices and faces of a shape, read from the server, and what to say about a shape that has none.
import { type ArrayValue, type Hit, type Matrix, type NodeDetails, ownPath, type Path, type Vector3 } from "../../sdk/index.js";
import type { Notice } from "../state/notices.js";
import type { OpenScene } from "../state/open-scene.js";
import { nameOf } from "../state/selection.js";
import { labelOf } from "../words.js";
import { applyToPoint, type Basis, basisOf, matrixOf, originOf, perAxis, product } from "./basis.js";

type Numbers = ArrayLike<number | null>;

const ARRAY_OF = { f32: Float32Array, f64: Float64Array, u32: Uint32Array, u16: Uint16Array, u8: Uint8Array };
/** A shape's three arrays, and those of the one before it. */
const MOST_KEPT_ASSETS = 6;

/** How many numbers an array field has. */
export function countOf(field: unknown): number {
  const array = field as ArrayValue | undefined;
  return (Array.isArray(array) ? array.length : array?.count) ?? 0;
}

export function faceCount({ fields }: NodeDetails): number {
  return countOf(fields.face_sizes) || Math.floor((countOf(fields.indices) || countOf(fields.positions) / 3) / 3);
}

/** Whether it is drawn somewhere else than its positions say. */
export function isDeformed({ fields }: NodeDetails): boolean {
  return countOf(fields.joints) > 0 || ((fields.morph_weights ?? []) as number[]).some(Boolean);
}

export class Shape {
  /** From its positions to the world. */
  readonly matrix: Matrix;

  constructor(
    readonly path: Path,
    readonly node: NodeDetails,
    private readonly arrays: { positions: Numbers; indices: Numbers; sizes: Numbers },
  ) {
    const [world = [], own] = [node.world, node.fields.shape_matrix as Matrix | undefined];
    this.matrix = own ? matrixOf(product(basisOf(world), basisOf(own)), applyToPoint(world, originOf(own))) : world;
  }

  get basis(): Basis {
    return basisOf(this.matrix);
  }

  get vertexCount(): number {
    return Math.floor(this.arrays.positions.length / 3);
  }

  stored(vertex: number): Vector3 {
    return perAxis((axis) => this.arrays.positions[3 * vertex + axis] ?? NaN);
  }

  inWorld(vertex: number): Vector3 {
    return applyToPoint(this.matrix, this.stored(vertex));
  }

  /** It and the others in just the same place. Files repeat a vertex for each of its normals and UVs. */
  twins(vertex: number): number[] {
    const [{ positions }, [x, y, z], found] = [this.arrays, this.stored(vertex), [] as number[]];
    for (let at = 0; at < positions.length; at += 3) {
      if (positions[at] === x && positions[at + 1] === y && positions[at + 2] === z) found.push(at / 3);
    }
    return found;
  }

  /** The vertices of a face. */
  corners(face: number): number[] {
    const { indices, sizes } = this.arrays;
    let first = sizes.length > 0 ? 0 : 3 * face;
    for (let before = 0; before < Math.min(face, sizes.length); before++) first += sizes[before] ?? 0;
    return Array.from({ length: sizes[face] ?? 3 }, (_, corner) => indices[first + corner] ?? first + corner);
  }
}

export class ShapeReader {
  /** From the one that was used longest ago. */
  readonly #assets = new Map<string, Uint8Array>();

  constructor(private readonly open: OpenScene) {}

  /** It has its faces only if they are asked for. */
  async read(path: Path, node: NodeDetails, { faces = false } = {}): Promise<Shape> {
    const { fields } = node;
    const wanted = faces ? [fields.positions, fields.indices, fields.face_sizes] : [fields.positions];
    const read: Numbers[] = [];
    // In turn, since they are often slices of one asset.
    for (const field of wanted) read.push(await this.#numbers((field ?? []) as ArrayValue));
    const [positions = [], indices = [], sizes = []] = read;
    return new Shape(path, node, { positions, indices, sizes });
  }

  async #numbers(array: ArrayValue): Promise<Numbers> {
    if (Array.isArray(array)) return array;
    const { asset = "", type, offset = 0, count = 0 } = array;
    const bytes = this.#assets.get(asset) ?? (await this.open.scene.client.download(asset));
    this.#assets.delete(asset);
    this.#assets.set(asset, bytes);
    for (const old of [...this.#assets.keys()].slice(0, -MOST_KEPT_ASSETS)) this.#assets.delete(old);
    // A copy, since an offset need not be aligned.
    return new ARRAY_OF[type](bytes.slice(offset, offset + count * ARRAY_OF[type].BYTES_PER_ELEMENT).buffer);
  }
}

/** The node that was hit, as far as this scene can edit it, which it also selects. */
export async function selectHit({ scene, selection }: OpenScene, hit: Hit): Promise<NodeDetails> {
  const [node] = await Promise.all([scene.node(ownPath(hit)), selection.select(ownPath(hit))]);
  return node;
}

/** Why a tool that needs `parts` of a mesh can do nothing with this node. */
export function lacking(node: NodeDetails, parts: "vertices" | "faces", advice: string): Notice {
  const title = `“${nameOf(node)}” has no ${parts} of its own`;
  if (node.type === "inline") {
    return { tone: "warning", title, details: ["It shows another scene or a file. Edit that scene, or import the file."] };
  }
  return { tone: "warning", title, details: [`It is a node of type ${labelOf(node.type).toLowerCase()}, not a mesh. ${advice}`] };
}
