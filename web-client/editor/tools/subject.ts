// What a gizmo acts on, and the selected nodes as such.
import { type Fields, type Matrix, type NodeDetails, parseStep, type Vector3 } from "../../sdk/index.js";
import { add, length, normalize, scale, subtract } from "../../view/vector.js";
import type { OpenScene } from "../state/open-scene.js";
import { lastStep, pathKey } from "../state/paths.js";
import { nameOf, type Place } from "../state/selection.js";
import { counted, shortened } from "../words.js";
import { apply, type Basis, basisOf, IDENTITY, inverse, isFlat, matrixOf, originOf, perAxis, product } from "./basis.js";
import { fieldsAfter, matrixAfter } from "./change.js";
import type { Plan } from "./drag-edit.js";
import { countOf } from "./shapes.js";
import { skinnedShape } from "./skin.js";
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

/** In diagonals of the bounds. An origin at a corner is at 0.5. */
const FAR_FROM_MIDDLE = 0.6;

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

/** Whether its origin is clear of the sphere around its bounds. */
export function hasDistantOrigin(node: NodeDetails): boolean {
  const { bounds, world = [] } = node;
  return bounds ? length(subtract(originOf(world), middleOf([node]))) > length(subtract(...bounds)) * FAR_FROM_MIDDLE : false;
}

const entryOf = ({ path }: Place) => parseStep(lastStep(path)).entry;

/** An entry of an `instances` node that has only a position, and so can neither turn nor grow. */
const isBareEntry = (place: Place) => entryOf(place) !== undefined && countOf(place.node.fields.matrices) === 0;

/** Each node or entry once, by its last place, and none that another of them carries along. */
function leaders(places: Place[]): Place[] {
  const keyOf = (step: string) => step.replace(/#\d+/, "");
  const byKey = new Map(places.filter(hasPlace).filter(canMove).map((place) => [keyOf(lastStep(place.path)), place]));
  const isCarried = (place: Place) =>
    place.path.slice(0, -1).some((step) => byKey.has(keyOf(step)) || byKey.has(parseStep(step).id)) ||
    (entryOf(place) !== undefined && byKey.has(place.node.id));
  return [...byKey.values()].filter((place) => !isCarried(place));
}

function planForNode(node: NodeDetails): Plan {
  // A field that the drag has once written must be put back when it no longer differs.
  const originals: Fields = {};
  return (change) => {
    const changed = fieldsAfter(node, change);
    for (const name of Object.keys(changed)) originals[name] = node.fields[name] ?? null;
    return Object.keys(originals).length > 0 ? [{ op: "set", id: node.id, fields: { ...originals, ...changed } }] : [];
  };
}

function planForEntry(place: Place, entry: number): Plan {
  const { id, fields, world = [], parent_world: parent = [] } = place.node;
  const [field, size] = isBareEntry(place) ? ["positions", 3] : ["matrices", 16];
  const start = size * entry;
  // An asset may hold a million entries, so this one is worked out rather than fetched.
  const fromWorld = inverse(basisOf(parent));
  const worked = matrixOf(product(fromWorld, basisOf(world)), apply(fromWorld, subtract(originOf(world), originOf(parent))));
  const listed = Array.isArray(fields[field]) ? (fields[field] as number[]).slice(start, start + size) : undefined;
  const matrix = listed && size === 3 ? matrixOf(IDENTITY, listed as Vector3) : (listed ?? worked);
  return (change) => {
    const after = matrixAfter(parent, matrix, change);
    return [{ op: "splice", id, field, start, values: size === 3 ? originOf(after) : after }];
  };
}

function planFor(places: Place[]): Plan {
  const plans = places.map((place) => {
    const entry = entryOf(place);
    return entry === undefined ? planForNode(place.node) : planForEntry(place, entry);
  });
  return (change) => plans.flatMap((plan) => plan(change));
}

/** Why the selection has no gizmo, if that needs saying. */
export function obstacleTo(open: OpenScene): string | undefined {
  const { places } = open.selection;
  const isStuck = places.length === 1 && places.some(isBareEntry) && open.part(Toolbox).kind !== "move";
  if (isStuck) return "This entry has a position and no matrix, so it can only be moved";
  if (skinnedShape(open)) return "Its joints place it";
  if (places.length === 0 || leaders(places).length > 0) return undefined;
  return places.some(hasPlace) ? "A parent has a scale of 0, so this cannot follow the pointer" : "This has no place in the picture";
}

/** There is none until the selection has been read, since the gizmo would stand at the one before. */
export function selectedNodes(open: OpenScene): Subject | undefined {
  const { selection } = open;
  const { paths, places, current } = selection;
  const nodes = leaders(places).map(({ node }) => node);
  const last = nodes.at(-1);
  if (!last || pathKey(current?.path ?? []) !== pathKey(paths.at(-1) ?? [])) return undefined;
  if (obstacleTo(open)) return undefined;
  return {
    name: paths.length > 1 ? counted(paths.length, "node") : shortened(nameOf(last)),
    pivot: open.part(Toolbox).centred ? middleOf(nodes) : mean(nodes.map(({ world = [] }) => originOf(world))),
    axes: axesOf(last.world, last.parent_world),
    prepare: async () => planFor(leaders(await selection.readAll(paths))),
  };
}
