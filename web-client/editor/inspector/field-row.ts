// One field of the selected nodes: its label, control, origin and error.
import { html, LitElement, nothing, type TemplateResult } from "lit";
import { randomKey } from "../../sdk/index.js";
import type { Change } from "../commands/change-node.js";
import { iconButton } from "../icons.js";
import { chooseFiles } from "../panels/choose-files.js";
import type { FieldSchema } from "../state/node-types.js";
import { messageOf } from "../words.js";
import { type Control, controlFor, type Typed } from "./controls.js";
import { followDrag, speedOf, stepOf, stepped } from "./scrub.js";

export interface Field {
  name: string;
  label: string;
  /** Tells it from another row with the same label, for those who cannot see its section. */
  owner?: string;
  schema: FieldSchema;
  /** The value in force, for each node. */
  values: unknown[];
  /** It is `own` if any of the nodes sets it. */
  origin: "own" | "inherited" | "default";
  /** Gives a node back what it has now: its own value, or none. */
  restore: Change;
  /** A size that dragging should suit, even while the numbers are near 0. */
  reach?: number;
  hint?: TemplateResult;
  /** Why it cannot be changed, if so. */
  lock?: TemplateResult;
  readOnly: boolean;
  /** Ends once `values` shows the result. Changes with one `gesture` belong to one drag. */
  apply(change: Change, gesture?: string): Promise<void>;
  /** Gives the asset that the file has become. */
  upload(file: File): Promise<string>;
  /** The ids that it could name, each with its node's name. */
  suggest(): Promise<[id: string, name: string][]>;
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
  #uploading = false;
  #suggestions: [string, string][] = [];
  /** Whether the last press became a drag, after which the browser still reports a click. */
  #dragged = false;

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  get #control(): Control {
    return controlFor(this.field.name, this.field.schema);
  }

  /** Where the nodes differ, there is no text. */
  get #texts(): (string | undefined)[] {
    const [first = [], ...others] = this.field.values.map((value) => this.#control.texts(value));
    const common = first.map((text, index) => (others.every((texts) => texts[index] === text) ? text : undefined));
    return common.map((text, index) => this.#typed.get(index) ?? text);
  }

  protected override render(): TemplateResult {
    const { name, owner, schema, origin, hint, lock, readOnly } = this.field;
    const note = this.#uploading ? "Uploading…" : readOnly ? undefined : (lock ?? hint);
    const label = owner ? `${owner} ${this.field.label.toLowerCase()}` : this.field.label;
    const disabled = readOnly || lock !== undefined;
    const texts = this.#texts;
    const drags = this.#control.numeric && texts.length === 1 && !disabled;
    const props = { label, schema, texts, suggestions: this.#suggestions, choose: this.#choose };
    return html`<div
      class="field ${origin} kind-${schema["x-kind"]}"
      data-field=${owner ? nothing : name}
      ?data-typing=${this.#typed.size > 0 && !this.#gesture}
      @pointerdown=${disabled ? undefined : this.#onPress}
    >
      <span class="label" title=${schema.description ?? ""} data-handle=${drags ? 0 : nothing} @click=${this.#onLabelClick}>
        ${this.field.label} ${origin === "inherited" && !lock ? html`<small>inherited</small>` : nothing}
      </span>
      <fieldset
        ?disabled=${disabled}
        @input=${this.#onInput}
        @change=${this.#onChange}
        @keydown=${this.#onKey}
        @focusin=${this.#onFocus}
      >
        ${this.#control.render(props)}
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

  #focusControl(): void {
    this.querySelector<HTMLElement>("fieldset :is([type=text], [type=checkbox], textarea, select, button)")?.focus();
  }

  #type(index: number, text: string): void {
    this.#typed = new Map(this.#typed).set(index, text);
    this.requestUpdate();
  }

  #record({ target }: Event): HTMLInputElement {
    const input = target as HTMLInputElement;
    this.#type(Number(input.dataset.index ?? 0), input.type === "checkbox" ? String(input.checked) : input.value);
    return input;
  }

  readonly #onLabelClick = () => {
    if (!this.#dragged) this.#focusControl();
  };

  readonly #onFocus = async () => {
    if (this.field.schema["x-kind"] !== "node") return;
    // Without them the id can still be typed.
    this.#suggestions = await this.field.suggest().catch(() => []);
    this.requestUpdate();
  };

  readonly #onInput = (event: Event) => {
    if (this.#record(event).dataset.instant !== undefined) void this.#slide();
  };

  readonly #onChange = (event: Event) => {
    this.#record(event);
    this.#finish();
  };

  readonly #onKey = (event: KeyboardEvent) => {
    const input = event.target as HTMLInputElement;
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.key === "Escape") {
      // The first takes back what was typed, and the next gives the keys back to the page.
      if (this.#typed.size === 0 && !this.#error) input.blur();
      event.preventDefault();
      this.#typed = new Map();
      this.#error = undefined;
      this.requestUpdate();
    } else if (direction && input.type === "text" && this.#control.numeric) {
      event.preventDefault();
      const isWhole = ["integer", "rotation"].includes(this.field.schema["x-kind"]);
      this.#stepper(Number(input.dataset.index))?.(direction * speedOf(event) * (isWhole ? 1 : 10));
      input.addEventListener("keyup", this.#finishSliding, { once: true });
    }
  };

  /** Gives the function that moves one of the numbers so many steps from where it is now. */
  #stepper(index: number): ((steps: number) => void) | undefined {
    const { schema, reach = 0 } = this.field;
    const parts = this.#texts.map(Number);
    const start = parts[index] ?? NaN;
    if (!Number.isFinite(start)) return undefined;
    const step = stepOf(schema, [...parts, reach].filter(Number.isFinite));
    return (steps) => {
      this.#type(index, stepped(schema, start, step, steps));
      void this.#slide();
    };
  }

  readonly #onPress = (event: PointerEvent) => {
    const handle = (event.target as Element).closest<HTMLElement>("[data-handle]");
    const move = handle && event.button === 0 ? this.#stepper(Number(handle.dataset.handle)) : undefined;
    this.#dragged = false;
    if (!move) return;
    const { restore } = this.field;
    const end = (kept: boolean) => {
      this.#dragged = true;
      if (kept) this.#finishSliding();
      else this.#finish(restore);
    };
    followDrag(event, { move, end });
  };

  /** Sends a gesture's values one at a time, leaving out those that are passed meanwhile. */
  async #slide(): Promise<void> {
    this.#gesture ??= randomKey();
    if (this.#sliding) return;
    this.#sliding = true;
    for (let sent: Typed | undefined; this.#gesture && this.#typed.size > 0 && sent !== this.#typed; ) {
      sent = this.#typed;
      await this.#send(this.#parser(), this.#gesture);
    }
    this.#sliding = false;
  }

  #parser(): Change {
    const [control, typed] = [this.#control, this.#typed];
    return (value) => control.parse(typed, value);
  }

  readonly #finishSliding = () => {
    if (this.#gesture && this.#typed.size > 0) this.#finish();
  };

  /** The last value waits for none before it, so that an undo or another edit cannot get ahead of it. */
  #finish(change = this.#parser()): void {
    const typed = this.#typed;
    void this.#send(change, this.#gesture).then((applied) => {
      if (applied) this.#typed = new Map([...this.#typed].filter(([index, text]) => typed.get(index) !== text));
      this.requestUpdate();
    });
    this.#gesture = undefined;
  }

  readonly #reset = () => {
    // The button is about to go, and would take the keyboard's place in the page with it.
    this.#focusControl();
    this.#typed = new Map();
    void this.#send(() => null);
  };

  readonly #choose = () => {
    const { upload } = this.#control;
    if (!upload) return;
    const take = async (files: File[]) => {
      this.#uploading = true;
      this.requestUpdate();
      await this.#attempt(async () => {
        const assets = await Promise.all(files.map(async (file) => [file.name, await this.field.upload(file)] as const));
        await this.field.apply((value) => upload.valueFrom(assets, value));
      });
    };
    chooseFiles(upload, (files) => void take(files));
  };

  #send(change: Change, gesture?: string): Promise<boolean> {
    return this.#attempt(() => this.field.apply(change, gesture));
  }

  /** Says whether the task succeeded, and shows why if not. */
  async #attempt(task: () => Promise<void>): Promise<boolean> {
    try {
      await task();
      this.#error = undefined;
    } catch (error) {
      this.#error = messageOf(error);
      if (!this.isConnected) this.field.report(error);
    }
    this.#uploading = false;
    this.requestUpdate();
    return this.#error === undefined;
  }
}

customElements.define("field-row", FieldRow);
