// Gives an element with a `scene` attribute its source, and tells the page's reader what goes wrong.
import { serverFolder } from "../sdk/address.js";
import { type CameraChoice, type Client, DioramaError, type Scene } from "../sdk/index.js";
import { blockedByPolicy, diagnose, type Trouble } from "./diagnosis.js";
import { html } from "./parts/dom.js";
import { borrowClient } from "./shared-clients.js";

/** With no `server` attribute, it is the one that this script came from. */
const SCRIPT_URL = import.meta.url;
/** How often to look for a scene or a server that is missing. */
const LOOK_AGAIN_MS = 3000;

type Host = HTMLElement & { source: Scene | undefined };

/** A `camera` attribute is a setting as JSON, or a camera node's id. The server refuses any other text. */
export function cameraIn(attribute: string | null): CameraChoice | null {
  const text = attribute?.trim();
  if (!text) return null;
  try {
    return text.startsWith("{") ? (JSON.parse(text) as CameraChoice) : { node: text };
  } catch {
    return { node: text };
  }
}

/** People leave out the scheme, as in an address bar. A path is relative to the page. */
function serverIn(attribute: string | undefined): string {
  if (!attribute) return new URL(".", SCRIPT_URL).href;
  if (/^[./]/.test(attribute)) return serverFolder(new URL(attribute, document.baseURI).href);
  const scheme = location.protocol === "https:" ? "https://" : "http://";
  return serverFolder(attribute.includes("://") ? attribute : scheme + attribute);
}

const sentence = ({ message }: Error) => `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;

export class Embedding {
  readonly message = html("div", { class: "message", part: "message", role: "alert", hidden: "" });
  /** The attributes in force, as JSON; it is empty while there is nothing to show. */
  #applied = "";
  #session: AbortController | undefined;

  constructor(
    private readonly host: Host,
    private readonly onProblem: (error: Error) => void,
  ) {}

  /** Acts a moment later, so that changing several attributes, or moving the element, counts as one change. */
  refresh(): void {
    queueMicrotask(() => {
      this.#apply();
    });
  }

  painted(): void {
    this.message.hidden = true;
  }

  /** The scene may yet be made, or made again. */
  closed(reason: Error): void {
    const [signal, scene] = [this.#session?.signal, this.host.source];
    if (!signal || !scene) return;
    this.#show({ text: sentence(reason) });
    if (!(reason instanceof DioramaError) || reason.kind !== "not_found") return;
    setTimeout(() => {
      if (signal.aborted) return;
      this.host.source = undefined;
      this.host.source = scene;
    }, LOOK_AGAIN_MS);
  }

  #apply(): void {
    const [scene, server, token] = ["scene", "server", "token"].map((name) => this.host.getAttribute(name)?.trim());
    const wanted = this.host.isConnected && (scene ?? server) !== undefined ? JSON.stringify([scene, server, token]) : "";
    if (wanted === this.#applied) return;
    const before = this.#session;
    this.#applied = wanted;
    this.#session = undefined;
    this.message.hidden = true;
    if (before) this.host.source = undefined;
    try {
      if (wanted && !scene) throw new Error("say which scene to show, in the scene attribute");
      if (wanted && scene) this.#start(scene, serverIn(server), token === "" ? undefined : token);
    } catch (error) {
      this.#report({ text: sentence(error as Error) });
    }
    // Last, so that a change of scene keeps the connection.
    before?.abort();
  }

  #start(scene: string, server: string, token: string | undefined): void {
    const { signal } = (this.#session = new AbortController());
    const client = borrowClient(server, token, signal);
    let blocked = false;
    const noteViolation = ({ blockedURI, disposition }: SecurityPolicyViolationEvent) => {
      blocked ||= disposition === "enforce" && blockedURI.startsWith(new URL(server).origin.replace("http", "ws"));
    };
    const follow = async () => {
      const { state } = client;
      const trouble = signal.aborted ? undefined : await this.#troubleOf(client, token);
      if (!trouble || signal.aborted || state !== client.state) return;
      this.#report(blocked ? blockedByPolicy(server) : trouble);
      // A server that was out of reach may come up, and then refuse the page.
      if (state === "reconnecting" && !client.info && !blocked) setTimeout(() => void follow(), LOOK_AGAIN_MS);
    };
    document.addEventListener("securitypolicyviolation", noteViolation, { signal });
    signal.addEventListener("abort", client.on("state", () => void follow()));
    this.host.source = client.scene(scene);
    void follow();
  }

  async #troubleOf(client: Client, token: string | undefined): Promise<Trouble | undefined> {
    if (client.state === "forbidden") {
      return { text: token ? "The server does not accept this view's token." : "The server needs a token, in the token attribute." };
    }
    if (client.state !== "reconnecting") return undefined;
    return client.info ? { text: "The connection was lost. Trying again…" } : diagnose(client.url);
  }

  #report(trouble: Trouble): void {
    if (this.#show(trouble)) this.onProblem(new Error([trouble.text, trouble.mend].join(" ").trim()));
  }

  /** Gives whether it is news. The same again is left alone, or a screen reader would repeat it. */
  #show({ text, mend }: Trouble): boolean {
    if (!this.message.hidden && this.message.textContent === text + (mend ?? "")) return false;
    this.message.hidden = false;
    this.message.replaceChildren(text, mend ? html("code", {}, mend) : "");
    return true;
  }
}
