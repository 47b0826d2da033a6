// One field of the selected node: its label, control, origin and error.
import { html, LitElement, nothing, type TemplateResult } from "lit";
import { randomKey } from "../../sdk/index.js";
import { iconButton } from "../icons.js";
import type { FieldSchema } from "../state/node-types.js";
import { labelOf, messageOf } from "../words.js";
import { controlFor, type Typed } from "./controls.js";

export interface Field {
  name: string;
  schema: FieldSchema;
  /** The value in force. */
  value: unknown;
  origin: "own" | "inherited" | "default";
  hint?: TemplateResult;
  /** Why it cannot be changed, if so. */
  lock?: TemplateResult;
  readOnly: boolean;
  /** Ends once `value` shows the result. Changes with one `gesture` belong to one drag. */
  apply(value: unknown, gesture?: string): Promise<void>;
  /** For a failure that comes after the row has gone. */
  report(error: unknown): void;
}

export class FieldRow extends LitElement {
  static override properties = { field: { attribute: false } };
  declare field: Field;

  /** Shown in place of the server's value until applied, so others' edits never wipe out typing. */
  #typed: Typed = new Map();
  #error: string | undefined;
  #gesture: string | undefined;
  #sliding = false;

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  protected override render(): TemplateResult {
    const { name, schema, value, origin, hint, lock, readOnly } = this.field;
    const note = readOnly ? undefined : (lock ?? hint);
    const label = labelOf(name);
    const control = controlFor(name, schema);
    const texts = control.texts(value).map((text, index) => this.#typed.get(index) ?? text);
    return html`<div
      class="field ${origin} kind-${schema["x-kind"]}"
      data-field=${name}
      ?data-typing=${this.#typed.size > 0}
    >
      <span class="label" title=${schema.description ?? ""} @click=${this.#focusControl}>
        ${label} ${origin === "inherited" && !lock ? html`<small>inherited</small>` : nothing}
      </span>
      <fieldset
        ?disabled=${readOnly || lock !== undefined}
        @input=${this.#onInput}
        @change=${this.#onChange}
        @keydown=${this.#onKey}
      >
        ${control.render({ label, schema, texts })}
      </fieldset>
      ${origin === "own" && !readOnly ? iconButton("reset", `Reset ${label.toLowerCase()}`, this.#reset) : nothing}
      ${note ? html`<p class="note">${note}</p>` : nothing}
      ${this.#error ? html`<p class="note error" role="alert">${this.#error}</p>` : nothing}
    </div>`;
  }

  protected override updated(): void {
    for (const input of this.querySelectorAll("input, textarea, select")) {
      input.ariaInvalid = this.#error ? "true" : null;
    }
  }

  readonly #focusControl = () => {
    this.querySelector<HTMLElement>("input[type=text], input[type=checkbox], textarea, select")?.focus();
  };

  #record({ target }: Event): HTMLInputElement {
    const input = target as HTMLInputElement;
    const text = input.type === "checkbox" ? String(input.checked) : input.value;
    this.#typed = new Map(this.#typed).set(Number(input.dataset.index ?? 0), text);
    this.requestUpdate();
    return input;
  }

  readonly #onInput = (event: Event) => {
    if (this.#record(event).dataset.instant === undefined) return;
    this.#gesture ??= randomKey();
    void this.#slide();
  };

  /** Sends a gesture's values one at a time, leaving out those that are passed meanwhile. */
  async #slide(): Promise<void> {
    if (this.#sliding) return;
    this.#sliding = true;
    for (let sent: Typed | undefined; this.#gesture && this.#typed.size > 0 && sent !== this.#typed; ) {
      sent = this.#typed;
      await this.#send(sent, this.#gesture, false);
    }
    this.#sliding = false;
  }

  /** The last value waits for none before it, so that an undo or another edit cannot get ahead of it. */
  readonly #onChange = (event: Event) => {
    this.#record(event);
    void this.#send(this.#typed, this.#gesture, true);
    this.#gesture = undefined;
  };

  readonly #onKey = (event: KeyboardEvent) => {
    if (event.key !== "Escape") return;
    this.#typed = new Map();
    this.#error = undefined;
    this.requestUpdate();
  };

  readonly #reset = () => {
    // The button is about to go, and would take the keyboard's place in the page with it.
    this.#focusControl();
    this.#typed = new Map();
    void this.#send(this.#typed, undefined, true);
  };

  /** With nothing typed, it resets the field. */
  async #send(typed: Typed, gesture: string | undefined, last: boolean): Promise<void> {
    const { name, schema, value } = this.field;
    try {
      await this.field.apply(typed.size > 0 ? controlFor(name, schema).parse(typed, value) : null, gesture);
      this.#error = undefined;
      if (last) {
        this.#typed = new Map([...this.#typed].filter(([index, text]) => typed.get(index) !== text));
      }
    } catch (error) {
      this.#error = messageOf(error);
      if (!this.isConnected) this.field.report(error);
    }
    this.requestUpdate();
  }
}

customElements.define("field-row", FieldRow);
