// What stands in the picture's place when there is no scene to show.
import { html, nothing, type TemplateResult } from "lit";
import { icon } from "../icons.js";
import { savedToken, saveToken } from "../state/address.js";
import type { Editor } from "../state/editor.js";
import type { OpenScene } from "../state/open-scene.js";

export function tokenCard({ client }: Editor): TemplateResult {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const token = (new FormData(event.target as HTMLFormElement).get("token") as string).trim();
    saveToken(token);
    client.authenticate(token);
  };
  return html`<form class="card" @submit=${submit}>
    <h2>This server needs a token</h2>
    <p>It is in the link that the server printed when it started, or was given with --token.</p>
    <label>Token <input name="token" type="password" required autofocus autocomplete="off" /></label>
    ${savedToken() ? html`<p class="note error" role="alert">The server refused that token. It may have expired, or been revoked.</p>` : nothing}
    ${client.unsaved > 0 ? html`<p>Your unsaved edits will be sent once it has one.</p>` : nothing}
    <button class="primary">Connect</button>
  </form>`;
}

export function waitingCard({ client }: Editor): TemplateResult {
  return html`<div class="card">
    ${icon("progress")}
    <h2>${client.problem ? "Waiting for the server" : "Connecting"}</h2>
    ${client.problem ? html`<p class="sentence">${client.problem.message}</p>` : nothing}
  </div>`;
}

export function endedCard(editor: Editor, { scene, ending }: OpenScene): TemplateResult {
  const create = () => {
    const creating = editor.createScene(scene.name, { exist_ok: true });
    editor.notices.attempt("Could not create the scene", creating);
  };
  const retry = () => {
    editor.openScene(scene.name);
  };
  return editor.missing
    ? html`<div class="card">
        ${icon("root")}
        <h2>There is no scene called <q>${scene.name}</q></h2>
        <p>It was deleted, or has not been made yet. You can choose another above.</p>
        ${editor.isAdmin ? html`<button type="button" class="primary" @click=${create}>Create it</button>` : nothing}
      </div>`
    : html`<div class="card">
        ${icon("error")}
        <h2>Cannot show <q>${scene.name}</q></h2>
        <p class="sentence">${ending?.message}</p>
        <button type="button" @click=${retry}>Try again</button>
      </div>`;
}
