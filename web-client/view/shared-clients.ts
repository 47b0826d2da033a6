// One connection for all the views on a page that name the same server and token.
import { Client } from "../sdk/index.js";

const shared = new Map<string, { client: Client; users: number }>();

/** The client is closed once every borrower's signal has aborted. */
export function borrowClient(url: string, token: string | undefined, signal: AbortSignal): Client {
  const key = JSON.stringify([url, token]);
  const held = shared.get(key);
  const loan = held && held.client.state !== "closed" ? held : { client: new Client({ url, token }), users: 0 };
  shared.set(key, loan);
  loan.users++;
  signal.addEventListener("abort", () => {
    if (--loan.users > 0) return;
    loan.client.close();
    if (shared.get(key) === loan) shared.delete(key);
  });
  return loan.client;
}
