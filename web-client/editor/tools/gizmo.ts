// The gizmo of a scene: where it stands, and the drag that is under way in one of the views.
import { Emitter, type Vector3 } from "../../sdk/index.js";
import type { DioramaView } from "../../view/diorama-view.js";
import type { Drag, Pointer, Press } from "../../view/events.js";
import { add, normalize } from "../../view/vector.js";
import type { OpenScene } from "../state/open-scene.js";
import { capitalized } from "../words.js";
import { apply, type Basis, IDENTITY, perAxis, squared } from "./basis.js";
import { DragEdit } from "./drag-edit.js";
import { type GizmoKind, handleAt, handlesOf } from "./handles.js";
import { automaticStep, type Grab, type Motion, motionOf, type Progress } from "./motions.js";
import { Sketch } from "./sketch.js";
import { selectedNodes, type Subject } from "./subject.js";
import { Toolbox } from "./toolbox.js";
import { Vertices } from "./vertices.js";

export interface Pose {
  kind: GizmoKind;
  pivot: Vector3;
  axes: Basis;
}

export interface Dragging extends Grab {
  view: DioramaView;
  kind: GizmoKind;
  pointer: Pointer;
  progress: Progress;
  /** What it snaps by just now. */
  step: number | undefined;
}

/** In CSS pixels: the gizmo's radius, and how far a press may miss a handle. */
const FOR_MOUSE = { radius: 96, reach: 8 };
const FOR_FINGER = { radius: 136, reach: 22 };
/** Of a small view's shorter side. */
const LARGEST_SHARE = 0.36;

const coarse = matchMedia("(pointer: coarse)");

export function sketchIn(view: DioramaView, pivot: Vector3): Sketch | undefined {
  const camera = view.frameCamera;
  const room = LARGEST_SHARE * Math.min(view.clientWidth, view.clientHeight);
  return camera && Sketch.at(camera, pivot, Math.min((coarse.matches ? FOR_FINGER : FOR_MOUSE).radius, room));
}

function poseAfter({ kind, sketch, axes, progress: { change } }: Dragging): Pose {
  const turned = axes === IDENTITY ? axes : perAxis((axis) => normalize(apply(change.linear, axes[axis])));
  return { kind, pivot: add(sketch.pivot, change.shift), axes: turned };
}

export class Gizmo extends Emitter<{ /** It has moved, though nothing else on the page has. */ move: undefined }> {
  dragging: Dragging | undefined;
  /** Where a drag has left it, until the server has said the same. */
  #left: Pose | undefined;
  #lastEdit: DragEdit | undefined;
  readonly #toolbox: Toolbox;

  constructor(private readonly open: OpenScene) {
    super();
    this.#toolbox = open.part(Toolbox);
    open.selection.on("choose", () => (this.#left = undefined));
  }

  get subject(): Subject | undefined {
    const { kind, tool } = this.#toolbox;
    if (!kind || this.open.scene.client.state !== "connected") return undefined;
    return tool === "vertex" ? this.open.part(Vertices).subject : selectedNodes(this.open);
  }

  /** It follows the pointer, and does not wait for the picture. */
  get pose(): Pose | undefined {
    if (this.dragging) return poseAfter(this.dragging);
    const [{ kind, local }, { subject }] = [this.#toolbox, this];
    if (!kind || !subject) return undefined;
    if (kind === this.#left?.kind) return this.#left;
    const own = kind === "rotate" ? squared(subject.axes) : subject.axes;
    return { kind, pivot: subject.pivot, axes: local || kind === "scale" ? own : IDENTITY };
  }

  /** What a press there would grab. */
  grabAt(view: DioramaView, from: Pointer): Grab | undefined {
    const { pose } = this;
    const sketch = pose && sketchIn(view, pose.pivot);
    if (!sketch || this.dragging) return undefined;
    const { reach } = from.pointerType === "touch" ? FOR_FINGER : FOR_MOUSE;
    const handle = handleAt(handlesOf(pose.kind, sketch, pose.axes), from, reach);
    return handle && { sketch, axes: pose.axes, handle, from };
  }

  /** Claims a press on a handle. One that turns out to be a click still selects what is behind. */
  press(view: DioramaView, press: Press): void {
    const [grab, { kind }, { subject }] = [this.grabAt(view, press), this.#toolbox, this];
    if (press.button === 0 && grab && kind && subject) press.claim(this.#drag(view, kind, grab, subject));
  }

  #drag(view: DioramaView, kind: GizmoKind, grab: Grab, subject: Subject): Drag {
    const motion = motionOf(kind, grab);
    const over = new AbortController();
    let edit: DragEdit | undefined;
    const end = (keep: boolean) => {
      if (over.signal.aborted) return;
      over.abort();
      if (!edit) return;
      this.#left = keep ? this.pose : undefined;
      this.dragging = undefined;
      edit.end({ keep });
      this.open.changed();
    };
    const move = (pointer: Pointer) => {
      if (over.signal.aborted) return;
      edit ??= this.#begin(kind, subject, end, over.signal);
      this.#follow({ ...grab, view, kind, pointer }, motion, edit);
    };
    return { move, end: end.bind(null, true), cancel: end.bind(null, false) };
  }

  #begin(kind: GizmoKind, subject: Subject, end: (keep: boolean) => void, signal: AbortSignal): DragEdit {
    // Wherever the focus is. Any other shortcut, such as undo, would cut the drag in two.
    const keepKey = (event: KeyboardEvent) => {
      event.stopPropagation();
      event.preventDefault();
      if (event.key === "Escape") end(false);
    };
    addEventListener("keydown", keepKey, { capture: true, signal });

    const edit = new DragEdit(this.open, `${capitalized(kind)} ${subject.name}`, () => subject.prepare());
    const watch = async () => {
      await edit.done.catch((error: unknown) => {
        end(false);
        this.open.notices.fail(`Could not ${kind} ${subject.name}`, error);
      });
      await subject.catchUp?.();
      if (edit === this.#lastEdit) this.#left = undefined;
      this.open.changed();
    };
    void watch();
    return (this.#lastEdit = edit);
  }

  #follow(drag: Omit<Dragging, "progress" | "step">, motion: Motion, edit: DragEdit): void {
    const { snaps, steps } = this.#toolbox;
    const { kind, sketch, pointer } = drag;
    const snapping = snaps !== (pointer.ctrlKey || pointer.metaKey);
    const step = snapping ? (steps[kind] ?? automaticStep(sketch)) : undefined;
    const progress = motion(pointer, step);
    if (!progress) return;
    this.dragging = { ...drag, progress, step };
    edit.update(progress.change);
    this.emit("move", undefined);
  }
}
