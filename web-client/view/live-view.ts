// One open view on a canvas. It sends changes no faster than they can be shown.
import type { Frame, Scene, View, ViewChanges, ViewSettings } from "../sdk/index.js";
import { Meter } from "./meter.js";
import { Painter } from "./painter.js";

/** The view's settings, less those that the element keeps itself. */
export type ShowSettings = Omit<ViewSettings, "width" | "height" | "camera" | "follow" | "codecs">;
export type Aim = Pick<ViewChanges, "camera" | "follow">;

export interface LiveViewOwner {
  painted(frame: Frame): void;
  /** The server has answered a change, so `caughtUp` may have become true. */
  answered(): void;
  aimRefused(aim: Aim): void;
  problem(error: Error): void;
}

/** Enough to keep a link with a long round trip busy; more would only queue up behind a stall. */
const MOST_UNANSWERED = 8;

/** As text, so that a list which its owner has since changed in place still counts as different. */
type Snapshot = Map<string, string>;

const snapshotOf = (settings: ShowSettings): Snapshot =>
  new Map(Object.entries<unknown>(settings).map(([name, value]) => [name, JSON.stringify(value ?? null)]));

export class LiveView {
  readonly view: View;
  readonly painter: Painter;
  readonly meter = new Meter();
  #frame: Frame | undefined;
  #accepted: Snapshot;
  readonly #proposed = new Set<Snapshot>();
  #unsent: { size?: ViewChanges; aim?: Aim } = {};
  #unanswered = 0;
  #scheduled = false;
  #lastTag = 0;

  constructor(
    scene: Scene,
    canvas: HTMLCanvasElement,
    start: { settings: ShowSettings; size: ViewChanges; aim: Aim; withVideo: boolean },
    private readonly owner: LiveViewOwner,
  ) {
    this.painter = new Painter(canvas, start.withVideo, {
      offer: (codecs) => void this.#sendOrReport({ codecs }),
      problem: (error) => {
        owner.problem(error);
      },
    });
    this.#accepted = snapshotOf(start.settings);
    this.view = scene.view({ ...start.settings, ...start.size, ...start.aim, codecs: this.painter.codecs });
    this.view.on("frame", (frame) => void this.#show(frame));
  }

  get frame(): Frame | undefined {
    return this.#frame;
  }

  /** Whether the frame on the canvas shows every change asked for. */
  get caughtUp(): boolean {
    return !this.#hasUnsent && this.#unanswered === 0 && (this.#frame?.tag ?? -1) >= this.#lastTag;
  }

  /** The settings that the server has agreed to. */
  get accepted(): ShowSettings {
    return Object.fromEntries([...this.#accepted].map(([name, text]) => [name, JSON.parse(text) as unknown]));
  }

  get #hasUnsent(): boolean {
    return Object.keys(this.#unsent).length > 0;
  }

  /** Goes out with the next animation frame. Each replaces one of its kind that has not. */
  change(kind: "size" | "aim", changes: ViewChanges): void {
    this.#unsent[kind] = changes;
    this.#schedule();
  }

  /** Sends what waits now. Size and aim go apart, so that a refusal of one does not lose the other. */
  async flush(): Promise<void> {
    const { size, aim } = this.#unsent;
    this.#unsent = {};
    if (size) void this.#sendOrReport(size);
    if (aim && !(await this.#sendOrReport(aim))) this.owner.aimRefused(aim);
  }

  /** Sends only those that differ, so that a change of `hover` does not make the server redo `overrides`. */
  async replaceSettings(settings: ShowSettings): Promise<void> {
    const wanted = snapshotOf(settings);
    const possible = [this.#accepted, ...this.#proposed];
    const names = [...new Set([wanted, ...possible].flatMap((snapshot) => [...snapshot.keys()]))];
    const changed = names.filter((name) => possible.some((held) => held.get(name) !== wanted.get(name)));
    if (changed.length === 0) return;
    const values: Record<string, unknown> = { ...settings, adaptive: settings.adaptive ?? true };
    this.#proposed.add(wanted);
    try {
      await this.#send(Object.fromEntries(changed.map((name) => [name, values[name] ?? null])));
      this.#accepted = wanted;
    } finally {
      this.#proposed.delete(wanted);
    }
  }

  close(): void {
    this.view.close();
    this.painter.close();
  }

  #schedule(): void {
    if (this.#scheduled || !this.#hasUnsent || this.#unanswered >= MOST_UNANSWERED) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      void this.flush();
    });
  }

  async #send(changes: ViewChanges): Promise<void> {
    if (this.view.closed) return;
    const at = performance.now();
    this.#unanswered++;
    try {
      const tag = await this.view.update(changes);
      this.#lastTag = Math.max(tag, this.#lastTag);
      // Else the time without a connection would count as latency.
      if (this.view.scene.client.state === "connected" && this.#frame) this.meter.sent(tag, at);
    } finally {
      this.#unanswered--;
      this.owner.answered();
      this.#schedule();
    }
  }

  async #sendOrReport(changes: ViewChanges): Promise<boolean> {
    try {
      await this.#send(changes);
      return true;
    } catch (error) {
      if (!this.view.closed) this.owner.problem(error as Error);
      return false;
    }
  }

  async #show(frame: Frame): Promise<void> {
    if ((await this.painter.paint(frame)) && !this.view.closed) {
      this.#frame = frame;
      this.meter.painted(frame);
      this.owner.painted(frame);
    }
    // A hidden tab gets no animation frames, so the server soon stops rendering for it.
    requestAnimationFrame(() => {
      this.view.ack(frame);
    });
  }
}
