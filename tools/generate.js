// Rewrites the files in protocol/ that come from the server's tables.
import { writeFileSync } from "node:fs";

import { Server } from "../tests/support/server.js";
import { referenceFiles } from "./reference.js";

const server = await Server.start([], { validate: false });
try {
  const client = await server.connect();
  for (const [path, text] of referenceFiles(await client.call("rpc.discover"))) {
    writeFileSync(path, text);
  }
} finally {
  await server.stop();
}
