import type { Vec3 } from "../sdk/index.js";

export const add = (a: Vec3, b: Vec3): Vec3 => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const scale = (a: Vec3, by: number): Vec3 => [a[0] * by, a[1] * by, a[2] * by];
export const subtract = (a: Vec3, b: Vec3): Vec3 => add(a, scale(b, -1));
export const dot = (a: Vec3, b: Vec3): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (a: Vec3): number => Math.hypot(...a);
export const normalize = (a: Vec3): Vec3 => scale(a, 1 / length(a));

export const cross = (a: Vec3, b: Vec3): Vec3 => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** Counter-clockwise as seen from the tip of `axis`, which has unit length. */
export function rotate(a: Vec3, axis: Vec3, radians: number): Vec3 {
  const along = scale(axis, dot(a, axis));
  const across = scale(subtract(a, along), Math.cos(radians));
  return add(add(along, across), scale(cross(axis, a), Math.sin(radians)));
}
