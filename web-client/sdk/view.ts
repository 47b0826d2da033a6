import { DioramaError, wasCut } from "./error.js";
import { type Bytes, slice } from "./message.js";
import { NODE_SETTINGS, type NodeSetting, withoutMissing } from "./missing-nodes.js";
import type { Hit, Notifications, Path } from "./protocol.generated.js";
import type { Scene } from "./scene.js";
import { StandingRequest } from "./standing-request.js";
import type { Options, ViewChanges, ViewSettings } from "./types.js";
import { viewpointOf } from "./viewpoint.js";

type SentFrame = Notifications["view.frame"];
export type FramePart = SentFrame["parts"][number] & { bytes: Bytes };
export type Frame = Omit<SentFrame, "parts" | "tag"> & { parts: FramePart[]; tag: number };
export type Rectangle = Record<"x" | "y" | "width" | "height", number>;

/** A pick looks through `frame`'s camera if one is given, else through the latest. */
type Aimed<Name extends "view.pick" | "view.pick_rect"> = Options<Name, "view" | "frame" | keyof Rectangle> & {
  frame?: Frame;
};
export type PickOptions = Aimed<"view.pick">;
export type PickRectOptions = Aimed<"view.pick_rect">;

/** However fast revisions come, nodes that were passed over are looked for no more often. */
const LOOK_AGAIN_MS = 250;

