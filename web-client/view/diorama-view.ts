// The <diorama-view> element: a live picture of a scene, with a camera of its own.
import { type CameraChoice, type Frame, type Hit, type NodeRef, type Path, type PickRectOptions, type Rectangle, type Scene, type Vector3, type Viewpoint, viewpointOf } from "../sdk/index.js";
import { limitSize, type Size, watchDeviceSize } from "./device-size.js";
import { cameraIn, Embedding } from "./embedding.js";
import type { Pointer, Tell, ViewEvent, ViewEvents } from "./events.js";
import { FrameCamera } from "./frame-camera.js";
import { Gamepads } from "./gamepads.js";
import { Gestures } from "./gestures.js";
import { Keys } from "./keys.js";
import { LiveView, type ShowSettings } from "./live-view.js";
import { Meter, type ViewStats } from "./meter.js";
import { Controls } from "./parts/controls.js";
import { html } from "./parts/dom.js";
import { LinkOffer } from "./parts/link-offer.js";
import { SoundButton } from "./parts/sound-button.js";
import { styleSheet } from "./parts/style.js";
import { Picker, type Reach } from "./picker.js";
import { type Navigation, NAVIGATIONS, type Pilot } from "./pilot.js";
import { enlist, isLastUsed, markUsed } from "./recency.js";
import { Soundscape } from "./sound/soundscape.js";
import { type Projection, type Side, Steering } from "./steering.js";
import { canDecodeVideo } from "./video-stream.js";

const DESCRIPTION =
  "3D view. Arrow keys orbit, and pan with Shift. Plus and minus zoom. " +
  "Enter picks what is in the middle. Home resets the camera.";

const PROPERTIES = ["source", "settings", "camera", "projection", "following", "navigation", "pickOptions"] as const;

export class DioramaView extends HTMLElement {
  static readonly observedAttributes = ["server", "scene", "token", "camera", "background", "controls", "navigation", "muted"];

  readonly canvas = html("canvas", { part: "canvas", tabindex: 0, role: "application", "aria-label": DESCRIPTION });

  readonly #tell: Tell = (name, detail, pointer) =>
    this.dispatchEvent(Object.assign(new CustomEvent(name, { detail, cancelable: true }), pointer));
  readonly #problem = (error: Error) => void this.#tell("problem", error);

  readonly #steering = new Steering(this.#problem);
  readonly #picker = new Picker(this.canvas, () => this.#live, this.#tell);
  readonly #pilot = this.#makePilot();
  readonly #gestures = new Gestures(this.#pilot);
  readonly #keys = new Keys(this.#pilot, this.#gestures);
  readonly #controls = new Controls(this.#pilot);
  readonly #offer = new LinkOffer(this.canvas);
  readonly #soundButton = new SoundButton();
  readonly #embedding = new Embedding(this, this.#problem);

