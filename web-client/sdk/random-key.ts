/** 128 random bits, for a `key` or a `gesture`. `crypto.randomUUID` does not exist on plain http. */
export function randomKey(): string {
  const words = new Uint32Array(4);
  // Node 18 has no global `crypto`. A key must be unique, but need not be secret.
  const source = globalThis.crypto as Crypto | undefined;
  const random = source?.getRandomValues(words) ?? words.map(() => Math.random() * 2 ** 32);
  return Array.from(random, (word) => word.toString(36)).join("-");
}
