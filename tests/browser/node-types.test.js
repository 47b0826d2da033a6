// The page, with the node types that are more than a shape or a group.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";

import { add, assertClose, link, newScene, set } from "../support/harness.js";
import { BLUE, clickOn, colorAt, DISTANCE, edited, flagFiles, flatScene, RED, tile } from "./fixtures.js";
import { describeInBrowser, openWindow } from "./window.js";

const FONT = process.env.DEFAULT_FONT ?? "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf";

/** It takes `node` from x = -6 to 6 in a minute. */
const slide = (node) =>
  add("slide", "animation", {
    ...{ playing: true, loop: true },
    tracks: [{ node, field: "translation", times: [0, 60], values: [[-6, 0, 0], [6, 0, 0]] }],
  });

/** Waits for so many more frames, and gives their cameras' positions. */
const nextCameras = (window, count) =>
  window.page.locator("diorama-view").evaluate(async (view, count) => {
    const positions = [];
    while (positions.length < count) {
      const { detail } = await new Promise((resolve) => view.addEventListener("frame", resolve, { once: true }));
      positions.push(detail.camera.position);
    }
    return positions;
  }, count);

describeInBrowser("with every type of node, the page", () => {
  it("sums up what cannot be typed, shows warnings, and follows a splice", async (t) => {
    const scene = await flatScene(t);
    const markup = "<b>flag.gltf";
    const [gltf, buffer, font] = await Promise.all([...Object.values(flagFiles()), readFileSync(FONT)].map((bytes) => scene.put(bytes)));
    const named = (id, type, fields) => add(id, type, { name: id, ...fields });
    await scene.edit([
      named("sail", "mesh", { positions: [0, 0, 0, 1, 0, 0, 0, 1, 0], face_materials: ["canvas"] }),
      named("model", "inline", { files: { [markup]: gltf, "data/flag.bin": buffer } }),
      named("sign", "text", { text: "A", font }),
      named("bell", "sound", { asset: buffer }),
      slide("sail"),
      set("slide", { playing: false }),
    ]);
    const window = await openWindow(t, scene);
    const shows = (field, text) => window.row(field).getByText(text).waitFor();

    for (const [name, field, text] of [
      ["model", "files", markup],
      ["sign", "font", font.slice(0, 15)],
      ["bell", "asset", buffer.slice(0, 15)],
      ["Animation", "tracks", "translation of sail"],
      ["sail", "face_materials", "canvas"],
    ]) {
      await window.choose(name);
      await shows(field, text);
    }
    const warning = window.inspector.getByText("'canvas' does not exist");
    await warning.waitFor();

    await window.inspector.getByText("More", { exact: true }).click();
    await shows("positions", "9 numbers");
    const splice = (field, start, values) => ({ op: "splice", id: "sail", field, start, values });
    await scene.edit([splice("positions", 9, [0, 0, 1, 1, 0, 1, 0, 1, 1]), splice("face_materials", 1, ["silk"])]);
    await shows("positions", "18 numbers");
    await shows("face_materials", "canvas, silk");
    await scene.edit([add("canvas", "material", {}, { parent: null })]);
    await warning.waitFor({ state: "detached" });
  });

  it("edits a switch's choice and a lod's ranges", async (t) => {
    const scene = await flatScene(t, [
      add("switch", "switch"),
      ...["red", "blue"].map((color) => tile(color, color, 0, { parent: "switch" })),
      add("lod", "lod"),
    ]);
    const window = await openWindow(t, scene);

    await window.choose("Switch");
    await window.enter("Which", "1");
    await window.row("which").getByText("It shows blue").waitFor();
    assert.deepEqual(colorAt(await window.picture((await scene.stats()).rev), [0, 0, 0]), BLUE);
    await window.enter("Which", "None");
    await edited(scene, "switch", ({ which }) => which === "none");
    await window.enter("Which", "some");
    await window.row("which").getByRole("alert").waitFor();

    await window.choose("LOD");
    await window.enter("Ranges", "2.5, 40");
    assert.deepEqual((await edited(scene, "lod", ({ ranges }) => ranges)).fields.ranges, [2.5, 40]);
  });

  it("selects an inline for a click on its content, and edits nothing else", async (t) => {
    // Each id in the content is also one of this scene's.
    const inner = await newScene(t, [tile("part", "red", 0)]);
    const outer = await newScene(t, [add("nested", "inline", { scene: inner.name, node: "part" })]);
    const scene = await flatScene(t, [
      add("guest", "inline", { name: "guest", scene: outer.name, node: "nested", translation: [-6, 0, 0] }),
      add("nested", "group"),
      tile("part", "red", 6),
    ]);
    const window = await openWindow(t, scene);

    await clickOn(window, [-6, 0, 0]);
    await window.showsSelected("guest");
    await window.enter("Color", "blue");

    const picture = await window.picture((await edited(scene, "guest", ({ color }) => color)).rev);
    assert.deepEqual([colorAt(picture, [-6, 0, 0]), colorAt(picture, [6, 0, 0])], [BLUE, RED]);
    await inner.edit([add("more", "plane", {}, { parent: "part" })]);
    await window.page.getByText("6 triangles").waitFor();
    await window.button(`Open ${outer.name}`).click();
    await window.showsSelected(outer.name);
  });

  it("selects one entry of an instances node, and a line from a few pixels away", async (t) => {
    const scene = await flatScene(t, [
      add("row", "instances", { name: "row", positions: [-6, 0, 0, 0, 0, 0, 6, 0, 0] }),
      tile("tile", "red", 0, { parent: "row" }),
      link("row", { parent: "root", index: 1 }),
      { op: "unlink", id: "row", parent: "root", place: 1 },
      add("wire", "lines", { name: "wire", positions: [-9, -5, 0, 9, -5, 0] }),
    ]);
    const window = await openWindow(t, scene);
    /** Which of the tiles have an orange line along their top edge. */
    const outlined = async () => {
      const picture = await window.picture();
      const isOrange = ([red, green, blue]) => red > 200 && green > 80 && blue < 100;
      return [-6, 0, 6].map((x) => [1.96, 2, 2.04, 2.08].some((y) => isOrange(colorAt(picture, [x, y, 0]))));
    };

    await clickOn(window, [6, 0, 0]);
    await window.inspector.getByText("root › row#2[2] › tile").waitFor();
    await window.inspector.getByText("drawn in several places").waitFor();
    await window.button("Select parent").click();
    await window.inspector.getByText("This is entry 2").waitFor();
    assert.deepEqual(await outlined(), [false, false, true]);
    await window.button("Select all entries").click();
    await window.inspector.getByText("This is entry 2").waitFor({ state: "detached" });
    assert.deepEqual(await outlined(), [true, true, true]);

    // A unit is 24 pixels.
    await clickOn(window, [0, -5.12, 0]);
    await window.showsSelected("wire");

    await clickOn(window, [6, 0, 0]);
    await window.showsSelected("tile");
    await scene.edit([set("row", { positions: [0, 0, 0] })]);
    await window.showsSelected(scene.name);
    assert.equal(await window.page.getByRole("alert").count(), 0);
  });

  it("adds text that stands upright, and edits its lines", async (t) => {
    const camera = { translation: [DISTANCE, 0, 0], rotation: { euler: [90, 0, 90] } };
    const scene = await flatScene(t, [set("root", { up: "z" }), set("camera", camera)]);
    const window = await openWindow(t, scene);
    await window.settled();

    await window.menu("Add", "Text");
    await window.showsSelected("Text");
    const [id] = (await scene.get("root")).children;
    const { directions } = await scene.call("node.convert", { from: id, directions: [[0, 1, 0], [0, 0, 1]] });
    assertClose(directions, [[0, 0, 1], [1, 0, 0]]);

    await window.input("Text").fill("one\nfu!");
    // Outside a text box this key deletes the selection.
    await window.input("Text").press("Backspace");
    await edited(scene, id, ({ text }) => text === "one\nfu");
  });

  it("plays an animation under a steady camera, and is steered meanwhile", async (t) => {
    const scene = await newScene(t, [add("ball", "sphere", { name: "ball" }), slide("ball")]);
    const window = await openWindow(t, scene);
    await window.choose("ball");

    // With no camera of the scene's own, the server's would follow the ball.
    await window.page.waitForFunction(() => document.querySelector("diorama-view").frame.tag > 0);
    const [held, ...later] = await nextCameras(window, 4);
    assert.deepEqual(later, [held, held, held]);

    await window.canvas.press("ArrowLeft");
    await window.page.waitForFunction((x) => document.querySelector("diorama-view").frame.camera.position[0] !== x, held[0]);
    const [turned] = await nextCameras(window, 1);
    assertClose(turned[1], held[1]);
    assert.equal((await scene.stats()).rev, 1);
  });
});
