// Distances between picked points. They are this user's alone, and stay where they were picked.
import { html, nothing, type TemplateResult } from "lit";
import type { Hit, Vector3 } from "../../sdk/index.js";
import type { FrameCamera } from "../../view/frame-camera.js";
import { add, length, scale, subtract } from "../../view/vector.js";
import type { SceneAction } from "../frame/feature.js";
import { iconButton } from "../icons.js";
import type { OpenScene } from "../state/open-scene.js";
import { sets, watch } from "../state/watch.js";
import { cardHead, switchRow } from "./card.js";
import { markAt, segment } from "./layer.js";
import { Pointing, type PointTool } from "./pointing.js";
import { formatLength, type Unit, unitOf, UNITS } from "./units.js";

type Span = [from: Vector3, to: Vector3];

export class Measure implements PointTool {
  snaps = true;
  spans: Span[] = [];
  /** The first point of the next span. */
  start: Vector3 | undefined;
  /** By default the scene's own. */
  chosenUnit: Unit | undefined;
  #metresPerUnit = 1;

  constructor(open: OpenScene) {
    watch(open, (op) => op.op === "clear" || sets(op, ["meters_per_unit"]), async () => {
      const { visits } = await open.scene.traverse({ max_depth: 0, include: ["meters_per_unit"] });
      this.#metresPerUnit = (visits[0] as { meters_per_unit?: number }).meters_per_unit ?? 1;
    });
  }

  get unit(): Unit {
    return this.chosenUnit ?? unitOf(this.#metresPerUnit) ?? "m";
  }

  /** The span's sides along X, Y and Z, in `unit`. */
  sidesOf([from, to]: Span): Vector3 {
    return scale(subtract(to, from), this.#metresPerUnit / UNITS[this.unit]);
  }

  textOf(span: Span): string {
    return `${formatLength(length(this.sidesOf(span)))} ${this.unit}`;
  }

  take({ position }: Hit): void {
    if (this.start && length(subtract(position, this.start)) === 0) return;
    if (this.start) this.spans.push([this.start, position]);
    this.start = this.start ? undefined : position;
  }

  leave(): void {
    this.start = undefined;
  }
}

function spanRow(open: OpenScene, measure: Measure, span: Span): TemplateResult {
  const sides = measure.sidesOf(span);
  const remove = () => {
    measure.spans = measure.spans.filter((other) => other !== span);
    open.changed();
  };
  const side = (value: number, axis: number) =>
    html`<span><b class="axis-${axis}">${"XYZ"[axis]}</b> ${formatLength(Math.abs(value), length(sides))}</span> `;
  return html`<li class="abreast">
    <p><strong>${measure.textOf(span)}</strong> <small>${sides.map(side)}</small></p>
    ${iconButton("trash", `Remove ${measure.textOf(span)}`, remove)}
  </li>`;
}

function unitRow(open: OpenScene, measure: Measure): TemplateResult {
  const choose = ({ target }: Event) => {
    measure.chosenUnit = (target as HTMLSelectElement).value as Unit;
    open.changed();
  };
  return html`<label class="abreast switch-row">
    Unit
    <select aria-label="Unit" @change=${choose}>
      ${Object.keys(UNITS).map((unit) => html`<option .selected=${unit === measure.unit}>${unit}</option>`)}
    </select>
  </label>`;
}

export function measureCard(open: OpenScene) {
  const [measure, pointing] = [open.part(Measure), open.part(Pointing)];
  const inHand = pointing.tool === measure;
  if (!inHand && measure.spans.length === 0) return nothing;
  const close = () => {
    measure.spans = [];
    if (inHand) pointing.toggle(undefined);
    open.changed();
  };
  const setSnapping = (on: boolean) => {
    measure.snaps = on;
    open.changed();
  };
  return html`<section class="review-card" aria-label="Measure">
    ${cardHead("ruler", "Measure", "Clear and close", close)}
    ${inHand ? html`<p class="note" role="status">Click the ${measure.start ? "second" : "first"} point.</p>` : nothing}
    <ol class="spans" aria-live="polite">${measure.spans.map((span) => spanRow(open, measure, span))}</ol>
    ${unitRow(open, measure)} ${inHand ? switchRow("Snap to corners and edges", measure.snaps, setSnapping) : nothing}
  </section>`;
}

export function measureMarks(open: OpenScene, camera: FrameCamera): TemplateResult {
  const [measure, { hovered }] = [open.part(Measure), open.part(Pointing)];
  const { start } = measure;
  const spans: Span[] = start && hovered ? [...measure.spans, [start, hovered.position]] : measure.spans;
  const path = spans.map((span) => segment(camera, ...span)).join("");
  return html`<svg><path class="halo" d=${path}></path><path class="span" d=${path}></path></svg>
    ${[...measure.spans.flat(), ...(start ? [start] : [])].map((point) => markAt(camera, point, "dot"))}
    ${hovered ? markAt(camera, hovered.position, `aim ${hovered.snapped ?? ""}`) : nothing}
    ${spans.map((span) => markAt(camera, scale(add(...span), 0.5), "tag", measure.textOf(span)))}`;
}

export const MEASURE_ACTION: SceneAction = {
  id: "measure", label: "Measure", icon: "ruler", keys: ["M"],
  menu: "Review", section: "Tools", toolbar: "review",
  checked: (open) => open.part(Pointing).tool === open.part(Measure),
  run: (open) => {
    open.part(Pointing).toggle(open.part(Measure));
  },
};
