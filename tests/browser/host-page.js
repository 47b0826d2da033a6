// Another site's page, under a strict Content-Security-Policy, that embeds the element.
import { once } from "node:events";
import { createServer } from "node:http";

import axe from "axe-core";

import { defer, ownServer, sharedServer } from "../support/harness.js";
import { openWindow } from "./window.js";

export const SIZE = { width: 400, height: 320 };

const STYLE = `body { margin: 0; } diorama-view { float: left; width: ${SIZE.width}px; height: ${SIZE.height}px; }`;

/** No inline script or style, no markup from strings, and nothing but the server to talk to. */
const strictPolicy = (url) =>
  `default-src 'none'; script-src 'self' ${url}; style-src 'self'; require-trusted-types-for 'script'; ` +
  `connect-src ${url} ${url.replace("http", "ws")}`;

/** It serves what `pages` holds by path, each a `{body, policy}`, and keeps no process alive. */
async function startSite() {
  const pages = new Map([["/page.css", { body: STYLE, type: "text/css" }]]);
  const site = createServer(({ url }, response) => {
    const { body = "", type = "text/html; charset=utf-8", policy = "" } = pages.get(url) ?? {};
    response.writeHead(200, { "Content-Type": type, "Content-Security-Policy": policy, Connection: "close" }).end(body);
  });
  await once(site.listen(0, "127.0.0.1").unref(), "listening");
  return { pages, origin: `http://127.0.0.1:${site.address().port}` };
}

export const site = await startSite();

/** The file's shared server, which allows the site. Call it before anything else starts that. */
export const hostedServer = () => sharedServer(["--allow-origin", site.origin]);

export const ownHostedServer = (t, flags = []) => ownServer(t, ["--allow-origin", site.origin, ...flags]);

/** The address of a new page with `markup` and the server's script. */
export function publish(server, markup, policy = strictPolicy(server.url)) {
  const path = `/${site.pages.size}`;
  const body = `<!doctype html><html lang="en"><title>Host</title><link rel="stylesheet" href="page.css">
    <script src="${server.url}/embed.js"></script><main><h1 hidden>Host</h1>${markup}</main></html>`;
  site.pages.set(path, { body, policy });
  return site.origin + path;
}

export async function openHost(t, server, markup, options) {
  return openWindow(t, publish(server, markup), { viewport: { width: 2 * SIZE.width, height: 400 }, ...options });
}

/** Stands in for a test's `t`, for what a whole suite shares. Call `end` after its last test. */
export function suiteScope() {
  const cleanups = [];
  return { after: (cleanup) => cleanups.push(cleanup), end: () => Promise.all(cleanups.map((cleanup) => cleanup())) };
}

/** Puts a fresh element on a page that tests share, as the global `view`, and waits for its picture. */
export async function showIn(t, window, scene, attributes = {}) {
  await window.page.evaluate((attributes) => {
    const view = (globalThis.view = document.createElement("diorama-view"));
    for (const [name, value] of Object.entries(attributes)) view.setAttribute(name, value);
    document.querySelector("main").append(view);
  }, { scene: scene.name, ...attributes });
  defer(t, () => window.page.evaluate(() => document.querySelector("diorama-view")?.remove()));
  window.sent.length = 0;
  return window.settled();
}

/** Gives a function that waits for the element's next such event, as `{detail, x, y, shiftKey}`. */
export async function listen({ page }, name) {
  const heard = await page.evaluateHandle((name) => {
    const heard = [];
    document.querySelector("diorama-view").addEventListener(name, ({ detail, x, y, shiftKey }) => {
      heard.push({ detail: detail instanceof Error ? detail.message : detail, x, y, shiftKey });
    });
    return heard;
  }, name);
  return async (accept = () => true) => {
    for (;;) {
      const event = await (await page.waitForFunction((heard) => heard.shift(), heard)).jsonValue();
      if (accept(event.detail)) return event;
    }
  };
}

/** What axe-core finds in the page's `main`. */
export async function accessibilityFaults({ page }) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run("main", { preload: false }));
  return violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`);
}
