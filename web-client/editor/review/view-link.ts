// What a link says of a view: the camera, the section, and what is hidden. It stands after the `#`, which no server sees.
import type { Path, Vector3, Viewpoint } from "../../sdk/index.js";
import type { OpenScene } from "../state/open-scene.js";
import { cutOf, type Plane, planeOf, Section } from "./section.js";
import { Visibility } from "./visibility.js";

type Entry = [name: string, value: string];

/** Enough for a close look at something a million times further from the origin. */
const DIGITS = 12;

const numbers = (...values: number[]) => values.map((value) => Number(value.toPrecision(DIGITS))).join();

function cameraEntries(camera: Viewpoint): Entry[] {
  const points = (["position", "target", "up"] as const).map((name): Entry => [name, numbers(...camera[name])]);
  return [...points, camera.projection === "perspective" ? ["fov", numbers(camera.fov)] : ["height", numbers(camera.height)]];
}

export function viewEntries(open: OpenScene): Entry[] {
  const [{ camera }, { cut }, { hidden, isolated }] = [open.view, open.part(Section), open.part(Visibility)];
  const entries = camera ? cameraEntries(camera) : [];
  if (cut) entries.push([cut.capped ? "section" : "open-section", numbers(...planeOf(cut))]);
  const paths = (name: string, list: Path[]) => list.map((path): Entry => [name, path.slice(1).join()]);
  return [...entries, ...paths("hide", hidden), ...paths("only", isolated)];
}

export function linkTo(scene: string, entries: Entry[]): string {
  const url = new URL(location.pathname, location.href);
  url.searchParams.set("scene", scene);
  url.hash = new URLSearchParams(entries).toString().replaceAll("%2C", ",");
  return url.href;
}

function numbersIn(given: URLSearchParams, name: string, count: number): number[] {
  const values = (given.get(name) ?? "").split(",").map((text) => (text.trim() ? Number(text) : NaN));
  if (values.length === count && values.every(Number.isFinite)) return values;
  throw new Error(`its ${name} should be ${count === 1 ? "a number" : `${count} numbers`}; the link may have been cut short`);
}

function cameraIn(given: URLSearchParams): Viewpoint {
  const point = (name: string) => numbersIn(given, name, 3) as Vector3;
  const pose = { position: point("position"), target: point("target"), up: point("up") };
  const [size = 0] = numbersIn(given, given.has("height") ? "height" : "fov", 1);
  return given.has("height") ? { ...pose, projection: "orthographic", height: size } : { ...pose, projection: "perspective", fov: size };
}

/** Shows what the page's address says, if anything. */
export async function showLinkedView(open: OpenScene): Promise<void> {
  const given = new URLSearchParams(location.hash.slice(1));
  const camera = given.has("position") ? cameraIn(given) : undefined;
  const section = ["section", "open-section"].find((name) => given.has(name));
  const cut = section ? cutOf(numbersIn(given, section, 4) as Plane, section === "section") : undefined;
  if (cut && !Number.isFinite(cut.offset)) throw new Error("its section plane has no direction");
  const paths = (name: string) => given.getAll(name).map((steps) => ["root", ...steps.split(",")]);
  const [hidden, isolated] = [paths("hide"), paths("only")];
  if (!camera && !cut && hidden.length + isolated.length === 0) return;

  // A view that opened with a camera which the server refuses would show nothing at all.
  await open.view.firstFrame();
  if (camera) open.view.camera = camera;
  open.part(Section).show(cut);
  await open.part(Visibility).restore({ hidden, isolated });
}
