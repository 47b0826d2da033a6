import { DioramaError } from "./error.js";
import type { Notifications } from "./protocol.generated.js";
import type { Scene } from "./scene.js";
import { StandingRequest } from "./standing-request.js";

type Reset = Omit<Notifications["scene.reset"], "scene" | "reason"> & { reason: string };

/** Follows a scene's revisions. It closes with `not_found` if the scene is missing or deleted. */
export class Subscription extends StandingRequest<{
  /** Read the scene afresh: `change` goes on from this revision. The first reason is `subscribed`. */
  reset: Reset;
  change: Notifications["scene.changed"];
}> {
  #start = Infinity;

  /** `peers` are the scene's open subscriptions, which share the one that the server holds. */
  constructor(
    private readonly scene: Scene,
    private readonly peers: Set<Subscription>,
  ) {
    super(scene.client);
    peers.add(this);
    this.untilClosed(() => peers.delete(this));
    this.receive("scene.changed", (change) => {
      if (change.scene === scene.name && change.rev > this.#start) this.emit("change", change);
    });
    this.receive("scene.reset", (reset) => {
      if (reset.scene !== scene.name) return;
      if (reset.reason !== "deleted") this.#reset(reset);
      else this.end(new DioramaError("the scene was deleted", { kind: "not_found" }));
    });
  }

  protected async open(): Promise<void> {
    const start = await this.client.call("scene.subscribe", { scene: this.scene.name });
    if (!this.closed) this.#reset({ ...start, reason: "subscribed" });
  }

  protected release(): void {
    if (this.peers.size === 0) this.client.notify("scene.unsubscribe", { scene: this.scene.name });
  }

  #reset(reset: Reset): void {
    this.#start = reset.rev;
    this.emit("reset", reset);
  }
}
