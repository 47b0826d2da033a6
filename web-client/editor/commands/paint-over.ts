// A colour multiplies a texture, so blue on an orange image is nearly black. To show the colour
// itself, a white image takes the texture's place: unsetting it would only bring an inherited one.
import type { NodeDetails, Op, Scene } from "../../sdk/index.js";

const WHITE_PIXEL_PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4//8/AAX+Av4N70a4AAAAAElFTkSuQmCC";
const WHITE_PIXEL_ASSET = "sha256:e878950f8091ec010cf5cc723bdea027a8539cf7147cfea199c2f666232dcd4e";

/** A hidden child holds the node's own image meanwhile, since an asset that no node names expires. */
const keeperOf = ({ id }: NodeDetails) => `${id}/image`;

export function isPaintedOver({ fields: { texture } }: NodeDetails): boolean {
  return texture === WHITE_PIXEL_ASSET;
}

/** Whether its image gives only colour, and does not also cut out its shape. */
export function hasPlainImage(node: NodeDetails): boolean {
  const { texture, alpha_mode: alpha } = node.appearance ?? {};
  return Boolean(texture) && !isPaintedOver(node) && alpha !== "mask" && alpha !== "blend";
}

export async function opsToPaintOver({ client }: Scene, node: NodeDetails): Promise<Op[]> {
  const png = Uint8Array.from(atob(WHITE_PIXEL_PNG), (letter) => letter.charCodeAt(0));
  const { asset } = await client.call("asset.put", {}, png);
  const cover: Op = { op: "set", id: node.id, fields: { texture: asset } };
  const { texture } = node.fields;
  if (!texture) return [cover];
  const fields = { name: "Image under the paint", visible: false, texture };
  return [{ op: "add", type: "material", id: keeperOf(node), parent: node.id, replace: true, fields }, cover];
}

export async function opsToShowImage(scene: Scene, node: NodeDetails): Promise<Op[]> {
  const keeper = keeperOf(node);
  if (!node.children.includes(keeper)) return [{ op: "set", id: node.id, fields: { texture: null } }];
  const { texture = null } = (await scene.node(keeper)).fields;
  return [
    { op: "set", id: node.id, fields: { texture } },
    { op: "remove", id: keeper },
  ];
}
