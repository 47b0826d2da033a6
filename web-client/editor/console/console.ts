// The drawer's console: the JSON of what the user does, and a prompt that sends any call.
import { html, nothing, type TemplateResult } from "lit";
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import type { Feature } from "../frame/feature.js";
import { icon, iconButton } from "../icons.js";
import type { Editor } from "../state/editor.js";
import { byteSize, messageOf, sentence, shortened } from "../words.js";
import { commandText, paramsOf, parseCommand, prettyJson } from "./command.js";
import { type Entry, Log } from "./log.js";

const EXAMPLES = [
  "scene.stats",
  '{"op": "add", "type": "sphere", "fields": {"color": "tomato"}}',
  'scene.render {"width": 320, "height": 200}',
];
const LONGEST_GIST = 300;

/** What the prompt holds between one drawing of the page and the next. */
class Prompt {
  error: string | undefined;
  /** How far back the arrow keys have gone through the lines sent. */
  back = 0;
}

function putInPrompt(text: string): void {
  const input = document.querySelector<HTMLTextAreaElement>(".console textarea");
  if (!input) return;
  input.value = text;
  input.focus();
}

function entryView({ call, outcome, count, typed, picture }: Entry): TemplateResult {
  const error = outcome?.error;
  const request = { jsonrpc: "2.0", id: 1, method: call.method, params: paramsOf(call) };
  const reuse = () => {
    putInPrompt(commandText(call));
  };
  return html`<details class=${error ? "failed" : ""} ?open=${typed}>
    <summary>
      ${icon("chevron")}<code class="method">${call.method}</code>
      <code class="gist">${shortened(JSON.stringify({ ...paramsOf(call), scene: undefined }), LONGEST_GIST)}</code>
      ${count > 1 ? html`<small>×${count}</small>` : nothing} ${error ? html`<small>refused</small>` : nothing}
    </summary>
    <div class="exchange">
      <div>
        <pre class="request" tabindex="0">${prettyJson(request)}</pre>
        ${call.attached > 0 ? html`<p class="note">With ${byteSize(call.attached)} attached.</p>` : nothing}
        <button type="button" class="link" @click=${reuse}>Put in the prompt</button>
      </div>
      <div>
        <pre class="reply" tabindex="0">${outcome ? prettyJson(outcome) : "No reply yet"}</pre>
        ${picture ? html`<img src=${picture} alt="The rendered picture" />` : nothing}
      </div>
    </div>
  </details>`;
}

function nothingYet(): TemplateResult {
  const example = (line: string) =>
    html`<button type="button" class="link" @click=${() => { putInPrompt(line); }}><code>${line}</code></button>`;
  return html`<p class="empty">
    <strong>All that you change shows here, as the call that a script would make</strong>Or send one of your own:
    ${EXAMPLES.map(example)}
  </p>`;
}

function submit(editor: Editor, input: HTMLTextAreaElement): void {
  const [log, prompt] = [editor.part(Log), editor.part(Prompt)];
  if (!input.value.trim()) return;
  try {
    const { method, params } = parseCommand(input.value);
    const scene = editor.methods.get(method)?.includes("scene") ? editor.chosen?.scene.name : undefined;
    void log.send(method, { scene, ...params });
    log.lines.push(input.value);
    [input.value, prompt.error, prompt.back] = ["", undefined, 0];
  } catch (error) {
    prompt.error = sentence(messageOf(error));
  }
  editor.changed();
}

/** The arrows bring back earlier lines, unless that would lose something typed. */
function recall(editor: Editor, input: HTMLTextAreaElement, step: number): boolean {
  const [{ lines }, prompt] = [editor.part(Log), editor.part(Prompt)];
  const lineAt = (back: number) => lines[lines.length - back] ?? "";
  if (input.value === "") prompt.back = 0;
  if (input.value !== lineAt(prompt.back)) return false;
  prompt.back = Math.min(Math.max(prompt.back + step, 0), lines.length);
  input.value = lineAt(prompt.back);
  return true;
}

function promptView(editor: Editor): TemplateResult {
  const [log, { error }] = [editor.part(Log), editor.part(Prompt)];
  const press = (event: KeyboardEvent) => {
    const input = event.target as HTMLTextAreaElement;
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) submit(editor, input);
    else if (event.key === "Escape") input.blur();
    else if (step === undefined || !recall(editor, input, step)) return;
    event.preventDefault();
  };
  const toggle = () => {
    log.everything = !log.everything;
    editor.changed();
  };
  const clear = () => {
    log.clear();
  };
  return html`${error ? html`<p class="note error" role="alert">${error}</p>` : nothing}
    <div class="prompt" data-typing>
      ${icon("chevron")}
      <textarea
        rows="1"
        aria-label="Command"
        placeholder="A method and its parameters, or an op"
        autocapitalize="off"
        spellcheck="false"
        @keydown=${press}
      ></textarea>
      <button type="button" class="quiet" title="Also list queries and views" aria-pressed=${log.everything} @click=${toggle}>
        All calls
      </button>
      ${iconButton("trash", "Clear the console", log.entries.length > 0 ? clear : undefined)}
    </div>`;
}

function consoleView(editor: Editor): TemplateResult {
  const { entries } = editor.part(Log);
  const view = (entry: Entry) => guard([entry.call, entry.outcome], () => entryView(entry));
  return html`<div class="console">
    <div class="calls" role="group" aria-label="Calls" tabindex="0">
      ${entries.length > 0 ? html`<div>${repeat(entries, (entry) => entry, view)}</div>` : nothingYet()}
    </div>
    ${promptView(editor)}
  </div>`;
}

export const callConsole: Feature = {
  // So that it has what was done before it is first opened.
  start: (editor) => editor.part(Log),
  drawer: [{ id: "console", label: "Console", icon: "console", keys: ["Mod+J"], render: consoleView }],
};
