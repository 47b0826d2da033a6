// Every parameter, op and field that the OpenRPC document describes, given every kind of wrong value.
import assert from "node:assert/strict";
import { test } from "node:test";

import { add, set, sharedServer } from "../support/harness.js";
import { http, rawSocket, rpc } from "../support/raw.js";
import { METHODS, SCHEMAS, everyField, formsOf, misspelt, parametersOf, sweptScene, textOf, wrongMembers } from "./values-support.js";

/** What is amiss with the refusal of a fault of values-support.js, if anything. */
function judge(error, { member, key, says, isPastLimit, isFlaw, field = member, op }) {
  if (!error) return "it is accepted";
  const { message, data } = error;
  if (data.kind !== "invalid" && !(isPastLimit && data.kind === "limit")) return `it is ${data.kind}: ${message}`;
  if (data.field !== field || data.op !== op) return `it blames ${data.field} of op ${data.op}: ${message}`;
  // Within a parameter, which `field` names, the message has to name the key too.
  const lacked = [isFlaw || key === field ? undefined : key, says].find((words) => words && !message.includes(words));
  return lacked && `it lacks ${lacked}: ${message}`;
}

const stateOf = async (scene) => {
  const bytes = await scene.export();
  return [bytes, bytes.rev, await scene.client.call("scene.list"), await scene.client.call("token.list")];
};

/** Each fault has its `call`. */
async function assertRefused(t, { scene, send }, faults) {
  const before = await stateOf(scene);
  const replies = await send(faults.map(({ call }) => call));
  const amiss = faults.flatMap((fault, index) => {
    const verdict = judge(replies[index].error, fault);
    return verdict ? `${textOf(fault.call)}: ${verdict}` : [];
  });
  assert.ok(faults.length > 100);
  assert.ok(amiss.length === 0, amiss.join("\n"));
  assert.deepEqual(await stateOf(scene), before);
  t.diagnostic(`${faults.length} refusals`);
}

// The op before the faulty one must be taken back.
const asSecondOp = (scene, op) => ({ op: 1, call: ["scene.edit", { scene: scene.name, ops: [set("ball", { radius: 2 }), op] }] });

// They are given back as they came, and never read as numbers.
const isEchoed = ({ member, value }) => ["tag", "request"].includes(member) && textOf(value).includes("1e999");

test("a wrong parameter of any method is refused by name, and changes nothing", async (t) => {
  const swept = await sweptScene(t);
  const faults = METHODS.flatMap((method) => {
    const { schema, sample } = parametersOf(method, swept);
    // The ops have a test of their own.
    if (schema.properties.ops) schema.properties.ops = { type: "array", items: {} };
    if (method.name === "node.get") schema.required = ["scene"];
    return [...wrongMembers(schema, sample)].map((fault) => {
      const alternative = { error: "ratio", path: "id" }[fault.member];
      return { ...fault, call: [method.name, alternative ? { ...fault.value, [alternative]: undefined } : fault.value] };
    });
  });
  await assertRefused(t, swept, faults.filter((fault) => !isEchoed(fault)));
});

test("a wrong key of any op is refused by name, and changes nothing", async (t) => {
  const swept = await sweptScene(t);
  const RIGHT = { id: "cloud", parent: "root", type: "box", field: "positions", start: 0 };
  const faults = formsOf(SCHEMAS.Op).flatMap(({ schema }) => {
    const { op, ...properties } = schema.properties;
    if (properties.values) properties.values = { $ref: "Array" };
    const sample = Object.fromEntries(schema.required.slice(1).map((key) => [key, RIGHT[key] ?? formsOf(properties[key])[0].sample]));
    return [
      ...[...wrongMembers({ ...schema, properties }, sample)].map((fault) => ({ ...fault, value: { op: op.const, ...fault.value } })),
      { member: "op", says: `did you mean "${op.const}"`, value: { op: misspelt(op.const), ...sample } },
      { member: "op", says: `{"op": "add", ...}`, value: { oop: op.const, ...sample } },
      ...[null, 1, [], {}].flatMap((value) => [{ member: "op", value: { ...sample, op: value } }, { member: "op", value }]),
    ];
  });
  const isRoot = ({ says }) => says === '"root"';
  await assertRefused(t, swept, faults.filter((fault) => !isRoot(fault)).map((fault) => ({ ...fault, ...asSecondOp(swept.scene, fault.value) })));
});

const wrongFields = ({ name, schema }) => [...wrongMembers({ properties: { [name]: schema }, additionalProperties: false }, {})];

