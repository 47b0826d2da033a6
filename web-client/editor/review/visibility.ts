// What this user has hidden or isolated. It is a view setting, so nobody else sees it and a viewer may do it.
import { html, nothing } from "lit";
import type { Path } from "../../sdk/index.js";
import { actionButton } from "../frame/actions.js";
import type { SceneAction } from "../frame/feature.js";
import { icon } from "../icons.js";
import { inBatches } from "../latest.js";
import type { Editor } from "../state/editor.js";
import type { OpenScene } from "../state/open-scene.js";
import { isWithin } from "../state/paths.js";
import { changesStructure, movedBy, pathAfterMoves } from "../state/selection.js";
import { readSummary } from "../state/summary.js";
import { watch } from "../state/watch.js";
import { Tree } from "../tree/tree.js";
import { counted } from "../words.js";

export class Visibility {
  hidden: Path[] = [];
  /** With none, everything shows. */
  isolated: Path[] = [];
  /** The ids that edits have given a new place since anything was out of sight. */
  readonly #moved = new Set<string>();

  constructor(private readonly open: OpenScene) {
    open.subscription.on("change", ({ ops }) => {
      if (this.isPartial) for (const id of movedBy(ops)) this.#moved.add(id);
    });
    watch(open, changesStructure, () => this.include([]));
  }

  get isPartial(): boolean {
    return this.hidden.length + this.isolated.length > 0;
  }

  /** Whether nothing at or below this place shows. */
  hides(path: Path): boolean {
    const isKept = this.isolated.some((top) => isWithin(path, top) || isWithin(top, path));
    return (this.isolated.length > 0 && !isKept) || this.hidden.some((top) => isWithin(path, top));
  }

  /** Brings them back if they are all hidden already. */
  toggle(paths: Path[]): void {
    const isHidden = (path: Path) => this.hidden.some((top) => isWithin(path, top));
    const wanted = paths.filter((path) => !isHidden(path));
    this.#set(wanted.length > 0 ? [...this.hidden, ...wanted] : this.#hiddenBut(paths), this.isolated);
  }

  isolate(paths: Path[]): void {
    this.#set(this.#hiddenBut(paths), paths);
  }

  showAll(): void {
    this.#set([], []);
  }

  /** Adds what the user has just made to any isolated parts, since it would else be out of sight. */
  include(made: Path[]): Promise<void> {
    return this.open.inTurn(async () => {
      const { hidden, isolated, isPartial } = this;
      const outside = made.filter((path) => isolated.length > 0 && !isolated.some((top) => isWithin(path, top)));
      if (isPartial) await this.restore({ hidden, isolated: [...isolated, ...outside] });
    }, "visibility");
  }

  /** Takes those of the places that exist, or have moved: the server refuses a setting that names any other. */
  async restore({ hidden, isolated }: Pick<Visibility, "hidden" | "isolated">): Promise<void> {
    const before = [this.hidden, this.isolated];
    const existing = async (paths: Path[]) => (await inBatches(paths, (path) => this.#find(path))).filter((path) => path !== undefined);
    const found = [await existing(hidden), await existing(isolated)] as const;
    if (before[0] === this.hidden && before[1] === this.isolated) this.#set(...found);
  }

  async #find(path: Path): Promise<Path | undefined> {
    const { scene } = this.open;
    if (await readSummary(scene, path)) return path;
    const moved = await pathAfterMoves(scene, path, this.#moved);
    return moved && (await readSummary(scene, moved)) && moved;
  }

  #hiddenBut(paths: Path[]): Path[] {
    return this.hidden.filter((top) => !paths.some((path) => isWithin(path, top)));
  }

  #set(hidden: Path[], isolated: Path[]): void {
    [this.hidden, this.isolated] = [hidden, isolated];
    if (!this.isPartial) this.#moved.clear();
    const overrides = hidden.map((path) => ({ path, fields: { visible: false } }));
    // A camera that frames the scene by itself would jump to frame what is left.
    for (const view of this.open.views) if (view.frame) void view.holdCamera();
    this.open.show({ overrides, only: isolated.length > 0 ? isolated : null });
    this.open.part(Tree).changed();
    this.open.changed();
  }
}

/** Selects what the user has just made, and lets it be seen. */
export async function selectNew(open: OpenScene, made: Path[]): Promise<void> {
  await Promise.all([open.selection.set(made), open.part(Visibility).include(made)]);
}

/** A reminder, since what is missing cannot be seen. */
export function visibilityCard(open: OpenScene, editor: Editor) {
  const { hidden, isolated, isPartial } = open.part(Visibility);
  if (!isPartial) return nothing;
  const counts = Object.entries({ isolated, hidden }).filter(([, { length }]) => length > 0);
  return html`<div class="review-card brief">
    ${icon("hidden")}
    <p role="status">
      ${counts.map(([state, { length }]) => `${counted(length, "part")} ${state}`).join(", ")}
      <small>In your view only</small>
    </p>
    ${actionButton(editor, "show-all", "plain")}
  </div>`;
}

const MY_VIEW = { menu: "Review", section: "In my view" } as const;
const hasSelection = ({ selection }: OpenScene) => selection.paths.length > 0;

export const VISIBILITY_ACTIONS: SceneAction[] = [
  {
    id: "hide", label: "Hide in my view", icon: "hidden", keys: ["H"], ...MY_VIEW, contextual: true,
    enabled: hasSelection,
    checked: (open) => hasSelection(open) && open.selection.paths.every((path) => open.part(Visibility).hides(path)),
    run: (open) => {
      open.part(Visibility).toggle(open.selection.outermost);
    },
  },
  {
    id: "isolate", label: "Isolate in my view", icon: "isolate", keys: ["Shift+H"], ...MY_VIEW, contextual: true,
    enabled: (open) => hasSelection(open) || open.part(Visibility).isolated.length > 0,
    run: (open) => {
      const [visibility, paths] = [open.part(Visibility), open.selection.outermost];
      visibility.isolate(JSON.stringify(paths) === JSON.stringify(visibility.isolated) ? [] : paths);
    },
  },
  {
    id: "show-all", label: "Show all", icon: "visible", keys: ["Alt+H"], ...MY_VIEW,
    enabled: (open) => open.part(Visibility).isPartial,
    run: (open) => {
      open.part(Visibility).showAll();
    },
  },
];
