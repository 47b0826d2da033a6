// Sorts a node's fields into sections. A field that is not named here still gets a row.
import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { appearanceOf, isAppearance, isGroup, setField, stopOverriding } from "../commands/change-node.js";
import { icon } from "../icons.js";
import type { FieldSchema, NodeType } from "../state/node-types.js";
import type { OpenScene } from "../state/open-scene.js";
import { nameOf, type Selected } from "../state/selection.js";
import { labelOf } from "../words.js";
import { colorHint } from "./color-hint.js";
import "./field-row.js";
import type { Field } from "./field-row.js";

const GENERAL = ["name", "visible"];
const TRANSFORM = ["translation", "rotation", "scale"];
const RARELY_TYPED_KINDS = ["matrix", "points", "colors", "indices", "numbers", "nodes"];
const BY_SHADING: Partial<Record<string, string[]>> = {
  pbr: ["metallic", "roughness", "emissive"],
  phong: ["specular", "shininess", "emissive"],
};

/** The outermost ancestor whose `override` decides this field. */
function overrider({ ancestors }: Selected, name: string) {
  return ancestors.find(({ node }) => node.fields.override === true && name in node.fields);
}

/** Says what a switch's `which` comes to. */
function whichHint({ chosen }: Selected): TemplateResult {
  const choices = "A part's number, from 0, or none or all.";
  return chosen ? html`It shows <q>${nameOf(chosen.node)}</q>. ${choices}` : html`${choices}`;
}

function describe(open: OpenScene, selected: Selected, type: NodeType, name: string, schema: FieldSchema): Field {
  const { node } = selected;
  const own = node.fields[name];
  const inheritable = isAppearance(node, type, name);
  const inForce = (inheritable ? appearanceOf(node)[name] : undefined) ?? schema.default;
  const inherited = JSON.stringify(inForce) !== JSON.stringify(schema.default);
  const field: Field = {
    name,
    schema,
    value: own ?? inForce,
    origin: own !== undefined ? "own" : inherited ? "inherited" : "default",
    hint: inheritable && name === "color" ? colorHint(open, node, type) : undefined,
    readOnly: open.readOnly,
    apply: (value, gesture) => setField(open, { node, type, name }, value, gesture),
    report: (error) => {
      open.notices.fail(`Could not change the ${labelOf(name).toLowerCase()} of “${nameOf(node)}”`, error);
    },
  };
  if (name === "which") field.hint = whichHint(selected);

  const master = inheritable ? overrider(selected, name) : undefined;
  if (!master) return field;
  const release = () => {
    open.notices.attempt("Could not stop the override", stopOverriding(open, master.node));
  };
  const lock = html`<q>${nameOf(master.node)}</q> sets this for all its parts.
    <button type="button" class="link" @click=${release}>Let parts choose</button>`;
  return { ...field, value: inForce, origin: "inherited", lock };
}

export function section(title: string, open: boolean, body: unknown, count?: number): TemplateResult {
  return html`<details ?open=${open}>
    <summary>${icon("chevron")}${title}<small>${count?.toLocaleString("en") ?? nothing}</small></summary>
    ${body}
  </details>`;
}

/** `common` has the fields that most types share. */
export function fieldSections(open: OpenScene, selected: Selected, type: NodeType, common: NodeType) {
  const { node } = selected;
  const left = new Map(type.fields);
  /** Each field goes to the first section that asks for it. */
  const take = (names: string[]) =>
    names.flatMap((name) => {
      const schema = left.get(name);
      left.delete(name);
      return schema ? [describe(open, selected, type, name, schema)] : [];
    });
  const rows = (fields: Field[]) =>
    repeat(fields, ({ name }) => name, (field) => html`<field-row .field=${field}></field-row>`);
  const titled = (title: string, unfolded: boolean, fields: Field[]) =>
    fields.length > 0 ? section(title, unfolded, rows(fields)) : nothing;

  const isRoot = node.type === "root";
  const isOwn = ([name, { description, "x-kind": kind }]: [string, FieldSchema]) =>
    (name === "ranges" || (name === "morph_weights" && name in node.fields) || !RARELY_TYPED_KINDS.includes(kind)) &&
    common.fields.get(name)?.description !== description;
  const own = take([...left].filter(isOwn).map(([name]) => name));
  const general = take(isRoot ? [] : GENERAL);
  const { shading } = appearanceOf(node);
  const appearance = take([
    "color",
    "opacity",
    ...(BY_SHADING[String(shading)] ?? []),
    "shading",
    ...(isGroup(node, type) ? ["override"] : []),
    ...(node.type === "lines" ? ["line_width"] : node.type === "points" ? ["point_size"] : []),
  ]);
  const transform = take(TRANSFORM);

  const ownSection = titled(isRoot ? "Scene settings" : labelOf(node.type), true, own);
  const shared = [titled("Appearance", !isRoot, appearance), titled("Transform", !isRoot, transform)];
  // A solid is mostly selected to paint or move it; a switch or a light, for its own fields.
  const ownFirst = node.type === "text" || !(isRoot || type.fields.has("shape_matrix"));

  return {
    general: general.length > 0 ? html`<div class="general">${rows(general)}</div>` : nothing,
    main: ownFirst ? [ownSection, ...shared] : [...shared, ownSection],
    more: titled("More", false, take([...left.keys()])),
  };
}
