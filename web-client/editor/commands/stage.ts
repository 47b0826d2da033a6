// A scene may offer imports a stage, in its root's `meta`: {"stage": {"position": [x, y, z], "size": s}}.
// Models come in every unit, and would else be lost inside the scenery or swallow it.
import { type BoundingBox, type Op, parseStep, type Scene, type Vector3 } from "../../sdk/index.js";
import { add, scale, subtract } from "../../view/vector.js";
import type { OpenScene } from "../state/open-scene.js";

interface Stage {
  /** The middle of its floor. */
  position: Vector3;
  size: number;
  /** The id of the model that was last put there. */
  occupant?: string;
}

function isStage(value: unknown): value is Stage {
  const { position, size } = (value ?? {}) as Partial<Record<string, unknown>>;
  const isPoint = Array.isArray(position) && position.length === 3 && position.every(Number.isFinite);
  return isPoint && typeof size === "number" && size > 0;
}

export function union(boxes: BoundingBox[]): BoundingBox {
  const corner = (end: 0 | 1, choose: typeof Math.min) =>
    ([0, 1, 2] as const).map((axis) => choose(...boxes.map((box) => box[end][axis]))) as Vector3;
  return [corner(0, Math.min), corner(1, Math.max)];
}

export async function lightsBelow(scene: Scene, ids: string[]): Promise<string[]> {
  const lights: string[] = [];
  for (const id of ids) {
    if (!(await scene.stats({ from: id })).types.light) continue;
    const { type, children } = await scene.node(id);
    const below = await lightsBelow(scene, children.map((step) => parseStep(step).id));
    lights.push(...(type === "light" ? [id] : []), ...below);
  }
  return lights;
}

export interface Staged {
  ids: string[];
  /** The models' own, which were switched off: they suit neither the new size nor the scenery. */
  lights: string[];
}

/**
 * Scales and moves the groups as one: onto the stage, or if that is taken, beside `scenery`, the
 * bounds of what was there before them. Gives what it changed, if anything.
 */
export async function putOnStage(
  open: OpenScene,
  ids: string[],
  scenery: BoundingBox | null,
): Promise<Staged | undefined> {
  const root = await open.scene.node("root");
  const meta = (root.fields.meta ?? {}) as Record<string, unknown>;
  const { stage } = meta;
  if (!isStage(stage) || !scenery) return undefined;

  const boxes: BoundingBox[] = [];
  for (const id of ids) {
    const { bounds } = await open.scene.node(id);
    if (bounds) boxes.push(bounds);
  }
  const [min, max] = union(boxes);
  const factor = Number((stage.size / Math.max(...subtract(max, min))).toPrecision(2));
  if (boxes.length === 0 || !Number.isFinite(factor)) return undefined;

  const up = root.fields.up === "z" ? 2 : 1;
  const foot = scale(add(min, max), 0.5);
  foot[up] = min[up];
  const taken = stage.occupant !== undefined && root.children.includes(stage.occupant);
  const [, y, z] = stage.position;
  const spot: Vector3 = taken ? [scenery[1][0] + 0.75 * stage.size, y, z] : stage.position;
  const fields = { scale: factor, translation: subtract(spot, scale(foot, factor)) };

  const ops = ids.map((id): Op => ({ op: "set", id, fields }));
  const lights = await lightsBelow(open.scene, ids);
  ops.push(...lights.map((id): Op => ({ op: "set", id, fields: { on: false } })));
  if (!taken) {
    const occupied = { ...meta, stage: { ...stage, occupant: ids[0] } };
    ops.push({ op: "set", id: "root", fields: { meta: occupied } });
  }
  await open.edit(ops, { label: "Put on the stage" });
  return { ids, lights };
}

export async function takeOffStage(open: OpenScene, { ids, lights }: Staged): Promise<void> {
  const ops = ids.map((id): Op => ({ op: "set", id, fields: { scale: null, translation: null } }));
  ops.push(...lights.map((id): Op => ({ op: "set", id, fields: { on: null } })));
  await open.edit(ops, { label: "Restore size and place" });
  open.view.fit(ids);
}
