import type { Params } from "./types.js";

/** Finds, among live edits that wait, those whose every field a later one sets. */
export class LatestValues<Edit> {
  readonly #setBy = new Map<string, { edit: Edit; fieldsLeft: number }>();

  /** Gives the edits that this one leaves with nothing to say. */
  add(edit: Edit, { scene, ops }: Params<"scene.edit">): Edit[] {
    const fields = new Set(
      ops.flatMap((op) => (op.op === "set" ? Object.keys(op.fields).map((name) => `${scene} ${op.id} ${name}`) : [])),
    );
    const latest = { edit, fieldsLeft: fields.size };
    const outdated: Edit[] = [];
    for (const field of fields) {
      const earlier = this.#setBy.get(field);
      if (earlier && --earlier.fieldsLeft === 0) outdated.push(earlier.edit);
      this.#setBy.set(field, latest);
    }
    return outdated;
  }

  clear(): void {
    this.#setBy.clear();
  }
}
