// The parts of the editor. Menus, tool groups and slots are filled in this order.
import { callConsole } from "./console/console.js";
import { adding } from "./features/adding.js";
import { editing } from "./features/editing.js";
import { figures } from "./features/figures.js";
import { files } from "./features/files.js";
import { help } from "./features/help.js";
import { history } from "./features/history.js";
import { panels } from "./features/panels.js";
import { scenes } from "./features/scenes.js";
import { timeline } from "./files/timeline.js";
import type { Feature } from "./frame/feature.js";
import { inspector } from "./inspector/inspector.js";
import { people } from "./panels/people-list.js";
import { viewport } from "./panels/viewport.js";
import { review } from "./review/review.js";
import { tools } from "./tools/tools.js";
import { treePanel } from "./tree/tree-panel.js";

export const FEATURES: Feature[] = [
  scenes,
  history,
  callConsole,

  review,
  timeline,

  viewport,
  tools,

  editing,
  treePanel,
  inspector,
  adding,

  people,

  help,
  panels,
  files,
  figures,
];
