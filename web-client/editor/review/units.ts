// Lengths for people.

/** In metres. */
export const UNITS = { mm: 0.001, cm: 0.01, m: 1, km: 1000, in: 0.0254, ft: 0.3048 };

export type Unit = keyof typeof UNITS;

const FORMAT = new Intl.NumberFormat("en", { maximumSignificantDigits: 5, useGrouping: false });

/** The name of a scene's unit, if it has one. A file may have held its size as a float. */
export function unitOf(metres: number): Unit | undefined {
  return (Object.keys(UNITS) as Unit[]).find((unit) => Math.abs(UNITS[unit] / metres - 1) < 1e-6);
}

/** To five digits of `whole`, so that rounding errors in a part of it do not show. */
export function formatLength(value: number, whole = value): string {
  if (whole === 0) return "0";
  const step = 10 ** (Math.floor(Math.log10(whole)) - 4);
  return FORMAT.format(Math.round(value / step) * step);
}
