// Tells whether a scene was deleted and made again while the client was away. The epoch cannot: it also
// changes when a crash loses live edits, and edits that waited must go through then.
import type { Connection } from "./connection.js";
import { isError } from "./error.js";
import type { Result } from "./types.js";

/** A revision that is on disk, and so stays in the scene's history until it is too old. */
interface Landmark {
  rev: number;
  actor: string;
}

export class Landmarks {
  readonly #byScene = new Map<string, Landmark>();

  /** With none, the scene is taken to be whichever has its name. */
  set(scene: string, landmark: Landmark | undefined): void {
    if (landmark) this.#byScene.set(scene, { rev: landmark.rev, actor: landmark.actor });
    else this.#byScene.delete(scene);
  }

  /** Takes note of a call that has succeeded. */
  learn(method: string, params: object, result: unknown): void {
    const { scene = "", as = scene } = params as { scene?: string; as?: string };
    if (method === "scene.history") this.set(scene, (result as Result<"scene.history">).revisions[0]);
    if (["scene.create", "scene.delete", "scene.copy"].includes(method)) this.set(as, undefined);
  }

  async wasReplaced(connection: Connection, scene: string): Promise<boolean> {
    const landmark = this.#byScene.get(scene);
    if (!landmark) return false;
    try {
      const { rev, revisions } = await connection.call("scene.history", { scene, before: landmark.rev + 1, limit: 1 });
      const [found = landmark] = revisions;
      const replaced = rev < landmark.rev || found.rev !== landmark.rev || found.actor !== landmark.actor;
      if (replaced) this.#byScene.delete(scene);
      return replaced;
    } catch (error) {
      if (isError(error, "disconnected")) throw error;
      // The edits will get the same refusal.
      return false;
    }
  }
}
