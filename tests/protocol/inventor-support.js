// For the tests of Open Inventor and VRML, which a build without Coin skips.
import { test } from "node:test";

import { connect } from "../support/harness.js";
import { importModel } from "./import-support.js";

export const INVENTOR = "#Inventor V2.1 ascii\n";
export const VRML1 = "#VRML V1.0 ascii\n";
export const VRML97 = "#VRML V2.0 utf8\n";

export function coinTest(name, run) {
  test(name, async (t) => {
    const { formats } = await (await connect(t)).call("server.info");
    return formats.includes("iv") ? run(t) : t.skip("this build has no Coin");
  });
}

export const inventor = (t, text, files) =>
  importModel(t, { "a.iv": INVENTOR + text, ...files }, { main: "a.iv" });

export const vrml = (t, text, files) =>
  importModel(t, { "a.wrl": VRML97 + text, ...files }, { main: "a.wrl" });

// The colour at each [x, y], seen from the front with the model's own lights and materials.
export async function colorsAt(model, points, settings = {}) {
  const colors = [];
  for (const [x, y] of points) {
    const camera = { position: [x, y, 10], target: [x, y, 0], projection: "orthographic", height: 0.01 };
    const size = { width: 1, height: 1, samples: 1 };
    const picture = await model.scene.render({ ...size, camera, background: [0, 0, 0], ...settings });
    colors.push(picture.rgb(0, 0));
  }
  return colors;
}
