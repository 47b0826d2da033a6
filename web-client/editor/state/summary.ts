// The little that a list needs of a node. `node.get` would also bring its arrays and all its children.
import { isError, type Path, type Scene, type Visit, type Which } from "../../sdk/index.js";
import { nameOf } from "./selection.js";

export interface Summary {
  id: string;
  type: string;
  /** Its name, or else its type's. */
  title: string;
  visible: boolean;
  childCount: number;
  /** Above 1, it is shared. */
  placeCount: number;
  /** Of a switch. */
  which: Which | undefined;
}

export const SUMMED_UP_FIELDS = ["name", "visible", "which"];

const INCLUDE = [...SUMMED_UP_FIELDS, "type", "child_count", "place_count"];

type Included = Required<Visit> & Pick<Summary, "visible" | "which">;

/** Gives nothing for a place that has gone. */
export async function readSummary(scene: Scene, path: Path): Promise<Summary | undefined> {
  try {
    const { visits } = await scene.traverse({ from: path, max_depth: 0, include: INCLUDE });
    const { id, type, name, visible, which, child_count, place_count } = visits[0] as Included;
    // An inline also counts its content, which is another scene's.
    const childCount = type === "inline" ? (await scene.node(path)).children.length : child_count;
    return { id, type, title: nameOf({ type, fields: { name } }), visible, childCount, placeCount: place_count, which };
  } catch (error) {
    if (isError(error, "not_found")) return undefined;
    throw error;
  }
}
