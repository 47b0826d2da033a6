// Selecting, and changing what the scene is made of.
import { deleteSelection } from "../commands/structure.js";
import type { Feature } from "../frame/feature.js";
import type { OpenScene } from "../state/open-scene.js";

const hasSelection = ({ selection }: OpenScene) => selection.paths.length > 0;

const STRUCTURE = { menu: "Edit", section: "Structure", contextual: true, edits: true, enabled: hasSelection } as const;
const SELECTING = { menu: "Edit", section: "Selecting", enabled: hasSelection } as const;

export const editing: Feature = {
  sceneActions: [
    { id: "delete", label: "Delete selection", short: "Delete", icon: "trash", keys: ["Delete", "Backspace"], ...STRUCTURE, run: deleteSelection },
    {
      id: "select-parent", label: "Select parent", icon: "up", keys: ["U"], ...SELECTING, contextual: true,
      run: ({ selection }) => selection.set(selection.paths.map((path) => path.slice(0, -1))),
    },
    { id: "select-none", label: "Select nothing", keys: ["Escape"], ...SELECTING, run: ({ selection }) => selection.select() },
  ],
};
