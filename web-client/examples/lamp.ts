// The configurator's product, as the ops of one edit.
import type { Fields, NodeTypeName, Op } from "../view/index.js";

/** A radius and a height. */
type Profile = [number, number][];

const SLICES = 96;

const add = (id: string, type: NodeTypeName, parent: string, fields: Fields = {}): Op => ({ op: "add", id, type, parent, fields });

const curve = (steps: number, at: (share: number) => [number, number]): Profile =>
  Array.from({ length: steps + 1 }, (_, step) => at(step / steps));

/** Turns a profile, given from the bottom up, about the Y axis. */
function turned(profile: Profile): Fields {
  const around = Array.from({ length: SLICES }, (_, slice) => slice);
  const angle = (slice: number) => (2 * Math.PI * slice) / SLICES;
  const vertex = (ring: number, slice: number) => ring * SLICES + (slice % SLICES);
  const quad = (ring: number, slice: number) =>
    [[0, 0], [0, 1], [1, 1], [0, 0], [1, 1], [1, 0]].map(([up = 0, on = 0]) => vertex(ring + up, slice + on));
  return {
    positions: profile.flatMap(([radius, y]) => around.flatMap((slice) => [radius * Math.sin(angle(slice)), y, radius * Math.cos(angle(slice))])),
    indices: profile.slice(1).flatMap((_, ring) => around.flatMap((slice) => quad(ring, slice))),
  };
}

const SHADES: Record<string, Profile> = {
  dome: curve(24, (share) => [0.2 * Math.cos((share * Math.PI) / 2), 0.16 * Math.sin((share * Math.PI) / 2)]),
  cone: [[0.21, 0], [0.06, 0.17], [0, 0.17]],
  drum: [[0.16, 0], [0.16, 0.18], [0, 0.18]],
};

const FOOT: Profile = [[0.115, 0], ...curve(32, (share) => [0.014 + 0.101 * (1 - share) ** 5, 0.01 + 0.27 * share ** 2])];

export const LAMP: Op[] = [
  { op: "set", id: "root", fields: { camera: "camera", ambient_light: "#9a9793", ambient_occlusion: 1 } },
  add("camera", "camera", "root", {
    fov: 26,
    matrix: [{ translation: [0, 0, 1.85] }, { rotation: { euler: [-8, 20, 0] } }, { translation: [0, 0.21, 0] }],
  }),
  add("key", "light", "root", { color: "#fff4e6", intensity: 0.85, shadows: true, softness: 14, rotation: { euler: [-42, -28, 0] } }),
  add("rim", "light", "root", { color: "#dce8ff", intensity: 0.45, rotation: { euler: [-20, 125, 0] } }),
  add("table", "cylinder", "root", {
    ...{ radius: 0.3, height: 0.024, slices: SLICES, translation: [0, -0.012, 0] },
    ...{ color: "#7b5b43", roughness: 0.7, pickable: false },
  }),
  add("foot", "mesh", "root", { ...turned(FOOT), roughness: 0.3 }),
  add("head", "group", "root", { translation: [0, 0.32, 0] }),
  add("bulb", "sphere", "head", { radius: 0.045, color: "#e8e6e0", pickable: false }),
  add("glow", "light", "head", { kind: "spot", color: "#ffc878", intensity: 0.09, inner_angle: 10, outer_angle: 48, rotation: { euler: [-90, 0, 0] } }),
  add("shade", "switch", "head", { roughness: 0.38 }),
  ...Object.entries(SHADES).map(([name, profile]) => add(name, "mesh", "shade", turned(profile))),
];
