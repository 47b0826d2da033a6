// One view with the tools at work in it: it passes the pointer to them, and draws them over the picture.
import { html, nothing, render, svg } from "lit";
import { type Hit, ownPath } from "../../sdk/index.js";
import type { DioramaView } from "../../view/diorama-view.js";
import { modifiersOf, type Pointer, type Press } from "../../view/events.js";
import type { Place } from "../../view/frame-camera.js";
import { slopOf } from "../../view/picker.js";
import type { OpenScene } from "../state/open-scene.js";
import { aimsIn } from "./aim-drawing.js";
import { chooseForMenu, chooseHit, rectangleDrag } from "./choosing.js";
import { Faces } from "./faces.js";
import { Gizmo } from "./gizmo.js";
import { gizmoIn, readoutIn } from "./gizmo-drawing.js";
import { distance } from "./sketch.js";
import { Toolbox } from "./toolbox.js";
import { VERTEX_REACH, Vertices } from "./vertices.js";

export class Pane {
  /** It takes no input itself, so the wheel and a second finger work over a handle too. */
  readonly #overlay = Object.assign(document.createElement("div"), { className: "tool-layer", ariaHidden: "true" });
  readonly #toolbox: Toolbox;
  readonly #gizmo: Gizmo;
  readonly #stopListening: () => void;
  /** A pointer that is not pressed, and what is under it. */
  #pointer: Pointer | undefined;
  #hovered: Hit | null = null;
  #rectangle: DOMRect | undefined;
  /** A press that may yet be a click. */
  #still: Press | undefined;

  constructor(
    private readonly open: OpenScene,
    readonly view: DioramaView,
    /** Called after a right click, with its place in the page. */
    private readonly showMenu: (at: Place) => void,
  ) {
    view.append(this.#overlay);
    this.#toolbox = open.part(Toolbox);
    this.#gizmo = open.part(Gizmo);
    this.#stopListening = this.#gizmo.on("move", this.draw);
    view.on("frame", this.draw);
    // With the right button down, keys fly.
    view.on("key", () => (this.#still = undefined));
    view.on("press", this.#press);
    view.on("hover", this.#hover);
    view.on("pick", (hit, pointer) => {
      if (this.#toolbox.tool !== "face") open.notices.dismissFinished();
      open.notices.attempt("Could not select", this.#click(hit, pointer));
    });
    view.canvas.addEventListener("pointerdown", ({ isPrimary }) => {
      if (!isPrimary) this.#still = undefined;
    });
    view.canvas.addEventListener("pointerup", this.#release);
    view.canvas.addEventListener("pointermove", this.#track);
    view.canvas.addEventListener("pointerleave", this.#track);
  }

  close(): void {
    this.#stopListening();
    this.open.removeView(this.view);
  }

  readonly draw = () => {
    const [{ view }, gizmo, { tool }] = [this, this.#gizmo, this.#toolbox];
    const handle = this.#pointer && gizmo.grabAt(view, this.#pointer)?.handle.name;
    // The ball covers much of the picture, and a click there still selects.
    const hovered = gizmo.dragging || (handle && handle !== "free") ? null : this.#hovered;
    view.pickOptions = tool === "vertex" ? { snap: "vertex", radius: VERTEX_REACH } : {};
    view.dataset.cursor = gizmo.dragging ? "grabbing" : handle ? "grab" : (tool ?? "");
    this.#outline(!tool || tool === "vertex" || tool === "face" ? null : hovered);
    const layers = [aimsIn(view, this.open), this.#parts(hovered), gizmoIn(view, gizmo, handle), this.#band()];
    render(html`<svg>${layers}</svg>${readoutIn(view, gizmo)}`, this.#overlay);
  };

  #parts(hovered: Hit | null): unknown {
    const { tool } = this.#toolbox;
    const camera = (tool === "vertex" || tool === "face") && this.view.frameCamera;
    if (!camera) return nothing;
    return (tool === "vertex" ? this.open.part(Vertices) : this.open.part(Faces)).drawIn(camera, hovered);
  }

  #band(): unknown {
    if (!this.#rectangle) return nothing;
    const { left, top, width, height } = this.#rectangle;
    return svg`<rect class="band" x=${left} y=${top} width=${Math.abs(width)} height=${Math.abs(height)} />`;
  }

  /** Has the server outline what a click would select. */
  #outline(hit: Hit | null): void {
    const path = hit && ownPath(hit);
    const hover = path && !this.open.selection.has(path) ? path : undefined;
    if (String(hover) !== String(this.view.settings.hover)) this.view.update({ hover });
  }

  #pointerOf(event: PointerEvent): Pointer {
    const { left, top } = this.view.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top, pointerType: event.pointerType, ...modifiersOf(event) };
  }

  #click(hit: Hit | null, pointer: Pointer): Promise<void> {
    const [{ tool }, camera] = [this.#toolbox, this.view.frameCamera];
    if (tool === "vertex" && camera) return this.open.part(Vertices).click(hit, pointer, camera);
    if (tool !== "face") return chooseHit(this.open, hit, pointer);
    // The view drops a click that another overtakes, so `#release` sees to those of a pointer.
    return ["keyboard", "gamepad"].includes(pointer.pointerType) ? this.open.part(Faces).click(hit) : Promise.resolve();
  }

  readonly #track = (event: PointerEvent) => {
    const pointer = this.#pointerOf(event);
    if (this.#still && distance(this.#still, pointer) > slopOf(pointer)) this.#still = undefined;
    const isFree = event.type === "pointermove" && event.buttons === 0;
    if (!isFree && !this.#pointer) return;
    this.#pointer = isFree ? pointer : undefined;
    this.draw();
  };

  readonly #hover = (hit: Hit | null) => {
    this.#hovered = hit;
    if (this.#toolbox.tool === "face") void this.open.part(Faces).hover(hit);
    this.draw();
  };

  readonly #press = (press: Press) => {
    const { tool } = this.#toolbox;
    this.#still = press;
    this.#gizmo.press(this.view, press);
    const banding = tool === "rectangle" || (press.shiftKey && tool !== "vertex" && tool !== "face");
    if (press.button !== 0 || !banding) return;
    const show = (area?: DOMRect) => {
      this.#rectangle = area;
      this.draw();
    };
    press.claim(rectangleDrag(this.open, this.view, press, show));
  };

  readonly #release = ({ clientX: x, clientY: y }: PointerEvent) => {
    const [{ open, view }, press] = [this, this.#still];
    this.#still = undefined;
    if (press?.button === 2) {
      open.notices.attempt("Could not select", chooseForMenu(open, view, press).then(this.showMenu.bind(null, { x, y })));
    } else if (press?.button === 0 && this.#toolbox.tool === "face") {
      open.notices.dismissFinished();
      const picked = view.pick(press.x, press.y, { radius: slopOf(press) });
      open.notices.attempt("Could not color the face", open.part(Faces).click(picked));
    }
  };
}
