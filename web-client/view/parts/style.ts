// The look of the element. A host changes it through the custom properties and the parts.

const STYLE = `
  :host {
    display: block; height: 360px; contain: strict; container-type: size;
    --_surface: var(--diorama-surface, rgb(28 31 38 / 0.86));
    --_text: var(--diorama-text, #f3f5f8);
    --_accent: var(--diorama-accent, var(--accent, #4f8cff));
  }
  :host([hidden]), [hidden] { display: none !important; }
  * { box-sizing: border-box; }
  :focus-visible { outline: 2px solid var(--_accent); outline-offset: 1px; }

  canvas { display: block; width: 100%; height: 100%; touch-action: none; user-select: none; }
  canvas.dragging { cursor: grabbing; }
  canvas:focus-visible { outline-offset: -2px; }
  :host([navigation="none" i]) canvas { touch-action: auto; }
  slot { position: absolute; inset: 0; display: block; pointer-events: none; }

  .controls, .hint, .offer, .message, .sound {
    position: absolute; margin: 0; color: var(--_text); font: 13px/1.4 system-ui, sans-serif;
  }
  .hint, .offer, .message, .sound, .buttons button { border-radius: 8px; background: var(--_surface); }
  button { padding: 0; border: 0; color: inherit; font: inherit; cursor: pointer; touch-action: manipulation; }
  .icon {
    flex: none; width: 16px; height: 16px;
    fill: none; stroke: currentColor; stroke-width: 1.6; stroke-linecap: round; stroke-linejoin: round;
  }

  .controls { right: 10px; bottom: 10px; display: flex; flex-direction: row-reverse; gap: 4px; align-items: end; pointer-events: none; }
  .controls button { pointer-events: auto; }
  .buttons { display: flex; gap: 4px; }
  .buttons button { display: grid; place-items: center; width: 30px; height: 30px; }
  .buttons button:hover { filter: brightness(1.4); }
  .buttons [aria-pressed="true"] { color: var(--_surface); background: var(--_text); box-shadow: 0 0 0 1px var(--_surface); }

  .axes { position: relative; width: 88px; height: 88px; border-radius: 50%; isolation: isolate; transition: background 0.15s; }
  .axes:hover, .axes:focus-within { background: rgb(128 128 128 / 0.22); }
  .axes line { stroke: var(--_axis); stroke-width: 2; }
  .axes button {
    position: absolute; inset: 0; width: 20px; height: 20px; margin: auto; border-radius: 50%;
    color: #10131a; font-size: 11px; font-weight: 700; line-height: 1; background: var(--_axis);
  }
  .axes .negative {
    width: 16px; height: 16px; border: 1.5px solid var(--_axis);
    background: color-mix(in srgb, var(--_axis) 30%, transparent);
  }
  .axes button:hover { box-shadow: 0 0 0 2px white; }
  .X { --_axis: #f7707a; }
  .Y { --_axis: #7fcb55; }
  .Z { --_axis: #62a4ff; }

  .hint { top: 10px; left: 50%; translate: -50%; width: max-content; max-width: 90%; padding: 5px 10px; pointer-events: none; }
  .controls[hidden] + .hint { display: none; }
  .sound { left: 10px; bottom: 10px; display: flex; gap: 6px; align-items: center; min-height: 30px; padding: 0 7px; }
  .offer { display: grid; gap: 2px; width: max-content; max-width: min(280px, 90%); padding: 8px 12px; overflow-wrap: anywhere; }
  .offer p { max-height: 7em; margin: 0; overflow: hidden; }
  .offer a { display: flex; gap: 6px; align-items: center; color: inherit; font-weight: 600; }
  .message {
    inset: 0; width: fit-content; max-width: min(420px, 90%); height: fit-content; max-height: 90%;
    margin: auto; padding: 12px 16px; overflow: auto; overflow-wrap: anywhere;
  }
  .message code { display: block; margin-top: 6px; font-family: ui-monospace, monospace; user-select: all; }

  @media (pointer: coarse) {
    .buttons button, .sound { min-width: 40px; min-height: 40px; justify-content: center; }
    .axes button::after { content: ""; position: absolute; inset: -6px; }
  }
  @container (width < 240px) or (height < 180px) {
    .controls, .hint { display: none; }
  }
`;

/** Unlike a <style>, this is allowed by a strict Content-Security-Policy. */
export function styleSheet(): CSSStyleSheet {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  return sheet;
}
