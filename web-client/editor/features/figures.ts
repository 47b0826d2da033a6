// The status bar's figures.
import { html, nothing, type TemplateResult } from "lit";
import type { Result } from "../../sdk/index.js";
import type { Feature } from "../frame/feature.js";
import type { Editor } from "../state/editor.js";
import { counted } from "../words.js";

function size({ nodes, triangles, lines, points }: Result<"scene.stats">): string {
  return Object.entries({ node: nodes, triangle: triangles, line: lines, point: points })
    .filter(([, count]) => count > 0)
    .map(([noun, count]) => counted(count, noun))
    .join(" · ");
}

function status({ client: { info }, open }: Editor): TemplateResult {
  const renderer = info && `${info.renderer}${info.software ? ", in software" : ""}`;
  return html`${renderer ? html`<span class="renderer" title="The server's renderer">${renderer}</span>` : nothing}
  ${open?.stats ? html`<span class="size">${size(open.stats)}</span>` : nothing}`;
}

export const figures: Feature = { slots: { status } };
