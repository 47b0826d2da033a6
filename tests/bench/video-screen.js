// Plays frames on a canvas in Chromium, through the web client's own painter, and compares that with
// exact pictures.
/* global document, createImageBitmap, OffscreenCanvas, window */
import { launchChromium, painterScript } from "../browser/chromium.js";
import { viewSettings } from "./diorama.js";

// The PNG file of what a moving frame from this camera should show.
export async function exactPng(scene, camera) {
  const { attachment, outputs } = await scene.call("scene.render", { ...viewSettings(camera), samples: 1 });
  return attachment.subarray(outputs.color.offset, outputs.color.offset + outputs.color.size);
}

// Of red, green and blue, over all the frames whose mean squared errors these are.
export const psnrOf = (errors) => 10 * Math.log10((255 ** 2 * errors.length) / errors.reduce((a, b) => a + b, 0));

// This runs in the page.
async function play(frames) {
  const bytesOf = Uint8Array.fromBase64;
  const pixelsOf = (image) => {
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    return context.getImageData(0, 0, image.width, image.height).data;
  };
  const canvas = document.createElement("canvas");
  const painter = new window.Painter(canvas, true, { offer() {}, problem() {} });
  const errors = [];
  for (const { parts, exact, ...frame } of frames) {
    const painted = await painter.paint({ ...frame, parts: parts.map((part) => ({ ...part, bytes: bytesOf(part.bytes) })) });
    if (!painted) throw new Error("Chromium could not decode a frame");
    if (!exact) continue;
    const [shown, wanted] = [canvas, await createImageBitmap(new Blob([bytesOf(exact)]))].map(pixelsOf);
    let squares = 0;
    for (let i = 0; i < shown.length; i++) squares += (shown[i] - wanted[i]) ** 2;
    errors.push(squares / (frame.width * frame.height * 3));
  }
  painter.close();
  return errors;
}

// Gives `use` a function that plays a list of {width, height, parts, exact}, each part with its `bytes`,
// and gives the mean squared error of each frame that has an `exact` PNG.
export async function withScreen(server, use) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.addInitScript(painterScript());
    // Any page on loopback will do, to be a secure context.
    await page.goto(`${server.url}/healthz`);
    const asText = ({ width, height, parts, exact }) => ({
      width,
      height,
      parts: parts.map((part) => ({ ...part, bytes: part.bytes.toString("base64") })),
      exact: exact?.toString("base64"),
    });
    return await use((frames) => page.evaluate(play, frames.map(asText)));
  } finally {
    await browser.close();
  }
}
