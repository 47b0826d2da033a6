// The scene's animations and their transport. They run on the server's clock, for everyone at once.
import type { Fields, Op, SetOp, Tracks, Visit } from "../../sdk/index.js";
import { inBatches, latestOnly } from "../latest.js";
import type { OpenScene } from "../state/open-scene.js";
import { changesStructure, nameOf } from "../state/selection.js";
import { sets, watch } from "../state/watch.js";

/** As the node's fields say; `time` is where it stood at `started`. */
export interface Animation {
  id: string;
  name: string;
  duration: number;
  playing: boolean;
  loop: boolean;
  speed: number;
  time: number;
  started: number | null;
  clip: boolean;
}

const QUESTION = {
  active: true,
  once: true,
  match: { type: "animation" },
  // Those of an inline are another scene's to play.
  prune: { type: "inline" },
  include: ["name", "duration", "playing", "loop", "speed", "time", "started", "clip"],
  limit: 200,
};

/** In seconds. A timer of over 24 days goes off at once. */
const LONGEST_WAIT = 3600;

const RESTING = { playing: false, time: null };

const setOp = ({ id }: Animation, fields: Fields): SetOp => ({ op: "set", id, fields });

function animationOf(visit: Visit): Animation {
  return { ...(visit as Visit & Animation), name: nameOf({ type: "animation", fields: visit }) };
}

export class Animations {
  all: Animation[] = [];
  /** The server's clock less this page's, in seconds. */
  #clockOffset = 0;
  #lastUsed: string | undefined;
  #nextEnd: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly open: OpenScene) {
    const concerns = (op: Op) =>
      changesStructure(op) || sets(op, ["visible", "which"]) || this.all.some(({ id }) => "id" in op && op.id === id);
    watch(open, concerns, this.#read);
  }

  get moving(): Animation[] {
    return this.all.filter((animation) => this.isMoving(animation));
  }

  /** Where it is now, in seconds. */
  positionOf(animation: Animation): number {
    const { duration, loop } = animation;
    const time = this.#unboundedTime(animation);
    const wraps = loop && duration > 0 && time !== duration;
    return Math.min(Math.max(wraps ? time - Math.floor(time / duration) * duration : time, 0), duration);
  }

  isMoving(animation: Animation): boolean {
    const { playing, loop, speed, duration } = animation;
    const time = this.#unboundedTime(animation);
    return playing && (loop || (speed < 0 ? time > 0 : time < duration));
  }

  async play(animation: Animation): Promise<void> {
    await this.#choose(animation, { playing: true });
  }

  async pause(...animations: Animation[]): Promise<void> {
    await this.#send(animations.map((animation) => setOp(animation, { playing: false })));
  }

  async seek(animation: Animation, time: number): Promise<void> {
    await this.#choose(animation, { playing: false, time });
  }

  /** It goes back to its start, and a clip lets go of what it moves. */
  async stop(animation: Animation): Promise<void> {
    await this.#send([setOp(animation, RESTING)]);
  }

  /** Pauses all that moves. If nothing does, plays all but the clips, and of those the last one used. */
  async toggle(): Promise<void> {
    if (this.moving.length > 0) return this.pause(...this.moving);
    const clips = this.all.filter(({ clip }) => clip);
    const clip = clips.find(({ id }) => id === this.#lastUsed) ?? clips.find(({ time }) => time > 0) ?? clips[0];
    const others = this.all.filter(({ clip }) => !clip).map((animation) => setOp(animation, { playing: true }));
    await Promise.all([this.#send(others), clip && this.play(clip)]);
  }

  #unboundedTime({ playing, time, speed, started }: Animation): number {
    const elapsed = playing && started !== null ? performance.now() / 1000 + this.#clockOffset - started : 0;
    return time + speed * Math.max(elapsed, 0);
  }

  readonly #read = latestOnly(async () => {
    const { visits } = await this.open.scene.traverse(QUESTION);
    const all = visits.map(animationOf);
    if (all.some(({ playing }) => playing)) await this.#setClock();
    this.all = all;
    this.#redraw();
  });

  /** Now, and when the next one plays to its end, which the server does not announce. */
  readonly #redraw = () => {
    const secondsLeft = (one: Animation) => ((one.speed < 0 ? 0 : one.duration) - this.positionOf(one)) / one.speed;
    const ends = this.moving.filter(({ loop, speed }) => !loop && speed !== 0).map(secondsLeft);
    clearTimeout(this.#nextEnd);
    if (ends.length > 0 && !this.open.signal.aborted) this.#nextEnd = setTimeout(this.#redraw, 1000 * Math.min(...ends, LONGEST_WAIT));
    this.open.changed();
  };

  async #setClock(): Promise<void> {
    const asked = performance.now();
    const { time } = await this.open.scene.client.call("server.info", {});
    this.#clockOffset = time - (asked + performance.now()) / 2000;
  }

  /** A clip's rivals are put to rest: else one that plays would take over as soon as this one is paused. */
  async #choose(animation: Animation, fields: Fields): Promise<void> {
    this.#lastUsed = animation.id;
    const rivals = await this.#rivalsOf(animation);
    await this.#send([...rivals.map((rival) => setOp(rival, RESTING)), setOp(animation, fields)]);
  }

  /** The other clips that are under way, and act on any field that this one does. */
  async #rivalsOf({ id, clip }: Animation): Promise<Animation[]> {
    const others = this.all.filter((other) => clip && other.clip && other.id !== id && (other.playing || other.time > 0));
    if (others.length === 0) return [];
    const targetsOf = async (id: string) => {
      const { tracks = [] } = (await this.open.scene.node(id)).fields as { tracks?: Tracks };
      return tracks.map(({ node, field }) => `${node} ${field}`);
    };
    const [own, theirs] = [new Set(await targetsOf(id)), await inBatches(others, (other) => targetsOf(other.id))];
    return others.filter((_, index) => theirs[index]?.some((target) => own.has(target)));
  }

  /** As live edits, so that Undo takes back the user's work rather than their watching. */
  async #send(ops: SetOp[]): Promise<void> {
    if (ops.length === 0) return;
    for (const view of this.open.views) void view.holdCamera();
    await this.open.scene.live(ops);
    await this.#read();
  }
}
