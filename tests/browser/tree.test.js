// The tree, and the commands that change the graph.
import assert from "node:assert/strict";
import { it } from "node:test";

import { add, assertClose, copy, link, move, remove, set, unlink } from "../support/harness.js";
import { makesStep, outlineOf, sharedEditor } from "./editor-page.js";
import { clickOn, edited, tile } from "./fixtures.js";
import { describeInBrowser } from "./window.js";

const group = (id, fields, keys) => add(id, "group", { name: id, ...fields }, keys);

/** a b shelf(c d), where the shelf is raised by 5. */
const SHELF = [
  ...[tile("a", "red", -6), tile("b", "lime", 0), group("shelf", { translation: [0, 5, 0] })],
  ...[tile("c", "blue", -6, { parent: "shelf" }), tile("d", "white", 6, { parent: "shelf" })],
];

const centreOf = async (scene, id) => (await scene.get(id)).world.slice(12, 15);

/** Waits until the tree's rows, less the scene's and the camera's, are these. A dot is a level. */
const showsRows = (page, wanted, selector = "") =>
  page.waitForFunction(([wanted, selector]) => {
    const rows = [...document.querySelectorAll(`[role=treeitem]${selector}`)];
    const below = rows.filter((row) => row.ariaLevel > 1 && row.ariaLabel !== "Camera");
    return below.map((row) => ".".repeat(row.ariaLevel - 2) + row.ariaLabel).join(" ") === wanted;
  }, [wanted, selector]);

const showsChosen = (page, wanted) => showsRows(page, wanted, "[aria-selected=true]");

/** `share` is how far down the target's row it goes. */
async function dragRow(window, name, target, share, { drop = true } = {}) {
  const { mouse } = window.page;
  await window.item(name).hover();
  await mouse.down();
  const { x, y, width, height } = await window.item(target).boundingBox();
  await mouse.move(x + width / 2, y + share * height, { steps: 2 });
  if (drop) await mouse.up();
}

