import { html, nothing, type TemplateResult } from "lit";
import { icon } from "../icons.js";
import type { Editor } from "../state/editor.js";
import { actionButton, offers } from "./actions.js";
import { type MenuName, MENUS, slot } from "./feature.js";
import { openMenu, toggleMenu } from "./menu.js";

const titlesOf = (bar: Element | null) => [...(bar?.querySelectorAll("button") ?? [])];

function menuTitle(editor: Editor, name: MenuName): TemplateResult {
  const menuAt = (title: HTMLElement) => ({
    label: name,
    items: offers(editor, ({ menu }) => menu === name),
    sideways: (step: number) => neighbour(title, step)?.click(),
  });
  const neighbour = (title: HTMLElement, step: number) => {
    const titles = titlesOf(title.parentElement);
    return titles.at((titles.findIndex((one) => one === title) + step) % titles.length);
  };
  const click = (event: Event) => {
    toggleMenu(event, menuAt(event.currentTarget as HTMLElement));
  };
  // Once one menu is down, the others follow the mouse.
  const enter = ({ currentTarget, pointerType }: PointerEvent) => {
    const at = currentTarget as HTMLElement;
    const another = titlesOf(at.parentElement).some((one) => one !== at && one.ariaExpanded === "true");
    if (another && pointerType === "mouse") openMenu({ ...menuAt(at), at });
  };
  const press = (event: KeyboardEvent) => {
    const title = event.currentTarget as HTMLElement;
    if (event.key === "ArrowDown") title.click();
    else if (event.key === "ArrowLeft") neighbour(title, -1)?.focus();
    else if (event.key === "ArrowRight") neighbour(title, 1)?.focus();
    else return;
    event.preventDefault();
  };
  return html`<button
    type="button"
    class="quiet"
    role="menuitem"
    aria-haspopup="menu"
    aria-expanded="false"
    tabindex=${name === MENUS[0] ? 0 : -1}
    @click=${click}
    @pointerenter=${enter}
    @keydown=${press}
  >
    ${name}
  </button>`;
}

/** Where there is no room for the menu bar, one button has all of it. */
function allMenus(editor: Editor): TemplateResult {
  const click = (event: Event) => {
    const items = MENUS.flatMap((name) => offers(editor, ({ menu }) => menu === name));
    toggleMenu(event, { label: "Menu", items });
  };
  return html`<button type="button" class="quiet square all-menus" aria-label="Menu" aria-haspopup="menu" @click=${click}>
    ${icon("menu")}
  </button>`;
}

export function topBar(editor: Editor): TemplateResult {
  const names = MENUS.filter((name) => offers(editor, ({ menu }) => menu === name).length > 0);
  return html`<header class="top-bar">
    <h1><img src="icon.svg" alt="" /><span>Diorama</span></h1>
    <div class="menu-bar" role="menubar" aria-label="Menus">${names.map((name) => menuTitle(editor, name))}</div>
    ${allMenus(editor)}
    <div class="group">${slot(editor, "title")}</div>
    ${editor.open?.readOnly ? html`<span class="badge">View only</span>` : nothing}
    <div class="group steps">${actionButton(editor, "undo")} ${actionButton(editor, "redo")}</div>
    <div class="group end">${slot(editor, "top")}</div>
    <div id="menus"></div>
  </header>`;
}
