// Saves the scene, or one node with its parts, as a .diorama file.
import type { NodeDetails } from "../../sdk/index.js";
import type { OpenScene } from "../state/open-scene.js";
import { nameOf } from "../state/selection.js";

/** Nothing says when the browser has read the file. */
const KEEP_URL_MS = 60_000;

function download(name: string, file: Blob): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => {
    URL.revokeObjectURL(href);
  }, KEEP_URL_MS);
}

export async function exportFile({ scene, notices }: OpenScene, node?: NodeDetails): Promise<void> {
  const name = `${node ? nameOf(node) : scene.name}.diorama`;
  const notice = notices.show({ tone: "progress", title: `Exporting ${name}` });
  try {
    const { file } = await scene.client.aside((client) => client.scene(scene.name).export({ node: node?.id }));
    download(name, new Blob([file], { type: "application/octet-stream" }));
    notices.dismiss(notice);
  } catch (error) {
    notices.fail("Could not export", error, notice);
  }
}
