// Runs the JSON of the manual: messages, ops, parameters and results, told apart by their keys.
import assert from "node:assert/strict";

import { contract } from "../support/contract.js";
import { Picture, add, ownServer } from "../support/harness.js";
import { MODELS, demoScene } from "./setting.js";

const ELIDED = "sha256:…";
const SMALL = { width: 32, height: 24, samples: 1 };

async function runMessage(scene, { id, method, params }) {
  if (contract.document["x-notifications"].some(({ name }) => name === method)) {
    contract.checkNotification({ jsonrpc: "2.0", method, params });
  } else {
    // A notification's refusal would go unseen, so it is sent as a call.
    await scene.client.call(method, method === "scene.render" ? { ...params, ...SMALL } : params).catch((error) => {
      if (id !== undefined || method !== "import.cancel" || error.kind !== "not_found") throw error;
    });
  }
}

async function runImport(scene, params) {
  for (const name in params.files) params.files[name] = await scene.put(MODELS[name]);
  await scene.call("scene.import", params);
}

/** The manual leaves its `camera` and `timing` empty. */
async function checkFrame(scene, frame) {
  const { camera, timing } = await (await scene.openView({ width: 8, height: 8 })).frame();
  contract.checkNotification({ jsonrpc: "2.0", method: "view.frame", params: { ...frame, camera, timing } });
}

async function checkLogLine(_, line, t) {
  const server = await ownServer(t, ["--log-format", "json", "--no-example"]);
  await server.stop();
  const timeless = (text) => text.replace(/\d/g, "0");
  assert.ok(server.stderr.split("\n").map(timeless).includes(timeless(JSON.stringify(line))), server.stderr);
}

const call = (method) => (scene, params) => scene.call(method, params);

// The first whose key the value has.
const RUNNERS = {
  method: runMessage,
  op: (scene, op) => scene.edit([op]),
  files: runImport,
  format: call("scene.export"),
  match: call("scene.traverse"),
  ratio: call("scene.simplify"),
  clip: (scene, settings) => scene.render({ ...settings, ...SMALL }),
  intrinsics: (scene, camera) => scene.render({ camera, ...SMALL }),
  frame: checkFrame,
  level: checkLogLine,
  size: (_, result) => assert.ok(contract.accepts("StoredAsset", result)),
  count: async (scene, slice) => scene.edit([add("cloud", "points", { positions: { ...slice, asset: await scene.put(new Float32Array(slice.count)) } })]),
};

export async function runJson(t, { text }) {
  const scene = await demoScene(t, text);
  const whole = text.includes(ELIDED) ? text.replaceAll(ELIDED, await scene.put(new Picture(2, 1).png())) : text;
  // Each value starts a line.
  for (const value of whole.split(/\n(?=\{)/).map((each) => JSON.parse(each))) {
    const key = Object.keys(RUNNERS).find((each) => each in value);
    assert.ok(key, `no runner knows ${JSON.stringify(value)}`);
    await RUNNERS[key](scene, value, t);
  }
}
