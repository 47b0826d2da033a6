// The tabs below the picture.
import { html, nothing } from "lit";
import { icon, iconButton } from "../icons.js";
import type { Editor } from "../state/editor.js";
import type { DrawerPanel } from "./feature.js";
import { stepBy } from "./menu.js";
import { splitter } from "./splitter.js";

export const drawerPanels = ({ features }: Editor): DrawerPanel[] => features.flatMap(({ drawer = [] }) => drawer);

export function drawer(editor: Editor) {
  const { layout } = editor;
  const panels = drawerPanels(editor);
  const shown = panels.find(({ id }) => id === layout.drawer);
  if (!shown) return nothing;
  const steer = (event: KeyboardEvent) => {
    const next = stepBy(event.key, ["ArrowLeft", "ArrowRight"], panels.indexOf(shown), panels.length);
    if (next === undefined) return;
    event.preventDefault();
    layout.showDrawer(panels[next]?.id);
    ((event.currentTarget as Element).children[next] as HTMLElement).focus();
  };
  const tab = (panel: DrawerPanel) =>
    html`<button
      type="button"
      class="quiet"
      role="tab"
      aria-selected=${panel === shown}
      tabindex=${panel === shown ? 0 : -1}
      @click=${() => {
        layout.showDrawer(panel.id);
      }}
    >
      ${icon(panel.icon)}${panel.label}
    </button>`;
  const close = () => {
    layout.showDrawer(undefined);
    // The button goes with the drawer, and would take the keyboard's place in the page with it.
    document.querySelector<HTMLElement>(`.status-bar [data-action="show-${shown.id}"]`)?.focus();
  };
  return html`<section class="drawer" aria-label="Drawer">
    ${splitter(layout, "drawer")}
    <div class="panel-head">
      <div role="tablist" aria-label="Drawer" @keydown=${steer}>${panels.map(tab)}</div>
      ${iconButton("close", "Close the drawer", close)}
    </div>
    <div class="drawer-body" role="tabpanel" aria-label=${shown.label}>${shown.render(editor)}</div>
  </section>`;
}
