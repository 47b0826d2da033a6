// The dialog that chooses the format of an export.
import { html } from "lit";
import { exportFile, type Format } from "../commands/export-file.js";
import type { OpenScene } from "../state/open-scene.js";
import { nameOf, type Selected } from "../state/selection.js";
import { ask } from "./dialog.js";

const FORMATS: Record<Format, string> = {
  diorama: "Diorama: everything, to import again",
  glb: "GLB: what it shows, for other programs",
};

export function askToExport(open: OpenScene, part?: Selected): void {
  ask({
    title: `Export “${part ? nameOf(part.node) : open.scene.name}”`,
    body: html`<label>
      Format
      <select name="format">
        ${Object.entries(FORMATS).map(([format, label]) => html`<option value=${format}>${label}</option>`)}
      </select>
    </label>`,
    verb: "Export",
    // It may take long, so a notice follows it, and the dialog closes at once.
    run: (answers) => {
      void exportFile(open, answers.get("format") as Format, part);
      return Promise.resolve();
    },
  });
}
