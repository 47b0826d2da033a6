/**
 * Makes a task that never overlaps itself. Calls made while it runs are merged into one more run,
 * with the last of their arguments, and each call's promise ends with the run that served it.
 */
export function latestOnly<Args extends unknown[]>(
  task: (...args: Args) => Promise<void>,
): (...args: Args) => Promise<void> {
  let running: Promise<unknown> = Promise.resolve();
  let waiting: Promise<void> | undefined;
  let latest: Args;
  return (...args) => {
    latest = args;
    waiting ??= running.then(() => {
      waiting = undefined;
      const run = task(...latest);
      running = run.catch(() => undefined);
      return run;
    });
    return waiting;
  };
}

/** Well under the server's limit on a client's pending requests. */
const READS_AT_ONCE = 32;

/** Like `Promise.all` over `items.map(read)`, but a few at a time. */
export async function inBatches<Item, Value>(items: readonly Item[], read: (item: Item) => Promise<Value>): Promise<Value[]> {
  const values: Value[] = [];
  for (let start = 0; start < items.length; start += READS_AT_ONCE) {
    values.push(...(await Promise.all(items.slice(start, start + READS_AT_ONCE).map(read))));
  }
  return values;
}

/** However fast edits come, the panels reread the scene no more often than this. */
const REREAD_PAUSE_MS = 100;

export const pause = () => new Promise((resolve) => setTimeout(resolve, REREAD_PAUSE_MS));
