// Geometry that tests work out for themselves.

export const plus = (a, b, times = 1) => a.map((value, i) => value + times * b[i]);
export const minus = (a, b) => a.map((value, i) => value - b[i]);
export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
export const unit = (a) => a.map((value) => value / Math.hypot(...a));
export const cross = ([a, b, c], [d, e, f]) => [b * f - c * e, c * d - a * f, a * e - b * d];

/** Where a point falls in a picture through `camera`, worked out from its place and angle alone. */
export function project(point, { width, height, camera: { position, target, up, fov } }) {
  const sight = unit(minus(target, position));
  const right = unit(cross(sight, up));
  const offset = minus(point, position);
  const perUnit = height / 2 / Math.tan((fov * Math.PI) / 360) / dot(offset, sight);
  return [
    width / 2 + dot(offset, right) * perUnit,
    height / 2 - dot(offset, cross(right, sight)) * perUnit,
  ];
}
