// The id under a pixel against the pick there, after each of many random edits.
// DIORAMA_SEEDS=100-120 runs those seeds in place of the usual ones.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isDeepStrictEqual } from "node:util";

import { RpcError } from "../support/client.js";
import { clear, connect, newScene } from "../support/harness.js";
import { Random, RandomEditor, seeds } from "../support/random.js";

const EDITS = 100;
const [WIDTH, HEIGHT] = [64, 48];
const [INSTANCES_A_PICTURE, OTHER_PIXELS] = [12, 4];

// In pixels. OpenGL may move a corner by a sixteenth, and a round end is drawn as a polygon.
const SLACK = 1 / 8;
const ORTHOGRAPHIC_PIXEL = 0.2;

function randomSettings(r, editor) {
  const direction = r.numbers(3, -1);
  const distance = r.oneIn(6) ? 3 : 11;
  const position = direction.map((c) => (c * distance) / Math.hypot(...direction));
  const lens = r.oneIn(3) ? { projection: "orthographic", height: HEIGHT * ORTHOGRAPHIC_PIXEL } : {};
  const depths = r.oneIn(6) ? { near: distance - 2, far: distance + 1 } : {};
  const { id, path } = editor.any();
  const hidden = { ...(r.oneIn(2) ? { id } : { path }), fields: { visible: false } };
  return {
    ...{ width: WIDTH, height: HEIGHT, camera: { position, target: [0, 0, 0], ...lens, ...depths } },
    root: r.oneIn(12) ? editor.any("group").id : null,
    only: r.oneIn(12) ? [editor.any("instances").id, editor.any().id] : null,
    overrides: r.oneIn(4) ? [{ id: editor.any().id, fields: { scale: 1.5 } }] : r.oneIn(8) ? [hidden] : null,
  };
}

/** For each pixel, the path that it shows or null. */
async function renderPaths(scene, settings) {
  const { attachment, outputs } = await scene.call("scene.render", { ...settings, outputs: ["id"] });
  const { offset, paths } = outputs.id;
  const idAt = (_, pixel) => attachment.readUInt32LE(offset + 4 * pixel);
  return Array.from({ length: WIDTH * HEIGHT }, idAt).map((id) => (id ? paths[id - 1] : null));
}

// One pixel each of some instances, so that thin ones count; and beside each, where it may be missing.
function samplePixels(r, shown) {
  const pixelsOf = new Map();
  shown.forEach((path, pixel) => path && (pixelsOf.get(path) ?? pixelsOf.set(path, []).get(path)).push(pixel));
  const instances = [...pixelsOf.values()];
  const pixels = [];
  while (instances.length > 0 && pixels.length < INSTANCES_A_PICTURE) {
    pixels.push(r.of(instances.splice(r.below(instances.length), 1)[0]));
  }
  const beside = pixels.slice(0, OTHER_PIXELS).map((pixel) => (pixel + r.of([1, WIDTH])) % shown.length);
  return [...pixels, ...beside, r.below(shown.length)];
}

const names = (hit, path) => isDeepStrictEqual(hit?.path ?? null, path);

/** Only the picture, and never the pick, shows what is not pickable. */
async function isUnpickable(scene, path) {
  const nodes = await Promise.all(path.map((_, last) => scene.get(path.slice(0, last + 1))));
  return nodes.some(({ fields }) => fields.pickable === false);
}

async function isOnAnEdge({ view, x, y, hit }) {
  const steps = [-SLACK, 0, SLACK];
  const hits = await Promise.all(steps.flatMap((dx) => steps.map((dy) => view.pick(x + dx, y + dy))));
  return hits.some((beside) => !names(beside, hit?.path ?? null));
}

/** The hit on what was drawn, with nothing to hide it; or null. */
async function pickAlone({ view, settings, x, y, drawn }, { radius, ...lens } = {}) {
  if (!drawn) return null;
  await view.update({ only: [drawn], camera: { ...settings.camera, ...lens } });
  const hit = await view.pick(x, y, { radius });
  await view.update(settings);
  return names(hit, drawn) ? hit : null;
}

/** A line or point is drawn up to a pixel's worth nearer than it is, so a plane cuts it elsewhere. */
async function isStrokeAtAPlane({ scene, settings: { camera } }, hit) {
  const { type, appearance } = await scene.get(hit.path);
  const eye = camera.position;
  const depth = eye.reduce((sum, c, i) => sum + c * (c - hit.position[i]), 0) / Math.hypot(...eye);
  const lift = camera.projection ? ORTHOGRAPHIC_PIXEL : depth / 100;
  const isStroke = type === "lines" || type === "points" || appearance.draw !== "filled";
  return isStroke && [camera.near ?? 0, camera.far].some((plane) => Math.abs(depth - plane) <= lift);
}

