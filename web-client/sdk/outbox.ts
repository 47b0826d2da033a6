// Edits and uploads that the server has not answered. They go out in order, and again on each new
// connection, where their keys keep them from being applied twice.
import type { Connection, Reply } from "./connection.js";
import { Deferred } from "./deferred.js";
import { DioramaError, isError } from "./error.js";
import { Landmarks } from "./landmarks.js";
import { LatestValues } from "./latest-values.js";
import { encodeRequest, type Request } from "./message.js";
import type { Notifications } from "./protocol.generated.js";
import { randomKey } from "./random-key.js";
import type { Params } from "./types.js";

const KEYED = ["scene.edit", "scene.undo", "scene.redo", "scene.import", "scene.simplify"];

/** What may gather while there is no connection. */
const MOST_WAITING = { count: 10_000, bytes: 256 << 20 };
/** Live edits that may be unanswered. More would only queue up in a slow link, and grow old there. */
const MOST_LIVE = { count: 64, bytes: 64 << 10 };

/** Follows an upload or an import. */
export interface Watch {
  /** The call then fails as `cancelled`, unless it is an import that has already made its revision. */
  signal?: AbortSignal;
  /** For an import with `progress: true`. */
  onProgress?: (progress: Notifications["import.progress"]) => void;
}

const cancelledError = () => new DioramaError("the import was cancelled", { kind: "cancelled" });

interface Entry extends Watch {
  request: Request;
  reply: Deferred<Reply>;
  scene: string | undefined;
  live: boolean;
  /** A caller's key may bring back the reply to someone else's request. */
  ownKey: boolean;
  firstSent?: number;
  /** It was on its way when a message ended the connection, so it now goes alone. */
  suspect?: boolean;
}

/** Entries in order, with their size. */
class Entries extends Set<Entry> {
  bytes = 0;

  override add(entry: Entry): this {
    this.bytes += entry.request.data.length;
    return super.add(entry);
  }

  override delete(entry: Entry): boolean {
    if (this.has(entry)) this.bytes -= entry.request.data.length;
    return super.delete(entry);
  }

  reach(most: { count: number; bytes: number }): boolean {
    return this.size >= most.count || this.bytes >= most.bytes;
  }
}

export class Outbox {
  readonly landmarks = new Landmarks();

  readonly #all = new Entries();
  /** The last of `#all`, which the present connection has not been given. */
  #unsent = new Set<Entry>();
  #liveSent = new Entries();
  #suspectSent: Entry | undefined;
  readonly #latest = new LatestValues<Entry>();
  #unsaved = 0;
  #link: { connection: Connection; actor: string } | undefined;

  constructor(private readonly unsavedChanged: () => void) {}

  /** Whether the method is safe to send twice, and worth it. */
  static takes(method: string): boolean {
    return method === "asset.put" || KEYED.includes(method);
  }

  /** Live edits are not counted, since a stream always has some on the way. */
  get unsaved(): number {
    return this.#unsaved;
  }

