// A shop's configurator. Choices are overrides of one view, so every visitor has their own, and none
// needs the right to edit. Only the first visit, which makes the scene, needs an admin.
import { savedToken, takeTokenFromAddress } from "../editor/state/address.js";
import { connect, type DioramaView, type Overrides, type ShowSettings } from "../view/index.js";
import { LAMP } from "./lamp.js";

const SCENE = "lamp";
const BASE_PRICE = 180;

const form = document.forms[0] as HTMLFormElement;
const view = document.querySelector("diorama-view") as DioramaView;

const optionsOf = (name: string) => [...form.querySelectorAll<HTMLInputElement>(`[name=${name}]`)];
const chosen = (name: string) => optionsOf(name).find(({ checked }) => checked);

function settingsOf(): ShowSettings {
  const [lit, height] = [chosen("lit") !== undefined, Number(chosen("height")?.value)];
  const overrides: Overrides = [
    { id: "shade", fields: { which: Number(chosen("shape")?.value), color: chosen("shade")?.value } },
    { id: "foot", fields: { color: chosen("foot")?.value, scale: [1, height, 1] } },
    { id: "head", fields: { translation: [0, 0.28 * height + 0.02, 0] } },
    { id: "glow", fields: { on: lit } },
    { id: "bulb", fields: { emissive: lit ? "#ffdca0" : "black" } },
  ];
  return { overrides };
}

function showChoices(): void {
  view.update(settingsOf());
  const choices = [...form.querySelectorAll<HTMLInputElement>(":checked")];
  const price = choices.reduce((sum, { dataset }) => sum + Number(dataset.price ?? 0), BASE_PRICE);
  (form.elements.namedItem("price") as HTMLOutputElement).value = `€${price}`;
}

function chooseNext(name: string): void {
  const options = optionsOf(name);
  options[(options.findIndex(({ checked }) => checked) + 1) % options.length]?.click();
}

async function makeScene(token: string | undefined): Promise<void> {
  const client = await connect({ url: new URL(".", location.href).href, token });
  try {
    const scene = client.scene(SCENE);
    const { rev } = await scene.create({ exist_ok: true });
    if (rev === 0) await scene.edit(LAMP, { if_rev: rev });
  } finally {
    client.close();
  }
}

view.on("pick", (hit) => {
  if (hit) chooseNext(hit.path.includes("shade") ? "shade" : "foot");
});
view.on("hover", (hit) => view.classList.toggle("on-part", hit !== null));
for (const swatch of form.querySelectorAll<HTMLInputElement>(".swatches input")) swatch.style.background = swatch.value;
form.addEventListener("change", showChoices);
showChoices();

takeTokenFromAddress();
// If that fails, the scene may be there all the same. If not, the view says what is wrong.
await makeScene(savedToken()).catch(() => undefined);
view.setAttribute("token", savedToken() ?? "");
view.setAttribute("scene", SCENE);
