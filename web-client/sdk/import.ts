// Uploads files, and imports the model among them.
import type { Client } from "./client.js";
import { DioramaError } from "./error.js";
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

type ProgressListener = (progress: UploadProgress) => void;

export type ImportOptions = Options<"scene.import", "files"> & { onProgress?: ProgressListener };

/** Room in a message for the JSON in front of a file. */
const ENVELOPE_BYTES = 128;

const sizeOf = ({ data }: ModelFile) => (data instanceof Uint8Array ? data.length : data.size);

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
): Promise<Record<string, string>> {
  for (const file of files) checkSize(client, file);
  const totalBytes = files.reduce((sum, file) => sum + sizeOf(file), 0);
  const assets = new Map<string, string>();
  let sentBytes = 0;
  for (const { name, data } of files) {
    onProgress?.({ name, sentBytes, totalBytes });
    const bytes = data instanceof Uint8Array ? data : new Uint8Array(await data.arrayBuffer());
    assets.set(name, (await client.call("asset.put", {}, bytes)).asset);
    sentBytes += bytes.length;
  }
  onProgress?.({ name: undefined, sentBytes, totalBytes });
  return Object.fromEntries(assets);
}

export async function importFiles(
  { client, name }: Scene,
  files: ModelFile[],
  { onProgress, ...options }: ImportOptions,
): Promise<Result<"scene.import">> {
  const assets = await uploadFiles(client, files, onProgress);
  return client.call("scene.import", { ...options, scene: name, files: assets });
}
