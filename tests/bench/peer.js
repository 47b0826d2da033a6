// Drives osg_peer.cpp, which times itself.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { STAGE } from "./workloads.js";

export class Peer {
  #folder;
  #process;
  #replies;

  // Sets `renderer` and `firstFrameMs`. Call close() whether or not this succeeds.
  async load(binary, { mesh, objects, camera }) {
    this.#folder = await mkdtemp(join(tmpdir(), "diorama-bench-"));
    const files = { ...mesh, "scene.json": JSON.stringify({ ...STAGE, objects, camera }) };
    for (const [name, data] of Object.entries(files)) {
      await writeFile(join(this.#folder, name), data);
    }
    this.#process = spawn(binary, [this.#folder], { stdio: ["pipe", "pipe", "inherit"] });
    await once(this.#process, "spawn");
    this.#replies = createInterface({ input: this.#process.stdout })[Symbol.asyncIterator]();
    ({ renderer: this.renderer, ms: this.firstFrameMs } = await this.#reply());
  }

  async #reply() {
    const { value, done } = await this.#replies.next();
    if (done) {
      throw new Error("the peer ended early");
    }
    return JSON.parse(value);
  }

  // Gives the milliseconds that it took to apply the change, draw, read back and encode.
  async show(change) {
    this.#process.stdin.write(`${JSON.stringify(change)}\n`);
    return (await this.#reply()).ms;
  }

  // Gives the frame for the change as RGB bytes.
  async pixels(change) {
    await this.show({ ...change, keep: true });
    return readFile(join(this.#folder, "picture.rgb"));
  }

  async close() {
    this.#process?.kill();
    await rm(this.#folder, { recursive: true });
  }
}
