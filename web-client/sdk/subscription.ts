import { Emitter } from "./emitter.js";
import type { Feed, FeedEvents, Member } from "./feed.js";
import type { Presence } from "./presence.js";
import type { FieldChoice } from "./protocol.generated.js";
import type { Ending } from "./standing-request.js";

/**
 * Follows a scene's revisions, presence and events, and catches up after a lost connection. It closes
 * with `not_found` if the scene is missing or deleted.
 */
export class Subscription extends Emitter<FeedEvents & Ending> {
  readonly #member: Member;
  readonly #stops: (() => void)[];
  /** Where it was last told to read afresh. What the feed has from before is not for it. */
  #start: FeedEvents["reset"] | undefined;
  #closed = false;

  constructor(
    private readonly feed: Feed,
    fields: FieldChoice,
  ) {
    super();
    this.#member = {
      fields,
      granted: (version) => {
        if (!this.#start) this.#reset({ ...version, reason: "subscribed" });
      },
    };
    this.#stops = [
      feed.on("reset", (reset) => {
        if (this.#start && (reset.epoch !== this.#start.epoch || reset.rev !== this.#start.rev)) this.#reset(reset);
      }),
      feed.on("change", (change) => {
        if (this.#start && change.rev > this.#start.rev) this.emit("change", change);
      }),
      feed.on("presence", (presence) => {
        this.emit("presence", presence);
      }),
      feed.on("event", (event) => {
        this.emit("event", event);
      }),
      feed.on("close", (reason) => {
        this.#end(reason);
      }),
    ];
    feed.join(this.#member);
  }

  /** Who else is in the scene, by actor. It is kept up to date, and is empty while there is no connection. */
  get others(): ReadonlyMap<string, Presence> {
    return this.feed.others;
  }

  get closed(): boolean {
    return this.#closed;
  }

  close(): void {
    this.#end(undefined);
  }

  #reset(reset: FeedEvents["reset"]): void {
    this.#start = reset;
    this.emit("reset", reset);
  }

  #end(reason: Error | undefined): void {
    if (this.#closed) return;
    this.#closed = true;
    for (const stop of this.#stops) stop();
    this.feed.leave(this.#member);
    this.emit("close", reason);
  }
}
