/** Calls listeners with typed events. `Events` maps each name to what its listeners receive. */
export class Emitter<Events> {
  readonly #listeners = new Map<keyof Events, Set<(event: never) => void>>();

  /** Returns a function that stops the listening. */
  on<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): () => void {
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    return () => listeners.delete(listener);
  }

  /** The next such event that `accept` is true of. */
  next<Name extends keyof Events>(
    name: Name,
    accept: (event: Events[Name]) => boolean = () => true,
  ): Promise<Events[Name]> {
    return new Promise((resolve) => {
      const stop = this.on(name, (event) => {
        if (!accept(event)) return;
        stop();
        resolve(event);
      });
    });
  }

  emit<Name extends keyof Events>(name: Name, event: Events[Name]): void {
    const listeners = this.#listeners.get(name);
    // A listener may add or remove others.
    for (const listener of [...(listeners ?? [])]) {
      if (listeners?.has(listener)) listener(event as never);
    }
  }
}
