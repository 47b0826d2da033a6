// Debian's Chromium, headless, reaching nothing but loopback. Needs no test runner.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

import { buildSync } from "esbuild";
import { chromium } from "playwright-core";

/** Chromium takes this name for another host, where plain http is not a secure context. */
export const OTHER_HOST = "diorama.test";

/**
 * Each window would else start processes for its address bar, which cost more than the page does.
 * The list replaces Playwright's own, so the second line repeats what matters of that.
 */
const UNWANTED_FEATURES = [
  ...["InitialWebUI", "PreloadTopChromeWebUI", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup"],
  ...["HttpsUpgrades", "MediaRouter", "PaintHolding", "RenderDocument", "Translate"],
  "SpareRendererForSitePerProcess",
];

export function launchChromium(flags = []) {
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-gpu",
      `--disable-features=${UNWANTED_FEATURES}`,
      "--no-proxy-server",
      `--host-resolver-rules=MAP ${OTHER_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
      ...flags,
    ],
  });
}

/** A script that gives a page the web client's `Painter`, as a global. */
export function painterScript() {
  const resolveDir = fileURLToPath(new URL("../../web-client/view", import.meta.url));
  const contents = 'import { Painter } from "./painter.ts"; window.Painter = Painter;';
  return buildSync({ stdin: { contents, resolveDir }, bundle: true, write: false }).outputFiles[0].text;
}
