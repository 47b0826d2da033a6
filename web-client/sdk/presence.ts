// What this actor shows of itself in one scene.
import { Deferred } from "./deferred.js";
import { wasCut } from "./error.js";
import type { CameraChoice, Color, NodeRefs } from "./protocol.generated.js";
import type { Scene } from "./scene.js";
import { StandingRequest } from "./standing-request.js";

interface Checked {
  name: string;
  color: Color;
  camera: CameraChoice;
  selection: NodeRefs;
}

/** Members that the server does not check are the application's. */
export type Presence = Partial<Checked> & Record<string, unknown>;
export type PresenceChanges = { [Name in keyof Checked]?: Checked[Name] | null } & Record<string, unknown>;

interface Unsent {
  changes: PresenceChanges;
  sent: Deferred<undefined>;
}

export class OwnPresence extends StandingRequest<unknown> {
  /** What the server has accepted, to be set again on a new connection. */
  #state: PresenceChanges = {};
  /** Changes made while one is on its way, or while there is no connection, merge here. */
  #unsent: Unsent | undefined;
  #sending = false;

  constructor(private readonly scene: Scene) {
    super(scene.client);
    this.on("close", (reason) => {
      if (reason) this.#unsent?.sent.reject(reason);
      else this.#unsent?.sent.resolve(undefined);
      this.#unsent = undefined;
    });
  }

  /** Ends once the server has the changes, or they have ceased to matter. */
  change(changes: PresenceChanges): Promise<void> {
    const unsent = (this.#unsent ??= { changes: {}, sent: new Deferred() });
    Object.assign(unsent.changes, structuredClone(changes));
    void this.#sendChanges();
    return unsent.sent.promise;
  }

  protected async open(): Promise<void> {
    await Promise.all([Object.keys(this.#state).length > 0 && this.#set(this.#state), this.#sendChanges()]);
  }

  protected release(): void {
    // The server ends presence with the subscription or the connection.
  }

  #set(changes: PresenceChanges): Promise<unknown> {
    return this.client.call("presence.set", { ...changes, scene: this.scene.name });
  }

  async #sendChanges(): Promise<void> {
    const unsent = this.#unsent;
    if (!unsent || this.#sending || this.client.state !== "connected") return;
    this.#unsent = undefined;
    this.#sending = true;
    try {
      await this.#set(unsent.changes);
      this.#state = { ...this.#state, ...unsent.changes };
      unsent.sent.resolve(undefined);
    } catch (error) {
      if (wasCut(error)) this.#putBack(unsent);
      else unsent.sent.reject(error);
    }
    this.#sending = false;
    void this.#sendChanges();
  }

  #putBack({ changes, sent }: Unsent): void {
    if (this.closed) {
      sent.resolve(undefined);
      return;
    }
    this.#unsent?.sent.resolve(sent.promise);
    this.#unsent = { changes: { ...changes, ...this.#unsent?.changes }, sent };
  }
}
