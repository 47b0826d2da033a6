// One section plane, in this user's views.
import type { BoundingBox, Vector3 } from "../../sdk/index.js";
import { add, dot, length, normalize, scale, subtract } from "../../view/vector.js";
import { union } from "../commands/stage.js";
import type { OpenScene } from "../state/open-scene.js";

export const AXES = { X: [1, 0, 0], Y: [0, 1, 0], Z: [0, 0, 1] } satisfies Record<string, Vector3>;

export interface Cut {
  /** Of unit length. */
  normal: Vector3;
  /** The plane is where a point's dot product with the normal is this. */
  offset: number;
  /** What lies further along the normal goes, unless it is flipped. */
  flipped: boolean;
  capped: boolean;
}

export type Plane = [number, number, number, number];

const UNIT_BOX: BoundingBox = [[-1, -1, -1], [1, 1, 1]];

export function planeOf({ normal, offset, flipped }: Cut): Plane {
  const sign = flipped ? 1 : -1;
  return [...scale(normal, sign), -sign * offset];
}

export function cutOf([a, b, c, d]: Plane, capped: boolean): Cut {
  const size = length([a, b, c]);
  const flipped = Object.values(AXES).some((axis) => dot(axis, [a, b, c]) === size);
  const sign = flipped ? 1 : -1;
  return { normal: scale([a, b, c], sign / size), offset: (-sign * d) / size, flipped, capped };
}

export class Section {
  cut: Cut | undefined;
  /** The bounds of what was selected when the cut began. */
  #focus: BoundingBox | undefined;

  constructor(private readonly open: OpenScene) {}

  /** The middle of what is being cut. */
  get centre(): Vector3 {
    return scale(add(...this.#bounds), 0.5);
  }

  /** How far that reaches from its middle, either way along a direction. */
  reach(direction: Vector3): number {
    const [min, max] = this.#bounds;
    return dot(subtract(max, min), direction.map(Math.abs) as Vector3) / 2;
  }

  /** Cuts through the middle of the selection, or of the scene, across the axis that most nearly points at the eye. */
  start(): void {
    const boxes = this.open.selection.places.flatMap(({ node }) => (node.bounds ? [node.bounds] : []));
    this.#focus = boxes.length > 0 ? union(boxes) : undefined;
    const facing = (axis: Vector3) => Math.abs(dot(axis, this.#toEye));
    this.turnTo(Object.values<Vector3>(AXES).reduce((best, axis) => (facing(axis) > facing(best) ? axis : best)));
  }

  /** Takes away the half that is nearer the eye. With no normal, the plane faces the eye. */
  turnTo(normal = this.#toEye): void {
    const [offset, flipped] = [dot(this.centre, normal), dot(normal, this.#toEye) < 0];
    this.show({ normal, offset, flipped, capped: this.cut?.capped ?? true });
  }

  change(changes: Partial<Cut>): void {
    if (this.cut) this.show({ ...this.cut, ...changes });
  }

  show(cut: Cut | undefined): void {
    this.cut = cut;
    this.open.show({ clip: cut ? [{ plane: planeOf(cut), cap: cut.capped }] : null });
    this.open.changed();
  }

  get #bounds(): BoundingBox {
    return this.#focus ?? this.open.stats?.bounds ?? UNIT_BOX;
  }

  get #toEye(): Vector3 {
    const { camera } = this.open.view;
    return camera ? normalize(subtract(camera.position, camera.target)) : AXES.Z;
  }
}
