// Keeps something that a panel has read from the scene up to date.
import { isError, type Op } from "../../sdk/index.js";
import { latestOnly, pause } from "../latest.js";
import type { OpenScene } from "./open-scene.js";

/** Runs `read` now, after each edit that has an op which `concerns` it, and after anything that may have hidden one. */
export function watch(open: OpenScene, concerns: (op: Op) => boolean, read: () => Promise<void>): void {
  const reread = latestOnly(async () => {
    if (open.signal.aborted) return;
    try {
      await read();
    } catch (error) {
      const isReportedElsewhere = (["disconnected", "not_found", "forbidden"] as const).some((kind) => isError(error, kind));
      if (!isReportedElsewhere) open.notices.fail("Could not read the scene", error);
    }
    open.changed();
    await pause();
  });
  open.subscription.on("reset", () => void reread());
  open.subscription.on("change", ({ ops }) => {
    if (ops.some(concerns)) void reread();
  });
  const stopListening = open.scene.client.on("state", (state) => {
    if (state === "connected") void reread();
  });
  open.signal.addEventListener("abort", stopListening);
  void reread();
}

/** Whether the op sets any of these fields. */
export const sets = (op: Op, fields: string[]) => op.op === "set" && fields.some((name) => name in op.fields);
