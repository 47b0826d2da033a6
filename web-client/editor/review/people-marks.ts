// What the picture shows of other people.
import { html, nothing } from "lit";
import type { FrameCamera } from "../../view/frame-camera.js";
import { add, scale, subtract } from "../../view/vector.js";
import { colorStyle } from "../panels/people-list.js";
import type { OpenScene } from "../state/open-scene.js";
import { markAt } from "./layer.js";

/** Each one's name, above what they have selected. */
export function peopleMarks({ people }: OpenScene, camera: FrameCamera) {
  const tagsOn = new Map<string, number>();
  return people.others.map((person) => {
    if (!person.selected?.bounds) return nothing;
    const [min, max] = person.selected.bounds;
    const height = subtract(max, min).reduce((sum, side, axis) => sum + side * Math.abs(camera.up[axis] ?? 0), 0);
    const top = add(scale(add(min, max), 0.5), scale(camera.up, height / 2));
    const below = tagsOn.get(String(top)) ?? 0;
    tagsOn.set(String(top), below + 1);
    return markAt(camera, top, "tag person", person.name, `${colorStyle(person)}; --below: ${below}`);
  });
}

/** A border in the colour of whoever's camera the view has. */
export function followingFrame(open: OpenScene) {
  const person = open.people.others.find(({ actor }) => actor === open.view.following);
  if (!person) return nothing;
  const stop = () => {
    open.follow(undefined);
  };
  return html`<div class="following" .style=${colorStyle(person)}>
    <p role="status"><span>Following <bdi>${person.name}</bdi></span><button type="button" @click=${stop}>Stop</button></p>
  </div>`;
}
