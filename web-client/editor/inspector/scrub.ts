// Changing a number without typing: by a drag, or with the arrow keys.
import type { FieldSchema } from "../state/node-types.js";

/** In CSS pixels: how far a press must go to be a drag. */
const SLOP = 3;

/** The lowest and the highest value that a control should offer. */
export function rangeOf(schema: FieldSchema, margin: number): [number, number] {
  return [
    schema.minimum ?? (schema.exclusiveMinimum ?? -Infinity) + margin,
    schema.maximum ?? (schema.exclusiveMaximum ?? Infinity) - margin,
  ];
}

/** What a pixel is worth: a hundredth of the field's order of magnitude, or of its narrow range's. */
export function stepOf(schema: FieldSchema, parts: number[]): number {
  if (schema["x-kind"] === "integer" || schema["x-kind"] === "rotation") return 1;
  const [least, most] = rangeOf(schema, 0);
  const size = most - least <= 360 ? most - least : Math.max(...parts.map(Math.abs)) || 1;
  return 10 ** (Math.floor(Math.log10(size)) - 2);
}

/** Shift makes steps ten times as large, and Alt a tenth. */
export const speedOf = ({ shiftKey, altKey }: MouseEvent | KeyboardEvent) => (shiftKey ? 10 : altKey ? 0.1 : 1);

/** `start` moved on by so many steps, and kept within the field's range. */
export function stepped(schema: FieldSchema, start: number, step: number, steps: number): string {
  const [least, most] = rangeOf(schema, step);
  const value = Math.min(Math.max(start + steps * step, least), most);
  if (schema["x-kind"] === "integer") return String(Math.round(value));
  return String(Number(value.toFixed(Math.min(Math.max(3 - Math.floor(Math.log10(step)), 0), 100))));
}

export interface Scrub {
  /** With the steps from where the drag began. */
  move(steps: number): void;
  /** Not called for a press that never became a drag. Escape ends it with `kept` false. */
  end(kept: boolean): void;
}

/** Follows the pointer sideways from a press on a handle. */
export function followDrag(down: PointerEvent, scrub: Scrub): void {
  const handle = down.target as HTMLElement;
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  let [x, steps, dragging] = [down.clientX, 0, false];
  const end = (kept: boolean) => {
    listening.abort();
    if (dragging) scrub.end(kept);
  };
  const move = (event: PointerEvent) => {
    dragging ||= Math.abs(event.clientX - x) > SLOP;
    if (!dragging) return;
    steps += Math.round(event.clientX - x) * speedOf(event);
    x += Math.round(event.clientX - x);
    scrub.move(steps);
  };
  const cancel = (event: Event) => {
    if (event instanceof KeyboardEvent && event.key !== "Escape") return;
    event.preventDefault();
    end(false);
  };
  handle.setPointerCapture(down.pointerId);
  addEventListener("pointermove", move, options);
  addEventListener("pointerup", end.bind(undefined, true), options);
  addEventListener("pointercancel", cancel, options);
  addEventListener("keydown", cancel, options);
}
