// The rules by which levels are judged.

// A level may rise by its `slack`, or by its `share` of itself if that is more. One that `returns` must be back
// where it began once the clients and the scenes have gone. The others are caches, or free space kept for reuse.
const RULES = {
  "resident MiB": { share: 0.05 },
  "scene MiB": { slack: 1, returns: true },
  // It swings between a third and the whole of its peak, with the pictures that are under way.
  "device MiB": { share: 0.5, returns: true },
  "disk MiB": { share: 0.1 },
  // The store's reading connection opens the log when it is first used.
  descriptors: { slack: 4, returns: true, keeps: 1 },
  threads: { returns: true },
  "child processes": { slack: 1, returns: true },
  clients: { slack: 3, returns: true },
  views: { slack: 3, returns: true },
  "loaded scenes": { slack: 2, returns: true },
  // The renderer has one of its own, which is first counted when something is drawn.
  "GL buffers": { slack: 6, returns: true, keeps: 1 },
  "GL textures": { slack: 10, returns: true },
  "GL renderbuffers": { slack: 6, returns: true },
  "GL framebuffers": { slack: 6 },
  "GL vertex_arrays": { slack: 2 },
  "GL samplers": { slack: 2 },
  "GL shaders": { slack: 4 },
  "GL programs": { slack: 4 },
};

function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/**
 * Cuts the samples of one life into quarters. Caches fill in the first. A level `grows` if its median in the last
 * is above that in the second by more than its allowance, or if it was not measured.
 */
export function judgeLevels(samples) {
  const quarter = (index) => samples.slice((index * samples.length) / 4, ((index + 1) * samples.length) / 4);
  return Object.entries(RULES).map(([name, { slack = 0, share = 0 }]) => {
    const quarters = [0, 1, 2, 3].map((index) => median(quarter(index).map((levels) => levels[name])));
    const allowance = Math.max(slack, share * quarters[1]);
    return { name, quarters, allowance, grows: !(quarters[3] <= quarters[1] + allowance) };
  });
}

/** The names of the levels that should be back at those of the `empty` server, and are not. */
export function leftOver(empty, levels) {
  return Object.keys(RULES).filter((name) => RULES[name].returns && !(levels[name] <= empty[name] + (RULES[name].keeps ?? 0)));
}
