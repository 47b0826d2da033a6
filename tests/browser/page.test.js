import assert from "node:assert/strict";
import { it } from "node:test";

import { squareGltf, textStl } from "../protocol/import-fixtures.js";
import { add, assertClose, connect, newScene, ownServer, set } from "../support/harness.js";
import { clickOn, colorAt, edited, FLAG_LEFT, flagFiles, flatScene, onDisk, RED, tile } from "./fixtures.js";
import { describeInBrowser, openWindow } from "./window.js";

const sceneInAddress = ({ page }) => new URL(page.url()).searchParams.get("scene");

function filesWithLight() {
  const gltf = squareGltf();
  gltf.json.extensionsUsed = ["KHR_lights_punctual"];
  gltf.json.extensions = { KHR_lights_punctual: { lights: [{ type: "point" }] } };
  gltf.root({ extensions: { KHR_lights_punctual: { light: 0 } } });
  return gltf.files;
}

describeInBrowser("the page", () => {
  it("creates, chooses and deletes scenes, and keeps the choice in the address", async (t) => {
    const server = await ownServer(t);
    const client = await connect(t, server);
    const window = await openWindow(t, `${server.url}/?scene=fresh`);
    const { page } = window;

    await page.getByRole("heading", { name: "There is no scene called fresh" }).waitFor();
    await window.button("Create it").click();
    await page.getByText("This scene is empty").waitFor();

    await window.menu("Scene", "New scene");
    await page.getByRole("dialog").getByLabel("Name").fill("fresh");
    await window.button("Create").click();
    await page.getByRole("dialog").getByRole("alert").getByText("fresh").waitFor();
    await page.getByRole("dialog").getByLabel("Name").fill("second");
    await window.button("Create").click();
    await window.showsSelected("second");
    assert.equal(sceneInAddress(window), "second");

    await window.button("Scene: second").click();
    await page.getByRole("link", { name: "fresh" }).click();
    await window.showsSelected("fresh");
    await page.goBack();
    await window.showsSelected("second");

    await window.menu("Scene", "Delete scene");
    await window.button("Delete").click();
    await window.showsSelected("example");
    assert.equal(sceneInAddress(window), "example");
    const { scenes } = await client.call("scene.list");
    assert.deepEqual(scenes.map(({ scene }) => scene), ["example", "fresh"]);
  });

  it("explains a scene that another deletes, and shows it when it is made again", async (t) => {
    const scene = await flatScene(t);
    const window = await openWindow(t, scene);
    await window.settled();

    await scene.call("scene.delete");
    await window.page.getByText("There is no scene called").waitFor();
    await scene.call("scene.create");
    const { rev } = await scene.edit([set("root", { background: "red" }), add("dot", "box")]);

    assert.deepEqual((await window.picture(rev)).rgb(0, 0), RED);
  });

  it("explains a name that no scene can have", async (t) => {
    const window = await openWindow(t, { name: encodeURIComponent("<b>a b</b>") });
    await window.page.getByRole("heading", { name: "There is no scene called <b>a b</b>" }).waitFor();
    await window.button("Create it").click();
    await window.page.getByRole("alert").getByText(/letter/).waitFor();
  });

  it("adds each shape in front of what is in the middle of the view, and selects it", async (t) => {
    const scene = await flatScene(t, [tile("wall", "red", 0), add("leak", "transform", { scale: 0.001 })]);
    const window = await openWindow(t, scene);
    await window.settled();

    for (const name of ["Box", "Sphere", "Cylinder", "Cone", "Plane", "Disk"]) {
      await window.menu("Add", name);
      await window.showsSelected(name);
      const { node } = await scene.raycast([0, 0, 9.9], [0, 0, -1]);
      const { rev, type, bounds: [min, max] } = await scene.get(node);
      assert.equal(type, name.toLowerCase());
      assert.ok(max[1] - min[1] > 1, "it is large enough to see");
      assert.notDeepEqual(colorAt(await window.picture(rev), [0, 0, 0]), RED);
      await window.button("Delete selection").click();
      await window.showsSelected(scene.name);
    }
  });

  it("adds shapes to an empty scene side by side", async (t) => {
    const scene = await newScene(t);
    const window = await openWindow(t, scene);

    for (const name of ["Box", "Sphere", "Cylinder"]) {
      await window.menu("Add", name);
      await window.showsSelected(name);
    }

    const { children } = await scene.get("root");
    const boxes = await Promise.all(children.map(async (id) => (await scene.get(id)).bounds));
    const apart = ([low, high], [min, max]) => low.some((_, i) => low[i] > max[i] || min[i] > high[i]);
    assert.deepEqual(boxes.map((box, i) => apart(box, boxes[(i + 1) % 3])), [true, true, true]);
    const changes = window.sent.filter(({ method, params }) => method === "scene.edit" || params.camera);
    assert.equal(changes[0].method, "view.update", "the camera is held before the scene grows");
  });

  it("switches off a staged model's lights, until it leaves the stage", async (t) => {
    const stage = { position: [0, 0, 0], size: 4 };
    const scene = await flatScene(t, [tile("floor", "red", 0), set("root", { meta: { stage } })]);
    const window = await openWindow(t, scene);
    await scene.call("scene.subscribe");
    await window.settled();

    await window.drop(onDisk(t, filesWithLight()).paths);
    await window.page.getByText("Its own lights are switched off.").waitFor();
    const { ops } = await scene.client.next("scene.changed", ({ label }) => label === "Put on the stage");
    const { id } = ops.find(({ fields }) => fields.on === false);
    assert.equal((await scene.get(id)).type, "light");

    await window.button("Use the file's own size and place").click();
    await edited(scene, id, ({ on }) => on === undefined);
  });

  it("offers to remove a model's lights, where they put out the studio's", async (t) => {
    const scene = await newScene(t, [add("box", "box")]);
    const window = await openWindow(t, scene);
    await scene.call("scene.subscribe");
    await window.settled();

    await window.drop(onDisk(t, filesWithLight()).paths);
    await window.button("Remove its lights").click();

    await scene.client.next("scene.changed", ({ label }) => label === "Remove lights");
    const { types, triangles } = await scene.stats();
    assert.deepEqual([types.light ?? 0, triangles], [0, 12 + 2]);
  });

  it("stands a model that is dropped during an import beside the first, as the same actor", async (t) => {
    const stage = { position: [0, 0, 0], size: 4 };
    const scene = await flatScene(t, [tile("floor", "red", 0), set("root", { meta: { stage } })]);
    const window = await openWindow(t, scene);
    await scene.call("scene.subscribe");
    await window.settled();

    const { paths } = onDisk(t, { "a.stl": textStl("a"), "b.stl": textStl("b") });
    for (const path of paths) await window.drop([path]);

    const changes = [];
    while (changes.length < 4) changes.push(await scene.client.next("scene.changed"));
    assert.deepEqual(changes.map(({ label }) => label.split(" ")[0]), ["Import", "Put", "Import", "Put"]);
    assert.equal(new Set(changes.map(({ actor }) => actor)).size, 1);
    const [first, second] = await Promise.all([0, 2].map((i) => scene.get(changes[i].ops[0].id)));
    assert.ok(second.bounds[0][0] > first.bounds[1][0]);
  });

  it("imports a dropped folder at the file's own coordinates", async (t) => {
    const scene = await flatScene(t);
    const window = await openWindow(t, scene);
    await window.settled();

    await window.drop([onDisk(t, { ...flagFiles(), "._flag.gltf": "", "notes.txt": "" }).folder]);

    await window.page.getByText("Imported flag.gltf").waitFor();
    const { rev, bounds } = await scene.stats();
    assertClose(bounds, [[-1, 0, 0], [1, 1, 0]]);
    assert.deepEqual(colorAt(await window.picture(rev), FLAG_LEFT), RED);
  });

  it("imports chosen models one by one, with their warnings and errors", async (t) => {
    const scene = await newScene(t);
    const window = await openWindow(t, scene);
    const { paths } = onDisk(t, {
      "broken.glb": "this is not a model",
      "plate.STL": textStl("plate"),
      "sign.obj": "mtllib lost.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl paint\nf 1 2 3\n",
    });
    await window.settled();

    const [chooser] = await Promise.all([
      window.page.waitForEvent("filechooser"),
      window.button("Import files").click(),
    ]);
    await chooser.setFiles(paths);

    await window.page.getByText("Imported 2 models").waitFor();
    await window.page.getByText(/^sign\.obj: .*lost\.mtl/).waitFor();
    await window.page.getByRole("alert").getByText("Could not import broken.glb").waitFor();
    assert.equal((await scene.stats()).triangles, 3);
  });

  it("refuses what is no model or too large, before sending it", async (t) => {
    const server = await ownServer(t, ["--limit", "message_bytes=100000"]);
    const scene = await newScene(t, [], { server });
    const window = await openWindow(t, `${server.url}/?scene=${scene.name}`);
    const { paths } = onDisk(t, { "photo.png": "", "huge.stl": Buffer.alloc(100001) });
    await window.settled();

    await window.drop([paths[0]]);
    await window.page.getByText(/photo\.png is not a model; give one of \.gltf/).waitFor();
    await window.drop([paths[1]]);
    await window.page.getByText(/huge\.stl has 100001 bytes.*--limit message_bytes/).waitFor();

    await window.showsState("Connected");
    assert.equal((await scene.stats()).rev, 0);
  });

  it("fits a phone, with the inspector below the view", async (t) => {
    const scene = await flatScene(t, [tile("part", "red", 0)]);
    const window = await openWindow(t, scene, { viewport: { width: 360, height: 700 }, hasTouch: true });

    await clickOn(window, [0, 0, 0]);
    await window.showsSelected("part");

    const [view, panel] = [await window.canvas.boundingBox(), await window.inspector.boundingBox()];
    assert.deepEqual([view.width, panel.width, panel.y], [360, 360, view.y + view.height]);
    for (const name of ["Import files", "Add", "Reset the camera", "Delete selection"]) {
      const { x, width } = await window.button(name).boundingBox();
      assert.ok(x >= 0 && x + width <= 360, `${name} is on screen`);
    }
  });
});
