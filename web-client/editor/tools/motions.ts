// Turns the pointer's travel, since it grabbed a handle, into a change of the world.
import type { Vector3 } from "../../sdk/index.js";
import type { Place } from "../../view/frame-camera.js";
import { add, cross, dot, length, normalize, rotate, scale, subtract } from "../../view/vector.js";
import { apply, type Axis, type Basis, diagonal, IDENTITY, inverse, perAxis, product, turning } from "./basis.js";
import { type Change, NO_CHANGE } from "./change.js";
import { across, type GizmoKind, type Handle, LETTERS } from "./handles.js";
import { along, between, inner, outer, type Sketch } from "./sketch.js";

export interface Grab {
  sketch: Sketch;
  axes: Basis;
  handle: Handle;
  from: Place;
}

export interface Progress {
  change: Change;
  /** For the readout. */
  figures: { axis?: Axis; label: string; text: string }[];
  /** Of a turn about a fixed axis: it began in the direction `start`, and is positive towards `side`. */
  sweep?: { start: Vector3; side: Vector3; radians: number };
  factor?: number;
}

/**
 * With a `step` it snaps: to units, degrees or factors. It gives nothing where the pointer has
 * left the line or plane that it slides on, as it does above the horizon.
 */
export type Motion = (to: Place, step?: number) => Progress | undefined;

/** In radii of the gizmo. Near the horizon, a pixel would else throw the node out of sight. */
const LONGEST_MOVE = 500;
/** A ring that shows at less than this share of its width is rolled along, since circling it would jump. */
const EDGE_ON = 0.2;
const LEAST_FACTOR = 0.01;
const DEGREE = Math.PI / 180;

const rounded = (value: number, step: number) => Math.round(value / step) * step;

const figure = (value: number) => String(Number(value.toPrecision(7))).replace("-", "−");

/** The power of ten that is at least 8 pixels long. */
export const automaticStep = ({ pixel }: Sketch) => 10 ** Math.ceil(Math.log10(8 * pixel));

/** Where the pointer is on what the handle slides along, from the pivot. */
function slidingPoint({ sketch, axes, handle }: Grab, pointer: Place): Vector3 | undefined {
  const { camera, centre, pivot, toEye } = sketch;
  const [first = axes[0], second, third] = handle.axes.map((axis) => axes[axis]);
  const line = sketch.way(first);
  const aim = second ? pointer : along(centre, line, inner(between(centre, pointer), line) / inner(line, line));
  const normal = third ? camera.forward : cross(first, second ?? cross(first, toEye));

  const ray = camera.ray(aim.x, aim.y);
  const eye = subtract(ray.origin, pivot);
  const reach = -dot(eye, normal) / dot(ray.direction, normal);
  const point = add(eye, scale(ray.direction, reach));
  const isNear = length(point) < LONGEST_MOVE * sketch.radius * sketch.pixel;
  return isNear && (reach > 0 || camera.orthographic) ? point : undefined;
}

function moving(grab: Grab): Motion {
  const { sketch, axes, handle } = grab;
  const start = slidingPoint(grab, grab.from) ?? [0, 0, 0];
  // Digits finer than a pixel would be chance.
  const finest = 10 ** Math.floor(Math.log10(sketch.pixel));
  return (to, step) => {
    const point = slidingPoint(grab, to);
    if (!point) return undefined;
    const travel = apply(inverse(axes), subtract(point, start));
    // Along the world's axes it snaps onto the grid, and along others by whole steps.
    const offset = step && axes === IDENTITY ? sketch.pivot : ([0, 0, 0] as const);
    const amounts = perAxis((axis) =>
      handle.axes.includes(axis) ? rounded(offset[axis] + travel[axis], step ?? finest) - offset[axis] : 0,
    );
    const text = (amount: number) => (amount > 0 ? "+" : "") + figure(amount);
    const figures = handle.axes.map((axis) => ({ axis, label: LETTERS.charAt(axis), text: text(amounts[axis]) }));
    return { change: { ...NO_CHANGE, shift: apply(axes, amounts) }, figures };
  };
}

function turn({ sketch, handle }: Grab, about: Vector3, radians: number, step = 0.1): Progress & { radians: number } {
  const degrees = rounded(radians / DEGREE, step);
  const [axis] = handle.axes;
  return {
    change: { ...NO_CHANGE, pivot: sketch.pivot, linear: turning(about, degrees * DEGREE) },
    figures: [{ axis, label: axis === undefined ? "" : LETTERS.charAt(axis), text: `${figure(degrees)}°` }],
    radians: degrees * DEGREE,
  };
}

/** As if the pointer rolled a ball. */
function rolling(grab: Grab): Motion {
  const { camera, radius } = grab.sketch;
  return (to, step) => {
    const { x, y } = between(grab.from, to);
    const about = add(scale(camera.up, x), scale(camera.right, y));
    return turn(grab, x || y ? normalize(about) : camera.up, length(about) / radius, step);
  };
}

function circling(grab: Grab): Motion {
  const { sketch, axes, handle, from } = grab;
  const about = handle.tint === undefined ? scale(sketch.camera.forward, -1) : axes[handle.tint];
  const [nearest, side] = across(about, sketch.toEye);
  const [u, v] = [sketch.way(nearest), sketch.way(side)];
  const edgeOn = Math.abs(dot(about, sketch.toEye)) < EDGE_ON;
  const angleAt = (place: Place) => {
    const arm = between(sketch.centre, place);
    return edgeOn ? inner(arm, v) / inner(v, v) : Math.atan2(outer(u, arm) / outer(u, v), outer(arm, v) / outer(u, v));
  };
  const first = angleAt(from);
  const start = rotate(nearest, about, first);
  let swept = 0;
  return (to, step) => {
    const angle = angleAt(to) - first;
    // Of the angles that point there, the nearest to the last, so that it can go round and round.
    swept = edgeOn ? angle : angle - rounded(angle - swept, 2 * Math.PI);
    const { radians, ...progress } = turn(grab, about, swept, step);
    return { ...progress, sweep: { start, side: cross(about, start), radians } };
  };
}

function scaling({ sketch, axes, handle, from }: Grab): Motion {
  const { centre, radius, pivot } = sketch;
  const uniform = handle.axes.length === 3;
  const way = sketch.way(handle.axes.map((axis) => axes[axis]).reduce(add));
  const out = (place: Place) => inner(between(centre, place), way);
  // The middle has no arm to pull on. Up and right make it larger.
  const factorAt = (to: Place) => (uniform ? 2 ** ((to.x - from.x - to.y + from.y) / radius) : out(to) / out(from));
  return (to, step = LEAST_FACTOR) => {
    const factor = Math.max(1 + rounded(factorAt(to) - 1, step), Math.min(step, 1));
    if (!Number.isFinite(factor)) return undefined;
    const factors = perAxis((axis) => (handle.axes.includes(axis) ? factor : 1));
    const linear = product(axes, diagonal(factors), inverse(axes));
    const figures = [{ axis: handle.line && handle.tint, label: uniform ? "" : handle.name, text: `× ${figure(factor)}` }];
    return { change: { ...NO_CHANGE, pivot, linear }, figures, factor };
  };
}

export function motionOf(kind: GizmoKind, grab: Grab): Motion {
  if (kind === "move") return moving(grab);
  if (kind === "scale") return scaling(grab);
  return grab.handle.name === "free" ? rolling(grab) : circling(grab);
}
