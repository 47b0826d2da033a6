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

export interface Description {
  nodeTypes: Map<string, NodeType>;
  /** Those of a texture's object. */
  textureKeys: Map<string, FieldSchema>;
  /** The names of each method's parameters. */
  methods: Map<string, string[]>;
}

export async function readDescription(client: Client): Promise<Description> {
  const document = await client.call("rpc.discover", {});
  const schemas = document.components.schemas as Record<string, TypeSchema>;
  const methods = document.methods as { name: string; params: { name: string }[] }[];
  const types = Object.entries(schemas)
    .filter(([key]) => key.startsWith(PREFIX))
    .map(([key, { description = "", properties }]): [string, NodeType] => [
      key.slice(PREFIX.length),
      { description, fields: new Map(Object.entries(properties)) },
    ]);
  return {
    nodeTypes: new Map(types),
    textureKeys: new Map(Object.entries(schemas.TextureObject?.properties ?? {})),
    methods: new Map(methods.map(({ name, params }) => [name, params.map((param) => param.name)])),
  };
}
