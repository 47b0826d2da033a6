// Moving the element's camera by mouse, touch, keys and gamepad.
import assert from "node:assert/strict";
import { after, before, it } from "node:test";

import { add, assertClose, set } from "../support/harness.js";
import { project } from "../support/projection.js";
import { BLUE, colorAt, DISTANCE, flatScene, tile } from "./fixtures.js";
import { hostedServer, listen, openHost, showIn, SIZE, suiteScope } from "./host-page.js";
import { describeInBrowser } from "./window.js";

/* global view, pad */

const { height } = SIZE;
const TILES = [tile("left", "red", -6), tile("middle", "lime", 0), tile("right", "blue", 6)];
/** Half as far as the others, and so 64 pixels to the right of the middle and 96 above it. */
const NEAR = [2, 3, 5];
const NEAR_TILE = add("near", "plane", { size: [1, 1], translation: NEAR });
const ON_NEAR = [200 + 64, 160 - 96];

/** Runs in the page. No browser can be told that a gamepad is plugged in. */
function installGamepad() {
  globalThis.pad = { index: 0, id: "Pad", mapping: "standard", axes: [0, 0, 0, 0], buttons: [{ value: 0 }], connected: false };
  navigator.getGamepads = () => [pad.connected ? pad : null];
}

describeInBrowser("navigation", () => {
  const scope = suiteScope();
  let window, page;
  before(async () => {
    window = await openHost(scope, await hostedServer(), "", { hasTouch: true, scripts: [installGamepad] });
    page = window.page;
  });
  after(scope.end);

  const show = async (t, more = [], attributes = {}) => showIn(t, window, await flatScene(t, [...TILES, ...more]), attributes);
  const position = async () => (await window.settled()).camera.position;

  async function drag([x, y], dx, dy, options) {
    await page.mouse.move(x, y);
    await page.mouse.down(options);
    await page.mouse.move(x + dx, y + dy, { steps: 3 });
    await page.mouse.up(options);
  }

  /** Each step lists where the fingers are, from the middle of the view. */
  async function touch(steps) {
    const session = await page.context().newCDPSession(page);
    for (const [index, fingers] of [...steps, []].entries()) {
      await session.send("Input.dispatchTouchEvent", {
        type: index === 0 ? "touchStart" : fingers.length > 0 ? "touchMove" : "touchEnd",
        touchPoints: fingers.map(([dx, dy], id) => ({ x: 200 + dx, y: 160 + dy, id })),
      });
    }
  }

  /** Holds a key until a coordinate of the camera has passed a value. */
  async function holdUntil(key, axis, value) {
    await page.keyboard.down(key);
    await page.waitForFunction(([axis, value, from]) => (view.camera.position[axis] - value) * (value - from) > 0, [axis, value, axis === 2 ? DISTANCE : 0]);
    await page.keyboard.up(key);
  }

  it("orbits by half a turn for its height, and stops short of the pole", async (t) => {
    await show(t);

    await drag([200, 40], -height / 4, 0);
    const turned = await window.picture();
    assertClose(turned.camera.position, [DISTANCE * Math.SQRT1_2, 0, DISTANCE * Math.SQRT1_2]);
    assert.deepEqual(colorAt(turned, [6, 0, 0]), BLUE);

    await drag([200, 40], 0, height / 2 + 20);
    const [x, y, z] = await position();
    assertClose(y, DISTANCE, 1e-3);
    assert.ok(x > 0 && z > 0, "it has not gone over the top");
  });

  it("orbits about the point under the cursor", async (t) => {
    await show(t, [NEAR_TILE]);

    await drag(ON_NEAR, -height / 2, 0);

    // The eye was at (-2, -3, 5) from that point, and has gone a quarter turn about Y.
    assertClose(await position(), [2 + 5, 0, 5 + 2]);
  });

  it("pans and zooms so that the point under the cursor stays there", async (t) => {
    await show(t, [NEAR_TILE]);
    const moved = [ON_NEAR[0] - 100, ON_NEAR[1] + 30];

    await drag(ON_NEAR, -100, 30, { button: "right" });
    assertClose(project(NEAR, await window.settled()), moved);

    await page.mouse.wheel(0, -200);
    await page.waitForFunction(() => view.camera.position[2] < 9);
    const zoomed = await window.settled();
    assertClose(project(NEAR, zoomed), moved);
    assertClose(zoomed.camera.target[2], NEAR[2]);
  });

  it("orbits with one finger, zooms with two, and picks with a tap", async (t) => {
    await show(t);
    const pick = await listen(window, "pick");

    await touch([[[-40, 0], [40, 0]], [[-60, 0], [60, 0]], [[-80, 0], [80, 0]]]);
    assertClose(await position(), [0, 0, DISTANCE / 2], 1e-3);

    await touch([[[0, 0]], [[0, height / 8]], [[0, height / 4]]]);
    const side = (DISTANCE / 2) * Math.SQRT1_2;
    assertClose(await position(), [0, side, side], 0.05);

    await touch([[[0, 0]]]);
    assert.equal((await pick()).detail.node, "middle");
  });

  it("is steered from the keyboard, and goes back to the scene's camera", async (t) => {
    await show(t);
    const pick = await listen(window, "pick");

    await window.canvas.focus();
    for (let i = 0; i < 6; i++) await page.keyboard.press("ArrowRight");
    await page.keyboard.press("+");
    const side = (DISTANCE / 1.25) * Math.SQRT1_2;
    assertClose(await position(), [-side, 0, side]);
    await page.keyboard.press("Enter");
    assert.equal((await pick()).detail.node, "middle");

    await page.keyboard.press("Numpad3");
    assertClose(await position(), [DISTANCE / 1.25, 0, 0]);
    await page.keyboard.press("Home");
    assertClose(await position(), [0, 0, DISTANCE]);
  });

  for (const [up, pole, fromPole] of [["y", "+Y", [0, 1, 1]], ["z", "+Z", [0, -1, 1]]]) {
    it(`looks along the axis that is clicked, and orbits on from there, with ${up} up`, async (t) => {
      await show(t, [set("root", { up })]);

      await window.button("View from +X").click();
      const { camera } = await window.settled();
      assertClose([camera.position, camera.up], [[DISTANCE, 0, 0], up === "y" ? [0, 1, 0] : [0, 0, 1]]);
      await window.button("View from +X").click();
      assertClose(await position(), [-DISTANCE, 0, 0]);

      await window.button(`View from ${pole}`).click();
      await window.settled();
      await drag([20, 300], 0, -height / 4);
      assertClose(await position(), fromPole.map((part) => part * DISTANCE * Math.SQRT1_2));
    });
  }

  it("has its buttons at one stop of the Tab key", async (t) => {
    await show(t, [], { controls: "Axes, projection" });

    await window.canvas.focus();
    for (const key of ["Tab", "ArrowRight", "Enter", "ArrowLeft", "ArrowLeft", "Space"]) await page.keyboard.press(key);

    const { camera } = await window.settled();
    assert.ok(camera.position[0] < 0 && camera.projection === "orthographic");
    assert.equal(await window.button("Orthographic").getAttribute("aria-pressed"), "true");
    assert.equal(await window.button("Fly").count(), 0);
  });

  it("flies with the keys, turns its head with a drag, and leaves the letters to the page otherwise", async (t) => {
    await show(t);
    const heard = await page.evaluateHandle(() => {
      const heard = [];
      addEventListener("keydown", ({ key }) => heard.push(key));
      return heard;
    });
    await window.canvas.press("w");
    assertClose(await position(), [0, 0, DISTANCE]);

    await window.button("Fly").click();
    await holdUntil("w", 2, 9);
    await holdUntil("e", 1, 1);
    const flown = await position();
    assertClose(flown[0], 0);
    await drag([200, 160], 100, 0);
    const { camera } = await window.settled();
    assertClose(camera.position, flown);
    assert.ok(camera.target[0] > 1, "it looks to the right");

    await page.keyboard.press("Escape");
    assert.equal(await window.button("Fly").getAttribute("aria-pressed"), "false");
    await page.mouse.down({ button: "right" });
    await holdUntil("d", 0, 1);
    const aside = await position();
    await page.mouse.move(200, 160);
    await page.mouse.up({ button: "right" });
    assertClose(await position(), aside);
    assert.deepEqual(await heard.jsonValue(), ["w"]);
  });

  it("flies and picks with a gamepad, and stops when that is unplugged", async (t) => {
    await show(t);
    const [pick, input] = [await listen(window, "pick"), await listen(window, "gamepad")];

    await page.evaluate(() => {
      Object.assign(pad, { connected: true, buttons: [{ value: 1 }], axes: [0.1, 0, 0, 0] });
      dispatchEvent(new Event("gamepadconnected"));
    });
    assert.equal((await pick()).detail.node, "middle");
    assert.deepEqual((await input()).detail, { index: 0, id: "Pad", axes: [0, 0, 0, 0], buttons: [1] });

    await page.evaluate(() => (pad.axes[1] = 1));
    await page.waitForFunction(() => view.camera.position[2] > 11);
    await page.evaluate(() => (pad.connected = false));
    await input(({ buttons }) => buttons[0] === 0);
    assertClose((await position()).slice(0, 2), [0, 0]);
  });

  it("lets an application take keys and pass them on, and releases them with the focus", async (t) => {
    const scene = await flatScene(t, TILES);
    await scene.call("scene.subscribe");
    await showIn(t, window, scene);
    await page.evaluate(() => {
      view.on("key", (key, event) => {
        event.preventDefault();
        void view.source.emit(key);
      });
    });
    const passedOn = (down) => scene.client.next("scene.event", ({ data }) => data.code === "ArrowLeft" && data.down === down);

    await window.canvas.focus();
    await Promise.all([passedOn(true), page.keyboard.down("ArrowLeft")]);
    await Promise.all([passedOn(false), window.canvas.blur()]);
    await page.keyboard.up("ArrowLeft");
    assertClose(await position(), [0, 0, DISTANCE]);
  });

  it("stays still with navigation off, and still picks", async (t) => {
    await show(t, [], { navigation: "none" });
    const pick = await listen(window, "pick");

    await drag([200, 160], 50, 0);
    await page.mouse.wheel(0, -100);
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("Enter");

    assert.equal((await pick()).detail.node, "middle");
    assertClose(await position(), [0, 0, DISTANCE]);
    assert.equal(await page.getByRole("button").count(), 0);
  });
});
