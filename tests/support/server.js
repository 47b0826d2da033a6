// Runs the real binary, on a free port. Needs no test runner.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { Client, withDeadline } from "./client.js";

export const BINARY =
  process.env.DIORAMA_BINARY ?? fileURLToPath(new URL("../../build/diorama", import.meta.url));

const running = new Set();
const folders = [];
process.on("exit", () => {
  running.forEach((child) => child.kill("SIGKILL"));
  folders.forEach((folder) => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
});

/** An empty folder that lasts as long as this Node process. */
export function newFolder() {
  folders.push(mkdtempSync(join(tmpdir(), "diorama-test-")));
  return folders.at(-1);
}

// Every server is the same binary, so one document does for all.
let contract;

export class Server {
  stdout = "";
  stderr = "";

  /**
   * Starts `diorama serve --port 0 ...flags`; a `--port` among the flags wins. Without `--data` it
   * gets a new folder. `validate: false` leaves replies unchecked.
   */
  static async start(flags = [], { binary = BINARY, env = {}, validate = true } = {}) {
    const server = new Server(binary, flags, env);
    try {
      await withDeadline(server.#listening(), "the server to listen");
      const given = flags.includes("--token") ? flags[flags.indexOf("--token") + 1] : undefined;
      server.token = given ?? /#token=(\S+)/.exec(server.stdout)?.[1];
      if (validate) server.contract = contract ??= await server.#discover();
    } catch (error) {
      server.process.kill("SIGKILL");
      throw error;
    }
    return server;
  }

  constructor(binary, flags, env) {
    this.process = spawn(binary, ["serve", "--port", "0", ...flags], {
      env: { ...process.env, XDG_DATA_HOME: newFolder(), ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    running.add(this.process);
    for (const name of ["stdout", "stderr"]) {
      this.process[name].setEncoding("utf8").on("data", (text) => (this[name] += text));
    }
    /** Resolves to the exit code, or to the name of the signal that ended the process. */
    this.exited = once(this.process, "close").then(([code, signal]) => {
      running.delete(this.process);
      return code ?? signal;
    });
  }

  /** `token` travels as a bearer token. Other options go to `ws`. */
  connect({ token, ...options } = {}) {
    const headers = { ...(token && { Authorization: `Bearer ${token}` }), ...options.headers };
    return Client.connect(this.socketUrl, { contract: this.contract, ...options, headers });
  }

  /** Rejects unless the server exits with 0, which it does not after a sanitizer's report. */
  async stop(signal = "SIGTERM") {
    this.keepAlive(true);
    this.process.kill(signal);
    const status = await withDeadline(this.exited, "the server to stop").finally(() => {
      this.process.kill("SIGKILL");
    });
    if (status !== 0) throw new Error(`the server ended with ${status}:\n${this.stderr}`);
  }

  /** Whether the server keeps this Node process from ending. */
  keepAlive(keep) {
    for (const handle of [this.process, this.process.stdout, this.process.stderr]) {
      if (!handle.destroyed) handle[keep ? "ref" : "unref"]();
    }
  }

  async #listening() {
    const [, host, port] = await new Promise((resolve, reject) => {
      this.process.stdout.on("data", () => {
        const address = /^listening on http:\/\/(.+):(\d+)\n/m.exec(this.stdout);
        if (address) resolve(address);
      });
      const ended = (status) => reject(new Error(`the server ended with ${status}:\n${this.stderr}`));
      this.exited.then(ended, reject);
    });
    const loopback = { "0.0.0.0": "127.0.0.1", "[::]": "[::1]" }[host] ?? host;
    this.port = Number(port);
    this.url = `http://${loopback}:${port}`;
    this.socketUrl = `ws://${loopback}:${port}/ws`;
  }

  async #discover() {
    const client = await this.connect({ token: this.token });
    const document = await client.call("rpc.discover");
    await client.close();
    // Imported here, so that a run that does not validate does not need ajv.
    const { Contract } = await import("./contract.js");
    return new Contract(document);
  }
}
