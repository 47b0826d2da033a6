// Between the world and the element, through the camera of one frame.
import type { Camera, Vector3 } from "../sdk/index.js";
import type { Size } from "./device-size.js";
import { add, dot, normalize, scale, subtract } from "./vector.js";

/** In CSS pixels from the element's top left. */
export interface Place {
  x: number;
  y: number;
}

export interface Ray {
  origin: Vector3;
  /** Of unit length. */
  direction: Vector3;
}

/** A depth is a distance in front of the eye, along the line of sight. */
export class FrameCamera {
  readonly position: Vector3;
  /** The picture's own directions in the world, of unit length. */
  readonly right: Vector3;
  readonly up: Vector3;
  readonly forward: Vector3;
  readonly orthographic: boolean;
  /** At depth 1, or at any if orthographic: CSS pixels to a unit, and where the line of sight is. */
  readonly #zoom: Place;
  readonly #centre: Place;

  constructor({ position, view_matrix: view, projection_matrix: lens, projection }: Camera, { width, height }: Size) {
    const row = (index: number) => [0, 4, 8].map((column) => view[column + index]) as Vector3;
    const entry = (index: number) => lens[index] ?? 0;
    this.position = position;
    [this.right, this.up, this.forward] = [row(0), row(1), scale(row(2), -1)];
    this.orthographic = projection === "orthographic";
    this.#zoom = { x: (entry(0) * width) / 2, y: (-entry(5) * height) / 2 };
    this.#centre = { x: ((1 + entry(12) - entry(8)) * width) / 2, y: ((1 - entry(13) + entry(9)) * height) / 2 };
  }

  /** A point of the world as its distances to the right of the eye, above it and in front of it. */
  relative(point: Vector3): Vector3 {
    const offset = subtract(point, this.position);
    return [dot(offset, this.right), dot(offset, this.up), dot(offset, this.forward)];
  }

  /** Where a point shows, which may be outside the element. A point behind a perspective eye has no place. */
  project(point: Vector3): (Place & { depth: number }) | undefined {
    const [right, up, depth] = this.relative(point);
    const spread = this.#spread(depth);
    if (spread <= 0) return undefined;
    const [centre, zoom] = [this.#centre, this.#zoom];
    return { x: centre.x + (right * zoom.x) / spread, y: centre.y + (up * zoom.y) / spread, depth };
  }

  unproject(x: number, y: number, depth: number): Vector3 {
    const spread = this.#spread(depth);
    const right = scale(this.right, ((x - this.#centre.x) * spread) / this.#zoom.x);
    const up = scale(this.up, ((y - this.#centre.y) * spread) / this.#zoom.y);
    return add(this.position, add(add(right, up), scale(this.forward, depth)));
  }

  ray(x: number, y: number): Ray {
    const origin = this.unproject(x, y, 0);
    return { origin, direction: normalize(subtract(this.unproject(x, y, 1), origin)) };
  }

  /** The length in the world of one CSS pixel, at a point. */
  pixelSize(point: Vector3): number {
    return this.#spread(this.relative(point)[2]) / -this.#zoom.y;
  }

  #spread(depth: number): number {
    return this.orthographic ? 1 : depth;
  }
}
