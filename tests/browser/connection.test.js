import assert from "node:assert/strict";
import { it } from "node:test";

import { assertClose, newScene, ownServer, set, sharedServer } from "../support/harness.js";
import { BLUE, clickOn, colorAt, edited, flagFiles, flatScene, onDisk, RED, tile } from "./fixtures.js";
import { startProxy } from "./proxy.js";
import { describeInBrowser, openWindow, OTHER_HOST } from "./window.js";

const TOKEN = "open+sesame/0123456789=";

describeInBrowser("the page's connection", () => {
  it("names the renderer, and comes back with its camera and the edits that it missed", async (t) => {
    const scene = await flatScene(t, [tile("part", "red", 0)]);
    const proxy = await startProxy(t, await sharedServer());
    const window = await openWindow(t, `${proxy.url}/?scene=${scene.name}`);
    const { renderer } = await scene.client.call("server.info");
    await window.page.getByText(renderer).waitFor();
    await window.drag(40, 20);
    await clickOn(window, [0, 0, 0]);
    await window.showsSelected("part");
    const { camera } = await window.settled();

    proxy.cut();
    await window.showsState("Reconnecting…");
    assert.ok(await window.button("Add").isDisabled());
    const { rev } = await scene.edit([set("part", { color: "blue" })]);
    proxy.mend();

    await window.showsValue("Color", "blue");
    const picture = await window.picture(rev);
    assertClose(picture.camera.position, camera.position);
    assert.deepEqual(colorAt(picture, [0, 0, 0]), BLUE);
    await clickOn(window, [6, 0, 0]);
    await window.showsSelected(scene.name);
  });

  it("counts edits made offline, warns before leaving with them, and saves them", async (t) => {
    const scene = await flatScene(t, [tile("part", "red", 0)]);
    const proxy = await startProxy(t, await sharedServer());
    const window = await openWindow(t, `${proxy.url}/?scene=${scene.name}`);
    const warns = () => window.page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));
    await clickOn(window, [0, 0, 0]);
    await window.showsSelected("part");

    // Nothing has told the page of this yet.
    proxy.hold("up", "down");
    await window.enter("Color", "blue");
    await window.page.getByText("1 unsaved edit").waitFor();
    proxy.cut();
    await window.showsState("Reconnecting…");
    await window.enter("Name", "later");
    await window.page.getByText("2 unsaved edits").waitFor();
    assert.ok(await warns());
    proxy.mend();

    const { rev, fields } = await edited(scene, "part", ({ name }) => name === "later");
    assert.deepEqual([rev, fields.color], [3, "blue"]);
    await window.page.getByText("unsaved").waitFor({ state: "detached" });
    assert.ok(!(await warns()));
  });

  it("keeps its edits when its token is revoked, and sends them with the next", async (t) => {
    const server = await ownServer(t, ["--token", TOKEN]);
    const scene = await newScene(t, [], { server });
    const { id, token } = await scene.client.call("token.create", { role: "editor" });
    const proxy = await startProxy(t, server);
    const window = await openWindow(t, `${proxy.url}/?scene=${scene.name}#token=${token}`);
    await window.input("Background").waitFor();

    proxy.cut();
    await window.enter("Background", "red");
    await scene.client.call("token.revoke", { id });
    proxy.mend();
    await window.page.getByText("Your unsaved edits will be sent").waitFor();
    await window.enter("Token", TOKEN);

    await edited(scene, "root", ({ background }) => background === "red");
  });

  it("says so when it comes back to a server that has lost the scene", async (t) => {
    const server = await ownServer(t);
    const proxy = await startProxy(t, server);
    const window = await openWindow(t, proxy.url);
    await window.settled();

    await server.stop();
    await window.showsState("Reconnecting…");
    proxy.server = await ownServer(t);

    await window.page.getByText("This scene has started afresh").waitFor();
    await window.menu("Add", "Sphere");
    await window.showsSelected("Sphere");
  });

  it("works on plain http to another host, under a prefix, with a token from the link", async (t) => {
    const server = await ownServer(t, ["--token", TOKEN]);
    const scene = await flatScene(t, [], { server });
    const { port } = await startProxy(t, server, "/tools/diorama");
    const address = `http://${OTHER_HOST}:${port}/tools/diorama/?scene=${scene.name}`;
    const window = await openWindow(t, `${address}#token=${TOKEN}`);

    await window.settled();
    assert.equal(await window.page.evaluate(() => isSecureContext), false);
    assert.equal(window.page.url(), address);

    await window.page.reload();
    await window.settled();
    await window.drop(onDisk(t, flagFiles()).paths);
    await window.page.getByText("Imported flag.gltf").waitFor();
    assert.deepEqual(colorAt(await window.picture(), [-0.5, 0.5, 0]), RED);
  });

  it("asks for a token, and again after a wrong one", async (t) => {
    const server = await ownServer(t, ["--token", TOKEN]);
    const window = await openWindow(t, server.url);

    await window.showsState("Token needed");
    await window.enter("Token", "wrong");
    await window.page.getByText("The server refused that token.").waitFor();
    await window.enter("Token", TOKEN);

    await window.showsSelected("example");
  });
});
