// The keys of a tree, as the ARIA Authoring Practices have them.
import { pathOf, type Row } from "./outline.js";
import type { Tree } from "./tree.js";

/** Right unfolds and then steps in; left folds and then steps out. */
function sideways(tree: Tree, row: Row, at: number, key: string): number | undefined {
  const path = pathOf(row);
  if (tree.found) return undefined;
  // One that has not been read yet may have some.
  const hasChildren = tree.summaryOf(path)?.childCount !== 0;
  if (key === "ArrowRight") {
    if (hasChildren && !row.unfolded) void tree.unfold(path);
    return hasChildren && row.unfolded ? at + 1 : undefined;
  }
  if (path.length === 1) return undefined;
  if (!row.unfolded || !hasChildren) return tree.indexOf(row.above);
  tree.fold(path);
  return undefined;
}

/** Says whether the key was one of the tree's. `page` is how many rows are in sight. */
export function pressInTree(tree: Tree, event: KeyboardEvent, page: number): boolean {
  const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
  const { rows } = tree;
  const at = Math.max(tree.indexOf(tree.cursor), 0);
  const row = rows[at];
  if (!row || altKey) return false;
  if (key === " " || key === "Enter") {
    tree.goTo(pathOf(row), key === " " ? "toggle" : "alone");
    return true;
  }
  const isSideways = key === "ArrowLeft" || key === "ArrowRight";
  const steps = { ArrowUp: at - 1, ArrowDown: at + 1, PageUp: at - page, PageDown: at + page, Home: 0, End: Infinity };
  const to = isSideways ? sideways(tree, row, at, key) : (steps as Partial<Record<string, number>>)[key];
  const next = to === undefined ? undefined : rows[Math.min(Math.max(to, 0), rows.length - 1)];
  if (next) tree.goTo(pathOf(next), shiftKey ? "range" : ctrlKey || metaKey ? "pass" : "alone");
  return isSideways || next !== undefined;
}
