// What a link to the scene can allow, and the tokens that make it so.
import { type Client, connect, isError, type Role, type Scene, type TokenDetails } from "../../sdk/index.js";

/** It tells the tokens of links from those that an admin has made for other ends. */
const TOKEN_NAME = "Share link";

/** What the server lets a visitor do who has no token, found by being one. */
export async function strangersRole({ url }: Client): Promise<Role | undefined> {
  try {
    const stranger = await connect({ url });
    const role = stranger.session?.role;
    stranger.close();
    return role;
  } catch (error) {
    if (isError(error, "forbidden")) return undefined;
    throw error;
  }
}

/** The scene, and those that it shows through inlines: a token must cover them all to see it. */
async function scenesShownBy(scene: Scene): Promise<string[]> {
  const names = new Set([scene.name]);
  for await (const visit of scene.visits({ once: true, match: { type: "inline" }, include: ["scene"] })) {
    const { scene: name } = visit as { scene?: string | null };
    if (name) names.add(name);
  }
  return [...names];
}

/** With no lifetime, it lasts as long as the token that makes it. */
export async function makeLinkToken(scene: Scene, role: Role, seconds: number | undefined): Promise<TokenDetails> {
  return scene.client.tokens.create({ role, scenes: await scenesShownBy(scene), expires_in: seconds, name: TOKEN_NAME });
}

export async function linkTokens(scene: Scene): Promise<TokenDetails[]> {
  const tokens = await scene.client.tokens.list();
  return tokens.filter(({ name, scenes }) => name === TOKEN_NAME && scenes?.includes(scene.name));
}

export const isLoopback = (host: string) => /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/.test(host);