  #withVideo: boolean | undefined;
  #source: Scene | undefined;
  #settings: ShowSettings = {};
  #size: Size | undefined;
  #attached: AbortController | undefined;
  #live: LiveView | undefined;
  #hearing: { soundscape: Soundscape; stop: AbortController } | undefined;
  /** The camera of the last `camera` event, as JSON. */
  #toldCamera = "";

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [styleSheet()];
    root.append(this.canvas, html("slot"), this.#offer.element, this.#controls.toolbar, this.#controls.hint);
    root.append(this.#soundButton.element, this.#embedding.message);
    for (const type of ["focusin", "pointerdown", "wheel"]) {
      root.addEventListener(type, markUsed.bind(null, this), { passive: true });
    }
    void canDecodeVideo().then((withVideo) => {
      this.#withVideo = withVideo;
      this.#openOrResize();
    });
  }

  // What it shows

  /** The scene to show, from the SDK. */
  get source(): Scene | undefined {
    return this.#source;
  }

  set source(scene: Scene | undefined) {
    if (scene === this.#source) return;
    this.#stop();
    // A camera that was given before the first scene is meant for it.
    if (this.#source) this.resetCamera();
    this.#source = scene;
    this.#openOrResize();
  }

  /** What this view alone shows. Assigning replaces them all; if they are refused, the old ones stay. */
  get settings(): Readonly<ShowSettings> {
    return this.#settings;
  }

  set settings(settings: ShowSettings) {
    const [live, wanted] = [this.#live, (this.#settings = { ...settings })];
    live?.replaceSettings(wanted).catch((error: unknown) => {
      if (live !== this.#live) return;
      if (wanted === this.#settings) this.#settings = live.accepted;
      this.#problem(error as Error);
    });
  }

  /** Changes the settings that it names, and keeps the others. */
  update(changes: ShowSettings): void {
    this.settings = { ...this.#settings, ...changes };
  }

  /** The frame on the canvas. */
  get frame(): Frame | undefined {
    return this.#live?.frame;
  }

  /** Whether the canvas holds the exact picture for the latest camera, size and settings. */
  get settled(): boolean {
    return (this.frame?.settled && this.#live?.caughtUp && this.#steering.idle) ?? false;
  }

  get stats(): ViewStats {
    return (this.#live?.meter ?? new Meter()).stats;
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

  // The camera. These take effect in the order given, also before the view has opened.

  /** The camera of the frame on the canvas, to place things over the picture. */
  get frameCamera(): FrameCamera | undefined {
    return this.frame && new FrameCamera(this.frame.camera, this.canvas.getBoundingClientRect());
  }

  /** The latest camera, which may be ahead of the frame. It takes any `camera` setting, such as `{node}`. */
  get camera(): Viewpoint | undefined {
    return this.#steering.viewpoint;
  }

  set camera(camera: CameraChoice | null | undefined) {
    this.#steering.choose(camera ?? null);
  }

  /** The camera node that it looks through because it was told to, until the camera is moved. */
  get cameraNode(): NodeRef | undefined {
    const { camera } = this.#steering.aim;
    return camera && "node" in camera ? camera.node : undefined;
  }

  get projection(): Projection {
    return this.camera?.projection ?? "perspective";
  }

  set projection(projection: Projection) {
    this.#steering.project(projection);
  }

  /** The actor whose camera the view takes. Moving the camera, or assigning `undefined`, ends that. */
  get following(): string | undefined {
    return this.#steering.aim.follow ?? undefined;
  }

  set following(actor: string | undefined) {
    this.#steering.follow(actor);
  }

  /** How the user moves the camera. It reflects the attribute. */
  get navigation(): Navigation {
    const given = this.getAttribute("navigation")?.trim().toLowerCase();
    return NAVIGATIONS.find((name) => name === given) ?? "orbit";
  }

  set navigation(navigation: Navigation) {
    this.setAttribute("navigation", navigation);
  }

  /** Frames these nodes, from the present direction. */
  fit(nodes: NodeRef[] = ["root"]): void {
    this.#steering.fit(nodes);
  }

  /** Looks at the present target from a side, which follows the scene's up axis, or from a direction. */
  look(side: Side | Vector3, { smoothly = false } = {}): void {
    this.#steering.look(side, smoothly);
  }

  /** Goes back to the `camera` attribute's, else the scene's own, else one that keeps the whole scene in view. */
  resetCamera(): void {
    this.camera = cameraIn(this.getAttribute("camera"));
  }

  /** Keeps the camera where it is, as moving it would, whatever becomes of the scene. */
  holdCamera(): Promise<void> {
    return this.#steering.hold();
  }

  // Picking. Places and sizes are in CSS pixels from the top left.

  /** The `radius` and `snap` of the picks behind `pick` and `hover` events. */
  get pickOptions(): Reach {
    return this.#picker.reach;
  }

  set pickOptions(options: Reach) {
    this.#picker.reach = { ...options };
  }

  /** What the user sees at a place. */
  pick(x: number, y: number, options?: Reach): Promise<Hit | null> {
    return this.#picker.at(x, y, options);
  }

  /** The instances that the user sees in a rectangle. */
  pickRect(area: Rectangle, options?: Omit<PickRectOptions, "frame">): Promise<Path[]> {
    return this.#picker.within(area, options);
  }

  // Events

  /** Notes that somebody wants `hover`. A listener from before this script had loaded goes unnoticed. */
  override addEventListener: HTMLElement["addEventListener"] = (...given: Parameters<EventTarget["addEventListener"]>) => {
    this.#picker.hoverWanted ||= given[0] === "hover";
    EventTarget.prototype.addEventListener.apply(this, given);
  };

  /** `addEventListener` with types. Returns a function that stops the listening. */
  on<Name extends keyof ViewEvents>(
    name: Name,
    listener: (detail: ViewEvents[Name], event: ViewEvent<Name>) => void,
  ): () => void {
    const unwrap = (event: Event) => {
      listener((event as ViewEvent<Name>).detail, event as ViewEvent<Name>);
    };
    this.addEventListener(name, unwrap);
    return () => {
      this.removeEventListener(name, unwrap);
    };
  }

  // The element's life

  connectedCallback(): void {
    const { signal } = (this.#attached = new AbortController());
    this.#adoptEarlyProperties();
    this.#embedding.refresh();
    enlist(this, signal);
    new Gamepads(this.#pilot, () => isLastUsed(this), signal);
    watchDeviceSize(this.canvas, signal, (size) => {
      const same = size.width === this.#size?.width && size.height === this.#size.height;
      if (same || size.width === 0 || size.height === 0) return;
      this.#size = size;
      this.#openOrResize();
    });
  }

  disconnectedCallback(): void {
    this.#attached?.abort();
    this.#size = undefined;
    this.#keys.releaseAll();
    this.#stop();
    this.#embedding.refresh();
  }

  attributeChangedCallback(name: string, before: string | null, value: string | null): void {
    if (value === before) return;
    if (name === "controls" || name === "navigation") {
      this.#controls.configure(this.getAttribute("controls"));
      this.#controls.show(this.frameCamera);
    } else if (name === "muted") {
      this.#hear();
    } else if (name === "background") {
      this.update({ background: value?.trim() });
      this.#reopenIfRefused();
    } else if (name === "camera") {
      this.camera = cameraIn(value);
      this.#reopenIfRefused();
    } else {
      this.#embedding.refresh();
    }
  }

  /** What a page assigned before this script had loaded would else hide the accessors for good. */
  #adoptEarlyProperties(): void {
    for (const name of PROPERTIES.filter((name) => Object.hasOwn(this, name))) {
      const value = this[name];
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
  }

  #makePilot(): Pilot {
    return {
      canvas: this.canvas,
      steering: this.#steering,
      picker: this.#picker,
      tell: this.#tell,
      navigation: () => this.navigation,
      setNavigation: (navigation) => (this.navigation = navigation),
      move: (move) => {
        if (this.navigation === "none" || !this.#live) return;
        this.#offer.hide();
        this.#live.painter.retryVideo();
        this.#steering.move(move);
      },
      goHome: () => {
        this.resetCamera();
      },
      click: (pointer) => void this.#click(pointer),
    };
  }

  async #click(pointer: Pointer): Promise<void> {
    this.#offer.hide();
    const hit = await this.#picker.click(pointer);
    if (hit?.anchor) this.#offer.show(hit.anchor, pointer);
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
    if (this.#live) this.#live.change("size", size);
    else this.#open(this.#source, size, this.#withVideo);
  }

  #reopenIfRefused(): void {
    if (!this.#live?.view.closed) return;
    this.#stop();
    this.#openOrResize();
  }

  #open(scene: Scene, size: Size, withVideo: boolean): void {
    const start = { settings: this.#settings, size, aim: this.#steering.aim, withVideo };
    this.#live = new LiveView(scene, this.canvas, start, {
      painted: (frame) => {
        this.#painted(frame);
      },
      answered: () => {
        this.#steering.proceed();
      },
      aimRefused: (aim) => {
        this.#steering.refused(aim);
      },
      problem: this.#problem,
    });
    this.#steering.attach(this.#live);
    this.#live.view.on("close", (reason) => {
      this.#hear();
      if (!reason) return;
      this.#embedding.closed(reason);
      this.#tell("close", reason);
    });
  }

  #painted(frame: Frame): void {
    this.#steering.proceed();
    this.#picker.painted(frame);
    this.#embedding.painted();
    this.#hear();
    this.#hearing?.soundscape.painted(!frame.settled);
    const viewpoint = viewpointOf(frame.camera);
    const [before, after] = [this.#toldCamera, (this.#toldCamera = JSON.stringify(viewpoint))];
    if (before !== after) this.#controls.show(this.frameCamera);
    this.#tell("frame", frame);
    if (before !== after) this.#tell("camera", viewpoint);
  }

  /** Joins the scene's sounds once it shows, and leaves them when it no longer does. */
  #hear(): void {
    const view = this.frame && !this.hasAttribute("muted") ? this.#live?.view : undefined;
    if (!view || view.closed) {
      this.#hearing?.stop.abort();
      this.#hearing = undefined;
    } else if (!this.#hearing) {
      const [stop, show] = [new AbortController(), this.#soundButton.show.bind(this.#soundButton)];
      const soundscape = Soundscape.join({ element: this, scene: view.scene, show, problem: this.#problem }, stop.signal);
      this.#hearing = { soundscape, stop };
    }
  }

  #stop(): void {
    this.#gestures.abandon();
    this.#picker.endHover();
    this.#offer.hide();
    this.#controls.show(undefined);
    this.#steering.attach(undefined);
    this.#live?.close();
    this.#live = undefined;
    this.#toldCamera = "";
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "diorama-view": DioramaView;
  }
}

// A page may well have the script twice, once with each view that was pasted into it.
if (!customElements.get("diorama-view")) customElements.define("diorama-view", DioramaView);
