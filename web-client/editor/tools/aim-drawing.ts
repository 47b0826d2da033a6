// Shows which way a selected camera or light faces, since the picture has nothing of either.
import { nothing, svg } from "lit";
import type { NodeDetails, Vector3 } from "../../sdk/index.js";
import type { DioramaView } from "../../view/diorama-view.js";
import { add, scale } from "../../view/vector.js";
import type { OpenScene } from "../state/open-scene.js";
import { apply, originOf } from "./basis.js";
import { sketchIn } from "./gizmo.js";
import { pointsOf } from "./gizmo-drawing.js";
import { arc } from "./sketch.js";
import { axesOf } from "./subject.js";

/** Lines in the node's own frame, in radii of a gizmo. */
type Wires = Vector3[][];

const APEX: Vector3 = [0, 0, 0];
/** Past the tips of a gizmo's arrows. */
const REACH = 1.4;
/** The server's defaults, in degrees. */
const [USUAL_FOV, USUAL_CONE] = [45, 45];

/** A point at `REACH` from the apex, and so many degrees off its axis. */
function offAxis(degrees: number): { out: number; depth: number } {
  const radians = (degrees * Math.PI) / 180;
  return { out: REACH * Math.sin(radians), depth: -REACH * Math.cos(radians) };
}

const ring = (radius: number, depth: number) => arc([radius, 0, 0], [0, radius, 0]).map((point) => add(point, [0, 0, depth]));

const cornersOf = (x: number, y: number, z: number): Vector3[] => [[x, y, z], [-x, y, z], [-x, -y, z], [x, -y, z], [x, y, z]];

/** A roof marks its top. */
function frustum({ fov = USUAL_FOV, projection }: NodeDetails["fields"]): Wires {
  const { out, depth } = offAxis(Number(fov) / 2);
  const corners = cornersOf(1.4 * out, out, depth);
  const start = ([x, y]: Vector3): Vector3 => (projection === "orthographic" ? [x, y, 0] : APEX);
  const roof: Vector3[] = [[-0.2, out, depth], [0, out + 0.2, depth], [0.2, out, depth]];
  return [corners, corners.map(start), roof, ...corners.map((corner) => [start(corner), corner])];
}

function beam({ kind = "directional", outer_angle: cone = USUAL_CONE }: NodeDetails["fields"]): Wires {
  const spokes = cornersOf(Math.SQRT1_2, Math.SQRT1_2, 0).slice(1);
  if (kind === "directional") return [ring(0.22, 0), ...spokes.map((spoke) => [0, -REACH].map((z) => add(scale(spoke, 0.22), [0, 0, z])))];
  if (kind !== "spot") return [];
  const { out, depth } = offAxis(Number(cone));
  return [ring(out, depth), ...spokes.map((spoke) => [APEX, add(scale(spoke, out), [0, 0, depth])])];
}

export function aimsIn(view: DioramaView, { selection }: OpenScene): unknown {
  return selection.places.map(({ node: { type, fields, world } }) => {
    const sketch = world && (type === "camera" || type === "light") && sketchIn(view, originOf(world));
    if (!sketch) return nothing;
    const axes = axesOf(world);
    const wires = type === "camera" ? frustum(fields) : beam(fields);
    const path = wires.map((wire) => `M${pointsOf(wire.map((point) => sketch.place(apply(axes, point))))}`).join("");
    return svg`<g class="wires"><path class="halo" d=${path} /><path d=${path} /></g>`;
  });
}
