// All that another page needs: the SDK, and the <diorama-view> element, which this defines.
export * from "../sdk/index.js";
export { DioramaView } from "./diorama-view.js";
export type { Drag, GamepadInput, KeyInput, Modifiers, Pointer, Press, ViewEvent, ViewEvents } from "./events.js";
export { FrameCamera, type Place, type Ray } from "./frame-camera.js";
export type { ShowSettings } from "./live-view.js";
export type { ViewStats } from "./meter.js";
export type { Navigation } from "./pilot.js";
export type { Projection, Side } from "./steering.js";
