// Bundles the pages that the server embeds, and the SDK and the element for other programs.
// Usage: node build.js FOLDER
import { copyFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const folder = process.argv[2];
if (!folder) {
  console.error("usage: node web-client/build.js FOLDER");
  process.exit(2);
}

const source = (name) => fileURLToPath(new URL(name, import.meta.url));

const forBrowsers = {
  bundle: true,
  minify: true,
  target: ["es2022", "chrome111", "firefox113", "safari16.4"],
  logLevel: "warning",
};

await build({
  ...forBrowsers,
  entryPoints: [
    { in: source("editor/main.ts"), out: "editor" },
    { in: source("editor/styles/index.css"), out: "editor" },
    { in: source("examples/robot.ts"), out: "robot" },
    { in: source("examples/robot.css"), out: "robot" },
    { in: source("examples/configurator.ts"), out: "configurator" },
    { in: source("examples/configurator.css"), out: "configurator" },
    { in: source("sdk/index.ts"), out: "diorama-sdk" },
    { in: source("view/index.ts"), out: "diorama-view" },
  ],
  outdir: folder,
  format: "esm",
});
// Unlike a module, a classic script loads on a page whose origin the server refuses, and can say so.
await build({
  ...forBrowsers,
  entryPoints: [source("view/index.ts")],
  outfile: join(folder, "embed.js"),
  format: "iife",
  globalName: "Diorama",
  define: { "import.meta.url": "document.currentScript.src" },
});
for (const name of ["editor/index.html", "editor/icon.svg", "examples/robot.html", "examples/configurator.html"]) {
  await copyFile(source(name), join(folder, basename(name)));
}
