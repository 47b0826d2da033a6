// The examples of docs/web-client.md, run as written but for the server's address.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { it } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { connect, defer, ownServer, Picture, sharedServer } from "../support/harness.js";
import { Scene } from "../support/scene.js";
import { edited, onDisk } from "./fixtures.js";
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
    const site = createServer(({ url }, response) => {
      const [type, body] =
        url === "/diorama-view.js"
          ? ["text/javascript", readFileSync(inProject("build/web/diorama-view.js"))]
          : ["text/html", example("html", server)];
      response.writeHead(200, { "Content-Type": type }).end(body);
    });
    await once(site.listen(0, "127.0.0.1"), "listening");
    defer(t, () => site.close());
    const origin = `http://127.0.0.1:${site.address().port}`;
    const server = await ownServer(t, ["--allow-origin", origin]);
    const scene = new Scene(await connect(t, server), "example");
    const window = await openWindow(t, origin);

    await window.click(0, 20);

    await edited(scene, "stage", ({ color }) => color === "gold");
  });
});
