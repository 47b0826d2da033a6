// Uploads files, and has the server add the models among them to a scene.
import { type Client, type ImportProgress, isError, type ModelFile, uploadFiles } from "../../sdk/index.js";
import type { OpenScene } from "../state/open-scene.js";

export interface Imported {
  name: string;
  id: string;
  warnings: string[];
}

/** Asks the user which of these models to import. */
export type Chooser = (names: string[]) => Promise<string[]>;

export interface Reading {
  open: OpenScene;
  files: ModelFile[];
  /** The names of those files that have a format which the server reads. */
  models: string[];
  choose: Chooser;
  signal: AbortSignal;
  progress: (title: string, share?: number) => void;
}

const VERBS: Record<ImportProgress["stage"], string> = {
  uploading: "Uploading",
  waiting: "Waiting to read",
  unpacking: "Unpacking",
  reading: "Reading",
  checking: "Checking",
  adding: "Adding",
};

export const baseName = (name: string) => name.slice(name.lastIndexOf("/") + 1);

const isLoose = (name: string) => !name.includes("/");
const isLooseZip = (name: string) => isLoose(name) && name.toLowerCase().endsWith(".zip");

/**
 * Files and zips that were given one by one are all wanted. Of what a folder or a zip holds, the user
 * chooses. One model that fails does not keep the others out, and cancelling keeps those that are in.
 */
export async function readModels(client: Client, reading: Reading): Promise<Imported[]> {
  const { open, models, choose, signal, progress } = reading;
  const assets = await uploadFiles(
    client,
    reading.files,
    ({ name, fraction }) => {
      if (name) progress(`${VERBS.uploading} ${baseName(name)}`, fraction === 0 ? undefined : fraction);
    },
    signal,
  );
  const imported: Imported[] = [];

  const read = async (files: Record<string, string>, main: string | undefined, title: string) => {
    const onProgress = ({ stage, fraction }: Pick<ImportProgress, "stage" | "fraction">) => {
      progress(`${VERBS[stage]} ${title}`, fraction);
    };
    try {
      const params = { scene: open.scene.name, main, files, progress: true };
      const result = await client.call("scene.import", params, undefined, { signal, onProgress });
      imported.push({ ...result, name: baseName(result.main ?? title) });
    } catch (error) {
      if (isError(error, "disconnected")) throw error;
      const several = isError(error, "invalid") && main === undefined ? error.data.models : undefined;
      if (!several && !isError(error, "cancelled")) open.notices.fail(`Could not import ${title}`, error);
      if (!several) return;
      progress("Choosing among the models");
      const chosen = several.every(isLoose) ? several : await choose(several);
      for (const name of chosen) await read(files, name, baseName(name));
    }
  };

  const assetsOf = (wanted: (name: string) => boolean) =>
    Object.fromEntries(Object.entries(assets).filter(([name]) => wanted(name)));
  const [first, ...others] = models.filter((name) => !isLooseZip(name));
  const title = first && others.length === 0 ? baseName(first) : "the files";
  if (first) await read(assetsOf((name) => !isLooseZip(name)), undefined, title);
  for (const zip of models.filter(isLooseZip)) {
    await read(assetsOf((name) => name === zip || !models.includes(name)), undefined, zip);
  }
  return imported;
}
