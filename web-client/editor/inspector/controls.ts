// A control for each kind of field. One shows a value as one or more texts, and parses them back.
import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { live } from "lit/directives/live.js";
import type { Slice, Texture } from "../../sdk/index.js";
import { icon, iconButton } from "../icons.js";
import type { FileChoice } from "../panels/choose-files.js";
import type { FieldSchema } from "../state/node-types.js";
import { formatColor, labelOf } from "../words.js";
import "./image-preview.js";
import { eulerAngles } from "./rotation.js";
import { rangeOf } from "./scrub.js";
import {
  arraySummary,
  assetSummary,
  faceMaterialsSummary,
  filesSummary,
  momentSummary,
  tracksSummary,
} from "./summaries.js";

/** What the user has typed in place of some of a control's texts, by their index. */
export type Typed = ReadonlyMap<number, string>;

/**
 * An input's `data-index` says which text it holds. A change is applied when it is finished, or
 * with `data-instant` all the while. Dragging what has a `data-handle` changes the number with that index.
 */
export interface ControlProps {
  label: string;
  schema: FieldSchema;
  /** There is none where several nodes differ. */
  texts: (string | undefined)[];
  suggestions: [id: string, name: string][];
  /** Asks for the files of an `upload`. */
  choose: () => void;
}

/** How a field takes files. */
interface Upload extends FileChoice {
  valueFrom: (assets: (readonly [name: string, asset: string])[], old: unknown) => unknown;
}

export interface Control {
  texts(value: unknown): string[];
  /** Throws what to tell the user. Gives `null` to reset the field. */
  parse(typed: Typed, value: unknown): unknown;
  render(props: ControlProps): TemplateResult;
  /** Whether its texts are numbers, which can be dragged and stepped. */
  numeric?: boolean;
  upload?: Upload;
}

const MIXED = "mixed";
const AXES = ["X", "Y", "Z", "W"];
/** A number with a wider range than this is typed rather than slid. */
const WIDEST_SLIDER = 360;
/** What is left of a 0 that has been through a matrix. */
const ROUNDING_NOISE = 1e-12;
const AUTOMATIC_SWATCH = "#cccccc";
const IMAGES = "image/*,.tga,.sgi,.rgb,.hdr";
const ENVIRONMENTS = ["", "studio", "none"];

const formatNumber = (value: number) => String(Number(value.toPrecision(6)));

/** Three of these share a row, so decimals stop at the third, or at three significant digits. */
function formatPart(value: number): string {
  if (Math.abs(value) < ROUNDING_NOISE) return "0";
  return formatNumber(Number(Math.abs(value) < 1 ? value.toPrecision(3) : value.toFixed(3)));
}

function parseNumber(text: string): number {
  if (/^\s*[-+]?[1-9]\d{0,2},\d{3}\s*$/.test(text)) {
    throw new Error("that comma could mark thousands or decimals; leave it out, or use a point");
  }
  const value = text.trim() === "" ? NaN : Number(text.replace(",", "."));
  if (!Number.isFinite(value)) throw new Error("enter a number, such as 1.5");
  return value;
}

/** A control of one text, which is empty when the field has no value. */
function single(
  format: (value: never) => string,
  parse: (text: string) => unknown,
  render: (text: string | undefined, props: ControlProps) => TemplateResult,
): Control {
  return {
    texts: (value) => [value === undefined || value === null ? "" : format(value as never)],
    parse: (typed) => {
      const text = typed.get(0) ?? "";
      return text.trim() === "" ? null : parse(text);
    },
    render: (props) => render(props.texts[0], props),
  };
}

function textInput(text: string | undefined, label: string, placeholder: string, index = 0, list?: string): TemplateResult {
  return html`<input
    type="text"
    autocomplete="off"
    spellcheck="false"
    data-index=${index}
    aria-label=${label}
    placeholder=${text === undefined ? MIXED : placeholder}
    list=${list ?? nothing}
    .value=${live(text ?? "")}
  />`;
}

