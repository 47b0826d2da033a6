import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { Picture, add, assertClose, assertSamePicture, connect, newScene, set } from "../support/harness.js";
import { runProgram } from "../support/programs.js";
import { BINARY } from "../support/server.js";
import { Desk } from "./cli-support.js";
import { BLUE, GREEN, Gltf, RED, WHITE, png, squareGltf, textStl } from "./import-fixtures.js";
import { zip } from "./zip.js";

// Shows the unit square as the middle half of the picture.
const SQUARE_ON = ["--position", "0.5,0.5,1", "--fov", "90", "--size", "16", "--samples", "1"];
const OBJ = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1 4/1\n";
const strongest = (rgb) => rgb.map((value) => (value === Math.max(...rgb) ? 255 : 0));

function unlitSquare(image, node) {
  const gltf = new Gltf();
  return gltf.show(gltf.square({}, { material: gltf.unlit({ baseColorTexture: { index: gltf.texture(image) } }) }), node);
}

async function render(desk, ...args) {
  const { status, stderr, ...rest } = await desk.run(["render", ...args]);
  assert.equal(status, 0, stderr);
  return { stderr, ...rest };
}

/** By the specification of NumPy's format, version 1.0. */
function readNpy(bytes) {
  assert.equal(bytes.toString("latin1", 0, 8), "\x93NUMPY\x01\x00");
  const start = 10 + bytes.readUInt16LE(8);
  const [, descr, sides] = /^\{'descr': '(...)', 'fortran_order': False, 'shape': \((.*)\)\} *\n$/.exec(bytes.toString("latin1", 10, start));
  const shape = sides.split(", ").map(Number);
  const values = new { "<f4": Float32Array, "<u4": Uint32Array, "|u1": Uint8Array }[descr](new Uint8Array(bytes.subarray(start)).buffer);
  assert.deepEqual([start % 64, values.length], [0, shape.reduce((a, b) => a * b)]);
  const at = (x, y) => [...values.subarray((y * shape[1] + x) * (shape[2] ?? 1)).subarray(0, shape[2] ?? 1)];
  return { descr, shape, at };
}

test("every output is a file that matches the geometry, and nothing else is left", async () => {
  const desk = new Desk({ "tile.glb": unlitSquare(png([[RED]]), { name: "Tïle" }).glb() });
  const camera = ["--position", "0.5, 0.5, 2", "--target", "0.5,0.5,0", "--fov", "90", "--size", "32×16"];
  const { stdout, stderr } = await render(desk, "tile.glb", ...camera, "--transparent", "--outputs", "color, Depth,normal,id,label,camera", "-o", "data/a.png");

  assert.deepEqual([stdout, stderr], ["", ""]);
  const kinds = ["camera.json", "depth.npy", "id.json", "id.npy", "label.npy", "normal.npy", "png"];
  assert.deepEqual(desk.list(), [...kinds.map((kind) => `data/a.${kind}`), "tile.glb"]);
  const color = desk.picture("data/a.png");
  assert.deepEqual([color.rgba(16, 8), color.count(([, , , alpha]) => alpha > 0)], [[...RED, 255], 16]);
  const [depth, normal, id, label] = ["depth", "normal", "id", "label"].map((kind) => readNpy(desk.read(`data/a.${kind}.npy`)));
  assert.deepEqual([depth, normal, id, label].map(({ descr, shape }) => [descr, ...shape]), [["<f4", 16, 32], ["<f4", 16, 32, 3], ["<u4", 16, 32], ["<u4", 16, 32]]);
  assertClose([depth.at(14, 6), normal.at(14, 6)], [[2], [0, 0, 1]], 1e-3);
  assert.deepEqual([depth.at(13, 6), id.at(13, 6), id.at(14, 6)], [[Infinity], [0], [1]]);
  const { paths, names } = JSON.parse(desk.read("data/a.id.json"));
  assert.deepEqual([paths[0].slice(0, 2), names[0].slice(0, 3)], [["root", "model"], [null, "tile.glb", "Tïle"]]);
  const { width, position, intrinsics } = JSON.parse(desk.read("data/a.camera.json"));
  assertClose([width, position, intrinsics.fx], [32, [0.5, 0.5, 2], 8]);
});

