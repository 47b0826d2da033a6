// The dialog that makes a link to the scene, and says what the link really allows.
import { html, nothing, render, type TemplateResult } from "lit";
import type { Role, TokenDetails } from "../../sdk/index.js";
import { icon } from "../icons.js";
import { showDialog } from "../panels/dialog.js";
import { savedToken } from "../state/address.js";
import type { OpenScene } from "../state/open-scene.js";
import { formatMoment, listed, messageOf } from "../words.js";
import { switchRow } from "./card.js";
import { isLoopback, linkTokens, makeLinkToken, strangersRole } from "./share.js";
import { linkTo, viewEntries } from "./view-link.js";

const DAY = 24 * 3600;
const LIFETIMES = { "A day": DAY, "A week": 7 * DAY, "As long as possible": undefined };
const ACCESSES = { plain: "As they have already", viewer: "View only", editor: "View and edit" };

type Access = keyof typeof ACCESSES;

function plainMeaning(strangers: Role | undefined): string {
  if (!strangers) return "It holds no token, so it opens only for those who have one.";
  return `Anyone who can reach this server can ${strangers === "viewer" ? "view" : "view and edit"} the scene, with or without the link.`;
}

function warningFor(access: Access, strangers: Role | undefined): string | undefined {
  if (access === "plain" || !strangers || strangers === "viewer") return undefined;
  const mend = strangers === "admin" ? "with --token" : "without --anonymous editor";
  const effect = access === "viewer" ? "The link opens a page that only looks, but it is no lock" : "Revoking the link keeps nobody out";
  return `${effect}: this server lets anyone edit without a token. To enforce it, start the server ${mend}.`;
}

function choice(label: string, options: [value: string, text: string][], chosen: string, choose: (value: string) => void) {
  const change = ({ target }: Event) => {
    choose((target as HTMLSelectElement).value);
  };
  return html`<label>
    ${label}
    <select aria-label=${label} @change=${change}>
      ${options.map(([value, text]) => html`<option value=${value} .selected=${value === chosen}>${text}</option>`)}
    </select>
  </label>`;
}

class ShareDialog {
  #access: Access = "plain";
  #lifetime: keyof typeof LIFETIMES = "As long as possible";
  #withView = true;
  /** The token that has been made for the present choices. */
  #made: TokenDetails | undefined;
  #tokens: TokenDetails[] = [];
  #busy = false;
  #status = "";
  #error = "";

  constructor(
    private readonly open: OpenScene,
    private readonly dialog: HTMLDialogElement,
    private readonly strangers: Role | undefined,
  ) {
    void this.#attempt(() => this.#listTokens());
  }

