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
import { nameOf, type Selected } from "../state/selection.js";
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
      ? html`<p class="note">Click a part in the view to ${open.readOnly ? "inspect" : "change"} it.</p>`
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

function body(editor: Editor, open: OpenScene, selected: Selected): TemplateResult {
  const [type, common] = [editor.nodeTypes.get(selected.node.type), editor.nodeTypes.get("group")];
  const fields = type && common && fieldSections(open, selected, type, common);
  return html`${heading(editor, open, selected)} ${fields?.general} ${fields?.main} ${fields?.more}`;
}

function panel(open: OpenScene, editor: Editor) {
  const selected = open.selection.current;
  // Keyed, so that half-typed text and errors do not pass to the next node.
  return selected && keyed(pathKey(selected.path), body(editor, open, selected));
}

export const inspector: Feature = { sceneSlots: { inspector: panel } };
