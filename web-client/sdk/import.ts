// Uploads files, and imports the model among them.
import type { Client } from "./client.js";
import { DioramaError } from "./error.js";
import type { Notifications } from "./protocol.generated.js";
import type { Scene } from "./scene.js";
import type { Options, Result } from "./types.js";

export interface ModelFile {
  /** With its folders, as the model names it: `textures/wood.png`. */
  name: string;
  data: Blob | Uint8Array;
}

export interface UploadProgress {
  /** The file that is on its way, or none once all have arrived. */
  name: string | undefined;
  sentBytes: number;
  totalBytes: number;
}

export interface ImportProgress extends UploadProgress {
  stage: "uploading" | Notifications["import.progress"]["stage"];
  /** Of the stage, from 0 to 1, where it is known. */
  fraction?: number;
}

type ProgressListener = (progress: ImportProgress) => void;

export type ImportOptions = Options<"scene.import", "files" | "progress"> & {
  onProgress?: ProgressListener;
  /** The import then fails as `cancelled` and changes nothing, unless it has made its revision. */
  signal?: AbortSignal;
};

/** Room in a message for the JSON in front of a file. */
const ENVELOPE_BYTES = 128;

const sizeOf = ({ data }: ModelFile) => (data instanceof Uint8Array ? data.length : data.size);
const sizeOfAll = (files: ModelFile[]) => files.reduce((sum, file) => sum + sizeOf(file), 0);

/** The server answers a message past its limit by closing the connection, so never send one. */
function checkSize(client: Client, file: ModelFile): void {
  const limit = client.info?.limits.message_bytes ?? Infinity;
  if (sizeOf(file) + ENVELOPE_BYTES <= limit) return;
  throw new DioramaError(
    `${file.name} has ${sizeOf(file)} bytes, and the server takes messages of up to ${limit}; ` +
      "start it with a larger --limit message_bytes=BYTES",
    { kind: "limit" },
  );
}

/** Gives each file's asset id by its name, as `scene.import` takes them. */
export async function uploadFiles(
  client: Client,
  files: ModelFile[],
  onProgress?: ProgressListener,
  signal?: AbortSignal,
): Promise<Record<string, string>> {
  for (const file of files) checkSize(client, file);
  const totalBytes = sizeOfAll(files);
  const assets = new Map<string, string>();
  let sentBytes = 0;
  const report = (name?: string) =>
    onProgress?.({ stage: "uploading", fraction: sentBytes / Math.max(totalBytes, 1), name, sentBytes, totalBytes });
  for (const { name, data } of files) {
    report(name);
    const bytes = data instanceof Uint8Array ? data : new Uint8Array(await data.arrayBuffer());
    assets.set(name, (await client.call("asset.put", {}, bytes, { signal })).asset);
    sentBytes += bytes.length;
  }
  report();
  return Object.fromEntries(assets);
}

export async function importFiles(
  { client, name }: Scene,
  files: ModelFile[],
  { onProgress, signal, ...options }: ImportOptions,
): Promise<Result<"scene.import">> {
  const assets = await uploadFiles(client, files, onProgress, signal);
  const totalBytes = sizeOfAll(files);
  const params = { ...options, scene: name, files: assets, progress: onProgress && true };
  return client.call("scene.import", params, undefined, {
    signal,
    onProgress: ({ stage, fraction }) =>
      onProgress?.({ stage, fraction, name: undefined, sentBytes: totalBytes, totalBytes }),
  });
}
