// Marks that lie over each view, and follow the camera of its frame.
import { html, nothing, render } from "lit";
import type { Vector3 } from "../../sdk/index.js";
import type { DioramaView } from "../../view/diorama-view.js";
import type { FrameCamera } from "../../view/frame-camera.js";
import { add, scale, subtract } from "../../view/vector.js";

/** A line that passes the eye is cut where it is this much nearer than its far end. */
const NEAREST = 1e-3;

/** Lays what `marks` gives over a view. Gives a function that draws it again; each frame does so too. */
export function addLayer(view: DioramaView, marks: (camera: FrameCamera) => unknown): () => void {
  const layer = Object.assign(document.createElement("div"), { className: "review-layer", ariaHidden: "true" });
  const draw = () => {
    const camera = view.frameCamera;
    render(camera ? marks(camera) : nothing, layer);
  };
  view.append(layer);
  view.on("frame", draw);
  return draw;
}

/** An SVG path of the part of a line that is in front of the eye. */
export function segment(camera: FrameCamera, from: Vector3, to: Vector3): string {
  const [near, far] = [camera.relative(from)[2], camera.relative(to)[2]];
  if (near > far) return segment(camera, to, from);
  const behind = camera.orthographic ? 0 : Math.max(far * NEAREST - near, 0);
  const start = camera.project(behind > 0 ? add(from, scale(subtract(to, from), behind / (far - near))) : from);
  const end = camera.project(to);
  return start && end ? `M${start.x} ${start.y}L${end.x} ${end.y}` : "";
}

/** An element of this class, at a point of the scene. */
export function markAt(camera: FrameCamera, point: Vector3, className: string, text = "", style = "") {
  const at = camera.project(point);
  return at ? html`<span class=${className} .style=${`left: ${at.x}px; top: ${at.y}px; ${style}`}>${text}</span>` : nothing;
}
