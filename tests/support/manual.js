// The code blocks of the manual, fenced or indented. Needs no test runner.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { marked } from "marked";

export const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

function pagesIn(folder) {
  return readdirSync(inProject(folder), { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? pagesIn(path) : path.endsWith(".md") ? path : [];
  });
}

function examplesOn(page) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(inProject(page), "utf8")), ({ type, lang, text }) => {
    if (type === "code") found.push({ page, language: lang ?? "", text });
  });
  return found;
}

/** Each has its `page`, `language` and `text`. */
export const EXAMPLES = ["README.md", ...["docs", "protocol", "web-client"].flatMap(pagesIn)].flatMap(examplesOn);

/** The text with the test's own server in place of the default address. */
export const aimedAt = (server, text) => text.replace(/(localhost|127\.0\.0\.1):7480/g, `127.0.0.1:${server.port}`);

/** The texts of all examples in that language. */
export const examplesIn = (language, server) => EXAMPLES.filter((each) => each.language === language).map(({ text }) => aimedAt(server, text));
