// Undo and redo, and the list of this user's steps.
import { html, type TemplateResult } from "lit";
import { type Direction, takeSteps } from "../commands/undo.js";
import type { Feature, SceneAction } from "../frame/feature.js";
import { icon } from "../icons.js";
import type { Editor } from "../state/editor.js";
import { MOST_STEPS } from "../state/open-scene.js";
import { capitalized } from "../words.js";

function stepAction(direction: Direction, keys: string[]): SceneAction {
  return {
    id: direction, label: capitalized(direction), icon: direction, keys, repeats: true,
    menu: "Edit", section: "History", edits: true,
    subject: ({ steps }) => steps[direction][0]?.label,
    // A key can come before the list has caught up with the last edit.
    enabled: (open) => open.steps[direction].length > 0 || open.stepsAreStale,
    // After any command that is still reading what it is about to change.
    run: (open) => open.inTurn(() => takeSteps(open, direction), "structure"),
  };
}

/** The newest step is at the top. A click goes to the scene as it was after that step. */
function stepList({ open, editable, notices }: Editor): TemplateResult {
  const { undo = [], redo = [] } = open?.steps ?? {};
  if (undo.length + redo.length === 0) {
    const why = open?.readOnly
      ? "You can only view this scene."
      : "What you change is listed here. Click a step to go back to it.";
    return html`<p class="empty">${icon("history")}<strong>No steps yet</strong>${why}</p>`;
  }
  const row = (label: string | undefined, direction: Direction, count: number) => {
    const go = () => {
      if (editable) notices.attempt(`Could not ${direction}`, takeSteps(editable, direction, count));
    };
    return html`<li>
      <button type="button" class="quiet ${direction}" aria-current=${count === 0 && "step"} @click=${go}>
        ${icon(count === 0 ? "check" : direction)}<span>${label ?? "Edit"}</span>
      </button>
    </li>`;
  };
  return html`<ol class="step-list" aria-label="Your steps">
    ${[
      ...redo.map(({ label }, index) => row(label, "redo", index + 1)).reverse(),
      ...undo.map(({ label }, index) => row(label, "undo", index)),
      row(undo.length < MOST_STEPS ? "Before your first step" : "Earlier", "undo", undo.length),
    ]}
  </ol>`;
}

export const history: Feature = {
  sceneActions: [stepAction("undo", ["Mod+Z"]), stepAction("redo", ["Mod+Shift+Z", "Mod+Y"])],
  drawer: [{ id: "history", label: "History", icon: "history", render: stepList }],
};
