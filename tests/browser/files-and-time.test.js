// The scene list, saved pictures, dropped panoramas and the timeline.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";

import { add, assertClose, Picture, set } from "../support/harness.js";
import { assertAccessible, sharedEditor } from "./editor-page.js";
import { BLACK, BLUE, colorAt, edited, flatScene, onDisk, RED, tile } from "./fixtures.js";
import { describeInBrowser } from "./window.js";

const HOSTILE = "<b>walk</b>";

const slide = (id, node, to, fields) =>
  add(id, "animation", { name: id, tracks: [{ node, field: "translation", times: [0, 1000], values: [[0, 0, 0], to] }], ...fields });

/** The middle pixel of an image in the page. */
const middleOf = (image) =>
  image.evaluate(async (image) => {
    await image.decode();
    const context = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
    context.drawImage(image, 0, 0);
    return [...context.getImageData(image.naturalWidth / 2, image.naturalHeight / 2, 1, 1).data.slice(0, 3)];
  });

async function savedPicture(window, codec) {
  const [download] = await Promise.all([window.page.waitForEvent("download"), window.button("Save").click()]);
  await window.page.getByRole("dialog").waitFor({ state: "detached" });
  return Object.assign(Picture.decode(codec, readFileSync(await download.path())), { name: download.suggestedFilename() });
}

