// Finds out why a page cannot connect. A browser hides that from scripts when a WebSocket fails.

export interface Trouble {
  text: string;
  /** What to type, to mend it. */
  mend?: string;
}

const PATIENCE_MS = 10_000;

async function answers(server: string, mode: RequestMode): Promise<boolean> {
  try {
    await fetch(`${server}healthz`, { mode, cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) });
    return true;
  } catch {
    return false;
  }
}

export function blockedByPolicy(server: string): Trouble {
  const { origin } = new URL(server);
  return {
    text: "This page's Content-Security-Policy blocks the Diorama server. It needs:",
    mend: `connect-src ${origin} ${origin.replace("http", "ws")}`,
  };
}

export async function diagnose(server: string): Promise<Trouble> {
  const { host, protocol } = new URL(server);
  // Only the first says which page is asking, and its answer may be read only if that page is allowed.
  const [allowed, reachable] = await Promise.all([answers(server, "cors"), answers(server, "no-cors")]);
  if (allowed) return { text: `The server at ${host} answers, but not on its WebSocket. A proxy may be in the way.` };
  if (reachable) {
    const { origin } = window;
    return origin === "null"
      ? { text: `The server at ${host} does not allow pages that have no origin. Serve this one over http, outside any sandbox.` }
      : { text: `The server at ${host} does not allow pages from ${origin}. Start it with:`, mend: `--allow-origin ${origin}` };
  }
  const mixed = location.protocol === "https:" && protocol === "http:";
  return { text: `Cannot reach the server at ${host}. ${mixed ? "A page on https needs a server on https." : "Trying again…"}` };
}
