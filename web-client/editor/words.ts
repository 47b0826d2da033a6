// Text for people.

export const capitalized = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** The server's messages start in lower case. One that starts with a file's name keeps it. */
export const sentence = (text: string) => text.replace(/^[a-z]+ /, capitalized);

/** `line_width` becomes "Line width". */
export const labelOf = (name: string) => capitalized(name.replaceAll("_", " "));

export const counted = (count: number, noun: string) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
