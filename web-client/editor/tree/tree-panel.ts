// The panel on the left: a search box over the tree.
import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { actionButton } from "../frame/actions.js";
import type { Feature } from "../frame/feature.js";
import { icon } from "../icons.js";
import type { Editor } from "../state/editor.js";
import type { OpenScene } from "../state/open-scene.js";
import { ROOT_PATH } from "../state/paths.js";
import { counted } from "../words.js";
import { pathOf } from "./outline.js";
import "./scene-tree.js";
import { Tree } from "./tree.js";

function searchBox(tree: Tree, editor: Editor): TemplateResult {
  const type = ({ target }: Event) => {
    tree.find((target as HTMLInputElement).value, editor.nodeTypes.keys());
  };
  const press = (event: KeyboardEvent) => {
    const [first] = tree.found?.rows ?? [];
    if (event.key === "Escape") tree.find("");
    else if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    else if (first) tree.goTo(pathOf(first), "alone");
    event.preventDefault();
    document.querySelector<HTMLElement>("[role=tree]")?.focus();
  };
  return html`<div class="search" role="search" data-typing>
    ${icon("search")}
    <input
      id="tree-search"
      type="text"
      aria-label="Search the tree"
      placeholder="Name, type or id"
      autocomplete="off"
      spellcheck="false"
      .value=${live(tree.query)}
      @input=${type}
      @keydown=${press}
    />
  </div>`;
}

function outcome({ found, query }: Tree) {
  if (!found) return nothing;
  const { rows, cut } = found;
  if (rows.length > 0) return html`<p class="note">${cut ? "The first " : ""}${counted(rows.length, "node")}</p>`;
  return html`<p class="empty">
    <strong>Nothing matches <q>${query.trim()}</q></strong>Try a part of a name. * stands for any letters.
  </p>`;
}

function panel(open: OpenScene, editor: Editor): TemplateResult {
  const tree = open.part(Tree);
  return html`<div class="panel-head">${searchBox(tree, editor)} ${actionButton(editor, "fold-all")}</div>
    <div class="outcome" role="status">${outcome(tree)}</div>
    <scene-tree .editor=${editor} .open=${open}></scene-tree>`;
}

export const treePanel: Feature = {
  sceneSlots: { tree: panel },
  gestures: {
    "In the tree": [
      ["Fold and unfold", "← and →"],
      ["Select a range", "Shift and click, or Shift and ↑ ↓"],
      ["Select one more", "Ctrl or ⌘ and click, or Space"],
      ["Move a row", "Drag it, or on a tablet its icon"],
    ],
  },
  sceneActions: [
    {
      id: "rename", label: "Rename", icon: "rename", keys: ["F2"],
      menu: "Edit", section: "Structure", contextual: true, edits: true,
      enabled: ({ selection }) => selection.paths.length > 0,
      run: (open, { layout }) => {
        layout.show("tree");
        return open.part(Tree).startRenaming();
      },
    },
    {
      id: "search", label: "Search the tree", icon: "search", keys: ["/", "Mod+F"],
      menu: "View", section: "Tree",
      run: async (_, editor) => {
        editor.layout.show("tree");
        await editor.drawn();
        document.getElementById("tree-search")?.focus();
      },
    },
    {
      id: "fold-all", label: "Fold the whole tree", icon: "collapse",
      menu: "View", section: "Tree",
      run: (open) => {
        open.part(Tree).fold(ROOT_PATH);
      },
    },
  ],
};
