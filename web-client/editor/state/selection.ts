// The selected instances of nodes, and what the panels show of them, kept up to date.
import { Emitter, isError, type NodeDetails, type Op, parseStep, type Path, type Scene } from "../../sdk/index.js";
import { inBatches, latestOnly } from "../latest.js";
import { counted, labelOf } from "../words.js";
import type { Notices } from "./notices.js";
import { idAt, lastStep, pathKey, ROOT_PATH } from "./paths.js";

/** A node at one of its places. */
export interface Place {
  path: Path;
  node: NodeDetails;
}

export interface Selected extends Place {
  /** From the root down to the parent. Their `fields` are kept fresh; what depends on the place may not be. */
  ancestors: Place[];
  /** Of a switch: the one child that it shows. */
  chosen: Place | undefined;
  /** The node that its `material` names. */
  material: NodeDetails | undefined;
}

/** Each costs a query at every edit. */
export const MOST_PLACES = 100;
const MOST_PATHS = 10_000;

export function nameOf({ type, fields: { name } }: { type: string; fields: { name?: unknown } }): string {
  if (typeof name === "string" && name.trim()) return name;
  return type === "root" ? "Scene" : labelOf(type);
}

/** Whether the node itself stands in several places, rather than some ancestor of it. */
export function isShared(node: NodeDetails, parent: NodeDetails | undefined): boolean {
  const places = parent?.children.filter((step) => parseStep(step).id === node.id) ?? [];
  return node.parents.length > 1 || places.length > 1;
}

export const changesStructure = ({ op }: Op) => op !== "set" && op !== "splice";

/** The ids that these ops give a new place. */
export const movedBy = (ops: Op[]) => ops.flatMap((op) => (op.op === "move" || op.op === "link" ? [op.id] : []));

/** Where a place that has gone should now be, if it or something above it is among the ids that have `moved`. */
export async function pathAfterMoves(scene: Scene, lost: Path, moved: Set<string>): Promise<Path | undefined> {
  const depth = lost.findLastIndex((step) => moved.has(parseStep(step).id));
  if (depth < 0) return undefined;
  const node = await scene.node(idAt(lost, depth)).catch(() => undefined);
  return node?.path && [...node.path, ...lost.slice(depth + 1)];
}

