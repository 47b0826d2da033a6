import { readdirSync, readFileSync } from "node:fs";

/** The ids of the server's child processes, which are its readers. */
export function childrenOf({ process: { pid } }) {
  const parentOf = (id) => {
    try {
      return Number(readFileSync(`/proc/${id}/stat`, "utf8").split(") ").at(-1).split(" ")[1]);
    } catch {
      return 0; // it has just ended
    }
  };
  return readdirSync("/proc").filter((id) => /^\d+$/.test(id) && parentOf(id) === pid);
}

/** A number of the kernel's status file for the server, such as Threads. */
export function statusOf({ process: { pid } }, name) {
  return Number(RegExp(String.raw`^${name}:\s*(\d+)`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
}

export const residentBytes = (server) => 1024 * statusOf(server, "VmRSS");
export const peakBytes = (server) => 1024 * statusOf(server, "VmHWM");
