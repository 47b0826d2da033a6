import type { Client } from "./client.js";
import type { TokenDetails } from "./protocol.generated.js";
import type { Params } from "./types.js";

/** An admin's methods for letting others in. Get them from `Client.tokens`. */
export class Tokens {
  constructor(private readonly client: Client) {}

  /** The `token` itself is shown this once. */
  create(options: Params<"token.create">): Promise<TokenDetails> {
    return this.client.call("token.create", options);
  }

  async list(): Promise<TokenDetails[]> {
    return (await this.client.call("token.list", {})).tokens;
  }

  /** Also ends its connections. */
  async revoke(id: string): Promise<void> {
    await this.client.call("token.revoke", { id });
  }
}
