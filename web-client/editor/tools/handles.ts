// The parts of each gizmo, as flat shapes on the picture. The same shapes are drawn and grabbed.
import type { Vector3 } from "../../sdk/index.js";
import type { Place } from "../../view/frame-camera.js";
import { add, cross, dot, length, normalize, scale } from "../../view/vector.js";
import { apply, AXES, type Axis, type Basis, perAxis, squared } from "./basis.js";
import { arc, distanceToArea, distanceToLine, hull, type Sketch } from "./sketch.js";

export type GizmoKind = "move" | "rotate" | "scale";

export interface Handle {
  /** The letters of its axes, or `screen`, `free` or `uniform`. */
  name: string;
  /** Those that it moves or scales along, or the one that it turns about. */
  axes: Axis[];
  /** The axis whose colour it has. */
  tint?: Axis;
  line?: Place[];
  /** The half of a ring that is behind the ball, which cannot be grabbed. */
  farLine?: Place[];
  /** Convex, like `pad`. This is filled, and that is translucent. */
  solid?: Place[];
  pad?: Place[];
  /** Parts of `solid` that are in shadow. */
  shades?: Place[][];
  /** Higher is nearer the eye. */
  nearness: number;
}

export const LETTERS = "XYZ";

// In units of the gizmo's radius.
const SHAFT_START = 0.17;
const CONE = { length: 0.23, radius: 0.07 };
const CUBE = 0.058;
const PAD = { from: 0.26, to: 0.48 };
const HUB = 0.1;
export const BALL = 0.86;
export const OUTER_RING = 1.04;

/** An axis or a plane that shows at less than this share of its size would jump about when dragged. */
const LEAST_SHOWN = 0.2;

const others = (axis: Axis) => AXES.filter((other) => other !== axis) as [Axis, Axis];
const nameOf = (axes: Axis[]) => axes.map((axis) => LETTERS[axis]).join("");

/** Two directions at right angles to `normal` and each other, counter-clockwise. The first is the nearest to `wanted`. */
export function across(normal: Vector3, wanted: Vector3): [Vector3, Vector3] {
  const spare: Vector3 = Math.abs(normal[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0];
  const side = normalize(cross(normal, length(cross(normal, wanted)) > 1e-6 ? wanted : spare));
  return [cross(side, normal), side];
}

function circle(normal: Vector3, radius: number): Vector3[] {
  return arc(...across(normal, normal)).map((point) => scale(point, radius));
}

function cone(sketch: Sketch, way: Vector3): Partial<Handle> {
  const base = circle(way, CONE.radius).map((point) => sketch.place(add(point, scale(way, 1 - CONE.length))));
  return { solid: hull([...base, sketch.place(way)]), shades: dot(way, sketch.toEye) < 0 ? [base] : [] };
}

function cube(sketch: Sketch, axes: Basis, centre: Vector3, half: number): Partial<Handle> {
  const square = squared(axes);
  const toward = perAxis((axis) => (dot(square[axis], sketch.toEye) < 0 ? -half : half));
  const face = (axis: Axis) =>
    [[1, 1], [1, -1], [-1, -1], [-1, 1]].map((signs) => {
      const corner = perAxis((one) => toward[one] * (signs[others(axis).indexOf(one)] ?? 1));
      return sketch.place(add(centre, apply(square, corner)));
    });
  const facing = (axis: Axis) => Math.abs(dot(square[axis], sketch.toEye));
  const [, middle = [], darkest = []] = [...AXES].sort((a, b) => facing(b) - facing(a)).map(face);
  return { solid: hull(AXES.flatMap(face)), shades: [middle, darkest, darkest] };
}

/** `reach` is 1, but for a scale handle that is being dragged. */
function arm(sketch: Sketch, kind: GizmoKind, axes: Basis, axis: Axis, reach: number): Handle[] {
  const way = axes[axis];
  if (length(cross(way, sketch.toEye)) < LEAST_SHOWN) return [];
  const end = scale(way, kind === "move" ? 1 - CONE.length : (1 - CUBE) * reach);
  const tip = kind === "move" ? cone(sketch, way) : cube(sketch, axes, end, CUBE);
  const line = [scale(way, SHAFT_START * Math.min(reach, 1)), end].map(sketch.place);
  return [{ name: nameOf([axis]), axes: [axis], tint: axis, line, ...tip, nearness: dot(way, sketch.toEye) }];
}

function pad(sketch: Sketch, axes: Basis, normal: Axis): Handle[] {
  const pair = others(normal);
  const [u, v] = [axes[pair[0]], axes[pair[1]]];
  if (Math.abs(dot(normalize(cross(u, v)), sketch.toEye)) < LEAST_SHOWN) return [];
  const corner = (a: number, b: number) => sketch.place(add(scale(u, a), scale(v, b)));
  const { from, to } = PAD;
  const corners = [corner(from, from), corner(to, from), corner(to, to), corner(from, to)];
  return [{ name: nameOf(pair), axes: pair, tint: normal, pad: corners, nearness: from * dot(add(u, v), sketch.toEye) }];
}

function ring(sketch: Sketch, axes: Basis, axis: Axis): Handle {
  const [nearest, side] = across(axes[axis], sketch.toEye);
  const facing = Math.abs(dot(axes[axis], sketch.toEye));
  const draw = (radians: number) => arc(side, nearest, radians).map((point) => sketch.place(scale(point, BALL)));
  const lines = facing > 0.97 ? { line: draw(2 * Math.PI) } : { line: draw(Math.PI), farLine: draw(-Math.PI) };
  return { name: nameOf([axis]), axes: [axis], tint: axis, ...lines, nearness: 1 - facing };
}

/** From the farthest to the nearest. `axes` have unit length, and for rings are at right angles. */
export function handlesOf(kind: GizmoKind, sketch: Sketch, axes: Basis, reach = 1): Handle[] {
  const facingCircle = (radius: number) => circle(sketch.camera.forward, radius).map(sketch.place);
  const straight = () => AXES.flatMap((axis) => [...arm(sketch, kind, axes, axis, reach), ...pad(sketch, axes, axis)]);
  const parts: Record<GizmoKind, () => Handle[]> = {
    move: () => [...straight(), { name: "screen", axes: AXES, pad: hull(facingCircle(HUB)), nearness: 2 }],
    scale: () => [...straight(), { name: "uniform", axes: AXES, ...cube(sketch, axes, [0, 0, 0], 1.3 * CUBE), nearness: 2 }],
    rotate: () => [
      { name: "free", axes: [], pad: hull(circle(sketch.toEye, BALL).map(sketch.place)), nearness: -2 },
      { name: "screen", axes: [], line: facingCircle(OUTER_RING), nearness: -1 },
      ...AXES.map((axis) => ring(sketch, axes, axis)),
    ],
  };
  return parts[kind]().sort((a, b) => a.nearness - b.nearness);
}

/** The nearest handle within `reach` pixels. The ball, which lies behind the rings, is taken only if none of them is. */
export function handleAt(handles: Handle[], place: Place, reach: number): Handle | undefined {
  const gap = ({ name, line = [], solid, pad }: Handle) => {
    const area = solid ?? pad;
    const toArea = area ? distanceToArea(place, area) : Infinity;
    return name === "free" ? reach + toArea : Math.min(toArea, distanceToLine(place, line));
  };
  const gaps = handles.map(gap);
  return handles[gaps.lastIndexOf(Math.min(...gaps.filter((one) => one <= reach)))];
}
