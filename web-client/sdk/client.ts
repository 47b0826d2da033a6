// A session with one server, which outlives the sockets that carry it.
import { serverFolder } from "./address.js";
import { Connection, type Reply, type Socket } from "./connection.js";
import { download } from "./download.js";
import { Emitter } from "./emitter.js";
import { DioramaError, isError } from "./error.js";
import { type Bytes, encodeRequest } from "./message.js";
import { Outbox, type Watch } from "./outbox.js";
import type { Asset, Methods, Notifications } from "./protocol.generated.js";
import { Scene } from "./scene.js";
import { Tokens } from "./tokens.js";
import type { Params, Result } from "./types.js";
import { Watchdog } from "./watchdog.js";

/**
 * - `connecting`: the first attempt, or the first with a new token.
 * - `reconnecting`: the server is out of reach, and the client keeps trying.
 * - `forbidden`: the server wants a token, or another one; see `authenticate`.
 * - `closed`: for good.
 */
export type ConnectionState = "connecting" | "connected" | "reconnecting" | "forbidden" | "closed";

export interface ClientOptions {
  /** The address of the server's page, such as `http://127.0.0.1:7480/`, with any proxy prefix. */
  url: string;
  token?: string;
  /** What to call this client's user. */
  name?: string;
  /** The `resume` of another session, to be the same actor. */
  resume?: string;
  /** In the state `forbidden`, edits wait for `authenticate` rather than fail. */
  awaitToken?: boolean;
  /** By default the global one, or in the npm package under Node, that of `ws`. */
  WebSocket?: new (url: string) => Socket;
}

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 3000;

const closedError = () => new DioramaError("the client was closed", { kind: "disconnected" });

export class Client extends Emitter<{ state: ConnectionState; unsaved: number }> {
  /** What the server sends unasked. Views and subscriptions pick out their own. */
  readonly notifications = new Emitter<{
    [Name in keyof Notifications]: { params: Notifications[Name]; attachment: Bytes };
  }>();

  readonly tokens = new Tokens(this);

  /** The server's address, ending in a slash. */
  readonly url: string;

