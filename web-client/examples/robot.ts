// Two views of the scene `robot` on one connection. It makes the scene if that is missing.
import { savedToken, takeTokenFromAddress } from "../editor/state/address.js";
import { messageOf, sentence } from "../editor/words.js";
import { Client, type ConnectionState, type DioramaView } from "../view/index.js";

const STATES: Partial<Record<ConnectionState, string>> = {
  reconnecting: "The server is out of reach. Trying again…",
  forbidden: "This server needs a token. Give it to the editor, and come back.",
};

function say(text: string): void {
  const status = document.querySelector("[role=status]");
  if (status) status.textContent = text;
}

takeTokenFromAddress();
const client = new Client({ url: new URL(".", location.href).href, token: savedToken() });
const scene = client.scene("robot");
const views = document.querySelectorAll<DioramaView>("diorama-view");

for (const view of views) {
  view.settings = { background: view.id === "small" ? "magenta" : "gray" };
  view.on("pick", (hit) => {
    say(hit?.path.join(" › ") ?? "");
  });
  view.on("close", (reason) => {
    view.source = undefined;
    say(`${sentence(reason.message)}. Reload the page to start again.`);
  });
}

async function show(): Promise<void> {
  try {
    if (client.session?.role === "admin") await scene.create({ template: "robot", exist_ok: true });
    for (const view of views) view.source = scene;
  } catch (error) {
    say(sentence(messageOf(error)));
  }
}

// On every connection, since the last may have been cut before the scene was made.
client.on("state", (state) => {
  say(STATES[state] ?? "");
  if (state === "connected") void show();
});
