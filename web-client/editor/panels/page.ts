// The whole page, as a function of the editor's state.
import { html, nothing, type TemplateResult } from "lit";
import { icon } from "../icons.js";
import { inspector } from "../inspector/inspector.js";
import type { Editor } from "../state/editor.js";
import { endedCard, tokenCard, waitingCard } from "./cards.js";
import { noticeList } from "./notice-list.js";
import { statusBar } from "./status-bar.js";
import { topBar } from "./top-bar.js";
import { viewport } from "./viewport.js";

function overlay(editor: Editor) {
  const { client, chosen } = editor;
  if (client.state === "forbidden") return tokenCard(editor);
  if (!chosen) return waitingCard(editor);
  if (client.state !== "connected") {
    const waiting = client.unsaved > 0 ? html`<small>Keep this page open, and your edits will be saved.</small>` : nothing;
    return html`<p class="banner">${icon("progress")}<span>The server is out of reach. Trying again… ${waiting}</span></p>`;
  }
  return chosen.ending ? endedCard(editor, chosen) : nothing;
}

export function page(editor: Editor): TemplateResult {
  return html`${topBar(editor)}
    <main class="viewport ${editor.reachable ? "" : "offline"}">
      ${editor.open ? viewport(editor, editor.open) : nothing} ${overlay(editor)}
      ${noticeList(editor.notices)}
    </main>
    ${inspector(editor)} ${statusBar(editor)}`;
}
