// While a review tool is in hand, a click in a view names a point of the scene rather than selecting.
import type { Hit } from "../../sdk/index.js";
import type { DioramaView } from "../../view/diorama-view.js";
import type { ViewEvent } from "../../view/events.js";
import type { Place } from "../../view/frame-camera.js";
import { latestOnly } from "../latest.js";
import type { OpenScene } from "../state/open-scene.js";

export interface PointTool {
  /** Whether points go to a corner or an edge that is near. */
  readonly snaps: boolean;
  take(hit: Hit, view: DioramaView): void;
  /** It has been put down. */
  leave?(): void;
}

type Aim = Place & { altKey: boolean; pointerType: string };

/** In CSS pixels. */
const SNAP_RADIUS = { fine: 10, finger: 20 };

export class Pointing {
  tool: PointTool | undefined;
  /** What a click would take. */
  hovered: Hit | undefined;
  /** Where the pointer last was, while it is over a view. */
  #aim: Aim | undefined;

  constructor(private readonly open: OpenScene) {}

  /** Takes up a tool, or puts it down if it is in hand. */
  toggle(tool: PointTool | undefined): void {
    this.tool?.leave?.();
    this.tool = tool === this.tool ? undefined : tool;
    this.hovered = undefined;
    this.open.changed();
  }

  listenTo(view: DioramaView): void {
    // Capturing comes before the listeners that would select, or drag a gizmo.
    const intercept = (name: "press" | "pick", then?: (event: Event, tool: PointTool) => void) => {
      const listener = (event: Event) => {
        if (!this.tool) return;
        event.stopImmediatePropagation();
        then?.(event, this.tool);
      };
      view.addEventListener(name, listener, { capture: true });
    };
    intercept("press");
    intercept("pick", (event, tool) => {
      event.preventDefault();
      const taking = this.open.inTurn(() => this.#click(view, event as ViewEvent<"pick">, tool), "pointing");
      this.open.notices.attempt("Could not pick that point", taking);
    });
    view.canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y, altKey, pointerType, buttons }) => {
      if (this.tool && buttons === 0) void this.#hover(view, (this.#aim = { x, y, altKey, pointerType }));
    });
    view.canvas.addEventListener("pointerleave", () => {
      this.#aim = undefined;
      this.#showHovered(undefined);
    });
  }

  async #click(view: DioramaView, aim: Aim, tool: PointTool): Promise<void> {
    const hit = await this.#find(view, aim);
    if (hit && tool === this.tool) tool.take(hit, view);
    this.open.changed();
  }

  /** A corner comes before an edge, and that before the surface. */
  async #find(view: DioramaView, { x, y, altKey, pointerType }: Aim): Promise<Hit | undefined> {
    if (!this.tool?.snaps || altKey) return (await view.pick(x, y)) ?? undefined;
    const radius = pointerType === "touch" ? SNAP_RADIUS.finger : SNAP_RADIUS.fine;
    const hits = await Promise.all((["vertex", "edge"] as const).map((snap) => view.pick(x, y, { radius, snap })));
    return hits.find((hit) => hit?.snapped) ?? hits[0] ?? undefined;
  }

  readonly #hover = latestOnly(async (view: DioramaView, aim: Aim) => {
    const hit = await this.#find(view, aim).catch(() => undefined);
    this.#showHovered(this.tool && this.#aim && hit);
  });

  #showHovered(hit: Hit | undefined): void {
    if (hit === this.hovered) return;
    this.hovered = hit;
    this.open.changed();
  }
}
