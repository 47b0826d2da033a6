// A pointer that goes to points of the scene, in one of the editor's views.
import { Matrix4, Vector3 } from "three";

import { assertClose, set, until } from "../support/harness.js";
import { plus } from "../support/projection.js";

/** In CSS pixels from the pivot: on the shaft of an arrow, on a ring, and each way to the middle of a plane's pad. */
export const [ARM, RING, PAD] = [60, 82.5, 35];

export const [X, Y, Z] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];

export class Hand {
  constructor(window, pane = 0) {
    this.page = window.page;
    this.mouse = window.page.mouse;
    this.view = window.page.locator("diorama-view").nth(pane);
  }

  /** Waits for the exact picture, and takes its camera for all that follows. */
  async look() {
    await this.page.waitForFunction((view) => view.settled, await this.view.elementHandle());
    this.box = await this.view.boundingBox();
    this.camera = await this.view.evaluate((view) => view.frame.camera);
    return this;
  }

  /** Where a point shows in the page. */
  at(point) {
    const { view_matrix, projection_matrix } = this.camera;
    const { x, y } = new Vector3(...point)
      .applyMatrix4(new Matrix4().fromArray(view_matrix))
      .applyMatrix4(new Matrix4().fromArray(projection_matrix));
    return [this.box.x + ((1 + x) * this.box.width) / 2, this.box.y + ((1 - y) * this.box.height) / 2];
  }

  /** The length of a CSS pixel at a point. */
  pixel(point) {
    const { view_matrix: view } = this.camera;
    return 1e-3 / (this.at(point)[1] - this.at(plus(point, [view[1], view[5], view[9]], 1e-3))[1]);
  }

  /** The point that is so many pixels' lengths from `pivot`. */
  out(pivot, way, pixels) {
    return plus(pivot, way, pixels * this.pixel(pivot));
  }

  /** Waits until a gizmo of this kind stands at a point. */
  async findsGizmo(kind, pivot) {
    const middle = { move: "screen", rotate: "screen", scale: "uniform" }[kind];
    const isThere = ([view, selector, [x, y]]) => {
      const box = view.querySelector(selector)?.getBoundingClientRect();
      return box && Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y) < 1.5;
    };
    const selector = `.gizmo.${kind} [data-handle=${middle}]`;
    await this.page.waitForFunction(isThere, [await this.view.elementHandle(), selector, this.at(pivot)]);
  }

  async holding(key, act) {
    await this.page.keyboard.down(key);
    await act();
    await this.page.keyboard.up(key);
  }

  click(point, options) {
    return this.mouse.click(...this.at(point), options);
  }

  async press(point) {
    await this.mouse.move(...this.at(point));
    await this.mouse.down();
  }

  async moveTo(...points) {
    for (const point of points) await this.mouse.move(...this.at(point));
  }

  async drag(from, ...points) {
    await this.press(from);
    await this.moveTo(...points);
    await this.mouse.up();
  }

  readout() {
    return this.view.locator(".readout").innerText().then((text) => text.replace(/\s+/g, " ").trim());
  }
}

/** Turns a `flatScene`'s camera to look at a point from above and to one side, so that every axis shows. */
export const slant = (target = [0, 0, 0]) =>
  set("camera", { translation: plus(target, [6, 6, 9]), rotation: { euler: [-29, 33.7, 0] }, fov: 45 });

/** Waits until `read` gives what is expected, since a drag's last edit may still be on its way. */
export async function comesTo(read, expected, tolerance = 1e-6) {
  const check = async () => assertClose(await read(), expected, tolerance);
  await until(() => check().then(() => true, () => false), "a value").catch(check);
}

export const fieldOf = (scene, id, name) => async () => (await scene.get(id)).fields[name];

export const worldOf = (scene, node) => async () => (await scene.get(node)).world;
