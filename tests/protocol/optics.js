// glTF's reflectance models as the specifications write them, and their integrals by brute force.
import { dot, unit } from "../support/projection.js";

export const halfway = (a, b) => unit(a.map((c, i) => c + b[i]));
export const schlick = (f0, cosine) => f0 + (1 - f0) * (1 - cosine) ** 5;

/** Appendix B's specular term, with Heitz's height-correlated masking. */
export function ggx(roughness, normal, toLight, toEye) {
  const [nl, nv, nh] = [toLight, toEye, halfway(toLight, toEye)].map((v) => dot(normal, v));
  const alpha2 = roughness ** 4;
  const distribution = alpha2 / (Math.PI * (nh * nh * (alpha2 - 1) + 1) ** 2);
  const lambda = (cosine) => (Math.sqrt(1 + alpha2 * (1 / cosine ** 2 - 1)) - 1) / 2;
  return distribution / (1 + lambda(nl) + lambda(nv)) / (4 * nl * nv);
}

/** That of KHR_materials_sheen. */
export function charlie(roughness, normal, toLight, toEye) {
  const [nl, nv, nh] = [toLight, toEye, halfway(toLight, toEye)].map((v) => dot(normal, v));
  const alpha = roughness ** 2;
  const distribution = ((2 + 1 / alpha) * (1 - nh * nh) ** (0.5 / alpha)) / (2 * Math.PI);
  const table = [[21.5473, 25.3245], [3.82987, 3.32435], [0.19823, 0.16801], [-1.9776, -1.27393], [-4.32054, -4.85967]];
  const [a, b, c, d, e] = table.map(([rough, smooth]) => rough + (smooth - rough) * (1 - alpha) ** 2);
  const fit = (x) => a / (1 + b * x ** c) + d * x + e;
  const lambda = (cosine) => Math.exp(cosine < 0.5 ? fit(cosine) : 2 * fit(0.5) - fit(1 - cosine));
  return distribution / (1 + lambda(nl) + lambda(nv)) / (4 * nl * nv);
}

/** The integral of `f(toLight)` times the cosine, over the hemisphere about +Z. */
export function overHemisphere(f) {
  const STEPS = 200;
  let sum = 0;
  for (let i = 0; i < STEPS; i++) {
    const down = (((i + 0.5) / STEPS) * Math.PI) / 2;
    const [sine, cosine] = [Math.sin(down), Math.cos(down)];
    for (let j = 0; j < STEPS; j++) {
      const around = ((j + 0.5) / STEPS) * 2 * Math.PI;
      sum += f([sine * Math.cos(around), sine * Math.sin(around), cosine]) * cosine * sine;
    }
  }
  return (sum * Math.PI ** 2) / STEPS ** 2;
}
