// Turns the mouse, fingers and the wheel into camera moves, clicks and the host's own drags.
import type { Vector3 } from "../sdk/index.js";
import { type Drag, modifiersOf, type Pointer } from "./events.js";
import type { Place } from "./frame-camera.js";
import { slopOf } from "./picker.js";
import type { Pilot } from "./pilot.js";
import { focusOn, lookAround, orbit, pan, zoom } from "./viewpoint.js";

/** The point of the scene that a gesture holds on to, if any. Its moves wait until that is known. */
interface Grip {
  point?: Vector3;
}

const ZOOM_PER_WHEEL_PIXEL = 0.0015;
/** Browsers report a touchpad's pinch as small wheel steps with the control key held. */
const ZOOM_PER_PINCH_PIXEL = 0.01;
const LARGEST_WHEEL_ZOOM = 0.5;
const WHEEL_LINE_PIXELS = 33;
/** After this pause, the next turn of the wheel takes a new grip. */
const WHEEL_PAUSE_MS = 400;
/** A gesture waits no longer for its grip, and then goes by the camera's target. */
const PATIENCE_MS = 2000;
/** A drag turns the head more slowly than it turns the scene. */
const LOOK_SHARE = 0.4;

const distance = (a: Place, b: Place) => Math.hypot(a.x - b.x, a.y - b.y);
const midpoint = (a: Place, b: Place) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });

export class Gestures {
  /** Where each pressed pointer last moved the camera. */
  readonly #pointers = new Map<number, Pointer>();
  #dragging = false;
  #claim: Drag | undefined;
  /** Gives the grip of the present press. */
  #grip: () => Grip = () => ({});
  #wheeling: { at: Place; time: number; grip: Grip } | undefined;
  #secondaryHeld = false;
  #airborne = false;

