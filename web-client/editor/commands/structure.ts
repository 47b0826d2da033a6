// Edits of the graph around the selection. Each is one step, and selects what it makes.
import type { Op, Path } from "../../sdk/index.js";
import { inBatches } from "../latest.js";
import { selectNew } from "../review/visibility.js";
import type { OpenScene } from "../state/open-scene.js";
import { idAt, lastStep } from "../state/paths.js";
import type { Summary } from "../state/summary.js";
import { type Link, newId, readLinks, selectedLinks, titleOf } from "./links.js";
import { canKeepWorld, moveOp } from "./move.js";

const TRANSFORM_FIELDS = ["translation", "rotation", "scale", "matrix"];

const unlinkOp = ({ id, parent, place }: Link): Op => ({ op: "unlink", id, parent: parent.id, place });

/** A shared node loses only the places that are selected. */
export async function deleteSelection(open: OpenScene): Promise<void> {
  const links = await selectedLinks(open);
  const left = new Map(links.map(({ id, placeCount }) => [id, placeCount]));
  for (const { id } of links) left.set(id, (left.get(id) ?? 0) - 1);
  const ops = [
    ...links.filter(({ id }) => left.get(id)).map(unlinkOp),
    ...[...left].filter(([, places]) => places === 0).map(([id]): Op => ({ op: "remove", id, missing_ok: true })),
  ];
  if (ops.length === 0) return;
  await Promise.all([open.edit(ops, { label: `Delete ${titleOf(links)}` }), open.selection.select()]);
}

/** Makes one new node from each link, under the id that `opsFor` is given. */
type Maker = (link: Link, id: string, parent: string, index?: number) => Op[];

export const copyOf: Maker = ({ id, title }, as, parent, index) => [
  { op: "copy", id, as, parent, index },
  { op: "set", id: as, fields: { name: title.endsWith(" copy") ? title : `${title} copy` } },
];

/** The new place has a group of its own, so that it can be moved and painted alone. */
export const instanceOf: Maker = ({ id, title }, group, parent, index) => [
  { op: "add", type: "group", id: group, parent, index, fields: { name: `${title} instance` } },
  { op: "link", id, parent: group },
];

const ownCopyOf: Maker = (link, as, parent, index) => [{ op: "copy", id: link.id, as, parent, index }, unlinkOp(link)];

/** What is made goes into `into`, or else right after its original. */
export async function makeFrom(open: OpenScene, links: Link[], maker: Maker, verb: string, into?: Path): Promise<void> {
  if (links.length === 0) return;
  const made = links.map((link) => ({
    link,
    id: newId(maker === instanceOf ? "group" : link.type),
    parent: into ?? link.path.slice(0, -1),
  }));
  // From the last, so that no index is shifted by an earlier op.
  const ops = (into ? made : [...made].reverse()).flatMap(({ link, id, parent }) =>
    maker(link, id, idAt(parent), into ? undefined : link.index + 1),
  );
  await open.edit(ops, { label: `${verb} ${titleOf(links)}` });
  await selectNew(open, made.map(({ id, parent }) => [...parent, id]));
}

export const duplicateSelection = async (open: OpenScene) => makeFrom(open, await selectedLinks(open), copyOf, "Duplicate");

export const instanceSelection = async (open: OpenScene) => makeFrom(open, await selectedLinks(open), instanceOf, "Instance");

/** Gives each selected place of a shared node a copy of its own. */
export async function unshareSelection(open: OpenScene): Promise<void> {
  const shared = (await selectedLinks(open)).filter(({ placeCount }) => placeCount > 1);
  await makeFrom(open, shared, ownCopyOf, "Unshare");
}

/** The group stands where the first of them did, and nothing moves in the world. */
export async function groupSelection(open: OpenScene): Promise<void> {
  const links = await selectedLinks(open);
  const [first] = links;
  if (!first) return;
  const id = newId("group");
  const frames = await inBatches(links, async ({ path }) => String((await open.scene.node(path)).parent_world));
  const moves = await inBatches([...links.entries()], async ([order, link]) => {
    const keep = frames[order] !== frames[0] && first.parent.world !== undefined && (await canKeepWorld(open, link));
    return { ...moveOp(link, id), ...(keep && { keep_world: true }) };
  });
  const group: Op = { op: "add", type: "group", id, parent: first.parent.id, index: first.index, fields: { name: "Group" } };
  await open.edit([group, ...moves], { label: `Group ${titleOf(links)}` });
  await open.selection.select([...first.path.slice(0, -1), id]);
}

/** Puts a group's children in its place. They stay where they are in the world, or it is refused. */
export async function ungroupSelection(open: OpenScene): Promise<void> {
  const [group] = await selectedLinks(open);
  if (!group) return;
  if (group.placeCount > 1) throw new Error(`“${group.title}” stands in several places; unshare it first`);
  const { children, fields } = await open.scene.node(group.id);
  const parts = await readLinks(open, children.map((step) => [...group.path, step]));
  const keep_world = TRANSFORM_FIELDS.some((name) => name in fields);
  const moves = parts.map((part, order) => ({ ...moveOp(part, group.parent.id, group.index + order), keep_world }));
  await open.edit([...moves, { op: "remove", id: group.id }], { label: `Ungroup ${group.title}` });
  const freed = (await open.scene.node(group.parent.id)).children.slice(group.index, group.index + parts.length);
  await open.selection.set(freed.map((step) => [...group.path.slice(0, -1), step]));
}

export async function setVisible(open: OpenScene, nodes: Summary[], visible: boolean): Promise<void> {
  const ops = nodes.map(({ id }): Op => ({ op: "set", id, fields: { visible: visible ? null : false } }));
  await open.edit(ops, { label: `${visible ? "Show" : "Hide"} ${titleOf(nodes)}` });
}

/** Hides all of the selection, or shows it if it is all hidden. */
export async function toggleVisible(open: OpenScene): Promise<void> {
  const links = await readLinks(open, [...open.selection.paths]);
  await setVisible(open, links, !links.some(({ visible }) => visible));
}

/** Selects the siblings of the selection, or with none the root's children. */
export async function selectAll({ scene, selection }: OpenScene): Promise<void> {
  const last = selection.paths.at(-1);
  const parent = last?.slice(0, -1) ?? ["root"];
  const { children } = await scene.node(parent);
  const others = children.filter((step) => !last || step !== lastStep(last)).map((step) => [...parent, step]);
  await selection.set(last ? [...others, last] : others);
}