describeInBrowser("the tree", () => {
  const show = sharedEditor();

  it("unfolds to what is picked, follows others' edits, and marks what is shared or hidden", async (t) => {
    const { scene, window, page } = await show(t, SHELF);
    await showsRows(page, "a b shelf");

    await clickOn(window, [6, 5, 0]);
    await showsChosen(page, ".d");
    const markup = '<img src="x" id="injected">';
    await scene.edit([set("c", { name: markup, visible: false }), link("a", { parent: "shelf", index: 0 }), remove("b")]);
    await showsRows(page, `a, shared shelf .a, shared .${markup}, hidden .d`);
    assert.equal(await page.locator("#injected").count(), 0);

    await scene.edit([move("d", { parent: "root" }), unlink("a", { parent: "root" })]);
    await showsRows(page, `shelf .a .${markup}, hidden d`);
    await showsChosen(page, "d");
    await scene.edit([copy("a"), add("e", "cone")]);
    await showsRows(page, `shelf .a .${markup}, hidden .a d Cone`);
  });

  it("is walked with the keys of an ARIA tree, and selects ranges and single rows", async (t) => {
    const { window, page } = await show(t, SHELF);
    await window.choose("a");

    await showsRows(page, "a b shelf");
    for (const key of ["End", "ArrowRight"]) await page.keyboard.press(key);
    await showsRows(page, "a b shelf .c .d");
    await page.keyboard.press("ArrowRight");
    await page.keyboard.press("Shift+ArrowDown");
    await showsChosen(page, ".c .d");
    const cursor = await page.getByRole("tree").evaluate((tree) => {
      const { ariaLabel, ariaPosInSet, ariaSetSize } = document.getElementById(tree.getAttribute("aria-activedescendant"));
      return [ariaLabel, ariaPosInSet, ariaSetSize];
    });
    assert.deepEqual(cursor, ["d", "2", "2"]);

    await window.item("a").click({ modifiers: ["Control"] });
    await window.showsSelected("3 nodes");
    for (const key of ["Control+ArrowDown", "Space"]) await page.keyboard.press(key);
    await showsChosen(page, "a b .c .d");
    await window.item("c").click({ modifiers: ["Shift"] });
    await showsChosen(page, "b shelf .c");
    for (const key of ["ArrowLeft", "ArrowLeft"]) await page.keyboard.press(key);
    await showsRows(page, "a b shelf");
  });

  it("renames, hides and shows", async (t) => {
    const shown = await show(t, SHELF);
    const { scene, window, page } = shown;

    await window.item("a").dblclick();
    await makesStep(shown, "Rename a", () => window.enter("New name", " Große Öse "), "Große Öse");
    await page.keyboard.press("F2");
    await window.input("New name").fill("never");
    await page.keyboard.press("Escape");
    await window.item("b").hover();
    await makesStep(shown, "Hide b", () => window.item("b").getByTitle("Hide for everyone").click());
    assert.deepEqual([(await scene.get("a")).fields.name, (await scene.get("b")).fields.visible], ["Große Öse", false]);
    await showsChosen(page, "Große Öse");

    await window.item("b, hidden").click({ button: "right" });
    await page.getByRole("menuitem", { name: "Hide or show for everyone" }).click();
    await edited(scene, "b", ({ visible }) => visible === undefined);
  });

  it("searches by name in any case, by type and by id, and keeps up with edits", async (t) => {
    const { scene, window, page } = await show(t, [...SHELF, set("d", { name: "Front Wheel" }), add("n7", "cone")]);
    const finds = async (query, names) => {
      await window.input("Search the tree").fill(query);
      await page.waitForFunction((names) => [...document.querySelectorAll("[role=treeitem]")].map((row) => row.ariaLabel).join("|") === names, names);
    };

    await finds("Plane", "a|b|c, in shelf|Front Wheel, in shelf");
    await finds("n7", "Cone");
    await finds("gone", "");
    await page.getByText("Nothing matches").waitFor();
    await finds(" WHEEL ", "Front Wheel, in shelf");
    await scene.edit([set("c", { name: "wheelhouse" })]);
    await window.item("wheelhouse, in shelf").waitFor();

    await window.input("Search the tree").press("Enter");
    await window.showsSelected("wheelhouse");
    await window.input("Search the tree").press("Escape");
    await showsChosen(page, ".wheelhouse");
  });

  it("reparents and reorders by drag, keeping places in the world", async (t) => {
    const shown = await show(t, SHELF);
    const { scene, window, page } = shown;

    await makesStep(shown, "Move a", () => dragRow(window, "a", "shelf", 0.5), "a");
    assert.equal(await outlineOf(scene), "b shelf(c d a)");
    assertClose(await centreOf(scene, "a"), [-6, 0, 0]);

    await showsRows(page, "b shelf .c .d .a");
    await window.item("b").click({ modifiers: ["Control"] });
    await makesStep(shown, "Move 2 nodes", () => dragRow(window, "a", "c", 0.9));
    assert.equal(await outlineOf(scene), "shelf(c a b d)");
    await showsRows(page, "shelf .c .a .b .d");
    await showsChosen(page, ".a .b");

    await dragRow(window, "shelf", "c", 0.5);
    await dragRow(window, "c", "d", 0.9, { drop: false });
    await page.locator("[data-drop=after]").waitFor();
    await page.keyboard.press("Escape");
    await page.mouse.up();
    await makesStep(shown, "Move d", () => dragRow(window, "d", "shelf", 0.1), "d");
    assert.equal(await outlineOf(scene), "d shelf(c a b)", "a drag into itself and a cancelled one did nothing");
    assertClose(await centreOf(scene, "d"), [6, 5, 0]);
  });

  it("does the same from the keyboard, and by cut and paste", async (t) => {
    const shown = await show(t, SHELF);
    const { scene, window, page } = shown;
    await window.choose("a");

    // With no wait between them.
    for (const arrow of ["Down", "Down", "Right", "Up"]) await page.keyboard.press(`Alt+Shift+Arrow${arrow}`);
    await showsRows(page, "b shelf .c .a .d");
    await page.keyboard.press("Alt+Shift+ArrowLeft");
    await showsRows(page, "b shelf .c .d a");
    assertClose(await centreOf(scene, "a"), [-6, 0, 0]);

    await window.choose("c");
    await page.keyboard.press("Control+x");
    await window.choose("b");
    await makesStep(shown, "Move c", () => page.keyboard.press("Control+v"), "c");
    await page.keyboard.press("Control+c");
    await makesStep(shown, "Paste c", () => page.keyboard.press("Control+v"), "c copy");
    await window.choose("a");
    await makesStep(shown, "Paste c", () => page.keyboard.press("Control+Shift+V"), "c instance");
    assert.equal(await outlineOf(scene), "b(c c copy) shelf(d) a(c instance(c))");
  });

  it("duplicates, instances, unshares, groups, ungroups and deletes, each as one step", async (t) => {
    const shown = await show(t, SHELF);
    const { scene, window, page } = shown;
    const press = async (keys, label, selected, outline) => {
      await makesStep(shown, label, () => page.keyboard.press(keys), selected);
      assert.equal(await outlineOf(scene), outline);
    };

    await window.choose("a");
    await window.item("shelf").click({ modifiers: ["Control"] });
    await press("Control+d", "Duplicate 2 nodes", "2 nodes", "a a copy b shelf(c d) shelf copy(c d)");
    await showsChosen(page, "a copy shelf copy");
    await press("Delete", "Delete 2 nodes", scene.name, "a b shelf(c d)");

    await clickOn(window, [6, 5, 0]);
    await window.showsSelected("d");
    await window.item("b").click({ modifiers: ["Control"] });
    await press("Control+g", "Group 2 nodes", "Group", "a shelf(c Group(d b))");
    assertClose([await centreOf(scene, "b"), await centreOf(scene, "d")], [[0, 0, 0], [6, 5, 0]]);
    await window.choose("shelf");
    await press("Control+Shift+G", "Ungroup shelf", "2 nodes", "a c Group(d b)");
    assertClose([await centreOf(scene, "b"), await centreOf(scene, "c")], [[0, 0, 0], [-6, 5, 0]]);

    await window.choose("a");
    await press("Control+Shift+D", "Instance a", "a instance", "a a instance(a) c Group(d b)");
    assert.equal((await scene.get("a")).parents.length, 2);
    await window.item("a, shared").click();
    await window.showsSelected("a");
    await makesStep(shown, "Unshare a", () => window.menu("Edit", "Unshare"));
    assert.deepEqual([(await scene.get("a")).parents.length, await outlineOf(scene)], [1, "a a instance(a) c Group(d b)"]);

    await window.button("History").click();
    await window.button("Before your first step").click();
    await showsRows(page, "a b shelf .c .d");
    await window.button("Duplicate 2 nodes").click();
    await showsRows(page, "a a copy b shelf .c .d shelf copy");
    await window.button("Close the drawer").click();
  });

  it("deletes a shared node whole once all its places are selected", async (t) => {
    const shown = await show(t, [tile("a", "red", 0), link("a", { parent: "root" })]);

    await shown.page.keyboard.press("Control+a");
    await shown.window.showsSelected("3 nodes");
    await makesStep(shown, "Delete 3 nodes", () => shown.page.keyboard.press("Delete"));

    await assert.rejects(shown.scene.get("a"), { kind: "not_found" });
  });

  it("goes on from the next row after a deletion, and undoes a command that is still reading", async (t) => {
    const { scene, window, page } = await show(t, SHELF);
    await window.choose("a");

    await page.keyboard.press("Delete");
    await showsRows(page, "b shelf");
    await page.keyboard.press("Enter");
    await window.showsSelected("b");
    await scene.call("scene.subscribe");
    for (const key of ["Control+d", "Control+z"]) await page.keyboard.press(key);

    const { label } = await scene.client.next("scene.changed", ({ kind }) => kind === "undo");
    assert.deepEqual([label, await outlineOf(scene)], ["Duplicate b", "b shelf(c d)"]);
  });

  it("reads and draws only the rows in sight, of 100,000", async (t) => {
    const { scene, window, page } = await show(t, [group("crowd")]);
    await scene.edit(Array.from({ length: 100_000 }, (_, i) => group(`n${i}`, {}, { parent: "crowd" })));

    await window.item("crowd").locator(".fold .icon").click();
    await window.item("n0").waitFor();
    await page.getByRole("tree").evaluate((tree) => (tree.scrollTop = tree.scrollHeight / 2));
    await window.choose("n50000");
    await page.keyboard.press("End");
    await window.showsSelected("n99999");

    assert.equal(await window.item("n99999").getAttribute("aria-setsize"), "100000");
    assert.ok((await page.getByRole("treeitem").count()) < 60);
    assert.ok(window.sent.length < 300, `${window.sent.length} requests`);
  });
});