/** A window on a scene. After a lost connection it opens again, with the settings that it had. */
export class View extends StandingRequest<{
  /** Frames stop coming unless they are acknowledged with `ack`. */
  frame: Frame;
}> {
  readonly #settings: ViewChanges;
  /** The settings that name missing nodes, of which the server therefore has only a part. */
  readonly #passedOver = new Set<NodeSetting>();
  #lookedAtRev: number | undefined;
  #looking: Promise<void> = Promise.resolve();
  #nextLook: ReturnType<typeof setTimeout> | undefined;
  #wasOpen = false;
  #lastTag = 0;
  #opening: Promise<number> | undefined;
  /** What belongs to the current connection: numbers of views and frames start again on each. */
  #opened: { id: number; firstTag: number; frames: WeakSet<Frame> } | undefined;

  constructor(
    readonly scene: Scene,
    settings: ViewSettings,
  ) {
    super(scene.client);
    this.#settings = { ...settings };
    this.receive("view.frame", (sent, attachment) => {
      if (sent.view !== this.#opened?.id) return;
      const frame = {
        ...sent,
        tag: Math.max(Number(sent.tag), this.#opened.firstTag),
        parts: sent.parts.map((part) => ({ ...part, bytes: slice(attachment, part) })),
      };
      this.#opened.frames.add(frame);
      // So that it opens again where following has taken it.
      if (this.#settings.follow) this.#settings.camera = viewpointOf(frame.camera);
      if (frame.rev !== this.#lookedAtRev) this.#lookAgainSoon();
      this.#lookedAtRev = frame.rev;
      this.emit("frame", frame);
    });
    this.receive("view.closed", ({ view, reason }) => {
      if (view !== this.#opened?.id) return;
      this.#opening = undefined;
      this.end(new DioramaError(`the server closed the view: ${reason}`, { kind: "not_found" }));
    });
  }

  /**
   * Changes settings, at once or when the connection is back; `null` resets one. Gives a tag:
   * frames whose `tag` is at least that show the change.
   */
  async update(changes: ViewChanges): Promise<number> {
    this.#checkNotClosed();
    const tag = ++this.#lastTag;
    const replaced = NODE_SETTINGS.filter((name) => changes[name] !== undefined && this.#passedOver.delete(name));
    try {
      // An open view sends at once, so that the change keeps its place among the caller's other calls.
      const view = this.#opened?.id ?? (this.#opening && (await this.#opening));
      if (view !== undefined) await this.client.call("view.update", { ...changes, view, tag });
    } catch (error) {
      if (!wasCut(error)) {
        for (const name of replaced) this.#passedOver.add(name);
        throw error;
      }
    }
    if (changes.camera !== undefined) this.#settings.follow = null;
    Object.assign(this.#settings, changes);
    if (changes.root !== undefined) this.#lookAgainSoon();
    return tag;
  }

  /** Says that this frame, and those before it, are on screen. */
  ack(frame: Frame): void {
    if (this.#opened?.frames.has(frame)) {
      this.client.notify("view.ack", { view: frame.view, frame: frame.frame });
    }
  }

  /** What is at a pixel. */
  async pick(x: number, y: number, { frame, ...options }: PickOptions = {}): Promise<Hit | null> {
    return (await this.client.call("view.pick", { ...options, ...(await this.#aim(frame)), x, y })).hit;
  }

  /** The instances that show in a rectangle of pixels. */
  async pickRect(
    { x, y, width, height }: Rectangle,
    { frame, ...options }: PickRectOptions = {},
  ): Promise<Path[]> {
    const params = { ...options, ...(await this.#aim(frame)), x, y, width, height };
    return (await this.client.call("view.pick_rect", params)).paths;
  }

  protected async open(): Promise<void> {
    const firstTag = this.#lastTag;
    this.#opening = this.#openPassingOver();
    const id = await this.#opening;
    this.#wasOpen = true;
    if (!this.closed) this.#opened = { id, firstTag, frames: new WeakSet() };
  }

  protected release(): void {
    this.#opening?.then(
      (view) => {
        this.client.notify("view.close", { view });
      },
      () => undefined,
    );
    clearTimeout(this.#nextLook);
    this.#opening = this.#opened = this.#nextLook = undefined;
    this.#passedOver.clear();
  }

  /** The server passes over a node that goes while a view is open, but refuses to open one that names it. */
  async #openPassingOver(): Promise<number> {
    let standIns: ViewChanges = {};
    for (;;) {
      try {
        return await this.#openWith({ ...this.#settings, ...standIns });
      } catch (error) {
        const { field } = error as DioramaError;
        if (!this.#wasOpen || !NODE_SETTINGS.some((name) => name === field)) throw error;
        const tried = JSON.stringify(standIns);
        standIns = await withoutMissing(this.scene, this.#settings);
        if (JSON.stringify(standIns) === tried) throw error;
        for (const name of NODE_SETTINGS) if (name in standIns) this.#passedOver.add(name);
      }
    }
  }

  async #openWith({ follow, ...settings }: ViewChanges): Promise<number> {
    // A camera of `null` still tells this actor's followers which one to take.
    const given = Object.entries(settings).filter(([name, value]) => value !== null || name === "camera");
    const params = { ...Object.fromEntries(given), scene: this.scene.name };
    // One call cannot have both. The camera serves while the leader is away.
    const apart = follow && settings.camera !== undefined;
    const { view } = await this.client.call("view.open", follow && !apart ? { ...params, follow } : params);
    if (apart) this.client.notify("view.update", { view, follow });
    return view;
  }

  #lookAgainSoon(): void {
    if (this.#passedOver.size === 0 || this.#nextLook !== undefined) return;
    const look = async () => {
      this.#nextLook = undefined;
      // Whatever makes this fail, the view goes on as it is, and the next revision brings another look.
      await this.#takeBackNodes().catch(() => undefined);
    };
    this.#nextLook = setTimeout(() => {
      this.#looking = this.#looking.then(look);
    }, LOOK_AGAIN_MS);
  }

  async #takeBackNodes(): Promise<void> {
    const opened = this.#opened;
    if (!opened) return;
    const standIns = await withoutMissing(this.scene, this.#settings);
    if (opened !== this.#opened) return;
    const names = [...this.#passedOver];
    const settings = { ...this.#settings, ...standIns };
    const changes = Object.fromEntries(names.map((name) => [name, settings[name] ?? null]));
    if (settings.follow) delete changes.camera;
    await this.client.call("view.update", { ...changes, view: opened.id });
    for (const name of names) if (!(name in standIns)) this.#passedOver.delete(name);
  }

  /** The server's numbers for this view, and for the frame if it came on this connection. */
  async #aim(frame: Frame | undefined): Promise<{ view: number; frame: number | undefined }> {
    this.#checkNotClosed();
    // A view that was only just made starts to open in a microtask.
    if (!this.#opening) await Promise.resolve();
    if (!this.#opening) throw new DioramaError("the view is not open", { kind: "disconnected" });
    const view = await this.#opening;
    return { view, frame: frame && this.#opened?.frames.has(frame) ? frame.frame : undefined };
  }

  #checkNotClosed(): void {
    if (this.closed) throw new DioramaError("the view is closed", { kind: "not_found" });
  }
}
