// Hiding, sections, measures, notes and links, as a reviewer uses them.
import assert from "node:assert/strict";
import { it } from "node:test";

import { add, assertClose, connect, newScene, ownServer, set, until } from "../support/harness.js";
import { assertAccessible, makesStep, sharedEditor } from "./editor-page.js";
import { BLACK, BLUE, clickOn, colorAt, countOf, flatScene, GREEN, RED, tile } from "./fixtures.js";
import { describeInBrowser, openWindow, OTHER_HOST } from "./window.js";

const HOSTILE = '<img src=x onerror="throw 1">&amp;';
const [LEFT, MIDDLE, RIGHT] = [-5, 0, 5].map((x) => [x, -1, 0]);
const ROW = [tile("left", "red", -5), tile("middle", "lime", 0), tile("right", "blue", 5)];
/** A red cube 4 a side, with a blue ball sealed inside it. */
const CASE = [
  add("case", "box", { name: "case", size: [4, 4, 4], color: "red" }),
  add("core", "sphere", { radius: 1, color: "blue" }),
];

async function rowColors(window, rev) {
  const picture = await window.picture(rev);
  return [LEFT, MIDDLE, RIGHT].map((point) => colorAt(picture, point));
}

async function makeLink(window, access) {
  await window.button("Share a link").click();
  await window.input("Access").selectOption({ label: access });
  await window.page.getByRole("button", { name: /^(Make|Copy) link$/ }).click();
  await window.page.getByText("Copied.").waitFor();
  return window.input("Link").inputValue();
}

