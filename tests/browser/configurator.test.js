import assert from "node:assert/strict";
import { it } from "node:test";

import { connect, sharedServer } from "../support/harness.js";
import { accessibilityFaults } from "./host-page.js";
import { describeInBrowser, openWindow } from "./window.js";

describeInBrowser("the configurator", () => {
  it("makes its scene, and shows each choice without editing it", async (t) => {
    const window = await openWindow(t, `${(await sharedServer()).url}/configurator.html`, { viewport: { width: 400, height: 500 } });
    const strongestInShade = async () => {
      const picture = await window.picture();
      const color = picture.rgb(picture.width / 2, 0.3 * picture.height);
      return ["red", "green", "blue"][color.indexOf(Math.max(...color))];
    };
    assert.equal(await strongestInShade(), "red");

    await window.input("Sage").check();
    await window.input("Drum").check();
    assert.equal(await strongestInShade(), "green");
    assert.equal(await window.page.getByLabel("Price").textContent(), "€195");

    await window.canvas.click({ position: { x: 200, y: 80 } });
    await window.page.getByRole("radio", { name: "Ink", checked: true }).waitFor();
    assert.equal(await strongestInShade(), "blue");

    assert.equal((await (await connect(t)).call("scene.stats", { scene: "lamp" })).rev, 1);
    assert.deepEqual(await accessibilityFaults(window), []);
  });
});
