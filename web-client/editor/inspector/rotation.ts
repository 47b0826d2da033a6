import type { Vector3 } from "../../sdk/index.js";

const DEGREES = 180 / Math.PI;
const halfTurned = (degrees: number) => (degrees > 0 ? degrees - 180 : degrees + 180);
const effort = (angles: Vector3) => angles.reduce((sum, angle) => sum + Math.abs(angle), 0);

/** Degrees about fixed X, then Y, then Z. Of the two answers, the one that a person would type. */
export function eulerAngles(quaternion: number[]): Vector3 {
  const norm = Math.hypot(...quaternion);
  const [x = 0, y = 0, z = 0, w = 1] = quaternion.map((part) => part / norm);
  const sinPitch = 2 * (w * y - z * x);
  const [rollSin, rollCos] = [2 * (w * x + y * z), 1 - 2 * (x * x + y * y)];
  const cosPitch = Math.hypot(rollSin, rollCos);
  const pitch = Math.atan2(sinPitch, cosPitch) * DEGREES;
  // At a quarter turn about Y, the other two turn about the same line, and X takes it all.
  const locked = cosPitch < 1e-6;
  const roll = locked
    ? Math.atan2(2 * (w * x - y * z), 1 - 2 * (x * x + z * z)) * DEGREES
    : Math.atan2(rollSin, rollCos) * DEGREES;
  const yaw = locked ? 0 : Math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)) * DEGREES;

  const first: Vector3 = [roll, pitch, yaw];
  const second: Vector3 = [halfTurned(roll), -halfTurned(pitch), halfTurned(yaw)];
  const best = effort(second) < effort(first) - 1e-6 ? second : first;
  return best.map((angle) => Number(angle.toFixed(7))) as Vector3;
}
