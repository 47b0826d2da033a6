// Fills sdk/dist for the npm package. `npm pack` runs it first, and afterwards with --clean.
import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const source = (name) => fileURLToPath(new URL(name, import.meta.url));

const dist = source("sdk/dist");
const bundle = { bundle: true, format: "esm", target: "es2022", outdir: dist, logLevel: "warning" };

function buildPackage() {
  // Split, so that a page which imports both has one copy of each class.
  buildSync({ ...bundle, entryPoints: { sdk: source("sdk/index.ts"), view: source("view/index.ts") }, splitting: true });
  // Node has no WebSocket of its own before 22, and that one cannot drop a dead link.
  buildSync({
    ...bundle,
    entryPoints: { node: source("sdk/index.ts") },
    banner: { js: 'import NodeWebSocket from "ws";' },
    define: { "globalThis.WebSocket": "NodeWebSocket" },
  });
  const compiler = source("../node_modules/typescript/bin/tsc");
  execFileSync(process.execPath, [compiler, "-p", source("tsconfig.package.json")], { stdio: "inherit" });
  copyFileSync(source("../LICENSE"), source("sdk/LICENSE"));
}

for (const path of [dist, source("sdk/LICENSE")]) rmSync(path, { recursive: true, force: true });
if (!process.argv.includes("--clean")) buildPackage();
