// The status bar's figures: the renderer, the scene's size, and how the link is doing.
import { html, nothing, type TemplateResult } from "lit";
import type { Result } from "../../sdk/index.js";
import type { Feature } from "../frame/feature.js";
import type { Editor } from "../state/editor.js";
import { byteSize, counted } from "../words.js";

const SAMPLE_MS = 1000;
const UNUSED_GPU = "The server seems to have a GPU, but renders in software. Run “diorama doctor” there to learn why.";

/** Rates over the last second. */
class Rates {
  frames = 0;
  bytes = 0;
  #last = { time: performance.now(), bytes: 0 };

  constructor(private readonly editor: Editor) {
    setInterval(this.#sample, SAMPLE_MS);
  }

  readonly #sample = () => {
    const { open, traffic } = this.editor;
    const [last, now] = [this.#last, { time: performance.now(), bytes: traffic.bytes }];
    const wasIdle = this.frames + this.bytes === 0;
    this.frames = open?.view.stats.framesPerSecond ?? 0;
    this.bytes = Math.round((1000 * (now.bytes - last.bytes)) / (now.time - last.time));
    this.#last = now;
    if (!wasIdle || this.bytes > 0) this.editor.changed();
  };
}

function size({ nodes, triangles, lines, points }: Result<"scene.stats">): string {
  return Object.entries({ node: nodes, triangle: triangles, line: lines, point: points })
    .filter(([, count]) => count > 0)
    .map(([noun, count]) => counted(count, noun))
    .join(" · ");
}

function link(editor: Editor): TemplateResult {
  const { frames, bytes } = editor.part(Rates);
  const { latency } = editor.traffic;
  return html`<span class="rates">
    <span title="Frames a second. A still picture needs none.">${frames > 0 ? `${frames} fps` : "Still"}</span>
    <span title="The round trip to the server">${latency === undefined ? "–" : Math.ceil(latency)} ms</span>
    <span title="Sent and received">${byteSize(bytes)}/s</span>
  </span>`;
}

function renderer({ renderer, software, device }: Result<"server.info">): TemplateResult {
  const text = `${software ? "Software" : "GPU"}: ${renderer}`;
  return html`${device.gpu_unused ? html`<span class="unused" title=${UNUSED_GPU}>GPU unused</span>` : nothing}
    <span class="renderer" title="The server's renderer. ${text}">${text}</span>`;
}

function status(editor: Editor): TemplateResult {
  const { open, client } = editor;
  return html`${client.state === "connected" ? link(editor) : nothing}
  ${open?.stats ? html`<span class="size">${size(open.stats)}</span>` : nothing}
  ${client.info ? renderer(client.info) : nothing}`;
}

export const figures: Feature = { slots: { status } };
