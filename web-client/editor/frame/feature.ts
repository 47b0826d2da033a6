// What a part of the editor gives to the frame. `features.ts` lists the parts.
import type { IconName } from "../icons.js";
import type { Editor } from "../state/editor.js";
import type { OpenScene } from "../state/open-scene.js";

export const MENUS = ["Scene", "Edit", "Add", "View", "Review", "Help"] as const;
export type MenuName = (typeof MENUS)[number];

/** From left to right. */
export const TOOL_GROUPS = ["tools", "review", "camera"] as const;
export type ToolGroup = (typeof TOOL_GROUPS)[number];

export interface Listing {
  id: string;
  label: string;
  /** What its menu calls it, where that is not `label`. */
  short?: string;
  icon?: IconName;
  /** Such as `F`, `Shift+D` or `Mod+Z`, where Mod is Ctrl or ⌘. Menus show the first. */
  keys?: string[];
  /** Whether a key that is held down runs it again. */
  repeats?: boolean;
  /** The help sheet also lists it under this. */
  menu?: MenuName;
  /** Actions of one section stand together in their menu. */
  section?: string;
  toolbar?: ToolGroup;
  /** Whether the selection's context menu has it. */
  contextual?: boolean;
}

interface Behaviour<Context extends unknown[]> {
  /** What it would act on just now, as in Undo “Set color”. */
  subject?(...context: Context): string | undefined;
  enabled?(...context: Context): boolean;
  /** Makes it a toggle. */
  checked?(...context: Context): boolean;
  /** A failure is reported, and the page is drawn again afterwards. */
  run(...context: Context): unknown;
}

export interface Action extends Listing, Behaviour<[editor: Editor]> {
  /** Either disables it while the server is out of reach. With `admin` it is absent for other users. */
  needs?: "server" | "admin";
}

/** It is disabled unless a scene is open and the server answers. */
export interface SceneAction extends Listing, Behaviour<[open: OpenScene, editor: Editor]> {
  /** It is then absent for a user who may only view. */
  edits?: boolean;
}

/** A tab of the bottom drawer. It is drawn only while it shows. */
export interface DrawerPanel {
  id: string;
  label: string;
  icon: IconName;
  /** The keys that bring it out, and put it away. */
  keys?: string[];
  render(editor: Editor): unknown;
}

/** Places in the frame, each filled by the features in turn. A tool group's comes after its buttons. */
export type Slot = "title" | "top" | "status";
export type SceneSlot = "tree" | "viewport" | "inspector" | ToolGroup;

export interface Feature {
  /** For this and the next, a function is called whenever the page is drawn. */
  actions?: Action[] | ((editor: Editor) => Action[]);
  sceneActions?: SceneAction[] | ((editor: Editor) => SceneAction[]);
  /** Rows of the help sheet for what is no action, under a heading: what it does, and how. */
  gestures?: Record<string, [what: string, how: string][]>;
  drawer?: DrawerPanel[];
  slots?: Partial<Record<Slot, (editor: Editor) => unknown>>;
  /** These are drawn only while a scene is open. */
  sceneSlots?: Partial<Record<SceneSlot, (open: OpenScene, editor: Editor) => unknown>>;
  /** Called once, as the page starts. */
  start?(editor: Editor): void;
  /** Called for each scene, as it is opened. */
  opened?(open: OpenScene, editor: Editor): void;
}

export function slot(editor: Editor, name: Slot): unknown[] {
  return editor.features.map(({ slots }) => slots?.[name]?.(editor));
}

export function sceneSlot(editor: Editor, name: SceneSlot): unknown[] {
  const { open } = editor;
  return editor.features.map(({ sceneSlots }) => open && sceneSlots?.[name]?.(open, editor));
}
