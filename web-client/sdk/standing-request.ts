import type { Client } from "./client.js";
import { Emitter } from "./emitter.js";
import { isError } from "./error.js";
import type { Bytes } from "./message.js";
import type { Notifications } from "./protocol.generated.js";

export interface Ending {
  /** It has ended for good: with the reason, unless its owner closed it. */
  close: Error | undefined;
}

/** Something that the server holds for one connection, and so is asked for again on each new one. */
export abstract class StandingRequest<Events> extends Emitter<Events & Ending> {
  readonly #cleanUps: (() => void)[] = [];
  readonly #backlog: (() => void)[] = [];
  #openings = 0;
  #closed = false;

  constructor(protected readonly client: Client) {
    super();
    this.untilClosed(
      client.on("state", () => {
        this.#follow();
      }),
    );
    this.askSoon();
  }

  get closed(): boolean {
    return this.#closed;
  }

  close(): void {
    this.end(undefined);
  }

  /** Asks the server for it. */
  protected abstract open(): Promise<void>;

  /** Gives back what the server holds, if anything. */
  protected abstract release(): void;

  /** Not at once, so that subclasses are whole and the caller has added its listeners. */
  protected askSoon(): void {
    const { state } = this.client;
    queueMicrotask(() => {
      if (this.client.state === state && !this.#closed) this.#follow();
    });
  }

  protected untilClosed(cleanUp: () => void): void {
    this.#cleanUps.push(cleanUp);
  }

  /** Handles a notification. One that comes on the heels of `open`'s reply has to wait for it. */
  protected receive<Name extends keyof Notifications>(
    name: Name,
    handle: (params: Notifications[Name], attachment: Bytes) => void,
  ): void {
    this.untilClosed(
      this.client.notifications.on(name, ({ params, attachment }) => {
        const deliver = () => {
          if (!this.#closed) handle(params, attachment);
        };
        if (this.#openings > 0) this.#backlog.push(deliver);
        else deliver();
      }),
    );
  }

  protected end(reason: Error | undefined): void {
    if (this.#closed) return;
    this.#closed = true;
    for (const cleanUp of this.#cleanUps) cleanUp();
    this.release();
    (this as Emitter<Ending>).emit("close", reason);
  }

  #follow(): void {
    if (this.client.state === "closed") {
      this.close();
    } else if (this.client.state !== "connected") {
      this.release();
    } else {
      void this.#open();
    }
  }

  async #open(): Promise<void> {
    this.#openings++;
    try {
      await this.open();
    } catch (error) {
      if (!isError(error, "disconnected")) this.end(error as Error);
    }
    if (--this.#openings > 0) return;
    for (const deliver of this.#backlog.splice(0)) deliver();
  }
}
