// The whole page, as a function of the editor's state.
import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { icon } from "../icons.js";
import { endedCard, tokenCard, waitingCard } from "../panels/cards.js";
import { noticeList } from "../panels/notice-list.js";
import type { Editor } from "../state/editor.js";
import type { Side } from "../state/layout.js";
import { capitalized } from "../words.js";
import { drawer } from "./drawer.js";
import { sceneSlot } from "./feature.js";
import { splitter } from "./splitter.js";
import { statusBar } from "./status-bar.js";
import { toolBar } from "./tool-bar.js";
import { topBar } from "./top-bar.js";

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

function sidePanel(editor: Editor, side: Side) {
  if (!editor.open || !editor.layout.shows[side]) return nothing;
  return html`<aside class="side ${side}" aria-label=${capitalized(side)}>
    <div class="side-body">${keyed(editor.open, sceneSlot(editor, side))}</div>
    ${splitter(editor.layout, side)}
  </aside>`;
}

export function page(editor: Editor): TemplateResult {
  const uncover = () => {
    editor.layout.uncover();
  };
  return html`${topBar(editor)} ${sidePanel(editor, "tree")}
    <main>
      ${editor.open ? toolBar(editor) : nothing}
      <div class="viewport ${editor.reachable ? "" : "offline"}" @pointerdown=${uncover}>
        ${keyed(editor.open, sceneSlot(editor, "viewport"))} ${overlay(editor)} ${noticeList(editor.notices)}
      </div>
      ${drawer(editor)}
    </main>
    ${sidePanel(editor, "inspector")} ${statusBar(editor)}`;
}
