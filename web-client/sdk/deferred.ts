/** `Promise.withResolvers`, which Node before 22 lacks. */
export class Deferred<Value> {
  resolve!: (value: Value | Promise<Value>) => void;
  reject!: (reason: unknown) => void;
  readonly promise = new Promise<Value>((resolve, reject) => {
    this.resolve = resolve;
    this.reject = reject;
  });
}
