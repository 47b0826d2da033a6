// The order in which a page's views were last used, for what they share: gamepads and the ears.

const usedAt = new Map<object, number>();

/** A view that has not been used ranks below those that came before it. */
export function enlist(view: object, signal: AbortSignal): void {
  usedAt.set(view, -1);
  signal.addEventListener("abort", () => usedAt.delete(view));
}

export function markUsed(view: object): void {
  if (usedAt.has(view)) usedAt.set(view, performance.now());
}

export const isLastUsed = (view: object) => lastUsed(usedAt.keys()) === view;

export function lastUsed<View extends object>(among: Iterable<View>): View | undefined {
  return [...among].sort((a, b) => (usedAt.get(b) ?? -1) - (usedAt.get(a) ?? -1))[0];
}
