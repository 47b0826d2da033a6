import { html, nothing, type TemplateResult } from "lit";
import type { ConnectionState, Result } from "../../sdk/index.js";
import type { Editor } from "../state/editor.js";
import { counted } from "../words.js";

const STATES: Record<ConnectionState, string> = {
  connecting: "Connecting…",
  connected: "Connected",
  reconnecting: "Reconnecting…",
  forbidden: "Token needed",
  closed: "Disconnected",
};

function size({ nodes, triangles, lines, points }: Result<"scene.stats">): string {
  return Object.entries({ node: nodes, triangle: triangles, line: lines, point: points })
    .filter(([, count]) => count > 0)
    .map(([noun, count]) => counted(count, noun))
    .join(" · ");
}

export function statusBar({ client, open }: Editor): TemplateResult {
  const { state, info, unsaved } = client;
  const renderer = info && `${info.renderer}${info.software ? ", in software" : ""}`;
  return html`<footer class="status-bar">
    <span class="connection ${state}" role="status">${STATES[state]}</span>
    ${unsaved > 0 ? html`<span class="unsaved">${counted(unsaved, "unsaved edit")}</span>` : nothing}
    ${renderer ? html`<span class="renderer" title="The server's renderer">${renderer}</span>` : nothing}
    <span class="hint">Drag to orbit · right-drag to pan · scroll to zoom</span>
    ${open?.stats ? html`<span class="size">${size(open.stats)}</span>` : nothing}
  </footer>`;
}
