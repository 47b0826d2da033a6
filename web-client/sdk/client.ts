// A session with one server, which outlives the sockets that carry it.
import { Connection, type Reply, type Socket } from "./connection.js";
import { Emitter } from "./emitter.js";
import { DioramaError, isError } from "./error.js";
import type { Bytes } from "./message.js";
import type { Methods, Notifications } from "./protocol.generated.js";
import { Scene } from "./scene.js";
import type { Params, Result } from "./types.js";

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
  /** By default the global one. Before Node 22, pass the `ws` package's. */
  WebSocket?: new (url: string) => Socket;
}

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 3000;

function socketUrl(pageUrl: string): string {
  const url = new URL(pageUrl);
  const folder = url.pathname.replace(/\/(ws|index\.html)?$/, "");
  return `${url.protocol.replace("http", "ws")}//${url.host}${folder}/ws`;
}

export class Client extends Emitter<{ state: ConnectionState }> {
  /** What the server sends unasked. Views and subscriptions pick out their own. */
  readonly notifications = new Emitter<{
    [Name in keyof Notifications]: { params: Notifications[Name]; attachment: Bytes };
  }>();

  readonly #options: ClientOptions;
  readonly #scenes = new Map<string, Scene>();
  #state: ConnectionState = "connecting";
  #problem: Error | undefined;
  #connection: Connection | undefined;
  #greeting: { session: Result<"session.hello">; info: Result<"server.info"> } | undefined;
  #retry: ReturnType<typeof setTimeout> | undefined;
  #retryMs = FIRST_RETRY_MS;

  /** Starts to connect, and keeps trying. `connect` gives up if the first attempt fails. */
  constructor(options: ClientOptions) {
    super();
    this.#options = { ...options };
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

  /** A handle on a scene, which need not exist yet. */
  scene(name: string): Scene {
    const scene = this.#scenes.get(name) ?? new Scene(this, name);
    this.#scenes.set(name, scene);
    return scene;
  }

  /** Calls any method. Unless the state is `connected`, it fails as `disconnected`. */
  async call<Name extends keyof Methods>(
    method: Name,
    params: Params<Name>,
    attachment?: Uint8Array,
  ): Promise<Result<Name>> {
    return (await this.request(method, params, attachment)).result;
  }

  /** Like `call`, but also gives the reply's attachment. */
  async request<Name extends keyof Methods>(
    method: Name,
    params: Params<Name>,
    attachment?: Uint8Array,
  ): Promise<Reply<Result<Name>>> {
    if (this.#state !== "connected" || !this.#connection) {
      throw new DioramaError("not connected to the server", { kind: "disconnected" });
    }
    return (await this.#connection.request(method, params, attachment)) as Reply<Result<Name>>;
  }

  /** Sends a request that gets no reply, if connected. */
  notify<Name extends keyof Methods>(method: Name, params: Params<Name>): void {
    if (this.#state === "connected") this.#connection?.notify(method, params);
  }

  /**
   * Runs `task` on a second connection, as the same actor. A connection's calls take effect in
   * order, so on this one a long upload or import would hold up views and picks.
   */
  async aside<Value>(task: (client: Client) => Promise<Value>): Promise<Value> {
    const client = await connect({ ...this.#options, resume: this.session?.resume });
    try {
      return await task(client);
    } finally {
      client.close();
    }
  }

  /** Connects afresh with another token. */
  authenticate(token: string): void {
    if (this.#state === "closed") return;
    this.#options.token = token;
    this.#hangUp();
    this.#dial();
    this.#enter("connecting");
  }

  close(): void {
    this.#hangUp();
    this.#enter("closed");
  }

  #dial(): void {
    const { url, WebSocket = globalThis.WebSocket } = this.#options;
    const connection = new Connection(new WebSocket(socketUrl(url)));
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
    try {
      const [hello, info] = await Promise.all([
        connection.request("session.hello", { token, name, resume }),
        connection.request("server.info", {}),
      ]);
      if (connection !== this.#connection) return;
      this.#greeting = {
        session: hello.result as Result<"session.hello">,
        info: info.result as Result<"server.info">,
      };
    } catch (error) {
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
      this.#enter("forbidden", error);
      return;
    }
    this.#retry = setTimeout(() => {
      this.#dial();
    }, this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
    this.#enter("reconnecting", error);
  }

  #hangUp(): void {
    clearTimeout(this.#retry);
    const connection = this.#connection;
    this.#connection = undefined;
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
