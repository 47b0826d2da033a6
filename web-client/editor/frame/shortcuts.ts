// Runs the action that a key belongs to, unless what has the focus has a use for that key.
import type { Editor } from "../state/editor.js";
import { offers } from "./actions.js";
import { isPressed } from "./keys.js";

const TEXT_BOX = "textarea, input:not([type=checkbox], [type=radio], [type=range], [type=color])";
const TEXT_BOX_KEYS = ["Mod+A", "Mod+C", "Mod+V", "Mod+Shift+V", "Mod+X"];

const isWithin = ({ target }: Event, selector: string) => target instanceof Element && target.closest(selector) !== null;

function isTaken(event: KeyboardEvent): boolean {
  if (event.defaultPrevented || event.isComposing || isWithin(event, "dialog, [role=menu]")) return true;
  const isCommand = (event.ctrlKey || event.metaKey) && event.key.length === 1;
  if (!isCommand) {
    const presses = [" ", "Enter"].includes(event.key) && isWithin(event, "button, summary, a, input");
    const slides = /^(Arrow|Home|End|Page)/.test(event.key) && isWithin(event, "input");
    return presses || slides || isWithin(event, `${TEXT_BOX}, select`);
  }
  // Text that has not been applied has the browser's own undo.
  if (/^[zy]$/i.test(event.key)) return isWithin(event, "form, [data-typing] :is(textarea, [type=text])");
  if (isPressed("Mod+C", event) && getSelection()?.toString()) return true;
  return isWithin(event, TEXT_BOX) && TEXT_BOX_KEYS.some((keys) => isPressed(keys, event));
}

export function listenForShortcuts(editor: Editor): void {
  addEventListener("keydown", (event) => {
    if (isTaken(event)) return;
    // Of actions that share a key, the first that is enabled has it.
    const matches = offers(editor, ({ keys }) => keys?.some((one) => isPressed(one, event)));
    if (matches.length === 0) return;
    event.preventDefault();
    const offer = matches.find(({ enabled }) => enabled);
    if (!event.repeat || offer?.action.repeats) offer?.run();
  });
}
