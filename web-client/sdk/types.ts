// Short names for parts of the generated protocol types.
import type { Methods, Notifications } from "./protocol.generated.js";

export type Params<Name extends keyof Methods> = Methods[Name]["params"];
export type Result<Name extends keyof Methods> = Methods[Name]["result"];

/** A method's parameters, less those that a handle fills in. */
export type Options<Name extends keyof Methods, Given extends string = never> = Omit<
  Params<Name>,
  "scene" | Given
>;

export type Vec3 = [number, number, number];
export type Bounds = [min: Vec3, max: Vec3];

/** The steps from the root down to one instance of a node. */
export type Path = string[];
/** An id or a path. */
export type NodeRef = string | Path;

export type Op = Params<"scene.edit">["ops"][number];
export type Hit = NonNullable<Result<"view.pick">["hit"]>;
export type NodeDetails = Result<"node.get">;
export type ViewSettings = Options<"view.open">;
export type ViewChanges = Options<"view.update", "view" | "tag">;
export type FrameCamera = Notifications["view.frame"]["camera"];
