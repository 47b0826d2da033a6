// Key combinations, written as `Mod+Shift+Z`.
const ON_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

const NAMES: Partial<Record<string, string>> = {
  ...(ON_APPLE ? { Mod: "⌘", Alt: "⌥", Shift: "⇧" } : { Mod: "Ctrl" }),
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
};

const partsOf = (keys: string) => keys.split(/\+(?=.)/);

/** What is printed on each of the keys. */
export const keyCaps = (keys: string) => partsOf(keys).map((part) => NAMES[part] ?? part);

export const keysText = (keys: string) => keyCaps(keys).join(ON_APPLE ? "" : "+");

export const ariaKeys = (keys: string) => keys.replace("Mod", ON_APPLE ? "Meta" : "Control");

/** A Cyrillic layout, or ⌥ on a Mac, gives another character, so then the key's place counts. */
function keyOf({ key, code }: KeyboardEvent): string {
  if (key === " ") return "Space";
  const isLatin = /^[!-~]+$/.test(key);
  return /^Digit(\d)$/.exec(code)?.[1] ?? (isLatin ? key : code.replace(/^Key/, ""));
}

export function isPressed(keys: string, event: KeyboardEvent): boolean {
  const parts = partsOf(keys);
  const key = parts.at(-1) ?? "";
  // Whether a symbol takes Shift depends on the layout.
  const isSymbol = /^\W$/.test(key);
  return (
    (isSymbol ? event.key : keyOf(event)).toLowerCase() === key.toLowerCase() &&
    parts.includes("Mod") === (event.ctrlKey || event.metaKey) &&
    parts.includes("Alt") === event.altKey &&
    (isSymbol || parts.includes("Shift") === event.shiftKey)
  );
}
