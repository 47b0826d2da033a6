import assert from "node:assert/strict";
import { it } from "node:test";

import { connect, ownServer, Picture, set } from "../support/harness.js";
import { Scene } from "../support/scene.js";
import { GREEN } from "./fixtures.js";
import { describeInBrowser, openWindow } from "./window.js";

describeInBrowser("the examples", () => {
  it("are a choice in the dialog that makes a scene", async (t) => {
    const window = await openWindow(t, { name: "none-yet" });

    await window.menu("Scene", "New scene");
    await window.page.getByLabel("Start with").selectOption("robot");
    await window.page.getByLabel("Start with").selectOption("motorcycle");
    await window.button("Create").click();

    await window.showsSelected("motorcycle");
    await window.item("C: motorcycle").waitFor();
  });

  it("show the robot in two views on one page, which makes the scene and keeps its edits", async (t) => {
    const server = await ownServer(t, ["--token", "a-secret-of-some-length"]);
    const scene = new Scene(await connect(t, server, { token: server.token }), "robot");
    const { page } = await openWindow(t, `${server.url}/robot.html#token=${server.token}`);
    const pictures = async (rev) => {
      const urls = await page.waitForFunction((rev) => {
        const views = [...document.querySelectorAll("diorama-view")];
        const ready = views.every((view) => view.settled && view.frame.rev >= rev);
        return ready && views.map(({ canvas }) => canvas.toDataURL());
      }, rev);
      return (await urls.jsonValue()).map((url) => Picture.decode("png", Buffer.from(url.split(",")[1], "base64")));
    };

    assert.deepEqual(
      (await pictures(0)).map((picture) => [picture.width, picture.height, picture.rgb(0, 0)]),
      [[500, 500, [128, 128, 128]], [200, 200, [255, 0, 255]]],
    );

    const { rev } = await scene.edit([set("head", { color: "lime", shading: "unlit" })]);
    await page.reload();
    const heads = (await pictures(rev)).map((picture) => picture.rgb(0.41 * picture.width, 0.14 * picture.height));
    assert.deepEqual(heads, [GREEN, GREEN]);
  });
});
