// Checks that speed was not bought with the picture, and that both sides drew the same scene.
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

function psnr(a, b) {
  let squares = 0;
  for (let i = 0; i < a.data.length; i++) {
    squares += i % 4 === 3 ? 0 : (a.data[i] - b.data[i]) ** 2;
  }
  return 10 * Math.log10(255 ** 2 / (squares / (a.width * a.height * 3)));
}

// Each object has its own colour, so a missing one leaves a square in which every pixel is wrong.
function hasWrongBlock(a, b) {
  const isWrong = (i) => Math.abs(a.data[i] - b.data[i]) > WRONG_BY_LEVELS;
  const wrongAbove = new Uint32Array(a.width);
  for (let y = 0; y < a.height; y++) {
    for (let x = 0, tallColumns = 0; x < a.width; x++) {
      const i = (y * a.width + x) * 4;
      wrongAbove[x] = isWrong(i) || isWrong(i + 1) || isWrong(i + 2) ? wrongAbove[x] + 1 : 0;
      tallColumns = wrongAbove[x] >= BLOCK_SIDE ? tallColumns + 1 : 0;
      if (tallColumns === BLOCK_SIDE) {
        return true;
      }
    }
  }
  return false;
}

// Of the pixels that either side drew on, the share that has the same hue in both. Brightness
// differs, since fixed-function lighting works on vertices and not in linear light.
function agreement(a, b) {
  const isDrawn = (rgb) => rgb.some((value, i) => Math.abs(value - STAGE.background[i] * 255) > 1);
  let drawn = 0;
  const same = a.count((pixel, x, y) => {
    const [p, q] = [pixel.slice(0, 3), b.rgb(x, y)];
    if (!isDrawn(p) && !isDrawn(q)) {
      return false;
    }
    drawn++;
    const dot = p[0] * q[0] + p[1] * q[1] + p[2] * q[2];
    const sameHue = dot > SAME_HUE_COSINE * Math.hypot(...p) * Math.hypot(...q);
    const close = p.every((level, i) => Math.abs(level - q[i]) <= SAME_WITHIN_LEVELS);
    return isDrawn(p) && isDrawn(q) && (sameHue || close);
  });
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

function paint(canvas, frames) {
  for (const { parts, attachment } of frames) {
    for (const part of parts) {
      const bytes = attachment.subarray(part.offset, part.offset + part.size);
      canvas.draw(Picture.decode(part.codec, bytes), part);
    }
  }
  return canvas;
}

async function peerPicture(peer, change) {
  const rgb = await peer.pixels(change);
  const picture = new Picture(STAGE.width, STAGE.height);
  picture.data.forEach((_, i, data) => (data[i] = i % 4 === 3 ? 255 : rgb[i - (i >> 2)]));
  return picture;
}

// Gives {worstPsnr, wrongFrames, settledIsExact, agreement, faults}, and saves the last frame of
// each side as PREFIX-diorama.png and PREFIX-peer.png.
export async function checkPictures(scene, peer, camera, changes, prefix) {
  const batches = await record(scene, camera, changes);
  const canvas = new Picture(STAGE.width, STAGE.height);
  const settingsFor = (change) => viewSettings(change.camera ?? camera);
  const result = { worstPsnr: Infinity, wrongFrames: 0 };
  for (const [index, change] of changes.entries()) {
    if (!change.camera) {
      await scene.edit([moveOp(change)]);
    }
    const exact = await scene.render({ ...settingsFor(change), samples: 1 });
    paint(canvas, batches[index]);
    result.worstPsnr = Math.min(result.worstPsnr, psnr(canvas, exact));
    result.wrongFrames += hasWrongBlock(canvas, exact) ? 1 : 0;
  }

  const peers = await peerPicture(peer, changes.at(-1));
  result.agreement = agreement(canvas, peers);
  canvas.save(`${prefix}-diorama.png`);
  peers.save(`${prefix}-peer.png`);

  const final = await scene.render(settingsFor(changes.at(-1)));
  result.settledIsExact = paint(canvas, batches.at(-1)).data.equals(final.data);
  result.faults = [
    result.worstPsnr < LEAST_PSNR && `a moving frame is under ${LEAST_PSNR} dB`,
    result.wrongFrames > 0 && "an object is missing from a moving frame",
    !result.settledIsExact && "the settled frame differs from scene.render",
    !(result.agreement >= LEAST_AGREEMENT) && "the peer's picture shows something else",
  ].filter(Boolean);
  return result;
}
