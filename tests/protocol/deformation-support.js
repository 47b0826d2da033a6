// A bar of two bones, for the tests of skins.
import { add } from "../support/harness.js";
import { under } from "./node-support.js";

export const shifted = (x, y = 0, z = 0) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1];
export const aboutZ = (degrees) => ({ axis: [0, 0, 1], degrees });

// It runs along X to 20 and is 4 wide. Its pairs of vertices follow the shoulder, both, and the elbow.
export const BAR = {
  positions: [0, 10, 20].flatMap((x) => [x, -2, 0, x, 2, 0]),
  indices: [0, 2, 3, 0, 3, 1, 2, 4, 5, 2, 5, 3],
  joints: ["shoulder", "elbow"],
  inverse_bind_matrices: [...shifted(0), ...shifted(-10)],
  joint_indices: Array(6).fill([0, 1]).flat(),
  joint_weights: [1, 0, 1, 0, 0.5, 0.5, 0.5, 0.5, 0, 1, 0, 1],
};

// With the elbow at a right angle, its outline is (0, -2), (11, -1), (12, 10), (8, 10), (9, 1), (0, 2).
export const BENT = { rotation: aboutZ(90) };
export const BENT_BOUNDS = [[0, -2, 0], [12, 10, 0]];
export const BENT_AREA = 60;
export const STRAIGHT_BOUNDS = [[0, -2, 0], [20, 2, 0]];

/** The joints come after the bar, so a walk meets them later. */
export const arm = (bar = {}, elbow = {}) => [
  add("arm", "group"),
  ...under("arm", add("bar", "mesh", { ...BAR, color: "red", shading: "unlit", ...bar }), add("shoulder", "group")),
  add("elbow", "group", { translation: [10, 0, 0], ...elbow }, { parent: "shoulder" }),
];
