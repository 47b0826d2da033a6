// The editor's frame: menus, panels, the console, and what it promises every user.
import assert from "node:assert/strict";
import { it } from "node:test";
import { gzipSync } from "node:zlib";

import { png } from "../protocol/import-fixtures.js";
import { add, assertClose, link, set, sharedServer } from "../support/harness.js";
import { assertAccessible, makesStep, outlineOf, sharedEditor } from "./editor-page.js";
import { BLUE, colorAt, edited, flatScene, GREEN, onDisk, RED, tile } from "./fixtures.js";
import { describeInBrowser, openWindow } from "./window.js";

const PAIR = [tile("left", "red", -6), tile("right", "lime", 6)];

/** Presses a handle, and moves it sideways by each distance in turn. It is left held. */
async function hold({ mouse }, handle, distances, afterEach = () => undefined) {
  await handle.scrollIntoViewIfNeeded();
  const { x, y } = await handle.boundingBox();
  await mouse.move(x + 5, y + 5);
  await mouse.down();
  for (const distance of distances) {
    await mouse.move(x + 5 + distance, y + 5);
    await afterEach(distance);
  }
}

async function upload(t, page, button, files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button.click()]);
  await chooser.setFiles(onDisk(t, files).paths);
}

describeInBrowser("the editor", () => {
  const show = sharedEditor({ colorScheme: "dark" });

  it("has no axe-core violation in either theme", async (t) => {
    const { window, page } = await show(t, [...PAIR, link("right", { parent: "left" }), set("right", { visible: false })]);
    await window.choose("left");
    await page.keyboard.press("ArrowRight");
    await window.enter("Opacity", "7");
    await window.row("opacity").getByRole("alert").waitFor();
    await window.button("Console").click();
    await window.enter("Command", "scene.stats");

    for (const [theme, keys] of [["light", "?"], ["dark", "Control+k"]]) {
      await window.button(`Use the ${theme} theme`).click();
      await page.getByRole("menuitem", { name: "Edit" }).click();
      await assertAccessible(page, `the ${theme} page`);
      await page.keyboard.press("Escape");
      await page.keyboard.press(keys);
      await page.getByRole("dialog").waitFor();
      await assertAccessible(page, `the dialog of ${keys}`);
      await page.keyboard.press("Escape");
      if (theme === "dark") continue;
      assert.equal(await page.locator(".top-bar").evaluate((bar) => getComputedStyle(bar).backgroundColor), "rgb(255, 255, 255)");
      await window.button("History").click();
    }
    await window.button("Close the drawer").click();
  });

  it("runs an action from the menu bar by keys alone, and by its name; the help sheet has its keys", async (t) => {
    const shown = await show(t, PAIR);
    const { scene, window, page } = shown;

    await page.getByRole("menuitem", { name: "Scene" }).focus();
    for (const key of ["ArrowRight", "ArrowDown", "ArrowRight", "c", "c"]) await page.keyboard.press(key);
    await makesStep(shown, "Add cone", () => page.keyboard.press("Enter"), "Cone");
    assert.equal(await page.evaluate(() => document.activeElement.textContent.trim()), "Add");

    await page.keyboard.press("Control+k");
    await makesStep(shown, "Duplicate Cone", () => window.enter("Find an action", "DUPL"), "Cone copy");
    assert.equal(await outlineOf(scene), "Cone Cone copy left right");

    await page.keyboard.press("?");
    assert.match(await page.getByRole("dialog").innerText(), /Duplicate\s+Ctrl\s*D/);
    await page.keyboard.press("Escape");
  });

  it("adds every other type of node, and a camera and a light where the eye is", async (t) => {
    const { scene, window, page } = await show(t);
    await window.drag(50, 30);
    const { camera } = await window.settled();
    const { schemas } = (await scene.client.call("rpc.discover")).components;

    await window.button("Add").click();
    const names = await page.getByRole("menu").getByRole("menuitem").evaluateAll((items) => items.map((item) => item.innerText.trim()));
    await page.keyboard.press("Escape");
    // The shapes come first, and have a test of their own.
    const shapes = names.splice(0, names.indexOf("Text") + 1).map((name) => name.toLowerCase());
    for (const name of names) {
      await window.button("Add").dispatchEvent("click");
      await page.getByRole("menu").getByText(name, { exact: true }).dispatchEvent("click");
      await window.showsSelected(name);
    }

    assert.deepEqual([...shapes, ...Object.keys((await scene.stats()).types)].sort(), [...schemas.NodeTypeName.enum].sort());
    const { visits } = await scene.call("scene.traverse", { match: { name: ["Camera", "Spot light"] }, include: ["world"] });
    assert.equal(visits.length, 2);
    for (const { world } of visits) {
      assertClose(world.slice(12, 15), camera.position);
      assertClose(world.slice(8, 11), [2, 6, 10].map((index) => camera.view_matrix[index]));
    }
  });

  it("drags a number as one step, within its range, and Escape takes the drag back", async (t) => {
    const { scene, window, page } = await show(t, PAIR);
    const becomes = (name, wanted) => edited(scene, "left", (fields) => String(fields[name]) === String(wanted));
    await window.choose("left");

    // The field's largest part is 6, so a pixel is a hundredth.
    const handle = window.row("translation").getByText("Y", { exact: true });
    await hold(page, handle, [20, 50], (distance) => becomes("translation", [-6, distance / 100, 0]));
    await page.mouse.up();
    await window.input("Translation Y").press("Shift+ArrowUp");
    await becomes("translation", [-6, 1.5, 0]);
    assert.equal((await scene.call("scene.history")).revisions.filter(({ joins }) => !joins).length, 1 + 2);

    await hold(page, window.row("opacity").getByText("Opacity"), [-150]);
    await becomes("opacity", 0);
    await page.keyboard.press("Escape");
    await page.mouse.up();
    await becomes("opacity", undefined);
    await window.showsValue("Opacity", "1");
    await window.showsSelected("left");
  });

  it("edits what several nodes have in common, and leaves the parts that differ", async (t) => {
    const { scene, window } = await show(t, [...PAIR, add("ball", "sphere", { name: "ball", translation: [0, 1, 0] })]);
    await window.choose("left");
    await window.item("ball").click({ modifiers: ["Shift"] });
    await window.showsSelected("3 nodes");
    assert.equal(await window.input("Translation X").getAttribute("placeholder"), "mixed");
    assert.equal(await window.row("size").count(), 0);

    await window.enter("Translation Y", "3");
    await window.enter("Color", "blue");

    const { rev } = await edited(scene, "ball", ({ color }) => color === "blue");
    const picture = await window.picture(rev);
    assert.deepEqual([-6, 0, 6].map((x) => colorAt(picture, [x, 3, 0])), [BLUE, BLUE, BLUE]);
    assert.equal(rev, 1 + 2);
  });

  it("uploads a texture and lays it on, refuses what is no image, and changes a named material", async (t) => {
    const paint = add("paint", "material", { name: "Paint" }, { parent: null });
    const { scene, window, page } = await show(t, [...PAIR, paint, set("right", { color: null, material: "paint" })]);
    const button = window.row("texture").getByRole("button", { name: "Texture:" });
    await window.choose("left");

    await upload(t, page, button, { "notes.png": "this is no image" });
    await window.row("texture").getByRole("alert").waitFor();
    await upload(t, page, button, { "flag.png": png([[RED, RED, RED, GREEN, GREEN, GREEN]]) });
    const halves = async (done) => {
      const picture = await window.picture((await edited(scene, "left", done)).rev);
      return [-7, -5].map((x) => colorAt(picture, [x, 0, 0]));
    };
    assert.deepEqual(await halves(({ texture }) => texture), [RED, GREEN]);
    await button.getByText("6 × 1").waitFor();
    await window.inspector.getByText("Mapping").click();
    await window.enter("Texture offset X", "0.5");
    assert.deepEqual(await halves(({ texture }) => texture.offset), [GREEN, RED]);

    await window.choose("right");
    await window.inspector.getByText("Material “Paint”").click();
    await window.enter("Material color", "blue");
    assert.deepEqual(colorAt(await window.picture((await edited(scene, "paint", ({ color }) => color)).rev), [6, 0, 0]), BLUE);
  });

  it("shows in the console the call that it made, sends it again, and sends what is typed", async (t) => {
    const { scene, window, page } = await show(t, PAIR);
    const calls = page.getByRole("group", { name: "Calls" });
    const last = calls.locator("details").last();
    await window.choose("left");
    await window.enter("Color", "blue");
    const { rev } = await edited(scene, "left", ({ color }) => color === "blue");

    await window.button("Console").click();
    await last.locator("summary").click();
    const { method, params } = JSON.parse(await last.locator(".request").innerText());
    assert.deepEqual([method, params.scene, params.ops], ["scene.edit", scene.name, [set("left", { color: "blue" })]]);
    await last.getByText(`"rev":${rev}`).waitFor();
    await scene.edit([set("left", { color: "red" })]);
    await last.getByText("Put in the prompt").click();
    await page.keyboard.press("Enter");
    await edited(scene, "left", ({ color }) => color === "blue");

    await window.enter("Command", ' {"op": "add", "id": "ball", "type": "sphere"}');
    await window.item("Sphere").waitFor();
    await window.enter("Command", 'node.get {"id": "<b>x"}');
    await last.locator(".reply").getByText("<b>x").waitFor();
    await window.enter("Command", 'scene.render {"width": 32, "height": 24}');
    await page.waitForFunction(() => document.querySelector(".calls img")?.naturalWidth === 32);
    await page.keyboard.press("ArrowUp");
    await window.showsValue("Command", 'scene.render {"width": 32, "height": 24}');
    await window.button("All calls").click();
    await scene.edit(Array.from({ length: 3000 }, (_, i) => add(`group-${i}`, "group")));
    await calls.getByText(/\(\d{5} characters\)/).first().waitFor({ state: "attached" });
    await window.button("All calls").click();
    await window.enter("Command", "node.get {id: 1}");
    await page.getByRole("alert").getByText("not JSON").waitFor();
    await window.button("Close the drawer").click();
  });

  it("gives the frames a second, latency and bandwidth, and says when the picture is still", async (t) => {
    const tracks = [{ node: "left", field: "opacity", times: [0, 1], values: [0, 1] }];
    const { scene, page } = await show(t, [...PAIR, add("blink", "animation", { tracks, playing: true, loop: true })]);
    const status = page.getByRole("contentinfo");

    await status.getByText(/[1-9]\d* fps\s+\d+ ms\s+[1-9][\d.]* [kM]?B\/s/).waitFor();
    await scene.edit([set("blink", { playing: false })]);
    await status.getByText("Still").waitFor();
  });

  it("has the tree in a drawer on a tablet, where a finger drags rows, and loads under 200 KB, all from its own server", async (t) => {
    const scene = await flatScene(t, PAIR);
    const window = await openWindow(t, scene, { viewport: { width: 820, height: 700 }, hasTouch: true });
    const { page } = window;
    await window.settled();
    const before = await window.canvas.boundingBox();

    await window.button("Show the tree").tap();
    await window.item("right").tap();
    await window.showsSelected("right");
    assert.deepEqual(await window.canvas.boundingBox(), before, "it lies over the picture");
    const [from, to] = [await window.item("right").locator(".grip").boundingBox(), await window.item("left").boundingBox()];
    const session = await page.context().newCDPSession(page);
    for (const [type, box] of [["touchStart", from], ["touchMove", to], ["touchEnd"]]) {
      await session.send("Input.dispatchTouchEvent", { type, touchPoints: box ? [{ x: from.x + 10, y: box.y + box.height / 2 }] : [] });
    }
    await edited(scene, "right", (_, { parents }) => parents[0] === "left");
    await page.touchscreen.tap(before.x + before.width - 10, before.y + 10);
    await page.getByRole("tree").waitFor({ state: "detached" });

    await page.setViewportSize({ width: 1024, height: 700 });
    const tops = await page.locator(".tool-bar button").evaluateAll((buttons) => buttons.map(({ offsetTop }) => offsetTop));
    assert.equal(new Set(tops).size, 1, "the tool bar is one row beside the inspector");

    const loaded = await page.evaluate(() => [location.href, ...performance.getEntriesByType("resource").map(({ name }) => name)]);
    const { url } = await sharedServer();
    assert.deepEqual(loaded.filter((address) => !address.startsWith(`${url}/`)), []);
    assert.ok(loaded.includes(`${url}/editor.js`));
    const sizes = await Promise.all(loaded.map(async (address) => gzipSync(await (await fetch(address)).arrayBuffer()).length));
    assert.ok(sizes.reduce((sum, size) => sum + size) < 200_000);
  });
});
