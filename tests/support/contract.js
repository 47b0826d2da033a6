// Holds the server to its OpenRPC document, which a test keeps equal to what rpc.discover gives.
import { readFileSync } from "node:fs";

import Ajv from "ajv";

import { decodeMessage } from "./client.js";

// The table of errors in protocol/README.md.
const ERROR_CODES = {
  invalid: [-32602, -32700, -32600],
  not_found: [-32001, -32601],
  already_exists: [-32002],
  cycle: [-32003],
  conflict: [-32004],
  limit: [-32005],
  forbidden: [-32006],
  unsupported: [-32007],
  storage: [-32008],
  cancelled: [-32009],
  internal: [-32603],
};

// A visit has whichever fields were asked for, and the document is described only in outline.
const OPEN_SCHEMAS = ["Visit", "OpenRpcDocument"];

// Each test file compiles its validators anew, and that costs more than running them. The document
// is no schema at its top, so the meta-schema would find nothing in it to check.
const QUICK_TO_COMPILE = { meta: false, validateSchema: false, inlineRefs: false, code: { optimize: false } };

/** Results may gain keys, so the document leaves them open. Here a key that it lacks is a fault. */
function close(schema) {
  if (schema.properties) schema.additionalProperties ??= false;
  const { properties = {}, anyOf = [], items } = schema;
  [...Object.values(properties), ...anyOf, ...(items ? [items] : [])].forEach(close);
}

function refuse(fault, value) {
  throw new Error(`${fault}, in ${JSON.stringify(value).slice(0, 1000)}`);
}

const hasKeys = (object, ...keys) => Object.keys(object).length === keys.length && keys.every((key) => key in object);

class Contract {
  #ajv = new Ajv({ strict: false, strictNumbers: true, validateFormats: false, ...QUICK_TO_COMPILE });

  constructor(text) {
    this.document = JSON.parse(text);
    const closed = JSON.parse(text);
    for (const [name, schema] of Object.entries(closed.components.schemas)) if (!OPEN_SCHEMAS.includes(name)) close(schema);
    this.#ajv.addSchema(closed, "openrpc");
  }

  /** It answers a call of one of `methods`; by default, of any. */
  checkReply(reply, methods = this.document.methods.map(({ name }) => name)) {
    const outcome = "error" in reply ? "error" : "result";
    if (reply.jsonrpc !== "2.0" || !hasKeys(reply, "jsonrpc", "id", outcome)) refuse("this is no JSON-RPC 2.0 reply", reply);
    if (outcome === "error") {
      const { code, message, data } = reply.error;
      if (!message || !ERROR_CODES[data?.kind]?.includes(code)) refuse("an error needs a message, a kind and that kind's code", reply);
    } else {
      const faults = methods.map((method) => this.#fault("methods", method, "result/schema", reply.result));
      if (faults.every(Boolean)) refuse(faults[0], reply.result);
    }
  }

  checkNotification(notice) {
    if (notice.jsonrpc !== "2.0" || !hasKeys(notice, "jsonrpc", "method", "params")) refuse("this is no JSON-RPC 2.0 notification", notice);
    const fault = this.#fault("x-notifications", notice.method, "params", notice.params);
    if (fault) refuse(fault, notice.params);
  }

  /** Whether `value` fits the schema `components.schemas[name]`. */
  accepts(name, value) {
    return this.#ajv.getSchema(`openrpc#/components/schemas/${name}`)(value);
  }

  #fault(list, name, place, value) {
    const index = this.document[list].findIndex((entry) => entry.name === name);
    if (index < 0) return `${name} is not among the ${list} of the OpenRPC document`;
    const validate = this.#ajv.getSchema(`openrpc#/${list}/${index}/${place}`);
    if (validate(value)) return undefined;
    const stray = validate.errors.flatMap(({ params }) => params.additionalProperty ?? []);
    return [this.#ajv.errorsText(validate.errors, { dataVar: name }), ...stray].join(": ");
  }
}

export const contract = new Contract(readFileSync(new URL("../../protocol/openrpc.json", import.meta.url), "utf8"));

/** The requests of a message in either form, or none if it cannot be read. */
function requestsIn(bytes) {
  try {
    const isFramed = bytes[3] < 9;
    return [JSON.parse(isFramed ? bytes.subarray(4, 4 + bytes.readUInt32LE()) : bytes)].flat();
  } catch {
    return [];
  }
}

/** For a client that does not pair replies with requests. An id whose request was unreadable may answer any method. */
export class Conversation {
  #pieces = [];
  #methods = new Map();

  sent(data, { fin = true } = {}) {
    this.#pieces.push(Buffer.isBuffer(data) ? data : Buffer.from(data));
    if (!fin) return;
    const pieces = this.#pieces.splice(0);
    for (const request of requestsIn(pieces.length > 1 ? Buffer.concat(pieces) : pieces[0])) {
      this.#methods.set(request?.id, (this.#methods.get(request?.id) ?? new Set()).add(request?.method));
    }
  }

  /** Checks a reply, a batch of them or a notification, and gives it back. */
  received(message) {
    for (const each of [message].flat()) {
      const methods = this.#methods.get(each.id);
      if ("method" in each) contract.checkNotification(each);
      else contract.checkReply(each, methods && [...methods]);
    }
    return message;
  }
}

/** Checks whatever JSON an HTTP response carries. `body` is the request's. */
export function checkResponse(path, body, { status, headers, bytes }) {
  const route = path.split("?")[0];
  const isFramed = route === "/rpc" && headers["content-type"] === "application/octet-stream";
  if (bytes.length === 0 || (headers["content-type"] !== "application/json" && !isFramed)) return;
  const { message } = decodeMessage(bytes, isFramed);
  if (route === "/rpc" || "jsonrpc" in message) {
    const conversation = new Conversation();
    if (route === "/rpc") conversation.sent(body ?? "");
    conversation.received(message);
  } else if (route === "/assets" && !contract.accepts("StoredAsset", message)) {
    refuse(`the response of ${status} is no StoredAsset`, message);
  }
}
