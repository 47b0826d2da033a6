// Holds the server to its own OpenRPC document.
import Ajv from "ajv";

const ERROR_KINDS = [
  ...["invalid", "not_found", "already_exists", "cycle", "conflict", "limit", "forbidden"],
  ...["unsupported", "storage", "cancelled", "internal"],
];

// Each test file compiles its validators anew, and that costs more than running them. The document
// is no schema at its top, so the meta-schema would find nothing in it to check.
const QUICK_TO_COMPILE = { meta: false, validateSchema: false, inlineRefs: false, code: { optimize: false } };

export class Contract {
  #ajv = new Ajv({ strict: false, validateFormats: false, ...QUICK_TO_COMPILE });

  constructor(document) {
    this.document = document;
    this.#ajv.addSchema(document, "openrpc");
  }

  checkResult(method, result) {
    this.#check("methods", method, "result/schema", result);
  }

  checkNotification(method, params) {
    this.#check("x-notifications", method, "params", params);
  }

  checkError(error) {
    if (!Number.isInteger(error.code) || !error.message || !ERROR_KINDS.includes(error.data?.kind)) {
      throw new Error(`an error needs a code, a message and a kind: ${JSON.stringify(error)}`);
    }
  }

  /** Whether `value` fits the schema `components.schemas[name]`. */
  accepts(name, value) {
    return this.#ajv.getSchema(`openrpc#/components/schemas/${name}`)(value);
  }

  #check(list, name, place, value) {
    const index = this.document[list].findIndex((entry) => entry.name === name);
    if (index < 0) throw new Error(`${name} is not among the ${list} of rpc.discover`);
    const validate = this.#ajv.getSchema(`openrpc#/${list}/${index}/${place}`);
    if (!validate(value)) {
      const faults = this.#ajv.errorsText(validate.errors, { dataVar: name });
      throw new Error(`${faults}, in ${JSON.stringify(value).slice(0, 1000)}`);
    }
  }
}
