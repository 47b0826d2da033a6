import type { Vector3 } from "../sdk/index.js";

export const add = (a: Vector3, b: Vector3): Vector3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const scale = (a: Vector3, by: number): Vector3 => [a[0] * by, a[1] * by, a[2] * by];
export const subtract = (a: Vector3, b: Vector3): Vector3 => add(a, scale(b, -1));
export const dot = (a: Vector3, b: Vector3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (a: Vector3): number => Math.hypot(...a);
export const normalize = (a: Vector3): Vector3 => scale(a, 1 / length(a));

export const cross = (a: Vector3, b: Vector3): Vector3 => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** Counter-clockwise as seen from the tip of `axis`, which has unit length. */
export function rotate(a: Vector3, axis: Vector3, radians: number): Vector3 {
  const along = scale(axis, dot(a, axis));
  const across = scale(subtract(a, along), Math.cos(radians));
  return add(add(along, across), scale(cross(axis, a), Math.sin(radians)));
}
