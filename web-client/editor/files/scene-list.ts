// The dialog that shows the server's scenes, each with a picture.
import { html, nothing, render, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { runAction } from "../frame/actions.js";
import { icon, iconButton } from "../icons.js";
import { closeOnBackdrop, showDialog } from "../panels/dialog.js";
import { linkTo } from "../review/view-link.js";
import type { Editor } from "../state/editor.js";
import { counted } from "../words.js";
import { type Listed, THUMBNAIL_SIZE, Thumbnails } from "./thumbnails.js";

/** More would take long to lay out, and longer to look through. */
const MOST_SHOWN = 200;

/** A scene's name has no spaces, so each word may be anywhere in it. */
function matching(scenes: Listed[], query: string): Listed[] {
  const words = query.toLowerCase().split(/\s+/);
  return scenes.filter(({ scene }) => words.every((word) => scene.toLowerCase().includes(word)));
}

class SceneList {
  #query = "";
  /** Only the scenes that are scrolled into sight are rendered, since that loads them on the server. */
  readonly #sight = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
      const listed = this.scenes.find(({ scene }) => scene === (target as HTMLElement).dataset.scene);
      if (listed) this.thumbnails.want(listed, this.#draw);
    }
  });

  constructor(
    private readonly editor: Editor,
    private readonly dialog: HTMLDialogElement,
    private readonly scenes: Listed[],
    private readonly thumbnails: Thumbnails,
  ) {
    closeOnBackdrop(dialog);
    dialog.addEventListener("close", () => {
      this.#sight.disconnect();
      thumbnails.dropWanted();
    });
    this.#draw();
  }

  readonly #close = () => {
    this.dialog.close();
  };

  #choose({ scene }: Listed): void {
    this.#close();
    this.editor.openScene(scene);
  }

  #tile(listed: Listed): TemplateResult {
    const { scene, nodes } = listed;
    const [url, isOpen] = [this.thumbnails.urlOf(listed), scene === this.editor.open?.scene.name];
    const click = (event: MouseEvent) => {
      // With a key held, the browser opens it in another tab.
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.#choose(listed);
    };
    return html`<li data-scene=${scene}>
      <a href=${linkTo(scene, [])} aria-current=${isOpen} @click=${click}>
        <span class="thumbnail">${url ? html`<img alt="" src=${url} width=${THUMBNAIL_SIZE.width} />` : icon("root")}</span>
        <strong>${scene}</strong> <small>${counted(nodes, "node")}</small>
      </a>
    </li>`;
  }

  #head(first: Listed | undefined): TemplateResult {
    const type = ({ target }: Event) => {
      this.#query = (target as HTMLInputElement).value;
      this.thumbnails.dropWanted();
      this.#sight.disconnect();
      this.#draw();
    };
    const press = (event: KeyboardEvent) => {
      if (event.key !== "Enter" || !first) return;
      // Or it would press the button that gets the focus back.
      event.preventDefault();
      this.#choose(first);
    };
    const create = () => {
      this.#close();
      runAction(this.editor, "new-scene");
    };
    return html`<div class="panel-head">
      <h2>Scenes</h2>
      <input type="text" aria-label="Find a scene" placeholder="Find a scene" autocomplete="off" @input=${type} @keydown=${press} />
      ${this.editor.isAdmin ? html`<button type="button" @click=${create}>${icon("plus")}New scene</button>` : nothing}
      ${iconButton("close", "Close", this.#close)}
    </div>`;
  }

  readonly #draw = () => {
    const found = matching(this.scenes, this.#query);
    const more = found.length - MOST_SHOWN;
    const none = this.scenes.length > 0 ? html`No scene matches <q>${this.#query.trim()}</q>` : "There are no scenes yet";
    render(
      html`${this.#head(found[0])}
        <div class="sheet">
          <ul>${repeat(found.slice(0, MOST_SHOWN), ({ scene }) => scene, (listed) => this.#tile(listed))}</ul>
          ${found.length === 0 ? html`<p class="empty"><strong>${none}</strong></p>` : nothing}
          ${more > 0 ? html`<p class="empty">Type part of a name to find the other ${more}.</p>` : nothing}
        </div>`,
      this.dialog,
    );
    for (const tile of this.dialog.querySelectorAll("li")) this.#sight.observe(tile);
  };
}

export async function showSceneList(editor: Editor): Promise<void> {
  const { scenes } = await editor.client.call("scene.list", {});
  showDialog("Scenes", "scene-list", (dialog) => new SceneList(editor, dialog, scenes, editor.part(Thumbnails)));
}
