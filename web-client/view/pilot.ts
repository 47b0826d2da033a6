// What the mouse, fingers, keys and gamepads act on.
import type { Pointer, Tell } from "./events.js";
import type { Picker } from "./picker.js";
import type { Move, Steering } from "./steering.js";

export const NAVIGATIONS = ["orbit", "fly", "none"] as const;
export type Navigation = (typeof NAVIGATIONS)[number];

export interface Pilot {
  readonly canvas: HTMLCanvasElement;
  readonly steering: Steering;
  readonly picker: Picker;
  readonly tell: Tell;
  navigation(): Navigation;
  setNavigation(navigation: Navigation): void;
  /** A move by the user, which does nothing while navigation is off. */
  move(move: Move): void;
  goHome(): void;
  click(pointer: Pointer): void;
}

export const wantsMotion = () => !matchMedia("(prefers-reduced-motion: reduce)").matches;
