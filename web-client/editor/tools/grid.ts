// The ground grid, in a colour that stands out.
import { swatchOf } from "../inspector/controls.js";
import { storageKey } from "../state/address.js";
import type { OpenScene } from "../state/open-scene.js";
import { sets, watch } from "../state/watch.js";
import { formatColor } from "../words.js";

const KEY = storageKey("grid");
/** Both are far from a middle grey, which a floor often is, and which is the server's own choice. */
const ON_DARK = { color: "white", opacity: 0.45 };
const ON_LIGHT = { color: "black", opacity: 0.45 };

function isLight(color: string): boolean {
  const channel = (index: number) => parseInt(swatchOf(color).slice(1 + 2 * index, 3 + 2 * index), 16) / 255;
  return 0.3 * channel(0) + 0.6 * channel(1) + 0.1 * channel(2) > 0.6;
}

export class Grid {
  shown = localStorage.getItem(KEY) === "true";
  #lines = ON_DARK;

  constructor(private readonly open: OpenScene) {
    watch(open, (op) => op.op === "clear" || sets(op, ["background"]), async () => {
      const { visits } = await open.scene.traverse({ max_depth: 0, include: ["background"] });
      const { background } = visits[0] as { background?: Parameters<typeof formatColor>[0] };
      this.#lines = background !== undefined && isLight(formatColor(background)) ? ON_LIGHT : ON_DARK;
      this.show();
    });
  }

  toggle(): void {
    this.shown = !this.shown;
    localStorage.setItem(KEY, String(this.shown));
    this.open.show({ grid: this.shown && this.#lines });
  }

  show(): void {
    if (this.shown) this.open.show({ grid: this.#lines });
  }
}