  get #role(): Role | undefined {
    return this.open.scene.client.session?.role;
  }

  /** An admin makes tokens. A viewer can pass on its own, which allows no more than a link's would. */
  get #accesses(): Access[] {
    if (this.#role === "admin") return ["plain", "viewer", "editor"];
    return this.#role === "viewer" && savedToken() ? ["plain", "viewer"] : ["plain"];
  }

  get #makesToken(): boolean {
    return this.#access !== "plain" && this.#role === "admin";
  }

  /** There is none until its token has been made. */
  get #link(): string | undefined {
    const token = this.#makesToken ? this.#made?.token : savedToken();
    const entries = this.#withView ? viewEntries(this.open) : [];
    if (this.#access === "plain") return linkTo(this.open.scene.name, entries);
    return token && linkTo(this.open.scene.name, [["token", token], ...entries]);
  }

  get #meaning(): string {
    if (this.#access === "plain") return plainMeaning(this.strangers);
    if (!this.#makesToken) return "It holds your own token, so it opens all that you can view, for as long as you can.";
    const others = this.#made?.scenes?.filter((name) => name !== this.open.scene.name) ?? [];
    const also = others.length > 0 ? `, and ${listed(others)}, which it shows` : "";
    return `Anyone with the link can ${this.#access === "viewer" ? "view and export" : "view, export and edit"} this scene${also}.`;
  }

  async #listTokens(): Promise<void> {
    if (this.#role === "admin") this.#tokens = await linkTokens(this.open.scene);
  }

  async #attempt(task: () => Promise<void>): Promise<void> {
    [this.#busy, this.#status, this.#error] = [true, "", ""];
    this.#draw();
    await task().catch((error: unknown) => (this.#error = messageOf(error)));
    this.#busy = false;
    this.#draw();
  }

  async #copy(): Promise<void> {
    if (!this.#link) {
      this.#made = await makeLinkToken(this.open.scene, this.#access as Role, LIFETIMES[this.#lifetime]);
      await this.#listTokens();
      this.#draw();
    }
    const box = this.dialog.querySelector<HTMLInputElement>("[name=link]");
    box?.select();
    // On plain http there is no `navigator.clipboard`.
    // eslint-disable-next-line @typescript-eslint/no-deprecated
    this.#status = document.execCommand("copy") ? "Copied." : "The link is selected: copy it.";
  }

  #choices(): TemplateResult {
    const chosen = () => {
      [this.#made, this.#status, this.#error] = [undefined, "", ""];
      this.#draw();
    };
    const access = choice("Access", this.#accesses.map((name) => [name, ACCESSES[name]]), this.#access, (value) => {
      this.#access = value as Access;
      chosen();
    });
    const lifetime = choice("Lasts", Object.keys(LIFETIMES).map((name) => [name, name]), this.#lifetime, (value) => {
      this.#lifetime = value as keyof typeof LIFETIMES;
      chosen();
    });
    return html`<fieldset class="pair" ?disabled=${this.#busy && this.#makesToken}>
      ${access} ${this.#makesToken ? lifetime : nothing}
    </fieldset>`;
  }

  #tokenRow({ id, role, expires }: TokenDetails): TemplateResult {
    const revoke = () =>
      this.#attempt(async () => {
        await this.open.scene.client.tokens.revoke(id);
        if (id === this.#made?.id) this.#made = undefined;
        await this.#listTokens();
      });
    return html`<li class="abreast">
      <p>
        ${ACCESSES[role as Access]}
        <small>${id === this.#made?.id ? "this link, " : ""}until ${expires ? formatMoment(expires) : "revoked"}</small>
      </p>
      <button type="button" class="link" @click=${revoke}>Revoke</button>
    </li>`;
  }

  #draw(): void {
    const link = this.#link;
    const local = isLoopback(location.hostname) ? `The address ${location.hostname} works only on this computer.` : undefined;
    const warnings = [warningFor(this.#access, this.strangers), local].filter(Boolean);
    const submit = (event: Event) => {
      event.preventDefault();
      if (!this.#busy) void this.#attempt(() => this.#copy());
    };
    const keepView = (on: boolean) => {
      [this.#withView, this.#status] = [on, ""];
      this.#draw();
    };
    const close = () => {
      this.dialog.close();
    };
    const links = this.#tokens.map((token) => this.#tokenRow(token));
    const form = html`<form @submit=${submit}>
      <h2>Share “${this.open.scene.name}”</h2>
      ${this.#choices()}
      <p class="note">${this.#meaning}</p>
      ${warnings.map((text) => html`<p class="caution">${icon("warning")}${text}</p>`)}
      ${switchRow("Keep my camera, section and hidden parts", this.#withView, keepView)}
      <div class="abreast">
        <input name="link" type="text" readonly aria-label="Link" placeholder="Not made yet" .value=${link ?? ""} />
        <button class="primary">${link ? "Copy link" : "Make link"}</button>
      </div>
      ${this.#error ? html`<p class="note error sentence" role="alert">${this.#error}</p>` : nothing}
      ${links.length > 0 ? html`<h3>Links in force</h3><ul class="links">${links}</ul>` : nothing}
      <div class="buttons abreast">
        <p class="note" role="status">${this.#status}</p>
        <button type="button" @click=${close}>Done</button>
      </div>
    </form>`;
    render(form, this.dialog);
  }
}

export async function askToShare(open: OpenScene): Promise<void> {
  const strangers = await strangersRole(open.scene.client);
  showDialog("Share", "share", (dialog) => new ShareDialog(open, dialog, strangers));
}
