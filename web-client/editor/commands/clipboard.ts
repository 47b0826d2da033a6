// Cut, copy and paste within a scene. A cut changes nothing until it is pasted, and is then a move.
import type { Path } from "../../sdk/index.js";
import type { OpenScene } from "../state/open-scene.js";
import { isWithin, ROOT_PATH, withoutEntries } from "../state/paths.js";
import { counted } from "../words.js";
import { readLinks } from "./links.js";
import { moveTo } from "./move.js";
import { copyOf, instanceOf, makeFrom } from "./structure.js";

export class Clipboard {
  paths: Path[] = [];
  #cut = false;

  constructor(private readonly open: OpenScene) {}

  take({ cut }: { cut: boolean }): void {
    [this.paths, this.#cut] = [this.open.selection.outermost.map(withoutEntries), cut];
    const title = `${counted(this.paths.length, "node")} ready to ${cut ? "move" : "copy"}`;
    this.open.notices.show({ tone: "success", title, details: ["Select the new parent, and paste."] });
  }

  /** Into the selected node, or beside it if it is itself what is being pasted. */
  async paste({ asInstance }: { asInstance: boolean }): Promise<void> {
    const { open, paths } = this;
    const selected = withoutEntries(open.selection.paths.at(-1) ?? ROOT_PATH);
    const parent = paths.find((path) => isWithin(selected, path))?.slice(0, -1) ?? selected;
    open.notices.dismissFinished();
    if (this.#cut && !asInstance) {
      await moveTo(open, paths, { parent, index: Infinity });
      this.paths = [];
      return;
    }
    const links = await readLinks(open, paths);
    if (links.length === 0) throw new Error("what was copied has been moved or deleted since");
    await makeFrom(open, links, asInstance ? instanceOf : copyOf, "Paste", parent);
  }
}
