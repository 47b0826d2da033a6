// The one to four views that share the viewport.
import { Emitter } from "../../sdk/index.js";
import type { DioramaView } from "../../view/diorama-view.js";
import type { Place } from "../../view/frame-camera.js";
import type { Side } from "../../view/steering.js";
import type { OpenScene } from "../state/open-scene.js";
import { outlookOf } from "./cameras.js";
import { Pane } from "./pane.js";

/** What the second, third and fourth views start with. */
const FURTHER_SIDES: Side[] = ["top", "front", "right"];

export const MOST_PANES = 1 + FURTHER_SIDES.length;

export class Panes extends Emitter<{ /** A right click, at this place in the page. */ menu: Place }> {
  readonly all: Pane[];

  constructor(private readonly open: OpenScene) {
    super();
    this.all = [this.#paneFor(open.view)];
  }

  /** Makes it the view that commands act on. */
  activate(view: DioramaView): void {
    if (view === this.open.view) return;
    this.open.view = view;
    this.open.changed();
  }

  /** The first view always stays. A new one looks at its target, at its scale. */
  split(count: number): void {
    const { open, all } = this;
    const first = all[0]?.view ?? open.view;
    for (const pane of all.splice(count)) pane.close();
    for (const side of FURTHER_SIDES.slice(all.length - 1, count - 1)) {
      const view = open.addView();
      view.setAttribute("controls", "axes");
      view.camera = first.camera;
      view.projection = "orthographic";
      view.look(side);
      all.push(this.#paneFor(view));
    }
    if (!open.views.has(open.view)) this.activate(first);
  }

  #paneFor(view: DioramaView): Pane {
    // Its label says where it looks from.
    let outlook = "";
    view.on("frame", () => {
      const before = outlook;
      outlook = outlookOf(this.open, view);
      if (outlook !== before) this.open.changed();
    });
    return new Pane(this.open, view, (at) => {
      this.emit("menu", at);
    });
  }
}