describeInBrowser("files and time", () => {
  const show = sharedEditor();

  it("lists scenes with pictures that follow their edits, and finds, opens and duplicates one", async (t) => {
    const other = await flatScene(t, [tile("part", "red", 0)]);
    const { scene, window, page } = await show(t, [tile("part", "blue", 0)]);
    const thumbnail = ({ name }) => page.getByRole("link", { name }).locator("img");
    await window.button(`Scene: ${scene.name}`).click();
    assertClose(await middleOf(thumbnail(other)), RED, 8);
    assertClose(await middleOf(thumbnail(scene)), BLUE, 8);
    await assertAccessible(page, "the scene list");
    const old = await thumbnail(other).getAttribute("src");
    await page.keyboard.press("Escape");

    await other.edit([set("part", { color: "blue" })]);
    await page.keyboard.press("Control+o");
    await thumbnail(other).and(page.locator(`:not([src="${old}"])`)).waitFor();
    assertClose(await middleOf(thumbnail(other)), BLUE, 8);
    await window.input("Find a scene").fill("<b>");
    await page.getByText("No scene matches <b>").waitFor();
    await window.enter("Find a scene", ` ${other.name.toUpperCase()} `);
    await window.showsSelected(other.name);

    await window.menu("Scene", "Duplicate scene");
    await window.button("Duplicate").click();
    await window.showsSelected(`${other.name}-2`);
    assert.equal((await scene.client.call("node.get", { scene: `${other.name}-2`, id: "part" })).fields.color, "blue");
  });

  it("saves a picture at any size, as the view shows it but with no outlines", async (t) => {
    const { scene, window, page } = await show(t, [tile("part", "red", 0), tile("other", "blue", 6)]);
    await window.choose("other");
    await page.keyboard.press("h");
    await window.choose("part");

    await page.keyboard.press("Shift+P");
    await window.input("Size").selectOption("4K");
    await window.showsValue("Height", "2160");
    await window.input("Width").fill("300");
    await window.input("Height").fill("200");
    await window.showsValue("Size", "Custom");
    await window.input("Quality").selectOption("Draft");
    await window.input("Transparent background").check();
    await assertAccessible(page, "the picture dialog");
    const png = await savedPicture(window, "png");
    assert.deepEqual([png.name, png.width, png.height], [`${scene.name}-300x200.png`, 300, 200]);
    // 20 units fill the height, so the part is 40 pixels a side.
    assert.equal(png.count((pixel) => pixel[3] > 0), 40 * 40);
    assert.deepEqual(png.rgba(150, 100), [...RED, 255]);

    await window.menu("Scene", "Save a picture");
    await window.input("Transparent background").check();
    await window.input("Format").selectOption("JPEG");
    const [jpeg, { width }] = [await savedPicture(window, "jpeg"), await window.settled()];
    assert.equal(jpeg.width, width);
    assertClose(jpeg.rgb(2, 2), BLACK, 4);
  });

  it("plays, scrubs and stops clips, without filling the undo list", async (t) => {
    const { scene, window, page } = await show(t, [
      tile("part", "red", 0),
      add("door", "group"),
      slide("walk", "part", [8, 0, 0], { clip: true, name: HOSTILE }),
      slide("climb", "part", [0, 6, 0], { clip: true }),
      slide("swing", "door", [1, 0, 0], { clip: true, playing: true, speed: 0 }),
    ]);
    await window.button("Timeline").click();
    await window.button(`Play ${HOSTILE}`).click();
    await edited(scene, "walk", ({ playing }) => playing);
    await window.button(`Pause ${HOSTILE}`).waitFor();

    await window.input("Time of climb").fill("50");
    const { rev } = await edited(scene, "climb", ({ time }) => time === 500);
    assert.equal((await scene.get("walk")).fields.playing, false, "it moves the same field");
    assert.equal((await scene.get("swing")).fields.playing, true, "it does not");
    const picture = await window.picture(rev);
    assert.deepEqual([[0, 4.5, 0], [0, 0.5, 0]].map((point) => colorAt(picture, point)), [RED, BLACK]);
    await page.getByText("500.00 / 1000.00 s").waitFor();
    await assertAccessible(page, "the timeline");

    await window.button("Stop swing").click();
    await window.button("Play swing").waitFor();
    await window.canvas.press("Space");
    assert.equal((await edited(scene, "climb", ({ playing }) => playing)).fields.time, 500);
    await page.getByText(/^500\.(?!00)|^50[1-9]\./).waitFor();
    await window.button("Stop climb").click();
    await edited(scene, "climb", ({ playing, time }) => !playing && time === undefined);
    assertClose((await scene.get("part")).world.slice(12, 15), [0, 0, 0]);
    await window.nothingToUndo();

    await window.button("Loop climb").click();
    await window.input("Speed of climb").selectOption("2");
    await edited(scene, "climb", ({ loop, speed }) => loop && speed === 2);
    await window.button("Close the drawer").click();
  });

  it("knows the length of an animation whose times are in an asset, and when it has ended", async (t) => {
    const { scene, window, page } = await show(t, [tile("part", "red", 0)]);
    const times = { asset: await scene.put(new Float32Array([0, 0.25])), type: "f32" };
    await scene.edit([add("fade", "animation", { tracks: [{ node: "part", field: "opacity", times, values: [1, 0] }] })]);
    await window.button("Timeline").click();
    await page.getByText("0.00 / 0.25 s").waitFor();

    await window.button("Play the animation").click();
    await page.getByText("0.25 / 0.25 s").waitFor();
    await window.button("Play the animation").waitFor();
    await window.button("Close the drawer").click();
  });

  it("lights the scene with a dropped HDR image, and explains one that it cannot use", async (t) => {
    const { scene, window, page } = await show(t, []);
    // Each pixel is 128 × 2^(129 − 136) = 1 in red, and nothing else.
    const hdr = Buffer.concat([Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"), Buffer.alloc(32, Buffer.from([128, 0, 0, 129]))]);
    const drop = (files) => window.drop(onDisk(t, files).paths);
    await window.settled();

    await drop({ "sky.exr": hdr });
    await page.getByRole("alert").getByText("save it as a Radiance .hdr").waitFor();
    await drop({ "broken.hdr": "not a picture" });
    await page.getByRole("alert").filter({ hasNotText: "OpenEXR" }).getByText("Could not set the environment").waitFor();
    assert.equal((await scene.stats()).rev, 1);

    await drop({ "Red Sky.HDR": hdr });
    await window.button("Show it as the background").click();
    const { fields, rev } = await edited(scene, "root", ({ environment_visible }) => environment_visible);
    assert.equal(fields.environment, await scene.put(hdr));
    const [red, green, blue] = (await window.picture(rev)).rgb(5, 5);
    assert.ok(red > 200 && green < 60 && blue < 60, `the sky is ${[red, green, blue]}`);

    for (const [label, expected] of [["Studio", "studio"], ["None", "none"], ["Automatic", undefined]]) {
      await window.input("Environment").selectOption({ label });
      await edited(scene, "root", ({ environment }) => environment === expected);
    }
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), window.button("Choose a panorama").click()]);
    await chooser.setFiles(onDisk(t, { "sky.hdr": hdr }).paths);
    await window.showsValue("Environment", fields.environment);
  });
});
