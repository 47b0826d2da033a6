// A server whose imports get half way and stay there, so that a test need not race them.
import { copyFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { ownServer } from "../support/harness.js";
import { childrenOf } from "../support/processes.js";
import { BINARY, newFolder } from "../support/server.js";

// An ImportProgress of server/formats/exchange.h: the stage of reading, and 0.5.
const READER = String.raw`#!/bin/sh
printf '\2\0\0\0\0\0\0\77' >&3
exec sleep 120
`;

/** `readers()` counts those that run. */
export async function serverWithStalledReader(t, flags = []) {
  // The server looks for its reader beside itself.
  const binary = join(newFolder(), "diorama");
  copyFileSync(BINARY, binary);
  writeFileSync(`${binary}-import`, READER, { mode: 0o700 });
  const server = await ownServer(t, ["--no-example", ...flags], { binary });
  return { server, readers: () => childrenOf(server).length };
}