// Types that share a field share its reader, so all but the first get one fault.
test("a wrong field of any node type is refused by name, and changes nothing", async (t) => {
  const swept = await sweptScene(t);
  const faults = everyField().flatMap((field, index) => {
    const all = wrongFields(field);
    const opOf = (fields) => (field.type === "root" ? set("root", fields) : add("new", field.type, fields));
    return (field.isFirst ? all : [all[index % all.length]]).map((fault) => ({ ...fault, ...asSecondOp(swept.scene, opOf(fault.value)) }));
  });
  await assertRefused(t, swept, faults);
});

test("so is a wrong field in a view's overrides, and a wrong value in a track", async (t) => {
  const swept = await sweptScene(t);
  const { scene, view } = swept;
  const plain = everyField().filter(({ type, name }) => type === "sphere" && !name.includes("_texture"));
  const faults = plain.flatMap(wrongFields).flatMap((fault) => {
    const key = fault.isFlaw ? undefined : fault.key;
    const overrides = [{ id: "ball", fields: fault.value }];
    const inView = { ...fault, member: "overrides", key, call: ["view.update", { view, overrides }] };
    if (!fault.key || fault.says === "twice" || Object.keys(fault.value).length > 1) return inView;
    const tracks = [{ node: "ball", field: fault.member, times: [0], values: [fault.value[fault.member]] }];
    return [inView, { ...fault, member: "tracks", key, ...asSecondOp(scene, add("new", "animation", { tracks })) }];
  });
  await assertRefused(t, swept, faults);
});

test("a misspelt method, or a short name with two letters swapped, gets a suggestion", async (t) => {
  const { scene, send } = await sweptScene(t);
  const replies = await send(METHODS.map(({ name }) => [misspelt(name), {}]));
  METHODS.forEach(({ name }, index) => assert.ok(replies[index].error.message.includes(`did you mean "${name}"`), name));
  await assert.rejects(scene.edit([set("ball", { nmae: "a" })]), { field: "nmae", message: /did you mean "name"/ });
  await assert.rejects(scene.edit([add("a", "bxo")]), { field: "type", message: /did you mean "box"/ });
});

test("bytes that are not UTF-8 are a parse error in a binary message and over HTTP", async (t) => {
  const { scene } = await sweptScene(t);
  const [raw, before] = [await rawSocket(t), await stateOf(scene)];
  const [head, tail] = JSON.stringify(rpc(1, "scene.edit", { scene: scene.name, ops: [set("ball", { name: "HERE" })] })).split("HERE");
  // Latin-1, a lone continuation, overlong, a surrogate, past U+10FFFF, cut short, and a NUL.
  for (const hex of ["e9", "80", "c0af", "eda080", "f4908080", "e282", "00"]) {
    const json = Buffer.concat([Buffer.from(head), Buffer.from(hex, "hex"), Buffer.from(tail)]);
    const { error } = await raw.exchange(Buffer.concat([Buffer.from(Uint32Array.of(json.length).buffer), json]));
    assert.deepEqual([error?.code, error?.message.includes(`at byte ${head.length}`)], [-32700, true], hex);
    const { status, text } = await http(await sharedServer(), "/rpc", { method: "POST", body: json });
    assert.deepEqual([status, JSON.parse(text).error?.code], [400, -32700], hex);
  }
  assert.deepEqual(await stateOf(scene), before);
});

test("a wrong parameter of render.png is a 400 that names it", async (t) => {
  const { scene } = await sweptScene(t);
  const ofMethod = METHODS.find(({ name }) => name === "scene.render").params.map(({ name }) => name);
  const ofCamera = { position: "0,0,5", target: "0,0,0", up: "0,1,0", direction: "0,0,1", fit: "ball", fov: 30, projection: "perspective", near: 1, far: 9, view: "top" };
  const names = [...ofMethod.filter((name) => !["scene", "outputs", "color_format"].includes(name)), ...Object.keys(ofCamera)];
  const amiss = [];
  for (const name of names) {
    const partner = { position: "target=0,0,0&", target: "position=0,0,5&" }[name] ?? "";
    const values = ["no%20such!", "%00", "%ff", "%ED%A0%80", "{", '{"xxxxxx":1}', "[1e999]", '["\\u0000"]'];
    const cases = [...values.map((value) => [`${name}=${value}`, name]), [`${misspelt(name)}=1`, `did you mean "${name}"`]];
    for (const [query, says] of cases) {
      const { status, text } = await http(await sharedServer(), `/scenes/${scene.name}/render.png?${partner}${query}`);
      if (status !== 400 || !JSON.parse(text).error.message.includes(says)) amiss.push(`${query}: ${status} ${text.slice(0, 200)}`);
    }
  }
  assert.ok(amiss.length === 0, amiss.join("\n"));
});
