import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { Picture, sharedServer } from "../support/harness.js";
import { newFolder } from "../support/server.js";

const SCRIPT = fileURLToPath(new URL("../../protocol/examples/script.js", import.meta.url));

test("the README's script picks the ball and saves its picture, as often as it is run", async () => {
  const folder = newFolder();
  const file = join(folder, "demo.png");
  const { socketUrl } = await sharedServer();

  for (let run = 0; run < 2; run++) {
    const { stdout } = await promisify(execFile)(process.execPath, [SCRIPT, socketUrl, file]);
    assert.equal(stdout, "ball at height 2.1\n");
  }

  const [red, green] = Picture.decode("png", await readFile(file)).rgb(400, 300);
  assert.ok(red > 2 * green, "the ball is in the middle");
});
