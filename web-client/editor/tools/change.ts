// What a drag does to the world, and the fields that make a node go with it.
import type { Fields, Matrix, NodeDetails, Vector3 } from "../../sdk/index.js";
import { add, dot, length, subtract } from "../../view/vector.js";
import {
  apply, applyToPoint, AXES, type Basis, basisOf, fromQuaternion, IDENTITY, inverse, matrixOf, originOf, perAxis, product,
  squared, toQuaternion,
} from "./basis.js";

/** `linear` acts about `pivot`, and then comes `shift`. It never flattens or mirrors. */
export interface Change {
  pivot: Vector3;
  linear: Basis;
  shift: Vector3;
}

interface TransformFields {
  translation?: Vector3;
  rotation?: number[];
  scale?: Vector3;
  matrix?: Matrix;
}

export const NO_CHANGE: Change = { pivot: [0, 0, 0], linear: IDENTITY, shift: [0, 0, 0] };

const UNIT_MATRIX = matrixOf(IDENTITY, [0, 0, 0]);
/** Less than this is no turn, stretch or shear. Imported matrices have been through single precision. */
const NOISE = 1e-5;

const isNear = (a: number[], b: number[]) => a.every((value, index) => Math.abs(value - (b[index] ?? 0)) < NOISE);

/** Takes off the last digits, in which arithmetic on numbers of that `size` leaves its errors. */
function tidy(value: number, size = 1): number {
  const decimals = 13 - Math.floor(Math.log10(size));
  return Number(value.toFixed(Math.min(Math.max(decimals, 0), 100))) + 0;
}

/** A coordinate that the step leaves alone keeps all its digits. */
export function stepped(point: Vector3, step: Vector3): Vector3 {
  return perAxis((axis) => {
    const size = Math.max(Math.abs(point[axis]), length(step));
    return tidy(step[axis], size) === 0 ? point[axis] : tidy(point[axis] + step[axis], size);
  });
}

/** How far it takes a point. Unlike the new place, this keeps its precision far from the origin. */
function displacement({ pivot, linear, shift }: Change, point: Vector3): Vector3 {
  const arm = subtract(point, pivot);
  return add(shift, subtract(apply(linear, arm), arm));
}

/** A matrix that is multiplied onto `parent`, once it has gone with the change. */
export function matrixAfter(parent: Matrix, matrix: Matrix, change: Change): Matrix {
  const [fromWorld, origin] = [inverse(basisOf(parent)), originOf(matrix)];
  const basis = change.linear === IDENTITY ? basisOf(matrix) : product(fromWorld, change.linear, basisOf(parent), basisOf(matrix));
  return matrixOf(basis, stepped(origin, apply(fromWorld, displacement(change, applyToPoint(parent, origin)))));
}

/**
 * The fields that must change for a node to go with the change. Its parent must not be flat.
 * Where rotation and scale cannot say it, as under a parent that is stretched one way, `matrix` takes the shear.
 */
export function fieldsAfter(node: NodeDetails, change: Change): Fields {
  const { translation = [0, 0, 0], rotation = [], scale = [1, 1, 1], matrix = UNIT_MATRIX } = node.fields as TransformFields;
  const parent = node.parent_world ?? UNIT_MATRIX;
  const fromWorld = inverse(basisOf(parent));
  const moved = originOf(matrixAfter(parent, matrixOf(IDENTITY, translation), change));

  // Seen from the parent, the node's axes become `bent`, which is a rotation times an upper triangle.
  const before = fromQuaternion(rotation);
  const bent = product(fromWorld, change.linear, basisOf(parent), before);
  const turned = squared(bent);
  const stretch = perAxis((axis) => dot(turned[axis], bent[axis]));
  const scaled = perAxis((axis) => Number((scale[axis] * stretch[axis]).toPrecision(13)));
  const shear: Basis = perAxis((column) =>
    perAxis((row) => {
      const part = dot(turned[row], bent[column]);
      const counts = row < column && Math.abs(part) > NOISE * stretch[column] && scaled[row] !== 0;
      return counts ? (part * scale[column]) / scaled[row] : IDENTITY[column][row];
    }),
  );

  const fields: Fields = {};
  if (AXES.some((axis) => moved[axis] !== translation[axis])) fields.translation = moved;
  if (!isNear(turned.flat(), before.flat())) fields.rotation = toQuaternion(turned).map((part) => tidy(part, 0.1));
  if (!isNear(stretch, [1, 1, 1])) fields.scale = scaled;
  if (String(shear) !== String(IDENTITY)) {
    const sheared = matrixOf(product(shear, basisOf(matrix)), apply(shear, originOf(matrix)));
    fields.matrix = isNear(sheared, UNIT_MATRIX) ? null : sheared;
  }
  return fields;
}
