// Adds the nodes that are not ready-made shapes, each where it will have an effect.
import { type AddOp, type Fields, type NodeTypeName, viewpointOf } from "../../sdk/index.js";
import { length, subtract } from "../../view/vector.js";
import { selectNew } from "../review/visibility.js";
import type { OpenScene } from "../state/open-scene.js";
import { idAt } from "../state/paths.js";
import { labelOf } from "../words.js";

export const LIGHTS = ["directional", "point", "spot", "ambient"] as const;

/** These act on what follows them, so they go in front of the selection. */
export const STATE_TYPES = ["transform", "material", "fog", "light_off"];

/** Something to see and to start from, for the types that draw nothing without data. */
const TETRAHEDRON = [1, 1, 1, 1, -1, -1, -1, 1, -1, -1, -1, 1].map((part) => part / 2);
const STARTERS: Partial<Record<string, Fields>> = {
  mesh: { positions: TETRAHEDRON, indices: [0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2] },
  lines: { positions: TETRAHEDRON, strip: true, line_width: 2 },
  points: { positions: TETRAHEDRON, point_size: 6 },
  instances: { positions: [0, 0, 0, 2, 0, 0, 4, 0, 0] },
};

async function addAndSelect(open: OpenScene, op: AddOp, name: string, parent = ["root"]): Promise<void> {
  const fields = { name: labelOf(name), ...op.fields };
  const { ids } = await open.edit([{ ...op, parent: idAt(parent), fields }], { label: `Add ${labelOf(name).toLowerCase()}` });
  if (ids[0]) await selectNew(open, [[...parent, ids[0]]]);
}

/** It goes beside the selection, or with none under the root. */
export async function addNode(open: OpenScene, type: string): Promise<void> {
  const path = open.selection.paths.at(-1);
  const parent = path?.slice(0, -1) ?? ["root"];
  const { children } = await open.scene.node(parent);
  const beside = children.indexOf(path?.at(-1)?.split("[")[0] ?? "");
  const index = STATE_TYPES.includes(type) ? Math.max(beside, 0) : beside < 0 ? children.length : beside + 1;
  await addAndSelect(open, { op: "add", type: type as NodeTypeName, index, fields: STARTERS[type] }, type, parent);
}

/** Adds a node under the root that stands at the eye, and faces the same way. */
async function addAtEye(open: OpenScene, type: NodeTypeName, fields: Fields, name: string): Promise<void> {
  const [{ camera }, { world }] = await Promise.all([open.view.firstFrame(), open.scene.node("root")]);
  const pose = new DOMMatrix(camera.view_matrix).multiply(new DOMMatrix(world)).inverse();
  const degrees = (y: number, x: number) => (Math.atan2(y, x) * 180) / Math.PI;
  const level = Math.hypot(pose.m11, pose.m12);
  const euler =
    level > 1e-9
      ? [degrees(pose.m23, pose.m33), degrees(-pose.m13, level), degrees(pose.m12, pose.m11)]
      : [degrees(-pose.m32, pose.m22), degrees(-pose.m13, level), 0];
  const placed = { translation: [pose.m41, pose.m42, pose.m43], rotation: { euler }, ...fields };
  // First among its siblings, where no transform before it can reach it.
  await addAndSelect(open, { op: "add", type, index: 0, fields: placed }, name);
}

/** A camera that sees what the view does. */
export async function addCamera(open: OpenScene): Promise<void> {
  const { projection, fov, height } = (await open.view.firstFrame()).camera;
  await addAtEye(open, "camera", projection === "orthographic" ? { projection, height } : { fov }, "camera");
}

/** A light that is as strong as it needs to be for what the view is aimed at. */
export async function addLight(open: OpenScene, kind: (typeof LIGHTS)[number]): Promise<void> {
  const { position, target } = viewpointOf((await open.view.firstFrame()).camera);
  const atTarget = Number((length(subtract(target, position)) ** 2).toPrecision(2));
  const intensity = { directional: 1, point: atTarget, spot: atTarget, ambient: 0.3 }[kind];
  await addAtEye(open, "light", { kind, intensity }, `${kind}_light`);
}
