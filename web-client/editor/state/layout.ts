// How this user likes the page: its theme, and its panels. The browser keeps it.
import { storageKey } from "./address.js";

export type Side = "tree" | "inspector";
export type Panel = Side | "drawer";
export type Theme = "light" | "dark";

/** In CSS pixels. */
export const SIZES = {
  tree: { least: 180, usual: 250, most: 520 },
  inspector: { least: 280, usual: 320, most: 560 },
  drawer: { least: 120, usual: 240, most: 640 },
};

const saved = (name: string) => localStorage.getItem(storageKey(name));

function sizeOf(panel: Panel, wanted = Number(saved(`${panel}-size`)) || SIZES[panel].usual): number {
  return Math.round(Math.min(Math.max(wanted, SIZES[panel].least), SIZES[panel].most));
}

export class Layout {
  readonly #systemIsLight = matchMedia("(prefers-color-scheme: light)");
  /** The tree then lies over the picture; layout.css has the same width. */
  readonly #narrow = matchMedia("(width < 1100px)");

  readonly sizes = { tree: sizeOf("tree"), inspector: sizeOf("inspector"), drawer: sizeOf("drawer") };
  readonly shows = { tree: !this.#narrow.matches, inspector: true };
  /** The id of the drawer's panel, while it is out. */
  drawer: string | undefined;

  constructor(private readonly changed: () => void) {
    this.#systemIsLight.addEventListener("change", this.#apply);
    this.#narrow.addEventListener("change", ({ matches }) => {
      this.show("tree", !matches);
    });
    this.#apply();
  }

  get theme(): Theme {
    const chosen = saved("theme");
    return chosen === "light" || chosen === "dark" ? chosen : this.#systemTheme;
  }

  /** Choosing the system's own goes back to following the system. */
  set theme(theme: Theme) {
    if (theme === this.#systemTheme) localStorage.removeItem(storageKey("theme"));
    else localStorage.setItem(storageKey("theme"), theme);
    this.#apply();
  }

  get #systemTheme(): Theme {
    return this.#systemIsLight.matches ? "light" : "dark";
  }

  show(side: Side, shown = true): void {
    this.shows[side] = shown;
    this.changed();
  }

  showDrawer(id: string | undefined): void {
    this.drawer = id;
    this.changed();
  }

  /** For when the user turns to the picture, which the tree may be covering. */
  uncover(): void {
    if (this.#narrow.matches && this.shows.tree) this.show("tree", false);
  }

  resize(panel: Panel, size: number): void {
    this.sizes[panel] = sizeOf(panel, size);
    localStorage.setItem(storageKey(`${panel}-size`), String(this.sizes[panel]));
    this.#apply();
  }

  readonly #apply = () => {
    const { dataset, style } = document.documentElement;
    dataset.theme = this.theme;
    for (const [panel, size] of Object.entries(this.sizes)) style.setProperty(`--${panel}-size`, `${size}px`);
    this.changed();
  };
}
