import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { type Direction, takeStep } from "../commands/undo.js";
import { icon, iconButton } from "../icons.js";
import type { Editor } from "../state/editor.js";
import { capitalized } from "../words.js";
import { ask } from "./dialog.js";
import { importChosenFiles } from "./drop.js";
import { askToExport } from "./export.js";
import { askToCreate } from "./new-scene.js";

function askToDelete(editor: Editor, name: string): void {
  ask({
    title: `Delete the scene “${name}”?`,
    body: html`<p>It goes for everyone, and cannot be brought back.</p>`,
    verb: "Delete",
    dangerous: true,
    run: () => editor.deleteScene(name),
  });
}

function sceneChooser(editor: Editor): TemplateResult {
  const chosen = editor.chosen?.scene.name;
  const { sceneNames, open } = editor;
  const names = !chosen || sceneNames.includes(chosen) ? sceneNames : [chosen, ...sceneNames];
  const list = () => editor.listScenes();
  const choose = ({ target }: Event) => {
    editor.openScene((target as HTMLSelectElement).value);
  };
  const create = () => {
    askToCreate(editor);
  };
  const remove =
    open &&
    (() => {
      askToDelete(editor, open.scene.name);
    });
  return html`<fieldset class="scenes" ?disabled=${editor.client.state !== "connected"}>
    <select aria-label="Scene" @change=${choose} @focus=${list} @pointerenter=${list}>
      ${names.map((name) => html`<option value=${name} .selected=${live(name === chosen)}>${name}</option>`)}
    </select>
    ${editor.isAdmin ? [iconButton("plus", "New scene", create), iconButton("trash", "Delete scene", remove)] : nothing}
  </fieldset>`;
}

export function chooseFiles(inputId: "choose-files" | "choose-folder"): () => void {
  return () => document.getElementById(inputId)?.click();
}

function stepButton({ editable }: Editor, direction: Direction): TemplateResult {
  const step = editable?.steps[direction][0];
  const run =
    step &&
    (() => {
      takeStep(editable, direction);
    });
  return iconButton(direction, capitalized(direction) + (step?.label ? ` “${step.label}”` : ""), run);
}

function importers(editor: Editor): TemplateResult {
  const chosen = ({ target }: Event) => {
    importChosenFiles(editor, target as HTMLInputElement);
  };
  return html`<input id="choose-files" type="file" multiple hidden @change=${chosen} />
    <input id="choose-folder" type="file" webkitdirectory hidden @change=${chosen} />
    ${iconButton("folder", "Import a folder", chooseFiles("choose-folder"))}
    <button type="button" class="primary" aria-label="Import files" @click=${chooseFiles("choose-files")}>
      ${icon("upload")}<span>Import</span>
    </button>`;
}

export function topBar(editor: Editor): TemplateResult {
  const { open, reachable } = editor;
  const save =
    open &&
    (() => {
      askToExport(open);
    });
  return html`<header class="top-bar">
    <h1><img src="icon.svg" alt="" /><span>Diorama</span></h1>
    ${sceneChooser(editor)}
    ${open?.readOnly
      ? html`<span class="badge">View only</span>`
      : html`<fieldset class="steps">${stepButton(editor, "undo")} ${stepButton(editor, "redo")}</fieldset>`}
    <fieldset class="files" ?disabled=${!reachable}>
      ${iconButton("download", "Export the scene", save)}
      ${open?.readOnly ? nothing : importers(editor)}
    </fieldset>
  </header>`;
}
