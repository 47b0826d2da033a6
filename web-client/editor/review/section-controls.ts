// The section plane's card, and its outline and handle in the picture.
import { html, nothing } from "lit";
import { live } from "lit/directives/live.js";
import type { Vector3 } from "../../sdk/index.js";
import type { FrameCamera } from "../../view/frame-camera.js";
import { add, cross, dot, normalize, scale } from "../../view/vector.js";
import type { SceneAction } from "../frame/feature.js";
import { icon, iconButton } from "../icons.js";
import type { OpenScene } from "../state/open-scene.js";
import { cardHead, switchRow } from "./card.js";
import { segment } from "./layer.js";
import { AXES, type Cut, Section } from "./section.js";

const SLIDER_STEPS = 200;
/** The outline stands a little clear of what it cuts. */
const MARGIN = 1.08;
/** Below this sine of the angle between the normal and the line of sight, a drag would be too coarse. */
const LEAST_SLANT = 0.2;

function directions(section: Section, { normal }: Cut) {
  const along = Object.values<Vector3>(AXES).find((axis) => dot(axis, normal) === 1);
  const choice = (name: string, title: string, axis?: Vector3) => {
    const turn = () => {
      section.turnTo(axis);
    };
    return html`<button type="button" title=${title} aria-pressed=${axis === along} @click=${turn}>${name}</button>`;
  };
  return html`<div class="segments" role="group" aria-label="Direction">
    ${Object.entries<Vector3>(AXES).map(([name, axis]) => choice(name, `Cut across ${name}`, axis))}
    ${choice("View", "Cut square to the present view")}
  </div>`;
}

function position(section: Section, { normal, offset }: Cut) {
  const [middle, reach] = [dot(section.centre, normal), section.reach(normal) || 1];
  const slide = ({ target }: Event) => {
    section.change({ offset: middle + (2 * (target as HTMLInputElement).valueAsNumber / SLIDER_STEPS - 1) * reach });
  };
  const enter = ({ target }: Event) => {
    const { valueAsNumber } = target as HTMLInputElement;
    section.change(Number.isFinite(valueAsNumber) ? { offset: valueAsNumber } : {});
  };
  const step = Math.round((((offset - middle) / reach + 1) * SLIDER_STEPS) / 2);
  const text = String(Number(offset.toFixed(Math.min(Math.max(3 - Math.floor(Math.log10(reach)), 0), 20))));
  return html`<div class="abreast">
    <input
      type="range"
      aria-label="Slide the plane"
      aria-valuetext=${text}
      max=${SLIDER_STEPS}
      .value=${live(String(step))}
      @input=${slide}
    />
    <input type="number" step="any" aria-label="Plane position" .value=${text} @change=${enter} />
  </div>`;
}

export function sectionCard(open: OpenScene) {
  const section = open.part(Section);
  const { cut } = section;
  if (!cut) return nothing;
  const flip = () => {
    section.change({ flipped: !cut.flipped });
  };
  const end = () => {
    section.show(undefined);
  };
  return html`<section class="review-card" aria-label="Section">
    ${cardHead("section", "Section", "End the section", end)}
    <div class="abreast">${directions(section, cut)} ${iconButton("flip", "Keep the other side", flip)}</div>
    ${position(section, cut)}
    ${switchRow("Cap the cut", cut.capped, (capped) => {
      section.change({ capped });
    })}
  </section>`;
}

function handle(section: Section, { normal, offset }: Cut, middle: Vector3, camera: FrameCamera) {
  const [at, unit] = [camera.project(middle), camera.pixelSize(middle)];
  const next = camera.project(add(middle, scale(normal, unit)));
  if (!at || !next) return nothing;
  const [dx, dy] = [next.x - at.x, next.y - at.y];
  if (Math.hypot(dx, dy) < LEAST_SLANT) return nothing;
  const grab = (down: PointerEvent) => {
    const knob = down.currentTarget as HTMLElement;
    knob.setPointerCapture(down.pointerId);
    knob.onpointermove = ({ clientX, clientY }) => {
      const pixels = ((clientX - down.clientX) * dx + (clientY - down.clientY) * dy) / (dx * dx + dy * dy);
      section.change({ offset: offset + pixels * unit });
    };
    knob.onlostpointercapture = () => (knob.onpointermove = null);
  };
  // For the pointer alone: the keyboard has the slider.
  return html`<div
    class="plane-handle"
    title="Drag to move the plane"
    .style=${`left: ${at.x}px; top: ${at.y}px; rotate: ${Math.atan2(dy, dx)}rad`}
    @pointerdown=${grab}
  >
    ${icon("slide")}
  </div>`;
}

export function sectionMarks(open: OpenScene, camera: FrameCamera) {
  const section = open.part(Section);
  const { cut, centre } = section;
  if (!cut) return nothing;
  const middle = add(centre, scale(cut.normal, cut.offset - dot(centre, cut.normal)));
  const across = normalize(cross(cut.normal, Math.abs(cut.normal[1]) < 0.9 ? AXES.Y : AXES.Z));
  const half = (direction: Vector3, sign: number) => scale(direction, sign * section.reach(direction) * MARGIN);
  const corner = (u: number, v: number) => add(middle, add(half(across, u), half(cross(across, cut.normal), v)));
  const sides = [1, -1].flatMap((sign) => [
    segment(camera, corner(sign, -1), corner(sign, 1)),
    segment(camera, corner(-1, sign), corner(1, sign)),
  ]);
  return html`<svg><path class="plane" d=${sides.join("")}></path></svg>${handle(section, cut, corner(0, 1), camera)}`;
}

export const SECTION_ACTION: SceneAction = {
  id: "section", label: "Section plane", icon: "section", keys: ["C"],
  menu: "Review", section: "Tools", toolbar: "review",
  checked: (open) => open.part(Section).cut !== undefined,
  run: (open) => {
    const section = open.part(Section);
    if (section.cut) section.show(undefined);
    else section.start();
  },
};
