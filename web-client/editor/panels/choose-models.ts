// The dialog for a folder or a zip that holds several models.
import { html } from "lit";
import { ask } from "./dialog.js";

/** The folders that all the names start with, and their last slash. */
function sharedFolder(names: string[]): string {
  const folders = (names[0] ?? "").split("/").slice(0, -1).map((folder) => `${folder}/`);
  while (!names.every((name) => name.startsWith(folders.join("")))) folders.pop();
  return folders.join("");
}

function selectAll({ target }: Event): void {
  for (const box of (target as HTMLButtonElement).form?.querySelectorAll("input") ?? []) box.checked = true;
}

/** Gives none if the user cancels. */
export function chooseModels(names: string[]): Promise<string[]> {
  const folder = sharedFolder(names);
  const row = (name: string, index: number) =>
    html`<label>
      <input type="checkbox" name="model" value=${name} ?checked=${index === 0} />${name.slice(folder.length)}
    </label>`;
  return new Promise((resolve) => {
    ask({
      title: "Which models?",
      body: html`<p class="note">There are ${names.length} in ${folder.slice(0, -1) || "these files"}.</p>
        <div class="choices">${names.map(row)}</div>
        <button type="button" class="link" @click=${selectAll}>Select all</button>`,
      verb: "Import",
      run: (answers) => {
        const chosen = answers.getAll("model") as string[];
        if (chosen.length === 0) return Promise.reject(new Error("Choose at least one."));
        resolve(chosen);
        return Promise.resolve();
      },
      closed: () => {
        resolve([]);
      },
    });
  });
}
