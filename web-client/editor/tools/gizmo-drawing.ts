// The gizmo as SVG, and the figures beside the pointer.
import { html, nothing, svg } from "lit";
import type { DioramaView } from "../../view/diorama-view.js";
import type { Place } from "../../view/frame-camera.js";
import { add, scale } from "../../view/vector.js";
import type { Axis } from "./basis.js";
import { type Dragging, type Gizmo, sketchIn } from "./gizmo.js";
import { BALL, type Handle, handlesOf, OUTER_RING } from "./handles.js";
import { along, arc, type Sketch } from "./sketch.js";

/** In radii of the gizmo: past the edge of any view. */
const GUIDE_LENGTH = 200;
/** Closer ticks than this, in degrees, would run together. */
const FINEST_TICKS = 5;
/** In CSS pixels. The readout keeps clear of the pointer, and well clear of a finger. */
const READOUT_GAP = { mouse: 22, touch: 56 };

const tintOf = (axis: Axis | undefined) => (axis === undefined ? "" : `axis-${"xyz".charAt(axis)}`);

export const pointsOf = (places: Place[]) => places.map(({ x, y }) => `${x.toFixed(2)},${y.toFixed(2)}`).join(" ");

const polyline = (name: string, places?: Place[]) => places && svg`<polyline class=${name} points=${pointsOf(places)} />`;
const polygon = (name: string, places?: Place[]) => places && svg`<polygon class=${name} points=${pointsOf(places)} />`;

function drawn({ name, tint, line, farLine, solid, pad, shades = [] }: Handle, lit: boolean) {
  return svg`<g class="handle ${tintOf(tint)} ${lit ? "lit" : ""}" data-handle=${name}>
    ${polyline("far", farLine)} ${polyline("halo", line)} ${polygon("halo", solid ?? pad)}
    ${polyline("line", line)} ${polygon("pad", pad)} ${polygon("solid", solid)}
    ${shades.map((shade) => polygon("shade", shade))}
  </g>`;
}

/** The lines that a move or a scale keeps to. */
function guides({ handle, axes }: Dragging, sketch: Sketch) {
  return (handle.axes.length === 3 ? [] : handle.axes).map((axis) => {
    const ends = [-GUIDE_LENGTH, GUIDE_LENGTH].map((times) => along(sketch.centre, sketch.way(axes[axis]), times));
    return polyline(`guide ${tintOf(axis)}`, ends);
  });
}

function trail({ sketch: { pivot } }: Dragging, { camera, centre }: Sketch) {
  const start = camera.project(pivot);
  return start && svg`${polyline("trail", [start, centre])}<circle class="start" cx=${start.x} cy=${start.y} r="3.5" />`;
}

/** The angle that a turn has swept, and the angles that it snaps to. */
function sector({ handle, step = 0, progress: { sweep } }: Dragging, sketch: Sketch) {
  if (!sweep) return nothing;
  const { start, side, radians } = sweep;
  const radius = handle.tint === undefined ? OUTER_RING : BALL;
  const rim = arc(start, side, radians % (2 * Math.PI)).map((point) => sketch.place(scale(point, radius)));
  const ticks = Array.from({ length: step >= FINEST_TICKS ? Math.ceil(360 / step) : 0 }, (_, index) => {
    const angle = (Math.sign(radians) || 1) * index * step * (Math.PI / 180);
    const way = add(scale(start, Math.cos(angle)), scale(side, Math.sin(angle)));
    return polyline("tick", [radius + 0.04, radius + 0.1].map((out) => sketch.place(scale(way, out))));
  });
  return svg`<g class=${tintOf(handle.tint)}>${polygon("sector", [sketch.centre, ...rim])} ${ticks}</g>`;
}

function inDrag(drag: Dragging, sketch: Sketch, handles: Handle[]) {
  const { kind, handle } = drag;
  const isHeld = ({ name }: Handle) => name === handle.name;
  const goesAlong = ({ axes, line }: Handle) => line && axes.every((axis) => handle.axes.includes(axis));
  const shown = handles.filter((one) => isHeld(one) || (kind === "rotate" ? handle.name === "free" : goesAlong(one)));
  return svg`<g class="held">
    ${kind === "rotate" ? sector(drag, sketch) : guides(drag, sketch)} ${kind === "move" ? trail(drag, sketch) : nothing}
    ${shown.map((one) => drawn(one, isHeld(one)))}
  </g>`;
}

/** `hovered` is the name of a handle. */
export function gizmoIn(view: DioramaView, { pose, dragging }: Gizmo, hovered: string | undefined): unknown {
  const sketch = pose && sketchIn(view, pose.pivot);
  if (!sketch) return nothing;
  const handles = handlesOf(pose.kind, sketch, pose.axes, dragging?.progress.factor);
  const parts = dragging ? inDrag(dragging, sketch, handles) : handles.map((one) => drawn(one, one.name === hovered));
  return svg`<g class="gizmo ${pose.kind}">${parts}</g>`;
}

export function readoutIn(view: DioramaView, { dragging }: Gizmo): unknown {
  if (dragging?.view !== view) return nothing;
  const { pointer, progress } = dragging;
  const gap = pointer.pointerType === "touch" ? READOUT_GAP.touch : READOUT_GAP.mouse;
  const across = Math.min(Math.max(pointer.x / view.clientWidth, 0), 1);
  return html`<p class="readout" .style=${`--across: ${across}; --top: ${pointer.y - gap}px`}>
    ${progress.figures.map(({ axis, label, text }) => html`<span><b class=${tintOf(axis)}>${label}</b> ${text}</span>`)}
  </p>`;
}
