import { render } from "lit";
import { Client } from "../sdk/index.js";
import { latestOnly } from "./latest.js";
import { acceptDrops } from "./panels/drop.js";
import { page } from "./panels/page.js";
import { listenForShortcuts } from "./panels/shortcuts.js";
import { savedToken, takeTokenFromAddress } from "./state/address.js";
import { Editor } from "./state/editor.js";

takeTokenFromAddress();
const client = new Client({ url: new URL(".", location.href).href, token: savedToken() });
const editor = new Editor(client);

// Opening a link that differs from the address only in its token does not load the page again.
addEventListener("hashchange", () => {
  const token = takeTokenFromAddress();
  if (token) client.authenticate(token);
});

const draw = latestOnly(() => {
  render(page(editor), document.body);
  return Promise.resolve();
});
editor.on("change", () => void draw());
void draw();
acceptDrops(editor);
listenForShortcuts(editor);
