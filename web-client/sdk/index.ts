// Diorama's client, for browsers and Node.
export { Client, type ClientOptions, connect, type ConnectionState } from "./client.js";
export type { Reply, Socket } from "./connection.js";
export { Emitter } from "./emitter.js";
export { DioramaError, type ErrorKind, isError } from "./error.js";
export { type ImportOptions, type ImportProgress, type ModelFile, uploadFiles, type UploadProgress } from "./import.js";
export type { Watch } from "./outbox.js";
export { ownPath, parseStep, type Step } from "./path.js";
export type { Presence } from "./presence.js";
export type * from "./protocol.generated.js";
export { randomKey } from "./random-key.js";
export type { Scene } from "./scene.js";
export type { Subscription } from "./subscription.js";
export type { Tokens } from "./tokens.js";
export type * from "./types.js";
export type { Frame, FramePart, PickOptions, PickRectOptions, Rectangle, View } from "./view.js";
export { type Viewpoint, viewpointOf } from "./viewpoint.js";
