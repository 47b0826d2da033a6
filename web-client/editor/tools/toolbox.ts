// Which tool is in hand, and how it is set.
import { Pointing } from "../review/pointing.js";
import type { OpenScene } from "../state/open-scene.js";
import type { GizmoKind } from "./handles.js";

export type Tool = "select" | "rectangle" | GizmoKind | "vertex" | "face";

export class Toolbox {
  /** Whether a gizmo has the node's own axes. The scale gizmo always has. */
  local = false;
  /** Whether it stands in the middle of what is drawn, rather than at the node's origin. */
  centred = false;
  snaps = false;
  /** Without one, a move's step follows the zoom. */
  readonly steps: Record<GizmoKind, number | undefined> = { move: undefined, rotate: 15, scale: 0.1 };
  /** For faces, as `#rrggbb`. */
  paint = "#e8590c";
  #tool: Tool = "move";

  constructor(private readonly open: OpenScene) {}

  /** There is none while a review tool is in hand. Someone who may only view has only the tools that select. */
  get tool(): Tool | undefined {
    if (this.open.part(Pointing).tool) return undefined;
    return this.open.readOnly && this.#tool !== "rectangle" ? "select" : this.#tool;
  }

  take(tool: Tool): void {
    this.#tool = tool;
    this.open.part(Pointing).toggle(undefined);
  }

  /** The gizmo that goes with the tool. */
  get kind(): GizmoKind | undefined {
    const { tool } = this;
    if (tool === "vertex") return "move";
    return tool === "move" || tool === "rotate" || tool === "scale" ? tool : undefined;
  }
}
