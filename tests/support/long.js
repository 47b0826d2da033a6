/** The options of a test that takes too long for every run, with any `others` that it has. */
export const long = (others = {}) => (process.env.DIORAMA_LONG ? others : { skip: "it is long, and DIORAMA_LONG is not set" });
