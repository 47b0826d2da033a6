// A colour multiplies a texture, so blue on an orange image is nearly black. A part cannot unset
// the texture of its material, which others may share, but it can put a white one in its place.
import type { NodeDetails } from "../../sdk/index.js";
import type { OpenScene } from "../state/open-scene.js";

const WHITE_PIXEL_PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4//8/AAX+Av4N70a4AAAAAElFTkSuQmCC";
const WHITE_PIXEL_ASSET = "sha256:e878950f8091ec010cf5cc723bdea027a8539cf7147cfea199c2f666232dcd4e";

export function isPaintedOver({ fields: { texture } }: NodeDetails): boolean {
  return (texture as { asset?: string } | undefined)?.asset === WHITE_PIXEL_ASSET;
}

export async function paintOver(open: OpenScene, { id }: NodeDetails): Promise<void> {
  const png = Uint8Array.from(atob(WHITE_PIXEL_PNG), (letter) => letter.charCodeAt(0));
  const { asset } = await open.scene.client.call("asset.put", {}, png);
  await open.edit([{ op: "set", id, fields: { texture: { asset } } }], { label: "Paint over the image" });
}

export async function showImage(open: OpenScene, { id }: NodeDetails): Promise<void> {
  await open.edit([{ op: "set", id, fields: { texture: null } }], { label: "Show the image" });
}
