// The manual's examples in HTML, JavaScript and TypeScript, run as written but for the server's address. They show that
// the SDK works as its users get it: packed, installed with no network, and type-checked.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { promisify } from "node:util";

import { buildSync, transformSync } from "esbuild";

import { add, connect, Picture, sharedServer } from "../support/harness.js";
import { examplesIn, inProject } from "../support/manual.js";
import { Scene } from "../support/scene.js";
import { edited, onDisk } from "./fixtures.js";
import { ownHostedServer, site } from "./host-page.js";
import { describeInBrowser, openWindow } from "./window.js";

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

/** The fragments send keys on to the scene, and select with a band. */
async function tryListeners(window, scene, fragments) {
  const { page } = window;
  const code = transformSync(fragments.join("\n"), { loader: "ts" }).code;
  await page.addScriptTag({ content: `const drawBand = () => {}, hideBand = drawBand, select = (paths) => (window.selected = paths);\n${code}` });

  await page.keyboard.press("k");
  await scene.client.next("scene.event", ({ data }) => data.event === "key" && data.key === "k");

  await page.keyboard.down("Shift");
  await window.drag(30, 30);
  await page.waitForFunction(() => globalThis.selected?.length > 0);
}

const compilerOptions = { strict: true, module: "nodenext", target: "es2022", types: [], skipDefaultLibCheck: true };

describeInBrowser("the manual's example", () => {
  it("of the SDK runs from the npm package, which has types and bundles for a browser", async (t) => {
    const server = await sharedServer();
    const scripts = examplesIn("js", server);
    const { folder } = onDisk(t, {
      "package.json": JSON.stringify({ type: "module" }),
      "tsconfig.json": JSON.stringify({ compilerOptions }),
      ...Object.fromEntries(scripts.map((script, index) => [`example-${index}.js`, script])),
      "program.ts": PROGRAM(server.url),
      "page.ts": PAGE,
    });
    const env = { ...process.env, npm_config_cache: join(folder, "cache"), npm_config_offline: "true" };
    const run = (program, ...args) =>
      promisify(execFile)(program, args, { cwd: folder, env }).then(({ stdout }) => stdout, (error) => assert.fail(error + error.stdout));

    const packed = await run("npm", "pack", "--silent", inProject("web-client/sdk"), inProject("node_modules/ws"));
    await run("npm", "install", "--no-audit", ...packed.trim().split("\n"));
    await run(process.execPath, inProject("node_modules/typescript/bin/tsc"));

    let printed = "";
    for (const index of scripts.keys()) printed += await run(process.execPath, `example-${index}.js`);
    assert.equal(printed, "ball 4\n");
    const [red, green] = Picture.decode("png", readFileSync(join(folder, "demo.png"))).rgb(320, 240);
    assert.ok(red > 2 * green, "the ball is in the middle");
    const { version } = JSON.parse(readFileSync(join(folder, "node_modules/diorama-sdk/package.json"), "utf8"));
    assert.equal(await run(process.execPath, "program.js"), `ball 4 true bytes ${version}\n`, "it has the server's version");
    const bundle = buildSync({ entryPoints: [join(folder, "page.js")], bundle: true, write: false, format: "esm" });
    assert.match(bundle.outputFiles[0].text, /customElements\.define\("diorama-view"/);
  });

  it("of each page shows a scene from another origin, and its listeners act", async (t) => {
    const server = await ownHostedServer(t);
    const scene = new Scene(await connect(t, server), "example");
    const demo = new Scene(scene.client, "demo");
    await demo.call("scene.create");
    await demo.edit([add("ball", "sphere")]);

    for (const [index, body] of examplesIn("html", server).entries()) {
      site.pages.set(`/manual-${index}`, { body });
      const window = await openWindow(t, `${site.origin}/manual-${index}`);
      if (body.includes("<img")) {
        assert.ok(await window.page.locator("img").evaluate((image) => image.naturalWidth));
      } else if (body.includes('view.on("pick"')) {
        await window.click(0, 20);
        await edited(scene, "stage", ({ color }) => color === "gold");
        await tryListeners(window, scene, examplesIn("ts", server));
      } else {
        await window.page.waitForFunction(() => document.querySelector("diorama-view").frame);
      }
    }
  });
});
