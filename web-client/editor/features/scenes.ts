// Choosing, making and deleting scenes.
import { html, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import type { Feature } from "../frame/feature.js";
import { ask } from "../panels/dialog.js";
import { askToCreate } from "../panels/new-scene.js";
import type { Editor } from "../state/editor.js";

function askToDelete(editor: Editor): void {
  const name = editor.open?.scene.name ?? "";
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
  const { sceneNames, client } = editor;
  const names = !chosen || sceneNames.includes(chosen) ? sceneNames : [chosen, ...sceneNames];
  const list = () => editor.listScenes();
  const choose = ({ target }: Event) => {
    editor.openScene((target as HTMLSelectElement).value);
  };
  return html`<select
    class="scenes"
    aria-label="Scene"
    ?disabled=${client.state !== "connected"}
    @change=${choose}
    @focus=${list}
    @pointerenter=${list}
  >
    ${names.map((name) => html`<option value=${name} .selected=${live(name === chosen)}>${name}</option>`)}
  </select>`;
}

const SCENES = { menu: "Scene", section: "Scenes", needs: "admin" } as const;

export const scenes: Feature = {
  slots: { title: sceneChooser },
  actions: [
    { id: "new-scene", label: "New scene", icon: "plus", ...SCENES, run: askToCreate },
    {
      id: "delete-scene", label: "Delete scene", icon: "trash", ...SCENES,
      enabled: ({ open }) => open !== undefined,
      run: askToDelete,
    },
  ],
};
