// Shows which way the world's axes point. A click on one looks from that side.
import type { Vector3 } from "../../sdk/index.js";
import type { FrameCamera } from "../frame-camera.js";
import { dot, scale } from "../vector.js";
import { button, html, svg } from "./dom.js";

/** From the middle to an axis's end, in CSS pixels. */
const REACH = 30;

const AXES: [string, Vector3][] = [["X", [1, 0, 0]], ["Y", [0, 1, 0]], ["Z", [0, 0, 1]]];

export class AxisWidget {
  readonly element = html("div", { class: "axes", part: "axes" });
  readonly #ends: { side: Vector3; knob: HTMLButtonElement; spoke?: SVGElement }[] = [];
  #camera: FrameCamera | undefined;

  constructor(look: (side: Vector3) => void) {
    const spokes = svg("svg", { viewBox: "-44 -44 88 88", "aria-hidden": "true" });
    this.element.append(spokes);
    for (const [name, axis] of AXES) {
      for (const sign of [1, -1]) {
        const side = scale(axis, sign);
        const knob = button(`View from ${sign > 0 ? "+" : "−"}${name}`, sign > 0 ? name : "", () => {
          // The end that faces the user hides the opposite one, so it stands in for that.
          look(this.#camera && dot(side, this.#camera.forward) < -0.9999 ? scale(side, -1) : side);
        });
        knob.classList.add(name, sign > 0 ? "positive" : "negative");
        const spoke = sign > 0 ? spokes.appendChild(svg("line", { class: name })) : undefined;
        this.#ends.push({ side, knob: this.element.appendChild(knob), spoke });
      }
    }
  }

  show(camera: FrameCamera): void {
    this.#camera = camera;
    for (const { side, knob, spoke } of this.#ends) {
      const [x, y] = [REACH * dot(side, camera.right), -REACH * dot(side, camera.up)];
      knob.style.translate = `${x.toFixed(2)}px ${y.toFixed(2)}px`;
      knob.style.zIndex = String(Math.round(100 - 99 * dot(side, camera.forward)));
      spoke?.setAttribute("x2", x.toFixed(2));
      spoke?.setAttribute("y2", y.toFixed(2));
    }
  }
}