describeInBrowser("reviewing", () => {
  const show = sharedEditor();

  it("hides and isolates in this view alone, whatever others then delete", async (t) => {
    const { scene, window, page } = await show(t, ROW);
    await window.choose("left");
    await page.keyboard.press("h");
    await page.keyboard.press("Escape");
    assert.deepEqual(await rowColors(window), [BLACK, GREEN, BLUE]);
    await window.item("left").and(page.locator(".dimmed")).waitFor();

    await window.choose("right");
    await window.menu("Review", "Isolate in my view");
    await page.getByText("1 part isolated, 1 part hidden").waitFor();
    assert.deepEqual(await rowColors(window), [BLACK, BLACK, BLUE]);
    assert.equal((await scene.stats()).rev, 1);

    const { rev } = await scene.edit([{ op: "remove", id: "right" }]);
    await page.getByText("isolated").waitFor({ state: "detached" });
    assert.deepEqual(await rowColors(window, rev), [BLACK, GREEN, BLACK]);
    await window.button("Show all").click();
    assert.deepEqual(await rowColors(window), [RED, GREEN, BLACK]);
  });

  it("keeps a part isolated when it is moved, and shows what is then made", async (t) => {
    const { scene, window, page } = await show(t, ROW);
    await window.choose("left");
    await page.keyboard.press("Shift+H");
    await page.keyboard.press("Control+g");
    await window.showsSelected("Group");
    const isolated = () => page.evaluate(() => document.querySelector("diorama-view").settings.only);
    await until(async () => (await isolated())?.[0].length === 3, "the part to be found in its group");
    assert.deepEqual(await rowColors(window, 2), [RED, BLACK, BLACK]);

    await window.choose("right");
    await page.keyboard.press("Control+d");
    await page.getByText("2 parts isolated").waitFor();
    assert.deepEqual(await rowColors(window, (await scene.stats()).rev), [RED, BLACK, BLUE]);
  });

  it("cuts a section, and slides, flips and opens it", async (t) => {
    const { scene, window, page } = await show(t, CASE);
    const colorsAt = async (...points) => {
      const picture = await window.picture();
      return points.map((point) => colorAt(picture, point));
    };
    assert.deepEqual(await colorsAt([0, 0, 2]), [RED]);
    await page.locator(".status-bar").getByText("triangles").waitFor();

    await window.button("Section plane").click();
    assert.deepEqual(await colorsAt([0, 0, 0], [1.5, 0, 0], [2.3, 0, 0]), [BLUE, RED, BLACK]);
    await window.enter("Plane position", "1.5");
    assert.deepEqual(await colorsAt([0, 0, 1.5]), [RED]);
    await window.input("Cap the cut").uncheck();
    assert.deepEqual(await colorsAt([0, 0, 1]), [BLUE]);

    await window.button("X").click();
    assert.deepEqual(await colorsAt([-1.5, 0, 2], [1.5, 0, 2]), [RED, BLACK]);
    await window.button("Keep the other side").click();
    assert.deepEqual(await colorsAt([-1.5, 0, 2], [1.5, 0, 2]), [BLACK, RED]);

    // The handle is 10 from the eye, where 20 units fill the height.
    const [handle, { height }] = [await page.locator(".plane-handle").boundingBox(), await window.canvas.boundingBox()];
    await page.mouse.move(handle.x + handle.width / 2, handle.y + handle.height / 2);
    await page.mouse.down();
    await page.mouse.move(handle.x + handle.width / 2 - height / 20, handle.y, { steps: 2 });
    await page.mouse.up();
    assertClose(Number(await window.input("Plane position").inputValue()), -1, 0.02);
    await window.input("Slide the plane").press("End");
    await window.showsValue("Plane position", "2");

    await window.button("Fold or unfold").click();
    await window.input("Plane position").waitFor({ state: "hidden" });
    await window.button("End the section").click();
    assert.deepEqual(await colorsAt([0, 0, 2]), [RED]);
    assert.equal((await scene.stats()).rev, 1);
  });

  it("measures between corners that it snaps to, in the scene's unit", async (t) => {
    const plate = add("plate", "plane", { size: [6, 8] });
    const { scene, window, page } = await show(t, [plate, set("root", { meters_per_unit: 0.001 })]);
    const spans = page.getByRole("region", { name: "Measure" }).getByRole("listitem");
    await window.button("Measure").click();
    await clickOn(window, [-2.85, 3.8, 0]);
    await page.getByText("Click the second point").waitFor();
    const { height } = await window.canvas.boundingBox();
    await page.mouse.move(...(await window.at((2.9 * height) / 20, (3.9 * height) / 20)));
    await page.locator(".review-layer").getByText("10 mm").waitFor();
    await clickOn(window, [2.8, -3.85, 0]);
    assert.match(await spans.first().innerText(), /^10 mm\s+X 6 Y 8 Z 0/);

    await window.input("Snap to corners and edges").uncheck();
    await clickOn(window, [-2.8, -3, 0]);
    await clickOn(window, [2.8, -3, 0]);
    assertClose(parseFloat(await spans.nth(1).innerText()), 5.6, 0.1);

    await window.input("Unit").selectOption("in");
    await spans.getByText("0.3937 in").waitFor();
    await scene.edit([set("root", { meters_per_unit: 0.0254 })]);
    await spans.getByText("10 in").waitFor();
    await window.showsSelected(scene.name);

    await window.button("Clear and close").click();
    await clickOn(window, [0, 0, 0]);
    await window.showsSelected("Plane");
  });

  it("pins notes as text nodes, whose words stay text, and goes back to their view", async (t) => {
    const { scene, window, page } = await show(t, [add("leak", "transform", { translation: [1, 0, 0] }), tile("part", "red", -1)]);
    const long = "Größer: this edge is far too sharp to be held in a bare hand";
    const pin = (point, text) =>
      makesStep({ window, scene }, "Add a note", async () => {
        await window.button("Add a note").first().click();
        await clickOn(window, point);
        await window.enter("Note", text);
      });
    await pin([-1, 1, 0], `  ${HOSTILE} `);
    await pin([-1, -1, 0], long);

    const [first, second] = await Promise.all((await scene.get("review.notes")).children.map((id) => scene.get(id)));
    assert.deepEqual([first.type, first.fields.text.replaceAll("\n", " ")], ["text", HOSTILE]);
    assert.equal(second.fields.text, "Größer: this edge is far too\nsharp to be held in a bare hand");
    assertClose(first.world.slice(12, 15), [-1, 1, 0], 0.06);
    assert.ok(countOf(await scene.render({ width: 400, height: 400 }), [255, 90, 54]) > 20, "others see them too");

    await window.drag(80, 30);
    await window.button("Notes").click();
    const list = page.getByRole("list", { name: "Notes" });
    await list.getByText(HOSTILE, { exact: true }).click();
    assertClose((await window.settled()).camera.position, [0, 0, 10]);

    await scene.edit([set(second.id, { meta: { note: { author: HOSTILE, time: 1e300, camera: "x" } } })]);
    await list.locator("small").getByText(HOSTILE, { exact: true }).waitFor();
    await page.keyboard.press("c");
    await page.keyboard.press("m");
    await assertAccessible(page, "the cards and the notes");
    await makesStep({ window, scene }, "Resolve a note", () => list.getByRole("checkbox").first().click());
    await makesStep({ window, scene }, "Edit a note", async () => {
      await list.getByRole("button", { name: /^Edit “<img/ }).click();
      await window.enter("Note", "Done");
    });
    await makesStep({ window, scene }, "Delete a note", () => list.getByRole("button", { name: /^Delete “Größer/ }).click());
    const { fields } = await scene.get(first.id);
    assert.deepEqual([fields.text, fields.visible, (await scene.get("review.notes")).children], ["Done", false, [first.id]]);
    await window.button("Close the drawer").click();
  });

  it("tags another's selection with their name, and says whom it follows", async (t) => {
    const { scene, window, page } = await show(t, ROW);
    const other = scene.through(await connect(t));
    await other.subscribe();
    const camera = { position: [1, 2, 12], target: [0, 0, 0] };
    await other.call("presence.set", { name: HOSTILE, selection: ["left", "right"], camera });
    await page.locator(".review-layer").getByText(HOSTILE, { exact: true }).waitFor();

    await window.button(`${HOSTILE} left +1`).click();
    await page.getByText(`Following ${HOSTILE}`).waitFor();
    assertClose((await window.settled()).camera.position, camera.position);
    await window.button("Stop").click();
    await page.getByText("Following").waitFor({ state: "detached" });
  });

  it("says that a view-only link is no lock on a server with no token, and explains a broken link", async (t) => {
    const { window, page } = await show(t, ROW);
    const link = await makeLink(window, "View only");
    await page.getByText(/it is no lock.*--token/).waitFor();
    await page.getByText("127.0.0.1 works only on this computer").waitFor();
    await assertAccessible(page, "the share dialog");
    await window.button("Done").click();

    await page.goto(link.replace(/token=[^&]*&/, "").replace(/&up=.*/, "&up=0,1"));
    await page.getByRole("alert").getByText("up should be 3 numbers").waitFor();
  });

  it("shares a view-only link that shows the same picture in another window, until it is revoked", async (t) => {
    const server = await ownServer(t, ["--token", "a-secret-of-some-length"]);
    const [shown, secret] = [await newScene(t, CASE, { server }), await newScene(t, [], { server })];
    const inline = add("borrowed", "inline", { scene: shown.name, translation: [0, 5, 0] });
    const scene = await flatScene(t, [...ROW, inline], { server });
    // There the browser has no `navigator.clipboard`.
    const ann = await openWindow(t, `${server.url.replace("127.0.0.1", OTHER_HOST)}/?scene=${scene.name}#token=${server.token}`);
    await ann.choose("left");
    await ann.page.keyboard.press("h");
    await ann.page.keyboard.press("Escape");
    await ann.drag(40, 25);
    await ann.menu("Review", "Section plane");
    await ann.button("View").and(ann.page.locator(".segments *")).click();
    const { camera } = await ann.settled();

    const link = await makeLink(ann, "View only");
    await ann.page.getByText(`this scene, and ${shown.name}, which it shows`).waitFor();
    assert.equal(await ann.page.locator(".caution").count(), 0);
    const bob = await openWindow(t, link);
    await bob.page.getByText("1 part hidden").waitFor();
    await bob.page.getByText("View only", { exact: true }).waitFor();
    const theirs = await bob.picture();
    assertClose(theirs.camera.position, camera.position, 1e-9);
    const settings = ({ page }) => page.evaluate(() => document.querySelector("diorama-view").settings);
    const [ours, linked] = [await settings(ann), await settings(bob)];
    assertClose(linked.clip[0].plane, ours.clip[0].plane, 1e-9);
    assert.deepEqual(linked.overrides, [{ path: ["root", "left"], fields: { visible: false } }]);
    assert.doesNotMatch(bob.page.url(), /token/);
    assert.equal(await bob.button("Add a note").count(), 0);

    const token = new URLSearchParams(new URL(link).hash.slice(1)).get("token");
    const holder = await connect(t, server, { token });
    await assert.rejects(scene.through(holder).edit([set("left", { color: "white" })]), { kind: "forbidden" });
    await assert.rejects(secret.through(holder).stats(), { kind: "forbidden" });

    await ann.button("Revoke").click();
    await bob.page.getByText("The server refused that token").waitFor();
  });
});
