import { html, nothing, render, type TemplateResult } from "lit";
import { messageOf } from "../words.js";

interface Question {
  title: string;
  body: TemplateResult;
  /** On the button that says yes. */
  verb: string;
  dangerous?: boolean;
  /** If it fails, the dialog stays open and says why. */
  run(answers: FormData): Promise<void>;
  /** However it closes. */
  closed?(): void;
}

/** Shows a modal dialog, which leaves the page when it closes. `fill` gives it its contents. */
export function showDialog(label: string, className: string, fill: (dialog: HTMLDialogElement) => void): void {
  const dialog = Object.assign(document.createElement("dialog"), { className, ariaLabel: label });
  dialog.addEventListener("close", () => {
    dialog.remove();
  });
  fill(dialog);
  document.body.append(dialog);
  dialog.showModal();
}

/** For a dialog that loses nothing by closing. */
export function closeOnBackdrop(dialog: HTMLDialogElement): void {
  dialog.addEventListener("click", ({ target }) => {
    if (target === dialog) dialog.close();
  });
}

function pose(question: Question, dialog: HTMLDialogElement): void {
  const cancel = () => {
    dialog.close();
  };
  const submit = async (event: SubmitEvent) => {
    event.preventDefault();
    const answers = new FormData(event.target as HTMLFormElement);
    draw({ busy: true });
    try {
      await question.run(answers);
      dialog.close();
    } catch (error) {
      draw({ error: messageOf(error) });
    }
  };
  const draw = ({ busy = false, error }: { busy?: boolean; error?: string }) =>
    render(
      html`<form @submit=${submit}>
        <h2>${question.title}</h2>
        ${question.body} ${error ? html`<p class="note error" role="alert">${error}</p>` : nothing}
        <div class="buttons">
          <button type="button" @click=${cancel}>Cancel</button>
          <button class=${question.dangerous ? "danger" : "primary"} ?disabled=${busy}>
            ${question.verb}
          </button>
        </div>
      </form>`,
      dialog,
    );

  draw({});
  dialog.addEventListener("close", () => question.closed?.());
}

export function ask(question: Question): void {
  showDialog(question.title, "question", (dialog) => {
    pose(question, dialog);
  });
}
