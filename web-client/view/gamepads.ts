// Gamepads, for the one view on the page that was used last.
import { type GamepadInput, middleOf } from "./events.js";
import { Flight } from "./flight.js";
import type { Pilot } from "./pilot.js";

/** A stick at rest is seldom at exactly 0. */
const DEAD_ZONE = 0.15;
/** In the standard mapping. */
const BUTTON = { pick: 0, home: 3, down: 6, up: 7 };

const steadied = (value: number) => (Math.abs(value) < DEAD_ZONE ? 0 : (value - Math.sign(value) * DEAD_ZONE) / (1 - DEAD_ZONE));

const atRest = (input: GamepadInput) => ({ ...input, axes: input.axes.map(() => 0), buttons: input.buttons.map(() => 0) });

function readPads(): Gamepad[] {
  try {
    return navigator.getGamepads().filter((pad) => pad !== null);
  } catch {
    // On plain http some browsers have no such function, and a Permissions-Policy may forbid it.
    return [];
  }
}

export class Gamepads {
  readonly #pads = new Map<number, { input: GamepadInput; flight: Flight }>();
  #request = 0;

  /** It listens until `signal` aborts, and acts while `inUse` is true. */
  constructor(
    private readonly pilot: Pilot,
    private readonly inUse: () => boolean,
    private readonly signal: AbortSignal,
  ) {
    addEventListener("gamepadconnected", this.#poll, { signal });
    signal.addEventListener("abort", this.#poll);
    this.#poll();
  }

  /** There are no events for sticks and buttons. It costs nothing while no pad is connected. */
  readonly #poll = () => {
    const connected = this.signal.aborted ? [] : readPads();
    const pads = this.inUse() ? connected : [];
    for (const [index, { input }] of this.#pads) {
      if (!pads.some((pad) => pad.index === index)) this.#take(atRest(input), true);
    }
    for (const { index, id, axes, buttons, mapping } of pads) {
      this.#take({ index, id, axes: axes.map(steadied), buttons: buttons.map(({ value }) => value) }, mapping === "standard");
    }
    cancelAnimationFrame(this.#request);
    if (connected.length > 0) this.#request = requestAnimationFrame(this.#poll);
  };

  /** A wheel or a joystick is passed on but does not steer, since its axes may rest anywhere. */
  #take(input: GamepadInput, isStandard: boolean): void {
    const { pilot } = this;
    const { input: before, flight } = this.#pads.get(input.index) ?? { input: atRest(input), flight: new Flight(pilot) };
    this.#pads.set(input.index, { input, flight });
    if (JSON.stringify(input) === JSON.stringify(before)) return;
    if (!pilot.tell("gamepad", input) || !isStandard) {
      flight.set();
      return;
    }
    const [right = 0, back = 0, turnRight = 0, turnDown = 0] = input.axes;
    const held = (button: number) => input.buttons[button] ?? 0;
    const pressed = (button: number) => held(button) > 0 && !before.buttons[button];
    flight.set({ travel: [right, held(BUTTON.up) - held(BUTTON.down), -back], turn: [turnRight, turnDown] });
    if (pressed(BUTTON.pick)) pilot.click(middleOf(pilot.canvas, "gamepad"));
    if (pressed(BUTTON.home) && pilot.navigation() !== "none") pilot.goHome();
  }
}
