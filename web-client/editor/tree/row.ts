// One row of the tree. The element around it handles the pointer and the keys.
import { html, nothing, type TemplateResult } from "lit";
import { classMap } from "lit/directives/class-map.js";
import { ref } from "lit/directives/ref.js";
import type { Path } from "../../sdk/index.js";
import { icon, typeIcon } from "../icons.js";
import { Visibility } from "../review/visibility.js";
import type { OpenScene } from "../state/open-scene.js";
import type { Summary } from "../state/summary.js";
import { pathOf, type Row } from "./outline.js";
import { Tree } from "./tree.js";

export interface RowState {
  /** Its position in the whole list. */
  at: number;
  isCursor: boolean;
  /** Where on it something is about to be dropped. */
  drop: string | undefined;
}

export const rowId = (at: number) => `tree-row-${at}`;

/** Whether it is out of the picture: hidden, below something hidden, or passed over by a switch. */
function isDimmed(tree: Tree, row: Row, path: Path): boolean {
  const which = tree.found ? undefined : tree.summaryOf(row.above)?.which;
  const passedOver = which !== undefined && which !== "all" && which !== row.index;
  return passedOver || path.some((_, depth) => tree.summaryOf(path.slice(0, depth + 1))?.visible === false);
}

function takeFocus(input: Element | undefined): void {
  // It is not in the page yet.
  queueMicrotask(() => {
    if (!(input instanceof HTMLInputElement)) return;
    input.focus();
    input.select();
  });
}

function nameBox(open: OpenScene, tree: Tree, { id, title }: Summary): TemplateResult {
  const finish = ({ target }: Event) => {
    const name = (target as HTMLInputElement).value.trim();
    tree.renaming = false;
    queueMicrotask(() => {
      tree.changed();
    });
    if (name === title) return;
    const renaming = open.edit([{ op: "set", id, fields: { name: name || null } }], { label: `Rename ${title}` });
    open.notices.attempt("Could not rename it", renaming);
  };
  const press = (event: KeyboardEvent) => {
    const input = event.target as HTMLInputElement;
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.stopPropagation();
    if (event.key === "Escape") input.value = title;
    input.closest<HTMLElement>("[role=tree]")?.focus();
  };
  return html`<span class="name" data-typing>
    <input type="text" aria-label="New name" value=${title} ${ref(takeFocus)} @keydown=${press} @blur=${finish} />
  </span>`;
}

function eye({ visible }: Summary): TemplateResult {
  // For the pointer alone: the keyboard has an action that does the same.
  return html`<span class="eye" aria-hidden="true" title=${visible ? "Hide for everyone" : "Show"}>
    ${icon(visible ? "visible" : "hidden")}
  </span>`;
}

export function treeRow(open: OpenScene, row: Row, { at, isCursor, drop }: RowState): TemplateResult {
  const tree = open.part(Tree);
  const path = pathOf(row);
  const summary = tree.summaryOf(path);
  const isRoot = path.length === 1;
  const title = isRoot ? open.scene.name : (summary?.title ?? "");
  const depth = tree.found ? 0 : row.above.length;
  const folds = !tree.found && !isRoot && Boolean(summary?.childCount);
  const shared = summary && summary.placeCount > 1 ? `Shared: it stands in ${summary.placeCount} places` : undefined;
  const parent = tree.found && row.above.length > 1 ? tree.summaryOf(row.above) : undefined;
  const hidden = summary?.visible === false;
  const words = [title || "Loading", parent && `in ${parent.title}`, shared && "shared", hidden && "hidden"];
  const dimmed = isDimmed(tree, row, path) || open.part(Visibility).hides(path);
  const classes = { row: true, cursor: isCursor, dimmed, hidden, loading: !summary };
  return html`<div
    id=${rowId(at)}
    class=${classMap(classes)}
    role="treeitem"
    data-at=${at}
    data-drop=${drop ?? nothing}
    aria-label=${words.filter(Boolean).join(", ")}
    aria-level=${depth + 1}
    aria-posinset=${row.index + 1}
    aria-setsize=${row.count}
    aria-selected=${tree.isSelected(path)}
    aria-expanded=${folds || isRoot ? row.unfolded : nothing}
    .style=${`--at: ${at}; --depth: ${Math.max(depth - 1, 0)}`}
  >
    ${isRoot || tree.found ? nothing : html`<span class="fold">${folds ? icon("chevron") : nothing}</span>`}
    <span class="grip">${summary ? typeIcon(summary.type) : icon("blank")}</span>
    ${isCursor && tree.renaming && summary ? nameBox(open, tree, summary) : html`<span class="name">${title}</span>`}
    ${parent ? html`<small class="parent">in ${parent.title}</small>` : nothing}
    ${shared ? html`<small class="shared" title=${shared} data-count=${summary?.placeCount}>${icon("shared")}</small>` : nothing}
    ${summary && !isRoot && (hidden || !open.readOnly) ? eye(summary) : nothing}
  </div>`;
}
