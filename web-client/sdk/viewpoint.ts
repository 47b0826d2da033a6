import type { Camera, Vector3 } from "./protocol.generated.js";

type Lens =
  | { projection: "perspective"; fov: number }
  | { projection: "orthographic"; height: number };

/** A `camera` setting that depends on nothing in the scene. */
export type Viewpoint = { position: Vector3; target: Vector3; up: Vector3 } & Lens;

/** The frame's near and far planes are left behind, since they suit only where it stood. */
export function viewpointOf(camera: Camera): Viewpoint {
  const { position, target, up, projection, fov = 45, height = 2 } = camera;
  return projection === "orthographic"
    ? { position, target, up, projection, height }
    : { position, target, up, projection: "perspective", fov };
}
