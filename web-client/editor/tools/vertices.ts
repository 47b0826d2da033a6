// The vertex tool: a click chooses a vertex, and the move gizmo takes it from there.
import { nothing, svg } from "lit";
import { type Hit, isError, type Op } from "../../sdk/index.js";
import type { FrameCamera, Place } from "../../view/frame-camera.js";
import { latestOnly } from "../latest.js";
import type { OpenScene } from "../state/open-scene.js";
import { pathKey } from "../state/paths.js";
import { nameOf } from "../state/selection.js";
import { apply, inverse, isFlat } from "./basis.js";
import { stepped } from "./change.js";
import type { Plan } from "./drag-edit.js";
import { isDeformed, lacking, selectHit, type Shape, ShapeReader } from "./shapes.js";
import { distance } from "./sketch.js";
import { axesOf, type Subject } from "./subject.js";
import { Toolbox } from "./toolbox.js";

/** In CSS pixels: how far a click may miss a vertex. */
export const VERTEX_REACH = 12;

const WITH_VERTICES = ["mesh", "lines", "points"];
/** More would hide the shape, and slow each frame. */
const MOST_DOTS = 1500;

const dot = (place: Place | undefined) => (place && isFinite(place.x) ? `M${place.x.toFixed(1)} ${place.y.toFixed(1)}h0` : "");

export class Vertices {
  /** The selected shape, while this tool is in hand. */
  #shape: Shape | undefined;
  #chosen: { path: string; vertex: number } | undefined;
  /** Each step of a drag makes new positions, which are not worth fetching. */
  #moving = false;
  #notice: number | undefined;

  constructor(private readonly open: OpenScene) {
    open.selection.on("read", () => void this.refresh());
  }

  get subject(): Subject | undefined {
    const [shape, chosen] = [this.#shape, this.#chosen];
    if (!shape || chosen?.path !== pathKey(shape.path) || chosen.vertex >= shape.vertexCount) return undefined;
    if (isFlat(shape.basis) || !this.open.selection.has(shape.path)) return undefined;
    return {
      name: `vertex ${chosen.vertex}`,
      pivot: shape.inWorld(chosen.vertex),
      axes: axesOf(shape.matrix),
      prepare: () => this.#plan(shape, chosen.vertex),
      catchUp: () => {
        this.#moving = false;
        return this.refresh();
      },
    };
  }

  /** Reads the selected shape again. */
  readonly refresh = latestOnly(async () => {
    const { selection, notices } = this.open;
    const { current } = selection;
    const before = this.#shape;
    if (this.#moving) return;
    const wanted = this.open.part(Toolbox).tool === "vertex" && current && WITH_VERTICES.includes(current.node.type);
    try {
      this.#shape = wanted && !isDeformed(current.node) ? await this.open.part(ShapeReader).read(current.path, current.node) : undefined;
    } catch (error) {
      // Either brings another read of the selection.
      if (!isError(error, "not_found") && !isError(error, "disconnected")) notices.fail("Could not read the vertices", error);
    }
    if (before !== this.#shape) this.open.changed();
  });

  /** A vertex in sight comes first, then a dot of one that is hidden, then the nearest corner of the face. */
  async click(hit: Hit | null, place: Place, camera: FrameCamera): Promise<void> {
    const hidden = hit?.snapped ? undefined : this.#dotAt(place, camera);
    if (hidden !== undefined && this.#shape) {
      this.#chosen = { path: pathKey(this.#shape.path), vertex: hidden };
    } else if (hit) {
      this.#chosen = { path: pathKey(hit.path), vertex: hit.vertex };
      await this.#explain(hit);
    } else {
      await this.open.selection.select();
    }
    this.open.changed();
  }

  /** Dots for the selected shape's vertices, and a ring for the one that a click would choose. */
  drawIn(camera: FrameCamera, hovered: Hit | null): unknown {
    if (this.#moving) return nothing;
    const dots = this.#dots(camera).map(dot).join("");
    const ring = hovered?.snapped && camera.project(hovered.position);
    return svg`<path class="dots halo" d=${dots} /><path class="dots" d=${dots} />
      ${ring ? svg`<circle class="aim" cx=${ring.x} cy=${ring.y} r="6" />` : nothing}`;
  }

  #dots(camera: FrameCamera): (Place | undefined)[] {
    const shape = this.#shape;
    if (!shape || shape.vertexCount > MOST_DOTS) return [];
    return Array.from({ length: shape.vertexCount }, (_, vertex) => camera.project(shape.inWorld(vertex)));
  }

  #dotAt(place: Place, camera: FrameCamera): number | undefined {
    const gaps = this.#dots(camera).map((one) => (one ? distance(one, place) : Infinity));
    const nearest = gaps.indexOf(Math.min(...gaps.filter((gap) => gap <= VERTEX_REACH)));
    return nearest < 0 ? undefined : nearest;
  }

  async #explain(hit: Hit): Promise<void> {
    const node = await selectHit(this.open, hit);
    const { notices } = this.open;
    if (!WITH_VERTICES.includes(node.type)) {
      const advice = "Change its shape with the Scale tool or in the inspector. Imported models, and Add › Mesh, have vertices to move.";
      this.#notice = notices.show(lacking(node, "vertices", advice), this.#notice);
    } else if (isDeformed(node)) {
      const details = ["Its vertices are not drawn where they are stored. Move its joints, or change its morph weights."];
      this.#notice = notices.show({ tone: "warning", title: `“${nameOf(node)}” is skinned or morphed`, details }, this.#notice);
    }
  }

  async #plan({ path }: Shape, vertex: number): Promise<Plan> {
    this.#moving = true;
    const shape = await this.open.part(ShapeReader).read(path, await this.open.scene.node(path));
    const [start, twins, fromWorld] = [shape.stored(vertex), shape.twins(vertex), inverse(shape.basis)];
    return ({ shift }) => {
      const values = stepped(start, apply(fromWorld, shift));
      return twins.map((twin): Op => ({ op: "splice", id: shape.node.id, field: "positions", start: 3 * twin, values }));
    };
  }
}
