// A line of text for each value that is too large to type.
import type { ArrayValue, FaceMaterials, Files, Tracks } from "../../sdk/index.js";
import { counted, listed } from "../words.js";

const ASSET_LETTERS = "sha256:".length + 8;

export function arraySummary(value: ArrayValue): string {
  const count = Array.isArray(value) ? value.length : value.count;
  return count === undefined ? "an asset" : counted(count, "number");
}

export function faceMaterialsSummary(value: FaceMaterials): string {
  const ids = new Set(Array.isArray(value) ? value : value.materials);
  return listed([...ids].filter((id) => id !== null));
}

export const assetSummary = (asset: string) => `${asset.slice(0, ASSET_LETTERS)}…`;
export const filesSummary = (files: Files) => listed(Object.keys(files));
export const tracksSummary = (tracks: Tracks) => listed(tracks.map(({ node, field }) => `${field} of ${node}`));
export const momentSummary = (seconds: number) => new Date(1000 * seconds).toLocaleString();
