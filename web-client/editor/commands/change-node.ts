// Edits of the selected node.
import type { NodeDetails, Op } from "../../sdk/index.js";
import type { NodeType } from "../state/node-types.js";
import type { OpenScene } from "../state/open-scene.js";
import { nameOf, type Selected } from "../state/selection.js";

export function appearanceOf(node: NodeDetails): Partial<Record<string, unknown>> {
  return node.appearance ?? {};
}

/** Whether the node's descendants take this field from it. A light's `color` is its own. */
export function isAppearance(node: NodeDetails, type: NodeType, name: string): boolean {
  return type.fields.has("override") && name in appearanceOf(node);
}

/**
 * The parts of a group mostly have materials of their own, so painting it shows only with
 * `override`. That comes with the first such field, and goes with the last.
 */
function overrideFor(node: NodeDetails, type: NodeType, name: string, value: unknown) {
  const isGroup = node.children.length > 0 && !type.fields.has("shape_matrix");
  if (!isGroup || !isAppearance(node, type, name) || node.fields.override === false) return {};
  if (value !== null) return { override: true };
  const others = Object.keys(node.fields).filter((other) => other !== name);
  const needed = others.some((other) => other === "material" || isAppearance(node, type, other));
  return needed ? {} : { override: null };
}

/** `null` restores the default, or inheritance. */
export async function setField(
  open: OpenScene,
  { node, type, name }: { node: NodeDetails; type: NodeType; name: string },
  value: unknown,
  gesture?: string,
): Promise<void> {
  const fields = { [name]: value, ...overrideFor(node, type, name, value) };
  await open.edit([{ op: "set", id: node.id, fields }], { label: `Set ${name}`, gesture });
}

export async function stopOverriding(open: OpenScene, { id }: NodeDetails): Promise<void> {
  await open.edit([{ op: "set", id, fields: { override: null } }], { label: "Stop overriding" });
}

/** Whether the node itself stands in several places, rather than some ancestor of it. */
export function isShared({ node, ancestors }: Selected): boolean {
  const siblings = ancestors.at(-1)?.node.children ?? [];
  const places = siblings.filter((step) => step.split("#")[0] === node.id);
  return node.parents.length > 1 || places.length > 1;
}

/** A shared node loses only the place that is selected. */
export async function deleteSelected(open: OpenScene, selected: Selected): Promise<void> {
  const { node, path } = selected;
  const parent = selected.ancestors.at(-1)?.node;
  if (!parent) return;
  const place = Number(path.at(-1)?.split("#")[1] ?? 1);
  const op: Op = isShared(selected)
    ? { op: "unlink", id: node.id, parent: parent.id, place }
    : { op: "remove", id: node.id, missing_ok: true };
  await open.edit([op], { label: `Delete ${nameOf(node)}` });
}
