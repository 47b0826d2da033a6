// The panel for the selected node, or for the scene when nothing is selected.
import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { parseStep, type Path } from "../../sdk/index.js";
import { isDrawnInSeveralPlaces } from "../commands/change-node.js";
import { actionButton } from "../frame/actions.js";
import type { Feature } from "../frame/feature.js";
import { openContextMenu } from "../frame/menu.js";
import { icon, typeIcon } from "../icons.js";
import type { Editor } from "../state/editor.js";
import type { OpenScene } from "../state/open-scene.js";
import { pathKey } from "../state/paths.js";
import { MOST_PLACES, nameOf, type Place, type Selected } from "../state/selection.js";
import { counted, listed } from "../words.js";
import { targetsOf } from "./fields.js";
import { fieldSections } from "./sections.js";

/** The button that was pressed goes with the old selection, so the keyboard starts from the title. */
async function stepTo(open: OpenScene, path: Path): Promise<void> {
  await open.selection.select(path);
  requestAnimationFrame(() => {
    if (document.activeElement === document.body) document.getElementById("selected-name")?.focus();
  });
}

/** Says so where the selection is one entry of many, or shows what cannot be edited here. */
function scopeNote(editor: Editor, open: OpenScene, { node, path }: Selected) {
  const step = path.at(-1) ?? node.id;
  const { entry } = parseStep(step);
  if (entry !== undefined) {
    const all = [...path.slice(0, -1), step.slice(0, step.indexOf("["))];
    return html`<p class="note callout">
      This is entry ${entry}. A change here shows in all of them.
      <button type="button" class="link" @click=${() => stepTo(open, all)}>Select all entries</button>
    </p>`;
  }
  if (node.content === undefined) return nothing;
  const { scene } = node.fields;
  if (typeof scene !== "string") return html`<p class="note callout">It shows a model file, as one piece.</p>`;
  const visit = () => {
    editor.openScene(scene);
  };
  return html`<p class="note callout">
    What it shows is edited in its own scene.
    <button type="button" class="link" @click=${visit}>Open ${scene}</button>
  </p>`;
}

function tools(editor: Editor): TemplateResult {
  const more = ({ currentTarget }: Event) => {
    openContextMenu(editor, currentTarget as HTMLElement);
  };
  return html`${["select-parent", "fit-selection", "delete"].map((id) => actionButton(editor, id))}
    <button type="button" class="quiet square" title="More" aria-label="More actions" aria-haspopup="menu" @click=${more}>
      ${icon("more")}
    </button>`;
}

function heading(editor: Editor, open: OpenScene, selected: Selected): TemplateResult {
  const { node, path, ancestors } = selected;
  const isRoot = path.length === 1;
  const crumbs = ancestors.map(
    (place) =>
      html`<button type="button" class="link" @click=${() => stepTo(open, place.path)}>
          ${nameOf(place.node)}</button
        >${icon("chevron")}`,
  );
  return html`<header>
    ${isRoot ? nothing : html`<nav aria-label="Path">${crumbs}</nav>`}
    <div class="title">
      ${typeIcon(node.type)}
      <h2 id="selected-name" tabindex="-1">${isRoot ? open.scene.name : nameOf(node)}</h2>
      ${isRoot ? nothing : tools(editor)}
    </div>
    ${isRoot
      ? html`<p class="note">Select a part, in the picture or the tree, to ${open.readOnly ? "inspect" : "change"} it.</p>`
      : html`<p class="note">${node.type} · <code>${path.join(" › ")}</code></p>`}
    ${isDrawnInSeveralPlaces(selected)
      ? html`<p class="note callout">
          This node is drawn in several places, and a change shows in all of them.
        </p>`
      : nothing}
    ${scopeNote(editor, open, selected)}
    ${node.warnings.map((warning) => html`<p class="note callout warning">${warning}</p>`)}
  </header>`;
}

function headingOfSeveral(editor: Editor, { selection }: OpenScene): TemplateResult {
  return html`<header>
    <div class="title">
      ${icon("copy")}
      <h2>${counted(selection.paths.length, "node")}</h2>
      ${tools(editor)}
    </div>
    <p class="note">${listed(selection.places.map(({ node }) => `“${nameOf(node)}”`), selection.paths.length)}</p>
  </header>`;
}

function panel(open: OpenScene, editor: Editor) {
  const { selection } = open;
  const { current, places, paths } = selection;
  if (!current) return nothing;
  const targetsAt = (places: Place[]) => targetsOf(editor, places.map(({ node }) => node));
  const readAll = paths.length > MOST_PLACES ? async () => targetsAt(await selection.readAll()) : undefined;
  const [header, subject] =
    places.length > 1
      ? [headingOfSeveral(editor, open), { open, editor, targets: targetsAt(places), readAll }]
      : [heading(editor, open, current), { open, editor, targets: targetsAt([current]), selected: current }];
  // Keyed, so that half-typed text and errors do not pass to the next node.
  const key = places.map(({ path }) => pathKey(path)).join("\n");
  return keyed(key, html`${header}<div class="sections">${fieldSections(subject)}</div>`);
}

export const inspector: Feature = {
  sceneSlots: { inspector: panel },
  gestures: {
    "In the inspector": [
      ["Change a number", "Drag its label, or ↑ ↓"],
      ["Faster; finer", "With Shift; with Alt"],
    ],
  },
};
