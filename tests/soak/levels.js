// Reads what a server has in use: from the system where that knows, else from /metrics.
import { readdirSync, readFileSync } from "node:fs";

import { folderBytes } from "../support/disk.js";
import { childrenOf } from "../support/processes.js";

const MIB = 2 ** 20;

/** The samples by name and labels, without the prefix. */
export async function readMetrics({ url, token }) {
  const response = await fetch(`${url}/metrics`, { headers: { Authorization: `Bearer ${token}`, Connection: "close" } });
  const lines = (await response.text()).matchAll(/^diorama_(.+) (\S+)$/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, Number(value)]));
}

/** The names are those of the rules in verdict.js. */
export async function sample(server) {
  const folder = `/proc/${server.process.pid}`;
  const status = readFileSync(`${folder}/status`, "utf8");
  const statusOf = (name) => Number(new RegExp(String.raw`^${name}:\s+(\d+)`, "m").exec(status)[1]);
  const descriptors = readdirSync(`${folder}/fd`).length;
  const metrics = await readMetrics(server);
  const objects = Object.entries(metrics).flatMap(([name, count]) => {
    const [, kind] = /^device_objects\{kind="(\w+)"\}$/.exec(name) ?? [];
    return kind ? [[`GL ${kind}s`, count]] : [];
  });
  return {
    "resident MiB": (statusOf("VmRSS") + statusOf("VmSwap")) / 1024,
    "scene MiB": metrics.scene_memory_bytes / MIB,
    "device MiB": metrics.device_memory_bytes / MIB,
    "disk MiB": folderBytes(server.data) / MIB,
    descriptors,
    threads: statusOf("Threads"),
    "child processes": childrenOf(server).length,
    clients: metrics.clients,
    views: metrics.views,
    "loaded scenes": metrics.loaded_scenes,
    ...Object.fromEntries(objects),
  };
}
