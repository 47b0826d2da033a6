// Plays one scene's sounds, once for all the views of it on the page.
import type { Client, Scene, Vector3 } from "../../sdk/index.js";
import type { FrameCamera } from "../frame-camera.js";
import { lastUsed } from "../recency.js";
import { scale } from "../vector.js";
import { type Sound, SoundList } from "./sound-list.js";
import { speakers, type SpeakerState } from "./speakers.js";
import { takeOf, Voice } from "./voice.js";

/** A view, as a soundscape sees it. */
export interface Audience {
  element: { readonly frameCamera: FrameCamera | undefined };
  scene: Scene;
  /** With no state, the scene has no sounds. */
  show(state: SpeakerState | undefined): void;
  problem(error: Error): void;
}

/** Further ones wait for a turn. */
const MOST_VOICES = 64;

const soundscapes = new Map<string, Soundscape>();

export class Soundscape {
  readonly #audiences = new Set<Audience>();
  readonly #voices = new Map<string, Voice>();
  /** By asset. It is `undefined` while on its way, and if it failed. */
  readonly #buffers = new Map<string, AudioBuffer | undefined>();
  #list: SoundList | undefined;
  #sounds: Sound[] = [];
  #metresPerUnit = 1;

  /** Until `signal` aborts. Views share one even if each has a connection of its own. */
  static join(audience: Audience, signal: AbortSignal): Soundscape {
    const key = JSON.stringify([audience.scene.client.url, audience.scene.name]);
    const soundscape = soundscapes.get(key) ?? new Soundscape();
    soundscapes.set(key, soundscape);
    soundscape.#audiences.add(audience);
    const play = () => {
      soundscape.#play();
    };
    const retry = () => {
      soundscape.#forgetMissing();
    };
    const stops = [speakers.on("change", play), audience.scene.client.on("state", retry)];
    signal.addEventListener("abort", () => {
      for (const stop of stops) stop();
      soundscape.#audiences.delete(audience);
      audience.show(undefined);
      if (soundscape.#audiences.size === 0) soundscapes.delete(key);
      soundscape.#subscribe();
    });
    soundscape.#subscribe();
    return soundscape;
  }

  /** A view has a new frame. If that is a moving one, the sounds may have moved too. */
  painted(moving: boolean): void {
    if (![...this.#voices.values()].some(({ spatial, ended }) => spatial && !ended)) return;
    if (moving) this.#list?.refresh();
    this.#play();
  }

  /** Through the connection of a view that is still here. */
  #subscribe(): void {
    const scenes = [...this.#audiences].map(({ scene }) => scene);
    if (!this.#list || this.#list.closed || !scenes.includes(this.#list.scene)) {
      this.#list?.close();
      const scene = scenes.findLast(({ client }) => client.state !== "closed");
      this.#list = scene && new SoundList(scene, { changed: this.#take, problem: this.#problem });
    }
    this.#take(this.#list ? this.#sounds : [], this.#metresPerUnit);
  }

  readonly #take = (sounds: Sound[], metresPerUnit: number) => {
    [this.#sounds, this.#metresPerUnit] = [sounds, metresPerUnit];
    const assets = new Set(sounds.map(({ asset }) => asset));
    for (const asset of this.#buffers.keys()) if (!assets.has(asset)) this.#buffers.delete(asset);
    this.#play();
  };

  readonly #problem = (error: Error) => {
    const [first] = this.#audiences;
    first?.problem(error);
  };

  /** What a lost connection kept from loading is tried again. */
  #forgetMissing(): void {
    for (const [asset, buffer] of this.#buffers) if (!buffer) this.#buffers.delete(asset);
    this.#play();
  }

  #play(): void {
    const state = this.#sounds.length > 0 ? speakers.state : undefined;
    for (const audience of this.#audiences) audience.show(state);
    const audible = state === "on" ? this.#sounds : [];
    const client = this.#list?.scene.client;
    const playing = new Map(audible.filter(({ started }) => started !== undefined).map((sound) => [takeOf(sound), sound]));
    for (const [take, voice] of this.#voices) {
      if (playing.has(take)) continue;
      voice.stop();
      this.#voices.delete(take);
    }
    if (!client || audible.length === 0) return;
    // Also those that are not playing, so that they can start at once.
    for (const { asset } of audible) if (!this.#buffers.has(asset) && client.state === "connected") void this.#load(client, asset);
    this.#voice(playing, client.serverTime);
  }

  #voice(playing: Map<string, Sound>, now: number): void {
    const listener = lastUsed([...this.#audiences].map(({ element }) => element))?.frameCamera;
    let free = MOST_VOICES - [...this.#voices.values()].filter(({ ended }) => !ended).length;
    for (const [take, sound] of playing) {
      const [buffer, voice] = [this.#buffers.get(sound.asset), this.#voices.get(take)];
      const place = sound.position && this.#placeOf(sound.position, listener);
      voice?.adjust(sound, place);
      if (voice || !buffer || free <= 0) continue;
      const started = Voice.start(speakers.context, buffer, sound, now - (sound.started ?? now), place);
      if (!started) continue;
      this.#voices.set(take, started);
      free--;
    }
  }

  /** A context has one listener, and a page may show several scenes, so the sounds move instead. */
  #placeOf(position: Vector3, listener: FrameCamera | undefined): Vector3 {
    const [right, up, ahead] = listener?.relative(position) ?? [0, 0, 0];
    return scale([right, up, -ahead], this.#metresPerUnit);
  }

  async #load(client: Client, asset: string): Promise<void> {
    this.#buffers.set(asset, undefined);
    try {
      const bytes = await client.download(asset);
      const buffer = await speakers.context.decodeAudioData(bytes.buffer).catch(() => {
        throw new Error(`this browser cannot play the sound ${asset}; WAV, MP3 and Ogg are the safest formats`);
      });
      if (this.#buffers.has(asset)) this.#buffers.set(asset, buffer);
      this.#play();
    } catch (error) {
      this.#problem(error as Error);
    }
  }
}
