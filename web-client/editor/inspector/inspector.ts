// The panel for the selected node, or for the scene when nothing is selected.
import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { Path } from "../../sdk/index.js";
import { deleteSelected, isDrawnInSeveralPlaces } from "../commands/change-node.js";
import { icon, iconButton, typeIcon } from "../icons.js";
import { ask } from "../panels/dialog.js";
import type { Editor } from "../state/editor.js";
import type { OpenScene } from "../state/open-scene.js";
import { nameOf, type Selected } from "../state/selection.js";
import { counted } from "../words.js";
import { fieldSections, section } from "./sections.js";

/** It asks before taking a whole subtree. */
export function confirmDelete(open: OpenScene, selected: Selected): void {
  const remove = () => deleteSelected(open, selected);
  if (selected.node.children.length === 0) {
    open.notices.attempt("Could not delete it", remove());
    return;
  }
  ask({
    title: `Delete “${nameOf(selected.node)}”?`,
    body: html`<p>Its parts go with it, for everyone in this scene.</p>`,
    verb: "Delete",
    dangerous: true,
    run: remove,
  });
}

/** The button that was pressed goes with the old selection, so the keyboard starts from the title. */
async function stepTo(open: OpenScene, path: Path): Promise<void> {
  await open.selection.select(path);
  requestAnimationFrame(() => {
    if (document.activeElement === document.body) document.getElementById("selected-name")?.focus();
  });
}

function heading(open: OpenScene, selected: Selected): TemplateResult {
  const { node, path, ancestors } = selected;
  const isRoot = path.length === 1;
  const zoom = () => {
    open.view.fit([path]);
  };
  const remove = () => {
    confirmDelete(open, selected);
  };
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
      ${isRoot
        ? nothing
        : [
            iconButton("up", "Select parent", () => stepTo(open, path.slice(0, -1))),
            iconButton("fit", "Zoom to selection", node.bounds ? zoom : undefined),
            iconButton("trash", "Delete selection", remove),
          ]}
    </div>
    ${isRoot
      ? html`<p class="note">Click a part in the view to change it.</p>`
      : html`<p class="note">${node.type} · <code>${path.join(" › ")}</code></p>`}
    ${isDrawnInSeveralPlaces(selected)
      ? html`<p class="note callout">
          This node is drawn in several places, and a change shows in all of them.
        </p>`
      : nothing}
    ${node.warnings.map((warning) => html`<p class="note callout warning">${warning}</p>`)}
  </header>`;
}

function contents(open: OpenScene, { node, path, children }: Selected) {
  const total = node.children.length;
  if (total === 0) return nothing;
  const items = children.map(
    (child) =>
      html`<li>
        <button type="button" class="quiet" @click=${() => stepTo(open, child.path)}>
          ${typeIcon(child.node.type)}<span>${nameOf(child.node)}</span>
          ${child.node.fields.visible === false
            ? html`<small>${icon("hidden")} hidden</small>`
            : nothing}
        </button>
      </li>`,
  );
  const more = html`<button type="button" class="link more" @click=${() => open.selection.showMoreChildren()}>
    Show more: ${counted(total - children.length, "other")}
  </button>`;
  const list = html`<ul class="contents">${items}</ul>${total > children.length ? more : nothing}`;
  return section(path.length === 1 ? "Contents" : "Parts", true, list, total);
}

function body(editor: Editor, open: OpenScene, selected: Selected): TemplateResult {
  const [type, common] = [editor.nodeTypes.get(selected.node.type), editor.nodeTypes.get("group")];
  const fields = type && common && fieldSections(open, selected, type, common);
  const parts = contents(open, selected);
  const isRoot = selected.path.length === 1;
  return html`${heading(open, selected)} ${fields?.general}
  ${isRoot ? [parts, fields?.main] : [fields?.main, parts]} ${fields?.more}`;
}

export function inspector(editor: Editor) {
  const { open } = editor;
  if (!open) return nothing;
  const selected = open.selection.current;
  // Keyed, so that half-typed text and errors do not pass to the next node.
  const key = JSON.stringify([open.scene.name, selected?.path]);
  return html`<aside class="inspector" aria-label="Inspector">
    <fieldset ?disabled=${!editor.editable}>
      ${selected ? keyed(key, body(editor, open, selected)) : nothing}
    </fieldset>
  </aside>`;
}
