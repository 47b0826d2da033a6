// The line under the colour: what it does to a part's image, and how to have it the other way.
import { html, type TemplateResult } from "lit";
import type { NodeDetails } from "../../sdk/index.js";
import { isGroup, paintOverImage, tintImage } from "../commands/change-node.js";
import { hasPlainImage, isPaintedOver } from "../commands/paint-over.js";
import type { NodeType } from "../state/node-types.js";
import type { OpenScene } from "../state/open-scene.js";

export function colorHint(open: OpenScene, node: NodeDetails, type: NodeType): TemplateResult | undefined {
  const offer = (label: string, change: typeof tintImage) => {
    const run = () => {
      open.notices.attempt("Could not change the texture", change(open, node));
    };
    return html`<button type="button" class="link" @click=${run}>${label}</button>`;
  };
  const { color, colors, override } = node.fields;
  const group = isGroup(node, type);
  const images = group ? "its parts' images" : "the image";

  if (isPaintedOver(node)) return html`It covers ${images}. ${offer("Tint instead", tintImage)}`;
  if (hasPlainImage(node) && !open.tinted.has(node.id)) {
    return html`A new color covers the image. ${offer("Tint instead", tintImage)}`;
  }
  if (node.appearance?.texture ?? (group && color && override)) {
    return html`It tints ${group ? "any images" : images}. ${offer("Cover instead", paintOverImage)}`;
  }
  return colors ? html`It tints the colors of the vertices.` : undefined;
}
