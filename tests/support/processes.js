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
