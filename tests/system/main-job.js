// Has a running server do its main job: serve its page, import a model and draw it.
// Usage: node tests/system/main-job.js URL [TOKEN]
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { fileURLToPath } from "node:url";

import { Picture } from "../support/picture.js";

const SIDE = 64;
// The lower left half of a square.
const TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
// From 0.5 away, 90 degrees take in just that square.
const CAMERA = "position=0.5,0.5,0.5&target=0.5,0.5,0&fov=90";

export async function checkMainJob(url, token = undefined) {
  async function request(path, body = undefined) {
    const headers = token ? { Authorization: `Bearer ${token}` } : {};
    const response = await fetch(url + path, { method: body ? "POST" : "GET", headers, body });
    if (!response.ok) assert.fail(`${path} gave ${response.status}: ${await response.text()}`);
    return response;
  }

  async function call(method, params) {
    const response = await request("/rpc", JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }));
    assert.ifError((await response.json()).error);
  }

  await request("/healthz");
  assert.match(await (await request("/")).text(), /editor\.js/);
  await request("/editor.js");

  const scene = `check-${randomUUID()}`;
  const { asset } = await (await request("/assets", TRIANGLE)).json();
  await call("scene.create", { scene });
  await call("scene.import", { scene, files: { "triangle.obj": asset } });
  const png = await request(`/scenes/${scene}/render.png?width=${SIDE}&height=${SIDE}&background=transparent&${CAMERA}`);
  await call("scene.delete", { scene });

  const picture = Picture.decode("png", Buffer.from(await png.arrayBuffer()));
  const wrong = picture.count(([, , , alpha], x, y) => Math.abs(x - y) > 1 && alpha !== (y > x ? 255 : 0));
  assert.equal(wrong, 0, "the triangle does not cover just the pixels below the diagonal");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  await checkMainJob(...process.argv.slice(2));
  console.log("It served its page, imported a model and drew it.");
}
