// The editor's views, and the tools that select, move vertices and colour faces.
import assert from "node:assert/strict";
import { it } from "node:test";
import { isDeepStrictEqual } from "node:util";

import { add, assertClose, assertSamePicture, link, newScene, ownServer, set, until } from "../support/harness.js";
import { plus } from "../support/projection.js";
import { sharedEditor } from "./editor-page.js";
import { BLUE, colorAt, flatScene, GREEN, RED, tile } from "./fixtures.js";
import { ARM, comesTo, fieldOf, Hand, slant, X, Y } from "./hand.js";
import { describeInBrowser, openWindow } from "./window.js";

/** Waits until the view's setting has this value. */
function shows({ view }, name, expected) {
  const read = () => view.evaluate((view, name) => view.settings[name], name);
  return until(async () => isDeepStrictEqual(await read(), expected), name).catch(async () => assert.deepEqual(await read(), expected));
}

const selects = (hand, ...paths) => shows(hand, "selection", paths.map((path) => ["root", ...path.split("/")]));

describeInBrowser("the editor's viewport", () => {
  const show = sharedEditor();

  it("outlines what is hovered and selected, by clicks, rectangles and walking up", async (t) => {
    const other = await newScene(t, [add("logo", "plane", { size: [2, 2] })]);
    const { scene, window } = await show(t, [
      add("pair", "group", { name: "pair" }),
      tile("a", "red", -6, { parent: "pair" }),
      tile("b", "lime", 0, { parent: "pair" }),
      tile("c", "blue", 6),
      add("behind", "plane", { translation: [6, 0, -0.1] }),
      add("sign", "inline", { scene: other.name, node: "logo", translation: [0, 6, 0] }),
    ]);
    const [hand, { keyboard }] = [await new Hand(window).look(), window.page];
    const [a, b, c] = [[-7, -1, 0], [-1, -1, 0], [5, -1, 0]];

    await hand.click(a);
    await selects(hand, "pair/a");
    await hand.moveTo(c);
    await shows(hand, "hover", ["root", "c"]);
    const picture = await window.picture();
    const settings = { width: picture.width, height: picture.height };
    assertSamePicture(picture, await scene.render({ ...settings, selection: ["a"], hover: "c" }));
    assert.throws(assertSamePicture.bind(null, picture, await scene.render(settings)));

    await hand.holding("Shift", () => hand.click(c));
    await selects(hand, "pair/a", "c");
    await hand.holding("Shift", () => hand.click(a));
    await selects(hand, "c");
    for (const path of ["pair", "pair/b"]) {
      await hand.holding("Alt", () => hand.click(b));
      await selects(hand, path);
    }
    await hand.holding("Shift", () => hand.drag([9, -4, 0], [5, 0, 0]));
    await selects(hand, "pair/b", "c");

    await window.button("Select by rectangle").click();
    await hand.drag([-9, 8, 0], [-0.5, 4, 0]);
    await selects(hand, "sign");
    await hand.holding("Alt", () => hand.drag([4, 3, 0], [9, -3, 0]));
    await selects(hand, "c", "behind");
    await hand.holding("Control", () => hand.drag([4, 3, 0], [9, -3, 0]));
    await selects(hand, "behind");

    await hand.press([-9, 3, 0]);
    await hand.moveTo(b);
    await hand.view.locator(".band").waitFor();
    await keyboard.press("Escape");
    await hand.view.locator(".band").waitFor({ state: "detached" });
    await hand.mouse.up();
    await selects(hand, "behind");

    await hand.click(a, { button: "right" });
    await window.page.getByRole("menuitem", { name: "Select parent" }).click();
    await selects(hand, "pair");
    assert.equal((await scene.stats()).rev, 1);
  });

  it("looks from the sides and through cameras, in up to four views that share the tools", async (t) => {
    const { scene, window } = await show(t, [
      slant(),
      add("part", "box", { name: "part" }),
      add("overhead", "camera", { name: "<b>Crane</b>", translation: [0, 20, 0], rotation: { euler: [-90, 0, 0] } }),
    ]);
    const [hand, { page }] = [await new Hand(window).look(), window];
    const sight = ({ camera: { view_matrix: view } }) => [-view[2], -view[6], -view[10]];
    const looks = (hand, expected) => comesTo(async () => sight(await hand.look()), expected, 0.003);

    await window.menu("View", "Left view");
    await looks(hand, X);
    await window.button("Left, perspective").click();
    await page.getByRole("menuitemcheckbox", { name: "<b>Crane</b>" }).click();
    await window.button("<b>Crane</b>").waitFor();
    // It stays with the camera, also through this user's edits.
    await window.choose("<b>Crane</b>");
    await window.enter("Translation Y", "12");
    await comesTo(async () => (await hand.look()).camera.position, [0, 12, 0]);
    assert.equal(await hand.view.locator(".gizmo").count(), 0);

    await window.button("Reset the camera").click();
    await window.button("Perspective").waitFor();
    await window.button("Grid").click();
    await window.button("Split the view").click();
    const [top, front, right] = [1, 2, 3].map((pane) => new Hand(window, pane));
    for (const [pane, expected] of [[top, [0, -1, 0]], [front, [0, 0, -1]], [right, [-1, 0, 0]]]) {
      await looks(pane, expected);
      assert.equal(pane.camera.projection, "orthographic");
      await shows(pane, "grid", { color: "white", opacity: 0.45 });
    }

    await front.click([0, 0, 0]);
    await front.findsGizmo("move", [0, 0, 0]);
    const arrow = front.out([0, 0, 0], Y, ARM);
    await front.holding("Control", () => front.drag(arrow, plus(arrow, Y, 2.1)));
    await comesTo(fieldOf(scene, "part", "translation"), [0, 2, 0]);
    await right.findsGizmo("move", [0, 2, 0]);

    // A key goes to the view that was last used.
    const { target } = right.camera;
    await page.keyboard.press("f");
    await comesTo(async () => (await front.look()).camera.target, [0, 2, 0]);
    assertClose((await right.look()).camera.target, target);

    await window.menu("View", "Two views");
    await front.view.waitFor({ state: "detached" });
    await page.keyboard.press("3");
    await looks(hand, [-1, 0, 0]);
    await until(() => window.sent.filter(({ method }) => method === "view.close").length === 2, "the views to close");
    await scene.edit([set("root", { background: [1, 1, 0.9] })]);
    await shows(top, "grid", { color: "black", opacity: 0.45 });
    await page.keyboard.press("g");
    await shows(top, "grid", false);
  });

  it("moves a vertex with its twins and colours a face, in lists and in assets", async (t) => {
    // Two triangles that do not share their vertices, as in an STL file.
    const square = [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0];
    const { scene, window } = await show(t, [tile("slab", "red", -7)]);
    const bytes = new Uint8Array([0, ...new Uint8Array(new Float32Array(square).buffer)]);
    const inAsset = { asset: await scene.put(bytes), type: "f32", offset: 1 };
    // A row of 300 quads, of which the first two show.
    const row = Array.from({ length: 300 }, (_, x) => [x, 0, 0, x + 1, 0, 0, x + 1, 1, 0, x, 1, 0]).flat();
    await scene.edit([
      add("listed", "mesh", { name: "listed", positions: square, color: "blue", scale: [-2, 2, 2], shape_matrix: [{ scale: 2 }] }),
      add("stored", "mesh", { name: "stored", positions: inAsset, translation: [2, 0, 0], scale: 4 }),
      add("row", "mesh", { positions: row, face_sizes: Array(300).fill(4), color: "blue", translation: [4, -6, 0], scale: 3 }),
    ]);
    const hand = await new Hand(window).look();
    const pull = async (corner, way) => {
      await hand.click(plus(corner, [0.2, 0.2, 0]));
      await hand.findsGizmo("move", corner);
      const arrow = hand.out(corner, way, ARM);
      await hand.holding("Control", () => hand.drag(arrow, plus(arrow, way, 1), plus(arrow, way, 2)));
      await hand.findsGizmo("move", plus(corner, way, 2));
    };

    await window.button("Move vertices").click();
    await pull([-4, 4, 0], X);
    await comesTo(fieldOf(scene, "listed", "positions"), [0, 0, 0, 1, 0, 0, 0.5, 1, 0, 0, 0, 0, 0.5, 1, 0, 0, 1, 0], 0);
    await pull([6, 4, 0], Y);
    // Were a twin left behind, there would be a crack along the diagonal, and less area.
    await comesTo(async () => (await scene.stats({ from: "stored" })).area, 20);
    await window.page.keyboard.press("Control+z");
    await hand.findsGizmo("move", [6, 4, 0]);
    await hand.click([-7, 0, 0]);
    await window.page.getByText("“slab” has no vertices of its own").waitFor();

    await window.button("Color faces").click();
    await window.input("Face color").fill("#00ff00");
    await hand.moveTo([-2.5, 1, 0]);
    const outline = await hand.view.locator(".face").boundingBox();
    assertClose([outline.x, outline.y], [hand.at([-4, 0, 0])[0], hand.at([0, 4, 0])[1]], 4);
    for (const point of [[-2.5, 1, 0], [8, -5, 0], [-7, 0, 0]]) await hand.click(point);
    await window.page.getByText("“slab” has no faces of its own").waitFor();
    const colors = async (...points) => {
      const picture = await scene.render({ width: 80, height: 80 });
      return points.map((point) => colorAt(picture, point));
    };
    assert.deepEqual(await colors([-2.5, 1, 0], [-0.6, 3, 0], [8, -5, 0], [5, -5, 0], [-7, 0, 0]), [GREEN, BLUE, GREEN, BLUE, RED]);

    await window.button("Color all of it").click();
    await window.input("Face color").fill("#ff0000");
    await hand.click([5, -5, 0]);
    await comesTo(() => colors([-7, 0, 0], [8, -5, 0], [5, -5, 0]), [GREEN, GREEN, RED]);
  });

  it("leaves a shared mesh the colours that it inherits, and says that they tint a face", async (t) => {
    const { scene, window } = await show(t, [
      add("left", "group", { color: "yellow", translation: [-5, 0, 0] }),
      add("right", "group", { color: "cyan" }),
      add("pair", "mesh", { name: "pair", positions: [0, 0, 0, 4, 0, 0, 4, 4, 0, 0, 4, 0], indices: [0, 1, 2, 0, 2, 3] }, { parent: "left" }),
      link("pair", { parent: "right" }),
    ]);
    await window.button("Color faces").click();
    await window.input("Face color").fill("#00ff00");
    await (await new Hand(window).look()).click([3, 1, 0]);

    await window.page.getByText("The color of “pair” tints its faces").waitFor();
    const picture = await scene.render({ width: 80, height: 80 });
    assert.deepEqual([[3, 1, 0], [1, 3, 0], [-4, 3, 0]].map((point) => colorAt(picture, point)), [GREEN, [0, 255, 255], [255, 255, 0]]);
  });

  it("lets a viewer select, with no gizmo and no tool that edits", async (t) => {
    const server = await ownServer(t, ["--token", "a-secret-of-some-length"]);
    const scene = await flatScene(t, [tile("part", "red", 0)], { server });
    const { token } = await scene.client.call("token.create", { role: "viewer" });
    const window = await openWindow(t, `${server.url}/?scene=${scene.name}#token=${token}`);
    const hand = await new Hand(window).look();

    await hand.click([0, 0, 0]);
    await window.showsSelected("part");
    await window.page.keyboard.press("w");
    assert.equal(await window.page.getByRole("group", { name: "Tools" }).getByRole("button").count(), 2);
    assert.equal(await hand.view.locator(".gizmo").count(), 0);
    await hand.drag([0, 0, 0], [3, 0, 0]);
    await until(async () => (await hand.look()).camera.position[0] < -1, "the camera to orbit");
    assert.equal((await scene.stats()).rev, 1);
  });
});
