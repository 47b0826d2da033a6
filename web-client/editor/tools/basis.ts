// Linear maps of space.
import type { Matrix, Vector3 } from "../../sdk/index.js";
import { add, cross, dot, length, normalize, rotate, scale, subtract } from "../../view/vector.js";

/** A 3 by 3 matrix, as its columns: where it takes the X, Y and Z axes. */
export type Basis = [Vector3, Vector3, Vector3];
export type Axis = 0 | 1 | 2;
type Quaternion = [x: number, y: number, z: number, w: number];

export const AXES: Axis[] = [0, 1, 2];

export const perAxis = <Value>(make: (axis: Axis) => Value): [Value, Value, Value] => [make(0), make(1), make(2)];

export const diagonal = (factors: Vector3): Basis => perAxis((column) => perAxis((row) => (row === column ? factors[row] : 0)));

export const IDENTITY = diagonal([1, 1, 1]);

export const basisOf = (matrix: Matrix): Basis => perAxis((column) => perAxis((row) => matrix[4 * column + row] ?? 0));

export const originOf = (matrix: Matrix): Vector3 => perAxis((row) => matrix[12 + row] ?? 0);

export const matrixOf = (basis: Basis, origin: Vector3): Matrix => [...basis.flatMap((column) => [...column, 0]), ...origin, 1];

export const apply = ([x, y, z]: Basis, vector: Vector3): Vector3 =>
  add(add(scale(x, vector[0]), scale(y, vector[1])), scale(z, vector[2]));

export const applyToPoint = (matrix: Matrix, point: Vector3): Vector3 => add(apply(basisOf(matrix), point), originOf(matrix));

/** The last is applied first. */
export const product = (...factors: Basis[]): Basis => factors.reduce((left, right) => perAxis((axis) => apply(left, right[axis])));

export const transposed = (basis: Basis): Basis => perAxis((column) => perAxis((row) => basis[row][column]));

/** Whether it squashes space into a plane or less, whatever its size. */
export const isFlat = ([x, y, z]: Basis) => !(Math.abs(dot(x, cross(y, z))) > 1e-9 * length(x) * length(y) * length(z));

/** Of one that is not flat. */
export function inverse([x, y, z]: Basis): Basis {
  const share = 1 / dot(x, cross(y, z));
  return transposed([scale(cross(y, z), share), scale(cross(z, x), share), scale(cross(x, y), share)]);
}

/** Its columns at unit length and at right angles, each as near its own direction as those before it allow. */
export function squared([x, y, z]: Basis): Basis {
  const first = normalize(x);
  const second = normalize(subtract(y, scale(first, dot(y, first))));
  const third = cross(first, second);
  return [first, second, scale(third, Math.sign(dot(third, z)))];
}

export const turning = (about: Vector3, radians: number): Basis => perAxis((axis) => rotate(IDENTITY[axis], about, radians));

export function fromQuaternion([x = 0, y = 0, z = 0, w = 1]: number[]): Basis {
  const sine = Math.hypot(x, y, z);
  return sine > 0 ? turning(scale([x, y, z], 1 / sine), 2 * Math.atan2(sine, w)) : IDENTITY;
}

export function toQuaternion([x, y, z]: Basis): Quaternion {
  // Each is the answer times one of its own parts, so the longest has lost the least to rounding.
  const multiples: Quaternion[] = [
    [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1 + x[0] + y[1] + z[2]],
    [1 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]],
    [x[1] + y[0], 1 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
    [z[0] + x[2], y[2] + z[1], 1 - x[0] - y[1] + z[2], x[1] - y[0]],
  ];
  const longest = multiples.reduce((best, one) => (Math.hypot(...one) > Math.hypot(...best) ? one : best));
  const norm = Math.hypot(...longest) * (longest[3] < 0 ? -1 : 1);
  return longest.map((part) => part / norm) as Quaternion;
}
