// The element as a host's script sees it: its pictures, settings, camera, picks and events.
import assert from "node:assert/strict";
import { after, before, it } from "node:test";

import { add, assertClose, assertSamePicture, newScene, Picture, set } from "../support/harness.js";
import { BLACK, BLUE, clickOn, colorAt, countOf, DISTANCE, flatScene, GREEN, RED, tile } from "./fixtures.js";
import { hostedServer, listen, openHost, ownHostedServer, showIn, SIZE, suiteScope } from "./host-page.js";
import { describeInBrowser } from "./window.js";

/* global view */

const TILES = [tile("left", "red", -6), tile("middle", "lime", 0), tile("right", "blue", 6)];
/** CSS pixels to a unit, in the plane of the tiles. */
const UNIT = SIZE.height / (2 * DISTANCE);

describeInBrowser("the view, on a dense screen", () => {
  const scope = suiteScope();
  let window, page;
  before(async () => {
    window = await openHost(scope, await hostedServer(), "", { deviceScaleFactor: 2 });
    page = window.page;
  });
  after(scope.end);

  async function showTiles(t, more = []) {
    const scene = await flatScene(t, [...TILES, ...more]);
    await showIn(t, window, scene);
    return scene;
  }

  const sent = (name) => window.sent.filter(({ method }) => method === name).map(({ params }) => params);
  const tileColors = async () => {
    const picture = await window.picture();
    return [-6, 0, 6].map((x) => colorAt(picture, [x, 0, 0]));
  };

  it("shows a render's pixels on screen, also once resized", async (t) => {
    const scene = await newScene(t, [add("ball", "sphere", { color: "#c8283c" })]);
    await showIn(t, window, scene, { controls: "" });
    for (const width of [400, 271]) {
      await page.evaluate((width) => (view.style.width = `${width}px`), width);
      await page.waitForFunction((width) => view.frame.width === 2 * width, width);
      const render = await scene.render({ width: 2 * width, height: 2 * SIZE.height });
      assertSamePicture(await window.picture(), render);
      assertSamePicture(Picture.decode("png", await window.canvas.screenshot()), render);
    }
  });

  it("picks what is under the pointer, through the frame shown, and says which keys were held", async (t) => {
    await showTiles(t);
    const pick = await listen(window, "pick");

    await clickOn(window, [-4.1, 1.9, 0]);
    assert.equal((await pick()).detail.node, "left");
    // A click may miss by 4 CSS pixels, and this is 8 off.
    await clickOn(window, [-3.5, 1.9, 0]);
    assert.equal((await pick()).detail, null);
    await page.keyboard.down("Shift");
    await window.click(6 * UNIT, 0);
    await page.keyboard.up("Shift");
    const { detail, ...pointer } = await pick();
    assert.deepEqual([detail.node, pointer], ["right", { x: 200 + 6 * UNIT, y: 160, shiftKey: true }]);
    assert.equal(sent("view.pick").at(-1).frame, await page.evaluate(() => view.frame.frame));
  });

  it("hovers only for a listener, snaps if asked, and looks again when the scene changes", async (t) => {
    const scene = await showTiles(t);
    await page.mouse.move(...(await window.at(0, 0)));
    await window.settled();
    assert.deepEqual(sent("view.pick"), []);

    const hover = await listen(window, "hover");
    await page.evaluate(() => (view.pickOptions = { snap: "vertex", radius: 12 }));
    await page.mouse.move(...(await window.at(7.7 * UNIT, -1.7 * UNIT)));
    assertClose((await hover()).detail.position, [8, 2, 0]);

    await scene.edit([set("middle", { translation: [6, 0, 0.1] })]);
    assert.equal((await hover()).detail.node, "middle");
    await page.mouse.move(600, 100);
    assert.equal((await hover()).detail, null);
  });

  it("projects and unprojects through the frame's camera, in perspective and without", async (t) => {
    await showTiles(t);
    const measure = () =>
      page.evaluate(() => {
        const camera = view.frameCamera;
        const { x, y, depth } = camera.project([2, 1, 5]);
        const { origin, direction } = camera.ray(360, 160);
        const behind = camera.project([0, 0, 1000]) === undefined;
        return { place: [x, y], back: camera.unproject(x, y, depth), origin, direction, behind, pixel: camera.pixelSize([2, 1, 5]) };
      });

    const near = await measure();
    assertClose(near.place, [200 + 4 * UNIT, 160 - 2 * UNIT]);
    assertClose([near.back, near.origin, near.direction], [[2, 1, 5], [0, 0, 10], [Math.SQRT1_2, 0, -Math.SQRT1_2]]);
    assertClose(near.pixel, 0.5 / UNIT);
    assert.ok(near.behind);

    await page.evaluate(() => (view.projection = "orthographic"));
    await window.settled();
    const flat = await measure();
    assertClose(flat.place, [200 + 2 * UNIT, 160 - UNIT]);
    assertClose([flat.back, flat.origin.slice(0, 2), flat.direction, flat.pixel], [[2, 1, 5], [10, 0], [0, 0, -1], 1 / UNIT]);

    await page.evaluate(() => (view.projection = "perspective"));
    const { position, fov } = (await window.settled()).camera;
    assertClose([position, fov], [[0, 0, DISTANCE], 90]);
  });

  it("lets the host claim a drag, which Escape cancels and a click is not", async (t) => {
    await showTiles(t);
    const pick = await listen(window, "pick");
    const log = await page.evaluateHandle(() => {
      const log = [];
      view.on("press", (from) => {
        const end = async ({ x, y }) => log.push(await view.pickRect({ ...from, width: x - from.x, height: y - from.y }));
        from.claim({ end, cancel: () => log.push("cancel") });
        log.push(from.claim({}));
      });
      return log;
    });
    const logged = async (count) => (await page.waitForFunction(([log, count]) => log.length >= count && log.splice(0), [log, count])).jsonValue();

    await window.drag(-5 * UNIT, -UNIT);
    const [second, paths] = await logged(2);
    assert.deepEqual([second, paths.sort()], [false, [["root", "left"], ["root", "middle"]]]);

    await page.mouse.down();
    await page.mouse.move(...(await window.at(50, 50)));
    await page.keyboard.press("Escape");
    await page.mouse.move(...(await window.at(90, 50)));
    await page.mouse.up();
    assert.deepEqual(await logged(2), [false, "cancel"]);

    await window.click(6 * UNIT, 0);
    assert.equal((await pick()).detail.node, "right");
    assert.deepEqual(await logged(2), [false, "cancel"]);
    assert.deepEqual(sent("view.update"), []);
  });

  it("takes camera commands in order, even before it opens, and keeps the camera when it is moved in the page", async (t) => {
    const scene = await flatScene(t, [set("root", { up: "z" }), add("box", "box", { translation: [3, 4, 5] })]);
    await page.evaluate((name) => {
      globalThis.view = document.createElement("diorama-view");
      view.look("front");
      view.projection = "orthographic";
      view.fit(["box"]);
      view.setAttribute("scene", name);
      document.querySelector("main").append(view);
    }, scene.name);
    t.after(() => page.evaluate(() => view.remove()));

    const { camera } = await window.settled();
    assertClose([camera.target, camera.up, camera.position[0], camera.position[2]], [[3, 4, 5], [0, 0, 1], 3, 5]);
    assert.ok(camera.projection === "orthographic" && camera.position[1] < 3.5 && camera.height < 2);

    await page.evaluate(() => document.body.append(view));
    assert.deepEqual((await window.settled()).camera, camera);
  });

  it("looks through a scene's camera, follows it, and tells of each new camera", async (t) => {
    const scene = await showTiles(t, [add("side", "camera", { translation: [6, 0, 4] })]);
    const [camera, problem] = [await listen(window, "camera"), await listen(window, "problem")];

    await page.evaluate(() => (view.camera = { node: "side" }));
    assertClose((await camera()).detail.position, [6, 0, 4]);
    await scene.edit([set("left", { color: "pink" })]);
    await scene.edit([set("side", { translation: [-6, 0, 4] })]);
    assertClose((await camera()).detail.position, [-6, 0, 4]);
    assert.equal(await page.evaluate(() => view.cameraNode), "side");

    await page.evaluate(() => (view.camera = { node: "left" }));
    assert.match((await problem()).detail, /not a camera/);
    assertClose((await window.settled()).camera.position, [-6, 0, 4]);
  });

  it("fits nodes, and stays put when they move", async (t) => {
    const scene = await showTiles(t);

    await page.evaluate(() => view.fit(["left"]));
    const fitted = await window.picture();
    assertClose(fitted.camera.target, [-6, 0, 0]);
    assert.deepEqual([colorAt(fitted, [-7.9, 1.9, 0]), colorAt(fitted, [-4.1, -1.9, 0])], [RED, RED]);
    assert.ok(fitted.camera.position[2] < DISTANCE / 2);

    const { rev } = await scene.edit([set("left", { translation: [-6, 100, 0] })]);
    assert.equal(countOf(await window.picture(rev), RED), 0);
  });

  it("takes settings of its own, sends only what changes, and keeps them if new ones are refused", async (t) => {
    await showTiles(t);
    const problem = await listen(window, "problem");
    const assign = (settings) => page.evaluate((settings) => void (view.settings = settings), settings);

    await assign({ only: ["left", "right"], overrides: [{ id: "left", fields: { color: "lime" } }] });
    assert.deepEqual(await tileColors(), [GREEN, BLACK, BLUE]);
    assert.deepEqual(await page.evaluate(() => view.pickRect({ x: 199, y: 0, width: 200, height: 160 })), [["root", "right"]]);

    await page.evaluate(() => view.update({ background: "red" }));
    assert.deepEqual(await tileColors(), [GREEN, RED, BLUE]);
    assert.deepEqual(Object.keys(sent("view.update").at(-1)), ["background", "view", "tag"]);

    await assign({ background: "blue", only: ["middle"], adaptive: false });
    await assign({ root: "nowhere" });
    assert.match((await problem()).detail, /nowhere/);
    assert.deepEqual(await tileColors(), [BLUE, GREEN, BLUE]);
    assert.deepEqual(await page.evaluate(() => view.settings), { background: "blue", only: ["middle"], adaptive: false });
    await assign({});
    assert.deepEqual(await tileColors(), [RED, GREEN, BLUE]);
  });

  it("merges a burst of input into one update, acknowledges frames in order, and measures them", async (t) => {
    await showTiles(t);
    await page.waitForFunction(() => view.stats.framesPerSecond === 0);

    const { stats, bytes } = await page.evaluate(() => {
      for (let i = 0; i < 200; i++) view.canvas.dispatchEvent(new WheelEvent("wheel", { deltaY: 1, clientX: 200, clientY: 160 }));
      return new Promise((resolve) => view.on("frame", ({ parts }) => resolve({ stats: view.stats, bytes: parts[0].bytes.length })));
    });

    assert.deepEqual([stats.framesPerSecond, stats.bytesPerSecond, stats.latencyMs > 0], [1, bytes, true]);
    assert.ok((await window.settled()).camera.position[2] > 1.2 * DISTANCE);
    assert.equal(sent("view.update").length, 1);
    const acknowledged = sent("view.ack").map(({ frame }) => frame);
    assert.deepEqual(acknowledged.slice(-2), [acknowledged.at(-1) - 1, acknowledged.at(-1)]);
  });

  it("keeps within the server's longest side, and still picks truly", async (t) => {
    const server = await ownHostedServer(t, ["--limit", "view_side=300"]);
    const scene = await flatScene(t, TILES, { server });
    const window = await openHost(t, server, `<diorama-view scene="${scene.name}"></diorama-view>`);
    const pick = await listen(window, "pick");

    const picture = await window.picture();
    assert.deepEqual([picture.width, picture.height], [300, 240]);
    await clickOn(window, [7.7, 1.7, 0]);
    assert.equal((await pick()).detail.node, "right");
  });
});
