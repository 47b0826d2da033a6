// The axis widget and the buttons in the view's corner. Together they are one stop for the Tab key.
import type { FrameCamera } from "../frame-camera.js";
import { type Pilot, wantsMotion } from "../pilot.js";
import { AxisWidget } from "./axis-widget.js";
import { button, html, icon } from "./dom.js";

const DEFAULT_CONTROLS = "axes fly";
const FLYING_HINT = "W A S D to fly · Q E down and up · drag to look · Esc to stop";

const ARROW_STEPS: Partial<Record<string, number>> = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

export class Controls {
  readonly toolbar = html("div", { class: "controls", part: "controls", role: "toolbar", "aria-label": "View", hidden: "" });
  readonly hint = html("p", { class: "hint", part: "hint", hidden: "" }, FLYING_HINT);
  readonly #axes: AxisWidget;
  readonly #byName: Record<"axes" | "fit" | "projection" | "fly", HTMLElement>;

  constructor(private readonly pilot: Pilot) {
    const { steering } = pilot;
    this.#axes = new AxisWidget((side) => {
      steering.look(side, wantsMotion());
    });
    this.#byName = {
      axes: this.#axes.element,
      fit: button("Show everything", icon("fit"), () => {
        steering.fit(["root"]);
      }),
      projection: button("Orthographic", icon("projection"), () => {
        steering.toggleProjection();
      }),
      fly: button("Fly", icon("fly"), () => {
        pilot.setNavigation(pilot.navigation() === "fly" ? "orbit" : "fly");
        pilot.canvas.focus();
      }),
    };
    const { axes, fit, projection, fly } = this.#byName;
    this.toolbar.append(axes, html("div", { class: "buttons" }, fit, projection, fly));
    this.toolbar.addEventListener("keydown", this.#rove);
    this.configure(null);
  }

  /** `names` is the `controls` attribute. */
  configure(names: string | null): void {
    const navigation = this.pilot.navigation();
    const wanted = navigation === "none" ? [] : (names ?? DEFAULT_CONTROLS).toLowerCase().split(/[\s,]+/);
    for (const [name, control] of Object.entries(this.#byName)) control.hidden = !wanted.includes(name);
    this.#byName.fly.setAttribute("aria-pressed", String(navigation === "fly"));
    this.hint.hidden = navigation !== "fly" || !wanted.includes("fly");
    this.#makeStop(this.#buttons[0]);
  }

  show(camera: FrameCamera | undefined): void {
    this.toolbar.hidden = !camera || this.#buttons.length === 0;
    if (!camera) return;
    this.#axes.show(camera);
    this.#byName.projection.setAttribute("aria-pressed", String(camera.orthographic));
  }

  get #buttons(): HTMLButtonElement[] {
    return [...this.toolbar.querySelectorAll<HTMLButtonElement>("div:not([hidden]) > button:not([hidden])")];
  }

  #makeStop(stop: HTMLButtonElement | undefined): void {
    for (const each of this.#buttons) each.tabIndex = each === stop ? 0 : -1;
  }

  readonly #rove = (event: KeyboardEvent) => {
    const [step, buttons] = [ARROW_STEPS[event.key], this.#buttons];
    if (!step) return;
    const next = buttons.at((buttons.indexOf(event.target as HTMLButtonElement) + step) % buttons.length);
    this.#makeStop(next);
    next?.focus();
    event.preventDefault();
  };
}
