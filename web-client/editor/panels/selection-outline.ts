// Marks the corners of what another user has selected, through the camera of the frame on screen.
import { html, LitElement, type TemplateResult } from "lit";
import type { BoundingBox, Camera, Vector3 } from "../../sdk/index.js";
import type { DioramaView } from "../../view/diorama-view.js";

/** How much of each edge is drawn from each of its ends. */
const BRACKET = 0.2;

/** An SVG path, in coordinates from -1 to 1. */
function brackets([min, max]: BoundingBox, camera: Camera): string {
  const toClip = new DOMMatrix(camera.projection_matrix).multiply(new DOMMatrix(camera.view_matrix));
  const project = (point: Vector3) => {
    const { x, y, w } = toClip.transformPoint(new DOMPoint(...point));
    return w > 0 ? `${x / w} ${-y / w}` : undefined;
  };
  const axes = [0, 1, 2] as const;
  let path = "";
  for (let corner = 0; corner < 8; corner++) {
    const point = axes.map((axis) => ((corner >> axis) & 1 ? max : min)[axis]) as Vector3;
    for (const axis of axes) {
      const tip: Vector3 = [...point];
      tip[axis] += (min[axis] + max[axis] - 2 * point[axis]) * BRACKET;
      const [from, to] = [project(point), project(tip)];
      if (from && to) path += `M${from}L${to}`;
    }
  }
  return path;
}

export class SelectionOutline extends LitElement {
  static override properties = { bounds: { attribute: false } };
  declare bounds: BoundingBox | undefined;
  /** Set before it is connected. */
  declare view: DioramaView;

  #stopListening: (() => void) | undefined;

  override connectedCallback(): void {
    super.connectedCallback();
    this.#stopListening = this.view.on("frame", () => {
      if (this.bounds) this.requestUpdate();
    });
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#stopListening?.();
  }

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  protected override render(): TemplateResult {
    const camera = this.view.frame?.camera;
    const path = this.bounds && camera ? brackets(this.bounds, camera) : "";
    return html`<svg viewBox="-1 -1 2 2" preserveAspectRatio="none" aria-hidden="true">
      <path class="halo" d=${path}></path>
      <path d=${path}></path>
    </svg>`;
  }
}

customElements.define("selection-outline", SelectionOutline);
