// Reads what a server has in use: from the system where that knows, else from /metrics.
import { readdirSync } from "node:fs";

import { folderBytes } from "../support/disk.js";
import { readMetrics } from "../support/metrics.js";
import { childrenOf, statusOf } from "../support/processes.js";

const MIB = 2 ** 20;

/** The names are those of the rules in verdict.js. */
export async function sample(server) {
  const descriptors = readdirSync(`/proc/${server.process.pid}/fd`).length;
  const metrics = await readMetrics(server);
  const objects = Object.entries(metrics).flatMap(([name, count]) => {
    const [, kind] = /^device_objects\{kind="(\w+)"\}$/.exec(name) ?? [];
    return kind ? [[`GL ${kind}s`, count]] : [];
  });
  return {
    "resident MiB": (statusOf(server, "VmRSS") + statusOf(server, "VmSwap")) / 1024,
    "scene MiB": metrics.scene_memory_bytes / MIB,
    "device MiB": metrics.device_memory_bytes / MIB,
    "disk MiB": folderBytes(server.data) / MIB,
    descriptors,
    threads: statusOf(server, "Threads"),
    "child processes": childrenOf(server).length,
    clients: metrics.clients,
    views: metrics.views,
    "loaded scenes": metrics.loaded_scenes,
    ...Object.fromEntries(objects),
  };
}
