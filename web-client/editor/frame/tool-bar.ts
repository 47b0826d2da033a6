// The strip above the picture.
import { html, nothing, type TemplateResult } from "lit";
import { icon } from "../icons.js";
import type { Editor } from "../state/editor.js";
import { capitalized } from "../words.js";
import { actionButton, offerButton, offers } from "./actions.js";
import { sceneSlot, TOOL_GROUPS, type ToolGroup } from "./feature.js";
import { toggleMenu } from "./menu.js";

function addButton(editor: Editor) {
  const items = offers(editor, ({ menu }) => menu === "Add");
  if (items.length === 0) return nothing;
  const click = (event: Event) => {
    toggleMenu(event, { label: "Add", items });
  };
  return html`<div class="group">
    <button type="button" class="quiet add" aria-haspopup="menu" ?disabled=${!editor.editable} @click=${click}>
      ${icon("plus")}<span>Add</span>
    </button>
  </div>`;
}

function group(editor: Editor, name: ToolGroup) {
  const buttons = offers(editor, ({ toolbar }) => toolbar === name).map((offer) => offerButton(offer));
  const others = sceneSlot(editor, name);
  if (buttons.length === 0 && !others.some(Boolean)) return nothing;
  return html`<div class="group ${name}-group" role="group" aria-label=${capitalized(name)}>${buttons} ${others}</div>`;
}

export function toolBar(editor: Editor): TemplateResult {
  return html`<div class="tool-bar">
    ${actionButton(editor, "show-tree")}
    <div class="groups">${addButton(editor)} ${TOOL_GROUPS.map((name) => group(editor, name))}</div>
    ${actionButton(editor, "show-inspector")}
  </div>`;
}
