// Notes are text nodes in one group, so they are stored, shared, undone and exported like any other node.
import { type ErrorKind, type Hit, isError, type Op, randomKey, type Vector3, type Viewpoint, type Visit } from "../../sdk/index.js";
import type { DioramaView } from "../../view/diorama-view.js";
import type { OpenScene } from "../state/open-scene.js";
import { changesStructure } from "../state/selection.js";
import { watch } from "../state/watch.js";
import { shortened } from "../words.js";
import { Visibility } from "./visibility.js";

export interface Note {
  id: string;
  text: string;
  resolved: boolean;
  author: string | undefined;
  /** In Unix seconds. */
  time: number | undefined;
  /** What its author was looking through. */
  camera: Viewpoint | undefined;
}

interface NoteFields {
  text: string | null;
  visible: boolean;
  meta: { note?: unknown } | null;
}

const NOTES_GROUP = "review.notes";
export const LONGEST_NOTE = 500;

const LONGEST_LINE = 32;
/** The letters' size in the view that the note is made in. */
const LETTER_PIXELS = 14;
const [COLOR, PIN_COLOR] = ["#ffd866", "#ff5a36"];

const GROUP_OP: Op = {
  op: "add", id: NOTES_GROUP, type: "group", fields: { name: "Notes", color: COLOR, shading: "unlit" },
  // First, where no transform before it can reach it.
  index: 0,
};

const oneLine = (text: string) => text.replace(/\s+/g, " ").trim();

/** A text node does not wrap by itself. */
function fieldsOf(typed: string) {
  const text = oneLine(typed);
  if (!text) throw new Error("Write something first.");
  const wrapped = text.replace(new RegExp(`(.{1,${LONGEST_LINE}}|\\S+)(?: |$)`, "gu"), "$1\n").trimEnd();
  return { text: wrapped, name: shortened(text) };
}

/** Any script may have written the `meta`. */
function noteOf(visit: Visit): Note {
  const { id, text, visible, meta } = visit as Visit & NoteFields;
  const { author, time, camera } = (meta?.note ?? {}) as Partial<Record<string, unknown>>;
  return {
    id,
    text: oneLine(text ?? ""),
    resolved: !visible,
    author: typeof author === "string" ? author : undefined,
    time: typeof time === "number" && !Number.isNaN(new Date(1000 * time).getTime()) ? time : undefined,
    camera: camera instanceof Object && "position" in camera ? (camera as Viewpoint) : undefined,
  };
}

export class Notes {
  all: Note[] = [];

  constructor(private readonly open: OpenScene) {
    const concerns = (op: Op) => changesStructure(op) || this.all.some(({ id }) => "id" in op && op.id === id);
    watch(open, concerns, async () => {
      this.all = (await this.#visits()).map(noteOf);
    });
  }

  async add({ position }: Hit, view: DioramaView, typed: string): Promise<void> {
    const { scene, people } = this.open;
    const id = `note-${randomKey().slice(0, 8)}`;
    const note = { author: people.me.name, time: Math.round(Date.now() / 1000), camera: view.camera };
    const fields = { ...fieldsOf(typed), billboard: true, on_top: true, plate: true, meta: { note } };
    const letter = LETTER_PIXELS * (view.frameCamera?.pixelSize(position) ?? 1);

    const addTo = async (frame: string, first: Op[]) => {
      const { points = [], directions = [] } = await scene.convert({ to: frame, points: [position], directions: [[letter, 0, 0]] });
      const size = Math.hypot(...(directions[0] as Vector3));
      // The words start beside the pin, which marks the very point.
      const placed = { translation: points[0], size, shape_matrix: [{ translation: [0.8 * size, -0.35 * size, 0] }] };
      const pin = { name: "Pin", radius: 0.35 * size, slices: 16, color: PIN_COLOR };
      const ops: Op[] = [
        { op: "add", id, type: "text", parent: NOTES_GROUP, fields: { ...fields, ...placed } },
        { op: "add", id: `${id}/pin`, type: "sphere", parent: id, fields: pin },
      ];
      await this.open.edit([...first, ...ops], { label: "Add a note" });
    };
    // Either the group is there, or this makes it, or someone else just has.
    await addTo(NOTES_GROUP, [])
      .catch(mending("not_found", () => addTo("root", [GROUP_OP])))
      .catch(mending("already_exists", () => addTo(NOTES_GROUP, [])));
    await this.open.part(Visibility).include([["root", NOTES_GROUP, id]]);
  }

  async reword({ id }: Note, typed: string): Promise<void> {
    await this.open.edit([{ op: "set", id, fields: fieldsOf(typed) }], { label: "Edit a note" });
  }

  async resolve({ id }: Note, resolved: boolean): Promise<void> {
    const fields = { visible: resolved ? false : null };
    await this.open.edit([{ op: "set", id, fields }], { label: resolved ? "Resolve a note" : "Reopen a note" });
  }

  async remove({ id }: Note): Promise<void> {
    await this.open.edit([{ op: "remove", id, missing_ok: true }], { label: "Delete a note" });
  }

  async #visits(): Promise<Visit[]> {
    const question = { from: NOTES_GROUP, once: true, match: { type: "text" }, include: ["text", "visible", "meta"] };
    return this.open.scene.traverse(question).then(({ visits }) => visits, mending("not_found", () => []));
  }
}

/** For `catch`: an error of this kind leads to `instead`, and any other is thrown again. */
function mending<Value>(kind: ErrorKind, instead: () => Value): (error: unknown) => Value {
  return (error) => {
    if (!isError(error, kind)) throw error;
    return instead();
  };
}
