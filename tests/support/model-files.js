// Public model files. DIORAMA_MODELS names a folder of them, with their figures in expected.json.
import { readFileSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";

export const MODELS_FOLDER = process.env.DIORAMA_MODELS;

/** The options of a test that reads that folder. */
export const NEEDS_MODELS = { skip: !MODELS_FOLDER && "DIORAMA_MODELS is not set" };

/** Other readers' figures for each model, by its path in the folder. */
export const expectedFigures = () => JSON.parse(readFileSync(join(MODELS_FOLDER, "expected.json"), "utf8"));

/** The bytes of any model, and of the files beside it that it might need, by name. */
export function filesOf(path) {
  const beside = readdirSync(dirname(path)).filter((name) => /\.(bin|mtl|png|jpe?g)$/i.test(name));
  const read = (name) => [name, readFileSync(join(dirname(path), name))];
  return Object.fromEntries([basename(path), ...beside].map(read));
}
