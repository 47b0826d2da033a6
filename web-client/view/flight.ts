// Moves the camera for as long as keys or sticks are held.
import type { Vector3 } from "../sdk/index.js";
import type { Pilot } from "./pilot.js";
import { scale } from "./vector.js";
import { fly, lookAround } from "./viewpoint.js";

export interface Thrust {
  /** Right, up and forward. At 1, a second covers the distance to the camera's target. */
  travel: Vector3;
  /** Right and down, from -1 to 1. */
  turn: [number, number];
}

const HALF_TURNS_A_SECOND = 0.5;
/** A stall of the page must not fling the camera. */
const LONGEST_STEP_SECONDS = 0.1;

export class Flight {
  #thrust: Thrust | undefined;
  #since = 0;
  #request = 0;

  constructor(private readonly pilot: Pilot) {}

  /** Holds until the next call. */
  set(thrust?: Thrust): void {
    this.#advance();
    this.#thrust = thrust && [...thrust.travel, ...thrust.turn].some(Boolean) ? thrust : undefined;
    cancelAnimationFrame(this.#request);
    this.#goOn();
  }

  #goOn(): void {
    if (!this.#thrust) return;
    this.#request = requestAnimationFrame(() => {
      this.#advance();
      this.#goOn();
    });
  }

  #advance(): void {
    const now = performance.now();
    const seconds = Math.min((now - this.#since) / 1000, LONGEST_STEP_SECONDS);
    this.#since = now;
    if (!this.#thrust) return;
    const { travel, turn } = this.#thrust;
    const [dx, dy] = [turn[0] * seconds * HALF_TURNS_A_SECOND, turn[1] * seconds * HALF_TURNS_A_SECOND];
    this.pilot.move((camera) => fly(dx || dy ? lookAround(camera, dx, dy) : camera, scale(travel, seconds)));
  }
}
