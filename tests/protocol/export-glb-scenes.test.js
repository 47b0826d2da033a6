// GLB export of whole scenes: random ones, the templates, and the models in DIORAMA_MODELS.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { RpcError } from "../support/client.js";
import { add, connect, newScene, remove, set } from "../support/harness.js";
import { long } from "../support/long.js";
import { MODELS_FOLDER, NEEDS_MODELS, expectedFigures, filesOf } from "../support/model-files.js";
import { Random, RandomEditor, seeds } from "../support/random.js";
import { SEEN, assertAlike, exportGlb, from, importGlb, roundTrip } from "./export-support.js";
import { importInto } from "./import-support.js";

const UNLIT = { shading: "unlit", line_width: 1, override: true };
const [EDITS, EDITS_A_PICTURE] = [60, 10];

// What glTF cannot hold is taken out of random ops, so that the pictures must agree.
const PORTABLE = {
  lod: { ranges: [1000, 2000] },
  light: { on: false },
  light_off: { light: null },
  fog: { start: 1e6, end: 2e6 },
  text: { billboard: false, on_top: false },
  instances: (r) => r.oneIn(3) && { matrices: null, positions: r.numbers(51, -3) },
};

// Of two surfaces in one place, either may show.
function setAside(r, { parent, index, ...op }) {
  const aside = `aside${r.below(2 ** 31)}`;
  return [add(aside, "group", { translation: r.numbers(3, -1) }, { parent, index }), { ...op, parent: aside }];
}

function makePortable(r, editor, op) {
  if (op.op === "link" || op.op === "copy") return setAside(r, op);
  if (!op.fields) return op;
  const own = PORTABLE[op.type ?? editor.nodes.find(({ id }) => id === op.id).type];
  const { line_width, point_size, ...fields } = { ...op.fields, ...(own instanceof Function ? own(r) : own) };
  // Only a node with an appearance has had either of those.
  const color = (line_width ?? point_size) && r.numbers(3, 0.2, 1);
  return { ...op, fields: { ...fields, color } };
}

async function editAtRandom(r, editor) {
  try {
    await editor.scene.edit(editor.edit().flatMap((op) => makePortable(r, editor, op)));
  } catch (error) {
    if (!(error instanceof RpcError) || error.kind === "internal") throw error;
  }
  await editor.look();
}

// Hidden lights put out the studio too, and glTF does not have them. So both get one sun.
const SUN = add("sun", "light", { rotation: { euler: [-30, 20, 0] } }, { index: 0 });
const AMBIENT = { ambient_light: "#888" };

async function compare(t, r, { scene }, where) {
  await scene.edit([SUN, set("root", AMBIENT)]);
  const { up = "y" } = (await scene.get("root")).fields;
  const glb = await exportGlb(scene);
  const copy = await importGlb(t, scene, glb, { ...AMBIENT, up });
  const view = from([r.between(-8, 8), r.between(-8, 8), r.of([-9, 9])]);
  const shown = assertAlike(await copy.render(view), await scene.render(view), where);
  await scene.edit([remove(SUN.id)]);
  return shown;
}

test("random scenes", async (t) => {
  const client = await connect(t);
  let [pictures, shown] = [0, 0];
  for (const seed of seeds("1-3")) {
    const [r, editors] = [new Random(seed), []];
    for (let i = 0; i < 2; i++) editors.push(new RandomEditor(r, await newScene(t, [], { client }), editors));
    for (let edit = 1; edit <= EDITS; edit++) {
      const editor = r.of(editors);
      await editAtRandom(r, editor);
      if (edit % EDITS_A_PICTURE === 0) {
        shown += await compare(t, r, editor, `seed ${seed}, edit ${edit}`);
        pictures++;
      }
    }
  }
  assert.ok(shown / pictures > 300, `${shown} pixels show something in ${pictures} pictures`);
});

for (const template of ["studio", "motorcycle", "robot"]) {
  test(`the ${template} template`, async (t) => {
    const scene = await newScene(t, [], { template });
    // glTF has not the robot's phong, its wide lines or the scopes of its lights.
    if (template === "robot") await scene.edit([set("root", UNLIT)]);
    const { up, ambient_light, exposure } = (await scene.get("root")).fields;
    const { camera } = await scene.render(SEEN);
    await roundTrip(t, scene, { views: [from(camera.position, camera.target)], root: { up, ambient_light, exposure } });
  });
}

async function checkModel(t, path) {
  const scene = await newScene(t);
  await importInto(scene, filesOf(path));
  if (path.endsWith(".obj")) await scene.edit([set("model", UNLIT)]);
  const { camera } = await scene.render(SEEN);
  const { copy } = await roundTrip(t, scene, { views: [from(camera.position, camera.target)] });
  assert.equal((await copy.stats()).triangles, (await scene.stats()).triangles);
}

test("real models", long(NEEDS_MODELS), async (t) => {
  for (const path of Object.keys(expectedFigures())) {
    if (/\.(gltf|glb|obj|stl|ply)$/i.test(path)) await t.test(path, (t) => checkModel(t, join(MODELS_FOLDER, path)));
  }
});
