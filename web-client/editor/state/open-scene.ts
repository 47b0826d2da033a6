// Everything the page holds about the scene that it shows. Changing scene makes a new one.
import { type EditOptions, type Frame, type Op, type Result, type Scene, type Subscription } from "../../sdk/index.js";
import { DioramaView } from "../../view/diorama-view.js";
import type { ShowSettings } from "../../view/live-view.js";
import { latestOnly, pause } from "../latest.js";
import { shortened } from "../words.js";
import type { Notices } from "./notices.js";
import { partsOf } from "./parts.js";
import { People } from "./people.js";
import { Selection } from "./selection.js";

export const MOST_STEPS = 100;
/** A label may quote a name, which can be longer than the server lets a label be. */
const LONGEST_LABEL = 120;

const LOST = "It was made again, or the server lost the last seconds of a live stream.";

export class OpenScene {
  /** Gives the one instance of a class for this scene. */
  readonly part = partsOf<OpenScene>(this);
  readonly views = new Set<DioramaView>();
  /** The one of `views` that commands act on. */
  view: DioramaView;
  readonly subscription: Subscription;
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

  readonly #closing = new AbortController();
  #shown: ShowSettings = {};
  /** How often the steps have changed, and as of which time they were read. */
  readonly #stepChanges = { made: 0, read: -1 };
  #followed: string | undefined;
  #lastFrame: Frame | undefined;
  /** Whether the scene has moved by itself since the last settled frame. */
  #moved = false;
  readonly #lastTurns = new Map<string, Promise<unknown>>();

  constructor(
    readonly scene: Scene,
    readonly notices: Notices,
    /** Has the page drawn again. */
    readonly changed: () => void,
  ) {
    this.subscription = scene.subscribe();
    this.people = new People(scene, this.subscription);
    this.selection = new Selection(scene, notices);
    this.selection.on("choose", () => {
      this.show({ selection: [...this.selection.paths] });
      changed();
    });
    this.selection.on("read", () => {
      this.people.show(this.selection.paths);
      changed();
    });
    this.subscription.on("reset", ({ reason }) => {
      if (reason === "epoch") {
        notices.show({ tone: "warning", title: "This scene has started afresh", details: [LOST] });
      }
      this.#stepsHaveChanged();
      this.selection.forget();
      void this.#reread();
    });
    this.subscription.on("change", ({ ops, actor }) => {
      if (actor === scene.client.session?.actor) this.#stepsHaveChanged();
      this.selection.forget(ops);
      void this.#reread();
    });
    this.subscription.on("presence", ({ actor, state }) => {
      // Without a connection everyone seems to have left.
      if (!state && actor === this.view.following && scene.client.state === "connected") this.follow(undefined);
      void this.#rereadPeople();
      changed();
    });
    // What could not be read while the server was away.
    const stopListening = scene.client.on("state", (state) => {
      if (state === "connected") void this.#reread();
    });
    this.signal.addEventListener("abort", stopListening);
    this.subscription.on("close", this.#end);
    this.view = this.addView();
  }

  /** It aborts when the scene is closed. */
  get signal(): AbortSignal {
    return this.#closing.signal;
  }

  get readOnly(): boolean {
    return this.scene.client.session?.role === "viewer";
  }

  /** Whether `steps` has yet to catch up with what this user has done. */
  get stepsAreStale(): boolean {
    return this.#stepChanges.made !== this.#stepChanges.read;
  }

  /** Another view of the scene, for the caller to put in the page. */
  addView(): DioramaView {
    const view = new DioramaView();
    view.settings = this.#shown;
    view.source = this.scene;
    view.on("close", this.#end);
    view.on("frame", (frame) => {
      if (view !== this.view) return;
      this.#followMotion(frame);
      // Moving the camera ends the following.
      if (this.#followed !== view.following) this.changed();
      this.#followed = view.following;
    });
    view.on("problem", (error) => {
      this.notices.fail("The view has a problem", error);
    });
    this.views.add(view);
    return view;
  }

  removeView(view: DioramaView): void {
    view.source = undefined;
    this.views.delete(view);
  }

  /** Changes these settings in every view, and leaves the others, which other features may have set. */
  show(changes: ShowSettings): void {
    this.#shown = { ...this.#shown, ...changes };
    for (const view of this.views) view.update(changes);
  }

  /** A camera that frames the scene by itself would otherwise shift with each edit. A chosen camera node should. */
  holdCameras(): void {
    for (const view of this.views) if (!view.cameraNode) void view.holdCamera();
  }

  /** Every change that the page makes. It ends once the selection shows the result. */
  async edit(ops: Op[], options?: EditOptions): Promise<Result<"scene.edit">> {
    this.holdCameras();
    this.#stepsHaveChanged();
    const label = options?.label && shortened(options.label, LONGEST_LABEL);
    const result = await this.scene.edit(ops, { ...options, label });
    // The reply may be ahead of the subscription.
    this.selection.forget(ops);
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

  /** Runs `task` once those given before it, for the same queue, have ended. */
  inTurn(task: () => Promise<void>, queue = "imports"): Promise<void> {
    const turn = (this.#lastTurns.get(queue) ?? Promise.resolve()).then(task);
    this.#lastTurns.set(queue, turn.catch(() => undefined));
    return turn;
  }

  close(): void {
    this.#closing.abort();
    this.subscription.close();
    for (const view of this.views) view.source = undefined;
  }

  #stepsHaveChanged(): void {
    this.#stepChanges.made++;
    // It would now skip another step than the one that it names.
    if (this.conflictNotice !== undefined) this.notices.dismiss(this.conflictNotice);
    this.conflictNotice = undefined;
  }

  async #readSteps(): Promise<void> {
    const { made, read } = this.#stepChanges;
    if (made === read) return;
    const steps = await this.scene.history({ limit: MOST_STEPS }).catch(() => undefined);
    if (steps) [this.steps, this.#stepChanges.read] = [steps, made];
  }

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
    if (this.subscription.closed) return;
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
