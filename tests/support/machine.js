// A made-up machine for the real binary to run on, by way of driver_double.c. Needs no test runner.
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

import { runProgram } from "./programs.js";
import { BINARY, newFolder } from "./server.js";

const DOUBLE = fileURLToPath(new URL("../../build/driver-double.so", import.meta.url));
const MAKERS = { nvidia: "0x10de", amd: "0x1002", intel: "0x8086", aspeed: "0x1a03" };

export class Machine {
  root = newFolder();

  /**
   * `devices` are what EGL lists, each a kind or `{kind, uuid, node}`; without them it lists its own. The kinds
   * are cpu, gpu, and these GPUs: refuses, crashes, hangs, blank, driverless, frail (it reports no resets), unlistable.
   */
  constructor(devices = undefined) {
    const line = ({ kind, uuid = "-", node = "-" }) => `${kind} ${uuid.replace(/\b-\b/g, "")} ${node}\n`;
    if (devices) this.write("devices", devices.map((device) => line(device.kind ? device : { kind: device })).join(""));
    this.vendor("50_mesa.json", "libEGL_mesa.so.0");
    this.env = {
      ...{ MACHINE_ROOT: this.root, LD_PRELOAD: DOUBLE, LD_LIBRARY_PATH: join(this.root, "lib") },
      __EGL_VENDOR_LIBRARY_DIRS: join(this.root, "vendors"),
      ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ""}:verify_asan_link_order=0`,
      ...{ container: undefined, KUBERNETES_SERVICE_HOST: undefined, LIBGL_ALWAYS_SOFTWARE: undefined },
    };
  }

  /** The file appears whole. */
  write(path, content = "", mode = 0o666) {
    const draft = join(this.root, "draft");
    writeFileSync(draft, String(content), { mode });
    renameSync(draft, this.#place(path));
    return this;
  }

  has(path) {
    return existsSync(join(this.root, path));
  }

  remove(path) {
    rmSync(join(this.root, path));
    return this;
  }

  vendor(name, library) {
    return this.write(`vendors/${name}`, JSON.stringify({ file_format_version: "1.0.0", ICD: { library_path: library } }));
  }

  /** One that loads, or else one that does not and hides any real one. */
  library(name, loads) {
    if (loads) symlinkSync(DOUBLE, this.#place(`lib/${name}`));
    return loads ? this : this.write(`lib/${name}`);
  }

  /** Puts a card on the PCI bus. `node` is a name such as renderD128, which is not made in /dev. */
  card(address, maker, driver = undefined, node = undefined) {
    const folder = `sys/bus/pci/devices/${address}`;
    this.write(`${folder}/class`, "0x030200\n").write(`${folder}/vendor`, `${MAKERS[maker]}\n`);
    if (driver) symlinkSync(`../../drivers/${driver}`, this.#place(`${folder}/driver`));
    return node ? this.write(`${folder}/drm/${node}/dev`) : this;
  }

  run(args, env = {}, binary = BINARY) {
    return runProgram(binary, args, { env: { ...process.env, XDG_DATA_HOME: this.root, ...this.env, ...env } });
  }

  #place(path) {
    mkdirSync(dirname(join(this.root, path)), { recursive: true });
    return join(this.root, path);
  }
}
