// Looking a scene over, alone or with others.
import { html } from "lit";
import type { DioramaView } from "../../view/diorama-view.js";
import { actionButton } from "../frame/actions.js";
import type { Feature } from "../frame/feature.js";
import type { OpenScene } from "../state/open-scene.js";
import { addLayer } from "./layer.js";
import { Measure, MEASURE_ACTION, measureCard, measureMarks } from "./measure.js";
import { NOTE_ACTION, noteCard, NOTES_PANEL } from "./note-list.js";
import { followingFrame, peopleMarks } from "./people-marks.js";
import { Pointing } from "./pointing.js";
import { SECTION_ACTION, sectionCard, sectionMarks } from "./section-controls.js";
import { askToShare } from "./share-dialog.js";
import { showLinkedView } from "./view-link.js";
import { VISIBILITY_ACTIONS, visibilityCard } from "./visibility.js";

/** Gives each of the scene's views, as it appears, its marks and its listeners. */
class Layers {
  readonly #draws = new WeakMap<DioramaView, () => void>();

  constructor(private readonly open: OpenScene) {}

  draw(): void {
    const { open } = this;
    for (const view of open.views) {
      if (!this.#draws.has(view)) {
        open.part(Pointing).listenTo(view);
        this.#draws.set(view, addLayer(view, (camera) => [peopleMarks, sectionMarks, measureMarks].map((marks) => marks(open, camera))));
      }
      view.classList.toggle("pointing", open.part(Pointing).tool !== undefined);
      this.#draws.get(view)?.();
    }
  }
}

function followLink(open: OpenScene): void {
  open.notices.attempt("Could not show the link's view", showLinkedView(open));
}

export const review: Feature = {
  start: (editor) => {
    editor.on("drawn", () => editor.open?.part(Layers).draw());
    addEventListener("hashchange", () => {
      if (editor.open) followLink(editor.open);
    });
  },
  opened: followLink,
  slots: { top: (editor) => actionButton(editor, "share", "plain") },
  sceneSlots: {
    viewport: (open, editor) => html`${followingFrame(open)}
      <div class="review-cards">${visibilityCard(open, editor)} ${sectionCard(open)} ${measureCard(open)} ${noteCard(open)}</div>`,
  },
  drawer: [NOTES_PANEL],
  gestures: { Measuring: [["Without snapping", "Hold Alt"]] },
  sceneActions: [
    ...VISIBILITY_ACTIONS,
    SECTION_ACTION,
    MEASURE_ACTION,
    NOTE_ACTION,
    {
      id: "leave-tool", label: "Stop measuring or placing a note", keys: ["Escape"],
      enabled: (open) => open.part(Pointing).tool !== undefined,
      run: (open) => {
        const measure = open.part(Measure);
        if (measure.start) measure.leave();
        else open.part(Pointing).toggle(undefined);
      },
    },
    { id: "share", label: "Share a link", short: "Share", icon: "anchor", menu: "Review", section: "People", run: askToShare },
  ],
};
