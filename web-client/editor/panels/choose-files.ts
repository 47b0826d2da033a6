export interface FileChoice {
  /** As in an `<input type="file">`. */
  accept?: string;
  multiple?: boolean;
  webkitdirectory?: boolean;
}

/** Opens the browser's own dialog. `chosen` is not called if the user cancels. */
export function chooseFiles(choice: FileChoice, chosen: (files: File[]) => void): void {
  const { accept = "", multiple = false, webkitdirectory = false } = choice;
  const input = Object.assign(document.createElement("input"), { type: "file", accept, multiple, webkitdirectory });
  input.addEventListener("change", () => {
    if (input.files?.length) chosen([...input.files]);
  });
  input.click();
}