  readonly #options: ClientOptions;
  readonly #scenes = new Map<string, Scene>();
  readonly #asides = new Set<Client>();
  readonly #watchdog = new Watchdog();
  readonly #outbox = new Outbox(() => {
    this.emit("unsaved", this.unsaved);
  });
  #state: ConnectionState = "connecting";
  #problem: Error | undefined;
  #connection: Connection | undefined;
  #greeting: { session: Result<"session.hello">; info: Result<"server.info"> } | undefined;
  #retry: ReturnType<typeof setTimeout> | undefined;
  #retryMs = FIRST_RETRY_MS;
  #clockLeadMs = performance.timeOrigin;

  /** Starts to connect, and keeps trying. `connect` gives up if the first attempt fails. */
  constructor(options: ClientOptions) {
    super();
    this.url = serverFolder(options.url);
    this.#options = { ...options };
    this.notifications.on("scene.changed", ({ params }) => {
      if (params.kind !== "live") this.#outbox.landmarks.set(params.scene, params);
    });
    this.notifications.on("scene.reset", ({ params }) => {
      this.#outbox.landmarks.set(params.scene, undefined);
    });
    this.notifications.on("import.progress", ({ params }) => {
      this.#outbox.report(params);
    });
    this.#dial();
  }

  get state(): ConnectionState {
    return this.#state;
  }

  /** Why the state is `reconnecting` or `forbidden`. */
  get problem(): Error | undefined {
    return this.#problem;
  }

  /** The actor and role, as of the last time it connected. */
  get session(): Result<"session.hello"> | undefined {
    return this.#greeting?.session;
  }

  /** The renderer, formats and limits, as of the last time it connected. */
  get info(): Result<"server.info"> | undefined {
    return this.#greeting?.info;
  }

  /** The server's clock now, in Unix seconds, by which sounds and animations are stamped. */
  get serverTime(): number {
    return (performance.now() + this.#clockLeadMs) / 1000;
  }

  /** How many edits and uploads the server has yet to answer, those of `aside` included, but not live ones. */
  get unsaved(): number {
    return [...this.#asides].reduce((sum, aside) => sum + aside.unsaved, this.#outbox.unsaved);
  }

  /** Ends once every edit made so far has succeeded or failed. */
  async settled(): Promise<void> {
    await Promise.all([this.#outbox.drained(), ...[...this.#asides].map((aside) => aside.settled())]);
  }

  /** Ends once the state is `connected`, and fails if the client has stopped trying. */
  async ready(): Promise<void> {
    while (this.#state !== "connected") {
      this.#checkNotStopped();
      await this.next("state");
    }
  }

  /** A handle on a scene, which need not exist yet. */
  scene(name: string): Scene {
    const scene = this.#scenes.get(name) ?? new Scene(this, name);
    this.#scenes.set(name, scene);
    return scene;
  }

  /**
   * Calls any method. Edits and uploads wait out a lost connection, and take effect once. Any other
   * call fails as `disconnected`.
   */
  async call<Name extends keyof Methods>(
    method: Name,
    params: Params<Name>,
    attachment?: Uint8Array,
    watch?: Watch,
  ): Promise<Result<Name>> {
    return (await this.request(method, params, attachment, watch)).result;
  }

  /** Like `call`, but also gives the reply's attachment. */
  async request<Name extends keyof Methods>(
    method: Name,
    params: Params<Name>,
    attachment?: Uint8Array,
    watch?: Watch,
  ): Promise<Reply<Result<Name>>> {
    if (Outbox.takes(method)) {
      this.#checkNotStopped();
      return (await this.#outbox.add(method, params, attachment, watch)) as Reply<Result<Name>>;
    }
    if (this.#state !== "connected" || !this.#connection) {
      throw new DioramaError("not connected to the server", { kind: "disconnected" });
    }
    const reply = await this.#connection.send(encodeRequest(method, params, attachment));
    this.#outbox.landmarks.learn(method, params, reply.result);
    return reply as Reply<Result<Name>>;
  }

  /** An asset's bytes. They come over HTTP, so they hold up no view. */
  download(asset: Asset, { signal }: { signal?: AbortSignal } = {}): Promise<Bytes> {
    return download(this.url, asset, this.#options.token, signal);
  }

  /** Sends a request that gets no reply, if connected. */
  notify<Name extends keyof Methods>(method: Name, params: Params<Name>): void {
    if (this.#state === "connected") this.#connection?.notify(method, params);
  }

  /**
   * Runs `task` on a second connection, as the same actor. A connection's calls take effect in
   * order, so on this one a long upload or import would hold up views and picks. The task starts once
   * the edits made before it have settled.
   */
  async aside<Value>(task: (client: Client) => Promise<Value>): Promise<Value> {
    await this.#outbox.drained();
    await this.ready();
    const client = new Client(this.#options);
    this.#asides.add(client);
    client.on("unsaved", () => {
      this.emit("unsaved", this.unsaved);
    });
    try {
      await client.ready();
      return await task(client);
    } finally {
      client.close();
      this.#asides.delete(client);
    }
  }

  /** Changes what history calls this client's user, and what its presence starts with. */
  async rename(name: string): Promise<void> {
    const { token, resume } = this.#options;
    await this.call("session.hello", { token, name, resume }).catch((error: unknown) => {
      if (!isError(error, "disconnected")) throw error;
    });
    this.#options.name = name;
  }

  /** Connects afresh with another token, as the same actor. */
  authenticate(token: string): void {
    if (this.#state === "closed") return;
    this.#options.token = token;
    this.#hangUp();
    this.#dial();
    this.#enter("connecting");
    for (const aside of this.#asides) aside.authenticate(token);
  }

  /** Edits that have no answer yet fail as `disconnected`; `settled` waits for them. */
  close(): void {
    this.#outbox.flush({ all: true });
    this.#hangUp();
    this.#enter("closed");
    this.#outbox.refuse(closedError());
    for (const aside of this.#asides) aside.close();
  }

  #checkNotStopped(): void {
    if (this.#state === "closed") throw closedError();
    if (this.#state === "forbidden" && this.#problem && !this.#options.awaitToken) throw this.#problem;
  }

  #dial(): void {
    const { WebSocket = globalThis.WebSocket } = this.#options;
    const connection = new Connection(new WebSocket(`${this.url.replace("http", "ws")}ws`), this.#watchdog);
    this.#connection = connection;
    connection.on("open", () => void this.#greet(connection));
    connection.on("close", (error) => {
      this.#fail(connection, error);
    });
    connection.on("notification", ({ method, ...event }) => {
      this.notifications.emit(method as keyof Notifications, event as never);
    });
  }

  async #greet(connection: Connection): Promise<void> {
    const { token, name, resume } = this.#options;
    const askedAt = performance.now();
    try {
      const [session, info] = await Promise.all([
        connection.call("session.hello", { token, name, resume }),
        connection.call("server.info", {}),
      ]);
      this.#clockLeadMs = 1000 * info.time - (askedAt + performance.now()) / 2;
      connection.limits = info.limits;
      await this.#outbox.vet(connection);
      if (connection !== this.#connection) return;
      this.#greeting = { session, info };
      this.#options.resume = session.resume;
      // Before anyone is told, so that what waited goes ahead of what they send.
      this.#outbox.attach(connection, session.actor);
    } catch (error) {
      // It would be refused on every attempt.
      if (isError(error, "invalid") && error.field === "resume") this.#options.resume = undefined;
      this.#fail(connection, error as Error);
      return;
    }
    this.#retryMs = FIRST_RETRY_MS;
    this.#enter("connected");
  }

  #fail(connection: Connection, error: Error): void {
    if (connection !== this.#connection) return;
    this.#hangUp();
    if (isError(error, "forbidden")) {
      if (!this.#options.awaitToken) this.#outbox.refuse(error);
      this.#enter("forbidden", error);
      return;
    }
    // At random, so that the clients of a server that restarts do not all come at once.
    const delay = this.#retryMs * (1 - Math.random() / 2);
    this.#retry = setTimeout(() => {
      this.#dial();
    }, delay);
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    this.#enter("reconnecting", error);
  }

  #hangUp(): void {
    clearTimeout(this.#retry);
    const connection = this.#connection;
    this.#connection = undefined;
    this.#outbox.detach();
    connection?.close("the client closed the connection");
  }

  #enter(state: ConnectionState, problem?: Error): void {
    this.#problem = problem;
    if (state === this.#state) return;
    this.#state = state;
    this.emit("state", state);
  }
}

/** A connected client, or the reason why the first attempt failed. */
export async function connect(options: ClientOptions): Promise<Client> {
  const client = new Client(options);
  await client.next("state");
  const { problem } = client;
  if (!problem) return client;
  client.close();
  throw problem;
}
