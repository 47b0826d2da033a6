// Notices a link that has died without closing. A page sees neither the server's pings nor a message
// that is half there, so silence is all that there is to go by.

const BEAT_MS = 2500;
/** Time is counted in beats, which stop while the program is busy or asleep and so could not listen. */
const BEATS_BEFORE_PROBE = 2;
const BEATS_FOR_ANSWER = 6;
/** Five minutes. */
const BEATS_WHEN_BUSY = 120;
/** 128 kbit/s. */
const SLOWEST_BYTES_A_BEAT = 40_000;
/** A link gets this many times the longest that it has needed. */
const MARGIN = 2;
/** It forgets half of that in about half an hour. */
const MEMORY_A_BEAT = 0.999;

export interface Watched {
  /** Asks for any answer at all. */
  probe(): void;
  /** What has been sent and may still be on its way, ahead of a probe. */
  bytesOnTheWay(): number;
  /** Whether the answer may be stuck behind work or a reply of unknown size. */
  isBusy(): boolean;
  giveUp(): void;
}

/** One serves all of a client's connections, and learns how slow the link between them is. */
export class Watchdog {
  #timer: ReturnType<typeof setInterval> | undefined;
  #silentBeats = 0;
  #slowestAnswer = 0;
  #allowance = 0;
  #everHeard = false;

  watch(link: Watched): void {
    this.stop();
    this.#everHeard = false;
    this.#timer = setInterval(() => {
      this.#beat(link);
    }, BEAT_MS);
  }

  stop(): void {
    clearInterval(this.#timer);
    this.#silentBeats = 0;
  }

  heard(): void {
    this.#learn();
    this.#silentBeats = 0;
    this.#everHeard = true;
  }

  /** Giving up counts too: if the link was only slow, the next connection gets twice as long. */
  #learn(): void {
    if (!this.#everHeard) return;
    const unexplained = this.#silentBeats - BEATS_BEFORE_PROBE - this.#allowance;
    this.#slowestAnswer = Math.min(Math.max(this.#slowestAnswer, unexplained), BEATS_WHEN_BUSY / MARGIN);
  }

  #beat(link: Watched): void {
    this.#slowestAnswer *= MEMORY_A_BEAT;
    const waited = ++this.#silentBeats - BEATS_BEFORE_PROBE;
    if (waited === 0) {
      this.#allowance = Math.floor(link.bytesOnTheWay() / SLOWEST_BYTES_A_BEAT);
      if (link.isBusy()) this.#allowance += BEATS_WHEN_BUSY;
      link.probe();
    } else if (waited >= this.#allowance + Math.max(BEATS_FOR_ANSWER, MARGIN * this.#slowestAnswer)) {
      this.#learn();
      link.giveUp();
    }
  }
}