test("the name of the output chooses its format", async () => {
  const desk = new Desk({ "tile.glb": unlitSquare(png([[GREEN]])).glb() });
  const args = ["tile.glb", ...SQUARE_ON, "--background", "00F"];
  const [{ bytes }] = await Promise.all([["-"], ["a.JPG"], ["a.npy"], ["z.npy", "--outputs", "depth"]].map((output) => render(desk, ...args, "-o", ...output)));

  const [piped, array] = [Picture.decode("png", bytes), readNpy(desk.read("a.npy"))];
  assert.deepEqual([piped.rgb(8, 8), piped.rgb(0, 0), array.at(8, 8)], [GREEN, BLUE, [...GREEN, 255]]);
  assertClose(desk.picture("a.JPG").rgb(8, 8), GREEN, 30);
  assertClose(readNpy(desk.read("z.npy")).at(8, 8), [1], 1e-4);
});

test("a model's side files are found, however it names them", async (t) => {
  const gltf = unlitSquare("../Bilder/gr%C3%BCn%20matt.png");
  const inventor = (body) => `#Inventor V2.1 ascii\nSeparator { ${body} }`;
  const desk = new Desk({
    "a/model/tile.gltf": gltf.text("tile data.dat"),
    "a/model/tile data.dat": gltf.binary,
    "a/Bilder/grün matt.png": png([[GREEN]]),
    "b/tile.obj": `\ufeffmtllib My Paint.mat\n${OBJ}`.replaceAll("\n", "\r\n"),
    "b/my paint.MAT": Buffer.from("\ufeffnewmtl paint\nKd 1 1 1\nmap_Kd -s 1 1 1 C:\\Users\\Ann\\Red Wood.PNG\n", "utf16le"),
    "b/maps/red wood.png": png([[RED]]),
    "b/maps/wood.png": png([[BLUE]]),
    "c/whole.iv": gzipSync(inventor('File { name "parts/part.iv" }')),
    "c/parts/part.iv": inventor('Texture2 { filename "blue.png" } Cube { width 1 height 1 depth 1 }'),
    "c/parts/blue.png": png([[BLUE]]),
    "d/kit.zip": zip({ "tile.glb": unlitSquare(png([[GREEN]])).glb(), "other.stl": textStl("a") }),
  });
  const hasCoin = (await (await connect(t)).call("server.info")).formats.includes("iv");
  for (const [color, ...model] of [[GREEN, "a/model/tile.gltf"], [RED, "b"], [GREEN, "d/kit.zip", "--main", "tile.glb"], ...(hasCoin ? [[BLUE, "c/"]] : [])]) {
    const { stderr, bytes } = await render(desk, ...model, "--view", "front", "--size", "8", "-o", "-");
    assert.deepEqual([stderr, strongest(Picture.decode("png", bytes).rgb(4, 4))], ["", color], model[0]);
  }
});