  /** Ends once all that is here now has been answered or given up. */
  async drained(): Promise<void> {
    await Promise.allSettled([...this.#all].map(({ reply }) => reply.promise));
  }

  add(method: string, params: object, attachment?: Uint8Array, watch: Watch = {}): Promise<Reply> {
    if (watch.signal?.aborted) throw cancelledError();
    const { scene, key, live = false, if_rev } = params as Partial<Params<"scene.edit">>;
    const keyed = KEYED.includes(method) ? { ...params, key: key ?? randomKey() } : params;
    const request = encodeRequest(method, keyed, attachment);
    const entry: Entry = { ...watch, request, reply: new Deferred(), scene, live, ownKey: key === undefined };
    if (!this.#link && this.#all.reach(MOST_WAITING)) {
      throw new DioramaError("too many edits are waiting for the server; try again once it is back", { kind: "limit" });
    }
    // An ordinary edit may build on the values before it, as a copy does.
    if (!live) this.#latest.clear();
    const outdated = live && if_rev === undefined ? this.#latest.add(entry, params as Params<"scene.edit">) : [];
    for (const old of outdated) {
      if (this.#unsent.has(old)) this.#take(old)?.resolve({ result: null, attachment: new Uint8Array() });
    }
    this.#all.add(entry);
    this.#unsent.add(entry);
    this.flush({ all: !live });
    if (!live) this.#count(1);
    if (!watch.signal) return entry.reply.promise;
    const cancel = () => {
      this.#cancel(entry);
    };
    watch.signal.addEventListener("abort", cancel);
    return entry.reply.promise.finally(() => watch.signal?.removeEventListener("abort", cancel));
  }

  report(progress: Notifications["import.progress"]): void {
    [...this.#all].find(({ request }) => request.id === progress.request)?.onProgress?.(progress);
  }

  /** Refuses what must not be sent on this new connection. Call it before `attach`. */
  async vet(connection: Connection): Promise<void> {
    const checked = new Set<string>();
    // The loop also meets entries that are added while it waits.
    for (const { scene } of this.#all) {
      if (scene === undefined || checked.has(scene)) continue;
      checked.add(scene);
      if (!(await this.landmarks.wasReplaced(connection, scene))) continue;
      const why = `the scene ${scene} was deleted and made again while this edit waited`;
      this.refuse(new DioramaError(why, { kind: "conflict" }), (entry) => entry.scene === scene);
    }
    const forgotten = Date.now() - 1000 * (connection.limits.key_seconds ?? Infinity);
    const why = "the server no longer knows whether it applied this edit; read the scene to see";
    this.refuse(
      new DioramaError(why, { kind: "disconnected" }),
      ({ scene, firstSent = Infinity }) => scene !== undefined && firstSent < forgotten,
    );
  }

  attach(connection: Connection, actor: string): void {
    this.#link = { connection, actor };
    this.flush({ all: true });
  }

  detach(): void {
    if (this.#link?.connection.choked) {
      const why = "the server, or a proxy, ends the connection over this request; it is too large or too deeply nested";
      this.refuse(new DioramaError(why, { kind: "limit" }), (entry) => entry === this.#suspectSent);
      for (const entry of this.#all) entry.suspect ||= !this.#unsent.has(entry);
    }
    this.#link = this.#suspectSent = undefined;
    this.#unsent = new Set(this.#all);
    this.#liveSent = new Entries();
  }

  refuse(error: Error, which: (entry: Entry) => boolean = () => true): void {
    for (const entry of [...this.#all].filter(which)) this.#take(entry)?.reject(error);
  }

  /** Without `all`, live edits wait for room. */
  flush({ all }: { all: boolean }): void {
    for (const entry of this.#unsent) {
      if (!this.#link || this.#suspectSent) return;
      if (entry.live && !all && this.#liveSent.reach(MOST_LIVE)) return;
      void this.#send(entry, this.#link.connection, this.#link.actor);
    }
    this.#latest.clear();
  }

  async #send(entry: Entry, connection: Connection, actor: string): Promise<void> {
    this.#unsent.delete(entry);
    entry.firstSent ??= Date.now();
    if (entry.live) this.#liveSent.add(entry);
    if (entry.suspect) this.#suspectSent = entry;
    try {
      const sent = connection.send(entry.request);
      if (entry.signal?.aborted) this.#cancel(entry);
      const reply = await sent;
      if (entry.scene !== undefined && entry.ownKey && !entry.live) {
        this.landmarks.set(entry.scene, { rev: (reply.result as { rev: number }).rev, actor });
      }
      this.#take(entry)?.resolve(reply);
    } catch (error) {
      if (isError(error, "disconnected")) return;
      this.#take(entry)?.reject(error);
    }
    this.flush({ all: false });
  }

  /** Only the server knows whether an import that has been sent is too far on, so its reply decides. */
  #cancel(entry: Entry): void {
    const { id, method } = entry.request;
    if (entry.firstSent === undefined || method === "asset.put") this.#take(entry)?.reject(cancelledError());
    else this.#link?.connection.notify("import.cancel", { request: id });
  }

  /** Removes the entry, and gives its reply to settle unless that has been done. */
  #take(entry: Entry): Deferred<Reply> | undefined {
    if (!this.#all.delete(entry)) return undefined;
    this.#unsent.delete(entry);
    this.#liveSent.delete(entry);
    if (entry === this.#suspectSent) this.#suspectSent = undefined;
    if (!entry.live) this.#count(-1);
    return entry.reply;
  }

  #count(change: number): void {
    this.#unsaved += change;
    this.unsavedChanged();
  }
}
