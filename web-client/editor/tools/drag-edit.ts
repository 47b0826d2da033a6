// Sends one drag to the server as it goes, so that everyone sees it, and as one undo step.
import { Deferred } from "../../sdk/deferred.js";
import { type EditOptions, type Op, randomKey } from "../../sdk/index.js";
import type { OpenScene } from "../state/open-scene.js";
import { type Change, NO_CHANGE } from "./change.js";

/** The ops for a change, which counts from the start of the drag. So any may be left out, but the last. */
export type Plan = (change: Change) => Op[];

/** Enough to hide a round trip; more would only queue up behind a stall or a lost connection. */
const MOST_UNANSWERED = 3;

export class DragEdit {
  /** Ends once the selection shows the result. It fails as soon as an edit is refused. */
  readonly done: Promise<void>;

  readonly #options: EditOptions;
  readonly #kept = new Deferred<boolean>();
  readonly #unanswered = new Set<Promise<unknown>>();
  /** There is one only while edits are to be sent. */
  #plan: Plan | undefined;
  #change = NO_CHANGE;
  /** As JSON. */
  #lastOps = "[]";
  #hasStep = false;

  constructor(
    private readonly open: OpenScene,
    label: string,
    prepare: () => Promise<Plan>,
  ) {
    this.#options = { label, gesture: randomKey() };
    // Each drag starts from what the one before it has left, and an undo that follows it waits for it.
    this.done = open.inTurn(async () => this.#run(await prepare()), "structure");
  }

  update(change: Change): void {
    this.#change = change;
    this.#send();
  }

  /** Unless it is kept, the scene goes back to how it was, and there is nothing to undo. */
  end({ keep }: { keep: boolean }): void {
    this.#kept.resolve(keep);
  }

  async #run(plan: Plan): Promise<void> {
    this.open.holdCameras();
    this.#plan = plan;
    this.#send();
    const keep = await this.#kept.promise.finally(() => (this.#plan = undefined));
    const [ops, back] = [plan(this.#change), plan(NO_CHANGE)];
    if (keep && JSON.stringify(ops) !== JSON.stringify(back)) await this.open.edit(ops, this.#options);
    else await this.#takeBack(back);
  }

  /** A plain undo could be refused for another's edit, and would leave the drag to be redone. */
  async #takeBack(ops: Op[]): Promise<void> {
    await Promise.all(this.#unanswered);
    if (this.#hasStep) await Promise.all([this.open.edit(ops, this.#options), this.open.scene.undo({ skip: true })]);
  }

  #send(): void {
    if (!this.#plan || this.#change === NO_CHANGE || this.#unanswered.size >= MOST_UNANSWERED) return;
    const ops = this.#plan(this.#change);
    const text = JSON.stringify(ops);
    if (text === this.#lastOps) return;
    this.#lastOps = text;
    const answered = () => {
      this.#hasStep = true;
      this.#unanswered.delete(sent);
      this.#send();
    };
    const sent = this.open.scene.edit(ops, this.#options).then(answered, this.#kept.reject);
    this.#unanswered.add(sent);
  }
}
