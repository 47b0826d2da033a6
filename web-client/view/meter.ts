// Measures a view's stream.
import type { Frame, FramePart } from "../sdk/index.js";

export interface ViewStats {
  /** Over the last second, so both are 0 for a view at rest. */
  framesPerSecond: number;
  bytesPerSecond: number;
  /** From sending the latest change of camera, size or settings to painting it. */
  latencyMs: number | undefined;
  /** Of the latest picture. */
  codec: FramePart["codec"] | undefined;
}

const SPAN_MS = 1000;

export class Meter {
  #painted: { at: number; bytes: number }[] = [];
  #unshown: { at: number; tag: number }[] = [];
  #latencyMs: number | undefined;
  #codec: ViewStats["codec"];

  get stats(): ViewStats {
    const recent = this.#recent();
    const bytesPerSecond = recent.reduce((sum, { bytes }) => sum + bytes, 0);
    return { framesPerSecond: recent.length, bytesPerSecond, latencyMs: this.#latencyMs, codec: this.#codec };
  }

  sent(tag: number, at: number): void {
    this.#unshown.push({ tag, at });
  }

  painted({ parts, tag }: Frame): void {
    const at = performance.now();
    const shown = this.#unshown.findLast((change) => change.tag <= tag);
    this.#unshown = this.#unshown.filter((change) => change.tag > tag);
    if (shown) this.#latencyMs = at - shown.at;
    if (parts.length === 0) return;
    this.#codec = parts[0]?.codec;
    this.#painted = [...this.#recent(), { at, bytes: parts.reduce((sum, { size }) => sum + size, 0) }];
  }

  #recent() {
    const since = performance.now() - SPAN_MS;
    return this.#painted.filter(({ at }) => at > since);
  }
}
