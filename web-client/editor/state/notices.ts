import { messageOf } from "../words.js";

export interface Notice {
  tone: "progress" | "success" | "warning" | "error";
  title: string;
  details?: string[];
  /** From 0 to 1. Progress without it has no known end. */
  share?: number;
  action?: { label: string; run(): void };
}

const SUCCESS_MS = 5000;
const OFFER_MS = 30_000;
const MOST_NOTICES = 4;

/** What the page has to tell the user. Only good news goes away by itself. */
export class Notices {
  readonly shown = new Map<number, Notice>();
  #lastId = 0;

  constructor(private readonly changed: () => void) {}

  /** Gives an id; passing it back replaces that notice. */
  show(notice: Notice, id = ++this.#lastId): number {
    this.shown.set(id, notice);
    const oldest = [...this.shown].find(([, { tone }]) => tone !== "progress");
    if (oldest && this.shown.size > MOST_NOTICES) this.shown.delete(oldest[0]);
    if (notice.tone === "success") {
      setTimeout(() => {
        this.dismiss(id);
      }, notice.action ? OFFER_MS : SUCCESS_MS);
    }
    this.changed();
    return id;
  }

  /** The same failure twice is shown once. */
  fail(title: string, error: unknown, id?: number): void {
    const message = messageOf(error);
    const twin = [...this.shown].find(([, old]) => old.title === title && old.details?.[0] === message);
    this.show({ tone: "error", title, details: [message] }, id ?? twin?.[0]);
  }

  /** Reports the task if it fails. */
  attempt(title: string, task: Promise<unknown>): void {
    task.catch((error: unknown) => {
      this.fail(title, error);
    });
  }

  /** For when the user has gone on to something else. */
  dismissFinished(): void {
    for (const [id, { tone }] of this.shown) {
      if (tone !== "progress") this.dismiss(id);
    }
  }

  dismiss(id: number): void {
    this.shown.delete(id);
    this.changed();
  }
}
