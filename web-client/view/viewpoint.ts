// The arithmetic of moving a camera. Places and distances on the picture are in units of its height,
// from its centre, with x to the right and y down.
import type { Vector3, Viewpoint } from "../sdk/index.js";
import { add, cross, dot, length, normalize, rotate, scale, subtract } from "./vector.js";

/** How near the line of sight may come to `up`, in radians. On it, sideways has no meaning. */
const POLE_GAP = 0.002;
/** Bounds on the height of what is seen, within which the server's numbers keep their precision. */
const SMALLEST_SHARE_OF_COORDINATES = 1e-7;
const SMALLEST_HEIGHT = 1e-9;
const LARGEST_HEIGHT = 1e12;

const clamp = (value: number, min: number, max: number) => Math.min(Math.max(value, min), max);

export function lineOfSight({ position, target }: Viewpoint): Vector3 {
  return normalize(subtract(target, position));
}

/** The height of what is seen at a point's depth. */
export function visibleHeight(viewpoint: Viewpoint, at = viewpoint.target): number {
  if (viewpoint.projection === "orthographic") return viewpoint.height;
  const depth = dot(subtract(at, viewpoint.position), lineOfSight(viewpoint));
  return 2 * depth * Math.tan((viewpoint.fov * Math.PI) / 360);
}

function rightOf(viewpoint: Viewpoint): Vector3 {
  const sight = lineOfSight(viewpoint);
  const right = cross(sight, normalize(viewpoint.up));
  if (length(right) > 1e-9) return normalize(right);
  return normalize(cross(sight, Math.abs(sight[2]) < 0.9 ? [0, 0, -1] : [0, 1, 0]));
}

/** Turns the scene with a drag: half a turn for the picture's height. It stops at the poles. */
export function orbit(viewpoint: Viewpoint, dx: number, dy: number): Viewpoint {
  const up = normalize(viewpoint.up);
  const offset = subtract(viewpoint.position, viewpoint.target);
  const fromPole = Math.acos(clamp(dot(normalize(offset), up), -1, 1));
  const tilt = clamp(fromPole - dy * Math.PI, POLE_GAP, Math.PI - POLE_GAP) - fromPole;
  const turned = rotate(rotate(offset, rightOf(viewpoint), tilt), up, -dx * Math.PI);
  return { ...viewpoint, position: add(viewpoint.target, turned) };
}

/** Slides the scene with a drag, so that what is at the target's depth stays under the pointer. */
export function pan(viewpoint: Viewpoint, dx: number, dy: number): Viewpoint {
  const right = rightOf(viewpoint);
  const up = cross(right, lineOfSight(viewpoint));
  const shift = scale(add(scale(right, -dx), scale(up, dy)), visibleHeight(viewpoint));
  return {
    ...viewpoint,
    position: add(viewpoint.position, shift),
    target: add(viewpoint.target, shift),
  };
}

/** Magnifies what is at the target's depth by `factor`, about the place (x, y). */
export function zoom(viewpoint: Viewpoint, factor: number, x = 0, y = 0): Viewpoint {
  const height = visibleHeight(viewpoint);
  const least = Math.max(SMALLEST_HEIGHT, length(viewpoint.target) * SMALLEST_SHARE_OF_COORDINATES);
  const shrink = clamp(height / factor, least, LARGEST_HEIGHT) / height;
  const centred = pan(viewpoint, -x, -y);
  const offset = scale(subtract(centred.position, centred.target), shrink);
  const closer =
    centred.projection === "orthographic"
      ? { ...centred, height: height * shrink }
      : { ...centred, position: add(centred.target, offset) };
  return pan(closer, x, y);
}
