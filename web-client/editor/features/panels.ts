// The theme, and which panels are out.
import { actionButton } from "../frame/actions.js";
import { drawerPanels } from "../frame/drawer.js";
import type { Action, DrawerPanel, Feature } from "../frame/feature.js";
import type { Side } from "../state/layout.js";

const PANELS = { menu: "View", section: "Panels" } as const;

function sideToggle(side: Side, icon: "left" | "right", key: string): Action {
  return {
    id: `show-${side}`, label: `Show the ${side}`, icon, keys: [key], ...PANELS,
    checked: ({ layout }) => layout.shows[side],
    run: ({ layout }) => {
      layout.show(side, !layout.shows[side]);
    },
  };
}

function drawerToggle({ id, label, icon, keys }: DrawerPanel): Action {
  return {
    id: `show-${id}`, label, icon, keys, ...PANELS,
    checked: ({ layout }) => layout.drawer === id,
    run: async (editor) => {
      editor.layout.showDrawer(editor.layout.drawer === id ? undefined : id);
      await editor.drawn();
      // On a tablet it would bring up the keyboard.
      if (matchMedia("(pointer: fine)").matches) document.querySelector<HTMLElement>(".drawer textarea")?.focus();
    },
  };
}

const switchTheme = (dark: boolean): Action => ({
  id: "theme", label: `Use the ${dark ? "light" : "dark"} theme`, icon: dark ? "light" : "moon", ...PANELS,
  run: ({ layout }) => (layout.theme = dark ? "light" : "dark"),
});

export const panels: Feature = {
  slots: { top: (editor) => actionButton(editor, "theme") },
  actions: (editor) => [
    sideToggle("tree", "left", "["),
    sideToggle("inspector", "right", "]"),
    ...drawerPanels(editor).map(drawerToggle),
    switchTheme(editor.layout.theme === "dark"),
  ],
};
