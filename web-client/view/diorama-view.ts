// The <diorama-view> element: a live picture of a scene, with a camera of its own.
import type { Frame, Hit, NodeRef, Path, PickOptions, PickRectOptions, Rectangle, Scene, View, ViewSettings } from "../sdk/index.js";
import { limitSize, type Size, watchDeviceSize } from "./device-size.js";
import { Gestures } from "./gestures.js";
import { Painter } from "./painter.js";
import { Steering } from "./steering.js";
import { canDecodeVideo } from "./video-stream.js";

/** Each is a CustomEvent with this `detail`. */
export interface ViewEvents {
  /** The user clicked: on a part, or on nothing. */
  pick: Hit | null;
  /** This frame is now on the canvas. */
  frame: Frame;
  /** A change of camera or settings, a pick or a frame failed, and the view goes on. */
  problem: Error;
  /** The view could not open, or the server ended it. */
  close: Error;
}

/** The view's settings, less the size and the camera, which the element keeps. */
export type ShowSettings = Pick<ViewSettings, "root" | "only" | "overrides" | "background">;

interface Live {
  view: View;
  steering: Steering;
  painter: Painter;
  accepted: ShowSettings;
}

const NO_SETTINGS: Required<ShowSettings> = { root: null, only: null, overrides: null, background: null };
/** The most that `view.pick` takes. */
const WIDEST_RADIUS = 256;

const STYLE = `
  :host { display: block; height: 360px; overflow: hidden; contain: size; }
  :host([hidden]) { display: none; }
  canvas { display: block; width: 100%; height: 100%; touch-action: none; user-select: none; }
  canvas.dragging { cursor: grabbing; }
  canvas:focus-visible { outline: 2px solid var(--accent, Highlight); outline-offset: -2px; }
`;

const DESCRIPTION =
  "3D view. Arrow keys orbit, and pan with Shift. Plus and minus zoom. " +
  "Enter picks what is in the middle.";

export class DioramaView extends HTMLElement {
  readonly canvas = document.createElement("canvas");
  #withVideo: boolean | undefined;
  #source: Scene | undefined;
  #settings: ShowSettings = {};
  #size: Size | undefined;
  #attached: AbortController | undefined;
  #live: Live | undefined;
  #clicks = 0;

  constructor() {
    super();
    // Unlike a <style>, this is allowed by a strict Content-Security-Policy.
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    root.append(this.canvas);
    this.canvas.tabIndex = 0;
    this.canvas.setAttribute("role", "application");
    this.canvas.setAttribute("aria-label", DESCRIPTION);
    new Gestures(this.canvas, {
      move: (move) => {
        this.#live?.painter.retryVideo();
        this.#live?.steering.move(move);
      },
      click: (x, y, radius) => void this.#click(x, y, radius),
    });
    void canDecodeVideo().then((withVideo) => {
      this.#withVideo = withVideo;
      this.#openOrResize();
    });
  }

  /** The scene to show, from the SDK. */
  get source(): Scene | undefined {
    return this.#source;
  }

