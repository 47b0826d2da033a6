// Dragging rows to another parent, or another place among their siblings.
import type { Path } from "../../sdk/index.js";
import { type Destination, moveTo } from "../commands/move.js";
import type { OpenScene } from "../state/open-scene.js";
import { isWithin, withoutEntries } from "../state/paths.js";
import { pathOf } from "./outline.js";
import { Tree } from "./tree.js";

export interface Drop extends Destination {
  /** The row under the pointer, and which part of it. */
  at: number;
  zone: "before" | "into" | "after";
}

/** In CSS pixels: how far a press must go to be a drag, and how near an edge scrolls the list. */
const SLOP = 5;
const EDGE = 28;
/** The share of a row, at its top and at its bottom, that means between rows. */
const BETWEEN = 0.28;
const UNFOLD_AFTER_MS = 700;

export class TreeDrag {
  /** Where letting go would put the rows. */
  drop: Drop | undefined;
  /** None until the pointer has gone far enough. */
  dragged: Path[] | undefined;

  readonly #tree: Tree;
  readonly #ended = new AbortController();
  #pointer: PointerEvent;
  #restingSince = 0;

  /** `list` is the element that scrolls, and `pressed` the row that `down` was on. */
  constructor(
    private readonly open: OpenScene,
    private readonly list: HTMLElement,
    private readonly rowHeight: number,
    private readonly pressed: Path,
    private readonly down: PointerEvent,
  ) {
    this.#tree = open.part(Tree);
    this.#pointer = down;
    const options = { signal: this.#ended.signal, capture: true };
    addEventListener("pointermove", this.#move, options);
    addEventListener("pointerup", this.#letGo, options);
    addEventListener("pointercancel", this.#end, options);
    addEventListener("keydown", this.#cancelByKey, options);
  }

  get active(): boolean {
    return this.dragged !== undefined && !this.#ended.signal.aborted;
  }

  readonly #move = (event: PointerEvent) => {
    if (event.pointerId !== this.down.pointerId) return;
    this.#pointer = event;
    if (this.dragged) this.#aim();
    else if (Math.hypot(event.clientX - this.down.clientX, event.clientY - this.down.clientY) > SLOP) this.#start();
  };

  #start(): void {
    // The pressed row leaves the page once the list has scrolled far enough.
    this.list.setPointerCapture(this.down.pointerId);
    this.dragged = this.#tree.isSelected(this.pressed) ? this.open.selection.outermost.map(withoutEntries) : [this.pressed];
    this.#tick();
  }

  readonly #tick = () => {
    if (!this.active) return;
    const { top, bottom } = this.list.getBoundingClientRect();
    const y = this.#pointer.clientY;
    this.list.scrollTop += (Math.max(y - bottom + EDGE, 0) - Math.max(top + EDGE - y, 0)) / 2;
    this.#aim();
    if (this.drop?.zone === "into" && performance.now() - this.#restingSince > UNFOLD_AFTER_MS) {
      this.#restingSince = Infinity;
      void this.#tree.unfold(this.drop.parent);
    }
    requestAnimationFrame(this.#tick);
  };

  #aim(): void {
    const drop = this.#dropUnderPointer();
    const allowed = drop && !this.dragged?.some((path) => isWithin(drop.parent, path)) ? drop : undefined;
    if (allowed?.at === this.drop?.at && allowed?.zone === this.drop?.zone) return;
    [this.drop, this.#restingSince] = [allowed, performance.now()];
    this.#tree.changed();
  }

  #dropUnderPointer(): Drop | undefined {
    const { rows } = this.#tree;
    const { clientX, clientY } = this.#pointer;
    const box = this.list.getBoundingClientRect();
    if (clientX < box.left || clientX > box.right) return undefined;
    const position = Math.max(clientY - box.top + this.list.scrollTop, 0) / this.rowHeight;
    const at = Math.floor(position);
    const [row, next] = [rows[at], rows[at + 1]];
    // Below the last row is the end of the root's children.
    if (!row || at === 0) return { at: 0, zone: "into", parent: ["root"], index: Infinity };
    if (position - at < BETWEEN) return { at, zone: "before", parent: row.above, index: row.index };
    if (position - at < 1 - BETWEEN) return { at, zone: "into", parent: pathOf(row), index: Infinity };
    if (next && next.above.length > row.above.length) return { at: at + 1, zone: "before", parent: next.above, index: 0 };
    return { at, zone: "after", parent: row.above, index: row.index + 1 };
  }

  readonly #letGo = () => {
    const { open, dragged, drop } = this;
    this.#end();
    if (dragged && drop) open.notices.attempt("Could not move it", moveTo(open, dragged, drop));
  };

  readonly #cancelByKey = (event: KeyboardEvent) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    this.#end();
  };

  readonly #end = () => {
    this.#ended.abort();
    this.drop = undefined;
    this.#tree.changed();
  };
}
