// One window of the editor that a suite's tests share, each on a scene of its own.
import assert from "node:assert/strict";
import { after, before } from "node:test";

import axe from "axe-core";

import { defer, sharedServer } from "../support/harness.js";
import { flatScene } from "./fixtures.js";
import { suiteScope } from "./host-page.js";
import { openWindow } from "./window.js";

const goTo = (window, name) =>
  window.page.evaluate((name) => {
    history.pushState(null, "", `?scene=${name}`);
    dispatchEvent(new PopStateEvent("popstate"));
  }, name);

/** Call it in a `describe`. Gives the function that shows a test a new `flatScene` of some ops. */
export function sharedEditor(options) {
  const scope = suiteScope();
  let window;
  before(async () => {
    window = await openWindow(scope, `${(await sharedServer()).url}/?scene=none`, options);
    await window.button("Create it").waitFor();
  });
  after(scope.end);
  return async (t, ops) => {
    const scene = await flatScene(t, ops);
    window.sent.length = 0;
    await goTo(window, scene.name);
    defer(t, () => goTo(window, "none"));
    await window.showsSelected(scene.name);
    return { scene, window, page: window.page };
  };
}

/** The graph below a node, as `a(b c)`. A node goes by its name, or else its id. */
export async function outlineOf(scene, from = "root") {
  const { visits } = await scene.call("scene.traverse", { from, post: true, include: ["name"], prune: { id: "camera" } });
  return visits
    .filter(({ id, depth }) => depth > 0 && id !== "camera")
    .map(({ id, name, event }) => (event === "pre" ? ` ${name ?? id}(` : ")"))
    .join("")
    .replaceAll("()", "")
    .replaceAll("( ", "(")
    .trim();
}

/** Does something in the page, and waits for the step of that label and for the selection that it leaves. */
export async function makesStep({ window, scene }, label, act, selected) {
  const { rev } = await scene.call("scene.subscribe");
  await act();
  await scene.client.next("scene.changed", (change) => change.rev > rev && change.label === label);
  if (selected) await window.showsSelected(selected);
}

export async function assertAccessible(page, what) {
  if (!(await page.evaluate(() => "axe" in globalThis))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"] }));
  assert.deepEqual(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)), [], what);
}
