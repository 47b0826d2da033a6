// Short names for parts of the generated protocol types.
import type { Bounds, Methods } from "./protocol.generated.js";

export type Params<Name extends keyof Methods> = Methods[Name]["params"];
export type Result<Name extends keyof Methods> = Methods[Name]["result"];

/** A method's parameters, less those that a handle fills in. */
export type Options<Name extends keyof Methods, Given extends string = never> = Omit<
  Params<Name>,
  "scene" | Given
>;

export type BoundingBox = NonNullable<Bounds>;
export type EditOptions = Options<"scene.edit", "ops" | "live">;
export type NodeDetails = Result<"node.get">;
export type ViewSettings = Options<"view.open">;
export type ViewChanges = Options<"view.update", "view" | "tag">;
