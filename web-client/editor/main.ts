import { render } from "lit";
import { Client } from "../sdk/index.js";
import { FEATURES } from "./features.js";
import { page } from "./frame/page.js";
import { listenForShortcuts } from "./frame/shortcuts.js";
import { latestOnly } from "./latest.js";
import { savedToken, takeTokenFromAddress } from "./state/address.js";
import { Editor } from "./state/editor.js";
import { keepActorOverReloads, savedName, savedResume } from "./state/identity.js";
import { Traffic } from "./state/traffic.js";

takeTokenFromAddress();
const traffic = new Traffic();
const client = new Client({
  WebSocket: traffic.Socket,
  url: new URL(".", location.href).href,
  token: savedToken(),
  name: savedName(),
  resume: savedResume(),
  awaitToken: true,
});
keepActorOverReloads(client);
const editor = new Editor(client, traffic, FEATURES);

// Opening a link that differs from the address only in its token does not load the page again.
addEventListener("hashchange", () => {
  const token = takeTokenFromAddress();
  if (token) client.authenticate(token);
});

addEventListener("beforeunload", (event) => {
  if (client.unsaved > 0) event.preventDefault();
});

const draw = latestOnly(() => {
  render(page(editor), document.body);
  editor.emit("drawn", undefined);
  return Promise.resolve();
});
editor.on("change", () => void draw());
void draw();
for (const feature of FEATURES) feature.start?.(editor);
listenForShortcuts(editor);