function slider(text: string | undefined, { label, schema }: ControlProps) {
  const [minimum, maximum] = rangeOf(schema, 1);
  if (maximum - minimum > WIDEST_SLIDER) return nothing;
  return html`<input
    type="range"
    data-instant
    aria-label="${label} slider"
    min=${minimum}
    max=${maximum}
    step=${maximum - minimum > 10 || schema["x-kind"] === "integer" ? 1 : 0.01}
    .value=${live(text ?? "")}
  />`;
}

function numbers(split: (value: never) => number[], join: (parts: number[]) => unknown): Control {
  return {
    numeric: true,
    texts: (value) => split(value as never).map(formatPart),
    // The parts that were not typed keep the digits that are not shown.
    parse: (typed, value) =>
      join(
        split(value as never).map((part, index) => {
          const text = typed.get(index);
          return text === undefined ? part : parseNumber(text);
        }),
      ),
    render: ({ label, texts }) =>
      html`${texts.map(
        (text, index) =>
          html`<span class="axis" data-axis=${AXES[index] ?? ""}>
            <span data-handle=${index} aria-hidden="true">${AXES[index]}</span>
            ${textInput(text, `${label} ${AXES[index] ?? ""}`, "", index)}
          </span>`,
      )}`,
  };
}

/** The colour picker takes only `#rrggbb`, and a canvas turns any CSS colour into that. */
export function swatchOf(color: string): string {
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  if (!context) return AUTOMATIC_SWATCH;
  context.fillStyle = AUTOMATIC_SWATCH;
  context.fillStyle = color;
  return context.fillStyle.startsWith("#") ? context.fillStyle : AUTOMATIC_SWATCH;
}

/** For what is too large to type. It can still be reset. */
function summary(format: (value: never) => string): Control {
  return single(format, String, (text) => html`<span class="summary">${text === "" ? "none" : (text ?? MIXED)}</span>`);
}

const fileName = (text: string) => html`${icon("upload")}<span>${text}</span>`;
const thumbnail = (asset: string) => keyed(asset, html`<image-preview .asset=${asset}></image-preview>`);

function file(
  format: (value: never) => string,
  unset: string,
  upload: Upload,
  show: (text: string) => unknown = fileName,
): Control {
  const button = (text: string | undefined, { label, choose }: ControlProps) =>
    html`<button type="button" class="file" title="Choose a file" @click=${choose}>
      <span class="unseen">${label}:</span> ${text ? show(text) : fileName(text === undefined ? MIXED : unset)}
    </button>`;
  return { ...single(format, String, button), upload };
}

const oneAsset: Upload["valueFrom"] = ([first]) => first?.[1];

const assetOf = (texture: Texture) => (typeof texture === "string" ? texture : texture.asset);

/** It keeps how the last image was laid on. */
const newImage: Upload["valueFrom"] = (assets, old) =>
  old && typeof old === "object" ? { ...old, asset: oneAsset(assets, old) } : oneAsset(assets, old);

function nodeInput(text: string | undefined, { label, suggestions }: ControlProps): TemplateResult {
  const list = `ids-for-${label.replaceAll(" ", "-")}`;
  return html`${textInput(text, label, "a node's id", 0, list)}
    <datalist id=${list}>${suggestions.map(([id, name]) => html`<option value=${id}>${name}</option>`)}</datalist>`;
}

const choiceLabel = (choice: string) => labelOf(choice || "automatic");

function select(text: string | undefined, label: string, choices: readonly string[], nameOf = choiceLabel): TemplateResult {
  return html`<select aria-label=${label}>
    ${text === undefined ? html`<option disabled .selected=${live(true)}>${MIXED}</option>` : nothing}
    ${choices.map((choice) => html`<option value=${choice} .selected=${live(choice === text)}>${nameOf(choice)}</option>`)}
  </select>`;
}

