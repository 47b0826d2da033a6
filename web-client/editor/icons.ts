import { html, type TemplateResult } from "lit";

const circle = (r: number) => `M${12 - r} 12a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** Strokes on a grid of 24. Node types go by their own names. */
const PATHS = {
  blank: "",
  check: "M5 12.5l4.5 4.5L19 7",
  menu: "M4 7h16M4 12h16M4 17h16",
  more: "M5 12h.1M12 12h.1M19 12h.1",
  search: "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5 20 20",
  help: `${circle(9)}M9.5 9.5a2.5 2.5 0 1 1 3.6 2.3c-.7.4-1.1.9-1.1 1.7M12 16.5v.1`,
  keyboard: "M3 6h18v12H3zM7 10h.1M11 10h.1M15 10h2M8 14h8",
  moon: "M20 14.5A8.5 8.5 0 1 1 9.5 4a7 7 0 0 0 10.5 10.5",
  left: "M3 5h18v14H3zM9 5v14",
  right: "M3 5h18v14H3zM15 5v14",
  console: "M5 7l5 5-5 5M12 17h7",
  history: `${circle(8.5)}M12 7v5l3 2`,
  rename: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  paste: "M9 3h6v4H9zM9 5H5v16h14V5h-4",
  cut: "M4 18a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M15 18a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M8 16l9-12M16 16 7 4",
  ungroup: "M3 6v13h18V8h-9l-2-3H3zM9 13.5h6",
  raise: "M12 19V5M7 10l5-5 5 5",
  lower: "M12 5v14M7 14l5 5 5-5",
  indent: "M4 6h16M12 12h8M12 18h8M4 12l3 3-3 3",
  outdent: "M4 6h16M12 12h8M12 18h8M7 12l-3 3 3 3",
  shared: "M3 12a6 6 0 1 0 12 0a6 6 0 1 0-12 0M9 12a6 6 0 1 0 12 0a6 6 0 1 0-12 0",
  collapse: "M7 4l5 5 5-5M7 20l5-5 5 5",
  visible: `M2.5 12C7 4.5 17 4.5 21.5 12 17 19.5 7 19.5 2.5 12${circle(2.5)}`,
  pointer: "M6 3v16l4.5-4 3 6 2.5-1.2-3-5.8h6z",
  move: "M12 3v18M3 12h18M9.5 5.5 12 3l2.5 2.5M9.5 18.5 12 21l2.5-2.5M5.5 9.5 3 12l2.5 2.5M18.5 9.5 21 12l-2.5 2.5",
  rotate: "M19.5 4v5h-5M19 9a7.5 7.5 0 1 0 .2 5.5",
  scale: "M4 12h8v8H4zM4 8V4h4M20 16v4h-4M14 4h6v6M20 4l-6 6",
  rectangle: "M4 7V4h3M10.5 4h3M17 4h3v3M20 10.5v3M20 17v3h-3M13.5 20h-3M7 20H4v-3M4 13.5v-3",
  vertex: "M9.5 6a2.5 2.5 0 1 0 5 0a2.5 2.5 0 1 0-5 0M10.7 8.2 4 20h16L13.3 8.2",
  face: "M4 4h16v16H4zM20 4 4 20M20 9.5 9.5 20M20 15l-5 5",
  pivot: `M5 5h14v14H5z${circle(1.5)}`,
  magnet: "M5 4v9a7 7 0 0 0 14 0V4h-4.5v9a2.5 2.5 0 0 1-5 0V4zM5 8h4.5M14.5 8H19",
  globe: `${circle(9)}M3 12h18M12 3c-5 5-5 13 0 18c5-5 5-13 0-18`,
  grid: "M4 9h16M4 15h16M9 4v16M15 4v16",
  views: "M3 5h18v14H3zM12 5v14M3 12h18",
  ruler: "M3 16 16 3l5 5L8 21zM7 12l2 2M10 9l2 2M13 6l2 2",
  section: "M6 9V4h12v5M6 15v5h12v-5M2 12h3M8 12h3M14 12h2M19 12h3",
  note: "M4 5h16v11h-9l-4 4v-4H4z",
  image: "M3 5h18v14H3zM3 17l6-6 5 5 2.5-2.5L21 18M16 9v.1",
  isolate: "M9 9h6v6H9zM4 7V4h3M17 4h3v3M20 17v3h-3M7 20H4v-3M11 4h2M11 20h2M4 11v2M20 11v2",
  flip: "M12 3v18M8 7l-5 5 5 5zM16 7l5 5-5 5z",
  slide: "M4 12h16M8 8l-4 4 4 4M16 8l4 4-4 4",
  stop: "M6 6h12v12H6z",
  loop: "M17 3l3 3-3 3M20 6H8a4 4 0 0 0-4 4v1M7 21l-3-3 3-3M4 18h12a4 4 0 0 0 4-4v-1",
  pause: "M8 5v14M16 5v14",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  upload: "M12 15V4M7 9l5-5 5 5M4 15v5h16v-5",
  download: "M12 4v11M7 10l5 5 5-5M4 15v5h16v-5",
  undo: "M9 5 4 10l5 5M4 10h11a4.5 4.5 0 0 1 0 9h-3",
  redo: "M15 5l5 5-5 5M20 10H9a4.5 4.5 0 0 0 0 9h3",
  folder: "M3 6v13h18V8h-9l-2-3H3zM12 16v-5M9.5 13.5 12 11l2.5 2.5",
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
  group: "M3 6v13h18V8h-9l-2-3H3z",
  transform: "M6 4v14h14M6 18l8-8M4 6l2-2 2 2M18 16l2 2-2 2",
  material: "M12 3c4 4.5 6.5 8 6.5 11.5a6.5 6.5 0 0 1-13 0C5.5 11 8 7.5 12 3",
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

export const iconOfType = (type: string) => (Object.hasOwn(PATHS, type) ? (type as IconName) : "node");

export const typeIcon = (type: string) => icon(iconOfType(type));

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
