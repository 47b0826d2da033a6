import type { Client } from "./client.js";
import { Feed } from "./feed.js";
import { importFiles, type ImportOptions, type ModelFile } from "./import.js";
import { type Bytes, slice } from "./message.js";
import { OwnPresence, type PresenceChanges } from "./presence.js";
import type { NodeRef, Op, SetOp, Vector3, Visit } from "./protocol.generated.js";
import { Subscription } from "./subscription.js";
import type { EditOptions, NodeDetails, Options, Result, ViewSettings } from "./types.js";
import { View } from "./view.js";

/** The methods that take a scene, for one scene. Get one from `Client.scene`. */
export class Scene {
  #feed: Feed | undefined;
  #presence: OwnPresence | undefined;

  constructor(
    readonly client: Client,
    readonly name: string,
  ) {}

  create(options: Options<"scene.create"> = {}): Promise<Result<"scene.create">> {
    return this.client.call("scene.create", { ...options, scene: this.name });
  }

  async delete(options: Options<"scene.delete"> = {}): Promise<void> {
    await this.client.call("scene.delete", { ...options, scene: this.name });
  }

  /** Gives the copy, a new scene called `as`. */
  async copy(as: string): Promise<Scene> {
    await this.client.call("scene.copy", { scene: this.name, as });
    return this.client.scene(as);
  }

  /** Makes one revision of all the ops, or fails and changes nothing. It waits out a lost connection. */
  edit(ops: Op[], options: EditOptions = {}, attachment?: Uint8Array): Promise<Result<"scene.edit">> {
    return this.client.call("scene.edit", { ...options, scene: this.name, ops }, attachment);
  }

  /** An edit of a stream. Gives `null` if, while it waited for the link, later ones set all its fields. */
  live(ops: SetOp[], attachment?: Uint8Array): Promise<Result<"scene.edit"> | null> {
    return this.client.call("scene.edit", { scene: this.name, ops, live: true }, attachment);
  }

  /** Takes back this actor's latest step. A `conflict` has the `nodes` in the way. */
  undo(options: Options<"scene.undo"> = {}): Promise<Result<"scene.undo">> {
    return this.client.call("scene.undo", { ...options, scene: this.name });
  }

  redo(options: Options<"scene.redo"> = {}): Promise<Result<"scene.redo">> {
    return this.client.call("scene.redo", { ...options, scene: this.name });
  }

  history(options: Options<"scene.history"> = {}): Promise<Result<"scene.history">> {
    return this.client.call("scene.history", { ...options, scene: this.name });
  }

  node(node: NodeRef): Promise<NodeDetails> {
    const which = typeof node === "string" ? { id: node } : { path: node };
    return this.client.call("node.get", { ...which, scene: this.name });
  }

  stats(options: Options<"scene.stats"> = {}): Promise<Result<"scene.stats">> {
    return this.client.call("scene.stats", { ...options, scene: this.name });
  }

  /** One page of visits; a `cursor` in the result leads to the next. */
  traverse(options: Options<"scene.traverse"> = {}): Promise<Result<"scene.traverse">> {
    return this.client.call("scene.traverse", { ...options, scene: this.name });
  }

  /** Every visit, fetched a page at a time. It fails with `conflict` if the graph changes meanwhile. */
  async *visits(options: Options<"scene.traverse", "cursor"> = {}): AsyncGenerator<Visit> {
    let cursor: string | undefined;
    do {
      const page = await this.traverse({ ...options, cursor });
      yield* page.visits;
      cursor = page.cursor;
    } while (cursor !== undefined);
  }

  /** Takes points, directions or a pose from one node's frame, or the world's, to another. */
  convert(options: Options<"node.convert">): Promise<Result<"node.convert">> {
    return this.client.call("node.convert", { ...options, scene: this.name });
  }

  raycast(
    origin: Vector3,
    direction: Vector3,
    options: Options<"scene.raycast", "origin" | "direction"> = {},
  ): Promise<Result<"scene.raycast">> {
    return this.client.call("scene.raycast", { ...options, scene: this.name, origin, direction });
  }

  /** `files` has the bytes of each output: `files.color` is a PNG. */
  async render(
    options: Options<"scene.render"> = {},
  ): Promise<Result<"scene.render"> & { files: Record<string, Bytes> }> {
    const params = { ...options, scene: this.name };
    const { result, attachment } = await this.client.request("scene.render", params);
    const files = Object.entries(result.outputs).map(
      ([name, output]) => [name, slice(attachment, output)] as const,
    );
    return { ...result, files: Object.fromEntries(files) };
  }

  /** Uploads a model with the files that it names, and adds it under one new group. */
  import(files: ModelFile[], options: ImportOptions = {}): Promise<Result<"scene.import">> {
    return importFiles(this, files, options);
  }

  /** The scene, or the subtree of `node`, as a file that `import` takes. `warnings` names what a GLB lacks. */
  async export(options: Options<"scene.export"> = {}): Promise<Result<"scene.export"> & { file: Bytes }> {
    const { result, attachment } = await this.client.request("scene.export", { ...options, scene: this.name });
    return { ...result, file: slice(attachment, result) };
  }

  subscribe({ fields = true }: Options<"scene.subscribe", "since" | "epoch"> = {}): Subscription {
    if (!this.#feed || this.#feed.closed) {
      this.#feed = new Feed(this);
      // The server takes an actor that unsubscribes to have left.
      this.#feed.on("close", () => this.#presence?.close());
    }
    return new Subscription(this.#feed, fields);
  }

  /** Changes what the scene's subscribers are told of this actor; `null` removes a member. */
  setPresence(changes: PresenceChanges): Promise<void> {
    if (!this.#presence || this.#presence.closed) this.#presence = new OwnPresence(this);
    return this.#presence.change(changes);
  }

  /** Passes `data` to those who are subscribed now. */
  async emit(data: Record<string, unknown>): Promise<void> {
    await this.client.call("scene.emit", { ...data, scene: this.name });
  }

  view(settings: ViewSettings = {}): View {
    return new View(this, settings);
  }
}
