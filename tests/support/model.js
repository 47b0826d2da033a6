// A scene as a subscriber would keep it, written from the protocol's text. Needs no test runner.
import assert from "node:assert/strict";

import { assetName, bytesOf } from "./client.js";

const ARRAY_TYPES = { f32: Float32Array, f64: Float64Array, u32: Uint32Array, u16: Uint16Array, u8: Uint8Array };

// The bytes of every asset that a slice may name.
const assets = new Map();

/** A typed array as a slice of its own asset reads back. Models can then splice it. */
export function sliceOf(array) {
  const asset = assetName(array);
  assets.set(asset, bytesOf(array));
  const type = Object.keys(ARRAY_TYPES).find((name) => array instanceof ARRAY_TYPES[name]);
  return { asset, type, offset: 0, count: array.length };
}

function numbersOf(array) {
  if (Array.isArray(array)) return [...array];
  const { buffer } = Uint8Array.from(assets.get(array.asset).subarray(array.offset));
  return [...new ARRAY_TYPES[array.type](buffer, 0, array.count)];
}

export class Model {
  #nodes = new Map();

  /** Starts as `graph`, which has the form that readGraph gives, or as an empty scene. */
  constructor(graph = { root: { type: "root", fields: {}, children: [] } }) {
    for (const [id, { type, fields, children }] of Object.entries(graph)) {
      const links = children.map((step) => step.split("#")).map(([id, place = 1]) => ({ id, place: Number(place) }));
      this.#nodes.set(id, { type, fields: { ...fields }, links });
    }
  }

  get ids() {
    return [...this.#nodes.keys()];
  }

  /** In the form that readGraph gives. */
  get graph() {
    const describe = ([id, { type, fields, links }]) => {
      const children = links.map(({ id, place }) => (place > 1 ? `${id}#${place}` : id));
      return [id, { type, fields: { ...fields }, parents: this.#parentsOf(id).sort(), children }];
    };
    return Object.fromEntries([...this.#nodes].map(describe));
  }

  /** Takes the ops that scene.changed may hold, with values as they read back. Throws if one does not fit. */
  apply(ops) {
    for (const op of ops) {
      if (op.op === "add") this.#add(op);
      else if (op.op === "set") this.#set(op);
      else if (op.op === "splice") this.#splice(op);
      else if (op.op === "link") this.#link(op);
      else if (op.op === "unlink") this.#unlink(op);
      else if (op.op === "remove") this.#remove(op);
      else if (op.op === "clear") this.#nodes = new Map([["root", { ...this.#need("root"), links: [] }]]);
      else assert.fail(`${op.op} is not a resolved op`);
    }
    return this;
  }

  #need(id) {
    assert.ok(this.#nodes.has(id), `the model has no ${id}`);
    return this.#nodes.get(id);
  }

  #parentsOf(id) {
    return this.ids.filter((parent) => this.#nodes.get(parent).links.some((link) => link.id === id));
  }

  #add({ id, type, fields = {}, parent = "root", index }) {
    assert.ok(!this.#nodes.has(id), `the model already has ${id}`);
    this.#nodes.set(id, { type, fields: {}, links: [] });
    this.#set({ id, fields });
    if (parent !== null) this.#link({ id, parent, index });
  }

  #set({ id, fields }) {
    const node = this.#need(id);
    node.fields = Object.fromEntries(Object.entries({ ...node.fields, ...fields }).filter(([, v]) => v !== null));
  }

  #splice({ id, field, start, remove, values }) {
    const { fields } = this.#need(id);
    const old = fields[field] ?? [];
    const [numbers, added] = [numbersOf(old), numbersOf(values)];
    assert.ok(start + (remove ?? 0) <= numbers.length, `a splice passes the end of ${id}'s ${field}`);
    numbers.splice(start, remove ?? added.length, ...added);
    fields[field] = Array.isArray(old) ? numbers : sliceOf(ARRAY_TYPES[old.type].from(numbers));
  }

  #placesOf(id, parent) {
    this.#need(id);
    return this.#need(parent).links.filter((link) => link.id === id).map((link) => link.place);
  }

  #link({ id, parent, index, place }) {
    const [{ links }, taken] = [this.#need(parent), this.#placesOf(id, parent)];
    assert.ok(!taken.includes(place) && (index ?? 0) <= links.length, `${id} does not fit under ${parent}`);
    links.splice(index ?? links.length, 0, { id, place: place ?? Math.max(0, ...taken) + 1 });
  }

  #unlink({ id, parent, index, place = Math.max(...this.#placesOf(id, parent)) }) {
    const { links } = this.#need(parent);
    const found = links.findIndex((link) => link.id === id && link.place === place);
    assert.ok(found >= 0 && found === (index ?? found), `${id} is not there under ${parent}`);
    links.splice(found, 1);
  }

  #remove({ id, missing_ok }) {
    if (missing_ok && !this.#nodes.has(id)) return;
    const { links } = this.#need(id);
    this.#nodes.delete(id);
    for (const node of this.#nodes.values()) node.links = node.links.filter((link) => link.id !== id);
    for (const link of links) {
      if (this.#parentsOf(link.id).length === 0) this.#remove({ id: link.id, missing_ok: true });
    }
  }
}
