// What the element tells its host.
import type { Frame, Hit, Viewpoint } from "../sdk/index.js";
import type { Place } from "./frame-camera.js";

export type Modifiers = Pick<KeyboardEvent, "shiftKey" | "ctrlKey" | "metaKey" | "altKey">;

export interface Pointer extends Place, Modifiers {
  /** `mouse`, `pen` or `touch`; or `keyboard` or `gamepad`, which point at the middle. */
  pointerType: string;
}

/** What a host does with a press that it has claimed. Exactly one of `end` and `cancel` is called. */
export interface Drag {
  /** Not until the pointer has gone too far for a click. */
  move?(pointer: Pointer): void;
  end?(pointer: Pointer): void;
  /** After Escape or a second finger, or when the press turns out to be a click. */
  cancel?(): void;
  /** If this is given, a click comes here and is no `pick`. */
  click?(pointer: Pointer): void;
}

export interface Press extends Pointer {
  button: number;
  /** Takes the drag away from navigation. It gives false if another listener was first. */
  claim(drag: Drag): boolean;
}

export interface KeyInput extends Modifiers, Pick<KeyboardEvent, "key" | "code" | "repeat"> {
  down: boolean;
}

export interface GamepadInput {
  index: number;
  id: string;
  /** From -1 to 1, and 0 near the middle. */
  axes: number[];
  /** From 0 to 1. */
  buttons: number[];
}

/** Each is a CustomEvent with this `detail`. */
export interface ViewEvents {
  /** The user clicked: on a part, or on nothing. Cancel it to keep an anchor's link from being offered. */
  pick: Hit | null;
  /** What is under a pointer that is not pressed. */
  hover: Hit | null;
  /** A button or a first finger went down. */
  press: Press;
  /** Cancel either to keep it from moving the camera. */
  key: KeyInput;
  gamepad: GamepadInput;
  /** This frame is now on the canvas. */
  frame: Frame;
  /** The frame on the canvas has another camera than the one before it. */
  camera: Viewpoint;
  /** A change of camera or settings, a pick, a sound or a frame failed, and the view goes on. */
  problem: Error;
  /** The view could not open, or the server ended it. */
  close: Error;
}

/** `pick` and `hover` also say where the pointer was, and which keys were held. */
export type ViewEvent<Name extends keyof ViewEvents> = CustomEvent<ViewEvents[Name]> &
  (Name extends "pick" | "hover" ? Pointer : unknown);

/** Gives false if a listener cancelled the event. */
export type Tell = <Name extends keyof ViewEvents>(name: Name, detail: ViewEvents[Name], pointer?: Pointer) => boolean;

export const NO_MODIFIERS: Modifiers = { shiftKey: false, ctrlKey: false, metaKey: false, altKey: false };

export function modifiersOf({ shiftKey, ctrlKey, metaKey, altKey }: Modifiers): Modifiers {
  return { shiftKey, ctrlKey, metaKey, altKey };
}

export function middleOf({ clientWidth, clientHeight }: Element, pointerType: string, held = NO_MODIFIERS): Pointer {
  return { x: clientWidth / 2, y: clientHeight / 2, pointerType, ...modifiersOf(held) };
}