test("a model cannot reach far or hidden files, and its warnings are harmless text", async () => {
  const gltf = unlitSquare("../../far.png");
  for (const name of ["../.private/near.png", "\x1b[2J.png"]) {
    gltf.show(gltf.square({}, { material: gltf.unlit({ baseColorTexture: { index: gltf.texture(name) } }) }));
  }
  const desk = new Desk({ "a/b/tile.glb": gltf.glb(), "far.png": png([[RED]]), "a/.private/near.png": png([[RED]]) });
  const { stderr, bytes } = await render(desk, "a/b/tile.glb", ...SQUARE_ON, "-o", "-");
  assert.deepEqual(Picture.decode("png", bytes).rgb(8, 8), WHITE);
  assert.equal(stderr.match(/^diorama render: warning: .*(far|near|\[2J)\.png/gm).length, 3, stderr);
  assert.ok(!stderr.includes("\x1b"));
});

test("a .diorama file is rendered as its server renders it", async (t) => {
  const eye = add("eye", "camera", { translation: [1, 0, 4] });
  const scene = await newScene(t, [add("ball", "sphere", { color: "gray" }), eye, set("root", { camera: "eye", background: "navy" })]);
  const desk = new Desk({ "saved.diorama": await scene.export() });
  await render(desk, "saved.diorama", "--width", "24", "--height", "16", "--exposure", "0.5", "--set-root", "ambient_light=red", "-o", "a.png");
  await scene.edit([set("root", { exposure: 0.5, ambient_light: "red" })]);
  assertSamePicture(desk.picture("a.png"), await scene.render({ width: 24, height: 16 }));
});

test("--environment lights the model with that panorama", async () => {
  // Radiance's format, without its runs: each pixel is red, green, blue and a shared exponent.
  const hdr = Buffer.concat([Buffer.from("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n"), Buffer.alloc(32, Buffer.from([0, 128, 0, 129]))]);
  const desk = new Desk({ "tile.stl": textStl("a"), "green sky.hdr": hdr });
  const lit = async (environment) => Picture.decode("png", (await render(desk, "tile.stl", ...SQUARE_ON, "--environment", environment, "-o", "-")).bytes).rgb(8, 8);
  const [red, green, blue] = await lit("green sky.hdr");
  assert.ok(green > 2 * Math.max(red, blue, 50), String([red, green, blue]));
  assert.deepEqual(await lit("None"), [0, 0, 0]);
});

test("the model's cameras go by name or by number", async () => {
  const gltf = squareGltf();
  for (const [name, z] of [["Near", 2], ["Fär", 5]]) {
    gltf.root({ name, translation: [0, 0, z], camera: gltf.add("cameras", { type: "perspective", perspective: { yfov: 1, znear: 0.1 } }) });
  }
  const desk = new Desk(gltf.files);
  const args = (camera) => ["render", "model.glb", "--camera", camera, "--size", "4", "--outputs", "camera", "-o", "-"];
  const [named, numbered, absent] = await Promise.all(["FÄR", "1", "side"].map((camera) => desk.run(args(camera))));
  assertClose([named, numbered].map(({ stdout }) => JSON.parse(stdout).position), [[0, 0, 5], [0, 0, 2]]);
  assert.equal(absent.status, 2);
  assert.match(absent.stderr, /no camera 'side'; it has 1 'Near', 2 'Fär'/);
});

test("a model fills the picture but for a margin, with equal room on opposite sides", async () => {
  // Slanted and lopsided, so a box around it is far larger, and has another middle.
  const points = [[0, 0, 0], [5, 4, -6], [4.5, 1, -3], [1, 3, -5], [3, 3.5, -3]].map(([x, y, z]) => [x + 100, y, z]);
  const desk = new Desk({ "cloud.xyz": points.map((point) => point.join(" ")).join("\n") });
  await Promise.all([["40x20"], ["10x40", "--fov", "100"], ["20x20", "--projection", "orthographic"]].map(async (options) => {
    const camera = JSON.parse((await render(desk, "cloud.xyz", "--size", ...options, "--outputs", "camera", "-o", "-")).stdout);
    const times = (matrix, vector) => vector.map((_, row) => vector.reduce((sum, c, column) => sum + c * matrix[column * 4 + row], 0));
    const seen = points.map((point) => times(camera.projection_matrix, times(camera.view_matrix, [...point, 1])));
    const [across, upward] = [0, 1].map((axis) => seen.map((point) => point[axis] / point[3]));
    assertClose([across, upward].map((values) => Math.min(...values) + Math.max(...values)), [0, 0], 0.01, options.join(" "));
    assertClose([Math.max(...across, ...upward)], [0.88], 0.02, options.join(" "));
  }));
});

test("a turntable circles the up axis at one distance, with all of the model in every frame", async () => {
  const desk = new Desk({ "rod.xyz": "10 0 0\n14 0 0\n10 1 1\n14 1 1\n" });
  await render(desk, "rod.xyz", "--up", "Z", "--view", "front", "--turntable", "8", "--size", "8", "--outputs", "camera", "-o", "%02d.json");

  const cameras = Array.from({ length: 8 }, (_, frame) => JSON.parse(desk.read(`0${frame}.json`)));
  const distance = 0.5 - cameras[0].position[1];
  cameras.forEach(({ position }, frame) => {
    const [sin, cos] = [Math.sin((frame * Math.PI) / 4), Math.cos((frame * Math.PI) / 4)];
    assertClose(position, [12 + distance * sin, 0.5 - distance * cos, 0.5]);
    for (const [x, y] of [[2, 0.5], [2, -0.5], [-2, 0.5], [-2, -0.5]]) {
      assert.ok(Math.abs(x * cos + y * sin) / (distance - x * sin + y * cos) < Math.tan(Math.PI / 8));
    }
  });
});

test("frames follow an animation from --time at --fps", async () => {
  const gltf = squareGltf();
  const sampler = { input: gltf.accessor("SCALAR", [0, 10], { min: [0], max: [10] }), output: gltf.accessor("VEC3", [0, 0, 0, 0, 0, -1]) };
  gltf.add("animations", { samplers: [sampler], channels: [{ sampler: 0, target: { node: 0, path: "translation" } }] });
  const desk = new Desk(gltf.files);
  await render(desk, "model.glb", ...SQUARE_ON, "--time", "2", "--frames", "6", "--fps", "2", "--outputs", "depth", "-o", "z.npy");
  const depths = [0, 1, 2, 3, 4, 5].map((frame) => readNpy(desk.read(`z-000${frame}.npy`)).at(8, 8)[0]);
  assertClose(depths, [1.2, 1.25, 1.3, 1.35, 1.4, 1.45], 1e-4);

  // A camera that frames the model stands still, with its whole way in view.
  const { stdout } = await render(desk, "model.glb", "--frames", "3", "--fps", "0.25", "--view", "right", "--size", "4", "--outputs", "camera", "-o", "-");
  const [first, ...others] = stdout.trim().split("\n").map((line) => JSON.parse(line));
  assertClose(first.target, [0.5, 0.5, -0.4], 1e-3);
  assert.deepEqual(others.map(({ pose }) => pose), [first.pose, first.pose]);
});

test("long work shows a bar on a terminal, and takes it away", async () => {
  const desk = new Desk({ "a.stl": textStl("a") });
  // The reader is slower than the bar's patience, and the frames overfill the pipe.
  const command = `'${resolve(BINARY)}' render a.stl --size 64 --turntable 12 --outputs normal -o - | { head -c 1; sleep 0.5; cat; } >/dev/null`;
  const { status, stdout } = await runProgram("script", ["-qec", command, "/dev/null"], { cwd: desk.folder, env: { ...process.env, TERM: "xterm" } });
  assert.equal(status, 0);
  assert.match(stdout, /\[#+\.+\] +\d+ s +frame \d+ of 12/);
  assert.ok(stdout.endsWith("\r\x1b[K"));
});

test("each kind of failure has its exit code, names the cause and writes nothing", async () => {
  const files = { "a.glb": unlitSquare("skin.png").glb(), "b.stl": textStl("b"), "cut.glb": "glTF", "skin.png": png([[RED]]) };
  const desk = new Desk(files);
  for (const [args, status, message] of [
    ["-o x.png", 2, /name a model/],
    ["a.glb", 2, /-o out.png/],
    ["a.glb -o x.gif", 2, /\.png, \.jpg or \.npy/],
    ["a.glb -o skin.png", 2, /part of the model/],
    ["a.glb -o - --outputs color,id", 2, /several outputs/],
    ["a.glb -o x.png --outputs mask", 2, /not 'mask'/],
    ["a.glb -o x.png --size 0x5", 2, /640x480/],
    ["a.glb -o x.png --size 8 --width 9", 2, /width is given in two ways/],
    ["a.glb -o x.png --position 1,2", 2, /three numbers/],
    ["a.glb -o x.png --up x", 2, /y or z/],
    ["a.glb -o x.png --turntable 0", 2, /1 to 1000000 frames/],
    ["a.glb -o x.png --time soon", 2, /--time/],
    ["a.glb -o x.png --fov 200", 2, /fov/],
    ["a.glb -o x.png --set colour=red", 2, /colour/],
    ["absent.glb -o x.png", 3, /absent.glb: No such file/],
    ["cut.glb -o x.png", 3, /cut.glb/],
    [". -o x.png", 3, /--main: 'a.glb', 'b.stl', 'cut.glb'/],
    ["a.glb -o x.png --environment absent.hdr", 3, /absent.hdr/],
    ["a.glb -o x.png --environment b.stl", 3, /b.stl/],
    ["a.glb -o b.stl/x.png", 1, /cannot write b.stl\/x.png: Not a directory/],
  ]) {
    const run = await desk.run(["render", ...args.split(" ")]);
    assert.deepEqual([run.status, run.stdout], [status, ""], `${args}: ${run.stderr}`);
    assert.match(run.stderr, message);
  }
  assert.deepEqual(desk.list(), Object.keys(files));
});
