// A server's data folder, seen from outside. Needs no test runner.
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

export const databaseIn = (folder) => join(folder, "diorama.sqlite3");

/** The paths of all the files below it. */
export function filesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesIn(path) : [path];
  });
}

export const folderBytes = (folder) => filesIn(folder).reduce((sum, path) => sum + statSync(path).size, 0);

/** Whether any file in the folder has this text or these bytes. */
export const folderHolds = (folder, part) => filesIn(folder).some((path) => readFileSync(path).includes(part));

/** Stands for a full disk: the server can write to no file beyond this offset. */
export function fillDisk(server, offset = 0) {
  execFileSync("prlimit", ["--pid", String(server.process.pid), `--fsize=${offset}:`]);
}

export const freeDisk = (server) => fillDisk(server, "unlimited");
