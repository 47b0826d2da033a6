import assert from "node:assert/strict";
import { it } from "node:test";

import { png } from "../protocol/import-fixtures.js";
import { add, assertClose, link, remove, set } from "../support/harness.js";
import { BLACK, BLUE, clickOn, colorAt, edited, flatScene, GREEN, RED, tile } from "./fixtures.js";
import { describeInBrowser, openWindow } from "./window.js";

const YELLOW = [255, 255, 0];
const CYAN = [0, 255, 255];

const PAIR = [
  add("pair", "group", { name: "pair" }),
  tile("left", "red", -6, { parent: "pair" }),
  tile("right", "lime", 6, { parent: "pair" }),
];

const sides = (picture) => [colorAt(picture, [-6, 0, 0]), colorAt(picture, [6, 0, 0])];

/** A window in which what is at (-6, 0, 0) has been clicked. */
async function selectLeft(t, ops = PAIR, name = "left") {
  const scene = await flatScene(t, ops);
  const window = await openWindow(t, scene);
  await clickOn(window, [-6, 0, 0]);
  await window.showsSelected(name);
  return { scene, window };
}

describeInBrowser("the inspector", () => {
  it("changes a part's name, own fields, transform and visibility", async (t) => {
    const { scene, window } = await selectLeft(t);
    await window.inspector.getByText("root › pair › left").waitFor();

    await window.enter("Name", "west");
    await window.showsSelected("west");
    await window.enter("Size X", "2");
    await window.enter("Translation Y", "5");
    await window.enter("Rotation Z", "90");
    await window.enter("Scale X", "3");

    const { rev, bounds } = await edited(scene, "left", ({ scale }) => scale?.[0] === 3);
    assertClose(bounds, [[-8, 2, 0], [-4, 8, 0]]);
    assert.deepEqual(colorAt(await window.picture(rev), [-6, 7.5, 0]), RED);

    await window.input("Visible").uncheck();
    const hidden = await edited(scene, "left", ({ visible }) => visible === false);
    assert.deepEqual(colorAt(await window.picture(hidden.rev), [-6, 7.5, 0]), BLACK);
    await window.button("Select parent").click();
    await window.item("west, hidden").click();
    await window.showsSelected("west");
  });

  it("shows rotations as the angles that made them", async (t) => {
    const { scene, window } = await selectLeft(t);
    for (const euler of [[10, 20, 30], [0, 120, 0], [25, 90, 0], [-170, -5, 45]]) {
      await scene.edit([set("left", { rotation: { euler } })]);
      for (const [axis, angle] of euler.entries()) {
        await window.showsValue(`Rotation ${"XYZ"[axis]}`, String(angle));
      }
    }
  });

  it("paints a group over its parts' own colours, says so, and gives them back", async (t) => {
    const { scene, window } = await selectLeft(t);
    await window.inspector.getByRole("navigation").getByText("pair").click();
    await window.showsSelected("pair");

    await window.enter("Color", "blue");
    const painted = await edited(scene, "pair", ({ color }) => color === "blue");
    assert.deepEqual(sides(await window.picture(painted.rev)), [BLUE, BLUE]);

    await window.button("Reset color").click();
    const reset = await edited(scene, "pair", ({ color }) => color === undefined);
    assert.deepEqual(reset.fields, { name: "pair" });

    await window.enter("Color", "blue");
    await window.item("left").click();
    await window.row("color").getByText("pair sets this for all its parts").waitFor();
    assert.ok(await window.input("Color").isDisabled());
    await window.button("Let parts choose").click();
    const released = await edited(scene, "pair", ({ override }) => override === undefined);
    assert.deepEqual(sides(await window.picture(released.rev)), [RED, GREEN]);
  });

  for (const owner of ["the part", "its material"]) {
    it(`covers or tints an image that ${owner} has, and gives it back`, async (t) => {
      const { scene, window } = await selectLeft(t);
      const texture = await scene.put(png([[YELLOW]]));
      const fields = owner === "the part" ? { texture } : { material: "print" };
      await scene.edit([
        add("print", "material", { texture }, { parent: null }),
        ...["left", "right"].map((id) => set(id, { ...fields, color: null })),
      ]);
      const shows = async (hint, color) => {
        await window.row("color").getByText(hint).waitFor();
        const { rev } = await edited(scene, "left", (now) => now.color === color);
        return sides(await window.picture(rev));
      };
      assert.deepEqual(await shows("A new color covers the image"), [YELLOW, YELLOW]);

      await window.enter("Color", "cyan");
      assert.deepEqual(await shows("It covers the image", "cyan"), [CYAN, YELLOW]);
      await window.button("Tint instead").click();
      assert.deepEqual(await shows("It tints the image", "cyan"), [GREEN, YELLOW]);
      await window.enter("Color", "magenta");
      assert.deepEqual(await shows("It tints the image", "magenta"), [RED, YELLOW]);
      await window.button("Cover instead").click();
      await window.row("color").getByText("It covers the image").waitFor();

      await window.button("Reset color").click();
      assert.deepEqual(await shows("A new color covers the image"), [YELLOW, YELLOW]);
      assert.deepEqual((await scene.get("left")).children, []);
    });
  }

  it("covers the images of a group's parts when asked", async (t) => {
    const { scene, window } = await selectLeft(t);
    await scene.edit([set("left", { texture: await scene.put(png([[YELLOW]])) })]);
    await window.button("Select parent").click();
    await window.showsSelected("pair");

    await window.enter("Color", "blue");
    await window.button("Cover instead").click();
    const { rev } = await edited(scene, "pair", ({ texture }) => texture !== undefined);
    assert.deepEqual(sides(await window.picture(rev)), [BLUE, BLUE]);

    await window.button("Tint instead").waitFor();
    await window.button("Reset color").click();
    const reset = await edited(scene, "pair", ({ color }) => color === undefined);
    assert.deepEqual(reset.fields, { name: "pair" });
  });

  it("marks an inherited value, and returns to it", async (t) => {
    const { scene, window } = await selectLeft(t, [...PAIR, set("pair", { opacity: 0.75 })]);
    const mark = window.row("opacity").getByText("inherited");
    await mark.waitFor();
    await window.showsValue("Opacity", "0.75");

    await window.input("Opacity slider").fill("0.5");
    await edited(scene, "left", ({ opacity }) => opacity === 0.5);
    await mark.waitFor({ state: "detached" });

    await window.button("Reset opacity").click();
    await mark.waitFor();
    await window.showsValue("Opacity", "0.75");
  });

  it("puts errors beside the field, keeps what was typed, and changes nothing", async (t) => {
    const { scene, window } = await selectLeft(t);
    const { rev } = await scene.stats();

    await window.enter("Color", "reddish");
    await window.row("color").getByRole("alert").getByText("reddish").waitFor();
    await window.enter("Opacity", "7");
    await window.row("opacity").getByRole("alert").getByText("opacity").waitFor();
    await window.enter("Translation X", "1,000");
    await window.row("translation").getByText("thousands or decimals").waitFor();
    await window.enter("Translation X", "far");
    await window.row("translation").getByText("enter a number").waitFor();

    assert.equal(await window.input("Color").inputValue(), "reddish");
    assert.equal((await scene.stats()).rev, rev);
    await window.input("Translation X").press("Escape");
    await window.showsValue("Translation X", "-6");
    await window.enter("Opacity", "1");
    await window.row("opacity").getByRole("alert").waitFor({ state: "detached" });
  });

  it("follows others' edits without losing what is being typed", async (t) => {
    const { scene, window } = await selectLeft(t);

    await window.input("Name").fill("half typ");
    await scene.edit([set("left", { name: "theirs", color: "#123456" }), set("pair", { name: "couple" })]);
    await window.showsValue("Color picker", "#123456");
    await window.inspector.getByRole("navigation").getByText("couple").waitFor();
    assert.equal(await window.input("Name").inputValue(), "half typ");

    await window.input("Name").press("Escape");
    await scene.edit([remove("pair")]);
    await window.showsSelected(scene.name);
  });

  it("deletes one place of a shared part, and a group with its parts", async (t) => {
    const ops = [
      ...[-6, 6].map((x, i) => add(`place${i}`, "group", { name: `place ${i}`, translation: [x, 0, 0] })),
      tile("wheel", "red", 0, { parent: "place0" }),
      link("wheel", { parent: "place1" }),
    ];
    const { scene, window } = await selectLeft(t, ops, "wheel");
    await window.inspector.getByText("drawn in several places").waitFor();

    await window.page.keyboard.press("Delete");
    const { rev } = await edited(scene, "wheel", (_, { parents }) => parents.length === 1);
    assert.deepEqual(sides(await window.picture(rev)), [BLACK, RED]);

    await window.choose("place 1");
    await window.button("Delete selection").click();
    await window.showsSelected(scene.name);
    await assert.rejects(scene.get("wheel"), { kind: "not_found" });
  });

  it("says that a part of a shared group is drawn in several places", async (t) => {
    const { window } = await selectLeft(t, [...PAIR, link("pair", { parent: "root" })]);
    await window.inspector.getByText("drawn in several places").waitFor();
  });

  it("has a row for every field of every node type", async (t) => {
    const scene = await flatScene(t);
    const { schemas } = (await scene.client.call("rpc.discover")).components;
    const types = schemas.NodeTypeName.enum.filter((type) => type !== "root");
    await scene.edit(types.map((type) => add(`my-${type}`, type, { name: `my ${type}` })));
    const window = await openWindow(t, scene);

    for (const type of types) {
      await window.choose(`my ${type}`);
      const shown = await window.inspector
        .locator("[data-field]")
        .evaluateAll((rows) => rows.map((row) => row.dataset.field));
      assert.deepEqual(shown.sort(), Object.keys(schemas[`fields.${type}`].properties).sort());
    }
  });
});
