// Writes the SDK's protocol types from the server's OpenRPC document. Usage: node generate-types.js
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { isDeepStrictEqual } from "node:util";

export const DOCUMENT = new URL("../protocol/openrpc.json", import.meta.url);
export const OUTPUT = new URL("sdk/protocol.generated.ts", import.meta.url);

const LONGEST_TUPLE = 4;
const SCALARS = { integer: "number", number: "number", string: "string", boolean: "boolean", null: "null" };

const indented = (text) => text.replaceAll(/^(?=.)/gm, "  ");
const block = (lines) => `{\n${indented(lines.join("\n"))}\n}`;
const comment = (text) => (text ? `/** ${text.replaceAll("*/", "*\\/")} */\n` : "");
const key = (name) => (/^\w+$/.test(name) ? name : JSON.stringify(name));
const grouped = (type) => (/^[\w"[\]]+$/.test(type) ? type : `(${type})`);

/** `fields.box` becomes BoxFields. `Array` would hide JavaScript's own, and becomes ArrayValue. */
function typeName(schemaName) {
  const words = schemaName.split(".").reverse().flatMap((part) => part.split("_"));
  const name = words.map((word) => word[0].toUpperCase() + word.slice(1)).join("");
  return ["Array", "Error", "Object"].includes(name) ? `${name}Value` : name;
}

function arrayType({ items = {}, minItems, maxItems }) {
  if (Array.isArray(items)) return `[${items.map(typeOf).join(", ")}]`;
  return minItems > 0 && minItems === maxItems && maxItems <= LONGEST_TUPLE
    ? `[${Array(maxItems).fill(typeOf(items)).join(", ")}]`
    : `${grouped(typeOf(items))}[]`;
}

function objectType({ properties = {}, required = [], additionalProperties }) {
  const members = Object.entries(properties).map(([name, schema]) => {
    const mark = required.includes(name) ? "" : "?";
    return `${comment(schema.description)}${key(name)}${mark}: ${typeOf(schema)};`;
  });
  if (members.length > 0) return block(members);
  return `Record<string, ${additionalProperties === false ? "never" : typeOf(additionalProperties ?? {})}>`;
}

function typeOf(schema) {
  if (schema === true) return "unknown";
  if (schema.$ref) return typeName(schema.$ref.split("/").at(-1));
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.type) {
    const one = (type) => SCALARS[type] ?? (type === "array" ? arrayType : objectType)(schema);
    return [schema.type].flat().map(one).join(" | ");
  }
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) return [...new Set(choices.map(typeOf))].join(" | ");
  return schema.allOf?.map((part) => grouped(typeOf(part))).join(" & ") ?? "unknown";
}

/** Most of a node type's fields are the group's, and are named rather than repeated. */
function fieldsType({ properties }, group) {
  const isShared = (name) => isDeepStrictEqual(properties[name], group.properties[name]);
  const shared = Object.keys(group.properties).filter(isShared);
  const base =
    shared.length === Object.keys(group.properties).length
      ? "GroupFields"
      : `Pick<GroupFields, ${typeOf({ enum: shared })}>`;
  const own = Object.entries(properties).filter(([name]) => !isShared(name));
  return own.length > 0 ? `${base} & ${objectType({ properties: Object.fromEntries(own) })}` : base;
}

function methodMember({ name, summary, description, params, result }) {
  const parameters = objectType({
    properties: Object.fromEntries(params.map((param) => [param.name, param.schema])),
    required: params.filter((param) => param.required).map((param) => param.name),
    additionalProperties: false,
  });
  const members = [`params: ${parameters};`, `result: ${typeOf(result?.schema ?? {})};`];
  return `${comment(summary ?? description)}${key(name)}: ${block(members)};`;
}

export function generateTypes(document) {
  const { schemas } = document.components;
  const group = schemas["fields.group"];
  const isNodeType = (name) => name.startsWith("fields.");
  const aliases = Object.entries(schemas).map(([name, schema]) => {
    const type = isNodeType(name) && schema !== group ? fieldsType(schema, group) : typeOf(schema);
    return `${comment(schema.description)}export type ${typeName(name)} = ${type};`;
  });
  const interfaces = {
    FieldsByType: Object.keys(schemas)
      .filter(isNodeType)
      .map((name) => `${name.split(".")[1]}: ${typeName(name)};`),
    Methods: document.methods.map(methodMember),
    Notifications: document["x-notifications"].map(
      ({ name, description, params }) => `${comment(description)}${key(name)}: ${typeOf(params)};`,
    ),
  };
  return `${[
    "// Written by `make generate` from protocol/openrpc.json. Do not edit.",
    ...aliases,
    ...Object.entries(interfaces).map(([name, lines]) => `export interface ${name} ${block(lines)}`),
  ].join("\n\n")}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(OUTPUT, generateTypes(JSON.parse(readFileSync(DOCUMENT, "utf8"))));
}
