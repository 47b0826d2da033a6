import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { icon, iconButton } from "../icons.js";
import type { Notice, Notices } from "../state/notices.js";
import { sentence } from "../words.js";

function item(notices: Notices, id: number, notice: Notice): TemplateResult {
  const { tone, title, details = [], share, action } = notice;
  const dismiss = () => {
    notices.dismiss(id);
  };
  const act = () => {
    dismiss();
    action?.run();
  };
  return html`<div class="notice ${tone}" role=${tone === "error" ? "alert" : "status"}>
    ${icon(tone)}
    <div>
      <strong>${title}</strong>
      ${details.map((detail) => html`<p>${sentence(detail)}</p>`)}
      ${tone === "progress" ? html`<progress aria-label=${title} value=${share ?? nothing}></progress>` : nothing}
      ${action ? html`<button type="button" class="link" @click=${act}>${action.label}</button>` : nothing}
    </div>
    ${tone === "progress" ? nothing : iconButton("close", "Dismiss", dismiss)}
  </div>`;
}

export function noticeList(notices: Notices): TemplateResult {
  return html`<div class="notices" aria-live="polite">
    ${repeat(notices.shown, ([id]) => id, ([id, notice]) => item(notices, id, notice))}
  </div>`;
}
