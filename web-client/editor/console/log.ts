// The calls that the console lists: the page's own as they are sent, and those that the user types.
import { DioramaError, type Methods } from "../../sdk/index.js";
import type { Editor } from "../state/editor.js";
import type { Call, Outcome } from "../state/traffic.js";
import { messageOf } from "../words.js";

export interface Entry {
  call: Call;
  outcome?: Outcome;
  /** How many calls of one drag it stands for. It shows the last. */
  count: number;
  typed: boolean;
  /** The address of the picture that came with the reply. */
  picture?: string;
}

const MOST_ENTRIES = 200;
/** What the user does to scenes. The rest is the page keeping itself up to date. */
const DEEDS = /^(scene\.(edit|undo|redo|create|copy|delete|import|export|simplify)|asset\.put)$/;
/** These hold secrets. */
const UNLISTED = /^(session\.hello|token\.)/;

/** Whether two calls are parts of one drag. */
function continues(last: Call, { method, params: { gesture } }: Call): boolean {
  return last.method === method && (method === "view.update" || (gesture !== undefined && gesture === last.params.gesture));
}

export class Log {
  entries: Entry[] = [];
  /** Whether queries and views are listed too. */
  everything = false;
  /** What the user has sent, oldest first. */
  readonly lines: string[] = [];
  #muted = false;

  constructor(private readonly editor: Editor) {
    editor.traffic.on("call", (call) => {
      if (this.#muted || UNLISTED.test(call.method) || !(this.everything || DEEDS.test(call.method))) return;
      const last = this.entries.at(-1);
      const joins = last && !last.typed && continues(last.call, call);
      if (joins) Object.assign(last, { call, outcome: undefined, count: last.count + 1 });
      else this.#add({ call, count: 1, typed: false });
      this.#changed();
    });
    editor.traffic.on("outcome", ({ call, ...outcome }) => {
      const entry = this.entries.findLast((one) => one.call === call);
      if (!entry) return;
      entry.outcome = outcome;
      this.#changed();
    });
  }

  clear(): void {
    this.#keepLast(0);
    this.#changed();
  }

  async send(method: string, params: Call["params"]): Promise<void> {
    const entry: Entry = { call: { method, params, attached: 0 }, count: 1, typed: true };
    this.#add(entry);
    this.#muted = true;
    const replying = this.editor.client.request(method as keyof Methods, params);
    this.#muted = false;
    try {
      const { result, attachment } = await replying;
      entry.outcome = { result };
      const color = (result as Partial<Methods["scene.render"]["result"]>).outputs?.color;
      if (color) entry.picture = URL.createObjectURL(new Blob([attachment.subarray(color.offset, color.offset + color.size)]));
    } catch (error) {
      const { code = 0, data } = error instanceof DioramaError ? error : {};
      entry.outcome = { error: { code, message: messageOf(error), data } };
    }
    this.#changed();
  }

  #add(entry: Entry): void {
    this.entries.push(entry);
    this.#keepLast(MOST_ENTRIES);
  }

  #keepLast(count: number): void {
    for (const { picture } of this.entries.splice(0, this.entries.length - count)) {
      if (picture) URL.revokeObjectURL(picture);
    }
  }

  #changed(): void {
    if (this.editor.layout.drawer === "console") this.editor.changed();
  }
}
