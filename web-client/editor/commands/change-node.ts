// Edits of the selected nodes' fields.
import type { NodeDetails, Op } from "../../sdk/index.js";
import { inBatches } from "../latest.js";
import type { NodeType } from "../state/node-types.js";
import type { OpenScene } from "../state/open-scene.js";
import { isShared, type Selected } from "../state/selection.js";
import { labelOf } from "../words.js";
import { hasPlainImage, isPaintedOver, opsToPaintOver, opsToShowImage } from "./paint-over.js";

export interface Target {
  node: NodeDetails;
  type: NodeType;
}

/** Gives a field's new value from the one in force, for the node with that id. `null` unsets it. */
export type Change = (value: unknown, id: string) => unknown;

export function appearanceOf(node: NodeDetails): Partial<Record<string, unknown>> {
  return node.appearance ?? {};
}

/** Whether the node's descendants take this field from it. A light's `color` is its own. */
export function isAppearance(node: NodeDetails, type: NodeType, name: string): boolean {
  return type.fields.has("override") && name in appearanceOf(node);
}

/** The node's own value, or else the one that it inherits, or else the default. */
export function valueInForce({ node, type }: Target, name: string): unknown {
  const inherited = isAppearance(node, type, name) ? appearanceOf(node)[name] : undefined;
  return node.fields[name] ?? inherited ?? type.fields.get(name)?.default;
}

export function isGroup(node: NodeDetails, type: NodeType): boolean {
  return (node.children.length > 0 || node.content !== undefined) && !type.fields.has("shape_matrix");
}

/**
 * The parts of a group mostly have materials of their own, so painting it shows only with
 * `override`. That comes with the first such field, and goes with the last.
 */
function overrideFor(node: NodeDetails, type: NodeType, name: string, value: unknown) {
  if (!isGroup(node, type) || !isAppearance(node, type, name) || node.fields.override === false) return {};
  if (value !== null) return { override: true };
  const going = name === "color" && isPaintedOver(node) ? [name, "texture"] : [name];
  const others = Object.keys(node.fields).filter((other) => !going.includes(other));
  const needed = others.some((other) => other === "material" || isAppearance(node, type, other));
  return needed ? {} : { override: null };
}

/** A colour covers a plain image unless the user has asked to tint it, and a reset uncovers it. */
async function imageOpsFor(open: OpenScene, node: NodeDetails, color: unknown): Promise<Op[]> {
  if (color === null) return isPaintedOver(node) ? opsToShowImage(open.scene, node) : [];
  return hasPlainImage(node) && !open.tinted.has(node.id) ? opsToPaintOver(open.scene, node) : [];
}

async function opsToSet(open: OpenScene, { node, type }: Target, name: string, value: unknown): Promise<Op[]> {
  const fields = { [name]: value, ...overrideFor(node, type, name, value) };
  const set: Op = { op: "set", id: node.id, fields };
  if (name === "color" && isAppearance(node, type, name)) return [set, ...(await imageOpsFor(open, node, value))];
  // A first image should show as it is, and not through the colour that the node had.
  const isFirstImage = name === "texture" && value !== null && (!node.fields.texture || isPaintedOver(node));
  if (!isFirstImage) return [set];
  const uncovering = isPaintedOver(node) ? await opsToShowImage(open.scene, node) : [];
  return [...uncovering, { ...set, fields: { ...fields, color: null } }];
}

export async function setField(
  open: OpenScene,
  targets: Target[],
  name: string,
  change: Change,
  gesture?: string,
): Promise<void> {
  const ops = await inBatches(targets, (target) =>
    opsToSet(open, target, name, change(valueInForce(target, name), target.node.id)),
  );
  await open.edit(ops.flat(), { label: `Set ${labelOf(name).toLowerCase()}`, gesture });
}

export async function paintOverImage(open: OpenScene, node: NodeDetails): Promise<void> {
  open.tinted.delete(node.id);
  await open.edit(await opsToPaintOver(open.scene, node), { label: "Paint over the image" });
}

export async function tintImage(open: OpenScene, node: NodeDetails): Promise<void> {
  open.tinted.add(node.id);
  if (!isPaintedOver(node)) await open.selection.refresh();
  else await open.edit(await opsToShowImage(open.scene, node), { label: "Tint the image" });
}

export async function stopOverriding(open: OpenScene, { id }: NodeDetails): Promise<void> {
  await open.edit([{ op: "set", id, fields: { override: null } }], { label: "Stop overriding" });
}

export function isDrawnInSeveralPlaces({ node, ancestors }: Selected): boolean {
  const line = [...ancestors.map((place) => place.node), node];
  const isCopied = ancestors.some((place) => place.node.type === "instances");
  return isCopied || line.some((member, depth) => isShared(member, line[depth - 1]));
}
