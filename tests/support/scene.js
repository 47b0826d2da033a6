// A scene and a view as one client sees them. Needs no test runner.
import { Picture } from "./picture.js";

const slice = (bytes, { offset, size }) => bytes.subarray(offset, offset + size);

// Only a browser decodes H.264. Here it leaves a canvas that equals no render.
const UNDECODED = 0x55;

export class Scene {
  constructor(client, name) {
    Object.assign(this, { client, name });
  }

  /** The same scene through another connection. */
  through(client) {
    return new Scene(client, this.name);
  }

  /** Any method that takes `scene`. */
  call(method, params = {}, attachment = undefined) {
    return this.client.call(method, { scene: this.name, ...params }, attachment);
  }

  edit(ops, params = {}, attachment = undefined) {
    return this.call("scene.edit", { ops, ...params }, attachment);
  }

  undo(params = {}) {
    return this.call("scene.undo", params);
  }

  redo(params = {}) {
    return this.call("scene.redo", params);
  }

  history(params = {}) {
    return this.call("scene.history", params);
  }

  subscribe(params = {}) {
    return this.call("scene.subscribe", params);
  }

  /** The scene's entry in scene.list, which does not load it. */
  async listed() {
    return (await this.client.call("scene.list")).scenes.find(({ scene }) => scene === this.name);
  }

  /** The bytes of a .diorama file, with the reply's `rev`. */
  async export(params = {}) {
    const reply = await this.call("scene.export", params);
    return Object.defineProperty(slice(reply.attachment, reply), "rev", { value: reply.rev });
  }

  /** Uploads and imports the bytes of a .diorama file. */
  async import(bytes, params = {}) {
    return this.call("scene.import", { files: { "scene.diorama": await this.put(bytes) }, ...params });
  }

  /** `node` is an id or a path. */
  get(node) {
    return this.call("node.get", Array.isArray(node) ? { path: node } : { id: node });
  }

  stats(params = {}) {
    return this.call("scene.stats", params);
  }

  /** The nearest hit, or null. */
  async raycast(origin, direction) {
    return (await this.call("scene.raycast", { origin, direction })).hit;
  }

  /** Uploads a string, Buffer or typed array, and gives the asset's name. */
  async put(bytes) {
    return (await this.client.call("asset.put", {}, bytes)).asset;
  }

  /** A Picture, with the reply's `rev` and `camera`. */
  async render(settings = {}) {
    const { attachment, outputs, rev, camera } = await this.call("scene.render", settings);
    const picture = Picture.decode(outputs.color.format, slice(attachment, outputs.color));
    return Object.assign(picture, { rev, camera });
  }

  async openView(settings = {}) {
    return new View(this.client, (await this.call("view.open", settings)).view);
  }
}

export class View {
  #canvas;
  #unpainted = [];

  constructor(client, id) {
    Object.assign(this, { client, id });
  }

  /** Any method that takes `view`. */
  call(method, params = {}) {
    return this.client.call(method, { view: this.id, ...params });
  }

  update(settings) {
    return this.call("view.update", settings);
  }

  /** The hit, or null. */
  async pick(x, y, params = {}) {
    return (await this.call("view.pick", { x, y, ...params })).hit;
  }

  close() {
    return this.call("view.close");
  }

  ack(frame) {
    this.client.notify("view.ack", { view: this.id, frame: frame.frame });
  }

  /** The next frame, left unacknowledged. */
  async receive() {
    const frame = await this.client.next("view.frame", ({ view }) => view === this.id);
    this.#unpainted.push(frame);
    return frame;
  }

  /** The frames that have arrived unread, without waiting or acknowledging. */
  take() {
    const frames = this.client.take("view.frame", ({ view }) => view === this.id);
    this.#unpainted.push(...frames);
    return frames;
  }

  /** Acknowledges frames until one matches, and gives that one. */
  async frame(matches = () => true) {
    for (;;) {
      const frame = await this.receive();
      this.ack(frame);
      if (matches(frame)) return frame;
    }
  }

  /** The next settled frame that shows at least revision `rev`, and `tag` if one is given. */
  settled({ rev = 0, tag } = {}) {
    return this.frame((f) => f.settled && f.rev >= rev && (tag === undefined || f.tag === tag));
  }

  /** The Picture that a client shows after the frames read so far. Decodes only when asked. */
  get canvas() {
    for (const { width, height, parts, attachment } of this.#unpainted.splice(0)) {
      if (this.#canvas?.width !== width || this.#canvas.height !== height) {
        this.#canvas = new Picture(width, height);
      }
      for (const part of parts) {
        if (part.codec === "h264") this.#canvas.data.fill(UNDECODED);
        else this.#canvas.draw(Picture.decode(part.codec, slice(attachment, part)), part);
      }
    }
    return this.#canvas;
  }
}
