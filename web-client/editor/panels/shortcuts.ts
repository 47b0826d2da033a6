import { type Direction, takeStep } from "../commands/undo.js";
import { confirmDelete } from "../inspector/inspector.js";
import type { Editor } from "../state/editor.js";
import type { OpenScene } from "../state/open-scene.js";
import type { Selected } from "../state/selection.js";

type Shortcut = (open: OpenScene, selected: Selected) => void;

const remove: Shortcut = (open, selected) => {
  if (selected.path.length > 1 && !open.readOnly) confirmDelete(open, selected);
};

const SHORTCUTS: Partial<Record<string, Shortcut>> = {
  delete: remove,
  backspace: remove,
  escape: ({ selection }) => void selection.select(),
  u: ({ selection }, { path }) => {
    if (path.length > 1) void selection.select(path.slice(0, -1));
  },
  f: ({ view }, { path, node }) => {
    view.fit(node.bounds ? [path] : undefined);
  },
  home: ({ view }) => {
    view.resetCamera();
  },
};

const isWithin = ({ target }: Event, selector: string) => target instanceof Element && target.closest(selector);

function directionOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): Direction | undefined {
  if (!(ctrlKey || metaKey) || altKey) return undefined;
  if (key.toLowerCase() === "z") return shiftKey ? "redo" : "undo";
  return key.toLowerCase() === "y" && ctrlKey ? "redo" : undefined;
}

export function listenForShortcuts(editor: Editor): void {
  addEventListener("keydown", (event) => {
    const direction = directionOf(event);
    // Text that has not been applied has the browser's own undo.
    const typing = isWithin(event, "form, [data-typing] :is(textarea, [type=text])");
    if (!direction || typing || !editor.editable) return;
    event.preventDefault();
    takeStep(editor.editable, direction);
  });
  addEventListener("keydown", (event) => {
    const typing = isWithin(event, "input, textarea, select, dialog");
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    const open = editor.reachable;
    const shortcut = SHORTCUTS[event.key.toLowerCase()];
    if (typing || modified || event.repeat || !shortcut || !open?.selection.current) return;
    event.preventDefault();
    shortcut(open, open.selection.current);
  });
}
