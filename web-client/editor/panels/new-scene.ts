// The dialog that makes a scene, empty or from a template.
import { html } from "lit";
import type { Options } from "../../sdk/index.js";
import type { Editor } from "../state/editor.js";
import { ask } from "./dialog.js";

type Template = NonNullable<Options<"scene.create">["template"]>;

const TEMPLATES: Record<Template, string> = {
  empty: "Nothing",
  studio: "A studio: camera, lights and floor",
  motorcycle: "The motorcycle example",
  robot: "The seated robot example",
};

export function freeName({ sceneNames }: Editor, stem: string): string {
  let name = stem;
  for (let number = 2; sceneNames.includes(name); number++) name = `${stem}-${number}`;
  return name;
}

export function askToCreate(editor: Editor): void {
  let suggested = "";
  const suggestName = ({ target }: Event) => {
    const { form, value } = target as HTMLSelectElement;
    const input = form?.querySelector("input");
    if (!input || (input.value !== "" && input.value !== suggested)) return;
    input.value = suggested = value === "empty" ? "" : freeName(editor, value);
  };
  ask({
    title: "New scene",
    body: html`<label>Name <input name="name" type="text" required autocomplete="off" /></label>
      <p class="note">Letters, digits, and _ . - after the first. No spaces.</p>
      <label>
        Start with
        <select name="template" @change=${suggestName}>
          ${Object.entries(TEMPLATES).map(([name, label]) => html`<option value=${name}>${label}</option>`)}
        </select>
      </label>
      <p class="note">Or see <a href="robot.html">the robot in two views at once</a>.</p>`,
    verb: "Create",
    run: (answers) =>
      editor.createScene((answers.get("name") as string).trim(), {
        template: answers.get("template") as Template,
      }),
  });
}