export class Selection extends Emitter<{
  /** `paths` has changed. */
  choose: undefined;
  /** `current` and `places` have caught up. */
  read: undefined;
}> {
  /** The last of `paths`, or with none the root. It lags behind them by a round trip. */
  current: Selected | undefined;
  /** Each of `paths`, or the last hundred, as fresh as `current`. `readAll` has no such bound. */
  places: Place[] = [];

  #paths: readonly Path[] = [];
  #keys = new Set<string>();
  /** The neighbours of `current` by step, so that an edit rereads only those that it names. */
  #known = new Map<string, NodeDetails>();
  /** The ids that edits have given a new place since the last read. */
  #moved = new Set<string>();
  #mayHaveGone = false;
  #edits = 0;

  constructor(
    private readonly scene: Scene,
    private readonly notices: Notices,
  ) {
    super();
  }

  /** In the order chosen, and never the root. Each change makes a new list. */
  get paths(): readonly Path[] {
    return this.#paths;
  }

  /** Those that are not below another of them, which is what a move or a deletion acts on. */
  get outermost(): Path[] {
    return this.#paths.filter((path) => !path.some((_, depth) => this.has(path.slice(0, depth))));
  }

  /** Whether any of the selected nodes itself stands in several places, as far as `places` tells. */
  get isShared(): boolean {
    const { current, places } = this;
    return places.some(({ node }) => isShared(node, node === current?.node ? current.ancestors.at(-1)?.node : undefined));
  }

  has(path: Path): boolean {
    return this.#keys.has(pathKey(path));
  }

  /** This and the next three end once `current` shows the result. */
  set(paths: readonly Path[]): Promise<void> {
    if (paths.length > MOST_PATHS) {
      const title = `Only the last ${counted(MOST_PATHS, "node")} are selected`;
      this.notices.show({ tone: "warning", title, details: ["To act on more at once, select their parent."] });
    }
    this.#take(paths.slice(-MOST_PATHS));
    return this.refresh();
  }

  /** That alone, or nothing. */
  select(path?: Path): Promise<void> {
    return this.set(path ? [path] : []);
  }

  add(paths: readonly Path[]): Promise<void> {
    return this.set([...this.#paths, ...paths]);
  }

  toggle(path: Path): Promise<void> {
    return this.has(path) ? this.set(this.#paths.filter((other) => pathKey(other) !== pathKey(path))) : this.add([path]);
  }

  /** Reads places afresh, by default all that are selected. Leaves out any that have gone. */
  async readAll(paths = this.#paths): Promise<Place[]> {
    return (await inBatches(paths, (path) => this.#readPlace(path))).filter((place) => place !== undefined);
  }

  /** Without ops, anything may have changed. */
  forget(ops?: Op[]): void {
    this.#edits++;
    if (!ops || ops.some(changesStructure)) {
      this.#known.clear();
      this.#mayHaveGone = true;
      for (const id of movedBy(ops ?? [])) this.#moved.add(id);
      return;
    }
    const ids = new Set(ops.map((op) => ("id" in op ? op.id : undefined)));
    for (const [step, node] of this.#known) {
      if (ids.has(node.id)) this.#known.delete(step);
    }
  }

  /** Ends once `current` is at least as new as the scene was at the call. */
  readonly refresh = latestOnly(async () => {
    try {
      await this.#read();
    } catch (error) {
      const reportedElsewhere = isError(error, "not_found") || isError(error, "disconnected");
      if (!reportedElsewhere) this.notices.fail("Could not read the selection", error);
    }
    this.emit("read", undefined);
  });

  #take(paths: readonly Path[]): void {
    const unique = new Map(paths.filter(({ length }) => length > 1).map((path) => [pathKey(path), path]));
    this.#paths = [...unique.values()];
    this.#keys = new Set(unique.keys());
    this.emit("choose", undefined);
  }

  async #read(): Promise<void> {
    const [paths, edits] = [this.#paths, this.#edits];
    const checked = this.#mayHaveGone ? paths : paths.slice(-MOST_PLACES);
    const read = await inBatches(checked, async (path) => (await this.#readPlace(path)) ?? this.#trace(path));
    const places = read.filter((place) => place !== undefined);
    const current = await this.#surround(places.at(-1) ?? { path: ROOT_PATH, node: await this.#readRoot() });
    if (paths !== this.#paths) return;
    [this.current, this.places] = [current, places.slice(-MOST_PLACES)];
    if (checked.some((path, index) => path !== read[index]?.path)) {
      this.#take([...paths.slice(0, -checked.length), ...places.map(({ path }) => path)]);
    }
    if (edits !== this.#edits) return;
    const neighbours = [...current.ancestors, current];
    this.#known = new Map(neighbours.map(({ path, node }) => [lastStep(path), node]));
    this.#moved.clear();
    this.#mayHaveGone = false;
  }

  /** It may list very many children, so it is read only after edits that concern it. */
  async #readRoot(): Promise<NodeDetails> {
    return this.#known.get("root") ?? this.scene.node(ROOT_PATH);
  }

  async #readPlace(path: Path): Promise<Place | undefined> {
    try {
      return { path, node: await this.scene.node(path) };
    } catch (error) {
      if (isError(error, "not_found")) return undefined;
      throw error;
    }
  }

  /** Finds a place again after it, or something above it, has been moved. */
  async #trace(lost: Path): Promise<Place | undefined> {
    const path = await pathAfterMoves(this.scene, lost, this.#moved);
    return path && this.#readPlace(path);
  }

  /** Leaves out any neighbour that someone removes meanwhile; that edit brings another refresh. */
  async #surround({ path, node }: Place): Promise<Selected> {
    const above = path.slice(1).map((_, depth) => path.slice(0, depth + 1));
    const chosen = node.type === "switch" ? node.children[Number(node.fields.which ?? 0)] : undefined;
    const below = chosen === undefined ? [] : [[...path, chosen]];
    const { material: named } = node.fields;
    const reading = typeof named === "string" ? this.scene.node(named).catch(() => undefined) : Promise.resolve(undefined);
    const read = await inBatches([...above, ...below], async (path) => {
      const node = this.#known.get(lastStep(path));
      return node ? { path, node } : this.#readPlace(path);
    });
    const places = read.filter((place) => place !== undefined);
    const ancestors = places.filter((place) => place.path.length < path.length);
    const material = await reading.then((found) => (found?.type === "material" ? found : undefined));
    return { path, node, ancestors, chosen: places[ancestors.length], material };
  }
}
