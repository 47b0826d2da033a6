// The features' actions as they stand just now. Menus, buttons, shortcuts and help all come from these.
import { html, nothing, type TemplateResult } from "lit";
import { icon } from "../icons.js";
import type { Editor } from "../state/editor.js";
import type { Action, Listing, SceneAction } from "./feature.js";
import { ariaKeys, keysText } from "./keys.js";

export interface Offer {
  action: Listing;
  /** With its subject, if it has one. */
  label: string;
  enabled: boolean;
  checked: boolean | undefined;
  run: () => void;
}

type Standing = Pick<Offer, "enabled" | "checked"> & { subject: string | undefined; run: () => unknown };

function pageStanding(editor: Editor, action: Action): Standing | undefined {
  if (action.needs === "admin" && !editor.isAdmin) return undefined;
  return {
    subject: action.subject?.(editor),
    enabled: (!action.needs || editor.client.state === "connected") && (action.enabled?.(editor) ?? true),
    checked: action.checked?.(editor),
    run: () => action.run(editor),
  };
}

function sceneStanding(editor: Editor, action: SceneAction): Standing | undefined {
  const { open, reachable, client } = editor;
  if (action.edits && client.session?.role === "viewer") return undefined;
  return {
    subject: open && action.subject?.(open, editor),
    enabled: reachable !== undefined && (action.enabled?.(reachable, editor) ?? true),
    checked: action.checked && open !== undefined && action.checked(open, editor),
    run: () => open && action.run(open, editor),
  };
}

function offerOf(editor: Editor, action: Listing, { subject, enabled, checked, run }: Standing): Offer {
  const perform = async () => {
    const done = run();
    editor.changed();
    await done;
    editor.changed();
  };
  return {
    action,
    label: subject ? `${action.label} “${subject}”` : action.label,
    enabled,
    checked,
    run: () => {
      editor.notices.attempt(`“${action.label}” failed`, perform());
    },
  };
}

/** Those of the actions that `wanted` is true of, and that this user's role allows. */
export function offers(editor: Editor, wanted: (action: Listing) => unknown = () => true): Offer[] {
  const among = <Kind extends Listing>(
    list: Kind[] | ((editor: Editor) => Kind[]) | undefined,
    standingOf: (editor: Editor, action: Kind) => Standing | undefined,
  ) =>
    (typeof list === "function" ? list(editor) : (list ?? [])).filter(wanted).flatMap((action) => {
      const standing = standingOf(editor, action);
      return standing ? [offerOf(editor, action, standing)] : [];
    });
  return editor.features.flatMap(({ actions, sceneActions }) => [
    ...among(actions, pageStanding),
    ...among(sceneActions, sceneStanding),
  ]);
}

/** Runs an action by its id, if it is enabled. */
export function runAction(editor: Editor, id: string): void {
  offers(editor, (action) => action.id === id).find(({ enabled }) => enabled)?.run();
}

/** `icon` shows only that. The others also show the action's short label. */
export type Look = "icon" | "quiet" | "plain" | "primary";

export function offerButton({ action, label, enabled, checked, run }: Offer, look: Look = "icon"): TemplateResult {
  const [keys] = action.keys ?? [];
  return html`<button
    type="button"
    class=${look === "icon" ? "quiet square" : look}
    data-action=${action.id}
    title=${keys ? `${label} (${keysText(keys)})` : label}
    aria-label=${label}
    aria-keyshortcuts=${keys ? ariaKeys(keys) : nothing}
    aria-pressed=${checked ?? nothing}
    ?disabled=${!enabled}
    @click=${run}
  >
    ${action.icon ? icon(action.icon) : nothing}
    ${look === "icon" ? nothing : html`<span>${action.short ?? action.label}</span>`}
  </button>`;
}

/** The button of an action, or nothing for a user who may not run it. */
export function actionButton(editor: Editor, id: string, look?: Look): TemplateResult[] {
  return offers(editor, (action) => action.id === id).map((offer) => offerButton(offer, look));
}
