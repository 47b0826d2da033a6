// A picture of what the active view shows, rendered afresh at any size.
import type { Client, Options } from "../../sdk/index.js";
import { download } from "../commands/export-file.js";
import type { OpenScene } from "../state/open-scene.js";

export interface PictureOptions {
  width: number;
  height: number;
  samples: number;
  format: "png" | "jpeg";
  transparent: boolean;
}

/** The view's camera and settings, less the outlines and the grid, which are aids to editing. */
function settingsOf({ view }: OpenScene, { format, transparent, ...size }: PictureOptions): Options<"scene.render"> {
  const { background, root, only, overrides, clip } = view.settings;
  const shown = { camera: view.camera, root, only, overrides, clip };
  return { ...shown, ...size, color_format: format, background: transparent ? "transparent" : background };
}

export async function renderPicture(open: OpenScene, options: PictureOptions, client: Client = open.scene.client): Promise<Blob> {
  const { files } = await client.scene(open.scene.name).render(settingsOf(open, options));
  return new Blob([files.color ?? ""], { type: `image/${options.format}` });
}

export async function savePicture(open: OpenScene, options: PictureOptions, signal: AbortSignal): Promise<void> {
  const picture = await open.scene.client.aside((client) => {
    signal.throwIfAborted();
    // The server gives up a render whose connection has gone.
    signal.addEventListener("abort", () => {
      client.close();
    });
    return renderPicture(open, options, client);
  });
  download(`${open.scene.name}-${options.width}x${options.height}.${options.format === "png" ? "png" : "jpg"}`, picture);
}
