// The examples of docs/web-client.md, run as written but for the server's address.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { connect, Picture, sharedServer } from "../support/harness.js";
import { Scene } from "../support/scene.js";
import { edited, onDisk } from "./fixtures.js";
import { ownHostedServer, site } from "./host-page.js";
import { describeInBrowser, openWindow } from "./window.js";

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

function example(language, server) {
  const manual = readFileSync(inProject("docs/web-client.md"), "utf8");
  const code = manual.split(`\`\`\`${language}\n`)[1].split("```")[0];
  const address = "http://127.0.0.1:7480";
  assert.ok(code.includes(address));
  return code.replaceAll(address, server.url);
}

describeInBrowser("the manual's example", () => {
  it("of the SDK casts a ray and saves a picture", async (t) => {
    const { folder } = onDisk(t, { "demo.mjs": example("js", await sharedServer()) });
    for (const name of ["build", "node_modules"]) symlinkSync(inProject(name), join(folder, name));

    const { stdout } = await promisify(execFile)(process.execPath, ["demo.mjs"], { cwd: folder });

    assert.equal(stdout, "ball 4\n");
    const [red, green] = Picture.decode("png", readFileSync(join(folder, "demo.png"))).rgb(320, 240);
    assert.ok(red > 2 * green, "the ball is in the middle");
  });

  it("of the element paints what is clicked, from another origin", async (t) => {
    const server = await ownHostedServer(t);
    const scene = new Scene(await connect(t, server), "example");
    site.pages.set("/manual", { body: example("html", server) });
    const window = await openWindow(t, `${site.origin}/manual`);

    await window.click(0, 20);

    await edited(scene, "stage", ({ color }) => color === "gold");
  });
});
