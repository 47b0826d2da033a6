// Turns mouse, touch, wheel and key events into camera moves and clicks.
import type { Viewpoint } from "../sdk/index.js";
import { orbit, pan, zoom } from "./viewpoint.js";

export interface GestureTarget {
  move(change: (from: Viewpoint) => Viewpoint): void;
  /** In CSS pixels from the element's top left. It may miss by `radius`. */
  click(x: number, y: number, radius: number): void;
}

interface Point {
  x: number;
  y: number;
}

/** How far a press may wander, in CSS pixels, and still be a click; and how far that may miss. */
const CLICK_SLOP = { mouse: 4, touch: 10 };
const ZOOM_PER_WHEEL_PIXEL = 0.0015;
/** Browsers report a touchpad's pinch as small wheel steps with the control key held. */
const ZOOM_PER_PINCH_PIXEL = 0.01;
const LARGEST_WHEEL_ZOOM = 0.5;
const WHEEL_LINE_PIXELS = 33;
const KEY_STEP = 1 / 24;
const KEY_ZOOM = 1.25;

const ARROWS: Partial<Record<string, Point>> = {
  ArrowLeft: { x: -KEY_STEP, y: 0 },
  ArrowRight: { x: KEY_STEP, y: 0 },
  ArrowUp: { x: 0, y: -KEY_STEP },
  ArrowDown: { x: 0, y: KEY_STEP },
};
const ZOOM_KEYS: Partial<Record<string, number>> = {
  "+": KEY_ZOOM,
  "=": KEY_ZOOM,
  "-": 1 / KEY_ZOOM,
};

const slopOf = (event: PointerEvent) => (event.pointerType === "mouse" ? CLICK_SLOP.mouse : CLICK_SLOP.touch);
const distance = (a: Point, b: Point) => Math.hypot(a.x - b.x, a.y - b.y);
const midpoint = (a: Point, b: Point) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });

export class Gestures {
  /** Where each pressed pointer last moved the camera, in the units of `viewpoint.ts`. */
  readonly #pointers = new Map<number, Point>();
  #dragging = false;

  constructor(
    private readonly element: HTMLElement,
    private readonly target: GestureTarget,
  ) {
    element.addEventListener("pointerdown", this.#press);
    element.addEventListener("pointermove", this.#drag);
    element.addEventListener("pointerup", this.#release);
    element.addEventListener("pointercancel", this.#release);
    element.addEventListener("wheel", this.#wheel, { passive: false });
    element.addEventListener("keydown", this.#key);
    element.addEventListener("contextmenu", (event) => {
      event.preventDefault();
    });
  }

  #place(event: MouseEvent): Point {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return {
      x: (event.clientX - left - width / 2) / height,
      y: (event.clientY - top - height / 2) / height,
    };
  }

  #setDragging(dragging: boolean): void {
    this.#dragging = dragging;
    this.element.classList.toggle("dragging", dragging);
  }

  readonly #press = (event: PointerEvent) => {
    // The middle button would start the browser's own scrolling.
    if (event.button === 1) event.preventDefault();
    this.element.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, this.#place(event));
    this.#setDragging(this.#pointers.size > 1);
  };

  readonly #drag = (event: PointerEvent) => {
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const to = this.#place(event);
    if (!this.#dragging && distance(from, to) * this.element.clientHeight <= slopOf(event)) return;
    this.#setDragging(true);
    this.#pointers.set(event.pointerId, to);

    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      this.#pinch(from, to, other);
    } else {
      const sliding = event.buttons !== 1 || event.shiftKey || event.ctrlKey || event.metaKey;
      this.target.move((camera) => (sliding ? pan : orbit)(camera, to.x - from.x, to.y - from.y));
    }
  };

  #pinch(from: Point, to: Point, other: Point): void {
    const [before, after] = [midpoint(from, other), midpoint(to, other)];
    const factor = distance(to, other) / distance(from, other);
    if (factor === 0 || !Number.isFinite(factor)) return;
    this.target.move((camera) =>
      zoom(pan(camera, after.x - before.x, after.y - before.y), factor, after.x, after.y),
    );
  }

  readonly #release = (event: PointerEvent) => {
    if (!this.#pointers.delete(event.pointerId)) return;
    if (!this.#dragging && event.type === "pointerup" && event.button === 0) {
      const { left, top } = this.element.getBoundingClientRect();
      this.target.click(event.clientX - left, event.clientY - top, slopOf(event));
    }
    if (this.#pointers.size === 0) this.#setDragging(false);
  };

  readonly #wheel = (event: WheelEvent) => {
    event.preventDefault();
    const inPixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL;
    const pixels = event.deltaY * (inPixels ? 1 : WHEEL_LINE_PIXELS);
    const amount = pixels * (event.ctrlKey ? ZOOM_PER_PINCH_PIXEL : ZOOM_PER_WHEEL_PIXEL);
    const factor = Math.exp(-Math.sign(amount) * Math.min(Math.abs(amount), LARGEST_WHEEL_ZOOM));
    const { x, y } = this.#place(event);
    this.target.move((camera) => zoom(camera, factor, x, y));
  };

  readonly #key = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [arrow, factor] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
    if (arrow) {
      this.target.move((camera) => (event.shiftKey ? pan : orbit)(camera, arrow.x, arrow.y));
    } else if (factor) {
      this.target.move((camera) => zoom(camera, factor));
    } else if (event.key === "Enter") {
      this.target.click(this.element.clientWidth / 2, this.element.clientHeight / 2, CLICK_SLOP.mouse);
    } else {
      return;
    }
    event.preventDefault();
  };
}
