// The picture and the tools that lie over it.
import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import type { Bounds } from "../../sdk/index.js";
import { addShape, SHAPES } from "../commands/add-shape.js";
import { formatList } from "../commands/import-models.js";
import { icon, iconButton } from "../icons.js";
import type { Editor } from "../state/editor.js";
import type { OpenScene } from "../state/open-scene.js";
import { colorStyle, peopleList } from "./people-list.js";
import "./selection-outline.js";
import { chooseFiles } from "./top-bar.js";

function tools(editor: Editor, open: OpenScene): TemplateResult {
  const shapes = SHAPES.map((shape) =>
    iconButton(shape, `Add ${shape}`, () => {
      open.notices.attempt(`Could not add the ${shape}`, addShape(open, shape));
    }),
  );
  const fit = () => {
    open.view.fit();
  };
  const reset = () => {
    open.view.resetCamera();
  };
  const adders = html`<fieldset class="tools shapes" aria-label="Add a shape" ?disabled=${!editor.editable}>
    <span>Add</span>${shapes}
  </fieldset>`;
  return html`${open.readOnly ? nothing : adders}
    <fieldset class="tools cameras" aria-label="Camera" ?disabled=${!editor.reachable}>
      ${iconButton("fit", "Fit the scene", fit)} ${iconButton("home", "Reset the camera", reset)}
    </fieldset>`;
}

function emptyScene(open: OpenScene): TemplateResult {
  return html`<div class="card">
    ${icon("upload")}
    <h2>This scene is empty</h2>
    <p>Drop a model or its folder here (${formatList(open)}), or add a shape.</p>
    <button type="button" class="primary" @click=${chooseFiles("choose-files")}>Choose files</button>
  </div>`;
}

export function viewport(editor: Editor, open: OpenScene): TemplateResult {
  const selected = open.selection.current;
  const bounds = selected && selected.path.length > 1 ? selected.node.bounds : undefined;
  const outline = (bounds: Bounds | undefined, style = "") =>
    html`<selection-outline .view=${open.view} .bounds=${bounds ?? undefined} .style=${style}></selection-outline>`;
  const theirs = open.people.others.map((person) =>
    person.selected ? outline(person.selected.bounds, colorStyle(person)) : nothing,
  );
  return html`${open.view} ${keyed(open, html`${theirs} ${outline(bounds)}`)} ${tools(editor, open)} ${peopleList(open)}
    ${open.stats?.nodes === 1 && editor.editable ? emptyScene(open) : nothing}
    <div class="drop-hint" aria-hidden="true">${icon("upload")} Drop to import</div>`;
}
