// Builds elements without parsing any markup, which a host's Content-Security-Policy may forbid.

type Attributes = Record<string, string | number>;

function fill<Made extends Element>(element: Made, attributes: Attributes, children: (Node | string)[]): Made {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes, ...children: Node[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Strokes on a grid of 20. */
const ICONS = {
  fit: "M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4M8 8h4v4H8z",
  projection: "M3 7h10v10H3zM3 7l4-4h10v10l-4 4M13 7l4-4",
  fly: "M17.5 2.5 2.5 8.5l6 3 3 6zM8.5 11.5l9-9",
  sound: "M3 8v4h3l4 4V4L6 8zM13 7.5q2 2.5 0 5M15.5 5q4 5 0 10",
  silent: "M3 8v4h3l4 4V4L6 8zM13.5 8l4 4M17.5 8l-4 4",
  link: "M8 4H4v12h12v-4M12 3h5v5M17 3l-8 8",
};

export type IconName = keyof typeof ICONS;

export function icon(name: IconName): SVGElement {
  return svg("svg", { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));
}

export function button(label: string, content: Node | string, onClick: () => void): HTMLButtonElement {
  const made = html("button", { type: "button", "aria-label": label, title: label }, content);
  made.addEventListener("click", onClick);
  return made;
}
