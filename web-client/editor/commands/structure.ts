// Edits of the graph around the selection.
import { type Op, parseStep } from "../../sdk/index.js";
import type { OpenScene } from "../state/open-scene.js";
import { idAt, nameOf } from "../state/selection.js";
import { isShared } from "./change-node.js";

/** A shared node loses only the place that is selected. */
export async function deleteSelection(open: OpenScene): Promise<void> {
  const places = await open.selection.readAll(open.selection.outermost);
  const ops: Op[] = [];
  for (const { node, path } of places) {
    const parent = await open.scene.node(idAt(path, -2));
    const { place } = parseStep(path.at(-1) ?? node.id);
    ops.push(isShared(node, parent) ? { op: "unlink", id: node.id, parent: parent.id, place } : { op: "remove", id: node.id, missing_ok: true });
  }
  await open.edit(ops, { label: `Delete ${places.map(({ node }) => nameOf(node)).join(", ")}` });
}
