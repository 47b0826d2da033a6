// Runs in a page: draws a glTF file with three.js, set up as its documentation advises for glTF.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";

const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.toneMapping = THREE.NeutralToneMapping;

const scene = new THREE.Scene();

/** Lights are in Diorama's units, where 1 is pi lux. */
window.setStage = async ({ environment, sun, background }) => {
  scene.environment = await new HDRLoader().setDataType(THREE.FloatType).loadAsync(environment);
  scene.environment.mapping = THREE.EquirectangularReflectionMapping;
  scene.background = new THREE.Color(background);
  const light = new THREE.DirectionalLight(sun.color, sun.intensity * Math.PI);
  light.position.set(0, 0, 1).applyAxisAngle(new THREE.Vector3(...sun.axis).normalize(), THREE.MathUtils.degToRad(sun.degrees));
  scene.add(light);
};

/** Gives a PNG in base64. */
window.draw = async (url, { width, height, camera: { position, target, fov } }) => {
  const model = (await new GLTFLoader().loadAsync(url)).scene;
  model.traverse(({ material }) => material?.map && (material.map.anisotropy = 8));
  const distance = new THREE.Vector3(...position).distanceTo(new THREE.Vector3(...target));
  const camera = new THREE.PerspectiveCamera(fov, width / height, distance / 10, distance * 10);
  camera.position.set(...position);
  camera.lookAt(...target);
  renderer.setSize(width, height);
  renderer.render(scene.add(model), camera);
  scene.remove(model);
  return renderer.domElement.toDataURL().split(",")[1];
};
