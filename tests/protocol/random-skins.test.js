// After each random edit, every instance of a skinned point is where its joint's matrix says.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, assertClose, link, move, newScene, remove, set, unlink } from "../support/harness.js";
import { times } from "../support/lists.js";
import { Random, idOf, seeds } from "../support/random.js";

const EDITS = 150;
const HOLDERS = times(7, (i) => `n${i}`);
// Point i is at the origin of holder i.
const POINTS = times(3, (i) => `p${i}`);
const jointOf = (point) => HOLDERS[POINTS.indexOf(point)];

function randomOp(r, visits) {
  const holder = r.of(visits.filter(({ id }) => !POINTS.includes(id))).id;
  const place = { parent: holder, ...(r.oneIn(2) && { index: 0 }) };
  const placing = { translation: r.numbers(3, -2), rotation: { euler: r.numbers(3, -180) }, scale: r.between(0.8, 1.2) };
  const id = r.of([...HOLDERS, ...POINTS]);
  const { id: shown, path } = r.of(visits);
  const parent = idOf(path.at(-2) ?? "root");
  const skin = { positions: [0, 0, 0], joints: [jointOf(id)], joint_indices: [0], joint_weights: [1] };
  const fresh = POINTS.includes(id) ? add(id, "points", skin, place) : add(id, r.of(["group", "transform"]), placing, place);
  return r.of([
    fresh, fresh, fresh, set(shown, placing), set(shown, placing), link(id, place), link(id, place),
    move(shown, { ...place, from: parent }), r.oneIn(2) ? unlink(shown, { parent }) : remove(id),
  ]);
}

function sharedSteps(a, b) {
  const first = a.findIndex((step, i) => step !== b[i]);
  return first < 0 ? a.length : first;
}

// The joint's places that branch off nearest to the point, or else the point's own.
function candidates(point, visits) {
  const places = visits.filter(({ id }) => id === jointOf(point.id));
  const most = Math.max(...places.map(({ path }) => sharedSteps(path, point.path)));
  return places.length > 0 ? places.filter(({ path }) => sharedSteps(path, point.path) === most) : [point];
}

for (const seed of seeds("1-2")) {
  test(`skins follow random edits, seed ${seed}`, async (t) => {
    const [r, scene] = [new Random(seed), await newScene(t)];
    let visits = [{ id: "root", path: ["root"] }];
    let carried = 0;
    for (let edit = 0; edit < EDITS; edit++) {
      const op = randomOp(r, visits);
      await scene.edit([op], { live: op.op === "set" }).catch((error) => {
        assert.match(error.kind, /not_found|already_exists|cycle|invalid/);
      });
      ({ visits } = await scene.call("scene.traverse", { include: ["path", "world"] }));
      for (const point of visits.filter(({ id }) => POINTS.includes(id))) {
        const places = candidates(point, visits);
        const [at] = (await scene.get(point.path)).bounds;
        const gaps = places.map(({ world }) => Math.hypot(...at.map((c, i) => c - world[12 + i])));
        assertClose(Math.min(...gaps), 0, 1e-5, `${point.path} after edit ${edit}, ${JSON.stringify(op)}`);
        carried += places[0] !== point;
      }
    }
    assert.ok(carried > 0);
  });
}
