// The element on another site's page: attributes, messages and anchors.
import assert from "node:assert/strict";
import { it } from "node:test";

import { add, assertClose, connect, ownServer } from "../support/harness.js";
import { Scene } from "../support/scene.js";
import { BLUE, flatScene, GREEN, RED, tile } from "./fixtures.js";
import { accessibilityFaults, hostedServer, openHost, ownHostedServer, publish, site } from "./host-page.js";
import { startProxy } from "./proxy.js";
import { describeInBrowser, openWindow } from "./window.js";

/** Waits until the middles of all the page's views have these colours. */
function showsColors({ page }, colors) {
  return page.waitForFunction((wanted) => {
    const middle = ({ canvas }) => canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data.slice(0, 3);
    const views = [...document.querySelectorAll("diorama-view")];
    return views.every(({ settled }) => settled) && String(views.map(middle)) === wanted;
  }, String(colors));
}

const says = ({ page }, text) => page.getByRole("alert").filter({ hasText: text }).waitFor();

describeInBrowser("an embedded view", () => {
  it("shares one connection with others, follows its attributes, and hangs up when the last has gone", async (t) => {
    const server = await hostedServer();
    const first = await flatScene(t, [tile("part", "red", 0), tile("aside", "blue", 6)]);
    const second = await flatScene(t, [tile("part", "lime", 0)]);
    const address = ` ${server.url.replace("http://", "")} `;
    const camera = '{"position": [6, 0, 5], "target": [6, 0, 0]}';
    const window = await openHost(t, server, `
      <diorama-view server="${address}" scene="${first.name}"></diorama-view>
      <diorama-view scene="${first.name}" camera='${camera}'></diorama-view>`);
    const views = window.page.locator("diorama-view");
    await showsColors(window, [RED, BLUE]);
    assert.deepEqual(await accessibilityFaults(window), []);

    await views.first().evaluate((view, name) => view.setAttribute("scene", name), second.name);
    await views.last().evaluate((view) => view.look("back"));
    await window.canvas.last().press("Home");
    await showsColors(window, [GREEN, BLUE]);
    assertClose(await views.last().evaluate(({ camera }) => camera.position), [6, 0, 5]);
    assert.equal(window.sent.filter(({ method }) => method === "session.hello").length, 1);

    const client = await views.first().evaluateHandle(({ source }) => source.client);
    await views.first().evaluate((view) => view.remove());
    assert.equal(await client.evaluate(({ state }) => state), "connected");
    await views.evaluate((view) => view.remove());
    assert.equal(await client.evaluate(({ state }) => state), "closed");
  });

  it("says what is wrong with the origin, the page's policy or the address", async (t) => {
    const [allowing, refusing] = [await hostedServer(), await ownServer(t)];
    const window = await openHost(t, refusing, '<diorama-view scene="example"></diorama-view>');
    await says(window, `does not allow pages from ${site.origin}. Start it with:--allow-origin ${site.origin}`);

    await window.page.locator("diorama-view").evaluate((view) => view.setAttribute("server", "ftp://<b>"));
    await says(window, '"ftp://<b>" is not a server\'s address');

    // A page of its own, since any other fails its test when it breaks its policy.
    const page = await window.page.context().newPage();
    await page.goto(publish(allowing, '<diorama-view scene="example"></diorama-view>', "connect-src 'none'"));
    await says({ page }, `connect-src ${allowing.url} ${allowing.url.replace("http", "ws")}`);
  });

  it("asks for a token, waits for its scene, and comes back after a lost connection", async (t) => {
    const server = await ownHostedServer(t, ["--token", "a-secret-of-some-length"]);
    const scene = new Scene(await connect(t, server, { token: server.token }), "later");
    const proxy = await startProxy(t, server);
    const window = await openHost(t, proxy, '<diorama-view scene="later" background="blurple"></diorama-view>');
    await says(window, "needs a token");

    const { token } = await scene.client.call("token.create", { role: "viewer" });
    await window.page.locator("diorama-view").evaluate((view, token) => view.setAttribute("token", token), token);
    await says(window, "later");
    await scene.call("scene.create");
    await says(window, "colour");
    await window.page.locator("diorama-view").evaluate((view) => view.setAttribute("background", " Blue"));
    await showsColors(window, [BLUE]);

    proxy.cut();
    await says(window, "connection was lost");
    proxy.mend();
    await window.page.getByRole("alert").waitFor({ state: "hidden" });
  });

  it("keeps what a page assigned before the script had loaded", async (t) => {
    const server = await hostedServer();
    const scene = await flatScene(t, [tile("part", "red", 0)]);
    site.pages.set("/early", {
      body: `<diorama-view scene="${scene.name}"></diorama-view>
        <script>document.querySelector("diorama-view").settings = { only: [], background: "lime" };</script>
        <script type="module" src="${server.url}/diorama-view.js"></script>`,
    });

    await showsColors(await openWindow(t, `${site.origin}/early`), [GREEN]);
  });

  it("offers an anchor's link if it is http or https, with its description as text", async (t) => {
    const server = await hostedServer();
    const anchored = (id, x, fields) => [add(id, "anchor", fields), tile(`${id}-tile`, "red", x, { parent: id })];
    const scene = await flatScene(t, [
      ...anchored("web", 0, { url: ` ${site.origin.toUpperCase()}/shop`, description: "<b>Shop</b>" }),
      ...anchored("script", 6, { url: "JavaScript:alert(1)" }),
    ]);
    const window = await openHost(t, server, `<diorama-view scene="${scene.name}"></diorama-view>`);
    const { page } = window;

    await window.click(96, 0);
    await page.getByText("not an http or https address").waitFor();
    assert.equal(await page.getByRole("link").count(), 0);

    await page.keyboard.press("Enter");
    await page.getByText("<b>Shop</b>").waitFor();
    const [opened] = await Promise.all([page.context().waitForEvent("page"), page.keyboard.press("Enter")]);
    await opened.waitForURL(`${site.origin}/shop`);
    assert.equal(await opened.evaluate(() => opener), null);

    await page.keyboard.press("Escape");
    await page.getByRole("link").waitFor({ state: "hidden" });
  });
});
