// The keyboard, while the canvas has the focus.
import { type KeyInput, middleOf, modifiersOf, NO_MODIFIERS } from "./events.js";
import { Flight } from "./flight.js";
import type { Gestures } from "./gestures.js";
import { type Pilot, wantsMotion } from "./pilot.js";
import type { Side } from "./steering.js";
import { scale } from "./vector.js";
import { orbit, pan, zoom } from "./viewpoint.js";

const STEP = 1 / 24;
const ZOOM = 1.25;
const HASTE = 4;

const ARROWS: Partial<Record<string, [number, number]>> = {
  ArrowLeft: [-STEP, 0],
  ArrowRight: [STEP, 0],
  ArrowUp: [0, -STEP],
  ArrowDown: [0, STEP],
};
const ZOOMS: Partial<Record<string, number>> = { "+": ZOOM, "=": ZOOM, "-": 1 / ZOOM };
const SIDES: Partial<Record<string, Side>> = { Numpad1: "front", Numpad3: "right", Numpad7: "top" };

/** By their places on the keyboard, whatever its language. */
const FLYING = ["KeyW", "KeyA", "KeyS", "KeyD", "KeyQ", "KeyE", ...Object.keys(ARROWS)];

export class Keys {
  /** The `key` of each `code` that is down. */
  readonly #held = new Map<string, string>();
  readonly #flying = new Set<string>();
  readonly #flight: Flight;

  constructor(
    private readonly pilot: Pilot,
    private readonly gestures: Gestures,
  ) {
    this.#flight = new Flight(pilot);
    pilot.canvas.addEventListener("keydown", this.#down);
    pilot.canvas.addEventListener("keyup", this.#up);
    pilot.canvas.addEventListener("blur", this.releaseAll);
  }

  /** Their `keyup` will go elsewhere, and whoever was told that they are down must hear of it. */
  readonly releaseAll = () => {
    for (const [code, key] of this.#held) this.#up({ code, key, repeat: false, ...NO_MODIFIERS });
  };

  #tell(event: Omit<KeyInput, "down">, down: boolean): boolean {
    const { key, code, repeat } = event;
    return this.pilot.tell("key", { down, key, code, repeat, ...modifiersOf(event) });
  }

  readonly #up = (event: Omit<KeyInput, "down">) => {
    if (this.#held.delete(event.code)) this.#tell(event, false);
    this.#flying.delete(event.code);
    this.#fly(event.shiftKey);
    // A Mac sends no `keyup` for what was released while Command was down.
    if (event.key === "Meta") this.releaseAll();
  };

  readonly #down = (event: KeyboardEvent) => {
    this.#held.set(event.code, event.key);
    if (!this.#tell(event, true)) {
      // The focus must always be able to leave.
      if (event.key !== "Tab") event.preventDefault();
    } else if (this.#escapes(event) || this.#flies(event)) {
      // The page may have shortcuts of its own on these keys.
      event.stopPropagation();
      event.preventDefault();
    } else if (event.key === "Enter") {
      this.pilot.click(middleOf(this.pilot.canvas, "keyboard", event));
      event.preventDefault();
    } else if (this.#navigates(event) && this.#steps(event)) {
      event.preventDefault();
    }
    this.#fly(event.shiftKey);
  };

  #navigates({ ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
    return !ctrlKey && !metaKey && !altKey && this.pilot.navigation() !== "none";
  }

  #escapes({ key }: KeyboardEvent): boolean {
    if (key !== "Escape") return false;
    if (this.gestures.abandon()) return true;
    if (this.pilot.navigation() !== "fly") return false;
    this.pilot.setNavigation("orbit");
    return true;
  }

  #flies(event: KeyboardEvent): boolean {
    if (!this.#navigates(event) || !FLYING.includes(event.code)) return false;
    if (this.gestures.takeOff() || this.pilot.navigation() === "fly") this.#flying.add(event.code);
    return this.#flying.has(event.code);
  }

  #fly(hastily: boolean): void {
    const axis = (more: string, less: string) => Number(this.#flying.has(more)) - Number(this.#flying.has(less));
    this.#flight.set({
      travel: scale([axis("KeyD", "KeyA"), axis("KeyE", "KeyQ"), axis("KeyW", "KeyS")], hastily ? HASTE : 1),
      turn: [axis("ArrowRight", "ArrowLeft"), axis("ArrowDown", "ArrowUp")],
    });
  }

  #steps({ key, code, shiftKey, repeat }: KeyboardEvent): boolean {
    const { pilot } = this;
    const [arrow, factor, side] = [ARROWS[key], ZOOMS[key], SIDES[code]];
    if (arrow) pilot.move((camera) => (shiftKey ? pan : orbit)(camera, ...arrow));
    else if (factor) pilot.move((camera) => zoom(camera, factor));
    else if (repeat) return false;
    else if (side) pilot.steering.look(side, wantsMotion());
    else if (code === "Numpad5") pilot.steering.toggleProjection();
    else if (code === "Backquote") pilot.setNavigation(pilot.navigation() === "fly" ? "orbit" : "fly");
    else if (key === "Home") pilot.goHome();
    else return false;
    return true;
  }
}
