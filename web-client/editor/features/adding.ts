// The Add menu. A type that is not named here is still in it, from the server's own list.
import { addCamera, addLight, addNode, LIGHTS } from "../commands/add-node.js";
import { addShape, SHAPES } from "../commands/add-shape.js";
import type { Feature, SceneAction } from "../frame/feature.js";
import { iconOfType } from "../icons.js";
import type { OpenScene } from "../state/open-scene.js";
import { labelOf } from "../words.js";

const SECTIONS: Record<string, string[]> = {
  "Geometry from data": ["mesh", "lines", "points"],
  Groups: ["group", "switch", "lod", "anchor", "instances", "inline"],
  "State for what follows": ["transform", "material", "fog", "light_off"],
};

function adder(type: string, section: string, run: (open: OpenScene) => Promise<void>, name = type): SceneAction {
  const short = labelOf(name);
  return {
    id: `add-${name}`, label: `Add ${short.toLowerCase()}`, short, icon: iconOfType(type),
    menu: "Add", section, edits: true, run,
  };
}

const plainAdder = (type: string, section: string) => adder(type, section, (open) => addNode(open, type));

const KNOWN = [
  ...SHAPES.map((shape) => adder(shape, "Shapes", (open) => addShape(open, shape))),
  ...LIGHTS.map((kind) => adder("light", "Lights and cameras", (open) => addLight(open, kind), `${kind}_light`)),
  adder("camera", "Lights and cameras", addCamera),
  ...Object.entries(SECTIONS).flatMap(([section, types]) => types.map((type) => plainAdder(type, section))),
];

const isListed = (type: string) => type === "root" || type === "light" || KNOWN.some(({ id }) => id === `add-${type}`);

export const adding: Feature = {
  sceneActions: ({ nodeTypes }) => [
    ...KNOWN,
    ...[...nodeTypes.keys()].filter((type) => !isListed(type)).map((type) => plainAdder(type, "Other")),
  ],
};
