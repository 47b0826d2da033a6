// Who this user is: the actor belongs to the tab, and the name to the browser.
import type { Client } from "../../sdk/index.js";
import { storageKey } from "./address.js";

export const savedName = () => localStorage.getItem(storageKey("name")) ?? undefined;
export const savedResume = () => sessionStorage.getItem(storageKey("resume")) ?? undefined;

export function saveName(name: string): void {
  localStorage.setItem(storageKey("name"), name);
}

/** A duplicated tab copies the storage, and must be another actor. So it is kept only while out of sight. */
export function keepActorOverReloads(client: Client): void {
  const first = savedResume();
  const keep = (wanted: boolean) => {
    const resume = client.session?.resume ?? first;
    if (wanted && resume) sessionStorage.setItem(storageKey("resume"), resume);
    else sessionStorage.removeItem(storageKey("resume"));
  };
  const keepIfHidden = () => {
    keep(document.hidden);
  };
  keepIfHidden();
  client.on("state", keepIfHidden);
  document.addEventListener("visibilitychange", keepIfHidden);
  addEventListener("pagehide", () => {
    keep(true);
  });
}
