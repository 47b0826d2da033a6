// Importing, exporting and saving pictures.
import { html } from "lit";
import { askToSavePicture } from "../files/picture-dialog.js";
import { actionButton } from "../frame/actions.js";
import type { Feature } from "../frame/feature.js";
import { icon } from "../icons.js";
import { acceptDrops, chooseFilesToImport } from "../panels/drop.js";
import { askToExport } from "../panels/export.js";

const FILES = { menu: "Scene", section: "Files" } as const;

export const files: Feature = {
  start: acceptDrops,
  slots: { top: (editor) => actionButton(editor, "import", "primary") },
  sceneSlots: {
    viewport: (open) =>
      html`<div class="drop-hint" aria-hidden="true">
        ${icon("upload")} ${open.readOnly ? "You can only view this scene" : "Drop models, folders or an HDR"}
      </div>`,
  },
  sceneActions: [
    {
      id: "import", label: "Import files", short: "Import", icon: "upload", keys: ["Mod+I"], ...FILES, edits: true,
      run: (_, editor) => {
        chooseFilesToImport(editor);
      },
    },
    {
      id: "import-folder", label: "Import a folder", icon: "folder", ...FILES, edits: true,
      run: (_, editor) => {
        chooseFilesToImport(editor, { folder: true });
      },
    },
    {
      id: "export", label: "Export the scene", icon: "download", ...FILES,
      run: (open) => {
        askToExport(open);
      },
    },
    {
      id: "export-selection", label: "Export selection", icon: "download", ...FILES, contextual: true,
      enabled: ({ selection }) => selection.paths.length === 1,
      run: (open) => {
        askToExport(open, open.selection.current);
      },
    },
    { id: "save-picture", label: "Save a picture", icon: "image", keys: ["Shift+P"], ...FILES, run: askToSavePicture },
  ],
};
