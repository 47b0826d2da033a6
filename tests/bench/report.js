// The results as Markdown.
import { cpus } from "node:os";

import { percentile } from "./measure.js";
import { REQUIRED_RATIOS } from "./workloads.js";

const median = (values) => percentile(values, 50);
export const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
export const spread = (times) => [median(times), percentile(times, 95)].map(figure).join(" / ");
const label = ({ name }) => `\`${name}\``;

// Each column is a heading and a function of a row.
export function table(rows, columns) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  const headings = Object.keys(columns);
  const body = rows.map((row) => Object.values(columns).map((cell) => cell(row)));
  return [headings, headings.map(() => "---"), ...body].map(line).join("\n");
}

const decibels = ({ pictures: { worstPsnr } }) => (worstPsnr === Infinity ? "identical" : figure(worstPsnr));

// The columns that give the results of the picture checks.
const QUALITY = {
  "Worst PSNR, dB": decibels,
  "Frames that lack an object": ({ pictures }) => pictures.wrongFrames,
  "Settled frame": ({ pictures }) => (pictures.settledIsExact ? "exact" : "differs"),
};

export function reportWorkloads(results, { checked }) {
  const [{ renderer, times }] = results;
  const peers = [...new Set(results.flatMap((row) => Object.keys(row.peers)))];
  const ofPeer = (name, cell) => (row) => (name in row.peers ? cell(row.peers[name], row) : "");
  const race = (name) => ({
    [name]: ofPeer(name, (peer) => spread(peer.times)),
    [`Times ${name}'s speed`]: ofPeer(name, (peer, row) => (median(peer.times) / median(row.times)).toFixed(2)),
    ...(name === "OpenSceneGraph" && { Required: (row) => REQUIRED_RATIOS[row.name] ?? "" }),
  });
  const stage = (key) => (row) => figure(median(row.stages.map((timing) => timing[key])));
  const listed = (values) => values.join(" / ");
  return [
    `On ${renderer}, with ${cpus().length} cores of ${cpus()[0].model}. Milliseconds for a frame, as median / ` +
      `95th percentile of ${times.length}, of which ${Math.min(checked, times.length)} had their pictures checked.`,
    table(results, {
      Workload: label,
      Diorama: (row) => spread(row.times),
      ...Object.assign({}, ...peers.map(race)),
      ...QUALITY,
    }),
    table(results, {
      Workload: label,
      "Load, ms": (row) => figure(row.loadMs),
      [`First frame, ms: ${listed(["Diorama", ...peers])}`]: (row) =>
        listed([row, ...Object.values(row.peers)].map(({ firstFrameMs }) => figure(firstFrameMs))),
      "From loaded to idle, s": (row) => figure(row.backgroundMs / 1000),
      "From still to settled, ms": (row) => figure(median(row.settling)),
      "Of that, drawing and encoding": (row) => figure(median(row.settledWork)),
      "Peak memory, MB": (row) => figure(row.peak),
    }),
    table(results, {
      Workload: label,
      "Cull, ms": stage("cull_ms"),
      "Draw, ms": stage("draw_ms"),
      "Encode, ms": stage("encode_ms"),
      Triangles: stage("triangles"),
      "Draw calls": stage("draw_calls"),
      [`Agreement with ${listed(peers)}`]: ({ pictures }) =>
        listed(Object.values(pictures.agreements).map((share) => `${figure(100 * share)}%`)),
    }),
  ].join("\n\n");
}

// A large size's figures are followed by their ratios to the ordinary size's.
export function reportTenfold(rows) {
  const grown = (valueOf, text = (row) => figure(valueOf(row))) => (row) =>
    text(row) + (row.ordinary ? ` (x ${(valueOf(row) / valueOf(row.ordinary)).toFixed(2)})` : "");
  return table(rows, {
    Workload: (row) => `${label(row)}, ${row.size}`,
    "A frame, ms": grown((row) => median(row.times), (row) => spread(row.times)),
    "Load, s": grown((row) => row.loadMs / 1000),
    "From loaded to idle, s": grown((row) => row.backgroundMs / 1000),
    "From still to settled, ms": grown((row) => median(row.settling)),
    "Resident, MB": grown((row) => row.resident),
    "Peak, MB": grown((row) => row.peak),
    ...QUALITY,
  });
}

