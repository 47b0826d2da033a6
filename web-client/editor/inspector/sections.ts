// Sorts the fields that some nodes have in common into sections. One that is not named here still gets a row.
import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { NodeDetails } from "../../sdk/index.js";
import { appearanceOf, isGroup, type Target } from "../commands/change-node.js";
import { isPaintedOver } from "../commands/paint-over.js";
import { icon } from "../icons.js";
import type { FieldSchema } from "../state/node-types.js";
import { nameOf } from "../state/selection.js";
import { labelOf } from "../words.js";
import "./field-row.js";
import type { Field } from "./field-row.js";
import { describeField, describeKey, hasField, type Subject, targetsOf } from "./fields.js";

const GENERAL = ["name", "visible"];
const TRANSFORM = ["translation", "rotation", "scale"];
const RARELY_TYPED_KINDS = ["matrix", "points", "colors", "indices", "numbers", "nodes"];
const BY_SHADING: Partial<Record<string, string[]>> = {
  pbr: ["metallic", "roughness", "emissive"],
  phong: ["specular", "shininess", "emissive"],
};
const BY_TYPE: Partial<Record<string, string[]>> = { lines: ["line_width"], points: ["point_size"] };

/** Which sections the user has folded or unfolded, so that they stay so from one node to the next. */
class Folds {
  readonly unfolded = new Map<string, boolean>();
}

interface Section {
  key: string;
  title: string;
  unfolded: boolean;
  /** Whether its body is drawn only while it is unfolded. */
  lazy?: boolean;
}

function section({ editor }: Subject, { key, title, unfolded: atFirst, lazy }: Section, body: () => unknown): TemplateResult {
  const { unfolded } = editor.part(Folds);
  const open = unfolded.get(key) ?? atFirst;
  const toggle = ({ target }: Event) => {
    if ((target as HTMLDetailsElement).open === open) return;
    unfolded.set(key, !open);
    editor.changed();
  };
  return html`<details ?open=${open} @toggle=${toggle}>
    <summary>${icon("chevron")}<span>${title}</span></summary>
    ${open || !lazy ? body() : nothing}
  </details>`;
}

/** How a texture of the nodes' own is laid on. */
function mapping(subject: Subject, field: Field) {
  const isOwnImage = ({ node }: Target) => field.name in node.fields && !(field.name === "texture" && isPaintedOver(node));
  if (field.schema["x-kind"] !== "texture" || !subject.targets.every(isOwnImage)) return nothing;
  const keys = [...subject.editor.textureKeys].filter(([key]) => key !== "asset");
  const about = { key: `${field.name} mapping`, title: "Mapping", unfolded: false, lazy: true };
  return section(subject, about, () => rows(subject, keys.map(([key, schema]) => describeKey(field, key, schema))));
}

function rows(subject: Subject, fields: Field[]): unknown {
  return repeat(fields, ({ name }) => name, (field) => html`<field-row .field=${field}></field-row>${mapping(subject, field)}`);
}

function appearanceNames({ node, type }: Target): string[] {
  const shading = appearanceOf(node).shading ?? node.fields.shading ?? "pbr";
  return [
    ...["color", "opacity", ...(BY_SHADING[shading as string] ?? []), "texture", "shading"],
    ...(isGroup(node, type) ? ["override"] : []),
    ...(BY_TYPE[node.type] ?? []),
    ...("material" in node.fields ? ["material"] : []),
  ];
}

/** A material is often detached, and so not in the tree. It is changed here, for all that name it. */
function materialSection({ open, editor }: Subject, material: NodeDetails | undefined) {
  const [target] = targetsOf(editor, material ? [material] : []);
  if (!target) return nothing;
  const subject = { open, editor, targets: [target] };
  const fields = () =>
    appearanceNames(target).flatMap((name) => {
      const schema = target.type.fields.get(name);
      return schema ? [{ ...describeField(subject, name, schema), owner: "Material" }] : [];
    });
  const about = { key: "its material", title: `Material “${nameOf(target.node)}”`, unfolded: false, lazy: true };
  return section(subject, about, () => html`<p class="note">A change shows in all that use it.</p>${rows(subject, fields())}`);
}

export function fieldSections(subject: Subject): unknown[] {
  const { targets, selected, editor } = subject;
  const [first] = targets;
  if (!first) return [];
  const { node, type } = first;
  const oneOfEachType = [...new Map(targets.map((target) => [target.type, target])).values()];
  const isCommon = ([name, schema]: [string, FieldSchema]) => oneOfEachType.every((target) => hasField(target, name, schema));
  const left = new Map([...type.fields].filter(isCommon));
  /** Each field goes to the first section that asks for it. */
  const take = (names: string[]) =>
    names.flatMap((name) => {
      const schema = left.get(name);
      left.delete(name);
      return schema ? [describeField(subject, name, schema)] : [];
    });
  const isRoot = node.type === "root";
  const titled = (title: string, unfolded: boolean, fields: Field[]) =>
    fields.length > 0 ? section(subject, { key: `${title} ${isRoot}`, title, unfolded }, () => rows(subject, fields)) : nothing;

  const isOwn = ([name, { description, "x-kind": kind }]: [string, FieldSchema]) =>
    (name === "ranges" || (name === "morph_weights" && name in node.fields) || !RARELY_TYPED_KINDS.includes(kind)) &&
    editor.nodeTypes.get("group")?.fields.get(name)?.description !== description;
  const own = take([...left].filter(isOwn).map(([name]) => name));
  const general = take(isRoot ? [] : GENERAL);

  const ownTitle = isRoot ? "Scene settings" : oneOfEachType.length > 1 ? "Shape" : labelOf(node.type);
  const ownSection = titled(ownTitle, true, own);
  const shared = [
    titled("Transform", !isRoot, take(TRANSFORM)),
    titled("Appearance", !isRoot, take(appearanceNames(first))),
    materialSection(subject, selected?.material),
  ];
  // A solid is mostly selected to paint or move it; a switch or a light, for its own fields.
  const ownFirst = node.type === "text" || !type.fields.has("shape_matrix");
  return [
    general.length > 0 ? html`<div class="general">${rows(subject, general)}</div>` : nothing,
    ...(ownFirst ? [ownSection, ...shared] : [...shared, ownSection]),
    titled("More", false, take([...left.keys()])),
  ];
}
