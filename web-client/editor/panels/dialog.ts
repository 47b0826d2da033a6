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

export function ask(question: Question): void {
  const dialog = document.createElement("dialog");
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
  dialog.ariaLabel = question.title;
  dialog.addEventListener("close", () => {
    dialog.remove();
    question.closed?.();
  });
  document.body.append(dialog);
  dialog.showModal();
}