export function reportSets([few, many]) {
  const rows = [["`set`", "alone"], ["`set`, then a ray", "withRay"]];
  return table(rows, {
    "Round trip, ms": ([name]) => name,
    [`${few.nodes} boxes`]: ([, kind]) => spread(few[kind]),
    [`${many.nodes.toLocaleString("en")} boxes`]: ([, kind]) => spread(many[kind]),
    "Ratio of medians": ([, kind]) => (median(many[kind]) / median(few[kind])).toFixed(2),
  });
}

export function reportEntries(rows) {
  return table(rows, {
    "A million entries, as": ({ field }) => `\`${field}\` and \`colors\``,
    "Sent, MB": ({ bytes }) => figure(bytes / 1e6),
    "The client's framing, ms": ({ encodeMs }) => figure(encodeMs),
    "Load, ms": ({ ms }) => figure(ms),
  });
}

export function reportNodes({ nodes, ms, empty, loaded, viewed, peak }) {
  const rows = [
    ["empty", empty],
    [`with ${nodes.toLocaleString("en")} nodes, loaded in ${figure(ms / 1000)} s`, loaded],
    ["with a settled view of them", viewed],
    ["at its peak, while drawing", peak],
  ];
  return table(rows, {
    "The server": ([state]) => state,
    "Resident, MB": ([, megabytes]) => Math.round(megabytes).toLocaleString("en"),
    "Bytes a node, above empty": ([, megabytes]) => Math.round(((megabytes - empty) * 1e6) / nodes).toLocaleString("en"),
  });
}

export function reportPicks(rows) {
  return table(rows, {
    "Pick in": label,
    Kind: ({ kind }) => kind,
    "In the server, ms": ({ server }) => spread(server),
    "Round trip, ms": ({ roundTrip }) => spread(roundTrip),
    "The slowest, ms": ({ slowest }) => figure(slowest),
  });
}

const percent = (share) => `${Math.round(100 * share)}%`;
export const spreadAndWorst = (times) => (times.length > 0 ? `${spread(times)} / ${figure(percentile(times, 100))}` : "none");

export function reportRates(rows) {
  return table(rows, {
    "Durable edits of": ({ name }) => name,
    "Ops an edit": ({ ops }) => figure(ops),
    Clients: ({ clients }) => clients,
    "Unanswered, each": ({ window }) => window,
    "Ops a second": ({ total, seconds }) => figure(total / seconds.wall),
    "The server's processor time an op, µs": ({ total, seconds }) => figure((1e6 * seconds.server) / total),
    "The clients' share of a core": ({ seconds }) => percent(seconds.client / seconds.wall),
  });
}

export function reportLatency(rows) {
  return table(rows, {
    "One edit at a time": ({ name }) => name,
    "To its reply, ms: median / 95th / worst": ({ ms }) => spreadAndWorst(ms),
  });
}

export function reportReopening(rows) {
  return table(rows, {
    "A million": ({ name }) => name,
    After: ({ signal }) => signal,
    "Stopping, s": ({ stopMs }) => figure(stopMs / 1000),
    "On disk, MB": ({ diskMegabytes }) => figure(diskMegabytes),
    "From the start to `node.get`, s": ({ ms }) => figure(ms / 1000),
    "The server's processor time, s": ({ serverSeconds }) => figure(serverSeconds),
    "Then a ray, s": ({ rayMs }) => figure(rayMs / 1000),
  });
}

export function reportSubscribers(result) {
  return table([result], {
    Subscribers: ({ subscribers }) => subscribers,
    "Edits a second": ({ hertz }) => hertz,
    "Revisions received": ({ delays }) => delays.length.toLocaleString("en"),
    Gaps: ({ gaps }) => gaps,
    "Delay, ms: median / 95th / worst": ({ delays }) => spreadAndWorst(delays),
    "The server's share of a core": ({ load }) => percent(load),
  });
}

export function reportStream(parts) {
  const typicalAndMost = (sizes) => [50, 100].map((rank) => figure(percentile(sizes, rank) ?? NaN)).join(" / ");
  return table(parts, {
    "The stream, s": ({ from, seconds }) => `${from} to ${from + seconds}`,
    "Resident, MB: median / most": ({ memory }) => typicalAndMost(memory),
    "On disk, MB: median / most": ({ disk }) => typicalAndMost(disk),
    "Edit to reply, ms: median / 95th / worst": ({ toReply }) => spreadAndWorst(toReply),
    "Edit to frame, ms: median / 95th / worst": ({ toFrame }) => spreadAndWorst(toFrame),
    "Frames a second, each view": ({ frames, views, seconds }) => figure(frames / views / seconds),
  });
}
