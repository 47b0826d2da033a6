import { html, type TemplateResult } from "lit";

const circle = (r: number) => `M${12 - r} 12a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** Strokes on a grid of 24. Node types go by their own names. */
const PATHS = {
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  upload: "M12 15V4M7 9l5-5 5 5M4 15v5h16v-5",
  download: "M12 4v11M7 10l5 5 5-5M4 15v5h16v-5",
  undo: "M9 5 4 10l5 5M4 10h11a4.5 4.5 0 0 1 0 9h-3",
  redo: "M15 5l5 5-5 5M20 10H9a4.5 4.5 0 0 0 0 9h3",
  folder: "M3 6v13h18V8h-9l-2-3H3z",
  fit: `M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5${circle(2.5)}`,
  home: "M3 12l9-8 9 8M6 10v10h12V10",
  up: "M19 19h-7a3 3 0 0 1-3-3V5M4 10l5-5 5 5",
  reset: "M5 4v5h5M5.5 9A7.5 7.5 0 1 1 5 14",
  chevron: "M9 6l6 6-6 6",
  hidden: "M3 10c4 6 14 6 18 0M12 15v3M6 13l-2 3M18 13l2 3",
  success: `${circle(9)}M8 12l3 3 5-6`,
  warning: "M12 4 2.5 20h19zM12 10v5M12 17.5v.1",
  error: `${circle(9)}M12 7v6M12 16.5v.1`,
  progress: "M12 3a9 9 0 1 1-9 9",
  node: "M12 4l8 8-8 8-8-8z",
  root: "M12 4 2 9l10 5 10-5zM2 14l10 5 10-5",
  group: "M4 4h10v10H4zM18 10h2v10H10v-2",
  camera: "M3 7h12v10H3zM15 11l6-3v8l-6-3",
  light: `${circle(4)}M12 2v2M12 20v2M2 12h2M20 12h2M5 5l1.5 1.5M17.5 17.5 19 19M5 19l1.5-1.5M17.5 6.5 19 5`,
  box: "M12 3 4 7.5v9l8 4.5 8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  sphere: `${circle(9)}M3 12a9 3.5 0 0 0 18 0`,
  cylinder: "M5 6a7 3 0 1 0 14 0A7 3 0 1 0 5 6v12a7 3 0 0 0 14 0V6",
  cone: "M12 3 4 18a8 3 0 0 0 16 0z",
  plane: "M8 7h14l-6 10H2z",
  disk: "M2 12a10 5.5 0 1 0 20 0a10 5.5 0 1 0-20 0M12 12v.1",
  text: "M5 8V5h14v3M12 5v14M9 19h6",
  switch: "M3 12h6l8-6h4M16 18h5",
  lod: "M3 19h10L8 6zM16 19h5l-2.5-6z",
  anchor: "M10 14l4-4M11 7l2-2a4 4 0 0 1 6 6l-2 2M13 17l-2 2a4 4 0 0 1-6-6l2-2",
  inline: "M9 8V4h11v16H9v-4M3 12h11M11 9l3 3-3 3",
  instances: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  fog: "M4 7h13M7 12h14M3 17h14",
  light_off: `${circle(5)}M4 4l16 16`,
  animation: "M7 4v16l13-8z",
  sound: "M4 9v6h4l5 4V5L8 9zM17 8a6 6 0 0 1 0 8",
  mesh: "M12 4 3 20h18zM7.5 12h9L12 20z",
  lines: "M3 18 9 7l6 9 6-10",
  points: "M6 7v.1M13 5v.1M18 10v.1M11 12v.1M5 16v.1M12 19v.1M18 17v.1",
};

export type IconName = keyof typeof PATHS;

export function icon(name: IconName): TemplateResult {
  return html`<svg class="icon ${name}-icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d=${PATHS[name]}></path>
  </svg>`;
}

export function typeIcon(type: string): TemplateResult {
  return icon(Object.hasOwn(PATHS, type) ? (type as IconName) : "node");
}

/** A button that shows only an icon. With nothing to run, it is disabled. */
export function iconButton(name: IconName, label: string, run?: () => unknown): TemplateResult {
  return html`<button
    type="button"
    class="quiet square"
    title=${label}
    aria-label=${label}
    ?disabled=${!run}
    @click=${run}
  >
    ${icon(name)}
  </button>`;
}
