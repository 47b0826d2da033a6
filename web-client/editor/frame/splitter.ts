// The edge of a panel, which is dragged or moved with the arrow keys to resize it.
import { html, type TemplateResult } from "lit";
import { type Layout, type Panel, SIZES } from "../state/layout.js";

const KEY_STEP = 16;
/** Along which axis a panel grows, and whether towards larger coordinates. */
const GROWTH = { tree: ["clientX", 1], inspector: ["clientX", -1], drawer: ["clientY", -1] } as const;
const ARROWS: Partial<Record<string, number>> = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export function splitter(layout: Layout, panel: Panel): TemplateResult {
  const [axis, sign] = GROWTH[panel];
  const size = layout.sizes[panel];
  const grab = (down: PointerEvent) => {
    const edge = down.currentTarget as HTMLElement;
    down.preventDefault();
    edge.setPointerCapture(down.pointerId);
    edge.onpointermove = (move) => {
      layout.resize(panel, size + sign * (move[axis] - down[axis]));
    };
    edge.addEventListener("lostpointercapture", () => (edge.onpointermove = null), { once: true });
  };
  const press = (event: KeyboardEvent) => {
    const step = ARROWS[event.key];
    if (step === undefined) return;
    event.preventDefault();
    layout.resize(panel, size + sign * step * KEY_STEP);
  };
  return html`<div
    class="splitter"
    role="separator"
    tabindex="0"
    aria-label="Size of the ${panel}"
    aria-orientation=${axis === "clientX" ? "vertical" : "horizontal"}
    aria-valuemin=${SIZES[panel].least}
    aria-valuemax=${SIZES[panel].most}
    aria-valuenow=${size}
    @pointerdown=${grab}
    @keydown=${press}
  ></div>`;
}
