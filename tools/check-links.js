// Checks that each relative link of the Markdown pages leads to a file, and to a heading if it names one.
// Usage: node tools/check-links.js [ROOT]
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = process.argv[2] ?? fileURLToPath(new URL("..", import.meta.url));
const NOT_OURS = /^(\..*|build|node_modules)$/;

function pagesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = resolve(folder, entry.name);
    if (entry.isDirectory()) return NOT_OURS.test(entry.name) ? [] : pagesIn(path);
    return path.endsWith(".md") ? [path] : [];
  });
}

// The lines keep their numbers.
const proseOf = (page) => readFileSync(page, "utf8").replace(/^```[^]*?^```/gm, (block) => block.replace(/./g, ""));

// As GitHub makes them: a repeated heading gets -1, -2 and so on.
function anchorsOf(page) {
  const anchors = new Set();
  for (const [, heading] of proseOf(page).matchAll(/^#+ (.*)/gm)) {
    const slug = heading.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-");
    let anchor = slug;
    for (let repeat = 1; anchors.has(anchor); repeat++) anchor = `${slug}-${repeat}`;
    anchors.add(anchor);
  }
  return anchors;
}

const anchors = new Map(pagesIn(ROOT).map((page) => [page, anchorsOf(page)]));

function faultOf(page, link) {
  if (/^[a-z]+:/.test(link)) return undefined;
  const [path, anchor] = link.split("#").map(decodeURIComponent);
  const target = path ? join(dirname(page), path) : page;
  if (!existsSync(target)) return "there is no such file";
  return anchor && !anchors.get(target)?.has(anchor) ? "there is no such heading" : undefined;
}

for (const page of anchors.keys()) {
  for (const [index, line] of proseOf(page).split("\n").entries()) {
    for (const [link] of line.replace(/`[^`]*`/g, "code").matchAll(/(?<=\]\()[^)\s]+|(?<=(?:src|href)=")[^"]+/g)) {
      const fault = faultOf(page, link);
      if (fault) {
        console.error(`${relative(ROOT, page)}:${index + 1}: ${link}: ${fault}`);
        process.exitCode = 1;
      }
    }
  }
}
