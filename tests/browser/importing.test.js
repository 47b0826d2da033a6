// Zips, folders of several models, progress and cancelling, in the editor and the SDK.
import assert from "node:assert/strict";
import { it } from "node:test";

import { textStl } from "../protocol/import-fixtures.js";
import { serverWithStalledReader } from "../protocol/stalled-reader.js";
import { zip } from "../protocol/zip.js";
import { newScene, until } from "../support/harness.js";
import { colorAt, FLAG_LEFT, flagFiles, flatScene, onDisk, RED } from "./fixtures.js";
import { behindProxy, handleOn, test } from "./sdk.js";
import { describeInBrowser, openWindow } from "./window.js";

const PLATE = [{ name: "plate.stl", data: Buffer.from(textStl("plate")) }];
const KIT = { "kit/flag.zip": "not needed", "kit/lid.stl": textStl("lid"), "kit/spare/base.stl": textStl("base") };

describeInBrowser("importing", () => {
  it("asks which model of a dropped zip is wanted, and shows that", async (t) => {
    const scene = await flatScene(t);
    const window = await openWindow(t, scene);
    await window.settled();
    await window.drop(onDisk(t, { "set.zip": zip({ "lid.stl": textStl("lid"), ...flagFiles() }) }).paths);

    await window.input("lid.stl").uncheck();
    await window.input("flag.gltf").check();
    await window.button("Import").click();

    await window.page.getByText("Imported flag.gltf").waitFor();
    const { rev, triangles } = await scene.stats();
    assert.equal(triangles, 4);
    assert.deepEqual(colorAt(await window.picture(rev), FLAG_LEFT), RED);
  });

  it("imports none or all of a chosen folder's models", async (t) => {
    const scene = await newScene(t);
    const window = await openWindow(t, scene);
    const chooseFolder = async () => {
      const [chooser] = await Promise.all([
        window.page.waitForEvent("filechooser"),
        window.menu("Scene", "Import a folder"),
      ]);
      await chooser.setFiles(onDisk(t, KIT).folder);
      await window.input("spare/base.stl").waitFor();
    };
    await window.settled();

    await chooseFolder();
    await window.page.keyboard.press("Escape");
    await window.page.locator(".notice").waitFor({ state: "detached" });
    assert.equal((await scene.stats()).rev, 0);

    await chooseFolder();
    await window.button("Select all").click();
    await window.button("Import").click();
    await window.page.getByText("Imported 2 models").waitFor();
    assert.equal((await scene.stats()).triangles, 4);
  });

  it("shows how far an import is, and cancels it", async (t) => {
    const { server, readers } = await serverWithStalledReader(t);
    const scene = await newScene(t, [], { server });
    const window = await openWindow(t, `${server.url}/?scene=${scene.name}`);
    await window.settled();

    await window.drop(onDisk(t, { "plate.stl": textStl("plate") }).paths);
    await window.page.locator('progress[aria-label="Reading plate.stl"][value="0.5"]').waitFor();
    await window.button("Cancel").click();

    await until(() => readers() === 0, "the reader to end");
    assert.equal((await scene.stats()).rev, 0);
    assert.equal(await window.page.locator(".notice").count(), 0);
  });
});

test("the SDK reports each stage, and a signal during the upload keeps the model out", async (t) => {
  const scene = await handleOn(t, await newScene(t));
  const stages = new Set();
  await scene.import(PLATE, { onProgress: ({ stage }) => stages.add(stage) });
  assert.deepEqual([...stages], ["uploading", "waiting", "reading", "checking", "adding"]);

  const controller = new AbortController();
  const importing = scene.import(PLATE, { signal: controller.signal });
  controller.abort();
  await assert.rejects(importing, { kind: "cancelled" });
  assert.equal((await scene.stats()).rev, 1);
});

test("a signal cancels an import that is under way, even across a cut", async (t) => {
  const { server } = await serverWithStalledReader(t);
  const { proxy, scene, client, goOffline } = await behindProxy(t, await newScene(t, [], { server }), { server });
  for (const isCut of [false, true]) {
    const controller = new AbortController();
    const importing = scene.import(PLATE, { signal: controller.signal, onProgress: () => undefined });
    await client.notifications.next("import.progress", ({ params }) => params.stage === "reading");
    if (isCut) await goOffline();
    controller.abort();
    proxy.mend();
    await assert.rejects(importing, { kind: "cancelled" });
  }
  assert.equal(client.unsaved, 0);
});
