// Decodes frames, and draws them on a canvas in the order they came.
import type { Frame, FramePart } from "../sdk/index.js";

type Decoder = (part: FramePart) => Promise<ImageBitmap>;

/** The server's bytes are already sRGB, and any conversion would make a settled frame inexact. */
const imageDecoder =
  (type: string): Decoder =>
  ({ bytes }) =>
    createImageBitmap(new Blob([bytes], { type }), { colorSpaceConversion: "none" });

const DECODERS = { jpeg: imageDecoder("image/jpeg"), png: imageDecoder("image/png") };

export const CODECS = Object.keys(DECODERS) as (keyof typeof DECODERS)[];

export class Painter {
  #queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly canvas: HTMLCanvasElement) {}

  /** Decoding overlaps with earlier frames'. The frame is dropped if by its turn it is not wanted. */
  paint(frame: Frame, wanted: () => boolean): Promise<void> {
    const decoded = Promise.all(
      frame.parts.map(async (part) => ({ part, image: await DECODERS[part.codec](part) })),
    );
    const painted = Promise.all([decoded, this.#queue]).then(([parts]) => {
      if (wanted()) this.#draw(frame, parts);
      for (const { image } of parts) image.close();
    });
    this.#queue = Promise.allSettled([this.#queue, painted]).then(() => undefined);
    return painted;
  }

  clear(): void {
    this.canvas.getContext("2d")?.clearRect(0, 0, this.canvas.width, this.canvas.height);
  }

  #draw({ width, height }: Frame, parts: { part: FramePart; image: ImageBitmap }[]): void {
    // Setting a canvas's size wipes it, even to the same size, and parts may cover only some of it.
    if (this.canvas.width !== width || this.canvas.height !== height) {
      Object.assign(this.canvas, { width, height });
    }
    const context = this.canvas.getContext("2d");
    for (const { part, image } of parts) {
      context?.clearRect(part.x, part.y, part.width, part.height);
      context?.drawImage(image, part.x, part.y, part.width, part.height);
    }
  }
}
