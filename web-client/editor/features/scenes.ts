// Choosing, making and deleting scenes.
import { html, type TemplateResult } from "lit";
import { showSceneList } from "../files/scene-list.js";
import { runAction } from "../frame/actions.js";
import type { Feature } from "../frame/feature.js";
import { icon } from "../icons.js";
import { ask } from "../panels/dialog.js";
import { askToCreate, freeName } from "../panels/new-scene.js";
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

async function askToCopy(editor: Editor): Promise<void> {
  const name = editor.open?.scene.name ?? "";
  await editor.listScenes();
  ask({
    title: `Duplicate “${name}”`,
    body: html`<label>Name <input name="name" type="text" required autocomplete="off" .value=${freeName(editor, name)} /></label>
      <p class="note">The copy starts with no history.</p>`,
    verb: "Duplicate",
    run: async (answers) => {
      const copy = await editor.client.scene(name).copy((answers.get("name") as string).trim());
      editor.openScene(copy.name);
      await editor.listScenes();
    },
  });
}

function sceneButton(editor: Editor): TemplateResult {
  const name = editor.chosen?.scene.name ?? "";
  const show = () => {
    runAction(editor, "open-scene");
  };
  return html`<button
    type="button"
    class="scenes"
    title="Open another scene"
    aria-label="Scene: ${name}"
    aria-haspopup="dialog"
    ?disabled=${editor.client.state !== "connected"}
    @click=${show}
  >
    <span>${name}</span>${icon("chevron")}
  </button>`;
}

const SCENES = { menu: "Scene", section: "Scenes", needs: "admin" } as const;
const hasScene = ({ open }: Editor) => open !== undefined;

export const scenes: Feature = {
  slots: { title: sceneButton },
  actions: [
    { id: "open-scene", label: "Open a scene", icon: "folder", keys: ["Mod+O"], ...SCENES, needs: "server", run: showSceneList },
    { id: "new-scene", label: "New scene", icon: "plus", ...SCENES, run: askToCreate },
    { id: "copy-scene", label: "Duplicate scene", icon: "copy", ...SCENES, enabled: hasScene, run: askToCopy },
    { id: "delete-scene", label: "Delete scene", icon: "trash", ...SCENES, enabled: hasScene, run: askToDelete },
  ],
};
