// Asks what is at a place on the canvas, through the frame that it shows.
import { type Frame, type Hit, isError, type Path, type PickOptions, type PickRectOptions, type Rectangle, type Vector3 } from "../sdk/index.js";
import type { Pointer, Tell } from "./events.js";
import { FrameCamera } from "./frame-camera.js";
import type { LiveView } from "./live-view.js";

/** `radius` is in CSS pixels. */
export type Reach = Omit<PickOptions, "frame">;

/** The most that `view.pick` takes. */
const WIDEST_RADIUS = 256;

/** How far a press may wander, in CSS pixels, and still be a click; and how far that may miss. */
export const slopOf = ({ pointerType }: Pointer) => (["touch", "pen"].includes(pointerType) ? 10 : 4);

export class Picker {
  /** For clicks and hovering. */
  reach: Reach = {};
  /** Each hover costs the server a pick, so none is made until somebody listens. */
  hoverWanted = false;
  #clicks = 0;
  #hovering: Pointer | undefined;
  #hoverBusy = false;
  /** What the last hover looked through. */
  #hoveredIn: Frame | undefined;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly live: () => LiveView | undefined,
    private readonly tell: Tell,
  ) {}

  async at(x: number, y: number, { radius = 0, snap }: Reach = {}): Promise<Hit | null> {
    const live = this.live();
    const box = this.canvas.getBoundingClientRect();
    if (!live?.frame || box.width === 0) return null;
    const { frame, view } = live;
    const pixel = (share: number, count: number) => Math.min(Math.max(Math.floor(share * count), 0), count - 1);
    const options = { frame, snap, radius: Math.min((radius * frame.width) / box.width, WIDEST_RADIUS) };
    return view.pick(pixel(x / box.width, frame.width), pixel(y / box.height, frame.height), options);
  }

  /** What is at a place, moved from the centre of its pixel to just that place. */
  async pointAt(x: number, y: number): Promise<Vector3 | undefined> {
    const frame = this.live()?.frame;
    const hit = await this.at(x, y);
    if (!frame || !hit) return undefined;
    const camera = new FrameCamera(frame.camera, this.canvas.getBoundingClientRect());
    return camera.unproject(x, y, camera.relative(hit.position)[2]);
  }

  /** A negative width or height reaches left or up, as a drag may. */
  async within(area: Rectangle, { through }: Omit<PickRectOptions, "frame"> = {}): Promise<Path[]> {
    const live = this.live();
    if (!live?.frame) return [];
    const { frame, view } = live;
    const box = this.canvas.getBoundingClientRect();
    const { left, top, right, bottom } = DOMRect.fromRect(area);
    const [across, down] = [frame.width / box.width, frame.height / box.height];
    const [x, y] = [Math.floor(left * across), Math.floor(top * down)];
    const width = Math.max(1, Math.ceil(right * across) - x);
    const height = Math.max(1, Math.ceil(bottom * down) - y);
    return view.pickRect({ x, y, width, height }, { frame, through });
  }

  /** Tells of a `pick`, and gives the hit unless a listener cancelled it or another click has come since. */
  async click(pointer: Pointer): Promise<Hit | null> {
    const [click, live] = [++this.#clicks, this.live()];
    if (!live?.frame) return null;
    try {
      const hit = await this.#under(pointer);
      // Each click that extends a selection counts, however fast they come.
      const counts = click === this.#clicks || pointer.shiftKey || pointer.ctrlKey || pointer.metaKey;
      return counts && live === this.live() && this.tell("pick", hit, pointer) ? hit : null;
    } catch (error) {
      this.tell("problem", error as Error);
      return null;
    }
  }

  hover(pointer: Pointer): void {
    if (!this.hoverWanted) return;
    this.#hovering = pointer;
    if (!this.#hoverBusy) void this.#followPointer();
  }

  endHover(): void {
    const pointer = this.#hovering;
    this.#hovering = undefined;
    if (pointer) this.tell("hover", null, pointer);
  }

  /** Looks again if the scene or the camera has changed under a pointer at rest. */
  painted({ settled, rev, camera }: Frame): void {
    const before = this.#hoveredIn;
    const same = rev === before?.rev && String(camera.view_matrix) === String(before.camera.view_matrix);
    if (settled && !same && this.#hovering) this.hover({ ...this.#hovering });
  }

  #under(pointer: Pointer): Promise<Hit | null> {
    return this.at(pointer.x, pointer.y, { radius: slopOf(pointer), ...this.reach });
  }

  /** One pick is on its way at a time, and the next is for wherever the pointer is by then. */
  async #followPointer(): Promise<void> {
    this.#hoverBusy = true;
    for (let pointer; this.#hovering && this.#hovering !== pointer; ) {
      pointer = this.#hovering;
      this.#hoveredIn = this.live()?.frame;
      const hit = await this.#under(pointer).catch((error: unknown) => {
        if (isError(error, "invalid")) this.tell("problem", error);
        return null;
      });
      if (this.#hovering as Pointer | undefined) this.tell("hover", hit, pointer);
    }
    this.#hoverBusy = false;
  }
}
