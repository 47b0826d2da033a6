// The tree's list. Only the rows that are in sight, and the cursor's, are in the page.
import { html, LitElement, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { setVisible } from "../commands/structure.js";
import { runAction } from "../frame/actions.js";
import { openContextMenu } from "../frame/menu.js";
import type { Editor } from "../state/editor.js";
import type { OpenScene } from "../state/open-scene.js";
import { pathKey } from "../state/paths.js";
import { pathOf, type Row } from "./outline.js";
import { rowId, treeRow } from "./row.js";
import { Tree } from "./tree.js";
import { TreeDrag } from "./tree-drag.js";
import { pressInTree } from "./tree-keys.js";

/** In CSS pixels. */
const ROW_HEIGHT = matchMedia("(pointer: coarse)").matches ? 38 : 26;
/** Rows beyond each edge, so that a gentle scroll finds them named already. */
const SPARE_ROWS = 12;

const isOn = ({ target }: Event, selector: string) => (target as Element).closest(selector) !== null;

export class SceneTree extends LitElement {
  /** Both are set before it is connected. */
  declare editor: Editor;
  declare open: OpenScene;

  readonly #redraw = () => {
    this.requestUpdate();
  };
  readonly #resizes = new ResizeObserver(this.#redraw);
  #stopListening: (() => void) | undefined;
  #drag: TreeDrag | undefined;
  #shown: Row[] = [];

  get #tree(): Tree {
    return this.open.part(Tree);
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.#stopListening = this.#tree.on("change", this.#redraw);
    this.#resizes.observe(this);
    this.#tree.seeking = true;
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#stopListening?.();
    this.#resizes.disconnect();
  }

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  get #list(): HTMLElement | null {
    return this.querySelector("[role=tree]");
  }

  protected override render(): TemplateResult {
    const { rows, cursor, found } = this.#tree;
    const cursorAt = this.#tree.indexOf(cursor);
    const scrolled = Math.min(Math.floor((this.#list?.scrollTop ?? 0) / ROW_HEIGHT), rows.length);
    const first = Math.max(scrolled - SPARE_ROWS, 0);
    const inSight = Array.from({ length: this.#page + 2 * SPARE_ROWS }, (_, offset) => first + offset);
    const positions = [...new Set([...inSight, cursorAt])].sort((a, b) => a - b);
    const shown = positions.flatMap((at) => (rows[at] ? [{ at, row: rows[at] }] : []));
    this.#shown = shown.map(({ row }) => row);
    const drop = this.#drag?.drop;
    return html`<div
      role="tree"
      class=${this.#drag?.active ? "dragging" : ""}
      tabindex="0"
      aria-label=${found ? "Nodes found" : "Nodes"}
      aria-multiselectable="true"
      aria-activedescendant=${cursorAt < 0 ? nothing : rowId(cursorAt)}
      ?hidden=${rows.length === 0}
      .style=${`--row: ${ROW_HEIGHT}px; --rows: ${rows.length}`}
      @scroll=${this.#redraw}
      @keydown=${this.#onKey}
      @pointerdown=${this.#onPress}
      @click=${this.#onClick}
      @dblclick=${this.#onDoubleClick}
      @contextmenu=${this.#onContextMenu}
    >
      ${repeat(
        shown,
        ({ row }) => pathKey(pathOf(row)),
        ({ at, row }) =>
          treeRow(this.open, row, { at, isCursor: at === cursorAt, drop: drop?.at === at ? drop.zone : undefined }),
      )}
    </div>`;
  }

  protected override updated(): void {
    const cursor = this.querySelector(".cursor");
    if (this.#tree.seeking && cursor) {
      this.#tree.seeking = false;
      cursor.scrollIntoView({ block: "nearest" });
    }
    void this.#tree.describe(this.#shown);
  }

  get #page(): number {
    return Math.floor(this.clientHeight / ROW_HEIGHT);
  }

  #rowOf({ target }: Event): Row | undefined {
    return this.#tree.rows[Number((target as Element).closest<HTMLElement>("[data-at]")?.dataset.at)];
  }

  readonly #onKey = (event: KeyboardEvent) => {
    if (!isOn(event, "input") && pressInTree(this.#tree, event, this.#page)) event.preventDefault();
  };

  /** A finger drags a row by its icon, and elsewhere scrolls the list. */
  readonly #onPress = (event: PointerEvent) => {
    const row = this.#rowOf(event);
    this.#drag = undefined;
    if (!row || row.above.length === 0 || event.button !== 0 || !this.editor.editable || this.#tree.found) return;
    if (isOn(event, "input") || (event.pointerType === "touch" && !isOn(event, ".grip"))) return;
    this.#drag = new TreeDrag(this.open, event.currentTarget as HTMLElement, ROW_HEIGHT, pathOf(row), event);
  };

  readonly #onClick = (event: MouseEvent) => {
    const row = this.#rowOf(event);
    if (!row || this.#drag?.dragged || isOn(event, "input")) return;
    const path = pathOf(row);
    const summary = this.#tree.summaryOf(path);
    if (isOn(event, ".fold") && summary?.childCount) {
      if (row.unfolded) this.#tree.fold(path);
      else void this.#tree.unfold(path);
    } else if (isOn(event, ".eye") && summary && !this.open.readOnly) {
      this.open.notices.attempt("Could not change it", setVisible(this.open, [summary], !summary.visible));
    } else {
      this.#tree.goTo(path, event.shiftKey ? "range" : event.ctrlKey || event.metaKey ? "toggle" : "alone");
    }
  };

  readonly #onDoubleClick = (event: MouseEvent) => {
    if (this.#rowOf(event) && !isOn(event, ".fold, .eye, input")) runAction(this.editor, "rename");
  };

  /** The keyboard's menu key lands on the list, and means the cursor's row. */
  readonly #onContextMenu = (event: MouseEvent) => {
    if (isOn(event, "input")) return;
    event.preventDefault();
    const row = this.#rowOf(event);
    if (row && !this.#tree.isSelected(pathOf(row))) this.#tree.goTo(pathOf(row), "alone");
    const box = row ? undefined : this.querySelector(".cursor")?.getBoundingClientRect();
    const at = box && event.button !== 2 ? { x: box.left + ROW_HEIGHT, y: box.bottom } : { x: event.clientX, y: event.clientY };
    // Which actions are enabled depends on what has been read of the selection.
    void this.open.selection.refresh().then(() => {
      openContextMenu(this.editor, at);
    });
  };
}

customElements.define("scene-tree", SceneTree);