/** Why the two may differ, or null. */
async function ambiguity(pixel) {
  const { scene, drawn, hit } = pixel;
  if (drawn && (await isUnpickable(scene, drawn))) return "unpickable";
  if (await isOnAnEdge(pixel)) return "edge";
  const alone = await pickAlone(pixel);
  // A sliver can lie between the picks around the pixel.
  if (!alone && (await pickAlone(pixel, { radius: SLACK }))) return "edge";
  for (const each of [hit, await pickAlone(pixel, { near: undefined, far: undefined })]) {
    if (each && (await isStrokeAtAPlane(pixel, each))) return "edge";
  }
  return hit && alone && Math.abs(alone.distance - hit.distance) < 1e-4 ? "coincident" : null;
}

class Tally extends Map {
  of(key) {
    return this.get(key) ?? 0;
  }

  add(...keys) {
    for (const key of keys) this.set(key, this.of(key) + 1);
  }
}

async function comparePicture(r, editor, view, tally, where) {
  const { scene } = editor;
  const settings = randomSettings(r, editor);
  if (settings.root) Object.assign(settings, { only: null, overrides: null });
  const [shown] = await Promise.all([renderPaths(scene, settings), view.update(settings)]);
  // It draws numbers of its own, so that what a driver does at an edge cannot change later edits.
  const sampler = new Random(r.below(2 ** 31));
  const pixels = await Promise.all(
    samplePixels(sampler, shown).map(async (index) => {
      const [x, y] = [index % WIDTH, Math.floor(index / WIDTH)];
      return { scene, view, settings, x, y, drawn: shown[index], hit: await view.pick(x, y) };
    }),
  );
  for (const pixel of pixels) {
    const { x, y, drawn, hit } = pixel;
    if (names(hit, drawn)) {
      tally.add("agreed", ...(hit ? editor.typesOn(hit).map((type) => `picked ${type}`) : ["empty"]));
    } else {
      const reason = await ambiguity(pixel);
      assert.ok(reason, `${where}: ${JSON.stringify({ x, y, drawn, hit, settings })}`);
      tally.add(reason);
    }
  }
}

async function tryEdit(editor, ops, tally) {
  try {
    await editor.scene.edit(ops);
  } catch (error) {
    if (!(error instanceof RpcError) || error.kind === "internal") throw error;
    return;
  }
  for (const { op, type } of ops) tally.add(`op.${op}`, ...(type ? [`added ${type}`] : []));
  await editor.look();
}

async function runSeed(t, client, seed, tally) {
  const r = new Random(seed);
  const editors = [];
  for (let i = 0; i < 2; i++) editors.push(new RandomEditor(r, await newScene(t, [], { client }), editors));
  const views = await Promise.all(editors.map(({ scene }) => scene.openView({ width: WIDTH, height: HEIGHT })));
  for (let edit = 0; edit <= EDITS; edit++) {
    const editor = r.of(editors);
    await tryEdit(editor, edit < EDITS ? editor.edit() : [clear()], tally);
    // Sometimes the other, which may inline it.
    const shown = r.oneIn(4) ? r.below(editors.length) : editors.indexOf(editor);
    await comparePicture(r, editors[shown], views[shown], tally, `seed ${seed}, edit ${edit}`);
  }
  await Promise.all(views.map((view) => view.close()));
}

test("the id under a pixel is the pick there, after every random edit", async (t) => {
  const client = await connect(t);
  const tally = new Tally();
  for (const seed of seeds("1-4")) await runSeed(t, client, seed, tally);
  t.diagnostic(["agreed", "unpickable", "edge", "coincident"].map((key) => `${tally.of(key)} ${key}`).join(", "));

  const { schemas } = (await client.call("rpc.discover")).components;
  const types = schemas.NodeTypeName.enum.filter((type) => type !== "root");
  const shapes = types.filter((type) => "shape_matrix" in schemas[`fields.${type}`].properties);
  const atLeast = (least, keys) => assert.deepEqual(keys.filter((key) => tally.of(key) < least), []);
  atLeast(3, Object.keys(schemas).filter((name) => name.startsWith("op.")));
  atLeast(3, types.map((type) => `added ${type}`));
  atLeast(25, [...shapes, "switch", "lod", "instances", "inline", "anchor"].map((type) => `picked ${type}`));
  atLeast(200, ["empty"]);
  assert.ok(tally.of("edge") < tally.of("agreed") / 50);
  assert.ok(tally.of("coincident") < tally.of("agreed") / 20);
});
