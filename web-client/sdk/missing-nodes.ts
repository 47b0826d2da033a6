// Finds out which of the nodes that a view's settings name are not there now.
import { DioramaError, isError } from "./error.js";
import type { Scene } from "./scene.js";
import type { ViewChanges } from "./types.js";

export const NODE_SETTINGS = ["root", "only", "overrides", "camera"] as const;
export type NodeSetting = (typeof NODE_SETTINGS)[number];

type Test = (settings: Pick<ViewChanges, NodeSetting>) => Promise<boolean>;

/** Those that pass, or nothing if all do. */
async function sift<Item>(items: Item[] | null | undefined, passes: (item: Item) => Promise<boolean>) {
  const passed = await Promise.all((items ?? []).map(passes));
  return passed.every(Boolean) ? undefined : items?.filter((_, index) => passed[index]);
}

async function standIns({ root, only, overrides, camera }: ViewChanges, accepts: Test): Promise<ViewChanges> {
  const found: ViewChanges = {};
  const namesNodes = camera && !("position" in camera);
  if (root && !(await accepts({ root }))) {
    return { root: null, only: [], overrides: null, ...(namesNodes && { camera: null }) };
  }
  const someOnly = await sift(only, (node) => accepts({ only: [node] }));
  if (someOnly) found.only = someOnly;
  const someOverrides = await sift(overrides, (override) => accepts({ overrides: [override] }));
  if (someOverrides) found.overrides = someOverrides;
  if (camera && "fit" in camera) {
    const fit = await sift(camera.fit, (node) => accepts({ camera: { fit: [node] } }));
    if (fit) found.camera = { ...camera, fit };
  } else if (namesNodes && !(await accepts({ overrides: someOverrides ?? overrides, camera }))) {
    found.camera = null;
  }
  return found;
}

/** What to give in place of each setting that the server would refuse. It tries them on a view of one pixel. */
export async function withoutMissing({ client, name }: Scene, settings: ViewChanges): Promise<ViewChanges> {
  const { view } = await client.call("view.open", { scene: name, width: 1, height: 1, only: [] });
  try {
    return await standIns(settings, async (trial) => {
      try {
        await client.call("view.update", { ...trial, view });
        return true;
      } catch (error) {
        if (!(error instanceof DioramaError) || isError(error, "disconnected")) throw error;
        return false;
      }
    });
  } finally {
    client.notify("view.close", { view });
  }
}
