import { it } from "node:test";

import { add, defer, newScene, ownServer } from "../support/harness.js";
import { newCertificate, startNginx } from "../support/tls.js";
import { describeInBrowser, openWindow } from "./window.js";

const TOKEN = "admin-token";

describeInBrowser("the page behind nginx", () => {
  it("shows a scene under a sub-path, and comes back when the server is restarted", async (t) => {
    const server = await ownServer(t, ["--token", TOKEN]);
    const scene = await newScene(t, [add("ball", "sphere")], { server });
    const nginx = await startNginx(server, newCertificate("site"));
    defer(t, nginx.stop);
    const window = await openWindow(t, `${nginx.url}?scene=${scene.name}#token=${TOKEN}`, { ignoreHTTPSErrors: true });
    await window.settled(1);

    await server.stop();
    await window.showsState("Reconnecting…");
    await server.restart({ flags: [...server.flags, "--port", String(server.port)] });

    await window.showsState("Connected");
    await window.menu("Add", "Box");
    await window.settled(2);
  });
});
