// Reparenting and reordering.
import type { MoveOp, Path } from "../../sdk/index.js";
import { inBatches } from "../latest.js";
import type { OpenScene } from "../state/open-scene.js";
import { idAt, lastStep } from "../state/paths.js";
import { STATE_TYPES } from "./add-node.js";
import { type Link, readLinks, selectedLinks, titleOf } from "./links.js";

/** In front of the child that is now at `index`, or with a larger one at the end. */
export interface Destination {
  parent: Path;
  index: number;
}

export const moveOp = ({ id, parent: from, place }: Link, parent: string, index?: number): MoveOp => ({
  op: "move", id, from: from.id, place, parent, index,
});

/** Only a node with one place in the world can keep it. One that moves what follows it should not. */
export async function canKeepWorld({ scene }: OpenScene, { id, type }: Link): Promise<boolean> {
  return !STATE_TYPES.includes(type) && (await scene.node(id)).world !== undefined;
}

async function moveLinks(open: OpenScene, links: Link[], to: Destination): Promise<void> {
  const parent = await open.scene.node(idAt(to.parent));
  const staying = (link: Link) => link.parent.id === parent.id;
  const gap = Math.min(to.index, parent.children.length);
  const ahead = links.filter((link) => staying(link) && link.index < gap);
  const start = gap - ahead.length;
  if (links.every((link, order) => staying(link) && link.index === start + order)) return;

  const keeps = await inBatches(links, async (link) => !staying(link) && parent.world !== undefined && canKeepWorld(open, link));
  // Each goes to the end of those placed so far. One that comes from ahead of them shifts them up.
  let end = gap;
  const ops = links.map((link, order) => {
    if (!staying(link) || link.index >= gap) end++;
    return { ...moveOp(link, parent.id, end - 1), ...(keeps[order] && { keep_world: true }) };
  });
  await open.edit(ops, { label: `Move ${titleOf(links)}` });
  const { children } = await open.scene.node(parent.id);
  await open.selection.set(children.slice(start, start + links.length).map((step) => [...to.parent, step]));
}

/** A node that changes parent stays where it is in the world, unless it or the parent has several places there. */
export async function moveTo(open: OpenScene, paths: Path[], to: Destination): Promise<void> {
  await moveLinks(open, await readLinks(open, paths), to);
}

export type Nudge = "up" | "down" | "in" | "out";

async function destinationOf(open: OpenScene, links: Link[], nudge: Nudge): Promise<Destination | undefined> {
  const [first] = links;
  if (!first) return undefined;
  const parent = first.path.slice(0, -1);
  const last = links.findLast((link) => link.parent === first.parent) ?? first;
  if (nudge === "up") return { parent, index: Math.max(first.index - 1, 0) };
  if (nudge === "down") return { parent, index: last.index + 2 };
  if (nudge === "in") {
    const elder = first.parent.children[first.index - 1];
    return elder === undefined ? undefined : { parent: [...parent, elder], index: Infinity };
  }
  if (parent.length === 1) return undefined;
  const { children } = await open.scene.node(idAt(parent, -2));
  return { parent: parent.slice(0, -1), index: children.indexOf(lastStep(parent)) + 1 };
}

/** Moves the selection past a sibling, into the one before it, or out of its parent. */
export async function nudgeSelection(open: OpenScene, nudge: Nudge): Promise<void> {
  const links = await selectedLinks(open);
  const to = await destinationOf(open, links, nudge);
  if (to) await moveLinks(open, links, to);
}
