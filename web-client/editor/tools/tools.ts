// The tools' buttons and keys, and the strip that holds the settings of the one in hand.
import { html, nothing, type TemplateResult } from "lit";
import { keyed } from "lit/directives/keyed.js";
import { isDrawnInSeveralPlaces } from "../commands/change-node.js";
import { actionButton } from "../frame/actions.js";
import type { Feature, SceneAction } from "../frame/feature.js";
import { keyCaps } from "../frame/keys.js";
import { icon, type IconName } from "../icons.js";
import { Pointing } from "../review/pointing.js";
import type { Editor } from "../state/editor.js";
import type { OpenScene } from "../state/open-scene.js";
import { Gizmo } from "./gizmo.js";
import type { GizmoKind } from "./handles.js";
import { figureButton } from "./skin.js";
import { obstacleTo } from "./subject.js";
import { type Tool, Toolbox } from "./toolbox.js";
import { Vertices } from "./vertices.js";

const [MOD = ""] = keyCaps("Mod");
const [ALT = ""] = keyCaps("Alt");

const TOOLS: [tool: Tool, label: string, icon: IconName, key: string][] = [
  ["select", "Select", "pointer", "Q"],
  ["rectangle", "Select by rectangle", "rectangle", "B"],
  ["move", "Move", "move", "W"],
  ["rotate", "Rotate", "rotate", "E"],
  ["scale", "Scale", "scale", "R"],
  ["vertex", "Move vertices", "vertex", "V"],
  ["face", "Color faces", "face", "P"],
];

const STEP_LABELS: Record<GizmoKind, string> = { move: "Step in units", rotate: "Step in degrees", scale: "Step of the factor" };
const STEP_UNITS: Record<GizmoKind, string> = { move: "", rotate: "°", scale: "×" };

const TOOL_ACTIONS = TOOLS.map(([tool, label, icon, key]): SceneAction => ({
  id: `tool-${tool}`, label, icon, keys: [key], toolbar: "tools",
  edits: tool !== "select" && tool !== "rectangle",
  checked: (open) => open.part(Toolbox).tool === tool,
  run: (open) => {
    open.part(Toolbox).take(tool);
    open.notices.dismissFinished();
    return open.part(Vertices).refresh();
  },
}));

const toggle = (name: "local" | "centred" | "snaps") => ({
  edits: true,
  checked: (open: OpenScene) => open.part(Toolbox)[name],
  run: (open: OpenScene) => (open.part(Toolbox)[name] = !open.part(Toolbox)[name]),
});

const SETTING_ACTIONS: SceneAction[] = [
  { id: "local-axes", label: "Local axes", icon: "transform", keys: ["X"], ...toggle("local") },
  { id: "centred-pivot", label: "Middle pivot", icon: "pivot", keys: ["Z"], ...toggle("centred") },
  { id: "snap", label: "Snap", icon: "magnet", keys: ["Shift+X"], ...toggle("snaps") },
];

function stepInput(open: OpenScene, kind: GizmoKind): TemplateResult {
  const { steps } = open.part(Toolbox);
  const change = ({ target }: Event) => {
    const input = target as HTMLInputElement;
    const text = input.value.trim().toLowerCase().replace(",", ".").replace(/[°×]/, "");
    const isAutomatic = kind === "move" && ["", "auto"].includes(text);
    if (isAutomatic || (Number(text) > 0 && isFinite(Number(text)))) steps[kind] = isAutomatic ? undefined : Number(text);
    else open.notices.fail("The step stays as it was", `A step is a number above 0, and “${input.value}” is not.`);
    input.value = String(steps[kind] ?? "");
    open.changed();
  };
  const leaveOnEnter = ({ key }: KeyboardEvent) => {
    if (key === "Enter") open.view.canvas.focus();
  };
  return html`<span class="step" data-unit=${STEP_UNITS[kind]}>
    ${keyed(kind, html`<input
      type="text"
      inputmode="decimal"
      placeholder="Auto"
      aria-label=${STEP_LABELS[kind]}
      title=${STEP_LABELS[kind]}
      .value=${String(steps[kind] ?? "")}
      @change=${change}
      @keydown=${leaveOnEnter}
    />`)}
  </span>`;
}

function gizmoSettings(open: OpenScene, editor: Editor, kind: GizmoKind): TemplateResult {
  const { tool, snaps } = open.part(Toolbox);
  const { current } = open.selection;
  const button = (id: string) => actionButton(editor, id, "quiet");
  const shared = html`<span class="shared" title="It is drawn in several places, and changes in all of them">${icon("shared")}Shared</span>`;
  return html`${kind === "scale" ? nothing : button("local-axes")} ${tool === "vertex" ? nothing : button("centred-pivot")}
  ${button("snap")} ${snaps ? stepInput(open, kind) : nothing} ${current && isDrawnInSeveralPlaces(current) ? shared : nothing}`;
}

function paintInput(open: OpenScene): TemplateResult {
  const toolbox = open.part(Toolbox);
  const input = ({ target }: Event) => (toolbox.paint = (target as HTMLInputElement).value);
  return html`<input type="color" aria-label="Face color" title="Face color" .value=${toolbox.paint} @input=${input} />`;
}

function settings(open: OpenScene, editor: Editor): unknown {
  const { tool, kind } = open.part(Toolbox);
  const hint = (text: string) => html`<span class="advice">${text}</span>`;
  const hasGizmo = tool === "vertex" ? open.part(Gizmo).subject : open.selection.paths.length > 0;
  const obstacle = kind && tool !== "vertex" && obstacleTo(open);
  if (obstacle) return html`${hint(obstacle)} ${figureButton(open)}`;
  if (kind && hasGizmo) return gizmoSettings(open, editor, kind);
  if (tool === "vertex") return hint("Click a vertex of a mesh to move it");
  if (tool === "face") return html`${paintInput(open)} ${hint("Click a face of a mesh to color it")}`;
  return tool === "rectangle" ? hint(`Drag to select · Shift adds · ${MOD} removes · ${ALT} reaches through`) : undefined;
}

function strip(open: OpenScene, editor: Editor): unknown {
  const contents = editor.reachable && !open.part(Pointing).tool && settings(open, editor);
  return contents ? html`<div class="tool-strip" role="group" aria-label="Tool settings">${contents}</div>` : nothing;
}

export const tools: Feature = {
  sceneActions: [...TOOL_ACTIONS, ...SETTING_ACTIONS],
  sceneSlots: { viewport: strip },
  gestures: {
    "In the picture": [
      ["Select", "Click, or tap"],
      ["Select more, or fewer", "Shift click"],
      ["Add a rectangle", "Shift drag"],
      ["Select the parent", `${ALT} click, and again`],
    ],
    "Dragging a handle": [
      ["Snap, or stop snapping", `Hold ${MOD}`],
      ["Cancel", "Esc, or a second finger"],
    ],
  },
};
