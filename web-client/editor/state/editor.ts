// The page's state: the server, its scenes, and the one that is open.
import { type Client, Emitter, isError, type Options } from "../../sdk/index.js";
import type { Feature } from "../frame/feature.js";
import { putSceneInAddress, sceneInAddress } from "./address.js";
import { Layout } from "./layout.js";
import { type Description, readDescription } from "./node-types.js";
import { Notices } from "./notices.js";
import { OpenScene } from "./open-scene.js";
import { partsOf } from "./parts.js";
import type { Traffic } from "./traffic.js";

const DEFAULT_SCENE = "example";
/** The server does not announce new scenes. */
const LIST_SCENES_EVERY_MS = 2000;

export class Editor extends Emitter<{ change: undefined; drawn: undefined }> {
  /** Has the page drawn again. */
  readonly changed = () => {
    this.emit("change", undefined);
  };

  readonly notices = new Notices(this.changed);
  readonly layout = new Layout(this.changed);
  /** Gives the one instance of a class for this page. */
  readonly part = partsOf<Editor>(this);
  nodeTypes: Description["nodeTypes"] = new Map();
  textureKeys: Description["textureKeys"] = new Map();
  methods: Description["methods"] = new Map();
  sceneNames: string[] = [];
  /** The chosen scene, which may not exist. There is none until the server first answers. */
  chosen: OpenScene | undefined;

  constructor(
    readonly client: Client,
    readonly traffic: Traffic,
    readonly features: Feature[],
  ) {
    super();
    client.on("state", (state) => {
      if (state === "connected") void this.#catchUp();
      this.changed();
    });
    client.on("unsaved", this.changed);
    addEventListener("popstate", () => {
      this.#choose(sceneInAddress() ?? this.#defaultScene, "replaceState");
    });
    setInterval(() => {
      if (this.missing && !document.hidden) void this.listScenes();
    }, LIST_SCENES_EVERY_MS);
  }

  /** The chosen scene, if it can be shown. */
  get open(): OpenScene | undefined {
    return this.chosen?.ending ? undefined : this.chosen;
  }

  /** The open scene, while the server answers. */
  get reachable(): OpenScene | undefined {
    return this.client.state === "connected" ? this.open : undefined;
  }

  /** The same, if this user may also change it. */
  get editable(): OpenScene | undefined {
    return this.open?.readOnly ? undefined : this.reachable;
  }

  get isAdmin(): boolean {
    return this.client.session?.role === "admin";
  }

  get missing(): boolean {
    return isError(this.chosen?.ending, "not_found");
  }

  get #defaultScene(): string {
    return this.sceneNames.includes(DEFAULT_SCENE)
      ? DEFAULT_SCENE
      : (this.sceneNames[0] ?? DEFAULT_SCENE);
  }

  /** Ends once the page shows what has changed so far. */
  async drawn(): Promise<void> {
    this.changed();
    await this.next("drawn");
  }

  openScene(name: string): void {
    this.#choose(name, "pushState");
  }

  async createScene(name: string, options?: Options<"scene.create">): Promise<void> {
    try {
      await this.client.scene(name).create(options);
    } catch (error) {
      if (!isError(error, "already_exists")) throw error;
      throw new Error(`there is already a scene called ${name}; choose another name`, { cause: error });
    }
    this.openScene(name);
    await this.listScenes();
  }

  async deleteScene(name: string): Promise<void> {
    await this.client.scene(name).delete({ missing_ok: true });
    await this.listScenes();
    if (this.sceneNames.length > 0) this.#choose(this.#defaultScene, "replaceState");
  }

  /** Also opens the chosen scene, if it was missing and is now there. */
  async listScenes(): Promise<void> {
    const missing = this.missing ? this.chosen : undefined;
    try {
      const { scenes } = await this.client.call("scene.list", {});
      this.sceneNames = scenes.map(({ scene }) => scene);
    } catch (error) {
      if (!isError(error, "disconnected")) this.notices.fail("Could not list the scenes", error);
      return;
    }
    if (missing && missing === this.chosen && this.sceneNames.includes(missing.scene.name)) {
      this.#choose(missing.scene.name, "replaceState");
    }
    this.changed();
  }

  #choose(name: string, how: "pushState" | "replaceState"): void {
    putSceneInAddress(name, how);
    if (name === this.open?.scene.name) return;
    this.chosen?.close();
    this.notices.dismissFinished();
    this.chosen = new OpenScene(this.client.scene(name), this.notices, this.changed);
    for (const feature of this.features) feature.opened?.(this.chosen, this);
    document.title = `${name} · Diorama`;
    this.changed();
  }

  async #catchUp(): Promise<void> {
    await this.listScenes();
    // A new token may allow what the last one did not.
    if (!this.chosen || isError(this.chosen.ending, "forbidden")) {
      this.#choose(sceneInAddress() ?? this.#defaultScene, "replaceState");
    }
    try {
      Object.assign(this, await readDescription(this.client));
    } catch (error) {
      if (!isError(error, "disconnected")) this.notices.fail("Could not read the node types", error);
    }
    this.changed();
  }
}
