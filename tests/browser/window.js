// The editor in real Chromium, driven as a user would.
import assert from "node:assert/strict";
import { after, describe } from "node:test";

import { decodeMessage } from "../support/client.js";
import { Conversation } from "../support/contract.js";
import { defer, Picture, sharedServer } from "../support/harness.js";
import { launchChromium } from "./chromium.js";

export { OTHER_HOST } from "./chromium.js";

// Only turns a hang into a failure; nothing that passes waits for it.
const DEADLINE_MS = 60_000;

let launched;

function browser() {
  launched ??= launchChromium();
  return launched;
}

export class Window {
  /** The requests that the page has sent as text, oldest first. */
  sent = [];

  constructor(page) {
    this.page = page;
    this.canvas = page.locator("diorama-view canvas");
    this.inspector = page.getByRole("complementary", { name: "Inspector" });
    page.on("websocket", (socket) =>
      socket.on("framesent", ({ payload }) => {
        if (typeof payload === "string") this.sent.push(JSON.parse(payload));
      }),
    );
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** Chooses an item of one of the top bar's menus. */
  async menu(title, item) {
    await this.page.getByRole("menubar").getByRole("menuitem", { name: title, exact: true }).click();
    await this.page.getByRole("menu").getByText(item, { exact: true }).click();
  }

  input(label) {
    return this.page.getByLabel(label, { exact: true }).and(this.page.locator("input, select, textarea"));
  }

  /** A row of the tree. */
  item(name) {
    return this.page.getByRole("treeitem", { name, exact: true });
  }

  /** Selects a node by a click on its row. */
  async choose(name) {
    await this.item(name).click();
    await this.showsSelected(name);
  }

  row(field) {
    return this.inspector.locator(`[data-field=${field}]`);
  }

  async enter(label, text) {
    await this.input(label).fill(text);
    await this.input(label).press("Enter");
  }

  async showsValue(label, value) {
    const input = await this.input(label).elementHandle();
    await this.page.waitForFunction(([input, value]) => input.value === value, [input, value]);
  }

  async showsSelected(name) {
    await this.inspector.getByRole("heading", { name, exact: true }).waitFor();
  }

  /** The button stays enabled until the page has read its steps. */
  async nothingToUndo() {
    await this.page.getByRole("button", { name: "Undo", exact: true, disabled: true }).waitFor();
  }

  async showsState(text) {
    await this.page.locator(".connection").getByText(text, { exact: true }).waitFor();
  }

  /** Waits for the exact picture of at least `rev`, and gives its frame's size and camera. */
  async settled(rev = 0) {
    const frame = await this.page.waitForFunction((rev) => {
      const view = document.querySelector("diorama-view");
      if (!view?.settled || view.frame.rev < rev) return false;
      const { width, height, camera } = view.frame;
      return { width, height, camera };
    }, rev);
    return frame.jsonValue();
  }

  /** The settled canvas, with its frame's `camera`. */
  async picture(rev = 0) {
    const { camera } = await this.settled(rev);
    const url = await this.canvas.evaluate((canvas) => canvas.toDataURL());
    return Object.assign(Picture.decode("png", Buffer.from(url.split(",")[1], "base64")), { camera });
  }

  /** The page's coordinates of a place, given in CSS pixels from the middle of the view. */
  async at(dx, dy) {
    const { x, y, width, height } = await this.canvas.boundingBox();
    return [x + width / 2 + dx, y + height / 2 + dy];
  }

  async click(dx, dy) {
    await this.settled();
    await this.page.mouse.click(...(await this.at(dx, dy)));
  }

  /** From the middle of the view. */
  async drag(dx, dy, { button = "left" } = {}) {
    const { mouse } = this.page;
    await this.settled();
    await mouse.move(...(await this.at(0, 0)));
    await mouse.down({ button });
    await mouse.move(...(await this.at(dx, dy)), { steps: 4 });
    await mouse.up({ button });
  }

  /** Drops files from disk, or whole folders, on the view. */
  async drop(files) {
    const [x, y] = await this.at(0, 0);
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files, dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await session.send("Input.dispatchDragEvent", { type, x, y, data });
    }
  }
}

function holdToContract(socket, faults) {
  const conversation = new Conversation();
  socket.on("framesent", ({ payload }) => conversation.sent(payload));
  socket.on("framereceived", ({ payload }) => {
    try {
      conversation.received(decodeMessage(payload, typeof payload !== "string").message);
    } catch (error) {
      faults.push(error.message);
    }
  });
}

/**
 * A window of its own, on a scene or at an address. `options` go to Playwright's `newContext`, but
 * for `scripts`, which run before the page's own. The test fails if the page throws or breaks its
 * Content-Security-Policy, or the server sends it something that the OpenRPC document does not allow.
 */
export async function openWindow(t, where, { scripts = [], ...options } = {}) {
  const context = await (await browser()).newContext({ viewport: { width: 1200, height: 597 }, ...options });
  context.setDefaultTimeout(DEADLINE_MS);
  for (const script of scripts) await context.addInitScript(script);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("websocket", (socket) => holdToContract(socket, faults));
  page.on("console", (message) => {
    if (/Content.Security.Policy/.test(message.text())) faults.push(message.text());
  });
  defer(t, async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  const window = new Window(page);
  await page.goto(typeof where === "string" ? where : `${(await sharedServer()).url}/?scene=${where.name}`);
  return window;
}

/** Like `describe`, and closes the browser after its tests. */
export function describeInBrowser(name, tests) {
  describe(name, () => {
    after(async () => {
      await (await launched)?.close();
      launched = undefined;
    });
    tests();
  });
}
