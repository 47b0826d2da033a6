// A model that is imported at another scale looks the same from as much nearer or farther.
import assert from "node:assert/strict";
import { test } from "node:test";

import { assertClose, newScene } from "../support/harness.js";
import { assertAlike, from } from "./export-support.js";
import { squareGltf } from "./import-fixtures.js";
import { importInto, importModel } from "./import-support.js";
import { INVENTOR, VRML97, coinTest } from "./inventor-support.js";

async function assertScalesAlike(t, files) {
  const pictureAt = async (scale) => {
    const scene = await newScene(t);
    await importInto(scene, files, { scale });
    return scene.render(from([0, 0, 4 * scale]));
  };
  const expected = await pictureAt(1);
  for (const scale of [0.01, 100]) assert.ok(assertAlike(await pictureAt(scale), expected, `at ${scale}`) > 50);
}

coinTest("lights, fog and levels of detail follow the scale", async (t) => {
  const box = (color) => `Shape { appearance Appearance { material Material { diffuseColor ${color} } } geometry Box {} }`;
  await assertScalesAlike(t, {
    "a.wrl": `${VRML97} NavigationInfo { headlight FALSE } Fog { visibilityRange 9 color 0 0 1 }
      PointLight { location 0 0 3 radius 4 attenuation 0 1 0 }
      LOD { range [2 8] level [ ${box("0 0 1")} ${box("1 0 0")} ${box("0 1 0")} ] }`,
  });
  await assertScalesAlike(t, { "a.iv": `${INVENTOR} Environment { fogType FOG fogVisibility 20 } Cube {}` });
});

test("a glTF lamp and camera follow the scale", async (t) => {
  const gltf = squareGltf();
  const lights = [{ type: "point", intensity: Math.PI }, { type: "directional", intensity: Math.PI }];
  gltf.json.extensions = { KHR_lights_punctual: { lights } };
  gltf.json.cameras = [{ type: "orthographic", orthographic: { xmag: 2, ymag: 2, znear: 1, zfar: 5 } }];
  for (const node of [{ camera: 0 }, ...[0, 1].map((light) => ({ extensions: { KHR_lights_punctual: { light } } }))]) {
    gltf.root(node);
  }
  const { nodes } = await importModel(t, gltf.files, { scale: 10 });
  const [camera, lamp, sun] = nodes.filter(({ type }) => type === "camera" || type === "light").map(({ fields }) => fields);
  assertClose([camera.height, camera.near, camera.far, lamp.intensity, sun.intensity], [40, 10, 50, 100, 1]);
});
