import { parseStep, type Path } from "../../sdk/index.js";

export const ROOT_PATH = ["root"];

/** No step holds a space. */
export const pathKey = (path: Path) => path.join(" ");

export const lastStep = (path: Path) => path.at(-1) ?? "root";

/** The id of a path's last node, or of the one at `index`. */
export const idAt = (path: Path, index = -1) => parseStep(path.at(index) ?? "root").id;

/** The same place, for all the entries of any `instances` node on the way. */
export const withoutEntries = (path: Path) => path.map((step) => step.replace(/\[\d+\]$/, ""));

export const isWithin = (path: Path, top: Path) => top.every((step, depth) => step === path[depth]);
