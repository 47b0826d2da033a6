// Where a view looks from: a side, in either projection, or one of the scene's cameras.
import { isError, type Op, type Path, type Vector3 } from "../../sdk/index.js";
import type { DioramaView } from "../../view/diorama-view.js";
import { wantsMotion } from "../../view/pilot.js";
import type { Side } from "../../view/steering.js";
import { dot } from "../../view/vector.js";
import { lineOfSight } from "../../view/viewpoint.js";
import type { SceneAction } from "../frame/feature.js";
import { latestOnly, pause } from "../latest.js";
import type { OpenScene } from "../state/open-scene.js";
import { pathKey } from "../state/paths.js";
import { changesStructure } from "../state/selection.js";
import { capitalized, shortened } from "../words.js";

/** Any others are reached by selecting them. */
const MOST_LISTED = 12;

/** Each side's key, as on a keypad, and the line of sight from it when Y is up. */
const SIDES: [side: Side, key: string, sight?: Vector3][] = [
  ["front", "1", [0, 0, -1]],
  ["back", "Shift+1", [0, 0, 1]],
  ["right", "3", [-1, 0, 0]],
  ["left", "Shift+3", [1, 0, 0]],
  ["top", "7", [0, -1, 0]],
  ["bottom", "Shift+7", [0, 1, 0]],
  ["isometric", "9"],
];

const mayChangeList = (op: Op) => changesStructure(op) || (op.op === "set" && "name" in op.fields);

export class SceneCameras {
  list: { path: Path; name: string }[] = [];

  constructor(private readonly open: OpenScene) {}

  /** Keeps the list up to date. Call it as the scene opens. */
  follow(): void {
    const { subscription } = this.open;
    subscription.on("reset", () => void this.#read());
    subscription.on("change", ({ ops }) => {
      if (ops.some(mayChangeList)) void this.#read();
    });
  }

  readonly #read = latestOnly(async () => {
    const { scene, notices, signal, changed } = this.open;
    try {
      // Counting is far cheaper than a walk through a large scene that finds nothing.
      const limit = Math.min((await scene.stats()).types.camera ?? 0, MOST_LISTED);
      const search = { match: { type: "camera" }, prune: { type: "inline" }, once: true, limit } as const;
      const { visits } = limit > 0 ? await scene.traverse({ ...search, include: ["path", "name"] }) : { visits: [] };
      this.list = visits.map(({ id, path = [], name }) => ({ path, name: shortened(name?.trim() || id) }));
      changed();
    } catch (error) {
      if (!signal.aborted && !isError(error, "disconnected") && !isError(error, "not_found")) notices.fail("Could not list the cameras", error);
    }
    await pause();
  });
}

const looksThrough = ({ cameraNode }: DioramaView, path: Path) => Array.isArray(cameraNode) && pathKey(cameraNode) === pathKey(path);

/** Such as "Top, orthographic", or a camera's name. */
export function outlookOf(open: OpenScene, view: DioramaView): string {
  const { camera, cameraNode, projection } = view;
  if (cameraNode) return open.part(SceneCameras).list.find(({ path }) => looksThrough(view, path))?.name ?? "Camera";
  if (!camera) return capitalized(projection);
  const [x, y, z] = lineOfSight(camera);
  const sight: Vector3 = isZUp(open) ? [x, z, -y] : [x, y, z];
  const [side] = SIDES.find(([, , from]) => from && dot(from, sight) > 0.99999) ?? [];
  return capitalized(side ? `${side}, ${projection}` : projection);
}

function isZUp({ selection: { current } }: OpenScene): boolean {
  return (current?.ancestors[0] ?? current)?.node.fields.up === "z";
}

const SIDE_ACTIONS = SIDES.map(([side, key]): SceneAction => ({
  id: `look-${side}`, label: `${capitalized(side)} view`, keys: [key], menu: "View", section: "Look from",
  run: ({ view }) => {
    view.look(side, { smoothly: wantsMotion() });
  },
}));

const PROJECTION: SceneAction = {
  id: "look-orthographic", label: "Orthographic", keys: ["5"], menu: "View", section: "Camera",
  checked: ({ view }) => view.projection === "orthographic",
  run: ({ view }) => (view.projection = view.projection === "orthographic" ? "perspective" : "orthographic"),
};

const THROUGH_SELECTED: SceneAction = {
  id: "through-selected", label: "Look through the selected camera", icon: "camera", keys: ["0"], menu: "View", section: "Camera",
  enabled: ({ selection }) => selection.current?.node.type === "camera",
  run: ({ view, selection }) => (view.camera = { node: selection.current?.path ?? [] }),
};

/** Those whose id starts with `look-` make a view's own menu. */
export function cameraActions(open: OpenScene | undefined): SceneAction[] {
  const through = (open?.part(SceneCameras).list ?? []).map(({ path, name }): SceneAction => ({
    id: `look-through ${pathKey(path)}`, label: `Look through “${name}”`, short: name, icon: "camera", section: "Cameras",
    checked: ({ view }) => looksThrough(view, path),
    run: ({ view }) => (view.camera = { node: path }),
  }));
  return [PROJECTION, THROUGH_SELECTED, ...SIDE_ACTIONS, ...through];
}
