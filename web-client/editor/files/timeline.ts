// The drawer's list of animations, each with its transport.
import { html, LitElement, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import type { Fields } from "../../sdk/index.js";
import { actionButton } from "../frame/actions.js";
import type { Feature } from "../frame/feature.js";
import { icon, iconButton } from "../icons.js";
import { latestOnly } from "../latest.js";
import type { Editor } from "../state/editor.js";
import type { OpenScene } from "../state/open-scene.js";
import { type Animation, Animations } from "./animations.js";

const SPEEDS = [-1, 0.1, 0.25, 0.5, 1, 2, 4];

export class AnimationRow extends LitElement {
  static override properties = { animation: { attribute: false }, disabled: { attribute: false } };
  declare animation: Animation;
  declare disabled: boolean;
  /** Set before it is connected. */
  declare open: OpenScene;

  /** Where the user has put the slider, until the scene has caught up. */
  #sought: number | undefined;
  #nextFrame = 0;

  get #animations(): Animations {
    return this.open.part(Animations);
  }

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    cancelAnimationFrame(this.#nextFrame);
  }

  protected override updated(): void {
    const moving = this.#animations.isMoving(this.animation);
    cancelAnimationFrame(this.#nextFrame);
    if (moving && this.isConnected) {
      this.#nextFrame = requestAnimationFrame(() => {
        this.requestUpdate();
      });
    }
  }

  #attempt(task: Promise<unknown>): void {
    this.open.notices.attempt("Could not change the animation", task);
  }

  #edit(fields: Fields, label: string): void {
    this.#attempt(this.open.edit([{ op: "set", id: this.animation.id, fields }], { label }));
  }

  readonly #seek = latestOnly(async (time: number) => {
    try {
      await this.#animations.seek(this.animation, time);
    } finally {
      if (this.#sought === time) this.#sought = undefined;
      this.requestUpdate();
    }
  });

  #slider(position: number): TemplateResult {
    const { name, duration } = this.animation;
    const slide = ({ target }: Event) => {
      this.#sought = ((target as HTMLInputElement).valueAsNumber * duration) / 100;
      this.#attempt(this.#seek(this.#sought));
      this.requestUpdate();
    };
    return html`<input
        type="range"
        step="any"
        aria-label="Time of ${name}"
        aria-valuetext="${position.toFixed(2)} seconds"
        .value=${live(String(duration > 0 ? (100 * position) / duration : 0))}
        @input=${slide}
      />
      <span class="clock">${position.toFixed(2)} <small>/ ${duration.toFixed(2)} s</small></span>`;
  }

  #options(): TemplateResult {
    const { name, loop, speed } = this.animation;
    const speeds = [...new Set([...SPEEDS, speed])].sort((a, b) => a - b);
    const setSpeed = ({ target }: Event) => {
      this.#edit({ speed: Number((target as HTMLSelectElement).value) }, "Set speed");
    };
    const toggleLoop = () => {
      this.#edit({ loop: !loop }, "Set loop");
    };
    return html`<button type="button" class="quiet square" title="Loop" aria-label="Loop ${name}" aria-pressed=${loop} @click=${toggleLoop}>
        ${icon("loop")}
      </button>
      <select aria-label="Speed of ${name}" @change=${setSpeed}>
        ${speeds.map((value) => html`<option value=${value} .selected=${live(value === speed)}>${value}×</option>`)}
      </select>`;
  }

  protected override render(): TemplateResult {
    const { animation } = this;
    const [animations, { name }] = [this.#animations, animation];
    const moving = animations.isMoving(animation);
    const toggle = () => {
      this.#attempt(moving ? animations.pause(animation) : animations.play(animation));
    };
    const stop = () => {
      this.#attempt(animations.stop(animation));
    };
    return html`<fieldset class=${moving ? "moving" : ""} aria-label=${name} ?disabled=${this.disabled}>
      ${iconButton(moving ? "pause" : "animation", `${moving ? "Pause" : "Play"} ${name}`, toggle)}
      ${iconButton("stop", `Stop ${name}`, stop)}
      <span class="name" title=${name}>${name}</span>
      ${this.#slider(this.#sought ?? animations.positionOf(animation))} ${this.#options()}
    </fieldset>`;
  }
}

customElements.define("animation-row", AnimationRow);

function panel({ open, editable }: Editor) {
  const all = open?.part(Animations).all ?? [];
  if (!open || all.length === 0) {
    return html`<p class="empty">${icon("animation")}<strong>No animations</strong>Those of an imported model are listed here.</p>`;
  }
  const row = (animation: Animation) =>
    html`<animation-row .open=${open} .animation=${animation} .disabled=${!editable}></animation-row>`;
  // It may scroll, and have nothing else that takes the focus.
  return html`<div class="timeline" role="group" aria-label="Animations" tabindex=${editable ? nothing : 0}>
    ${keyed(open, repeat(all, ({ id }) => id, row))}
    ${open.readOnly ? html`<p class="note">Animations play for everyone at once, so only an editor can start or scrub them.</p>` : nothing}
  </div>`;
}

const hasAnimations = (open: OpenScene | undefined) => Boolean(open?.part(Animations).all.length);

export const timeline: Feature = {
  drawer: [{ id: "timeline", label: "Timeline", icon: "animation", render: panel }],
  sceneSlots: { review: (open, editor) => (hasAnimations(open) ? actionButton(editor, "play") : undefined) },
  sceneActions: ({ open }) => {
    const moving = Boolean(open?.part(Animations).moving.length);
    return [
      {
        id: "play", label: moving ? "Pause the animation" : "Play the animation", icon: moving ? "pause" : "animation",
        keys: ["Space"], menu: "Review", section: "Time", edits: true,
        enabled: hasAnimations,
        run: (open) => open.part(Animations).toggle(),
      },
    ];
  },
};
