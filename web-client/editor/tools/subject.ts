// What a gizmo acts on, and the selected nodes as such.
import type { Fields, Matrix, NodeDetails, Op, Vector3 } from "../../sdk/index.js";
import { add, normalize, scale } from "../../view/vector.js";
import type { OpenScene } from "../state/open-scene.js";
import { idAt, pathKey } from "../state/paths.js";
import { nameOf, type Place } from "../state/selection.js";
import { counted, shortened } from "../words.js";
import { type Basis, basisOf, IDENTITY, isFlat, originOf, perAxis } from "./basis.js";
import { fieldsAfter } from "./change.js";
import type { Plan } from "./drag-edit.js";
import { Toolbox } from "./toolbox.js";

export interface Subject {
  /** For the history, after the verb. */
  name: string;
  pivot: Vector3;
  /** Its own, in the world and of unit length. A shear leaves them askew. */
  axes: Basis;
  /** Reads afresh whatever a drag will change. */
  prepare(): Promise<Plan>;
  /** Ends once the subject would be made with the result of a drag. */
  catchUp?(): Promise<void>;
}

const LONGEST_NAME = 40;

/** They have a transform like any node, but it shows nowhere unless they have children. */
const PLACELESS = ["material", "fog", "light_off", "animation"];

const hasPlace = ({ node }: Place) => !PLACELESS.includes(node.type) || Boolean(node.bounds);

/** Nothing that a node does below a parent of scale 0 could follow the pointer. */
const canMove = ({ node }: Place) => node.parent_world !== undefined && !isFlat(basisOf(node.parent_world));

export function axesOf(...choices: (Matrix | undefined)[]): Basis {
  const basis = choices.map((matrix) => basisOf(matrix ?? [])).find((one) => !isFlat(one)) ?? IDENTITY;
  return perAxis((axis) => normalize(basis[axis]));
}

const mean = (points: Vector3[]) => scale(points.reduce(add), 1 / points.length);

function middleOf(nodes: NodeDetails[]): Vector3 {
  const corners = nodes.flatMap(({ bounds, world = [] }) => bounds ?? [originOf(world)]);
  const end = (choose: typeof Math.min) => perAxis((axis) => choose(...corners.map((corner) => corner[axis])));
  return mean([end(Math.min), end(Math.max)]);
}

/** Each node once, by its last place, and none that another of them carries along. */
function leaders(places: Place[]): NodeDetails[] {
  const byId = new Map(places.filter(hasPlace).filter(canMove).map((place) => [place.node.id, place]));
  const isCarried = ({ path }: Place) => path.slice(0, -1).some((_, depth) => byId.has(idAt(path, depth)));
  return [...byId.values()].filter((place) => !isCarried(place)).map(({ node }) => node);
}

function planFor(nodes: NodeDetails[]): Plan {
  // A field that the drag has once written must be put back when it no longer differs.
  const drafts = nodes.map((node) => ({ node, originals: {} as Fields }));
  return (change) =>
    drafts.flatMap(({ node, originals }): Op[] => {
      const changed = fieldsAfter(node, change);
      for (const name of Object.keys(changed)) originals[name] = node.fields[name] ?? null;
      return Object.keys(originals).length > 0 ? [{ op: "set", id: node.id, fields: { ...originals, ...changed } }] : [];
    });
}

/** There is none until the selection has been read, since the gizmo would stand at the one before. */
export function selectedNodes(open: OpenScene): Subject | undefined {
  const { selection } = open;
  const { paths, places, current } = selection;
  const nodes = leaders(places);
  const last = nodes.at(-1);
  if (!last || pathKey(current?.path ?? []) !== pathKey(paths.at(-1) ?? [])) return undefined;
  return {
    name: paths.length > 1 ? counted(paths.length, "node") : shortened(nameOf(last), LONGEST_NAME),
    pivot: open.part(Toolbox).centred ? middleOf(nodes) : mean(nodes.map(({ world = [] }) => originOf(world))),
    axes: axesOf(last.world, last.parent_world),
    prepare: async () => planFor(leaders(await selection.readAll(paths))),
  };
}