function environmentInput(text: string | undefined, { label, choose }: ControlProps): TemplateResult {
  const nameOf = (choice: string) => (ENVIRONMENTS.includes(choice) ? choiceLabel(choice) : "An image");
  return html`${select(text, label, [...new Set([...ENVIRONMENTS, text ?? ""])], nameOf)}
  ${iconButton("upload", "Choose a panorama", choose)}`;
}

const plainText = (text: string | undefined, { label }: ControlProps) => textInput(text, label, "none");
const same = <T>(value: T) => value;

const TEXT = single(String, same, plainText);
const JSON_TEXT = single(JSON.stringify, JSON.parse, plainText);
const NUMBER = {
  ...single(formatNumber, parseNumber, (text, props) => html`${slider(text, props)}${textInput(text, props.label, "auto")}`),
  numeric: true,
};
const VECTOR = numbers((value: number[]) => value, same);
const ARRAY = summary(arraySummary);

function parseWhich(text: string): number | string {
  const word = text.trim().toLowerCase();
  if (word === "none" || word === "all") return word;
  if (!/^\d+$/.test(word)) throw new Error("enter a part's number, counting from 0, or none or all");
  return Number(word);
}

const CONTROLS: Partial<Record<string, Control>> = {
  text: TEXT,
  node: single(String, (text) => text.trim(), nodeInput),
  integer: NUMBER,
  number: NUMBER,
  vector: VECTOR,
  scale: VECTOR,
  rotation: numbers(eulerAngles, (euler) => ({ euler })),
  points: ARRAY,
  colors: ARRAY,
  indices: ARRAY,
  texture: file(assetOf, "Choose an image", { accept: IMAGES, valueFrom: newImage }, thumbnail),
  asset: file(assetSummary, "Choose a file", { valueFrom: oneAsset }),
  font: file(assetSummary, "The default", { accept: ".ttf,.otf,.ttc", valueFrom: oneAsset }),
  files: file(filesSummary, "Choose a model", { multiple: true, valueFrom: (assets) => Object.fromEntries(assets) }),
  environment: { ...single(String, same, environmentInput), upload: { accept: IMAGES, valueFrom: oneAsset } },
  face_materials: summary(faceMaterialsSummary),
  tracks: summary(tracksSummary),
  which: single(String, parseWhich, plainText),
  boolean: single(
    String,
    (text) => text === "true",
    (text, { label }) =>
      html`<input type="checkbox" role="switch" aria-label=${label} .checked=${live(text === "true")} />
        ${text === undefined ? html`<span class="summary">${MIXED}</span>` : nothing}`,
  ),
  choice: single(String, same, (text, { label, schema }) => {
    const choices = schema.enum ?? [];
    return select(text, label, schema.default === undefined ? ["", ...choices] : choices);
  }),
  color: single(
    formatColor,
    (text) => text.trim().replace(/^([\da-f]{3}){1,2}$/i, "#$&"),
    (text, { label }) =>
      html`<input type="color" data-instant aria-label="${label} picker" .value=${live(swatchOf(text ?? ""))} />
        ${textInput(text, label, "automatic")}`,
  ),
};

/** The fields that their kind's control does not suit. */
const CONTROLS_BY_NAME: Partial<Record<string, Control>> = {
  // An <input> would drop the line breaks.
  text: single(
    String,
    same,
    (text, { label }) => html`<textarea data-instant rows="2" aria-label=${label} .value=${live(text ?? "")}></textarea>`,
  ),
  ranges: single(
    (value: number[] | Slice) => (Array.isArray(value) ? value.join(" ") : arraySummary(value)),
    (text) => text.trim().split(/,?\s+/).map(parseNumber),
    (text, { label }) => textInput(text, label, "distances, such as 10 50"),
  ),
  started: summary(momentSummary),
};

/** A kind with no control of its own is edited as JSON. */
export function controlFor(name: string, schema: FieldSchema): Control {
  return CONTROLS_BY_NAME[name] ?? CONTROLS[schema["x-kind"]] ?? JSON_TEXT;
}
