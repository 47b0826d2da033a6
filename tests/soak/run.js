// Runs 50 mixed clients against one server on loopback, and fails unless all stays whole and level.
// Usage: node run.js [--minutes 20] [--seed 1] [--samples FILE]
import { writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

import { withDeadline } from "../support/client.js";
import { Random } from "../support/random.js";
import { editor, sculptor, streamer } from "./editors.js";
import { sample } from "./levels.js";
import { builder, importer, uploader } from "./makers.js";
import { mirror } from "./mirrors.js";
import { deleteScenes, makeScenes } from "./scenes.js";
import { Soak } from "./soak.js";
import { judgeLevels, leftOver } from "./verdict.js";
import { photographer, stylist, viewer } from "./viewers.js";
import { httpCaller, vanisher } from "./visitors.js";

const CROWD = [
  [8, editor],
  [3, streamer],
  [2, sculptor],
  [8, mirror],
  [10, viewer],
  [3, photographer],
  [1, stylist],
  [3, uploader],
  [2, importer],
  [2, builder],
  [3, httpCaller],
  [5, vanisher],
];

// A restart hides leaks, so they all come first.
const SHARE_OF_RESTARTS = 0.3;
const SECONDS_A_SHORT_LIFE = 30;
const SAMPLES = 400;
const SECONDS_TO_REST = 60;

const { values: options } = parseArgs({
  options: { minutes: { type: "string", default: "20" }, seed: { type: "string", default: "1" }, samples: { type: "string" } },
});
const [totalMs, seed] = [60_000 * options.minutes, Number(options.seed)];
if (!(totalMs > 0 && Number.isFinite(totalMs) && Number.isInteger(seed))) {
  console.error("minutes must be a number above 0, and the seed a whole number");
  process.exit(2);
}

async function restartOften(soak, random) {
  const spanMs = SHARE_OF_RESTARTS * totalMs;
  const count = Math.max(2, Math.round(spanMs / 1000 / SECONDS_A_SHORT_LIFE));
  for (let index = 0; index < count && !soak.ending; index++) {
    await soak.pause(((index + random.between(0.5, 1)) * spanMs) / count - soak.elapsedMs);
    await soak.restart({ crash: index % 3 !== 1, afterEditMs: random.below(8) });
  }
}

async function sampleLongLife(soak) {
  const samples = [];
  const stepMs = Math.max(500, (totalMs - soak.elapsedMs) / SAMPLES);
  do {
    await soak.pause(stepMs);
    samples.push({ seconds: soak.elapsedMs / 1000, ...(await sample(soak.server)) });
  } while (soak.elapsedMs < totalMs && !soak.ending);
  return samples;
}

/** The levels once they are back at those of the empty server, or have had their time. */
async function comeToRest(server, empty) {
  for (let seconds = 0; ; seconds++) {
    const levels = await sample(server);
    if (leftOver(empty, levels).length === 0 || seconds === SECONDS_TO_REST) return levels;
    await sleep(1000);
  }
}

async function run(soak) {
  const empty = await sample(soak.server);
  await makeScenes(soak.server);
  for (const [count, role] of CROWD) for (let index = 0; index < count; index++) soak.enlist(role, index);
  await restartOften(soak, new Random(seed));
  const samples = await sampleLongLife(soak);
  if (options.samples) writeFileSync(options.samples, JSON.stringify(samples));

  await withDeadline(soak.dismiss(), "the clients to finish");
  await deleteScenes(soak.server);
  const rest = await comeToRest(soak.server, empty);
  await soak.stop();

  const rows = judgeLevels(samples);
  for (const { name } of rows.filter(({ grows }) => grows)) soak.fault(`${name} does not level off`);
  for (const name of leftOver(empty, rest)) soak.fault(`${name} stays at ${rest[name]} on a server that is empty again`);
  const round = (value) => Number(value.toFixed(1));
  const describe = ({ name, quarters, allowance }) => {
    const columns = { empty: empty[name], ...Object.fromEntries(quarters.map((level, index) => [`Q${index + 1}`, level])) };
    Object.assign(columns, { "Q4 may be": quarters[1] + allowance, "empty again": rest[name] });
    return [name, Object.fromEntries(Object.entries(columns).map(([title, value]) => [title, round(value)]))];
  };
  console.log(`\nMedians in the quarters of the last life, of ${round((samples.at(-1).seconds - samples[0].seconds) / 60)} minutes:`);
  console.table(Object.fromEntries(rows.map(describe)));
}

const soak = await Soak.start(seed);
await run(soak).catch((error) => soak.fault(error.stack));
console.table(Object.fromEntries([...soak.counts].sort().map(([name, count]) => [name, { count }])));
for (const [fault, count] of soak.faults) console.log(`FAULT${count > 1 ? ` (${count} times)` : ""}: ${fault}`);
console.log(`seed ${seed}: ${soak.faults.size > 0 ? "failed" : "passed"}`);
// After a fault, clients may still be waiting for the server.
process.exit(soak.faults.size > 0 ? 1 : 0);
