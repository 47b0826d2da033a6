// What the manual's examples take for granted: a server, a scene with certain nodes, and some models.
import { Gltf, SQUARE, SQUARE_INDICES, squareGltf, textStl } from "../protocol/import-fixtures.js";
import { zip } from "../protocol/zip.js";
import { add, connect, sharedServer } from "../support/harness.js";
import { Scene } from "../support/scene.js";

export const manualServer = () => sharedServer(["--token", "admin-token", "--anonymous", "editor"]);

const DEMO = [
  ...["arm", "bike", "shoulder", "hand"].map((id) => add(id, "group")),
  add("wheel", "cylinder", { name: "wheel 1" }, { parent: "bike" }),
  add("car", "sphere"),
];

/** The scene "demo", made afresh; or left absent, for an example whose `text` makes it. */
export async function demoScene(t, text) {
  const server = await manualServer();
  const scene = new Scene(await connect(t, server, { token: server.token }), "demo");
  await scene.call("scene.delete", { missing_ok: true });
  if (!text.includes("scene.create")) {
    await scene.call("scene.create");
    await scene.edit(DEMO);
  }
  return scene;
}

function animated() {
  const gltf = new Gltf();
  gltf.show({ attributes: { POSITION: gltf.accessor("VEC3", SQUARE) }, indices: gltf.accessor("SCALAR", Uint16Array.from(SQUARE_INDICES)) });
  const samplers = [{ input: gltf.accessor("SCALAR", [0, 3]), output: gltf.accessor("VEC3", [0, 0, 0, 1, 0, 0]) }];
  gltf.add("animations", { samplers, channels: [{ sampler: 0, target: { node: 0, path: "translation" } }] });
  return gltf;
}

const lamp = squareGltf();

export const MODELS = {
  "lamp.glb": lamp.glb(),
  "lamp.gltf": lamp.text("lamp.bin"),
  "lamp.bin": lamp.binary,
  "part.stl": textStl("part"),
  "kit.zip": zip({ "kit.glb": lamp.glb() }),
  "fox.glb": animated().glb(),
};
