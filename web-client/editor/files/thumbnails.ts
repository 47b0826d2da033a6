// Small pictures of scenes, rendered one at a time, and kept until their scene changes.
import type { Result } from "../../sdk/index.js";
import { latestOnly } from "../latest.js";
import type { Editor } from "../state/editor.js";

export type Listed = Result<"scene.list">["scenes"][number];

export const THUMBNAIL_SIZE = { width: 360, height: 240 };

const versionOf = ({ epoch, rev }: Listed) => `${epoch} ${rev}`;

export class Thumbnails {
  /** By scene. */
  readonly #made = new Map<string, { version: string; url: string }>();
  readonly #wanted = new Map<string, Listed>();

  constructor(private readonly editor: Editor) {}

  /** An old one shows until the new one is ready. */
  urlOf({ scene }: Listed): string | undefined {
    return this.#made.get(scene)?.url;
  }

  want(listed: Listed, ready: () => void): void {
    if (this.#made.get(listed.scene)?.version === versionOf(listed)) return;
    this.#wanted.set(listed.scene, listed);
    // A thumbnail is no more than a help, so its failure is no news.
    this.#renderWanted(ready).catch(() => undefined);
  }

  dropWanted(): void {
    this.#wanted.clear();
  }

  readonly #renderWanted = latestOnly(async (ready: () => void) => {
    if (this.#wanted.size === 0) return;
    // Loading a large scene would hold up the page's own connection.
    await this.editor.client.aside(async (client) => {
      for (const [name, listed] of this.#wanted) {
        const result = await client.scene(name).render({ ...THUMBNAIL_SIZE, color_format: "jpeg" }).catch(() => undefined);
        const old = this.urlOf(listed);
        const url = result?.files.color && URL.createObjectURL(new Blob([result.files.color], { type: "image/jpeg" }));
        if (url) this.#made.set(name, { version: versionOf(listed), url });
        this.#wanted.delete(name);
        ready();
        if (url && old) URL.revokeObjectURL(old);
      }
    });
  });
}
