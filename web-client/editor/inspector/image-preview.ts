// A thumbnail of a texture, and its size. Until it has one, or if the browser cannot decode it, there is the asset's name.
import { html, LitElement, type TemplateResult } from "lit";
import { icon } from "../icons.js";
import { savedToken } from "../state/address.js";
import { assetSummary } from "./summaries.js";

/** In device pixels. */
const SIDE = 64;

interface Preview {
  canvas: HTMLCanvasElement;
  size: string;
}

async function previewOf(asset: string): Promise<Preview> {
  const token = savedToken();
  const response = await fetch(`assets/${asset}`, { headers: token ? { Authorization: `Bearer ${token}` } : {} });
  const image = await createImageBitmap(await response.blob());
  const canvas = Object.assign(document.createElement("canvas"), { width: SIDE, height: SIDE });
  canvas.getContext("2d")?.drawImage(image, 0, 0, SIDE, SIDE);
  const size = `${image.width} × ${image.height}`;
  image.close();
  return { canvas, size };
}

export class ImagePreview extends LitElement {
  /** Set once, before it is connected. */
  declare asset: string;

  #preview: Preview | undefined;
  /** Images can be large, and most are in a section that is folded. */
  readonly #sight = new IntersectionObserver((entries) => {
    if (entries.some(({ isIntersecting }) => isIntersecting)) void this.#load();
  });

  override connectedCallback(): void {
    super.connectedCallback();
    this.#sight.observe(this);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#sight.disconnect();
  }

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  protected override render(): TemplateResult {
    return html`${this.#preview?.canvas ?? icon("image")}<span>${this.#preview?.size ?? assetSummary(this.asset)}</span>`;
  }

  async #load(): Promise<void> {
    this.#sight.disconnect();
    this.#preview = await previewOf(this.asset).catch(() => undefined);
    this.requestUpdate();
  }
}

customElements.define("image-preview", ImagePreview);
