// Selecting in the picture: by a click, by a rectangle, and for the context menu.
import { type Hit, ownPath, type Path } from "../../sdk/index.js";
import type { DioramaView } from "../../view/diorama-view.js";
import type { Drag, Modifiers, Pointer } from "../../view/events.js";
import type { Place } from "../../view/frame-camera.js";
import type { OpenScene } from "../state/open-scene.js";
import { idAt, isWithin, pathKey } from "../state/paths.js";

const togglesWith = ({ shiftKey, ctrlKey, metaKey }: Modifiers) => shiftKey || ctrlKey || metaKey;

/** One above what is selected there, and from the top round to the part itself. */
function nextUp({ selection }: OpenScene, path: Path): Path {
  const selected = selection.paths.find((one) => isWithin(path, one)) ?? path;
  return selected.length > 2 ? selected.slice(0, -1) : path;
}

export function chooseHit(open: OpenScene, hit: Hit | null, keys: Modifiers): Promise<void> {
  const { selection } = open;
  const path = hit ? ownPath(hit) : undefined;
  if (togglesWith(keys)) return path ? selection.toggle(path) : Promise.resolve();
  return selection.select(path && keys.altKey ? nextUp(open, path) : path);
}

/** Selects what is at a place, unless that is in the selection already. */
export async function chooseForMenu({ selection }: OpenScene, view: DioramaView, { x, y }: Place): Promise<void> {
  const hit = await view.pick(x, y);
  if (hit && !selection.paths.some((path) => isWithin(hit.path, path))) await selection.select(ownPath(hit));
}

/** Cuts each path at its first inline, past which ids are another scene's. */
async function ownPaths({ scene, stats }: OpenScene, paths: Path[]): Promise<Path[]> {
  if (stats && !stats.types.inline) return paths;
  const inlines = new Set<string>();
  const filter = { type: "inline" } as const;
  for await (const { id } of scene.visits({ match: filter, prune: filter, once: true })) inlines.add(id);
  return paths.map((path) => path.slice(0, path.findIndex((_, depth) => inlines.has(idAt(path, depth))) + 1 || undefined));
}

async function chooseWithin(open: OpenScene, view: DioramaView, area: DOMRect, keys: Modifiers): Promise<void> {
  const { selection } = open;
  const paths = await ownPaths(open, await view.pickRect(area, { through: keys.altKey }));
  if (!keys.ctrlKey && !keys.metaKey) return keys.shiftKey ? selection.add(paths) : selection.set(paths);
  const going = new Set(paths.map(pathKey));
  return selection.set(selection.paths.filter((path) => !going.has(pathKey(path))));
}

/** `show` is told of the rectangle as it grows, and of its end. */
export function rectangleDrag(open: OpenScene, view: DioramaView, from: Pointer, show: (area?: DOMRect) => void): Drag {
  const areaTo = ({ x, y }: Place) => new DOMRect(from.x, from.y, x - from.x, y - from.y);
  return {
    move: (to) => {
      show(areaTo(to));
    },
    cancel: show,
    end: (to) => {
      show();
      const keys = { ...to, shiftKey: from.shiftKey || to.shiftKey };
      open.notices.attempt("Could not select", chooseWithin(open, view, areaTo(to), keys));
    },
  };
}
