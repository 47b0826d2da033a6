// What the server says about its node types, so that the inspector needs no code for any of them.
import type { Client } from "../../sdk/index.js";

export interface FieldSchema {
  "x-kind": string;
  description?: string;
  default?: unknown;
  enum?: string[];
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
}

export interface NodeType {
  description: string;
  fields: Map<string, FieldSchema>;
}

interface TypeSchema {
  description?: string;
  properties: Record<string, FieldSchema>;
}

const PREFIX = "fields.";

export async function readNodeTypes(client: Client): Promise<Map<string, NodeType>> {
  const { components } = await client.call("rpc.discover", {});
  const types = Object.entries(components.schemas as Record<string, TypeSchema>)
    .filter(([key]) => key.startsWith(PREFIX))
    .map(([key, { description = "", properties }]): [string, NodeType] => [
      key.slice(PREFIX.length),
      { description, fields: new Map(Object.entries(properties)) },
    ]);
  return new Map(types);
}
