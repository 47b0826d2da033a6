// Shows while the scene has sounds. It is the click that a browser wants before it plays any.
import { speakers, type SpeakerState } from "../sound/speakers.js";
import { html, icon } from "./dom.js";

export class SoundButton {
  readonly element = html("button", { type: "button", class: "sound", part: "sound", hidden: "" });
  #state: SpeakerState | undefined;

  constructor() {
    this.element.addEventListener("click", () => {
      speakers.toggle();
    });
  }

  show(state: SpeakerState | undefined): void {
    if (state === this.#state) return;
    this.#state = state;
    const label = state === "on" ? "Turn sound off" : "Turn sound on";
    this.element.hidden = !state;
    this.element.title = label;
    this.element.setAttribute("aria-label", label);
    this.element.replaceChildren(icon(state === "on" ? "sound" : "silent"), state === "blocked" ? label : "");
  }
}
