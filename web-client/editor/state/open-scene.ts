// Everything the page holds about the scene that it shows. Changing scene makes a new one.
import { type EditOptions, type Frame, type Op, ownPath, type Result, type Scene, type Subscription } from "../../sdk/index.js";
import { DioramaView } from "../../view/diorama-view.js";
import { latestOnly } from "../latest.js";
import type { Notices } from "./notices.js";
import { People } from "./people.js";
import { Selection } from "./selection.js";

/** However fast edits come, the panels reread the scene no more often than this. */
const REREAD_PAUSE_MS = 100;

const pause = () => new Promise((resolve) => setTimeout(resolve, REREAD_PAUSE_MS));

const LOST = "It was made again, or the server lost the last seconds of a live stream.";

export class OpenScene {
  readonly view = new DioramaView();
  readonly selection: Selection;
  readonly people: People;
  /** The ids of the nodes whose image this user wants tinted by a colour, rather than covered. */
  readonly tinted = new Set<string>();
  /** The ids of the shapes that this user has added, which the next one keeps clear of. */
  readonly addedShapes = new Set<string>();
  stats: Result<"scene.stats"> | undefined;
  /** This user's steps to undo and to redo. */
  steps: Pick<Result<"scene.history">, "undo" | "redo"> = { undo: [], redo: [] };
  /** The notice that offers to skip the next of them. */
  conflictNotice: number | undefined;
  /** Why it cannot be shown any more, if so. */
  ending: Error | undefined;

  readonly #subscription: Subscription;
  readonly #stopListening: () => void;
  #stepsAreStale = true;
  #followed: string | undefined;
  #lastFrame: Frame | undefined;
  /** Whether the scene has moved by itself since the last settled frame. */
  #moved = false;
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(
    readonly scene: Scene,
    readonly notices: Notices,
    private readonly changed: () => void,
  ) {
    this.#subscription = scene.subscribe();
    this.people = new People(scene, this.#subscription);
    this.selection = new Selection(scene, this.#showSelection, (error) => {
      notices.fail("Could not read the selection", error);
    });
    this.#subscription.on("reset", ({ reason }) => {
      if (reason === "epoch") {
        notices.show({ tone: "warning", title: "This scene has started afresh", details: [LOST] });
      }
      this.#stepsHaveChanged();
      this.selection.forget();
      void this.#reread();
    });
    this.#subscription.on("change", ({ ops, actor }) => {
      if (actor === scene.client.session?.actor) this.#stepsHaveChanged();
      this.selection.forget(ops);
      void this.#reread();
    });
    this.#subscription.on("presence", ({ actor, state }) => {
      // Without a connection everyone seems to have left.
      if (!state && actor === this.view.following && scene.client.state === "connected") this.follow(undefined);
      void this.#rereadPeople();
      changed();
    });
    // What could not be read while the server was away.
    this.#stopListening = scene.client.on("state", (state) => {
      if (state === "connected") void this.#reread();
    });
    this.#subscription.on("close", this.#end);

    this.view.source = scene;
    this.view.on("close", this.#end);
    this.view.on("pick", (hit) => {
      notices.dismissFinished();
      void this.selection.select(hit ? ownPath(hit) : undefined);
    });
    this.view.on("frame", this.#followMotion);
    this.view.on("frame", () => {
      // Moving the camera ends the following.
      if (this.#followed !== this.view.following) changed();
      this.#followed = this.view.following;
    });
    this.view.on("problem", (error) => {
      notices.fail("The view has a problem", error);
    });
  }

  get readOnly(): boolean {
    return this.scene.client.session?.role === "viewer";
  }

  /** Every change that the page makes. It ends once the selection shows the result. */
  async edit(ops: Op[], options?: EditOptions): Promise<Result<"scene.edit">> {
    // A camera that frames the scene by itself would otherwise shift with each edit.
    void this.view.holdCamera();
    this.#stepsHaveChanged();
    const result = await this.scene.edit(ops, options);
    await this.selection.refresh();
    return result;
  }

  follow(actor: string | undefined): void {
    this.view.following = this.#followed = actor;
    this.changed();
  }

  async rename(name: string): Promise<void> {
    await this.people.rename(name);
    this.changed();
  }

  /** Runs `task` once those given before it have ended. */
  inTurn(task: () => Promise<void>): Promise<void> {
    const turn = this.#lastTurn.then(task);
    this.#lastTurn = turn.catch(() => undefined);
    return turn;
  }

  close(): void {
    this.#stopListening();
    this.#subscription.close();
    this.view.source = undefined;
  }

  #stepsHaveChanged(): void {
    this.#stepsAreStale = true;
    // It would now skip another step than the one that it names.
    if (this.conflictNotice !== undefined) this.notices.dismiss(this.conflictNotice);
    this.conflictNotice = undefined;
  }

  async #readSteps(): Promise<void> {
    if (!this.#stepsAreStale) return;
    this.#stepsAreStale = false;
    try {
      this.steps = await this.scene.history({ limit: 1 });
    } catch {
      this.#stepsAreStale = true;
    }
  }

  readonly #showSelection = () => {
    if (this.selection.current) this.people.show(this.selection.current.path);
    this.changed();
  };

  readonly #end = (reason: Error | undefined) => {
    if (!reason || this.ending) return;
    this.ending = reason;
    this.close();
    this.changed();
  };

  /** Animations and inlines change the picture without a revision, so only its frames tell of them. */
  readonly #followMotion = (frame: Frame) => {
    const last = this.#lastFrame;
    this.#lastFrame = frame;
    if (frame.settled) {
      if (this.#moved) void this.#reread();
      this.#moved = false;
    } else if (last && frame.frame > last.frame && frame.rev === last.rev && frame.tag === last.tag) {
      this.#moved = true;
      const { current } = this.selection;
      if (!current) return;
      const root = current.ancestors[0] ?? current;
      // A camera that frames the scene by itself would swing with whatever moves.
      if (root.node.fields.camera === undefined) void this.view.holdCamera();
      if (current !== root) void this.selection.refresh();
    }
  };

  readonly #reread = latestOnly(async () => {
    if (this.#subscription.closed) return;
    // What makes this fail is reported by the subscription or the connection.
    const stats = this.scene.stats().catch(() => this.stats);
    await Promise.all([this.selection.refresh(), this.people.refresh(), this.#readSteps()]);
    this.stats = await stats;
    this.changed();
    await pause();
  });

  readonly #rereadPeople = latestOnly(async () => {
    await this.people.refresh();
    this.changed();
    await pause();
  });
}
