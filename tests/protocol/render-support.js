// What the tests of pixels share: a flat view in which a unit is a pixel, and colour arithmetic.
import { Picture, add, assertClose } from "../support/harness.js";

export const [RED, GREEN, BLUE] = [[255, 0, 0], [0, 255, 0], [0, 0, 255]];
export const [BLACK, WHITE] = [[0, 0, 0], [255, 255, 255]];

// Odd, so that whole coordinates are the centres of pixels.
export const SIDE = 65;
export const FLAT = {
  ...{ width: SIDE, height: SIDE, background: "black", samples: 1 },
  camera: { position: [0, 0, 100], target: [0, 0, 0], projection: "orthographic", height: SIDE },
};
// The same in the plane z = 0.
export const PERSPECTIVE = { camera: { position: [0, 0, SIDE / 2], target: [0, 0, 0], fov: 90 } };

/** A Picture that also has `at(x, y)`: the RGB that is so far right of and above its centre. */
export async function look(scene, settings = {}) {
  const picture = await scene.render({ ...FLAT, ...settings });
  const at = (x = 0, y = 0) => picture.rgb(picture.width / 2 + x, picture.height / 2 - y);
  return Object.assign(picture, { at });
}

/** A function of (x, y), counted as for `look`, that gives each output there. It also has `rev` and all `colors`. */
export async function outputsOf(scene, settings) {
  const { attachment, outputs, width, height, rev } = await scene.call("scene.render", { ...FLAT, color_format: "rgba8", ...settings });
  const read = (name, Numbers) => outputs[name] && new Numbers(new Uint8Array(attachment.subarray(outputs[name].offset).subarray(0, outputs[name].size)).buffer);
  const [colors, depths, normals] = [read("color", Uint8Array), read("depth", Float32Array), read("normal", Float32Array)];
  const [ids, labels] = [read("id", Uint32Array), read("label", Uint32Array)];
  const at = (x = 0, y = 0) => {
    const i = Math.floor(height / 2 - y) * width + Math.floor(width / 2 + x);
    return {
      color: colors && [...colors.subarray(i * 4, i * 4 + 4)],
      normal: normals && [...normals.subarray(i * 3, i * 3 + 3)],
      ...{ depth: depths?.[i], label: labels?.[i], path: outputs.id?.paths[ids[i] - 1] },
    };
  };
  return Object.assign(at, { rev, colors: colors && Buffer.from(colors) });
}

/** Each of `samples` is [x, y, rgb]. */
export function assertColors(picture, samples, tolerance = 0) {
  for (const [x, y, rgb] of samples) assertClose(picture.at(x, y), rgb, tolerance, `(${x}, ${y})`);
}

/** A plane that fills the flat view, unless `fields` gives its size. */
export const wall = (fields, id = "wall") => add(id, "plane", { size: [200, 200], ...fields });
export const card = (id, fields) => wall({ shading: "unlit", ...fields }, id);

/** Uploads an image. `rows` lists rows of RGB or RGBA texels, from the top. */
export function putImage(scene, rows) {
  const bytes = rows.flat().flatMap(([r, g, b, a = 255]) => [r, g, b, a]);
  return scene.put(new Picture(rows[0].length, rows.length, Buffer.from(bytes)).png());
}

// IEC 61966-2-1.
export const toLinear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
export const toSrgb = (c) => (c <= 0.0031308 ? c * 12.92 : 1.055 * c ** (1 / 2.4) - 0.055);

/** Linear light as levels from 0 to 255, not rounded. A single number is a grey. */
export function levels(light) {
  return (Array.isArray(light) ? light : [light, light, light]).map((c) => 255 * toSrgb(Math.min(c, 1)));
}

/** The Khronos PBR Neutral tone map. */
export function neutral(color) {
  const least = Math.min(...color);
  const shifted = color.map((c) => c - (least < 0.08 ? least - least ** 2 / 0.16 : 0.04));
  const peak = Math.max(...shifted);
  if (peak <= 0.76) return shifted;
  const compressed = 1 - 0.24 ** 2 / (peak + 1 - 2 * 0.76);
  const kept = 1 / (0.15 * (peak - compressed) + 1);
  return shifted.map((c) => ((c * compressed) / peak) * kept + compressed * (1 - kept));
}

// Half a level for rounding, and the rest for a device's arithmetic and its sRGB tables.
export const SHADED = 1.5;

export const radians = (degrees) => (degrees * Math.PI) / 180;
export const aboutY = (degrees) => ({ axis: [0, 1, 0], degrees });
/** Where `aboutY` takes +Z. */
export const turned = (degrees) => [Math.sin(radians(degrees)), 0, Math.cos(radians(degrees))];
