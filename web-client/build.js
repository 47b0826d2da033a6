// Bundles the editor into the files that the server embeds. Usage: node build.js FOLDER
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const folder = process.argv[2];
if (!folder) {
  console.error("usage: node web-client/build.js FOLDER");
  process.exit(2);
}

const source = (name) => fileURLToPath(new URL(`editor/${name}`, import.meta.url));

await build({
  entryPoints: [source("main.ts"), source("styles/index.css")].map((path) => ({
    in: path,
    out: "editor",
  })),
  outdir: folder,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["es2022", "chrome111", "firefox113", "safari16.4"],
  logLevel: "warning",
});
for (const name of ["index.html", "icon.svg"]) {
  await copyFile(source(name), join(folder, name));
}
