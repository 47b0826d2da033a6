// The way from a skinned shape, which its own transform does not move, to what does.
import { html, nothing } from "lit";
import { parseStep } from "../../sdk/index.js";
import { inBatches } from "../latest.js";
import type { OpenScene } from "../state/open-scene.js";
import type { Place } from "../state/selection.js";

const jointsOf = ({ node }: Place) => (node.fields.joints ?? []) as string[];

/** The selection, if that is one skinned shape that carries nothing along. */
export function skinnedShape({ selection }: OpenScene): Place | undefined {
  const [place, other] = selection.places;
  return place && !other && jointsOf(place).length > 0 && place.node.children.length === 0 ? place : undefined;
}

/** Selects the nearest node above the shape and all its joints, or with none but the root, the joints. */
async function selectFigure({ scene, selection }: OpenScene, shape: Place): Promise<void> {
  // A joint may be missing or detached.
  const paths = await inBatches(jointsOf(shape), async (id) => (await scene.node(id).catch(() => undefined))?.path);
  const joints = paths.filter((path) => path !== undefined);
  const isAbove = (step: string) => joints.every((path) => path.some((other) => parseStep(other).id === parseStep(step).id));
  const depth = shape.path.slice(0, -1).findLastIndex(isAbove);
  await selection.set(depth > 0 ? [shape.path.slice(0, depth + 1)] : joints);
}

export function figureButton(open: OpenScene) {
  const shape = skinnedShape(open);
  if (!shape) return nothing;
  const click = () => {
    open.notices.attempt("Could not select", selectFigure(open, shape));
  };
  return html`<button type="button" @click=${click}>Select the whole figure</button>`;
}
