// Placing a note, and the drawer's list of them.
import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import type { Hit } from "../../sdk/index.js";
import type { DioramaView } from "../../view/diorama-view.js";
import { actionButton } from "../frame/actions.js";
import type { DrawerPanel, SceneAction } from "../frame/feature.js";
import { icon, iconButton } from "../icons.js";
import { ask } from "../panels/dialog.js";
import type { Editor } from "../state/editor.js";
import type { OpenScene } from "../state/open-scene.js";
import { formatMoment, shortened } from "../words.js";
import { cardHead } from "./card.js";
import { LONGEST_NOTE, type Note, Notes } from "./notes.js";
import { Pointing, type PointTool } from "./pointing.js";

function askForWords(title: string, verb: string, text: string, save: (typed: string) => Promise<void>): void {
  // A note is one paragraph, so Enter ends it.
  const press = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    (event.target as HTMLTextAreaElement).form?.querySelector<HTMLElement>(".primary")?.click();
  };
  ask({
    title,
    body: html`<textarea
        name="text"
        aria-label="Note"
        rows="3"
        required
        maxlength=${LONGEST_NOTE}
        .value=${text}
        @keydown=${press}
      ></textarea>
      <p class="note">Everyone in the scene sees it.</p>`,
    verb,
    run: (answers) => save(answers.get("text") as string),
  });
}

class NoteTool implements PointTool {
  readonly snaps = false;

  constructor(private readonly open: OpenScene) {}

  take(hit: Hit, view: DioramaView): void {
    this.open.part(Pointing).toggle(undefined);
    askForWords("New note", "Add note", "", (typed) => this.open.part(Notes).add(hit, view, typed));
  }
}

const isPlacing = (open: OpenScene) => open.part(Pointing).tool === open.part(NoteTool);

export function noteCard(open: OpenScene) {
  if (!isPlacing(open)) return nothing;
  const cancel = () => {
    open.part(Pointing).toggle(undefined);
  };
  return html`<section class="review-card" aria-label="New note">
    ${cardHead("note", "New note", "Cancel the note", cancel)}
    <p class="note" role="status">Click the place that it is about.</p>
  </section>`;
}

function noteRow(open: OpenScene, note: Note, editable: boolean): TemplateResult {
  const notes = open.part(Notes);
  const { id, text, resolved, author, time, camera } = note;
  const attempt = (task: Promise<void>) => {
    open.notices.attempt("Could not change the note", task);
  };
  const goTo = () => {
    if (camera) open.view.camera = camera;
    else open.view.fit([id]);
  };
  const reword = () => {
    askForWords("Edit the note", "Save", text, (typed) => notes.reword(note, typed));
  };
  const remove = () => {
    attempt(notes.remove(note));
  };
  const toggle = () => {
    attempt(notes.resolve(note, !resolved));
  };
  const which = `“${shortened(text, 24)}”`;
  return html`<li class=${resolved ? "resolved" : ""}>
    <input
      type="checkbox"
      aria-label="Resolved: ${which}"
      title="Resolved"
      ?disabled=${!editable}
      .checked=${live(resolved)}
      @change=${toggle}
    />
    <button type="button" class="quiet" title="See it as its author did" @click=${goTo}>
      <span dir="auto">${text}</span>
      <small><bdi>${author}</bdi>${author && time ? " · " : ""}${time ? formatMoment(time) : ""}</small>
    </button>
    ${editable ? [iconButton("rename", `Edit ${which}`, reword), iconButton("trash", `Delete ${which}`, remove)] : nothing}
  </li>`;
}

function noteList(editor: Editor): TemplateResult {
  const { open, editable } = editor;
  const notes = open?.part(Notes).all ?? [];
  if (!open || notes.length === 0) {
    return html`<div class="empty">
      ${icon("note")}<strong>No notes yet</strong>A note is pinned to a point of the scene, for everyone to see.
      ${actionButton(editor, "note", "plain")}
    </div>`;
  }
  return html`<ul class="note-list" aria-label="Notes">
    ${repeat(notes, ({ id }) => id, (note) => noteRow(open, note, editable !== undefined))}
  </ul>`;
}

export const NOTES_PANEL: DrawerPanel = { id: "notes", label: "Notes", icon: "note", render: noteList };

export const NOTE_ACTION: SceneAction = {
  id: "note", label: "Add a note", icon: "note", keys: ["N"],
  menu: "Review", section: "Tools", toolbar: "review", edits: true,
  checked: isPlacing,
  run: (open) => {
    open.part(Pointing).toggle(open.part(NoteTool));
  },
};
