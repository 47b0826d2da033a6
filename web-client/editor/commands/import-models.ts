// Imports every model among some files, and says how it goes.
import { type Client, isError, type ModelFile, type Op, type Result, uploadFiles } from "../../sdk/index.js";
import type { Notice } from "../state/notices.js";
import type { OpenScene } from "../state/open-scene.js";
import { counted } from "../words.js";
import { lightsBelow, putOnStage, takeOffStage } from "./stage.js";

interface Imported {
  name: string;
  id: string;
  warnings: string[];
}

const baseName = (name: string) => name.slice(name.lastIndexOf("/") + 1);

export function formatList(open: OpenScene): string {
  return open.scene.client.info?.formats.map((format) => `.${format}`).join(", ") ?? "";
}

/** One model that fails does not keep the others out. */
async function importEach(
  client: Client,
  open: OpenScene,
  models: ModelFile[],
  files: ModelFile[],
  progress: (title: string, share?: number) => void,
): Promise<Imported[]> {
  const scene = open.scene.name;
  const assets = await uploadFiles(client, files, ({ name, sentBytes, totalBytes }) => {
    const share = sentBytes > 0 ? sentBytes / totalBytes : undefined;
    if (name) progress(`Uploading ${baseName(name)}`, share);
  });
  const modelNames = new Set(models.map(({ name }) => name));
  const imported: Imported[] = [];
  for (const [index, { name: main }] of models.entries()) {
    const name = baseName(main);
    progress(`Reading ${name}`, index > 0 ? index / models.length : undefined);
    const needed = Object.entries(assets).filter(([key]) => key === main || !modelNames.has(key));
    try {
      const params = { scene, main, files: Object.fromEntries(needed) };
      imported.push({ ...(await client.call("scene.import", params)), name });
    } catch (error) {
      if (isError(error, "disconnected")) throw error;
      open.notices.fail(`Could not import ${name}`, error);
    }
  }
  return imported;
}

type Remarks = Pick<Notice, "details" | "action">;

async function stage(open: OpenScene, ids: string[], before: Result<"scene.stats">): Promise<Remarks | undefined> {
  const staged = await putOnStage(open, ids, before.bounds);
  if (!staged) return undefined;
  const run = () => {
    open.notices.attempt("Could not move the model", takeOffStage(open, staged));
  };
  const placed =
    ids.length === 1
      ? "Scaled and moved to fit this scene."
      : "Scaled and moved together, as parts of one thing. To stand them side by side, drop one at a time.";
  return {
    details: [placed, ...(staged.lights.length > 0 ? ["Its own lights are switched off."] : [])],
    action: { label: "Use the file's own size and place", run },
  };
}

/** A scene's first light puts out the studio's, which can leave everything else in the dark. */
async function offerStudio(open: OpenScene, ids: string[], before: Result<"scene.stats">): Promise<Remarks> {
  const lights = before.types.light ? [] : await lightsBelow(open.scene, ids);
  if (lights.length === 0) return {};
  const run = () => {
    const ops = lights.map((id): Op => ({ op: "remove", id, missing_ok: true }));
    open.notices.attempt("Could not remove the lights", open.edit(ops, { label: "Remove lights" }));
  };
  return {
    details: ["Its own lights now light the scene, in place of the studio's."],
    action: { label: "Remove its lights", run },
  };
}

async function present(open: OpenScene, models: Imported[], before: Result<"scene.stats">): Promise<Notice> {
  // The import may have outlived a cut that this connection has yet to recover from.
  await open.scene.client.ready();
  // A whole scene's file that fills an empty scene brings its own camera and lights.
  const ids = models.map(({ id }) => id).filter((id) => id !== "root");
  const { details = [], action } = (await stage(open, ids, before)) ?? (await offerStudio(open, ids, before));
  if (ids.length > 0) open.view.fit(ids);
  else open.view.resetCamera();
  const only = models.length === 1 ? models[0] : undefined;
  await open.selection.select(only && ["root", ...ids]);

  const warnings = models.flatMap(({ name, warnings }) =>
    warnings.map((warning) => (only ? warning : `${name}: ${warning}`)),
  );
  return {
    tone: warnings.length > 0 ? "warning" : "success",
    title: `Imported ${only?.name ?? counted(models.length, "model")}`,
    details: [...warnings, ...details],
    action,
  };
}

/** `given` may hold models, the files that they name, and anything else that a folder had. */
export async function importModels(open: OpenScene, given: Promise<ModelFile[]>): Promise<void> {
  const { notices, scene } = open;
  notices.dismissFinished();
  const notice = notices.show({ tone: "progress", title: "Opening files" });
  try {
    const files = (await given).filter(({ name }) => !baseName(name).startsWith("."));
    const formats = scene.client.info?.formats ?? [];
    const models = files.filter(({ name }) =>
      formats.some((format) => name.toLowerCase().endsWith(`.${format}`)),
    );
    if (models.length === 0) {
      const only = files.length === 1 ? files[0]?.name : undefined;
      const cause = only ? `${only} is not a model` : "there is no model among these files";
      throw new Error(`${cause}; give one of ${formatList(open)}, with the files that it names`);
    }
    const progress = (title: string, share?: number) => {
      notices.show({ tone: "progress", title, share }, notice);
    };
    // Where a model is put depends on where the last one was.
    await open.inTurn(async () => {
      await scene.client.ready();
      const before = await scene.stats();
      const imported = await scene.client.aside((client) => importEach(client, open, models, files, progress));
      if (imported.length === 0) notices.dismiss(notice);
      else notices.show(await present(open, imported, before), notice);
    });
  } catch (error) {
    notices.fail("Could not import", error, notice);
  }
}
