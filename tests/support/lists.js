/** The whole numbers from 0, below `count`. */
export const range = (count) => [...Array(count).keys()];
