// Measures Diorama beside OpenSceneGraph; docs/performance.md has the method.
import { mkdirSync } from "node:fs";
import { parseArgs } from "node:util";

import { measureLink, reportLink } from "./link.js";
import { measureSets, measureWorkload } from "./measure.js";
import { reportEntries, reportNodes, reportPicks, reportSets, reportWorkloads } from "./report.js";
import { reportLatency, reportRates, reportReopening, reportStream, reportSubscribers } from "./report.js";
import { measureEntries, measureNodes, measurePicks } from "./scale.js";
import { measureLatency, measureRates, measureReopening, measureStream, measureSubscribers } from "./sharing.js";
import { WORKLOADS } from "./workloads.js";

// The name "sharing" stands for all of these.
const SHARING = {
  rates: [measureRates, reportRates],
  latency: [measureLatency, reportLatency],
  reopen: [measureReopening, reportReopening],
  subscribers: [measureSubscribers, reportSubscribers],
  stream: [measureStream, reportStream],
};

// The measurements that have no peer.
const COSTS = {
  set: [measureSets, reportSets],
  entries: [measureEntries, reportEntries],
  nodes: [measureNodes, reportNodes],
  picks: [measurePicks, reportPicks],
  link: [measureLink, reportLink],
  ...SHARING,
};
const NAMES = [...Object.keys(WORKLOADS), ...Object.keys(COSTS)];

const FLAGS = {
  frames: ["60", "frames timed on each side"],
  checked: ["60", "how many of those frames have their pictures checked"],
  seed: ["20240", "gives other scenes of the same kinds"],
  seconds: ["60", "how long the stream runs"],
  data: ["build/bench-data", "where scenes are stored meanwhile, on the disk to be measured"],
  diorama: ["build/diorama", "the server"],
  peer: ["build/osg-peer", "the peer"],
  pictures: ["build/bench-pictures", "the folder for each side's last checked frame"],
};
const COUNTS = ["frames", "checked", "seed", "seconds"];

const USAGE = [
  `usage: node tests/bench/run.js [--FLAG VALUE]... [${NAMES.join("] [")}] [sharing]`,
  ...Object.entries(FLAGS).map(([name, [value, doc]]) => `  --${name.padEnd(9)} ${doc} (${value})`),
].join("\n");

function readArguments() {
  const flag = ([name, [value]]) => [name, { type: "string", default: value }];
  const options = Object.fromEntries(Object.entries(FLAGS).map(flag));
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  for (const name of COUNTS) {
    if (!/^[1-9]\d{0,8}$/.test(values[name])) {
      throw new Error(`--${name} must be a whole number from 1, not '${values[name]}'`);
    }
    values[name] = Number(values[name]);
  }
  const names = positionals.flatMap((name) => (name === "sharing" ? Object.keys(SHARING) : name));
  const unknown = names.find((name) => !NAMES.includes(name));
  if (unknown) {
    throw new Error(`there is no workload '${unknown}'`);
  }
  return { ...values, names: names.length > 0 ? names : NAMES };
}

async function run(options) {
  mkdirSync(options.pictures, { recursive: true });
  const results = [];
  for (const name of options.names.filter((name) => name in WORKLOADS)) {
    console.error(`measuring ${name}`);
    results.push(await measureWorkload(name, options));
  }
  if (results.length > 0) {
    console.log(`${reportWorkloads(results)}\n`);
  }
  for (const name of options.names.filter((name) => name in COSTS)) {
    console.error(`measuring ${name}`);
    const [measure, report] = COSTS[name];
    console.log(`${report(await measure(options))}\n`);
  }
  for (const { name, pictures } of results) {
    for (const fault of pictures.faults) {
      console.error(`${name}: ${fault}`);
      process.exitCode = 1;
    }
  }
}

function main() {
  let options;
  try {
    options = readArguments();
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(2);
  }
  run(options);
}

main();
