// Seeded random edits that use every node type and op, and keep their shapes near the origin.
import { add, clear, copy, link, move, remove, set, unlink } from "./ops.js";

/** The seeds of a test: the range `usual`, such as "1-4", or the one in DIORAMA_SEEDS. */
export function seeds(usual) {
  const [first, last = first] = (process.env.DIORAMA_SEEDS ?? usual).split("-").map(Number);
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

export class Random {
  #state;

  constructor(seed) {
    this.#state = seed;
  }

  /** Mulberry32. */
  between(low, high) {
    let bits = (this.#state = (this.#state + 0x6d2b79f5) | 0);
    bits = Math.imul(bits ^ (bits >>> 15), bits | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return low + ((high - low) * ((bits ^ (bits >>> 14)) >>> 0)) / 2 ** 32;
  }

  below(count) {
    return Math.floor(this.between(0, count));
  }

  oneIn(count) {
    return this.below(count) === 0;
  }

  of(list) {
    return list[this.below(list.length)];
  }

  numbers(count, low, high = -low) {
    return Array.from({ length: count }, () => this.between(low, high));
  }
}

const HOLDERS = ["group", "switch", "lod", "instances", "inline", "anchor"];
const WITHOUT_APPEARANCE = ["camera", "light", "light_off", "fog", "animation", "sound"];
const CROWDED = 36;

// An L, which is concave, and a triangle that leans out of its plane.
const POLYGONS = [-1, -1, 0, 1, -1, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, -1, 1, 0, 0.3, 0.3, 0, 2, 0, 1, 1, 2, 0];

function entryMatrix(r) {
  const angle = r.between(0, 2 * Math.PI);
  const [c, s] = [Math.cos(angle), Math.sin(angle)];
  const [x, y] = [r.of([1, -1]), r.of([1, 0.2, 1.5])];
  return [c * x, s * x, 0, 0, -s * y, c * y, 0, 0, 0, 0, 1, 0, ...r.numbers(3, -2.5), 1];
}

const tube = (r) => ({ radius: r.between(0.4, 1), slices: r.of([5, 24]), caps: !r.oneIn(3) });
const track = (node, field, values) => ({ node, field, times: [0, 1], values });

// For each type, its own fields. Animations stand still, so that a render and a pick see one pose.
const OWN_FIELDS = {
  root: (r) => ({ up: r.of(["y", "z"]) }),
  group: () => ({}),
  transform: () => ({}),
  material: () => ({}),
  switch: (r) => ({ which: r.of([0, 0, 1, "all", "all", "none"]) }),
  lod: (r) => ({ ranges: [r.between(8, 12), r.between(12, 14)], center: r.numbers(3, -1) }),
  anchor: () => ({ url: "there" }),
  inline: (r, { source }) => ({ scene: source.name, node: r.of(source.nodes).id }),
  instances: (r) =>
    r.oneIn(2)
      ? { positions: r.numbers(9, -2.5), matrices: null }
      : { positions: null, matrices: [...entryMatrix(r), ...entryMatrix(r)] },
  camera: (r) => ({ fov: r.between(30, 60) }),
  light: (r) => ({ global: r.oneIn(2) }),
  light_off: (r, { any }) => ({ light: any("light").id }),
  fog: (r) => ({ end: r.between(5, 50) }),
  box: (r) => ({ size: r.numbers(3, 0.5, 2) }),
  sphere: (r) => ({ radius: r.between(0.4, 1.2), slices: r.of([5, 24]), stacks: r.of([3, 12]) }),
  cylinder: tube,
  cone: tube,
  disk: (r) => ({ radius: r.between(0.8, 1.5), inner_radius: r.of([0, 0.5]) }),
  plane: (r) => ({ size: r.numbers(2, 1, 3) }),
  mesh: (r, { any }) => ({
    positions: POLYGONS,
    face_sizes: [6, 3],
    face_materials: r.oneIn(2) ? [any("material").id, null] : null,
  }),
  lines: (r) => ({ positions: r.numbers(12, -2), strip: r.oneIn(2) }),
  points: (r) => ({ positions: r.numbers(15, -2) }),
  text: (r) => ({
    ...{ text: r.of(["H", "Жo", "■"]), size: r.between(2, 3), depth: r.of([0, 0.4]) },
    ...{ billboard: r.oneIn(2), on_top: r.oneIn(3) },
  }),
  animation: (r, { any }) => ({
    time: r.between(0, 1),
    tracks: [
      track(any().id, "translation", [r.numbers(3, -2), r.numbers(3, -2)]),
      track(any("switch").id, "which", ["all", 0]),
    ],
  }),
  sound: (r) => ({ playing: r.oneIn(2) }),
};

function commonFields(r, type, { any }) {
  const sometimes = (count, name, value) => (r.oneIn(count) ? { [name]: value } : {});
  const spread = type === "root" || type === "transform" ? 0.5 : 2;
  const general = {
    translation: r.numbers(3, -spread),
    ...sometimes(2, "rotation", { euler: r.numbers(3, -180) }),
    ...sometimes(5, "scale", [r.of([1, -1]), r.between(0.5, 1.5), 1]),
    ...sometimes(6, "restore", r.of(["all", "transform", "none"])),
    ...(type !== "root" && { visible: !r.oneIn(16), pickable: !r.oneIn(24) }),
  };
  if (WITHOUT_APPEARANCE.includes(type)) return general;
  return {
    ...general,
    ...sometimes(6, "draw", r.of(["filled", "lines", "lines", "points"])),
    ...sometimes(6, "cull", r.of(["back", "front", "none"])),
    ...sometimes(6, "opacity", r.of([0, 0.5, 1])),
    ...sometimes(3, "line_width", r.between(0.5, 5)),
    ...sometimes(3, "point_size", r.between(0.5, 7)),
    ...sometimes(6, "material", any("material").id),
    ...sometimes(12, "override", true),
  };
}

export const idOf = (step) => step.replace(/[#[].*/, "");

/** Makes ops for one scene. It knows the nodes that were attached when it last looked. */
export class RandomEditor {
  nodes = [{ id: "root", type: "root", path: ["root"] }];
  #added = 0;
  #detached = [];

  /** `sources` lists the editors whose scenes it may inline. */
  constructor(random, scene, sources) {
    Object.assign(this, { random, scene, sources, name: scene.name });
  }

  async look() {
    const { visits } = await this.scene.call("scene.traverse", { include: ["type", "path"] });
    this.nodes = visits
      .filter((visit) => !visit.inline)
      .map(({ id, type, path }) => ({ id, type, path, parent: path.length > 1 ? idOf(path.at(-2)) : id }));
  }

  /** The types of its own nodes on the path of a hit. */
  typesOn({ path, inline }) {
    const ids = path.map(idOf);
    const own = inline ? ids.slice(0, ids.indexOf(inline) + 1) : ids;
    return own.map((id) => this.nodes.find((node) => node.id === id).type);
  }

  /** An attached node, of that type if there is one. */
  any = (type) => {
    const matching = this.nodes.filter((node) => node.type === type);
    return this.random.of(matching.length > 0 ? matching : this.nodes);
  };

  #fields(type) {
    const context = { any: this.any, source: this.random.of(this.sources) };
    return { ...commonFields(this.random, type, context), ...OWN_FIELDS[type](this.random, context) };
  }

  #place() {
    const r = this.random;
    const parent = r.oneIn(3) ? "root" : this.any(r.of(HOLDERS)).id;
    return r.oneIn(2) ? { parent, index: 0 } : { parent };
  }

  #add() {
    const r = this.random;
    const type = r.of(r.oneIn(5) ? HOLDERS : Object.keys(OWN_FIELDS).filter((name) => name !== "root"));
    const replace = r.oneIn(10);
    const id = replace ? this.any().id : `n${++this.#added}`;
    return add(id, type, this.#fields(type), { ...this.#place(), ...(replace && { replace }) });
  }

  #change(kind) {
    const r = this.random;
    const { id, type, parent } = this.any(kind === "splice" && r.of(["lines", "points", "instances"]));
    if (kind === "unlink") this.#detached.push(id);
    return {
      set: () => set(id, this.#fields(type)),
      splice: () => ({ op: "splice", id, field: "positions", start: 0, values: r.numbers(3, -2) }),
      link: () => link(this.#detached.pop() ?? id, this.#place()),
      unlink: () => unlink(id, { parent }),
      move: () => move(id, { ...this.#place(), from: parent, keep_world: r.oneIn(2) }),
      copy: () => copy(id, this.#place()),
      remove: () => remove(id, { missing_ok: r.oneIn(2) }),
    }[kind]();
  }

  /** A few ops, which may be refused. */
  edit() {
    const r = this.random;
    if (this.nodes.length > 2 * CROWDED) return [clear()];
    if (this.nodes.length < CROWDED / 2) return Array.from({ length: 4 }, () => this.#add());
    const kinds = ["set", "set", "splice", "link", "link", "unlink", "move", "move", "copy", "remove"];
    const change = this.#change(r.of(kinds));
    return this.nodes.length < CROWDED ? [this.#add(), this.#add(), change] : [change];
  }
}
