// Commands as the console reads and writes them.
import type { Call } from "../state/traffic.js";
import { messageOf, shortened } from "../words.js";

export type Command = Pick<Call, "method" | "params">;

const LINE_LENGTH = 80;
const LONGEST_TEXT = 20_000;

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    const advice = "that is not JSON, whose keys and strings take straight double quotes";
    throw new Error(`${advice}: ${messageOf(error)}`, { cause: error });
  }
}

/** Takes a method and its parameters, a whole JSON-RPC request, an op, or a list of ops. */
export function parseCommand(line: string): Command {
  const [, name, rest = ""] = /^([a-z][\w.]*)?\s*(.*)$/is.exec(line.trim()) ?? [];
  const value = rest === "" ? {} : parseJson(rest);
  if (name === undefined && (Array.isArray(value) || (isObject(value) && "op" in value))) {
    return { method: "scene.edit", params: { ops: [value].flat() } };
  }
  const { method, params = {} } = name === undefined && isObject(value) ? value : { method: name, params: value };
  if (typeof method !== "string") throw new Error("start with a method, such as scene.stats");
  if (!isObject(params)) throw new Error('parameters are an object, such as {"id": "root"}');
  return { method: method.toLowerCase(), params };
}

/** The `key` is left out, since a call that repeats one is not applied again. */
export const paramsOf = ({ params }: Command) => ({ ...params, key: undefined });

/** A line that `parseCommand` reads. */
export const commandText = (command: Command) => `${command.method} ${JSON.stringify(paramsOf(command))}`;

function indented(value: unknown, indent: string): string {
  const compact = JSON.stringify(value);
  if (compact.length + indent.length <= LINE_LENGTH || typeof value !== "object" || value === null) return compact;
  if (Array.isArray(value) && value.every((part) => typeof part === "number")) return compact;
  const inner = `${indent}  `;
  const lines = Object.entries(value)
    .filter(([, part]) => part !== undefined)
    .map(([key, part]) => inner + (Array.isArray(value) ? "" : `${JSON.stringify(key)}: `) + indented(part, inner));
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  return `${open ?? ""}\n${lines.join(",\n")}\n${indent}${close ?? ""}`;
}

/** JSON in which whatever fits on a line stays on one. */
export const prettyJson = (value: unknown) => shortened(indented(value ?? null, ""), LONGEST_TEXT);
