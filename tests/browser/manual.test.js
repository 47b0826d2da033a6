// The examples of docs/web-client.md, run as written but for the server's address. One of them shows that
// the SDK works as its users get it: packed, installed with no network, and type-checked.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

import { buildSync } from "esbuild";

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

const PROGRAM = (url) => `
  import { connect, isError, type Hit } from "diorama-sdk";

  const client = await connect({ url: "${url}" });
  const scene = client.scene("packed");
  await scene.create();
  await scene.edit([{ op: "add", id: "ball", type: "sphere" }]);
  const hit: Hit | null = (await scene.raycast([0, 5, 0], [0, -1, 0])).hit;
  // @ts-expect-error There is no such op.
  const refusal = await scene.edit([{ op: "paint", id: "ball" }]).catch((error: unknown) => error);
  const { asset } = await client.call("asset.put", {}, new TextEncoder().encode("bytes"));
  const text = new TextDecoder().decode(await client.download(asset));
  console.log(hit?.node, hit?.distance, isError(refusal, "invalid"), text, client.info?.version);
  client.close();
`;

const PAGE = `
  import "diorama-sdk/view";

  const view = document.querySelector("diorama-view");
  view?.on("pick", (hit, { shiftKey }) => console.log(hit?.path.length, shiftKey));
  // @ts-expect-error There is no such side.
  view?.look("inside");
`;

const compilerOptions = { strict: true, module: "nodenext", target: "es2022", types: [], skipDefaultLibCheck: true };

describeInBrowser("the manual's example", () => {
  it("of the SDK runs from the npm package, which has types and bundles for a browser", async (t) => {
    const server = await sharedServer();
    const { folder } = onDisk(t, {
      "package.json": JSON.stringify({ type: "module" }),
      "tsconfig.json": JSON.stringify({ compilerOptions }),
      "demo.js": example("js", server),
      "program.ts": PROGRAM(server.url),
      "page.ts": PAGE,
    });
    const env = { ...process.env, npm_config_cache: join(folder, "cache"), npm_config_offline: "true" };
    const run = (program, ...args) =>
      promisify(execFile)(program, args, { cwd: folder, env }).then(({ stdout }) => stdout, (error) => assert.fail(error + error.stdout));

    const packed = await run("npm", "pack", "--silent", inProject("web-client/sdk"), inProject("node_modules/ws"));
    await run("npm", "install", "--no-audit", ...packed.trim().split("\n"));
    await run(process.execPath, inProject("node_modules/typescript/bin/tsc"));

    assert.equal(await run(process.execPath, "demo.js"), "ball 4\n");
    const [red, green] = Picture.decode("png", readFileSync(join(folder, "demo.png"))).rgb(320, 240);
    assert.ok(red > 2 * green, "the ball is in the middle");
    const { version } = JSON.parse(readFileSync(join(folder, "node_modules/diorama-sdk/package.json"), "utf8"));
    assert.equal(await run(process.execPath, "program.js"), `ball 4 true bytes ${version}\n`, "it has the server's version");
    const bundle = buildSync({ entryPoints: [join(folder, "page.js")], bundle: true, write: false, format: "esm" });
    assert.match(bundle.outputFiles[0].text, /customElements\.define\("diorama-view"/);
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
