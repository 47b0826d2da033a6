// The dialog that saves a picture, with a preview of its framing.
import { html } from "lit";
import { latestOnly } from "../latest.js";
import { ask } from "../panels/dialog.js";
import type { OpenScene } from "../state/open-scene.js";
import { type PictureOptions, renderPicture, savePicture } from "./picture.js";

type Size = [width: number, height: number];

const CUSTOM = "Custom";
const SIZES: Record<string, Size> = { "Full HD": [1920, 1080], "4K": [3840, 2160], "8K": [7680, 4320], Square: [2048, 2048] };
/** Samples for each pixel. */
const QUALITIES = { Draft: 1, Good: 4, Fine: 16, Finest: 64 };
const PREVIEW: Size = [680, 360];

function optionsIn(answers: FormData): PictureOptions {
  const [width = 0, height = 0, samples = 0] = ["width", "height", "samples"].map((name) => Number(answers.get(name)));
  return { width, height, samples, format: answers.get("format") as PictureOptions["format"], transparent: answers.has("transparent") };
}

const field = (form: HTMLFormElement, name: string) => form.elements.namedItem(name) as HTMLInputElement;

/** A preset fills in the sides, typing a side makes the size a custom one, and JPEG has no transparency. */
function keepInStep(form: HTMLFormElement, { name, value }: HTMLInputElement, sizes: Record<string, Size>): void {
  const size = name === "size" ? sizes[value] : undefined;
  if (size) [field(form, "width").valueAsNumber, field(form, "height").valueAsNumber] = size;
  if (name === "width" || name === "height") field(form, "size").value = CUSTOM;
  field(form, "transparent").disabled = field(form, "format").value === "jpeg";
}

async function drawPreview(open: OpenScene, canvas: HTMLCanvasElement, options: PictureOptions): Promise<void> {
  const factor = Math.min(PREVIEW[0] / options.width, PREVIEW[1] / options.height);
  const [width = 1, height = 1] = [options.width, options.height].map((side) => Math.max(Math.round(side * factor), 1));
  const image = await createImageBitmap(await renderPicture(open, { ...options, width, height, samples: 1, format: "png" }));
  Object.assign(canvas, { width, height });
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  image.close();
}

export async function askToSavePicture(open: OpenScene): Promise<void> {
  const { width, height } = await open.view.firstFrame();
  const sizes: Record<string, Size> = { "This view": [width, height], "This view, doubled": [2 * width, 2 * height], ...SIZES };
  const canvas = Object.assign(document.createElement("canvas"), { role: "img", ariaLabel: "Preview", width: 0 });
  // Saving reports whatever is wrong.
  const preview = latestOnly((options: PictureOptions) => drawPreview(open, canvas, options).catch(() => undefined));
  const change = ({ target }: Event) => {
    const { form } = target as HTMLInputElement;
    if (!form) return;
    keepInStep(form, target as HTMLInputElement, sizes);
    if (form.checkValidity()) void preview(optionsIn(new FormData(form)));
  };
  const longest = open.scene.client.info?.limits.render_side ?? "";
  const side = (label: string, value: number) =>
    html`<label>${label} <input name=${label.toLowerCase()} type="number" required min="1" max=${longest} value=${value} /></label>`;
  const quality = ([name, samples]: [string, number]) =>
    html`<option value=${samples} ?selected=${name === "Good"}>${name}</option>`;
  const closing = new AbortController();

  void preview({ width, height, samples: 1, format: "png", transparent: false });
  ask({
    title: "Save a picture",
    body: html`<div class="preview">${canvas}</div>
      <div class="picture-options" @input=${change}>
        <label class="wide">
          Size
          <select name="size" aria-label="Size">
            ${[...Object.keys(sizes), CUSTOM].map((name) => html`<option>${name}</option>`)}
          </select>
        </label>
        ${side("Width", width)} ${side("Height", height)}
        <label>
          Quality
          <select name="samples" aria-label="Quality">
            ${Object.entries(QUALITIES).map(quality)}
          </select>
        </label>
        <label>
          Format <select name="format" aria-label="Format"><option value="png">PNG</option><option value="jpeg">JPEG</option></select>
        </label>
        <label class="wide abreast switch-row">Transparent background <input name="transparent" type="checkbox" role="switch" /></label>
      </div>`,
    verb: "Save",
    run: (answers) => savePicture(open, optionsIn(answers), closing.signal),
    closed: () => {
      closing.abort();
    },
  });
}