  constructor(private readonly pilot: Pilot) {
    const { canvas, picker } = pilot;
    canvas.addEventListener("pointerdown", this.#press);
    canvas.addEventListener("pointermove", this.#drag);
    canvas.addEventListener("pointerup", this.#release);
    canvas.addEventListener("pointercancel", this.#release);
    canvas.addEventListener("lostpointercapture", this.#release);
    canvas.addEventListener("wheel", this.#wheel, { passive: false });
    canvas.addEventListener("pointerleave", () => {
      picker.endHover();
    });
    canvas.addEventListener("contextmenu", (event) => {
      event.preventDefault();
    });
  }

  /** If the right button is down and is not the host's, its drag turns the head from now on. Gives whether so. */
  takeOff(): boolean {
    return (this.#airborne = this.#secondaryHeld);
  }

  /** Ends the present press with no further effect. Gives whether the host had claimed it. */
  abandon(): boolean {
    const claim = this.#claim;
    this.#reset();
    claim?.cancel?.();
    return claim !== undefined;
  }

  #reset(): void {
    this.#pointers.clear();
    this.#claim = undefined;
    this.#dragging = this.#secondaryHeld = this.#airborne = false;
    this.pilot.canvas.classList.remove("dragging");
  }

  #pointerOf(event: MouseEvent & { pointerType?: string }): Pointer {
    const { left, top } = this.pilot.canvas.getBoundingClientRect();
    const { clientX, clientY, pointerType = "mouse" } = event;
    return { x: clientX - left, y: clientY - top, pointerType, ...modifiersOf(event) };
  }

  /** In the units of `viewpoint.ts`. */
  #fromCentre({ x, y }: Place): Place {
    const { width, height } = this.pilot.canvas.getBoundingClientRect();
    return { x: (x - width / 2) / height, y: (y - height / 2) / height };
  }

  /** Asks at once, so that the answer is mostly there by the first move, which calls what this gives. */
  #reachFor({ x, y }: Place): () => Grip {
    const grip: Grip = {};
    if (this.pilot.navigation() === "none") return () => grip;
    const picked = this.pilot.picker.pointAt(x, y).catch(() => undefined);
    let asked = false;
    return () => {
      if (asked) return grip;
      asked = true;
      const late = new Promise<undefined>((resolve) => setTimeout(resolve, PATIENCE_MS));
      this.pilot.steering.waitFor(Promise.race([picked, late]).then((point) => (grip.point = point)));
      return grip;
    };
  }

  #offer(pointer: Pointer, button: number): void {
    let open = true;
    const claim = (drag: Drag) => {
      if (!open || this.#claim) return false;
      this.#claim = drag;
      return true;
    };
    this.pilot.tell("press", { ...pointer, button, claim });
    open = false;
  }

  readonly #press = (event: PointerEvent) => {
    // The middle button would start the browser's own scrolling.
    if (event.button === 1) event.preventDefault();
    const [pointer, [other]] = [this.#pointerOf(event), this.#pointers.values()];
    this.pilot.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, pointer);
    this.#wheeling = undefined;
    if (other) {
      const claim = this.#claim;
      this.#claim = undefined;
      this.#dragging = true;
      claim?.cancel?.();
    } else {
      this.#offer(pointer, event.button);
    }
    if (this.#claim) return;
    this.#secondaryHeld = event.button === 2;
    this.#grip = this.#reachFor(other ? midpoint(pointer, other) : pointer);
  };

  readonly #drag = (event: PointerEvent) => {
    const [from, to] = [this.#pointers.get(event.pointerId), this.#pointerOf(event)];
    if (!from && event.buttons === 0) this.pilot.picker.hover(to);
    if (!from || (!this.#dragging && distance(from, to) <= slopOf(to))) return;
    this.#dragging = true;
    this.#pointers.set(event.pointerId, to);
    this.pilot.picker.endHover();
    if (this.#claim) {
      this.#claim.move?.(to);
    } else if (this.pilot.navigation() !== "none") {
      this.pilot.canvas.classList.add("dragging");
      const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
      const sliding = event.buttons !== 1 || to.shiftKey || to.ctrlKey || to.metaKey;
      if (other) this.#pinch(from, to, other);
      else this.#steer(this.#fromCentre(from), this.#fromCentre(to), sliding);
    }
  };

  #steer(from: Place, to: Place, sliding: boolean): void {
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    if (this.#airborne || (!sliding && this.pilot.navigation() === "fly")) {
      this.pilot.move((camera) => lookAround(camera, dx * LOOK_SHARE, dy * LOOK_SHARE));
      return;
    }
    const grip = this.#grip();
    this.pilot.move((camera) => (sliding ? pan(focusOn(camera, grip.point), dx, dy) : orbit(camera, dx, dy, grip.point)));
  }

  #pinch(from: Place, to: Place, other: Place): void {
    const [before, after] = [this.#fromCentre(midpoint(from, other)), this.#fromCentre(midpoint(to, other))];
    const factor = distance(to, other) / distance(from, other);
    if (factor === 0 || !Number.isFinite(factor)) return;
    const grip = this.#grip();
    this.pilot.move((camera) =>
      zoom(pan(focusOn(camera, grip.point), after.x - before.x, after.y - before.y), factor, after.x, after.y),
    );
  }

  readonly #release = (event: PointerEvent) => {
    if (!this.#pointers.delete(event.pointerId) || this.#pointers.size > 0) return;
    const [pointer, claim, dragged] = [this.#pointerOf(event), this.#claim, this.#dragging];
    const lifted = event.type === "pointerup";
    this.#reset();
    if (lifted && dragged) claim?.end?.(pointer);
    else claim?.cancel?.();
    if (!lifted || dragged) return;
    if (claim?.click) claim.click(pointer);
    else if (event.button === 0) this.pilot.click(pointer);
  };

  readonly #wheel = (event: WheelEvent) => {
    if (this.pilot.navigation() === "none") return;
    event.preventDefault();
    if (event.deltaY === 0 || this.#claim) return;
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS);
    const amount = pixels * (event.ctrlKey ? ZOOM_PER_PINCH_PIXEL : ZOOM_PER_WHEEL_PIXEL);
    const factor = Math.exp(-Math.sign(amount) * Math.min(Math.abs(amount), LARGEST_WHEEL_ZOOM));
    const [at, time, last] = [this.#pointerOf(event), event.timeStamp, this.#wheeling];
    const goesOn = last && time - last.time < WHEEL_PAUSE_MS && distance(at, last.at) <= slopOf(at);
    const { grip } = (this.#wheeling = goesOn ? { ...last, time } : { at, time, grip: this.#reachFor(at)() });
    const { x, y } = this.#fromCentre(at);
    this.pilot.move((camera) => zoom(focusOn(camera, grip.point), factor, x, y));
  };
}
