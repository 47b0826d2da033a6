// What the tests of formats with a hierarchy share.
import { assertClose, set } from "../support/harness.js";

export const ofType = (model, type) => model.nodes.filter((node) => node.type === type);

// The fields of the first shape.
export const shapeOf = (model) => ofType(model, "mesh")[0].fields;

export const assertBounds = (model, bounds, what) => assertClose(model.stats.bounds, bounds, 1e-4, what);

// With the model's first animation held at `time`.
export async function assertBoundsAt(model, time, bounds) {
  await model.scene.edit([set(ofType(model, "animation")[0].id, { time })]);
  assertClose((await model.scene.stats()).bounds, bounds, 1e-4, `the bounds at ${time} s`);
}

// The share of the picture's width and of its height that the model's first camera shows covered,
// through the middle.
export async function coverage(model) {
  const side = 100;
  await model.scene.edit([set("model", { shading: "unlit", color: "white", override: true })]);
  const camera = { node: ofType(model, "camera")[0].id };
  const picture = await model.scene.render({ width: side, height: side, camera, background: "black" });
  const share = (at) => Array.from({ length: side }, (_, i) => at(i)[0]).filter((red) => red > 127).length / side;
  return [share((x) => picture.rgb(x, side / 2)), share((y) => picture.rgb(side / 2, y))];
}

// The red of the unit square's middle, from the front, by the model's own lights.
export async function litRed(model) {
  const camera = { position: [0.5, 0.5, 10], target: [0.5, 0.5, 0], projection: "orthographic", height: 0.01 };
  await model.scene.edit([set("root", { ambient_light: "black" })]);
  return (await model.scene.render({ width: 8, height: 8, camera, background: "black" })).rgb(4, 4)[0];
}
