// One playing of one sound.
import type { Vector3 } from "../../sdk/index.js";
import type { Sound } from "./sound-list.js";

/** News of a start takes a moment to come. Within this, a sound that plays once is heard whole. */
const GRACE_SECONDS = 0.3;
/** Changes ease in with this time constant, since a step would click. */
const EASING_SECONDS = 0.015;
/** Web Audio's numbers are floats, and it throws on what does not fit one. */
const LARGEST = 1e30;

const fitted = (value: number) => Math.min(Math.max(value, -LARGEST), LARGEST);

/** What cannot change without starting afresh. */
export const takeOf = ({ key, asset, started, loop, position }: Sound) => JSON.stringify([key, asset, started, loop, !position]);

export class Voice {
  readonly #source: AudioBufferSourceNode;
  readonly #gain: GainNode;
  readonly #panner: PannerNode | undefined;
  #ended = false;

  /** `age` is the time since it started, which may be yet to come. A sound that is over gets no voice. */
  static start(context: AudioContext, buffer: AudioBuffer, sound: Sound, age: number, place?: Vector3): Voice | undefined {
    const played = !sound.loop && age < GRACE_SECONDS ? 0 : Math.max(0, age) * sound.pitch;
    if (!sound.loop && played >= buffer.duration) return undefined;
    const voice = new Voice(context, buffer, sound, place);
    voice.#source.start(context.currentTime + Math.max(0, -age), played % buffer.duration);
    return voice;
  }

  private constructor(
    private readonly context: AudioContext,
    buffer: AudioBuffer,
    sound: Sound,
    place: Vector3 | undefined,
  ) {
    this.#source = new AudioBufferSourceNode(context, { buffer, loop: sound.loop });
    this.#gain = new GainNode(context);
    this.#panner = place && new PannerNode(context);
    for (const [parameter, value] of this.#levels(sound, place)) parameter.value = fitted(value);
    const output = this.#panner ? this.#gain.connect(this.#panner) : this.#gain;
    this.#source.connect(this.#gain);
    output.connect(context.destination);
    this.#source.addEventListener("ended", () => {
      this.#ended = true;
      output.disconnect();
    });
  }

  get ended(): boolean {
    return this.#ended;
  }

  get spatial(): boolean {
    return this.#panner !== undefined;
  }

  /** `place` is in metres to the right of the listener, above and behind. */
  adjust(sound: Sound, place: Vector3 | undefined): void {
    if (this.#ended) return;
    for (const [parameter, value] of this.#levels(sound, place)) {
      parameter.setTargetAtTime(fitted(value), this.context.currentTime, EASING_SECONDS);
    }
  }

  stop(): void {
    const now = this.context.currentTime;
    this.#gain.gain.setTargetAtTime(0, now, EASING_SECONDS);
    this.#source.stop(now + 5 * EASING_SECONDS);
  }

  *#levels({ volume, pitch }: Sound, place: Vector3 | undefined): Generator<[AudioParam, number]> {
    yield [this.#gain.gain, volume];
    yield [this.#source.playbackRate, pitch];
    if (!this.#panner || !place) return;
    yield [this.#panner.positionX, place[0]];
    yield [this.#panner.positionY, place[1]];
    yield [this.#panner.positionZ, place[2]];
  }
}
