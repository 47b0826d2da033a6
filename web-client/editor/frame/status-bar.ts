import { html, nothing, type TemplateResult } from "lit";
import type { ConnectionState } from "../../sdk/index.js";
import type { Editor } from "../state/editor.js";
import { counted } from "../words.js";
import { actionButton } from "./actions.js";
import { drawerPanels } from "./drawer.js";
import { slot } from "./feature.js";

const STATES: Record<ConnectionState, string> = {
  connecting: "Connecting…",
  connected: "Connected",
  reconnecting: "Reconnecting…",
  forbidden: "Token needed",
  closed: "Disconnected",
};

export function statusBar(editor: Editor): TemplateResult {
  const { state, unsaved } = editor.client;
  return html`<footer class="status-bar">
    <span class="connection ${state}" role="status">${STATES[state]}</span>
    ${unsaved > 0 ? html`<span class="unsaved">${counted(unsaved, "unsaved edit")}</span>` : nothing}
    ${slot(editor, "status")}
    <div class="group">${drawerPanels(editor).map(({ id }) => actionButton(editor, `show-${id}`, "quiet"))}</div>
  </footer>`;
}
