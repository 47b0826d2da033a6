// Flat geometry on the picture, and the projection that gives a gizmo the same size wherever it is.
import type { Vector3 } from "../../sdk/index.js";
import type { FrameCamera, Place } from "../../view/frame-camera.js";
import { add, dot, length, normalize, scale, subtract } from "../../view/vector.js";

export const between = (from: Place, to: Place): Place => ({ x: to.x - from.x, y: to.y - from.y });
export const inner = (a: Place, b: Place) => a.x * b.x + a.y * b.y;
export const outer = (a: Place, b: Place) => a.x * b.y - a.y * b.x;
export const distance = (a: Place, b: Place) => Math.hypot(a.x - b.x, a.y - b.y);
export const along = (from: Place, way: Place, times: number): Place => ({ x: from.x + way.x * times, y: from.y + way.y * times });

const pairs = (line: Place[]) => line.slice(1).map((to, index) => [line[index] ?? to, to] as const);

export function distanceToLine(place: Place, line: Place[]): number {
  const toSegment = ([from, to]: readonly [Place, Place]) => {
    const way = between(from, to);
    const share = inner(between(from, place), way) / (inner(way, way) || 1);
    return distance(place, along(from, way, Math.min(Math.max(share, 0), 1)));
  };
  return Math.min(...pairs(line).map(toSegment));
}

/** To a convex polygon: 0 within it. */
export function distanceToArea(place: Place, corners: Place[]): number {
  const rim = [...corners, ...corners.slice(0, 1)];
  const sides = pairs(rim).map(([from, to]) => outer(between(from, to), between(from, place)));
  return sides.every((side) => side >= 0) || sides.every((side) => side <= 0) ? 0 : distanceToLine(place, rim);
}

/** The convex polygon around the places. */
export function hull(places: Place[]): Place[] {
  const half = (sorted: Place[]) => {
    const chain: Place[] = [];
    const bendsBack = ([a, b]: Place[], next: Place) => a && b && outer(between(a, b), between(b, next)) <= 0;
    for (const place of sorted) {
      while (bendsBack(chain.slice(-2), place)) chain.pop();
      chain.push(place);
    }
    return chain.slice(0, -1);
  };
  const sorted = [...places].sort((a, b) => a.x - b.x || a.y - b.y);
  return [...half(sorted), ...half(sorted.reverse())];
}

/** Points of a circle about the origin, from the direction `start` and towards `side`. */
export function arc(start: Vector3, side: Vector3, radians = 2 * Math.PI): Vector3[] {
  const count = Math.ceil(Math.abs(radians) * 12) || 1;
  return Array.from({ length: count + 1 }, (_, index) => {
    const angle = (radians * index) / count;
    return add(scale(start, Math.cos(angle)), scale(side, Math.sin(angle)));
  });
}

/**
 * The camera's projection as it is right at a pivot, magnified so that a unit is `radius` pixels.
 * Lines through the pivot point just where they do in the picture, and nothing can fall behind the eye.
 */
export class Sketch {
  /** The length in the world of a CSS pixel. */
  readonly pixel: number;
  readonly toEye: Vector3;

  private constructor(
    readonly camera: FrameCamera,
    readonly pivot: Vector3,
    readonly centre: Place,
    readonly radius: number,
  ) {
    this.pixel = camera.pixelSize(pivot);
    this.toEye = camera.orthographic ? scale(camera.forward, -1) : normalize(subtract(camera.position, pivot));
  }

  /** There is none for a pivot that is behind the eye, or is the eye, as a camera's own is. */
  static at(camera: FrameCamera, pivot: Vector3, radius: number): Sketch | undefined {
    const centre = camera.project(pivot);
    const isApart = length(subtract(pivot, camera.position)) > 1e-9 * length(pivot);
    return centre && isApart ? new Sketch(camera, pivot, centre, radius) : undefined;
  }

  /** A vector from the pivot, in pixels. */
  way(vector: Vector3): Place {
    const { right, up, forward } = this.camera;
    // What lies along the line to the eye does not show, so the vector slides along that into the picture's plane.
    const level = subtract(vector, scale(this.toEye, dot(vector, forward) / dot(this.toEye, forward)));
    return { x: dot(level, right) * this.radius, y: -dot(level, up) * this.radius };
  }

  /** Where the tip of a vector from the pivot is drawn. */
  readonly place = (vector: Vector3): Place => along(this.centre, this.way(vector), 1);
}
