// How the costs of a workload grow when it has ten times the boxes or triangles.
import { join } from "node:path";

import { withServer } from "./diorama.js";
import { Contender, alternate, changesOf } from "./measure.js";
import { checkPictures } from "./pictures.js";
import { city, scan, seededRandom } from "./workloads.js";

// A million boxes are too many for one message, so both sizes come in edits of this many.
const OPS_AN_EDIT = 10_000;
// Each takes an exact render of the whole scene.
const MOST_CHECKED = 3;

const count = (number) => number.toLocaleString("en");

const KINDS = {
  city: { make: city, sides: [316, 1000], size: ({ objects }) => `${count(objects.length)} boxes` },
  scan: { make: scan, sides: [1000, 3163], size: ({ meshes }) => `${count(meshes[0].indices.length / 3)} triangles` },
};

// Each size has a server of its own, and they take turns.
async function measureKind(name, connections, options) {
  const { make, sides, size } = KINDS[name];
  const workloads = sides.map((side) => make(seededRandom(options.seed), side));
  const contenders = [];
  for (const [index, workload] of workloads.entries()) {
    contenders.push(await Contender.load(...connections[index], workload, OPS_AN_EDIT));
  }
  const changes = changesOf(workloads[0], options.frames);
  const times = await alternate(contenders, changes);
  const checked = Math.min(options.checked, MOST_CHECKED);
  const rows = [];
  for (const [index, contender] of contenders.entries()) {
    const figures = await contender.finish();
    const prefix = join(options.pictures, `${name}-${sides[index]}`);
    const pictures = await checkPictures(contender.scene, workloads[index].camera, changes, checked, [], prefix);
    rows.push({ name, size: size(workloads[index]), times: times[index], ...figures, pictures, ordinary: rows[0] });
  }
  return rows;
}

export function measureTenfold(name, options) {
  return withServer(options.diorama, (...first) =>
    withServer(options.diorama, (...second) => measureKind(name, [first, second], options)),
  );
}
