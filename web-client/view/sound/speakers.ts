// The page's one AudioContext, and whether it may be heard.
import { Emitter } from "../../sdk/index.js";

/** `blocked` is the browser's rule that a page stays silent until the user has touched it. */
export type SpeakerState = "on" | "off" | "blocked";

const isSoundButton = (target: EventTarget) => target instanceof Element && target.part.contains("sound");

class Speakers extends Emitter<{ change: undefined }> {
  #context: AudioContext | undefined;
  #off = false;

  /** It is made on first use, so a page without sounds opens no audio device. */
  get context(): AudioContext {
    return (this.#context ??= this.#open());
  }

  get state(): SpeakerState {
    if (this.#off) return "off";
    return this.context.state === "running" ? "on" : "blocked";
  }

  /** Call it within a click. */
  toggle(): void {
    this.#off = this.state === "on";
    void this.context.resume();
    this.emit("change", undefined);
  }

  #open(): AudioContext {
    const context = new AudioContext();
    context.addEventListener("statechange", () => {
      this.emit("change", undefined);
    });
    const unblock = (event: Event) => {
      // The button would else find the sound on, and turn it off.
      if (context.state !== "running" && !event.composedPath().some(isSoundButton)) void context.resume();
    };
    for (const type of ["pointerup", "keydown"]) addEventListener(type, unblock, { capture: true });
    return context;
  }
}

export const speakers = new Speakers();
