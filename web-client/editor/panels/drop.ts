// Files and folders that are dropped on the page, or chosen in the browser's dialog.
import type { ModelFile } from "../../sdk/index.js";
import { importModels } from "../commands/import-models.js";
import type { Editor } from "../state/editor.js";
import { chooseFiles } from "./choose-files.js";
import { chooseModels } from "./choose-models.js";

async function filesBelow(entry: FileSystemEntry): Promise<ModelFile[]> {
  if (entry.isFile) {
    const data = await new Promise<File>((resolve, reject) => {
      (entry as FileSystemFileEntry).file(resolve, reject);
    });
    return [{ name: entry.fullPath.slice(1), data }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: ModelFile[] = [];
  // A large folder comes in batches, and an empty one is the last.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => {
      reader.readEntries(resolve, reject);
    });
    if (batch.length === 0) return files;
    const visible = batch.filter(({ name }) => !name.startsWith("."));
    files.push(...(await Promise.all(visible.map(filesBelow))).flat());
  }
}

const modelFile = (data: File): ModelFile => ({ name: data.webkitRelativePath || data.name, data });

/** The items can be read only during the event, so none of this waits before it has them all. */
async function droppedFiles({ items }: DataTransfer): Promise<ModelFile[]> {
  const found = [...items].map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return filesBelow(entry);
    return file ? [modelFile(file)] : [];
  });
  return (await Promise.all(found)).flat();
}

export function chooseFilesToImport(editor: Editor, { folder = false } = {}): void {
  chooseFiles({ multiple: true, webkitdirectory: folder }, (files) => {
    if (editor.editable) void importModels(editor.editable, Promise.resolve(files.map(modelFile)), chooseModels);
  });
}

export function acceptDrops(editor: Editor): void {
  /** Events come for every element that the pointer crosses. */
  let depth = 0;
  const onFiles = (type: "dragenter" | "dragover" | "dragleave" | "drop", handle: (files: DataTransfer) => void) => {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // Even when it cannot be imported: the browser would leave the page to show the file.
      event.preventDefault();
      handle(event.dataTransfer);
      document.body.classList.toggle("dropping", depth > 0);
    });
  };
  onFiles("dragenter", () => depth++);
  onFiles("dragleave", () => (depth = Math.max(depth - 1, 0)));
  onFiles("dragover", (files) => (files.dropEffect = "copy"));
  onFiles("drop", (files) => {
    depth = 0;
    if (editor.editable) void importModels(editor.editable, droppedFiles(files), chooseModels);
    else if (editor.open?.readOnly) editor.notices.show({ tone: "warning", title: "You can only view this scene" });
    else editor.notices.fail("Could not import", "no scene is open on a connected server");
  });
}
