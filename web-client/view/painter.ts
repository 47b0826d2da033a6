// Decodes one view's frames, and draws them on a canvas in the order they came.
import type { Codecs, Frame, FramePart } from "../sdk/index.js";
import { VideoStream } from "./video-stream.js";

/** After a failure of its decoder, H.264 is left alone for this long, and for longer each time. */
const FIRST_PAUSE_MS = 10_000;
const PAUSE_GROWTH = 4;

type Picture = ImageBitmap | VideoFrame;

/** The server's bytes are already sRGB, and any conversion would make a settled frame inexact. */
const decodeImage = ({ codec, bytes }: FramePart) =>
  createImageBitmap(new Blob([bytes], { type: `image/${codec}` }), { colorSpaceConversion: "none" });

const isWhole = ({ width, height, parts }: Frame) =>
  parts.reduce((area, part) => area + part.width * part.height, 0) >= width * height;

export interface PainterOwner {
  /** Tell the server what can now be decoded. It answers that with a whole frame. */
  offer(codecs: Codecs): void;
  problem(error: Error): void;
}

export class Painter {
  #queue: Promise<unknown> = Promise.resolve();
  #video: VideoStream | undefined;
  #retryAt = Infinity;
  #pauseMs = FIRST_PAUSE_MS;
  /** The canvas lacks a frame, so parts that build on it would show a mixture. */
  #stale = false;
  readonly #closing = new AbortController();

  constructor(
    private readonly canvas: HTMLCanvasElement,
    withVideo: boolean,
    private readonly owner: PainterOwner,
  ) {
    if (withVideo) this.#startVideo();
    const repaint = () => {
      this.#askForWhole();
    };
    canvas.addEventListener("contextrestored", repaint, { signal: this.#closing.signal });
  }

  get codecs(): Codecs {
    return this.#video ? ["h264", "jpeg", "png"] : ["jpeg", "png"];
  }

  /** Gives whether the frame is on the canvas. Images are decoded while earlier frames wait. */
  paint(frame: Frame): Promise<boolean> {
    const images = frame.parts.map((part) => (part.codec === "h264" ? undefined : this.#image(part)));
    const painted = this.#queue.then(async () => {
      const pictures: (Picture | undefined)[] = [];
      try {
        for (const [index, part] of frame.parts.entries()) {
          pictures.push(await (images[index] ?? this.#video?.decode(part)));
        }
        return this.#draw(frame, pictures);
      } catch (error) {
        this.owner.problem(error as Error);
        if (!this.#stale) this.#askForWhole();
        return false;
      } finally {
        for (const picture of pictures) picture?.close();
      }
    });
    this.#queue = painted;
    return painted;
  }

  /** Offers H.264 again if its pause is over. That costs a whole frame, so call it when one is due. */
  retryVideo(): void {
    if (performance.now() < this.#retryAt) return;
    this.#startVideo();
    this.owner.offer(this.codecs);
  }

  /** Wipes the canvas, and drops the frames that wait. */
  close(): void {
    this.#closing.abort();
    this.#video?.close();
    this.canvas.getContext("2d")?.clearRect(0, 0, this.canvas.width, this.canvas.height);
  }

  #startVideo(): void {
    this.#retryAt = Infinity;
    this.#video = new VideoStream((error) => {
      this.#video = undefined;
      this.#retryAt = performance.now() + this.#pauseMs;
      // A browser takes back a decoder that is idle, which says nothing against it.
      if (error.name !== "QuotaExceededError") this.#pauseMs *= PAUSE_GROWTH;
      this.owner.offer(this.codecs);
    });
  }

  async #image(part: FramePart): Promise<ImageBitmap | undefined> {
    try {
      return await decodeImage(part);
    } catch (error) {
      this.owner.problem(error as Error);
      return undefined;
    }
  }

  #askForWhole(): void {
    this.#stale = true;
    this.owner.offer(this.codecs);
  }

  #draw(frame: Frame, pictures: (Picture | undefined)[]): boolean {
    if (this.#closing.signal.aborted) return false;
    if (pictures.includes(undefined)) {
      // A video that failed has asked already. Asking only once keeps a lasting fault from looping.
      const lacksImage = frame.parts.some(({ codec }, index) => codec !== "h264" && !pictures[index]);
      if (lacksImage && !this.#stale) this.#askForWhole();
      this.#stale = true;
      return false;
    }
    this.#stale &&= !isWhole(frame);
    if (this.#stale) return false;
    const { width, height } = frame;
    // Setting a canvas's size wipes it, even to the same size, and parts may cover only some of it.
    if (this.canvas.width !== width || this.canvas.height !== height) {
      Object.assign(this.canvas, { width, height });
    }
    const context = this.canvas.getContext("2d");
    for (const [index, part] of frame.parts.entries()) {
      const picture = pictures[index];
      if (part.codec === "png") context?.clearRect(part.x, part.y, part.width, part.height);
      if (picture) context?.drawImage(picture, part.x, part.y, part.width, part.height);
    }
    return true;
  }
}
