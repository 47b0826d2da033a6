// The sheet of shortcuts, and the box that finds any action by its name.
import { html, nothing, render, type TemplateResult } from "lit";
import { actionButton, type Offer, offers } from "../frame/actions.js";
import { type Feature, MENUS } from "../frame/feature.js";
import { keyCaps } from "../frame/keys.js";
import { stepBy } from "../frame/menu.js";
import { icon, iconButton } from "../icons.js";
import { closeOnBackdrop, showDialog } from "../panels/dialog.js";
import type { Editor } from "../state/editor.js";

/** What a newcomer needs before all else. */
const FIRST_SECTION = "In the picture";

const caps = (keys: string | undefined) =>
  keys ? html`<span class="keys">${keyCaps(keys).map((cap) => html`<kbd>${cap}</kbd>`)}</span>` : nothing;

function helpSection(title: string, rows: [what: string, how: unknown][]) {
  if (rows.length === 0) return nothing;
  return html`<section>
    <h3>${title}</h3>
    <dl>${rows.map(([what, how]) => html`<div><dt>${what}</dt><dd>${how}</dd></div>`)}</dl>
  </section>`;
}

function showHelp(editor: Editor): void {
  const gestures = editor.features.flatMap((feature) => Object.entries(feature.gestures ?? {}));
  const byGesture = [...new Set([FIRST_SECTION, ...gestures.map(([title]) => title)])].map((title) =>
    helpSection(title, gestures.flatMap(([other, rows]) => (other === title ? rows : []))),
  );
  const byKey = [...MENUS, undefined].map((name) => {
    const listed = offers(editor, ({ menu, keys }) => menu === name && keys);
    return helpSection(name ?? "Tools", listed.map(({ action }) => [action.label, caps(action.keys?.[0])]));
  });
  showDialog("Shortcuts", "help", (dialog) => {
    const close = () => {
      dialog.close();
    };
    closeOnBackdrop(dialog);
    render(
      html`<div class="panel-head"><h2>Shortcuts</h2>${iconButton("close", "Close", close)}</div>
        <div class="sheet" tabindex="0" role="group" aria-label="All shortcuts"><div>${byGesture} ${byKey}</div></div>`,
      dialog,
    );
  });
}

/** Those whose label has every word, the shortest first, so that typing a whole label finds it. */
function matching(all: Offer[], query: string): Offer[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const found = all.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
  return words.length > 0 ? found.sort((a, b) => a.label.length - b.label.length) : found;
}

function fillPalette(dialog: HTMLDialogElement, all: Offer[]): void {
  let [found, active] = [all, 0];
  const choose = (offer: Offer | undefined) => {
    if (!offer) return;
    dialog.close();
    offer.run();
  };
  const type = ({ target }: Event) => {
    [found, active] = [matching(all, (target as HTMLInputElement).value), 0];
    draw();
  };
  const press = (event: KeyboardEvent) => {
    if (event.key === "Enter") choose(found[active]);
    else if (event.key.startsWith("Arrow")) {
      const next = stepBy(event.key, ["ArrowUp", "ArrowDown"], active, found.length);
      if (next === undefined) return;
      active = next;
      draw();
    } else return;
    event.preventDefault();
  };
  const option = (offer: Offer, index: number): TemplateResult =>
    html`<li role="option" id="offer-${index}" aria-selected=${index === active} @click=${() => { choose(offer); }}>
      ${icon(offer.action.icon ?? "blank")}<span>${offer.label}</span>${caps(offer.action.keys?.[0])}
    </li>`;
  const draw = () => {
    render(
      html`<div class="panel-head">
          ${icon("search")}
          <input
            type="text"
            role="combobox"
            aria-label="Find an action"
            aria-controls="offers"
            aria-expanded=${found.length > 0}
            aria-activedescendant=${found.length > 0 ? `offer-${active}` : nothing}
            placeholder="Find an action"
            autocomplete="off"
            @input=${type}
            @keydown=${press}
          />
        </div>
        <ul id="offers" role="listbox" aria-label="Actions" ?hidden=${found.length === 0}>${found.map(option)}</ul>
        ${found.length > 0 ? nothing : html`<p class="empty">Nothing of that name can be done just now.</p>`}`,
      dialog,
    );
    dialog.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  };
  closeOnBackdrop(dialog);
  draw();
}

function showPalette(editor: Editor): void {
  const all = offers(editor, ({ id }) => id !== "palette").filter(({ enabled }) => enabled);
  showDialog("Find an action", "palette", (dialog) => {
    fillPalette(dialog, all);
  });
}

export const help: Feature = {
  slots: { top: (editor) => actionButton(editor, "palette") },
  actions: [
    { id: "palette", label: "Find an action", icon: "search", keys: ["Mod+K"], menu: "Help", run: showPalette },
    { id: "help", label: "Shortcuts", icon: "keyboard", keys: ["?", "F1"], menu: "Help", run: showHelp },
  ],
};
