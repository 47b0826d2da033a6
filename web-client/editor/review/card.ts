// Pieces of the cards that float over the picture.
import { html, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { icon, iconButton, type IconName } from "../icons.js";

function fold({ currentTarget }: Event): void {
  const button = currentTarget as HTMLElement;
  button.ariaExpanded = String(button.ariaExpanded === "false");
}

/** A card can be folded down to this, since it may cover most of a small view. */
export function cardHead(name: IconName, title: string, closeLabel: string, close: () => void): TemplateResult {
  return html`<div class="abreast">
    ${icon(name)}
    <h2>${title}</h2>
    <button type="button" class="quiet square card-fold" title="Fold or unfold" aria-label="Fold or unfold" aria-expanded="true" @click=${fold}>
      ${icon("chevron")}
    </button>
    ${iconButton("close", closeLabel, close)}
  </div>`;
}

export function switchRow(label: string, on: boolean, set: (on: boolean) => void): TemplateResult {
  const change = ({ target }: Event) => {
    set((target as HTMLInputElement).checked);
  };
  return html`<label class="abreast switch-row">
    ${label}<input type="checkbox" role="switch" .checked=${live(on)} @change=${change} />
  </label>`;
}
