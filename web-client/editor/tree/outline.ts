// The branches of the graph that the user has unfolded, as a flat list of rows.
import { isError, type Op, type Path, type Scene } from "../../sdk/index.js";
import { inBatches } from "../latest.js";
import { idAt, ROOT_PATH } from "../state/paths.js";

/** There may be very many, so siblings share `above`, and a row's own path is made when needed. */
export interface Row {
  above: Path;
  step: string;
  /** Its position among its siblings, and how many they are. */
  index: number;
  count: number;
  unfolded: boolean;
}

export const pathOf = ({ above, step }: Row): Path => [...above, step];

class Branch {
  steps: string[] = [];
  stale = true;
  readonly unfolded = new Map<string, Branch>();

  constructor(readonly path: Path) {}

  *andBelow(): Generator<Branch> {
    yield this;
    for (const branch of this.unfolded.values()) yield* branch.andBelow();
  }

  listInto(rows: Row[]): Row[] {
    const { path: above, steps } = this;
    steps.forEach((step, index) => {
      const branch = this.unfolded.get(step);
      rows.push({ above, step, index, count: steps.length, unfolded: branch !== undefined });
      branch?.listInto(rows);
    });
    return rows;
  }

  /** Whether it is one of these nodes, or has one of them as a child. */
  involves(ids: Set<string>): boolean {
    return ids.has(idAt(this.path)) || this.steps.some((step) => ids.has(step.includes("#") ? idAt([step]) : step));
  }
}

/** The nodes whose children, or whose places, an op changes. Nothing means that it could be any. */
function idsIn(op: Op): string[] | undefined {
  if (op.op === "clear" || op.op === "copy") return undefined;
  return [op.id ?? "", ("parent" in op ? op.parent : undefined) ?? "root"];
}

export class Outline {
  readonly #root = new Branch(ROOT_PATH);
  #rows: Row[] | undefined;

  constructor(private readonly scene: Scene) {}

  get rows(): Row[] {
    this.#rows ??= this.#root.listInto([{ above: [], step: "root", index: 0, count: 1, unfolded: true }]);
    return this.#rows;
  }

  /** Unfolds a node and all above it. Their rows come with the next `load`. */
  unfold(path: Path): void {
    let branch = this.#root;
    for (const step of path.slice(1)) {
      const next = branch.unfolded.get(step) ?? new Branch([...branch.path, step]);
      branch.unfolded.set(step, next);
      branch = next;
    }
  }

  /** Folding the root folds all that is below it. */
  fold(path: Path): void {
    const parent = path.slice(1, -1).reduce<Branch | undefined>((branch, step) => branch?.unfolded.get(step), this.#root);
    if (path.length === 1) parent?.unfolded.clear();
    else parent?.unfolded.delete(path.at(-1) ?? "");
    this.#rows = undefined;
  }

  /** Takes ops that change the graph. Without any, anything may have changed. */
  forget(ops?: Op[]): void {
    const named = ops?.map(idsIn);
    const ids = named?.every((some) => some !== undefined) ? new Set(named.flat()) : undefined;
    for (const branch of this.#root.andBelow()) branch.stale ||= !ids || branch.involves(ids);
  }

  /** Reads the children of the branches that are new, or have changed. */
  async load(): Promise<void> {
    const stale = [...this.#root.andBelow()].filter((branch) => branch.stale);
    const lists = await inBatches(stale, (branch) => this.#read(branch));
    // All at once, or a node that has moved would show twice meanwhile.
    stale.forEach((branch, index) => (branch.steps = lists[index] ?? branch.steps));
    if (stale.length > 0) this.#rows = undefined;
  }

  async #read(branch: Branch): Promise<string[] | undefined> {
    branch.stale = false;
    try {
      return (await this.scene.node(branch.path)).children;
    } catch (error) {
      // It stays unfolded, since an undo may bring it back. The connection reports any other fault.
      branch.stale = true;
      return isError(error, "not_found") ? [] : undefined;
    }
  }
}
