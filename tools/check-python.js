// Runs Ruff's linter and formatter on every Python file; with --write it applies the format.
// Debian 12 has no ruff, so this drives its WebAssembly build.
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import ruff from "@astral-sh/ruff-wasm-nodejs";

const FOLDERS = ["protocol", "tests", "tools"];
const SETTINGS = {
  "line-length": 100,
  "target-version": "py310",
  lint: {
    select: ["ANN", "B", "C4", "C90", "E", "F", "I", "N", "PIE", "RET", "RUF", "SIM", "UP", "W"],
    ignore: [
      "ANN401", // JSON values are Any
      "C408", // dict(name=name) reads best for passing keywords on
      "UP007", // Debian's mypy cannot read X | Y in every alias
    ],
    isort: { "known-first-party": ["diorama"], "known-local-folder": ["dataset_side", "support"] },
  },
};

const paths = FOLDERS.flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
  // pip leaves a copy of the package in build/.
  .filter((path) => path.endsWith(".py") && !path.includes("/build/"))
  .sort();
const workspace = new ruff.Workspace(SETTINGS, ruff.PositionEncoding.Utf32);

function complain(place, message) {
  console.error(`${place}: ${message}`);
  process.exitCode = 1;
}

function format(path, text) {
  try {
    return workspace.format(text);
  } catch (error) {
    complain(path, error.message);
    return text;
  }
}

for (const path of paths) {
  const text = readFileSync(path, "utf8");
  const formatted = format(path, text);
  if (process.argv.includes("--write")) {
    if (formatted !== text) writeFileSync(path, formatted);
    continue;
  }
  if (formatted !== text) complain(path, "is not formatted; run make format");
  for (const { code, message, start_location: at } of workspace.check(text)) {
    complain(`${path}:${at.row}:${at.column}`, `${code ?? "syntax"} ${message}`);
  }
}
