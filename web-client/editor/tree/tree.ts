// What the tree knows of one scene. It reads only what is unfolded, and names only for what is in sight.
import { Emitter, isError, type Op, type Path } from "../../sdk/index.js";
import { inBatches, latestOnly, pause } from "../latest.js";
import type { OpenScene } from "../state/open-scene.js";
import { idAt, isWithin, lastStep, pathKey, ROOT_PATH, withoutEntries } from "../state/paths.js";
import { changesStructure } from "../state/selection.js";
import { readSummary, type Summary, SUMMED_UP_FIELDS } from "../state/summary.js";
import { Outline, pathOf, type Row } from "./outline.js";
import { type Found, search } from "./search.js";

/** Of nodes that have been scrolled past, no more are kept. */
const MOST_SUMMARIES = 5000;

export class Tree extends Emitter<{ change: undefined }> {
  /** The row that the keyboard is on. */
  cursor: Path = ROOT_PATH;
  /** Set when the cursor should be scrolled into sight, for the element to clear. */
  seeking = false;
  /** Whether the cursor's row is a text box. */
  renaming = false;
  query = "";
  found: Found | undefined;

  readonly #outline: Outline;
  readonly #summaries = new Map<string, Summary>();
  /** The ids whose summaries no edit has put in doubt. */
  readonly #fresh = new Set<string>();
  #selected = new Set<string>();
  /** Where a range of rows starts from. */
  #anchor: Path = ROOT_PATH;
  #choosing = false;
  #types: Iterable<string> = [];

  constructor(private readonly open: OpenScene) {
    super();
    this.#outline = new Outline(open.scene);
    open.subscription.on("reset", () => {
      this.#follow(undefined);
    });
    open.subscription.on("change", ({ ops }) => {
      this.#follow(ops);
    });
    open.signal.addEventListener("abort", open.scene.client.on("state", this.#reload));
    open.selection.on("choose", this.#showSelection);
    this.#showSelection();
    this.#reload();
  }

  get rows(): Row[] {
    return this.found?.rows ?? this.#outline.rows;
  }

  /** -1 if it has no row. */
  indexOf(path: Path): number {
    const step = lastStep(path);
    return this.rows.findIndex((row) => row.step === step && row.above.length === path.length - 1 && isWithin(path, row.above));
  }

  summaryOf(path: Path): Summary | undefined {
    return this.#summaries.get(idAt(path));
  }

  /** With nothing selected, the root is. */
  isSelected(path: Path): boolean {
    return this.#selected.size > 0 ? this.#selected.has(pathKey(path)) : path.length === 1;
  }

  /** Reads the summaries that these rows, and those above them, lack. */
  readonly describe = latestOnly(async (rows: Row[]) => {
    const paths = rows.map(pathOf).flatMap((path) => path.map((_, depth) => path.slice(0, depth + 1)));
    const wanted = new Map(paths.map((path) => [idAt(path), path]));
    if (this.#summaries.size > MOST_SUMMARIES) this.#keepOnly(wanted);
    const lacking = [...wanted].filter(([id]) => !this.#fresh.has(id));
    if (lacking.length === 0 || this.open.scene.client.state !== "connected") return;
    await inBatches(lacking, async ([id, path]) => {
      this.#fresh.add(id);
      // Whatever makes this fail also brings an edit, or a new connection, and so another try.
      const summary = await readSummary(this.open.scene, path).catch(() => undefined);
      if (summary) this.#summaries.set(id, summary);
    });
    this.changed();
  });

  async unfold(path: Path): Promise<void> {
    this.#outline.unfold(path);
    await this.#load();
  }

  fold(path: Path): void {
    this.#outline.fold(path);
    if (isWithin(this.cursor, path)) this.cursor = path;
    this.changed();
  }

  /** Puts the cursor on a row, and selects it alone, or as well, or with those up to it, or not at all. */
  goTo(path: Path, how: "alone" | "toggle" | "range" | "pass"): void {
    const { selection } = this.open;
    [this.cursor, this.seeking, this.#choosing] = [path, true, true];
    if (how === "alone") void selection.select(path);
    else if (how === "toggle") void selection.toggle(path);
    else if (how === "range") void selection.set(this.#rangeTo(path));
    if (how === "alone" || how === "toggle") this.#anchor = path;
    this.#choosing = false;
    this.changed();
  }

  find(query: string, types: Iterable<string> = []): void {
    [this.query, this.#types] = [query, [...types]];
    if (!query.trim()) {
      this.found = undefined;
      this.#showSelection();
    }
    void this.#search();
    this.open.changed();
  }

  /** Makes a text box of the last selected row. */
  async startRenaming(): Promise<void> {
    await this.#reveal();
    if (this.indexOf(this.cursor) < 0) this.find("");
    this.renaming = true;
    this.changed();
  }

  changed(): void {
    this.emit("change", undefined);
  }

  #rangeTo(path: Path): Path[] {
    const [from, to] = [this.indexOf(this.#anchor), this.indexOf(path)];
    if (from < 0) return [path];
    const range = this.rows.slice(Math.min(from, to), Math.max(from, to) + 1).map(pathOf);
    return from > to ? range.reverse() : range;
  }

  #keepOnly(wanted: Map<string, Path>): void {
    for (const id of this.#summaries.keys()) {
      if (wanted.has(id)) continue;
      this.#summaries.delete(id);
      this.#fresh.delete(id);
    }
  }

  async #reveal(): Promise<void> {
    const last = this.open.selection.paths.at(-1);
    if (!last) return;
    this.#anchor = this.cursor = withoutEntries(last);
    this.seeking = true;
    await this.unfold(this.cursor.slice(0, -1));
  }

  readonly #showSelection = () => {
    this.#selected = new Set(this.open.selection.paths.map((path) => pathKey(withoutEntries(path))));
    if (!this.#choosing) void this.#reveal();
    this.changed();
  };

  /** Without ops, anything may have changed. */
  #follow(ops: Op[] | undefined): void {
    const structural = ops?.filter(changesStructure);
    const relabelled = (ops ?? []).flatMap((op) =>
      op.op === "set" && SUMMED_UP_FIELDS.some((name) => name in op.fields) ? [op.id] : [],
    );
    if (structural?.length === 0) {
      if (relabelled.length === 0) return;
      for (const id of relabelled) this.#fresh.delete(id);
    } else {
      this.#outline.forget(structural);
      this.#fresh.clear();
    }
    void this.#catchUp();
  }

  readonly #reload = () => {
    this.#follow(undefined);
  };

  readonly #load = latestOnly(async () => {
    const [cursor, at] = [this.cursor, this.indexOf(this.cursor)];
    await this.#outline.load();
    // If the cursor's row has gone, the keyboard goes on from the one that took its place.
    const heir = cursor === this.cursor && at >= 0 && this.indexOf(cursor) < 0 ? (this.rows[at] ?? this.rows.at(-1)) : undefined;
    if (heir) this.cursor = pathOf(heir);
    this.changed();
  });

  readonly #catchUp = latestOnly(async () => {
    await Promise.all([this.#load(), this.#search()]);
    await pause();
  });

  readonly #search = latestOnly(async () => {
    const { query } = this;
    if (!query.trim()) return;
    try {
      const found = await search(this.open.scene, query.trim(), this.#types);
      if (this.query.trim()) this.found = found;
    } catch (error) {
      if (!isError(error, "disconnected")) this.open.notices.fail("Could not search", error);
    }
    this.open.changed();
    this.changed();
  });
}
