// The binary, run in a folder of files as from a shell.
import { mkdirSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

import { Picture } from "../support/picture.js";
import { runProgram } from "../support/programs.js";
import { BINARY, newFolder } from "../support/server.js";

export class Desk {
  constructor(files = {}) {
    this.folder = newFolder();
    this.write(files);
  }

  path(name) {
    return join(this.folder, name);
  }

  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content);
    }
  }

  read(name) {
    return readFileSync(this.path(name));
  }

  picture(name) {
    return Picture.decode(name.endsWith(".png") ? "png" : "jpeg", this.read(name));
  }

  /** The names of all that is below it, sorted, without the folders' own. */
  list(below = "") {
    const names = readdirSync(this.path(below)).sort().map((name) => join(below, name));
    return names.flatMap((name) => (statSync(this.path(name)).isDirectory() ? this.list(name) : name));
  }

  /** Its data and temporary folders are the desk, so whatever it leaves behind shows. */
  run(args, { env, input } = {}) {
    const places = { XDG_DATA_HOME: this.folder, TMPDIR: this.folder, DIORAMA_TOKEN: "" };
    return runProgram(resolve(BINARY), args, { cwd: this.folder, env: { ...process.env, ...places, ...env }, input });
  }
}
