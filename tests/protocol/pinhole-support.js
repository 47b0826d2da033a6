// The pinhole model as OpenCV states it, and a few boxes to see through it. It uses nothing of the server's.
import { add } from "../support/harness.js";
import { cross, plus, unit } from "../support/projection.js";

const negated = (v) => v.map((c) => -c);

export class Pinhole {
  /** It is rolled, so that no edge of a box runs along a row of pixels. */
  constructor(intrinsics, eye, ahead) {
    const forward = unit(ahead);
    const right = unit(cross(forward, [0.2, 1, 0.1]));
    Object.assign(this, { intrinsics, eye, right, down: cross(forward, right), forward });
  }

  pose(axes = "opencv") {
    const [y, z] = axes === "opencv" ? [this.down, this.forward] : [negated(this.down), negated(this.forward)];
    return [...this.right, 0, ...y, 0, ...z, 0, ...this.eye, 1];
  }

  /** The `camera` setting. */
  setting(axes = "opencv") {
    return { intrinsics: this.intrinsics, pose: this.pose(axes), axes };
  }

  /** From the eye to what pixel (x, y) has at a depth of 1. */
  ray(x, y) {
    const { fx, fy, cx, cy } = this.intrinsics;
    return plus(plus(this.forward, this.right, (x - cx) / fx), this.down, (y - cy) / fy);
  }

  pointAt(x, y, depth) {
    return plus(this.eye, this.ray(x, y), depth);
  }

  /** The nearest of `boxes` at a pixel, as {id, depth, normal, position}; or null. */
  see(boxes, x, y) {
    const ray = this.ray(x, y);
    const hits = boxes.flatMap(({ id, center, size }) => {
      const middle = plus(center, this.eye, -1);
      const [entries, exits] = [-1, 1].map((side) => ray.map((c, i) => (middle[i] + (side * Math.sign(c) * size) / 2) / c));
      const depth = Math.max(...entries);
      const normal = ray.map((c, i) => (entries[i] === depth ? -Math.sign(c) : 0));
      return depth > 0 && depth <= Math.min(...exits) ? [{ id, depth, normal, position: this.pointAt(x, y, depth) }] : [];
    });
    return hits.sort((a, b) => a.depth - b.depth)[0] ?? null;
  }

  /** What is seen just beside a pixel's centre. A rasteriser snaps vertices, and so may give any of it. */
  seeAround(boxes, x, y) {
    const SNAP = 0.01;
    return [[-1, -1], [-1, 1], [1, -1], [1, 1]].map(([u, v]) => this.see(boxes, x + u * SNAP, y + v * SNAP));
  }

  /** Overlapping cubes around pixel (x, y), about 20 pixels high. */
  boxesAround(x, y) {
    return [[-14, -3, 6], [0, 4, 9], [15, -2, 7.5]].map(([u, v, depth], i) => ({
      ...{ id: `box${i}`, center: this.pointAt(x + u, y + v, depth) },
      size: (16 * depth) / this.intrinsics.fy,
    }));
  }
}

export const addBoxes = (boxes, fields = {}) =>
  boxes.map(({ id, center, size }) => add(id, "box", { translation: center, size: [size, size, size], ...fields }));

export const pixelsOf = ({ x = 0, y = 0, width, height }) =>
  Array.from({ length: width * height }, (_, i) => [x + (i % width), y + Math.floor(i / width)]);
