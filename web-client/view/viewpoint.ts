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

/** Straight up or down, it is what the server takes it to be. */
function rightOf(viewpoint: Viewpoint): Vector3 {
  const sight = lineOfSight(viewpoint);
  const right = cross(sight, normalize(viewpoint.up));
  if (length(right) > 1e-9) return normalize(right);
  return normalize(cross(sight, Math.abs(sight[1]) > 0.9 ? [0, 0, sight[1]] : [0, 1, 0]));
}

const distanceOf = ({ position, target }: Viewpoint) => length(subtract(target, position));

/** From 0, looking straight down, to pi. */
const angleFromPole = (viewpoint: Viewpoint) =>
  Math.acos(clamp(-dot(lineOfSight(viewpoint), normalize(viewpoint.up)), -1, 1));

function shifted(viewpoint: Viewpoint, by: Vector3): Viewpoint {
  return { ...viewpoint, position: add(viewpoint.position, by), target: add(viewpoint.target, by) };
}

/** Turns the scene about `pivot` with a drag: half a turn for the picture's height. It stops at the poles. */
export function orbit(viewpoint: Viewpoint, dx: number, dy: number, pivot = viewpoint.target): Viewpoint {
  const [up, right, fromPole] = [normalize(viewpoint.up), rightOf(viewpoint), angleFromPole(viewpoint)];
  const tilt = clamp(fromPole - dy * Math.PI, POLE_GAP, Math.PI - POLE_GAP) - fromPole;
  const turn = (point: Vector3) => add(pivot, rotate(rotate(subtract(point, pivot), right, tilt), up, -dx * Math.PI));
  return { ...viewpoint, position: turn(viewpoint.position), target: turn(viewpoint.target) };
}

/** Turns the head to the right and down: half a turn for 1. */
export function lookAround(viewpoint: Viewpoint, dx: number, dy: number): Viewpoint {
  return orbit(viewpoint, dx, dy, viewpoint.position);
}

/** Moves right, up and forward, in units of the distance to the target. */
export function fly(viewpoint: Viewpoint, [right, up, forward]: Vector3): Viewpoint {
  const across = add(scale(rightOf(viewpoint), right), scale(normalize(viewpoint.up), up));
  if (viewpoint.projection === "orthographic") {
    return zoom(shifted(viewpoint, scale(across, viewpoint.height)), Math.exp(forward));
  }
  return shifted(viewpoint, scale(add(across, scale(lineOfSight(viewpoint), forward)), distanceOf(viewpoint)));
}

/** The same picture, with the target at the depth of `point`. */
export function focusOn(viewpoint: Viewpoint, point: Vector3 | undefined): Viewpoint {
  const sight = lineOfSight(viewpoint);
  const depth = point ? dot(subtract(point, viewpoint.position), sight) : 0;
  const least = length(viewpoint.position) * SMALLEST_SHARE_OF_COORDINATES + SMALLEST_HEIGHT;
  return depth > least ? { ...viewpoint, target: add(viewpoint.position, scale(sight, depth)) } : viewpoint;
}

/** Looks at the same target from the same distance, but from `side` of it. */
export function lookFrom(viewpoint: Viewpoint, side: Vector3, up: Vector3): Viewpoint {
  return { ...viewpoint, up, position: add(viewpoint.target, scale(normalize(side), distanceOf(viewpoint))) };
}

/** A share of the way round from one viewpoint to another with the same target. */
export function partWay(from: Viewpoint, to: Viewpoint, share: number): Viewpoint {
  const start = { ...from, up: to.up };
  const [before, after] = [rightOf(start), rightOf(to)];
  const swing = Math.atan2(dot(cross(before, after), normalize(to.up)), dot(before, after));
  const tilt = angleFromPole(to) - angleFromPole(start);
  return orbit(start, (-swing * share) / Math.PI, (-tilt * share) / Math.PI);
}

/** What is at the target keeps its size. */
export function inPerspective(viewpoint: Viewpoint, fov: number): Viewpoint {
  if (viewpoint.projection === "perspective") return viewpoint;
  const { target, up, height } = viewpoint;
  const position = add(target, scale(lineOfSight(viewpoint), -height / 2 / Math.tan((fov * Math.PI) / 360)));
  return { position, target, up, projection: "perspective", fov };
}

/** The eye backs off to `clearance`, since what is behind it is cut away, and zooming no longer moves it. */
export function inParallel(viewpoint: Viewpoint, clearance: number): Viewpoint {
  if (viewpoint.projection === "orthographic") return viewpoint;
  const { target, up } = viewpoint;
  const position = add(target, scale(lineOfSight(viewpoint), -Math.max(clearance, distanceOf(viewpoint))));
  return { position, target, up, projection: "orthographic", height: visibleHeight(viewpoint) };
}

/** Slides the scene with a drag, so that what is at the target's depth stays under the pointer. */
export function pan(viewpoint: Viewpoint, dx: number, dy: number): Viewpoint {
  const right = rightOf(viewpoint);
  const up = cross(right, lineOfSight(viewpoint));
  return shifted(viewpoint, scale(add(scale(right, -dx), scale(up, dy)), visibleHeight(viewpoint)));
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
