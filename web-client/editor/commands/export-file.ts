// Saves the scene, or one node with its parts, as a file.
import type { Options } from "../../sdk/index.js";
import type { OpenScene } from "../state/open-scene.js";
import { nameOf, type Selected } from "../state/selection.js";

export type Format = NonNullable<Options<"scene.export">["format"]>;

/** Nothing says when the browser has read the file. */
const KEEP_URL_MS = 60_000;

export function download(name: string, file: Blob): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => {
    URL.revokeObjectURL(href);
  }, KEEP_URL_MS);
}

export async function exportFile({ scene, notices }: OpenScene, format: Format, part?: Selected): Promise<void> {
  const name = `${part ? nameOf(part.node) : scene.name}.${format}`;
  // By its path, a part keeps the appearance that it inherits.
  const node = format === "glb" ? part?.path : part?.node.id;
  const notice = notices.show({ tone: "progress", title: `Exporting ${name}` });
  try {
    const { file, warnings } = await scene.client.aside((client) => client.scene(scene.name).export({ format, node }));
    download(name, new Blob([file], { type: "application/octet-stream" }));
    if (warnings.length > 0) notices.show({ tone: "warning", title: `Exported ${name}`, details: warnings }, notice);
    else notices.dismiss(notice);
  } catch (error) {
    notices.fail("Could not export", error, notice);
  }
}
