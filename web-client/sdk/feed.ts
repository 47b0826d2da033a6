// The one subscription that the server holds for a connection and a scene. Subscriptions share it.
import { DioramaError } from "./error.js";
import type { Presence } from "./presence.js";
import type { FieldChoice, Notifications, SceneVersion } from "./protocol.generated.js";
import type { Scene } from "./scene.js";
import { StandingRequest } from "./standing-request.js";

export interface FeedEvents {
  /** Read the scene afresh: `change` goes on from this revision. The first reason is `subscribed`. */
  reset: SceneVersion & { reason: Notifications["scene.reset"]["reason"] | "subscribed" };
  change: Notifications["scene.changed"];
  /** Another actor has come, changed its presence, or with a `state` of `null` left. */
  presence: { actor: string; state: Presence | null };
  /** What an actor gave to `Scene.emit`. */
  event: Notifications["scene.event"];
}

export interface Member {
  fields: FieldChoice;
  /** Called whenever the server has granted these fields, with the revision after which they come. */
  granted(version: SceneVersion): void;
}

function allFields(members: Member[]): FieldChoice | undefined {
  if (members.some(({ fields }) => fields === true)) return undefined;
  const names = new Set(members.flatMap(({ fields }) => (Array.isArray(fields) ? fields : [])));
  return names.size > 0 && [...names];
}

export class Feed extends StandingRequest<FeedEvents> {
  readonly others = new Map<string, Presence>();
  readonly #members = new Set<Member>();
  /** The last revision that was passed on. */
  #at: SceneVersion | undefined;

  constructor(private readonly scene: Scene) {
    super(scene.client);
    this.receive("scene.changed", (change) => {
      // Subscribing again repeats the revisions that were on their way.
      if (change.scene !== scene.name || !this.#at || change.rev <= this.#at.rev) return;
      this.#at = { ...this.#at, rev: change.rev };
      this.emit("change", change);
    });
    this.receive("scene.reset", ({ scene: name, ...reset }) => {
      if (name === scene.name) this.#reset(reset);
    });
    this.receive("presence.changed", ({ scene: name, actor, state }) => {
      if (name === scene.name && actor !== this.client.session?.actor) this.#meet(actor, state);
    });
    this.receive("scene.event", (event) => {
      if (event.scene === scene.name) this.emit("event", event);
    });
  }

  join(member: Member): void {
    if (this.#members.size > 0) this.askSoon();
    this.#members.add(member);
  }

  leave(member: Member): void {
    this.#members.delete(member);
    if (this.#members.size === 0) this.close();
  }

  protected async open(): Promise<void> {
    const members = [...this.#members];
    const params = { scene: this.scene.name, since: this.#at?.rev, epoch: this.#at?.epoch, fields: allFields(members) };
    const { rev, epoch } = await this.client.call("scene.subscribe", params);
    this.#at ??= { rev, epoch };
    for (const member of members) if (this.#members.has(member)) member.granted({ rev, epoch });
  }

  protected release(): void {
    this.client.notify("scene.unsubscribe", { scene: this.scene.name });
    this.#forgetOthers();
  }

  #reset(reset: FeedEvents["reset"]): void {
    if (reset.reason === "deleted") {
      this.end(new DioramaError("the scene was deleted", { kind: "not_found" }));
    } else if (reset.reason === "forbidden") {
      this.end(new DioramaError("the token leaves this scene out", { kind: "forbidden" }));
    } else if (reset.rev !== this.#at?.rev || reset.reason !== "history") {
      // Else it answers a second request, for revisions that have come meanwhile.
      if (reset.reason === "slow") this.#forgetOthers();
      this.#at = { rev: reset.rev, epoch: reset.epoch };
      this.emit("reset", reset);
    }
  }

  #meet(actor: string, state: Presence | null): void {
    if (state) this.others.set(actor, state);
    else if (!this.others.delete(actor)) return;
    this.emit("presence", { actor, state });
  }

  /** The server will say who is here, but not who has left meanwhile. */
  #forgetOthers(): void {
    for (const actor of this.others.keys()) this.#meet(actor, null);
  }
}
