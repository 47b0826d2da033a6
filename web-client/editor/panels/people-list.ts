// Who is in the scene. A click on another follows their camera, and one on oneself sets the name.
import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import type { Feature } from "../frame/feature.js";
import { icon } from "../icons.js";
import { savedName } from "../state/identity.js";
import type { OpenScene } from "../state/open-scene.js";
import type { Person } from "../state/people.js";
import { nameOf } from "../state/selection.js";
import { LONGEST_NAME } from "../words.js";
import { ask } from "./dialog.js";

/** A property, since the page's Content-Security-Policy forbids the attribute. */
export const colorStyle = ({ color }: Person) => `--person: ${color}`;

function askForName(open: OpenScene): void {
  ask({
    title: "Your name",
    body: html`<label>
        Name
        <input name="name" type="text" required maxlength=${LONGEST_NAME} .value=${savedName() ?? ""} />
      </label>
      <p class="note">Others in the scene see it, and the history keeps it with your edits.</p>`,
    verb: "Save",
    run: (answers) => open.rename((answers.get("name") as string).trim()),
  });
}

function face(person: Person, note: string | undefined): TemplateResult {
  const [initial = ""] = person.name;
  return html`<span class="avatar" aria-hidden="true" .style=${colorStyle(person)}>${initial.toUpperCase()}</span>
    <span class="who"><bdi>${person.name}</bdi> ${note ? html`<small>${note}</small>` : nothing}</span>`;
}

function selectionOf({ selected, more = 0 }: Person): string | undefined {
  return selected && nameOf(selected) + (more > 0 ? ` +${more}` : "");
}

function other(open: OpenScene, person: Person): TemplateResult {
  const followed = open.view.following === person.actor;
  const toggle = () => {
    open.follow(followed ? undefined : person.actor);
  };
  return html`<li>
    <button
      type="button"
      class="quiet"
      title=${followed ? "Stop following" : "Follow their camera"}
      aria-pressed=${followed}
      @click=${toggle}
    >
      ${face(person, selectionOf(person))} ${followed ? icon("camera") : nothing}
    </button>
  </li>`;
}

function peopleList(open: OpenScene): TemplateResult {
  const { me, others } = open.people;
  const rename = () => {
    askForName(open);
  };
  return html`<ul class="people" aria-label="People here">
    <li><button type="button" class="quiet" title="Set your name" @click=${rename}>${face(me, "you")}</button></li>
    ${repeat(others, ({ actor }) => actor, (person) => other(open, person))}
  </ul>`;
}

export const people: Feature = { slots: { top: ({ open }) => open && peopleList(open) } };
