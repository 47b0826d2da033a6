// Keeps an element's camera, whether or not a view is open. Its steps take effect in order, each
// starting from where the last ended, though some have to wait for the server.
import { type CameraChoice, type NodeRef, type Scene, type Vector3, type Viewpoint, viewpointOf } from "../sdk/index.js";
import type { Aim, LiveView } from "./live-view.js";
import { inParallel, inPerspective, lineOfSight, lookFrom, partWay } from "./viewpoint.js";

export type Move = (from: Viewpoint) => Viewpoint;
export type Projection = Viewpoint["projection"];

/** Where the eye stands in each standard view, with Y up. */
const SIDES = {
  front: [0, 0, 1],
  back: [0, 0, -1],
  right: [1, 0, 0],
  left: [-1, 0, 0],
  top: [0, 1, 0],
  bottom: [0, -1, 0],
  isometric: [1, 1, 1],
} satisfies Record<string, Vector3>;

export type Side = keyof typeof SIDES;

/** `signal` aborts if another camera takes over while the step waits. */
type Step = (from: Viewpoint, live: LiveView, signal: AbortSignal) => Promise<unknown> | undefined;

const TURN_MS = 220;

const stay: Move = (viewpoint) => viewpoint;

function sideOf(side: Side | Vector3, zUp: boolean): Vector3 {
  if (typeof side !== "string") return side;
  const [x, y, z] = SIDES[side];
  return zUp ? [x, -z, y] : [x, y, z];
}

/** `node.get` would also list the root's children. */
async function isZUp(scene: Scene): Promise<boolean> {
  const { visits } = await scene.traverse({ max_depth: 0, include: ["up"] });
  return (visits[0] as { up?: unknown } | undefined)?.up === "z";
}

export class Steering {
  #live: LiveView | undefined;
  #aim: Aim = { camera: null };
  /** The user's own camera. Until there is one the server chooses, and its frames say what. */
  #own: Viewpoint | undefined;
  /** No frame has shown the server's choice yet, so steps have nothing to start from. */
  #choosing = true;
  #steps: Step[] = [];
  #waiting: AbortController | undefined;
  /** For the way back from an orthographic camera. */
  #fov = 45;

  constructor(private readonly onError: (error: Error) => void) {}

  /** What to open a view with. */
  get aim(): Aim {
    return this.#aim;
  }

  /** The latest camera, which may be ahead of the frame on screen. */
  get viewpoint(): Viewpoint | undefined {
    const frame = this.#live?.frame;
    return this.#own ?? (frame && viewpointOf(frame.camera));
  }

  get idle(): boolean {
    return this.#steps.length === 0 && !this.#waiting;
  }

  attach(live: LiveView | undefined): void {
    this.#live = live;
    this.#choosing = true;
  }

  /** Takes the steps that can now be taken. Call it after each frame and each answer. */
  proceed(): void {
    if (this.#live?.caughtUp) this.#choosing = false;
    while (this.#live && this.viewpoint && !this.#choosing && !this.#waiting && this.#steps.length > 0) {
      const waiting = new AbortController();
      const result = this.#steps.shift()?.(this.viewpoint, this.#live, waiting.signal);
      if (result) void this.#await(result, waiting);
    }
  }

  /** The server has kept the camera that it had, and a view that opens later must not ask again. */
  refused(aim: Aim): void {
    if (aim !== this.#aim) return;
    this.#own = undefined;
    this.#aim = { camera: this.viewpoint ?? null };
  }

  move(move: Move): void {
    this.#add((from) => {
      this.#take(move(from));
    });
  }

  /** Later steps wait for this. */
  waitFor(promise: Promise<unknown>): void {
    this.#add(() => promise);
  }

  /** Does not wait for an animation frame, so that an edit can follow without a jump of the picture. */
  async hold(): Promise<void> {
    if (this.#own ?? this.#aim.follow) return;
    this.move(stay);
    await this.#live?.flush();
  }

  /** Drops the steps that wait. */
  choose(camera: CameraChoice | null): void {
    this.#dropSteps();
    this.#letServerChoose(camera);
  }

  follow(actor: string | undefined): void {
    if (actor === (this.#aim.follow ?? undefined)) return;
    this.#dropSteps();
    this.#own = undefined;
    this.#aimAt({ follow: actor ?? null });
  }

  fit(nodes: NodeRef[]): void {
    this.#add((from) => {
      const fov = from.projection === "perspective" ? from.fov : undefined;
      this.#letServerChoose({ fit: nodes, direction: lineOfSight(from), projection: from.projection, fov });
    });
    // Or the camera would go on following the nodes.
    this.move(stay);
  }

  look(side: Side | Vector3, smoothly: boolean): void {
    if (typeof side === "string" ? !Object.hasOwn(SIDES, side) : !(Math.hypot(...side) > 0)) {
      throw new RangeError(`a side is a direction, or one of ${Object.keys(SIDES).join(", ")}`);
    }
    this.#add(async (from, live, signal) => {
      const zUp = await isZUp(live.view.scene);
      const to = lookFrom(from, sideOf(side, zUp), zUp ? [0, 0, 1] : [0, 1, 0]);
      if (smoothly) await this.#turn(from, to, signal);
      if (!signal.aborted) this.#take(to);
    });
  }

  project(projection: Projection): void {
    this.#add((from, live) => {
      if (from.projection === projection) return;
      if (from.projection === "perspective") this.#fov = from.fov;
      const depthOfScene = live.frame?.camera.far ?? 0;
      this.#take(projection === "orthographic" ? inParallel(from, depthOfScene) : inPerspective(from, this.#fov));
    });
  }

  toggleProjection(): void {
    this.project(this.viewpoint?.projection === "orthographic" ? "perspective" : "orthographic");
  }

  async #turn(from: Viewpoint, to: Viewpoint, signal: AbortSignal): Promise<void> {
    const start = performance.now();
    for (let share = 0; share < 1 && !signal.aborted; share = (performance.now() - start) / TURN_MS) {
      this.#take(partWay(from, to, share * share * (3 - 2 * share)));
      await new Promise(requestAnimationFrame);
    }
  }

  #add(step: Step | ((...given: Parameters<Step>) => void)): void {
    this.#steps.push(step as Step);
    this.proceed();
  }

  async #await(result: Promise<unknown>, waiting: AbortController): Promise<void> {
    this.#waiting = waiting;
    await result.catch(this.onError);
    if (waiting.signal.aborted) return;
    this.#waiting = undefined;
    this.proceed();
  }

  #dropSteps(): void {
    this.#waiting?.abort();
    this.#waiting = undefined;
    this.#steps = [];
  }

  #take(viewpoint: Viewpoint): void {
    this.#own = viewpoint;
    this.#aimAt({ camera: viewpoint });
  }

  #letServerChoose(camera: CameraChoice | null): void {
    this.#own = undefined;
    this.#choosing = true;
    this.#aimAt({ camera });
  }

  #aimAt(aim: Aim): void {
    this.#aim = aim;
    this.#live?.change("aim", aim);
  }
}
