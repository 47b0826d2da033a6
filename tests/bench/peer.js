// Drives the peers, which time themselves. peer.hpp has their input and output.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { Picture } from "../support/picture.js";
import { STAGE } from "./workloads.js";

class Peer {
  #folder;
  #process;
  #replies;

  constructor(name, folder) {
    this.name = name;
    this.#folder = folder;
  }

  // Sets `renderer` and `firstFrameMs`.
  async start(program) {
    this.#process = spawn(program, [this.#folder], { stdio: ["pipe", "pipe", "inherit"] });
    await once(this.#process, "spawn");
    this.#replies = createInterface({ input: this.#process.stdout })[Symbol.asyncIterator]();
    ({ renderer: this.renderer, ms: this.firstFrameMs } = await this.#reply());
  }

  async #reply() {
    const { value, done } = await this.#replies.next();
    if (done) {
      throw new Error(`the ${this.name} peer ended early`);
    }
    return JSON.parse(value);
  }

  // Gives the milliseconds that it took to apply the change, draw, read back and encode.
  async show(change) {
    this.#process.stdin.write(`${JSON.stringify(change)}\n`);
    return (await this.#reply()).ms;
  }

  // A peer does nothing between frames.
  rest() {}

  async picture(change) {
    await this.show({ ...change, keep: true });
    return new Picture(STAGE.width, STAGE.height, await readFile(join(this.#folder, "picture.rgba")));
  }

  stop() {
    this.#process?.kill();
  }
}

async function writeWorkload(folder, { meshes = [], objects, camera }) {
  await writeFile(join(folder, "scene.json"), JSON.stringify({ ...STAGE, meshes: meshes.length, objects, camera }));
  for (const [index, mesh] of meshes.entries()) {
    for (const [field, array] of Object.entries(mesh)) {
      await writeFile(join(folder, `${index}.${field}`), array);
    }
  }
}

// `programs` has a path for each peer's name. Gives `use` the peers, each with the workload loaded.
export async function withPeers(programs, workload, use) {
  const folder = await mkdtemp(join(tmpdir(), "diorama-bench-"));
  const peers = Object.keys(programs).map((name) => new Peer(name, folder));
  try {
    await writeWorkload(folder, workload);
    for (const peer of peers) {
      await peer.start(programs[peer.name]);
    }
    return await use(peers);
  } finally {
    peers.forEach((peer) => peer.stop());
    await rm(folder, { recursive: true });
  }
}
