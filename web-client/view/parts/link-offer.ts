// Offers an anchor's link where it was clicked. A scene never takes the user anywhere by itself.
import type { Anchor } from "../../sdk/index.js";
import type { Pointer } from "../events.js";
import { html, icon } from "./dom.js";

const MARGIN = 8;

function webAddress(text: string): URL | undefined {
  try {
    const url = new URL(text);
    return ["http:", "https:"].includes(url.protocol) ? url : undefined;
  } catch {
    return undefined;
  }
}

export class LinkOffer {
  readonly element = html("div", { class: "offer", part: "link", role: "status", hidden: "" });

  constructor(private readonly canvas: HTMLCanvasElement) {
    for (const target of [canvas, this.element] as HTMLElement[]) {
      target.addEventListener("keydown", ({ key }) => {
        if (key === "Escape") this.hide();
      });
    }
    canvas.addEventListener("pointerdown", () => {
      this.hide();
    });
  }

  show({ url, description }: Anchor, { x, y, pointerType }: Pointer): void {
    if (!url && !description) return;
    const { element, canvas } = this;
    const address = webAddress(url ?? "");
    // It shows the host, which is the one part that the scene's author cannot dress up.
    const link = address && html("a", { href: address.href, target: "_blank", rel: "noopener noreferrer" }, address.host, icon("link"));
    element.hidden = false;
    element.replaceChildren(...(description ? [html("p", {}, description)] : []));
    if (url) element.append(link ?? html("small", {}, "Its link is not an http or https address."));
    const within = (wanted: number, room: number) => `${Math.max(MARGIN, Math.min(wanted, room - MARGIN))}px`;
    element.style.left = within(x - element.offsetWidth / 2, canvas.clientWidth - element.offsetWidth);
    element.style.top = within(y + 2 * MARGIN, canvas.clientHeight - element.offsetHeight);
    if (pointerType === "keyboard") link?.focus();
  }

  hide(): void {
    if (this.element.hidden) return;
    if (this.element.matches(":focus-within")) this.canvas.focus();
    this.element.hidden = true;
  }
}
