// Selecting, and changing what the scene is made of.
import { Clipboard } from "../commands/clipboard.js";
import { type Nudge, nudgeSelection } from "../commands/move.js";
import * as structure from "../commands/structure.js";
import type { Feature, SceneAction } from "../frame/feature.js";
import type { IconName } from "../icons.js";
import type { OpenScene } from "../state/open-scene.js";

const hasSelection = ({ selection }: OpenScene) => selection.paths.length > 0;

/** Each reads the graph before it edits, so keys that come quickly must wait for one another. */
const inTurn = (command: (open: OpenScene) => Promise<void>) => (open: OpenScene) =>
  open.inTurn(() => command(open), "structure");

const EDIT = { menu: "Edit", edits: true, enabled: hasSelection } as const;
const CLIPBOARD = { ...EDIT, section: "Clipboard", contextual: true };
const STRUCTURE = { ...EDIT, section: "Structure", contextual: true };
const SELECTING = { ...EDIT, section: "Selecting", edits: false };

const take = (cut: boolean) => (open: OpenScene) => {
  open.part(Clipboard).take({ cut });
};

const paste = (asInstance: boolean) => ({
  enabled: (open: OpenScene) => open.part(Clipboard).paths.length > 0,
  run: inTurn((open) => open.part(Clipboard).paste({ asInstance })),
});

const CLIPBOARD_ACTIONS: SceneAction[] = [
  { id: "cut", label: "Cut", icon: "cut", keys: ["Mod+X"], ...CLIPBOARD, run: take(true) },
  { id: "copy", label: "Copy", icon: "copy", keys: ["Mod+C"], ...CLIPBOARD, run: take(false) },
  { id: "paste", label: "Paste inside", icon: "paste", keys: ["Mod+V"], ...CLIPBOARD, ...paste(false) },
  { id: "paste-instance", label: "Paste as an instance", keys: ["Mod+Shift+V"], ...CLIPBOARD, ...paste(true) },
];

const STRUCTURE_ACTIONS: SceneAction[] = [
  {
    id: "duplicate", label: "Duplicate", icon: "copy", keys: ["Mod+D"], ...STRUCTURE,
    run: inTurn(structure.duplicateSelection),
  },
  {
    id: "instance", label: "Instance", icon: "shared", keys: ["Mod+Shift+D"], ...STRUCTURE,
    run: inTurn(structure.instanceSelection),
  },
  {
    id: "unshare", label: "Unshare", ...STRUCTURE,
    enabled: ({ selection }) => selection.isShared,
    run: inTurn(structure.unshareSelection),
  },
  {
    id: "group", label: "Group", icon: "group", keys: ["Mod+G"], ...STRUCTURE,
    run: inTurn(structure.groupSelection),
  },
  {
    id: "ungroup", label: "Ungroup", icon: "ungroup", keys: ["Mod+Shift+G"], ...STRUCTURE,
    enabled: ({ selection }) => selection.paths.length === 1 && selection.current?.node.type === "group",
    run: inTurn(structure.ungroupSelection),
  },
  {
    id: "toggle-visible", label: "Hide or show for everyone", icon: "hidden", keys: ["Mod+Shift+H"], ...STRUCTURE,
    run: inTurn(structure.toggleVisible),
  },
  {
    id: "delete", label: "Delete selection", short: "Delete", icon: "trash", keys: ["Delete", "Backspace"], ...STRUCTURE,
    run: inTurn(structure.deleteSelection),
  },
];

const nudge = (way: Nudge, label: string, icon: IconName, arrow: string): SceneAction => ({
  id: `move-${way}`, label, icon, keys: [`Alt+Shift+Arrow${arrow}`], ...EDIT, section: "Order",
  run: inTurn((open) => nudgeSelection(open, way)),
});

const SELECTING_ACTIONS: SceneAction[] = [
  {
    id: "select-all", label: "Select all siblings", keys: ["Mod+A"], ...SELECTING,
    enabled: () => true,
    run: structure.selectAll,
  },
  {
    id: "select-parent", label: "Select parent", icon: "up", keys: ["U"], ...SELECTING, contextual: true,
    run: ({ selection }) => selection.set(selection.paths.map((path) => path.slice(0, -1))),
  },
  {
    id: "select-none", label: "Select nothing", keys: ["Escape"], ...SELECTING,
    run: ({ selection }) => selection.select(),
  },
];

export const editing: Feature = {
  sceneActions: [
    ...CLIPBOARD_ACTIONS,
    ...STRUCTURE_ACTIONS,
    nudge("up", "Move up", "raise", "Up"),
    nudge("down", "Move down", "lower", "Down"),
    nudge("in", "Move into the one above", "indent", "Right"),
    nudge("out", "Move out of its parent", "outdent", "Left"),
    ...SELECTING_ACTIONS,
  ],
};
