// Adds a shape near the middle of the view, resting on whatever is there, at a size that can be seen.
import { type Op, type Vector3, viewpointOf } from "../../sdk/index.js";
import { add, length, scale } from "../../view/vector.js";
import { lineOfSight, pan, visibleHeight } from "../../view/viewpoint.js";
import { selectNew } from "../review/visibility.js";
import type { OpenScene } from "../state/open-scene.js";
import { labelOf } from "../words.js";

interface Setting {
  /** The side of the cube that the shape should fill. */
  side: number;
  zUp: boolean;
  sight: Vector3;
}

const SHARE_OF_VIEW = 1 / 7;
/** Where to try, in heights of the view from its middle: far enough apart for shapes not to touch. */
const SPOTS = [[0, 0], [0.22, 0], [-0.22, 0], [0, 0.22], [0.22, 0.22], [-0.22, 0.22], [0, -0.22]] as const;

/** The first spot that shows none of the shapes added before, or else the middle. */
async function findSpot({ view, addedShapes }: OpenScene) {
  const { clientWidth: width, clientHeight: height } = view;
  const look = async ([right, down]: readonly [number, number]) => ({
    right,
    down,
    hit: await view.pick(width / 2 + right * height, height / 2 + down * height),
  });
  const spots = await Promise.all(SPOTS.map(look));
  return spots.find(({ hit }) => !hit || !addedShapes.has(hit.node)) ?? look(SPOTS[0]);
}

function upright({ side, zUp }: Setting) {
  return { radius: side / 2, height: side, ...(zUp && { rotation: { euler: [90, 0, 0] } }) };
}

/** Turns +Z to whichever axis points most nearly at the camera. */
function facingCamera([x, y, z]: Vector3) {
  const most = Math.max(Math.abs(x), Math.abs(y), Math.abs(z));
  if (most === Math.abs(z)) return { euler: [0, z > 0 ? 180 : 0, 0] };
  return { euler: most === Math.abs(y) ? [90 * Math.sign(y), 0, 0] : [0, -90 * Math.sign(x), 0] };
}

/** Faces the camera as nearly as an axis does, and unless seen from above or below, stands upright. */
function readable({ sight, zUp }: Setting) {
  const [x, y, z] = sight;
  if (!zUp || Math.abs(z) >= Math.max(Math.abs(x), Math.abs(y))) return facingCamera(sight);
  return { euler: [90, 0, Math.abs(y) >= Math.abs(x) ? (y > 0 ? 0 : 180) : -90 * Math.sign(x)] };
}

const FIELDS = {
  box: ({ side }: Setting) => ({ size: [side, side, side], color: "#e8654a" }),
  sphere: ({ side }: Setting) => ({ radius: side / 2, color: "#4c8bf5" }),
  cylinder: (setting: Setting) => ({ ...upright(setting), color: "#f2b134" }),
  cone: (setting: Setting) => ({ ...upright(setting), color: "#a56de2" }),
  plane: ({ side, sight }: Setting) => ({
    size: [side, side],
    rotation: facingCamera(sight),
    color: "#3dbf9b",
  }),
  disk: ({ side, sight }: Setting) => ({ radius: side / 2, rotation: facingCamera(sight), color: "#e86aa6" }),
  text: (setting: Setting) => ({
    text: "Text",
    size: setting.side / 2,
    depth: setting.side / 10,
    align: "center",
    rotation: readable(setting),
    color: "#f08c3a",
  }),
};

export type Shape = keyof typeof FIELDS;
export const SHAPES = Object.keys(FIELDS) as Shape[];

export async function addShape(open: OpenScene, type: Shape): Promise<void> {
  const { view, scene } = open;
  const { camera } = await view.firstFrame();
  const viewpoint = viewpointOf(camera);
  const [{ right, down, hit }, root] = await Promise.all([findSpot(open), scene.node("root")]);

  const sight = lineOfSight(viewpoint);
  const worldSide = visibleHeight(viewpoint, hit?.position) * SHARE_OF_VIEW;
  const toRoot = new DOMMatrix(root.world).inverse();
  const rootScale = length([toRoot.m11, toRoot.m12, toRoot.m13]);
  const side = Number((worldSide * rootScale).toPrecision(1));
  const centre = hit
    ? add(hit.position, scale(hit.normal, side / rootScale / 2))
    : pan(viewpoint, -right, -down).target;
  const { x, y, z } = toRoot.transformPoint(new DOMPoint(...centre));
  const step = 10 ** (Math.floor(Math.log10(side)) - 2);
  const tidy = (value: number) => Number((Math.round(value / step) * step).toPrecision(15));

  const fields = {
    name: labelOf(type),
    translation: [x, y, z].map(tidy),
    ...FIELDS[type]({ side, zUp: root.fields.up === "z", sight }),
  };
  // First among its siblings, where no transform or material node before it can reach it.
  const op: Op = { op: "add", type, index: 0, fields };
  const { ids } = await open.edit([op], { label: `Add ${type}` });
  if (!ids[0]) return;
  open.addedShapes.add(ids[0]);
  await selectNew(open, [["root", ids[0]]]);
}
