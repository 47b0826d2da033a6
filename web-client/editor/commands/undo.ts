// Undo and redo, and what to say when another's work is in the way.
import { isError } from "../../sdk/index.js";
import type { OpenScene } from "../state/open-scene.js";
import { nameOf } from "../state/selection.js";
import { listed, MOST_LISTED } from "../words.js";

export type Direction = "undo" | "redo";

async function explainConflict(open: OpenScene, direction: Direction, ids: string[]): Promise<void> {
  const { scene, notices } = open;
  const name = async (id: string, index: number) =>
    `“${index < MOST_LISTED ? await scene.node(id).then(nameOf, () => id) : id}”`;
  const [history, names] = await Promise.all([scene.history({ limit: 1 }), Promise.all(ids.map(name))]);
  const label = history[direction][0]?.label;
  const run = () => {
    notices.attempt("Could not skip the step", scene[direction]({ skip: true }));
  };
  open.conflictNotice = notices.show(
    {
      tone: "warning",
      title: `Cannot ${direction} ${label ? `“${label}”` : "that step"}`,
      details: [
        `Someone else has changed ${listed(names) || "the scene"} since, and their work would be lost.`,
        `Skipping leaves the scene as it is, and lets you ${direction} the next step.`,
      ],
      action: { label: "Skip this step", run },
    },
    open.conflictNotice,
  );
}

/** Stops early if there is no step left, or another's work is in the way. */
export async function takeSteps(open: OpenScene, direction: Direction, count = 1): Promise<void> {
  try {
    for (let taken = 0; taken < count; taken++) await open.scene[direction]();
  } catch (error) {
    if (isError(error, "conflict") && error.nodes) await explainConflict(open, direction, error.nodes);
    else if (!isError(error, "not_found")) throw error;
  }
}
