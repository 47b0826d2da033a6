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
