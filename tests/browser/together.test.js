import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";

import { assertClose, newScene, ownServer, set, sharedServer } from "../support/harness.js";
import { clickOn, colorAt, edited, flatScene, onDisk, RED, tile } from "./fixtures.js";
import { describeInBrowser, openWindow } from "./window.js";

async function selectPart(t, scene, where = scene) {
  const window = await openWindow(t, where);
  await clickOn(window, [0, 0, 0]);
  await window.showsSelected("part");
  return window;
}

describeInBrowser("working together", () => {
  it("undoes a drag as one step, by key and by button, also after a reload", async (t) => {
    const scene = await flatScene(t, [tile("part", "red", 0)]);
    const window = await selectPart(t, scene);
    const { mouse, keyboard } = window.page;
    await window.nothingToUndo();

    await window.enter("Color", "blue");
    const { x, y, width, height } = await window.input("Opacity slider").boundingBox();
    await mouse.move(x + 0.9 * width, y + height / 2);
    await mouse.down();
    for (const [share, below] of [[0.5, 0.6], [0, 0.1]]) {
      await mouse.move(x + share * width, y + height / 2);
      await edited(scene, "part", ({ opacity }) => opacity < below);
    }
    await mouse.up();

    const becomes = (opacity) => edited(scene, "part", (fields) => fields.opacity === opacity);
    for (const [key, opacity] of [["z", undefined], ["Shift+Z", 0], ["z", undefined], ["y", 0]]) {
      await keyboard.press(`Control+${key}`);
      assert.equal((await becomes(opacity)).fields.color, "blue");
    }

    await window.page.reload();
    await window.button("Undo “Set opacity”").click();
    await window.button("Undo “Set color”").click();
    await edited(scene, "part", ({ color }) => color === "red");
  });

  it("explains an undo that would destroy another's work, and skips that step", async (t) => {
    const scene = await flatScene(t, [tile("part", "red", 0)]);
    const window = await selectPart(t, scene);
    await window.enter("Opacity", "0.5");
    await window.enter("Color", "blue");
    await edited(scene, "part", ({ color }) => color === "blue");
    await scene.edit([set("part", { color: "lime", name: "<b>theirs</b>" })]);

    await window.button("Undo “Set color”").click();
    await window.page.getByText("Someone else has changed “<b>theirs</b>” since").waitFor();
    await window.button("Skip this step").click();
    await window.button("Undo “Set opacity”").click();

    assert.equal((await edited(scene, "part", ({ opacity }) => opacity === undefined)).fields.color, "lime");
  });

  it("shows who is here and what they have selected, and follows their camera", async (t) => {
    const scene = await flatScene(t, [tile("part", "red", 0)]);
    const [ann, bob] = [await selectPart(t, scene), await openWindow(t, scene)];
    const showsCamera = (window, { position }) =>
      window.page.waitForFunction(
        (wanted) => document.querySelector("diorama-view").frame.camera.position.join() === wanted,
        position.join(),
      );

    await ann.page.getByTitle("Set your name").click();
    await ann.page.getByRole("dialog").getByLabel("Name").fill("<i>Ann</i>");
    await ann.button("Save").click();
    await bob.drag(-30, 0);
    await bob.button("<i>Ann</i> part").click();
    await showsCamera(bob, (await ann.settled()).camera);
    await ann.drag(60, 20);
    const { camera } = await ann.settled();
    await showsCamera(bob, camera);

    await bob.drag(0, -20);
    await bob.page.getByTitle("Follow their camera").waitFor();
    const [x, , z] = (await bob.settled()).camera.position;
    assertClose(x / z, camera.position[0] / camera.position[2], 1e-6, "he goes on from where she stood");
    await ann.page.close();
    await bob.button("<i>Ann</i> part").waitFor({ state: "detached" });
  });

  it("exports the scene and a part, and takes both back by drop", async (t) => {
    const [scene, empty] = [await flatScene(t, [tile("part", "red", 0), tile("other", "blue", 6)]), await newScene(t)];
    const window = await selectPart(t, scene);
    const { folder } = onDisk(t, {});
    const save = async (button, format = "diorama") => {
      await window.menu("Scene", button);
      await window.page.getByLabel("Format").selectOption(format);
      const [download] = await Promise.all([window.page.waitForEvent("download"), window.button("Export").click()]);
      await download.saveAs(join(folder, download.suggestedFilename()));
    };
    await save("Export the scene");
    await save("Export selection");
    await save("Export selection", "glb");
    await save("Export the scene", "glb");
    await window.page.getByText("the background is left out").waitFor();
    await window.page.goto(`${(await sharedServer()).url}/?scene=${empty.name}`);
    await window.settled();

    await window.drop([join(folder, `${scene.name}.diorama`)]);
    await window.page.getByText(`Imported ${scene.name}.diorama`).waitFor();
    assert.deepEqual((await empty.get("root")).children, ["camera", "part", "other"]);
    assert.deepEqual(colorAt(await window.picture(1), [0, 0, 0]), RED);

    await window.drop([join(folder, "part.diorama")]);
    await window.page.getByText("Imported part.diorama").waitFor();
    assert.equal((await empty.stats()).triangles, 6);

    await window.drop([join(folder, "part.glb")]);
    await window.page.getByText("Imported part.glb").waitFor();
    assert.equal((await empty.stats()).triangles, 8);
  });

  it("gives a viewer a page that only looks", async (t) => {
    const server = await ownServer(t, ["--token", "a-secret-of-some-length"]);
    const scene = await flatScene(t, [tile("part", "red", 0)], { server });
    const { token } = await scene.client.call("token.create", { role: "viewer" });
    const window = await selectPart(t, scene, `${server.url}/?scene=${scene.name}#token=${token}`);

    await window.page.getByText("View only").waitFor();
    assert.ok(await window.input("Color").isDisabled());
    assert.equal(await window.input("Color").evaluate((input) => getComputedStyle(input).opacity), "1", "it can still be read");
    assert.equal(await window.page.getByRole("button", { name: /^(Add|Delete|Import|New|Undo|Reset color)/ }).count(), 0);
    for (const key of ["Delete", "Control+z", "u"]) await window.page.keyboard.press(key);
    await window.showsSelected(scene.name);
    assert.deepEqual(window.sent.filter(({ params }) => params.key), []);
    assert.equal(await window.page.getByRole("alert").count(), 0);
  });

  it("says plainly when the server leaves a GPU unused, or its disk refuses an edit", async (t) => {
    const window = await openWindow(t, await flatScene(t));
    await window.page.routeWebSocket(/ws$/, (page) => {
      const server = page.connectToServer();
      server.onMessage((data) => page.send(typeof data === "string" ? data.replace('"gpu_unused":false', '"gpu_unused":true') : data));
      page.onMessage((text) => {
        const { id, method } = JSON.parse(text);
        const error = { code: -32008, message: "the disk is full", data: { kind: "storage" } };
        if (method === "scene.edit") page.send(JSON.stringify({ jsonrpc: "2.0", id, error }));
        else server.send(text);
      });
    });
    await window.page.reload();
    await window.page.getByRole("contentinfo").getByText("GPU unused").waitFor();

    await window.menu("Add", "Box");

    await window.page.getByRole("alert").getByText(/Not saved.*the disk is full/).waitFor();
  });
});
