// The views of the scene, and the actions that arrange them and move their cameras.
import { html, nothing, type TemplateResult } from "lit";
import type { DioramaView } from "../../view/diorama-view.js";
import { actionButton, offers } from "../frame/actions.js";
import type { Feature, SceneAction } from "../frame/feature.js";
import { openContextMenu, toggleMenu } from "../frame/menu.js";
import { icon } from "../icons.js";
import type { Editor } from "../state/editor.js";
import type { OpenScene } from "../state/open-scene.js";
import { cameraActions, outlookOf, SceneCameras } from "../tools/cameras.js";
import { Grid } from "../tools/grid.js";
import type { Pane } from "../tools/pane.js";
import { MOST_PANES, Panes } from "../tools/panes.js";
import { colorStyle } from "./people-list.js";
import "./selection-outline.js";

const COUNTS = ["One view", "Two views", "Three views", "Four views"];

function emptyScene(editor: Editor): TemplateResult {
  return html`<div class="card">
    ${icon("root")}
    <h2>This scene is empty</h2>
    <p>Drop a model or its folder here, or start with a shape.</p>
    <div class="buttons">${["box", "sphere", "text"].map((type) => actionButton(editor, `add-${type}`, "plain"))}</div>
  </div>`;
}

/** Says where a view looks from, and offers the other places. */
function outlookButton(open: OpenScene, editor: Editor, view: DioramaView): TemplateResult {
  const click = (event: Event) => {
    toggleMenu(event, { label: "Look from", items: offers(editor, ({ id }) => id.startsWith("look-")) });
  };
  return html`<button type="button" class="outlook" title="Choose where to look from" aria-haspopup="menu" @click=${click}>
    <bdi>${outlookOf(open, view)}</bdi>${icon("chevron")}
  </button>`;
}

function paneOf(open: OpenScene, editor: Editor, { view, draw }: Pane): TemplateResult {
  const activate = () => {
    open.part(Panes).activate(view);
  };
  const theirs = open.people.others.map(
    (person) =>
      person.selected &&
      html`<selection-outline .view=${view} .bounds=${person.selected.bounds} .style=${colorStyle(person)}></selection-outline>`,
  );
  draw();
  return html`<div
    class="pane ${view === open.view ? "active" : ""}"
    @pointerdown=${activate}
    @focusin=${activate}
    @wheel=${{ handleEvent: activate, passive: true }}
  >
    ${view} ${theirs} ${outlookButton(open, editor, view)}
  </div>`;
}

function picture(open: OpenScene, editor: Editor): TemplateResult {
  const { all } = open.part(Panes);
  return html`<div class="panes" data-count=${all.length}>${all.map((pane) => paneOf(open, editor, pane))}</div>
    ${open.stats?.nodes === 1 && editor.editable ? emptyScene(editor) : nothing}`;
}

const drawn = ({ selection }: OpenScene) => (selection.places.some(({ node }) => node.bounds) ? [...selection.paths] : []);

const CAMERA = { menu: "View", section: "Camera" } as const;

const FITTING: SceneAction[] = [
  {
    id: "fit-selection", label: "Zoom to selection", icon: "fit", keys: ["F"], ...CAMERA, contextual: true,
    enabled: (open) => drawn(open).length > 0,
    run: (open) => {
      open.view.fit(drawn(open));
    },
  },
  {
    id: "fit-scene", label: "Fit the scene", icon: "fit", keys: ["F"], ...CAMERA, toolbar: "camera",
    run: ({ view }) => {
      view.fit();
    },
  },
  {
    id: "reset-camera", label: "Reset the camera", icon: "home", keys: ["Home"], ...CAMERA, toolbar: "camera",
    run: ({ view }) => {
      view.resetCamera();
    },
  },
];

const paneCount = (open: OpenScene) => open.part(Panes).all.length;

const ARRANGING: SceneAction[] = [
  {
    id: "grid", label: "Grid", icon: "grid", keys: ["G"], menu: "View", section: "Views", toolbar: "camera",
    checked: (open) => open.part(Grid).shown,
    run: (open) => {
      open.part(Grid).toggle();
    },
  },
  {
    id: "split", label: "Split the view", icon: "views", keys: ["Shift+Q"], toolbar: "camera",
    checked: (open) => paneCount(open) > 1,
    run: (open) => {
      open.part(Panes).split(paneCount(open) > 1 ? 1 : MOST_PANES);
    },
  },
  ...COUNTS.map((label, index): SceneAction => ({
    id: `views-${index + 1}`, label, menu: "View", section: "Views",
    checked: (open) => paneCount(open) === index + 1,
    run: (open) => {
      open.part(Panes).split(index + 1);
    },
  })),
];

export const viewport: Feature = {
  sceneSlots: { viewport: picture },
  sceneActions: ({ open }) => [...FITTING, ...cameraActions(open), ...ARRANGING],
  opened: (open, editor) => {
    open.part(Grid).show();
    open.part(Panes).on("menu", (at) => {
      openContextMenu(editor, at);
    });
    open.part(SceneCameras).follow();
  },
  gestures: {
    "In the picture": [
      ["Orbit", "Drag, or the arrow keys"],
      ["Pan", "Right drag, or two fingers"],
      ["Zoom", "Wheel, or pinch"],
      ["Fly", "Hold the right button, and W A S D Q E"],
    ],
  },
};
