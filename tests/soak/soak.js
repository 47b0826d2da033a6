// One run: the server through its lives, the clients that take turns on it, and what went wrong.
import { EventEmitter, once, setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

import WebSocket from "ws";

import { Client } from "../../build/web/diorama-sdk.js";
import { withDeadline } from "../support/client.js";
import { readMetrics } from "../support/metrics.js";
import { Random } from "../support/random.js";
import { limits, Server } from "../support/server.js";

// So low that all that is kept for a while is full, and being let go of, within a few minutes.
const FLAGS = [
  ...["--no-example", "--token", "soak"],
  ...limits({ history_revisions: 200, history_bytes: 4 << 20, undo_steps: 20, keys: 500, key_seconds: 120 }),
  ...limits({ unused_asset_seconds: 30, idle_scene_seconds: 5, ping_seconds: 10, shader_programs: 96 }),
];
const MOST_FAULTS = 20;

/** Whether that is what a request meets when its connection ends, or the server is stopping. */
function isLoss(error) {
  const kinds = ["disconnected", "cancelled"];
  return error.kind ? kinds.includes(error.kind) : /closed|ECONN|EPIPE|hang up|fetch failed|terminated|503/.test(error.message);
}

/** One client's place in the run. A role is given one. */
class Member {
  #sockets = new WeakMap();
  #clients = new Set();
  /** How often it has cut its own connection. */
  cuts = 0;

  constructor(soak, name, index, random) {
    Object.assign(this, { soak, name, index, random });
  }

  /** A client of the SDK, as a new actor. It keeps coming back until it is closed. */
  async connect() {
    const own = {};
    class KnownSocket extends WebSocket {
      constructor(url) {
        super(url);
        own.socket = this;
      }
    }
    const { url, token } = this.soak.server;
    const client = new Client({ url, token, name: this.name, WebSocket: KnownSocket });
    this.#sockets.set(client, own);
    this.#clients.add(client);
    client.on("state", (state) => state === "closed" && this.#clients.delete(client));
    await client.ready();
    return client;
  }

  /** Breaks the client's connection, as a network would, and waits for it to notice. */
  async cut(client) {
    if (client.state !== "connected") return;
    this.cuts++;
    this.#sockets.get(client).socket.terminate();
    await client.next("state");
    this.soak.count("connections cut");
  }

  leave() {
    for (const client of this.#clients) client.close();
  }
}

export class Soak {
  counts = new Map();
  faults = new Map();
  #started = Date.now();
  #end = new AbortController();
  #events = new EventEmitter();
  #members = [];
  #outages = 0;
  #isDown = false;

  static async start(seed) {
    const soak = Object.assign(new Soak(), { seed, server: await Server.start(FLAGS, { validate: false }) });
    setMaxListeners(0, soak.#end.signal);
    soak.#watchProcess();
    return soak;
  }

  get elapsedMs() {
    return Date.now() - this.#started;
  }

  get ending() {
    return this.#end.signal.aborted;
  }

  count(name, more = 1) {
    this.counts.set(name, (this.counts.get(name) ?? 0) + more);
  }

  fault(text) {
    if (!this.faults.has(text)) this.#log(`fault: ${text.split("\n")[0]}`);
    this.faults.set(text, (this.faults.get(text) ?? 0) + 1);
    if (this.faults.size >= MOST_FAULTS) this.#end.abort();
  }

  /** Ends early if the run does. */
  pause(ms) {
    return sleep(Math.max(0, ms), undefined, { signal: this.#end.signal }).catch(() => {});
  }

  noteEdit() {
    this.#events.emit("edit");
  }

  /**
   * `role(member)` gives `{everyMs, step, finish?}`. Its step is taken again and again, and may fail only by
   * losing its connection to a restart or a cut. `finish` runs once every client has stopped.
   */
  enlist(role, index) {
    const random = new Random(this.seed * 1000 + this.#members.length + 1);
    const member = new Member(this, `${role.name}-${index}`, index, random);
    const playing = this.#play(role, member).catch((error) => this.fault(`${member.name}: ${error.stack}`));
    this.#members.push({ member, playing });
  }

  async dismiss() {
    this.#end.abort();
    const parts = await Promise.all(this.#members.map(({ playing }) => playing));
    for (const [index, { member }] of this.#members.entries()) {
      await parts[index]?.finish?.().catch((error) => this.fault(`${member.name}, at the end: ${error.message}`));
    }
    for (const { member } of this.#members) member.leave();
  }

  /** It comes back on the same port, where the clients look for it. */
  async restart({ crash, afterEditMs }) {
    await this.stop({ crash, afterEditMs });
    await this.server.restart({ crash, flags: [...FLAGS, "--port", String(this.server.port)] });
    this.#watchProcess();
    this.#outages++;
    this.#isDown = false;
    this.count(crash ? "restarts after SIGKILL" : "restarts after SIGTERM");
    this.#log(`restarted after ${crash ? "SIGKILL" : "SIGTERM"}`);
  }

  /** With `afterEditMs` the signal comes so long after an edit has been sent, to meet it on its way to the disk. */
  async stop({ crash = false, afterEditMs } = {}) {
    // Clients that vanish never hear of their errors.
    const metrics = await readMetrics(this.server);
    if (metrics['call_errors_total{kind="internal"}'] > 0) this.fault("the server counted an internal error");
    this.count("processor seconds of the server", Math.round(metrics.cpu_seconds_total));
    if (afterEditMs !== undefined) {
      await withDeadline(once(this.#events, "edit", { signal: this.#end.signal }), "an edit");
      await sleep(afterEditMs);
    }
    this.#isDown = true;
    await (crash ? this.server.crash() : this.server.stop());
    for (const [line] of this.server.stderr.matchAll(/\b(error|warning|CRITICAL)\b.*/g)) this.fault(`the server logged: ${line}`);
  }

  async #watchProcess() {
    const status = await this.server.exited;
    if (this.#isDown) return;
    this.fault(`the server ended by itself, with ${status}:\n${this.server.stderr}`);
    this.#end.abort();
  }

  async #play(role, member) {
    const part = await role(member);
    let steps = 0;
    for (await this.pause(member.random.between(0, part.everyMs)); !this.ending; ) {
      const upsets = this.#outages + member.cuts;
      try {
        await withDeadline(part.step(), "its step to end");
        this.count(`steps of ${role.name}s`);
        steps++;
      } catch (error) {
        const wasUpset = this.#isDown || this.#outages + member.cuts !== upsets;
        if (!(wasUpset && isLoss(error))) this.fault(`${member.name}: ${error.kind ?? error.name}: ${error.message}`);
      }
      await this.pause(member.random.between(0.5, 1.5) * part.everyMs);
    }
    if (steps === 0) this.fault(`${member.name} never got anything done`);
    return part;
  }

  #log(text) {
    console.log(`${(this.elapsedMs / 1000).toFixed(0).padStart(5)} s  ${text}`);
  }
}
