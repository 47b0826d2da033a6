// What the page keeps in the address bar and in the tab.

/** Servers behind one proxy share an origin, and must not be sent each other's tokens. */
export const storageKey = (name: string) => `diorama.${name}:${new URL(".", location.href).pathname}`;

export function sceneInAddress(): string | undefined {
  const name = new URLSearchParams(location.search).get("scene");
  return name === null || name === "" ? undefined : name;
}

export function putSceneInAddress(name: string, how: "pushState" | "replaceState"): void {
  if (name === sceneInAddress()) return;
  const url = new URL(location.href);
  // A view that a link gave belongs to the link's scene.
  if (sceneInAddress()) url.hash = "";
  url.searchParams.set("scene", name);
  history[how](null, "", url);
}

export function savedToken(): string | undefined {
  return sessionStorage.getItem(storageKey("token")) ?? undefined;
}

export function saveToken(token: string): void {
  sessionStorage.setItem(storageKey("token"), token);
}

/** Moves the token of `#token=...` out of the address bar and the history, into the tab. */
export function takeTokenFromAddress(): string | undefined {
  // In a token, a plus is a plus and not a space.
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (!token) return undefined;
  saveToken(token);
  const url = new URL(location.href);
  url.hash = url.hash.slice(1).split("&").filter((part) => !new URLSearchParams(part).has("token")).join("&");
  history.replaceState(null, "", url);
  return token;
}
