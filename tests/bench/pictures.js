// Checks that speed was not bought with the picture, and that all sides drew the same scene.
import { writeFileSync } from "node:fs";

import { PNG } from "pngjs";

import { Picture } from "../support/picture.js";
import { Viewer, moveOp, viewSettings } from "./diorama.js";
import { STAGE } from "./workloads.js";

const LEAST_PSNR = 26;
const BLOCK_SIDE = 4;
const WRONG_BY_LEVELS = 32;
const SAME_HUE_COSINE = Math.cos((8 * Math.PI) / 180);
// The straight foot of the sRGB curve moves dark colours by a few levels, which is much of their hue.
const SAME_WITHIN_LEVELS = 10;
const LEAST_AGREEMENT = 0.95;

// Trying every filter on every row, as pngjs does by default, takes longer than a check.
const save = (picture, path) => writeFileSync(path, PNG.sync.write({ ...picture }, { filterType: 1 }));

// Gives the PSNR of `a` against `b`, and whether there is a square in which every pixel is wrong. Each
// object has its own colour, so a missing one leaves such a square.
function compare({ width, height, data: a }, { data: b }) {
  const wrongAbove = new Uint32Array(width);
  let [squares, hasWrongBlock] = [0, false];
  for (let y = 0, i = 0; y < height; y++) {
    for (let x = 0, tallColumns = 0; x < width; x++, i += 4) {
      const red = Math.abs(a[i] - b[i]);
      const green = Math.abs(a[i + 1] - b[i + 1]);
      const blue = Math.abs(a[i + 2] - b[i + 2]);
      squares += red * red + green * green + blue * blue;
      wrongAbove[x] = Math.max(red, green, blue) > WRONG_BY_LEVELS ? wrongAbove[x] + 1 : 0;
      tallColumns = wrongAbove[x] >= BLOCK_SIDE ? tallColumns + 1 : 0;
      hasWrongBlock ||= tallColumns === BLOCK_SIDE;
    }
  }
  return { psnr: 10 * Math.log10(255 ** 2 / (squares / (width * height * 3))), hasWrongBlock };
}

// Of the pixels that either side drew on, the share that has the same hue in both. Brightness
// differs, since the peers do not light in linear space.
function agreement({ data: a }, { data: b }) {
  const background = STAGE.background.map((value) => value * 255);
  const distance = (p, i, q, j) =>
    Math.max(Math.abs(p[i] - q[j]), Math.abs(p[i + 1] - q[j + 1]), Math.abs(p[i + 2] - q[j + 2]));
  const dot = (p, q, i) => p[i] * q[i] + p[i + 1] * q[i + 1] + p[i + 2] * q[i + 2];
  let [drawn, same] = [0, 0];
  for (let i = 0; i < a.length; i += 4) {
    const inA = distance(a, i, background, 0) > 1;
    const inB = distance(b, i, background, 0) > 1;
    drawn += inA || inB ? 1 : 0;
    if (inA && inB) {
      const sameHue = dot(a, b, i) > SAME_HUE_COSINE * Math.sqrt(dot(a, a, i) * dot(b, b, i));
      same += sameHue || distance(a, i, b, i) <= SAME_WITHIN_LEVELS ? 1 : 0;
    }
  }
  return same / drawn;
}

// Gives the frames that a view gets up to each change, and at last up to its settling. They are
// decoded later, so that the changes follow one another as closely as when they are timed.
async function record(scene, camera, changes) {
  const viewer = await Viewer.open(scene, camera, "png");
  const batches = [];
  for (const change of changes) {
    await viewer.show(change);
    batches.push(viewer.frames.splice(0));
  }
  await viewer.untilSettled();
  await viewer.view.close();
  return [...batches, viewer.frames];
}

// A frame's parts may cover any of the canvas, or none. Those under a later whole one are not decoded.
function paint(canvas, frames) {
  const parts = frames.flatMap(({ parts, attachment }) => parts.map((part) => ({ ...part, attachment })));
  const lastWhole = parts.findLastIndex(({ width, height }) => width === canvas.width && height === canvas.height);
  for (const { codec, attachment, offset, size, x, y, width, height } of parts.slice(Math.max(lastWhole, 0))) {
    const picture = Picture.decode(codec, attachment.subarray(offset, offset + size));
    if (picture.width !== width || picture.height !== height) {
      throw new Error("a part has a lower resolution, though its view is not adaptive");
    }
    for (let row = 0; row < height; row++) {
      picture.data.copy(canvas.data, 4 * ((y + row) * canvas.width + x), 4 * row * width, 4 * (row + 1) * width);
    }
  }
  return canvas;
}

// Resolves to a function that decodes the picture, so that the server can draw the next meanwhile.
async function renderExactly(scene, camera, change) {
  const [, { attachment, outputs }] = await Promise.all([
    change.camera || scene.edit([moveOp(change)]),
    scene.call("scene.render", { ...viewSettings(change.camera ?? camera), samples: 1 }),
  ]);
  const { offset, size } = outputs.color;
  return () => Picture.decode("png", attachment.subarray(offset, offset + size));
}

// Compares `count` of the moving frames, evenly spread and ending with the last, with scene.render.
async function checkMoving(scene, camera, changes, count, batches, canvas) {
  const steps = Array.from({ length: count }, (_, i) => Math.ceil(((i + 1) * changes.length) / count) - 1);
  const result = { worstPsnr: Infinity, wrongFrames: 0 };
  let next = renderExactly(scene, camera, changes[steps[0]]);
  for (const [i, step] of steps.entries()) {
    const decodeExact = await next;
    next = i + 1 < count && renderExactly(scene, camera, changes[steps[i + 1]]);
    paint(canvas, batches.slice(i === 0 ? 0 : steps[i - 1] + 1, step + 1).flat());
    const { psnr, hasWrongBlock } = compare(canvas, decodeExact());
    result.worstPsnr = Math.min(result.worstPsnr, psnr);
    result.wrongFrames += hasWrongBlock ? 1 : 0;
  }
  return result;
}

// Gives {worstPsnr, wrongFrames, settledIsExact, agreements, faults}, with an agreement for each peer.
// Saves the last moving frame of each side as PREFIX-NAME.png.
export async function checkPictures(scene, camera, changes, checked, peers, prefix) {
  const batches = await record(scene, camera, changes);
  const canvas = new Picture(STAGE.width, STAGE.height);
  const count = Math.min(checked, changes.length);
  const { worstPsnr, wrongFrames } = await checkMoving(scene, camera, changes, count, batches, canvas);
  save(canvas, `${prefix}-Diorama.png`);

  const agreements = {};
  for (const peer of peers) {
    const picture = await peer.picture(changes.at(-1));
    agreements[peer.name] = agreement(canvas, picture);
    save(picture, `${prefix}-${peer.name}.png`);
  }

  const final = await scene.render(viewSettings(changes.at(-1).camera ?? camera));
  const settledIsExact = paint(canvas, batches.at(-1)).data.equals(final.data);
  const faults = [
    worstPsnr < LEAST_PSNR && `a moving frame is under ${LEAST_PSNR} dB`,
    wrongFrames > 0 && "an object is missing from a moving frame",
    !settledIsExact && "the settled frame differs from scene.render",
    ...peers.map(({ name }) => !(agreements[name] >= LEAST_AGREEMENT) && `${name}'s picture shows something else`),
  ].filter(Boolean);
  return { worstPsnr, wrongFrames, settledIsExact, agreements, faults };
}
