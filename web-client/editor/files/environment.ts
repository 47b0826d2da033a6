// Makes a dropped panorama the root's `environment`.
import { type Fields, type ModelFile, uploadFiles } from "../../sdk/index.js";
import { baseName } from "../commands/read-models.js";
import type { OpenScene } from "../state/open-scene.js";

/** One that came in a folder with other things may belong to them, so it is left alone. */
export function panoramasAmong(files: ModelFile[]): ModelFile[] {
  return files.filter(({ name }) => /\.(hdr|exr)$/i.test(name) && (files.length === 1 || !name.includes("/")));
}

/** It reports its own failure, in the notice `inPlaceOf` if that is given. */
export async function setEnvironment(open: OpenScene, files: ModelFile[], inPlaceOf?: number): Promise<void> {
  const { notices, scene } = open;
  const name = baseName(files[0]?.name ?? "");
  const setRoot = (fields: Fields, label: string) => open.edit([{ op: "set", id: "root", fields }], { label });
  const run = () => {
    notices.attempt("Could not show it", setRoot({ environment_visible: true }, "Show the environment"));
  };
  const notice = notices.show({ tone: "progress", title: `Uploading ${name}` }, inPlaceOf);
  try {
    if (files.length > 1) throw new Error("a scene has one environment; drop one HDR image at a time");
    if (/\.exr$/i.test(name)) throw new Error("the server does not read OpenEXR; save it as a Radiance .hdr");
    const [environment] = Object.values(await scene.client.aside((client) => uploadFiles(client, files)));
    await setRoot({ environment }, "Set the environment");
    notices.show({ tone: "success", title: `${name} now lights the scene`, action: { label: "Show it as the background", run } }, notice);
  } catch (error) {
    notices.fail("Could not set the environment", error, notice);
  }
}
