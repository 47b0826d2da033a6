// Who else is in the open scene and what they have selected, and what this user shows them.
import type { NodeDetails, NodeRef, Path, Presence, Scene, Subscription } from "../../sdk/index.js";
import { latestOnly } from "../latest.js";
import { formatColor } from "../words.js";
import { savedName, saveName } from "./identity.js";

export interface Person {
  actor: string;
  name: string;
  /** `#rrggbb` or a CSS name. */
  color: string;
  /** The first of what they have selected. */
  selected?: NodeDetails;
  /** How many more they have. */
  more?: number;
}

/** Dark enough for white letters. */
const COLORS = ["#c2410c", "#15803d", "#1d4ed8", "#a21caf", "#0f766e", "#be123c", "#6d28d9", "#a16207"];
/** Each costs a query at every reread. */
const MOST_SELECTIONS_READ = 16;
/** A presence has to be small. */
const MOST_PATHS_SHOWN = 8;

function personOf(actor: string, { name, color }: Presence): Person {
  const given = color === undefined ? "" : formatColor(color);
  return { actor, name: name?.trim() || `Guest ${actor.slice(0, 4)}`, color: /^#?\w+$/.test(given) ? given : "gray" };
}

export class People {
  #selected = new Map<string, NodeDetails | undefined>();
  #shownPaths: readonly Path[] | undefined;
  #color: string | undefined;

  constructor(
    private readonly scene: Scene,
    private readonly subscription: Subscription,
  ) {}

  get me(): Person {
    return personOf(this.scene.client.session?.actor ?? "", { name: savedName(), color: this.#color });
  }

  get others(): Person[] {
    return [...this.subscription.others].map(([actor, state]) => ({
      ...personOf(actor, state),
      selected: state.selection?.length ? this.#selected.get(actor) : undefined,
      more: (typeof state.selection_size === "number" ? state.selection_size : (state.selection?.length ?? 1)) - 1,
    }));
  }

  async rename(name: string): Promise<void> {
    await Promise.all([this.scene.client.rename(name), this.scene.setPresence({ name })]);
    saveName(name);
  }

  /** Tells the others that this user is here, with this selected. */
  show(paths: readonly Path[]): void {
    if (paths === this.#shownPaths || this.subscription.closed) return;
    this.#shownPaths = paths;
    this.#color ??= this.#freeColor();
    const changes = { color: this.#color, selection: paths.slice(-MOST_PATHS_SHOWN).reverse(), selection_size: paths.length };
    // It fails if the scene or the node has just gone, which is reported elsewhere.
    this.scene.setPresence(changes).catch(() => undefined);
  }

  /** The actor chooses among those, so that two who come at once mostly differ, and a reload keeps it. */
  #freeColor(): string | undefined {
    const free = COLORS.filter((color) => !this.others.some((person) => person.color === color));
    const choices = free.length > 0 ? free : COLORS;
    return choices[parseInt(this.me.actor.slice(0, 4), 16) % choices.length];
  }

  readonly refresh = latestOnly(async () => {
    const read = async ([actor, node]: [string, NodeRef]) =>
      [actor, await this.scene.node(node).catch(() => undefined)] as const;
    const selections = [...this.subscription.others].flatMap(([actor, { selection }]): [string, NodeRef][] =>
      selection?.[0] ? [[actor, selection[0]]] : [],
    );
    this.#selected = new Map(await Promise.all(selections.slice(0, MOST_SELECTIONS_READ).map(read)));
  });
}
