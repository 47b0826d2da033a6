// Which device is taken, and what `diorama doctor` says, on made-up machines.
import assert from "node:assert/strict";
import { chmodSync, copyFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { connect, ownServer } from "../support/harness.js";
import { Machine } from "../support/machine.js";
import { BINARY } from "../support/server.js";

const UUID = "5b1e0c9a-77d2-4f03-a1b4-00c0ffee1234";
const [NVIDIA_AT, AMD_AT] = ["0000:65:00.0", "0000:0b:00.0"];

const twoCards = (devices = []) =>
  new Machine(["cpu", ...devices, { kind: "gpu", uuid: UUID }, { kind: "frail", node: "/dev/dri/renderD129" }])
    .write(`proc/driver/nvidia/gpus/${NVIDIA_AT}/information`, `Model: \t\t Double\nGPU UUID: \t GPU-${UUID}\n`)
    .card(AMD_AT, "amd", "amdgpu", "renderD129")
    .write("dev/dri/renderD129");
const withNvidia = (devices = []) => new Machine(devices).card(NVIDIA_AT, "nvidia", "nvidia").write("dev/nvidiactl");
const withAmd = () => new Machine([]).card(AMD_AT, "amd", "amdgpu", "renderD128");
const lastLine = (text) => text.trim().split("\n").at(-1);

async function serveOn(t, machine, flags = [], env = {}) {
  const server = await ownServer(t, ["--no-example", ...flags], { env: { ...machine.env, ...env } });
  const info = await (await connect(t, server)).call("server.info");
  return { ...info, log: server.stderr };
}

test("a GPU that works is preferred to software, to one that refuses, and to one that Mesa cannot drive", async (t) => {
  const { renderer, software, device, log } = await serveOn(t, twoCards(["refuses", "driverless"]));
  assert.deepEqual([renderer, software], ["Double GPU", false]);
  assert.deepEqual([device.index, device.uuid, device.pci_address, device.gpu_unused], [3, UUID, NVIDIA_AT, false]);
  assert.match(log, /info: rendering on Double GPU \(device 3 at 0000:65:00\.0, OpenGL 4\.[56]/);
});

test("--device takes an index, a UUID, a PCI address or a file, as other tools print them", async (t) => {
  const names = { " 2 ": 2, [`GPU-${UUID.toUpperCase()}`]: 1, "00000000:0B:00.0": 2, "65:00.0": 1, "/dev/dri/renderD129": 2, Software: 0 };
  for (const [name, index] of Object.entries(names)) {
    const { device, log } = await serveOn(t, twoCards(), ["--device", name]);
    assert.deepEqual([device.index, device.gpu_unused], [index, false], name);
    assert.doesNotMatch(log, /warning/);
  }
});

test("serve and render refuse a device that is malformed, absent, broken or no GPU, and take no other", async () => {
  const machine = new Machine(["refuses", "driverless", "cpu"]).write("model.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
  const render = ["render", join(machine.root, "model.obj"), "-o", join(machine.root, "out.png")];
  const serve = ["serve", "--port", "0"];
  for (const [args, status, message] of [
    [[...serve, "--device", "first"], 2, /--device takes an index, .* not 'first'/],
    [[...render, "--device", "cpu", "--require-gpu"], 2, /not both/],
    [[...render, "--device", "3"], 1, /no device '3' among the 3 .*diorama doctor/],
    [[...serve, "--device", "0"], 1, /device 0: its driver does not start/],
    [[...serve, "--require-gpu"], 1, /--require-gpu, but no GPU works; device 0: its driver/],
    [[...render, "--require-gpu", "--device", "1"], 1, /that device is no working GPU/],
  ]) {
    const result = await machine.run(args);
    assert.equal(result.status, status, result.stderr);
    assert.match(result.stderr, message);
  }
  assert.ok(!machine.has("out.png"));
});

test("software beside a GPU is warned of, with the mend, unless it was asked for or the card draws no 3D", async (t) => {
  const machine = withNvidia(["cpu"]).write(".dockerenv").library("libEGL_nvidia.so.0", false);
  const { software, device, log } = await serveOn(t, machine);
  assert.deepEqual([software, device.gpu_unused], [true, true]);
  assert.match(log, /warning: there seems to be a GPU.*\n.*NVIDIA_DRIVER_CAPABILITIES=graphics/);
  assert.equal((await serveOn(t, new Machine(["refuses", "cpu"]))).device.gpu_unused, true);

  const plain = new Machine(["cpu"]).card("0000:02:00.0", "aspeed", "ast").card(NVIDIA_AT, "nvidia", "vfio-pci");
  for (const quiet of [await serveOn(t, machine, [], { LIBGL_ALWAYS_SOFTWARE: "true" }), await serveOn(t, plain)]) {
    assert.equal(quiet.device.gpu_unused, false);
    assert.doesNotMatch(quiet.log, /warning/);
  }
});

test("doctor finds a correct picture on Mesa's own software device", async () => {
  const { status, stdout } = await new Machine().run(["doctor", "--device", "software"]);
  assert.match(stdout, /^Device \d+: llvmpipe.*, software\n {2}vendor .*\n {2}OpenGL +4\.[56] .*Mesa.*\n(.+\n)* {2}picture +correct$/m);
  assert.match(lastLine(stdout), /^Diorama renders on device \d+, llvmpipe.*in software\.$/);
  assert.equal(status, 0);
});

test("doctor reports every device, past drivers that refuse, crash or draw wrongly, and says which would be taken", async () => {
  const devices = ["refuses", "crashes", "blank", { kind: "frail", uuid: UUID }];
  const { status, stdout } = await new Machine(devices).run(["doctor"]);
  const [refuses, crashes, blank, frail] = stdout.split(/^Device /m).slice(1);
  assert.match(refuses, /FAILS +its driver does not start/);
  assert.match(crashes, /FAILS +the driver crashes \(Aborted\)/);
  assert.match(blank, /OpenGL +4[^]*FAILS +the test picture is wrong: a surface in front of another is 0 0 255, not 255 0 0/);
  assert.match(frail, new RegExp(`UUID +${UUID}\n +resets +are not reported.*\n +picture +correct`));
  assert.match(lastLine(stdout), /^Diorama would take device 1, where the driver crashes/);
  assert.equal(status, 1);
});

test("doctor outlasts a driver that hangs, or that crashes while devices are listed", async () => {
  const hung = await new Machine(["hangs"]).run(["doctor", "--timeout", "1"]);
  assert.match(lastLine(hung.stdout), /the driver hangs \(no answer in 1 s\)/);
  const crashed = await new Machine(["unlistable"]).card(AMD_AT, "amd").run(["doctor"]);
  assert.match(crashed.stdout, /AMD GPU at 0000:0b:00\.0 has no kernel driver[^]*cannot render: listing the devices: the driver crashes/);
  assert.deepEqual([hung.status, crashed.status], [1, 1]);
});

test("doctor exits with 7 if a GPU is unused or models cannot be read, and with 1 if a GPU is required", async () => {
  const machine = new Machine(["cpu"]).card(AMD_AT, "amd");
  assert.equal((await machine.run(["doctor"])).status, 7);
  assert.equal((await machine.run(["doctor", "--require-gpu"])).status, 1);

  const lone = join(machine.root, "diorama");
  copyFileSync(BINARY, lone);
  const { status, stdout } = await machine.run(["doctor", "--device", "software"], {}, lone);
  assert.match(stdout, /Fault: the model reader does not start .*diorama-import/);
  assert.equal(status, 7);
});

function lockedNode(machine) {
  const path = join(machine.write("dev/dri/renderD128").root, "dev/dri/renderD128");
  chmodSync(path, 0o060);
  return machine;
}

const NVIDIA_LIBRARY = "libEGL_nvidia.so.0";
const GROUP = statSync(new Machine().root).gid;

for (const [fault, make, cause, mend] of [
  ["no EGL loader", () => new Machine().library("libEGL.so.1", false), /EGL loader is missing/, /apt install libegl1/],
  ["no vendor file at all", () => new Machine().remove("vendors/50_mesa.json"), /no vendor file/, /unset __EGL_VENDOR_LIBRARY_DIRS, or .*libegl-mesa0/],
  ["a damaged vendor file", () => new Machine([]).write("vendors/10_x.json", "{"), /10_x\.json is unreadable/, /driver again/],
  ["a vendor's library gone", () => new Machine([]).vendor("10_x.json", "libEGL_x.so.0"), /does not load \(libEGL_x/, /remove the file/],
  ["no vendor file for NVIDIA", () => withNvidia().library(NVIDIA_LIBRARY, true), /no vendor file for libEGL_nvidia/, /tee \S+\/10_nvidia\.json/],
  ["a compute-only driver", () => withNvidia().library(NVIDIA_LIBRARY, false), /lacks its EGL library/, /libegl-nvidia0/],
  [
    "no graphics capability",
    () => new Machine([]).write("dev/nvidiactl").write("run/.containerenv").library(NVIDIA_LIBRARY, false).vendor("10_nvidia.json", NVIDIA_LIBRARY),
    /not the graphics capability/,
    /NVIDIA_DRIVER_CAPABILITIES=graphics/,
  ],
  ["a container without the GPU", () => withNvidia().remove("dev/nvidiactl").write(".dockerenv"), /nvidiactl cannot be opened/, /--gpus all/],
  ["a container without the render node", () => withAmd().write(".dockerenv"), /renderD128 cannot be/, /--device \/dev\/dri\/renderD128/],
  ["no permission", () => lockedNode(withAmd()), /no permission to open \/dev\/dri\/renderD128/, /usermod -aG /],
  ["no permission in a container", () => lockedNode(withAmd()).write(".dockerenv"), /no permission/, new RegExp(`--group-add ${GROUP}$`)],
]) {
  test(`doctor names the mend for ${fault}, and no other`, async () => {
    const { status, stdout } = await make().run(["doctor"]);
    const faults = [...stdout.matchAll(/^Fault: (.*)\n {2}mend +(.*)$/gm)];
    assert.equal(faults.length, 1, stdout);
    assert.match(faults[0][1], cause);
    assert.match(faults[0][2], mend);
    assert.match(lastLine(stdout), /^Diorama cannot render: /);
    assert.equal(status, 1);
  });
}
