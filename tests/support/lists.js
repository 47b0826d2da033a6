/** The whole numbers from 0, below `count`. */
export const range = (count) => [...Array(count).keys()];

/** A list of `make(0)`, `make(1)` and so on. */
export const times = (length, make) => Array.from({ length }, (_, index) => make(index));

/** A copy with one entry changed. Debian 12's Node.js has no `with`. */
export const replaced = (list, index, value) => Object.assign([...list], { [index]: value });
