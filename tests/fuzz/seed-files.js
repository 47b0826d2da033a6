// Seeds for the targets that take model files and images. targets/files.c gives their form.
import { BLUE, Gltf, RED, SQUARE, binaryPly, binaryStl, png, squareGltf, textPly, textStl } from "../protocol/import-fixtures.js";
import * as flight from "../protocol/openflight-fixtures.js";
import { add } from "../support/ops.js";
import { radianceFile } from "../support/radiance.js";

const file = (name, ...content) => [`${name}\n`, ...content];
const IMAGE = png([[RED, BLUE]]);
const TRIANGLE = [[0, 0, 0], [1, 0, 0], [0, 1, 0]];

function richGltf() {
  const model = new Gltf();
  const texture = { index: model.texture(IMAGE, { wrapS: 33071 }), extensions: { KHR_texture_transform: { scale: [2, 2] } } };
  const material = model.add("materials", { pbrMetallicRoughness: { baseColorTexture: texture }, alphaMode: "MASK" });
  const sparse = { count: 1, indices: { bufferView: model.view(Uint8Array.of(1)), componentType: 5121 }, values: { bufferView: model.view(Float32Array.of(0, 0, 1)) } };
  const skinning = { JOINTS_0: model.accessor("VEC4", new Uint8Array(16)), WEIGHTS_0: model.accessor("VEC4", Array(16).fill(0.25)) };
  const joint = model.root({ name: "joint", camera: 0, extensions: { KHR_lights_punctual: { light: 0 } } });
  model.add("cameras", { type: "perspective", perspective: { yfov: 1, znear: 0.1 } });
  model.json.extensions = { KHR_lights_punctual: { lights: [{ type: "spot", spot: {} }] } };
  const primitive = model.square(skinning, { material, targets: [{ POSITION: model.accessor("VEC3", SQUARE, { sparse }) }] });
  model.show(primitive, { skin: model.add("skins", { joints: [joint] }) }, { weights: [0.5] });
  const samplers = [{ input: model.accessor("SCALAR", [0, 1]), output: model.accessor("VEC3", [0, 0, 0, 1, 1, 1]) }];
  model.add("animations", { samplers, channels: [{ sampler: 0, target: { node: joint, path: "translation" } }] });
  return model;
}

export const gltf = [
  [file("model.gltf", squareGltf().glb())],
  [file("model.gltf", richGltf().text("model.bin").replace(/\s/g, "")), file("model.bin", richGltf().binary)],
];

const { definition, dof, external, flt, group, instance, level, lod, material, mesh, moved, switched, texture } = flight;
const PALETTES = [texture(0, "a.rgb"), material(0, "paint", { diffuse: [1, 0, 0] })];
const SGI = flight.sgi([[RED, BLUE]], { runs: true });
const nested = (f) => [
  [definition(1), level(f.face(TRIANGLE))],
  [group("g"), moved(1, 2, 3), flight.replicate(2), flight.longId("long"), level(instance(1), external("other.flt"))],
  [lod("l", 0, 9), level(mesh(TRIANGLE, [[1, 2, [0, 1, 2]]]))],
  [switched("s", 0, [[1]]), level(dof("d", { frame: TRIANGLE, move: [1, 0, 0], degrees: [0, 9, 0], scale: [1, 1, 1] }), level(f.face(TRIANGLE)))],
];

export const openflight = [
  [file("model.flt", flt((f) => f.square([0, 0, 0], 1, { texture: 0, material: 0 }), PALETTES)), file("a.rgb", SGI), file("a.rgb.attr", flight.attributes({}))],
  [file("model.flt", flt(nested, [])), file("other.flt", flt((f) => f.square(), []))],
];

const SCHEMAS = "http://schemas.microsoft.com/3dmanufacturing";
const THREE_MF = `<model xmlns="${SCHEMAS}/core/2015/02" unit="inch"><resources><basematerials id="3"><base displaycolor="#ff0000"/></basematerials>
<object id="1" pid="3" pindex="0"><mesh><vertices>${TRIANGLE.map(([x, y, z]) => `<vertex x="${x}" y="${y}" z="${z}"/>`).join("")}</vertices>
<triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object>
<object id="2"><components><component objectid="1" transform="1 0 0 0 1 0 0 0 1 4 0 0"/></components></object></resources><build><item objectid="2"/></build></model>`;
const OBJ = "mtllib a.mtl\no a\nv 0 0 0\nv 1 0 0\nv 0 1 0 1 0 0\nvt 0 0\nvn 0 0 1\nusemtl m\ns 1\nf 1/1/1 2/1/1 -1/1/1\nl 1 2\np 1\n";
const REPLY = { main: "reply.obj", up: "y", warnings: ["w"], assets: [{ offset: 0, size: 4 }], ops: [add("g", "group"), add("a", "box", {}, { parent: "g" })] };

export const files = [
  [file("a.obj", OBJ), file("a.mtl", "newmtl m\nKd 1 0 0\nd 0.5\nmap_Kd -s 2 2 a.png\n"), file("a.png", IMAGE)],
  [file("a.zip/in/a.obj", OBJ)],
  [file("a.3mf/_rels/.rels", `<Relationships><Relationship Target="/a.model" Type="${SCHEMAS}/2013/01/3dmodel"/></Relationships>`), file("a.3mf/a.model", THREE_MF)],
  ...[textStl("a"), binaryStl("a")].map((content) => [file("a.stl", content)]),
  ...[textPly({ vertex: ["uchar red"], vertices: [1, 2, 3, 4] }), binaryPly("big")].map((content) => [file("a.ply", content)]),
  [file("a.xyz", "x,y,z,r,g,b\n0,0,0,255,0,0\n1,2,3,0,0,255\n")],
  [file("reply.obj", JSON.stringify(REPLY), "\0data")],
  ...[
    SGI,
    radianceFile(8, 2, () => [1, 2, 3]),
    Buffer.from(`00000a${"00".repeat(9)}020002001800` + "83ff0000", "hex"),
    Buffer.from("424d00000000000000003600000028000000010000000100000001001800" + "00".repeat(24) + "0000ff00", "hex"),
  ].map((content) => [file("image", content)]),
];
