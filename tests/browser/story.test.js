import assert from "node:assert/strict";
import { join } from "node:path";
import { it } from "node:test";

import { MODELS_FOLDER, NEEDS_MODELS } from "../support/model-files.js";
import { Scene } from "../support/scene.js";
import { assertClose, assertSamePicture, connect, ownServer, set } from "../support/harness.js";
import { BLACK, BLUE, clickOn, colorAt, countOf, edited, FLAG_LEFT, FLAG_RIGHT, flagFiles, flatScene, GREEN, onDisk, RED } from "./fixtures.js";
import { describeInBrowser, openWindow } from "./window.js";

describeInBrowser("two windows on one scene", () => {
  it("one drops a glTF, orbits, and paints a part; the other sees it from where it stands", async (t) => {
    const scene = await flatScene(t);
    const [ann, bob] = [await openWindow(t, scene), await openWindow(t, scene)];
    const bobsCamera = (await bob.settled()).camera;
    await ann.settled();

    await ann.drop(onDisk(t, flagFiles()).paths);
    await ann.page.getByText("Imported flag.gltf").waitFor();
    const fitted = await ann.picture();
    assertClose(fitted.camera.target, [0, 0.5, 0], 1e-6, "the fitted camera's target");
    assert.ok(countOf(fitted, RED) > 0.05 * fitted.width * fitted.height, "the flag is large");

    await ann.drag(-70, 30);
    await clickOn(ann, FLAG_LEFT);
    await ann.showsSelected("Left");
    await ann.input("Color picker").fill("#0000ff");

    const { path } = await scene.raycast([-0.5, 0.5, 1], [0, 0, -1]);
    const { rev } = await edited(scene, path.at(-1), ({ color }) => color === "#0000ff");
    const pictures = [await ann.picture(rev), await bob.picture(rev)];
    for (const picture of pictures) {
      assert.deepEqual([colorAt(picture, FLAG_LEFT), colorAt(picture, FLAG_RIGHT)], [BLUE, GREEN]);
    }
    const [anns, bobs] = pictures;
    const [x, , z] = anns.camera.position;
    assertClose(Math.atan2(x, z), (Math.PI * 70) / anns.height, 1e-6, "Ann's turn to the right");
    assertClose(bobs.camera.position, bobsCamera.position);
    assertSamePicture(bobs, await scene.render({ width: bobs.width, height: bobs.height }));
  });

  it("the same with a real, textured model", NEEDS_MODELS, async (t) => {
    const scene = await flatScene(t, [set("camera", { translation: [200, 40, 0], rotation: { euler: [0, 90, 0] } })]);
    const [ann, bob] = [await openWindow(t, scene), await openWindow(t, scene)];
    const bobsCamera = (await bob.settled()).camera;
    await ann.settled();

    await ann.drop([join(MODELS_FOLDER, "gltf/Fox.glb")]);
    await ann.page.getByText("Imported Fox.glb").waitFor();
    await ann.drag(90, 20);
    await ann.click(0, 0);
    await ann.inspector.getByText("A new color covers the image.").waitFor();
    const before = await bob.picture((await scene.stats()).rev);
    await ann.input("Color picker").fill("#0000ff");
    await ann.inspector.getByText("It covers the image.").waitFor();

    const { rev } = await scene.stats();
    const [anns, bobs] = [await ann.picture(rev), await bob.picture(rev)];
    const isBlue = ([r, g, b]) => b > r + 60 && b > g + 60;
    const fox = before.width * before.height - countOf(before, BLACK);
    assert.equal(before.count(isBlue), 0);
    assert.ok(bobs.count(isBlue) > 0.7 * fox, "Bob sees the fox turn blue");
    assert.ok(isBlue(anns.rgb(anns.width / 2, anns.height / 2)));
    assertClose(bobs.camera.position, bobsCamera.position);
    assert.ok(anns.camera.position[2] > 20, "Ann has gone round towards its nose");
  });

  it("the first page shows the example, and stands a dropped model on its stage", async (t) => {
    const server = await ownServer(t);
    const example = new Scene(await connect(t, server), "example");
    const [ann, bob] = [await openWindow(t, server.url), await openWindow(t, server.url)];
    const before = await bob.picture();
    assert.equal(new URL(bob.page.url()).search, "?scene=example");
    const scenery = before.width * before.height - countOf(before, before.rgb(0, 0));
    assert.ok(scenery > 0.2 * before.width * before.height, "the example fills the view");
    assert.equal(countOf(before, RED), 0);

    await ann.settled();
    await ann.drop(onDisk(t, flagFiles()).paths);
    await ann.page.getByText("Scaled and moved to fit this scene.").waitFor();

    const { rev, fields } = await example.get("root");
    const { position: [x, y, z], size, occupant } = fields.meta.stage;
    const { bounds } = await example.get(occupant);
    assertClose(bounds, [[x - size / 2, y, z], [x + size / 2, y + size / 2, z]]);
    assert.deepEqual(colorAt(await bob.picture(rev), [x - size / 4, y + size / 4, z]), RED);

    await ann.button("Use the file's own size and place").click();
    const restored = await edited(example, occupant, ({ scale }) => scale === undefined);
    assertClose(restored.bounds, [[-1, 0, 0], [1, 1, 0]]);
  });
});
