// Where selected nodes stand among their parents' children, which structural edits have to name.
import { type NodeDetails, parseStep, type Path, randomKey } from "../../sdk/index.js";
import { inBatches } from "../latest.js";
import type { OpenScene } from "../state/open-scene.js";
import { idAt, lastStep, withoutEntries } from "../state/paths.js";
import { readSummary, type Summary } from "../state/summary.js";
import { counted } from "../words.js";

/** One place of a node under a parent. */
export interface Link extends Summary {
  path: Path;
  parent: NodeDetails;
  index: number;
  /** Which of the node's places under that parent, from 1. */
  place: number;
}

/**
 * The links at the ends of these paths, with siblings in their order. One that several of the paths
 * pass through comes once, and one that has gone not at all.
 */
export async function readLinks({ scene }: OpenScene, paths: Path[]): Promise<Link[]> {
  const families = new Map<string, Map<string, Path>>();
  for (const path of paths.map(withoutEntries)) {
    const id = idAt(path, -2);
    families.set(id, (families.get(id) ?? new Map<string, Path>()).set(lastStep(path), path));
  }
  const places = await inBatches([...families], async ([id, chosen]) => {
    const parent = await scene.node(id);
    return parent.children.flatMap((step, index) => {
      const path = chosen.get(step);
      return path ? [{ path, parent, index, place: parseStep(step).place }] : [];
    });
  });
  const links = await inBatches(places.flat(), async (place) => {
    const summary = await readSummary(scene, place.path);
    return summary ? [{ ...summary, ...place }] : [];
  });
  return links.flat();
}

export const selectedLinks = (open: OpenScene) => readLinks(open, open.selection.outermost);

/** For the label of a step. */
export const titleOf = (nodes: { title: string }[]) =>
  nodes.length === 1 ? (nodes[0]?.title ?? "") : counted(nodes.length, "node");

/** Later ops of the same edit can name a node only if the page chooses its id. */
export const newId = (type: string) => `${type}-${randomKey().replaceAll("-", "").slice(0, 8)}`;
