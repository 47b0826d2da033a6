// Keeps one view's camera, and sends changes of settings no faster than they can be shown.
import { type Frame, type NodeRef, type View, type ViewChanges, type Viewpoint, viewpointOf } from "../sdk/index.js";
import { lineOfSight } from "./viewpoint.js";

type Move = (from: Viewpoint) => Viewpoint;

const stay: Move = (viewpoint) => viewpoint;

/** Enough to keep a link with a long round trip busy; more would only queue up behind a stall. */
const MOST_UNANSWERED = 8;

export class Steering {
  /** The user's own camera. Until there is one the server chooses, and its frames say what. */
  #own: Viewpoint | undefined;
  #shown: Frame | undefined;
  /** Present while the server is choosing a camera: the moves that will start from its choice. */
  #deferred: Move[] | undefined = [];
  #unsent: ViewChanges | undefined;
  #unanswered = 0;
  #scheduled = false;
  #lastTag = 0;
  #leader: string | undefined;

  constructor(
    private readonly view: View,
    private readonly onError: (error: Error) => void,
  ) {}

  get shown(): Frame | undefined {
    return this.#shown;
  }

  /** The actor whose camera this view takes, until it is given one of its own. */
  get leader(): string | undefined {
    return this.#leader;
  }

  /** Whether the frame on screen shows every change asked for. */
  get caughtUp(): boolean {
    return !this.#unsent && this.#unanswered === 0 && (this.#shown?.tag ?? -1) >= this.#lastTag;
  }

  get #viewpoint(): Viewpoint | undefined {
    return this.#own ?? (this.#shown && viewpointOf(this.#shown.camera));
  }

  show(frame: Frame): void {
    this.#shown = frame;
    this.#resume();
  }

  move(move: Move): void {
    const from = this.#viewpoint;
    if (this.#deferred || !from) {
      this.#deferred?.push(move);
    } else {
      this.#own = move(from);
      this.change({ camera: this.#own });
    }
  }

  /** Does not wait for an animation frame, so that an edit can follow without a jump of the picture. */
  async hold(): Promise<void> {
    if (this.#own ?? this.#leader) return;
    this.move(stay);
    await this.#send();
  }

  follow(actor: string | undefined): void {
    if (actor === this.#leader) return;
    this.#leader = actor;
    this.#own = undefined;
    if (this.#deferred) this.#deferred = [];
    delete this.#unsent?.camera;
    this.change({ follow: actor ?? null });
  }

  reset(): void {
    this.#letServerChoose(null);
  }

  fit(nodes: NodeRef[]): void {
    const from = this.#viewpoint;
    const fov = from?.projection === "perspective" ? from.fov : undefined;
    const direction = from && lineOfSight(from);
    this.#letServerChoose({ fit: nodes, direction, projection: from?.projection, fov });
    // Or the camera would go on following the nodes.
    this.move(stay);
  }

  /** Later changes to a setting replace those not yet sent. */
  change(changes: ViewChanges): void {
    this.#unsent = { ...this.#unsent, ...changes };
    if (changes.camera !== undefined) {
      this.#leader = undefined;
      delete this.#unsent.follow;
    }
    this.#schedule();
  }

  /** Sends changes by themselves, so that if they are refused, no camera or size is lost with them. */
  async changeApart(changes: ViewChanges): Promise<void> {
    this.#unanswered++;
    try {
      const tag = await this.view.update(changes);
      this.#lastTag = Math.max(tag, this.#lastTag);
    } finally {
      this.#unanswered--;
      this.#resume();
      this.#schedule();
    }
  }

  #letServerChoose(camera: ViewChanges["camera"]): void {
    this.#own = undefined;
    this.#deferred = [];
    this.change({ camera });
  }

  #resume(): void {
    const moves = this.#deferred;
    if (!moves || !this.caughtUp) return;
    this.#deferred = undefined;
    for (const move of moves) this.move(move);
  }

  #schedule(): void {
    if (this.#scheduled || !this.#unsent || this.#unanswered >= MOST_UNANSWERED) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      void this.#send();
    });
  }

  async #send(): Promise<void> {
    const changes = this.#unsent;
    if (!changes || this.view.closed) return;
    this.#unsent = undefined;
    await this.changeApart(changes).catch(this.onError);
  }
}
