// Keeps up with the sound nodes of a scene.
import { isError, type Op, type Scene, type Subscription, type Vector3, type Visit } from "../../sdk/index.js";

export interface Sound {
  /** The path of an instance. A sound that has no place is heard once, and this is its id. */
  key: string;
  asset: string;
  /** On the server's clock, if it is playing. */
  started: number | undefined;
  loop: boolean;
  volume: number;
  pitch: number;
  position: Vector3 | undefined;
}

export interface SoundListOwner {
  changed(sounds: Sound[], metresPerUnit: number): void;
  problem(error: Error): void;
}

/** A visit gives null for a field that is not set. */
type SoundVisit = Visit &
  Partial<{ asset: string | null } & Record<"playing" | "loop" | "spatial", boolean | null> &
    Record<"started" | "volume" | "pitch" | "meters_per_unit", number | null>>;

const INCLUDE = ["path", "world", "asset", "playing", "started", "loop", "volume", "pitch", "spatial", "meters_per_unit"];
const SOUND = { type: "sound" };
/** However fast the scene changes, it is read no more often. */
const PAUSE_MS = 60;

const mayBringSounds = (op: Op) => op.op === "link" || (op.op === "add" && ["sound", "inline"].includes(op.type));

function soundOf({ id, path, world, inline, asset, playing, started, loop, volume, pitch, spatial }: SoundVisit): Sound[] {
  if (!asset) return [];
  const position = spatial !== false && world ? (world.slice(12, 15) as Vector3) : undefined;
  const key = JSON.stringify(position ? path : { inline, id });
  return [{ key, asset, position, started: playing ? (started ?? 0) : undefined, loop: loop ?? false, volume: volume ?? 1, pitch: pitch ?? 1 }];
}

export class SoundList {
  readonly #subscription: Subscription;
  /** Even hidden ones. While there are none, only an edit that could bring one costs a reading. */
  #hasSounds = false;
  #stale = false;
  #reading = false;

  constructor(
    readonly scene: Scene,
    private readonly owner: SoundListOwner,
  ) {
    this.#subscription = scene.subscribe({ fields: false });
    this.#subscription.on("reset", this.refresh);
    this.#subscription.on("change", ({ ops }) => {
      if (this.#hasSounds || ops.some(mayBringSounds)) this.refresh();
    });
    const stopListening = scene.client.on("state", (state) => {
      if (state === "connected" && this.#stale) this.refresh();
    });
    this.#subscription.on("close", stopListening);
  }

  get closed(): boolean {
    return this.#subscription.closed;
  }

  /** Call it also when animations may have moved the sounds, which makes no revision. */
  readonly refresh = () => {
    this.#stale = true;
    if (!this.#reading) void this.#readUntilFresh();
  };

  close(): void {
    this.#subscription.close();
  }

  async #readUntilFresh(): Promise<void> {
    this.#reading = true;
    while (this.#stale && !this.closed && this.scene.client.state === "connected") {
      this.#stale = false;
      try {
        await this.#read();
      } catch (error) {
        if (isError(error, "conflict") || isError(error, "disconnected")) this.#stale = true;
        else if (!isError(error, "not_found")) this.owner.problem(error as Error);
      }
      if (this.#hasSounds || this.#stale) await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
    }
    this.#reading = false;
  }

  async #read(): Promise<void> {
    if (!this.#hasSounds && !(await this.#lookForAny())) return;
    const visits: SoundVisit[] = [];
    for await (const visit of this.scene.visits({ match: { type: ["root", "sound"] }, active: true, include: INCLUDE })) {
      visits.push(visit);
    }
    if (!this.closed) this.owner.changed(visits.flatMap(soundOf), visits[0]?.meters_per_unit ?? 1);
    if (visits.length <= 1) await this.#lookForAny();
  }

  async #lookForAny(): Promise<boolean> {
    const first = await this.scene.visits({ match: SOUND, stop: SOUND, once: true }).next();
    return (this.#hasSounds = !first.done);
  }
}
