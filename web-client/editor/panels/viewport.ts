// The picture, and the actions that move its camera.
import { html, nothing, type TemplateResult } from "lit";
import { ownPath } from "../../sdk/index.js";
import { actionButton } from "../frame/actions.js";
import type { Feature } from "../frame/feature.js";
import { icon } from "../icons.js";
import type { Editor } from "../state/editor.js";
import type { OpenScene } from "../state/open-scene.js";
import { colorStyle } from "./people-list.js";
import "./selection-outline.js";

function emptyScene(editor: Editor): TemplateResult {
  return html`<div class="card">
    ${icon("root")}
    <h2>This scene is empty</h2>
    <p>Drop a model or its folder here, or start with a shape.</p>
    <div class="buttons">${["box", "sphere", "text"].map((type) => actionButton(editor, `add-${type}`, "plain"))}</div>
  </div>`;
}

function picture(open: OpenScene, editor: Editor): TemplateResult {
  const theirs = open.people.others.map(
    (person) =>
      html`<selection-outline
        .view=${open.view}
        .bounds=${person.selected?.bounds ?? undefined}
        .style=${colorStyle(person)}
      ></selection-outline>`,
  );
  return html`${open.view} ${theirs} ${open.stats?.nodes === 1 && editor.editable ? emptyScene(editor) : nothing}`;
}

const drawn = ({ selection }: OpenScene) => selection.places.filter(({ node }) => node.bounds).map(({ path }) => path);

export const viewport: Feature = {
  sceneSlots: { viewport: picture },
  opened: ({ view, notices, selection }) => {
    view.on("pick", (hit) => {
      notices.dismissFinished();
      void selection.select(hit ? ownPath(hit) : undefined);
    });
  },
  gestures: {
    "In the picture": [
      ["Orbit", "Drag, or the arrow keys"],
      ["Pan", "Right drag, or two fingers"],
      ["Zoom", "Wheel, or pinch"],
      ["Select", "Click, or tap"],
    ],
  },
  sceneActions: [
    {
      id: "fit-selection", label: "Zoom to selection", icon: "fit", keys: ["F"],
      menu: "View", section: "Camera", contextual: true,
      enabled: (open) => drawn(open).length > 0,
      run: (open) => {
        open.view.fit(drawn(open));
      },
    },
    {
      id: "fit-scene", label: "Fit the scene", icon: "fit", keys: ["F"],
      menu: "View", section: "Camera", toolbar: "camera",
      run: ({ view }) => {
        view.fit();
      },
    },
    {
      id: "reset-camera", label: "Reset the camera", icon: "home", keys: ["Home"],
      menu: "View", section: "Camera", toolbar: "camera",
      run: ({ view }) => {
        view.resetCamera();
      },
    },
  ],
};