  set source(scene: Scene | undefined) {
    if (scene === this.#source) return;
    this.#source = scene;
    this.#stop();
    this.#openOrResize();
  }

  /** What this view alone shows. Assigning replaces them all; if they are refused, the old ones stay. */
  get settings(): Readonly<ShowSettings> {
    return this.#settings;
  }

  set settings(settings: ShowSettings) {
    this.#settings = { ...settings };
    void this.#sendSettings();
  }

  /** The frame on the canvas. */
  get frame(): Frame | undefined {
    return this.#live?.steering.shown;
  }

  /** Whether the canvas holds the exact picture for the latest camera and size. */
  get settled(): boolean {
    return (this.frame?.settled && this.#live?.steering.caughtUp) ?? false;
  }

  /** The frame on the canvas, once there is one. */
  async firstFrame(): Promise<Frame> {
    return (
      this.frame ??
      new Promise((resolve) => {
        const stop = this.on("frame", (frame) => {
          stop();
          resolve(frame);
        });
      })
    );
  }

  /** The actor whose camera the view takes. Moving the camera, or assigning `undefined`, ends that. */
  get following(): string | undefined {
    return this.#live?.steering.leader;
  }

  set following(actor: string | undefined) {
    this.#live?.steering.follow(actor);
  }

  /** Frames these nodes, from the present direction. */
  fit(nodes: NodeRef[] = ["root"]): void {
    this.#live?.steering.fit(nodes);
  }

  /** Goes back to the scene's own camera, or to one that keeps the whole scene in view. */
  resetCamera(): void {
    this.#live?.steering.reset();
  }

  /** Keeps the camera where it is, as moving it would, whatever becomes of the scene. */
  async holdCamera(): Promise<void> {
    await this.#live?.steering.hold();
  }

  /** What the user sees at a place, in CSS pixels from the top left. So is `radius`. */
  async pick(x: number, y: number, { radius = 0, snap }: Omit<PickOptions, "frame"> = {}): Promise<Hit | null> {
    const { frame } = this;
    if (!this.#live || !frame) return null;
    const box = this.canvas.getBoundingClientRect();
    const pixel = (share: number, count: number) =>
      Math.min(Math.max(Math.floor(share * count), 0), count - 1);
    const { view } = this.#live;
    const options = { frame, snap, radius: Math.min((radius * frame.width) / box.width, WIDEST_RADIUS) };
    return view.pick(pixel(x / box.width, frame.width), pixel(y / box.height, frame.height), options);
  }

  /** The instances that the user sees in a rectangle of CSS pixels. */
  async pickRect(area: Rectangle, { through }: Omit<PickRectOptions, "frame"> = {}): Promise<Path[]> {
    const { frame } = this;
    if (!this.#live || !frame) return [];
    const box = this.canvas.getBoundingClientRect();
    const [across, down] = [frame.width / box.width, frame.height / box.height];
    const [x, y] = [Math.floor(area.x * across), Math.floor(area.y * down)];
    const width = Math.ceil((area.x + area.width) * across) - x;
    const height = Math.ceil((area.y + area.height) * down) - y;
    return this.#live.view.pickRect({ x, y, width, height }, { frame, through });
  }

  /** `addEventListener` with types. Returns a function that stops the listening. */
  on<Name extends keyof ViewEvents>(
    name: Name,
    listener: (detail: ViewEvents[Name]) => void,
  ): () => void {
    const unwrap = (event: Event) => {
      listener((event as CustomEvent<ViewEvents[Name]>).detail);
    };
    this.addEventListener(name, unwrap);
    return () => {
      this.removeEventListener(name, unwrap);
    };
  }

  connectedCallback(): void {
    this.#attached = new AbortController();
    watchDeviceSize(this.canvas, this.#attached.signal, (size) => {
      const same = size.width === this.#size?.width && size.height === this.#size.height;
      if (same || size.width === 0 || size.height === 0) return;
      this.#size = size;
      this.#openOrResize();
    });
  }

  disconnectedCallback(): void {
    this.#attached?.abort();
    this.#size = undefined;
    this.#stop();
  }

  #openOrResize(): void {
    if (!this.#source || !this.#size || this.#withVideo === undefined) return;
    const { client } = this.#source;
    if (!client.info) {
      // The longest side allowed is not known yet.
      void client.next("state").then(() => {
        if (!this.#live) this.#openOrResize();
      });
      return;
    }
    const size = limitSize(this.#size, client.info.limits.view_side ?? Infinity);
    if (this.#live) {
      this.#live.steering.change(size);
      return;
    }
    const problem = (error: Error) => {
      this.#tell("problem", error);
    };
    const painter = new Painter(this.canvas, this.#withVideo, {
      offer: (codecs) => {
        if (!view.closed) steering.changeApart({ codecs }).catch(problem);
      },
      problem,
    });
    const view: View = this.#source.view({ ...this.#settings, ...size, camera: null, codecs: painter.codecs });
    const steering = new Steering(view, problem);
    const live = (this.#live = { view, steering, painter, accepted: this.#settings });
    view.on("frame", (frame) => void this.#show(live, frame));
    view.on("close", (reason) => {
      if (reason) this.#tell("close", reason);
    });
  }

  async #sendSettings(): Promise<void> {
    const [live, settings] = [this.#live, this.#settings];
    if (!live || live.view.closed) return;
    const given = Object.entries<unknown>(settings).filter(([, value]) => value !== undefined);
    try {
      await live.steering.changeApart({ ...NO_SETTINGS, ...Object.fromEntries(given) });
      live.accepted = settings;
    } catch (error) {
      if (live !== this.#live) return;
      if (settings === this.#settings) this.#settings = live.accepted;
      this.#tell("problem", error as Error);
    }
  }

  #stop(): void {
    this.#live?.view.close();
    this.#live?.painter.close();
    this.#live = undefined;
  }

  async #show({ view, steering, painter }: Live, frame: Frame): Promise<void> {
    if ((await painter.paint(frame)) && !view.closed) {
      steering.show(frame);
      this.#tell("frame", frame);
    }
    // A hidden tab gets no animation frames, so the server soon stops rendering for it.
    requestAnimationFrame(() => {
      view.ack(frame);
    });
  }

  async #click(x: number, y: number, radius: number): Promise<void> {
    const [click, live] = [++this.#clicks, this.#live];
    if (!this.frame) return;
    try {
      const hit = await this.pick(x, y, { radius });
      if (click === this.#clicks && live === this.#live) this.#tell("pick", hit);
    } catch (error) {
      this.#tell("problem", error as Error);
    }
  }

  #tell<Name extends keyof ViewEvents>(name: Name, detail: ViewEvents[Name]): void {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}

customElements.define("diorama-view", DioramaView);
