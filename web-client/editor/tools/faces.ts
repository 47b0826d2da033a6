// The face tool: a click colours a face of a mesh.
import { nothing, svg } from "lit";
import type { ArrayValue, Color, Hit, NodeDetails, Op, Vector3 } from "../../sdk/index.js";
import type { FrameCamera } from "../../view/frame-camera.js";
import { isDrawnInSeveralPlaces } from "../commands/change-node.js";
import { swatchOf } from "../inspector/controls.js";
import { latestOnly } from "../latest.js";
import type { OpenScene } from "../state/open-scene.js";
import { pathKey } from "../state/paths.js";
import { nameOf, type Selected } from "../state/selection.js";
import { formatColor } from "../words.js";
import { perAxis } from "./basis.js";
import { pointsOf } from "./gizmo-drawing.js";
import { countOf, faceCount, isDeformed, lacking, selectHit, type Shape, ShapeReader } from "./shapes.js";
import { Toolbox } from "./toolbox.js";

/** What the server draws a shape in, if nothing gives it a colour. */
const PLAIN_GREY: Color = [0.8, 0.8, 0.8];
/** The colours of more faces go as an asset. */
const MOST_LISTED_FACES = 256;
/** A larger mesh is not fetched just because the pointer passes over it. */
const MOST_OUTLINED_FACES = 200_000;

function bytesOf(color: Color): Vector3 {
  const hex = swatchOf(formatColor(color));
  return perAxis((part) => parseInt(hex.slice(1 + 2 * part, 3 + 2 * part), 16));
}

const sharesOf = (bytes: Vector3) => bytes.map((byte) => Number((byte / 255).toFixed(4)));

/** Whether making the mesh itself white would change just what was clicked, and all of that. */
function ownsItsColor(selected: Selected): boolean {
  const { fields } = selected.node;
  const isOverridden = selected.ancestors.some(({ node }) => node.fields.override && (node.fields.color ?? node.fields.material));
  const mayDiffer = fields.color === undefined && fields.material === undefined && isDrawnInSeveralPlaces(selected);
  return !fields.face_materials && !isOverridden && !mayDiffer;
}

/**
 * What all the faces start with. A face's colour multiplies the mesh's, so red on a blue mesh would be
 * black. Where it can, the mesh's colour therefore moves into its faces.
 */
function undercoat(node: NodeDetails, selected: Selected | undefined): { faces: Color; mesh?: Color } {
  const { color, texture } = node.appearance ?? {};
  if (color) return selected?.node.id === node.id && ownsItsColor(selected) ? { faces: color as Color, mesh: "white" } : { faces: "white" };
  return { faces: texture || node.fields.face_materials || countOf(node.fields.colors) > 0 ? "white" : PLAIN_GREY };
}

const isWhite = (color: unknown) => bytesOf((color ?? "white") as Color).every((byte) => byte === 255);

export class Faces {
  /** The mesh that the pointer was last over, until the scene changes. */
  #hovered: { path: string; shape?: Shape } | undefined;
  #notice: number | undefined;

  constructor(private readonly open: OpenScene) {
    open.subscription.on("change", () => (this.#hovered = undefined));
  }

  /** Quick clicks wait for one another, since only the first may make the array. */
  async click(picked: Hit | null | Promise<Hit | null>): Promise<void> {
    const { paint } = this.open.part(Toolbox);
    const inTurn = async () => {
      const hit = await picked;
      await (hit ? this.#paint(hit, paint) : this.open.selection.select());
    };
    await Promise.all([picked, this.open.inTurn(inTurn, "structure")]);
  }

  readonly hover = latestOnly(async (hit: Hit | null) => {
    if (!hit || hit.inline !== undefined || pathKey(hit.path) === this.#hovered?.path) return;
    // Whatever makes this fail, the face only goes without its outline.
    const shape = await this.#read(hit).catch(() => undefined);
    this.#hovered = { path: pathKey(hit.path), shape };
    this.open.changed();
  });

  /** Outlines the face that a click would colour. */
  drawIn(camera: FrameCamera, hit: Hit | null): unknown {
    const { path, shape } = this.#hovered ?? {};
    if (!hit || !shape || pathKey(hit.path) !== path) return nothing;
    const corners = shape.corners(hit.face).map((vertex) => camera.project(shape.inWorld(vertex)));
    if (!corners.every((corner) => corner !== undefined)) return nothing;
    const points = pointsOf(corners);
    return svg`<polygon class="halo" points=${points} />
      <polygon class="face" points=${points} fill=${this.open.part(Toolbox).paint} />`;
  }

  async #read({ path }: Hit): Promise<Shape | undefined> {
    const node = await this.open.scene.node(path);
    const fits = node.type === "mesh" && !isDeformed(node) && faceCount(node) <= MOST_OUTLINED_FACES;
    return fits ? this.open.part(ShapeReader).read(path, node, { faces: true }) : undefined;
  }

  async #paint(hit: Hit, color: string): Promise<void> {
    const node = await selectHit(this.open, hit);
    if (node.type !== "mesh") {
      this.#offerWhole(node, color);
      return;
    }
    const { id } = node;
    const ops: Op[] = [{ op: "splice", id, field: "face_colors", start: 3 * hit.face, values: sharesOf(bytesOf(color)) }];
    if (countOf(node.fields.face_colors) === 0) {
      const { faces, mesh } = undercoat(node, this.open.selection.current);
      ops.unshift({ op: "set", id, fields: { face_colors: await this.#filled(faceCount(node), bytesOf(faces)), ...(mesh && { color: mesh }) } });
    }
    await this.open.edit(ops, { label: `Color face ${hit.face} of ${nameOf(node)}` });
    this.#warnOfTint(id);
  }

  #warnOfTint(id: string): void {
    const { notices, selection } = this.open;
    const node = selection.current?.node;
    if (node?.id !== id || isWhite(node.appearance?.color)) return;
    const details = ["A face's color multiplies the mesh's. For it to show as chosen, make the mesh white."];
    this.#notice = notices.show({ tone: "warning", title: `The color of “${nameOf(node)}” tints its faces`, details }, this.#notice);
  }

  async #filled(faces: number, color: Vector3): Promise<ArrayValue> {
    if (faces <= MOST_LISTED_FACES) return Array.from({ length: faces }, () => sharesOf(color)).flat();
    const bytes = new Uint8Array(3 * faces).map((_, index) => color[index % 3] ?? 0);
    const { asset } = await this.open.scene.client.call("asset.put", {}, bytes);
    return { asset, type: "u8" };
  }

  #offerWhole(node: NodeDetails, color: string): void {
    const { notices } = this.open;
    const run = () => {
      notices.attempt("Could not set the color", this.open.edit([{ op: "set", id: node.id, fields: { color } }], { label: "Set color" }));
    };
    const notice = lacking(node, "faces", "Imported models, and Add › Mesh, have faces to color one by one.");
    const action = node.type === "inline" ? undefined : { label: "Color all of it", run };
    this.#notice = notices.show({ ...notice, action }, this.#notice);
  }
}
