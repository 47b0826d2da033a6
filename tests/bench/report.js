// The results as Markdown.
import { cpus } from "node:os";

import { percentile } from "./measure.js";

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

export function reportWorkloads(results) {
  const [{ renderer, peer, diorama }] = results;
  const stage = (key) => (row) => figure(median(row.stages.map((timing) => timing[key])));
  return [
    `Diorama on ${renderer}; OpenSceneGraph on ${peer.renderer}.`,
    `${cpus().length} cores of ${cpus()[0].model}. Milliseconds for a frame, as median / 95th ` +
      `percentile of ${diorama.times.length}.`,
    table(results, {
      Workload: label,
      Diorama: (row) => spread(row.diorama.times),
      OpenSceneGraph: (row) => spread(row.peer.times),
      "Times its speed": (row) => (median(row.peer.times) / median(row.diorama.times)).toFixed(2),
      "First frame, Diorama": (row) => figure(row.diorama.firstFrameMs),
      "First frame, OpenSceneGraph": (row) => figure(row.peer.firstFrameMs),
    }),
    table(results, {
      Workload: label,
      "Load, ms": (row) => figure(row.loadMs),
      "Peak memory, MB": (row) => figure(row.peakMegabytes),
      "Cull, ms": stage("cull_ms"),
      "Draw, ms": stage("draw_ms"),
      "Encode, ms": stage("encode_ms"),
      Triangles: stage("triangles"),
      "Draw calls": stage("draw_calls"),
    }),
    table(results, {
      Workload: label,
      "Worst PSNR, dB": ({ pictures: { worstPsnr } }) =>
        worstPsnr === Infinity ? "identical" : figure(worstPsnr),
      "Frames that lack an object": ({ pictures }) => pictures.wrongFrames,
      "Settled frame": ({ pictures }) => (pictures.settledIsExact ? "exact" : "differs"),
      "Agreement with the peer": ({ pictures }) => `${figure(100 * pictures.agreement)}%`,
    }),
  ].join("\n\n");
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
const spreadAndWorst = (times) => (times.length > 0 ? `${spread(times)} / ${figure(percentile(times, 100))}` : "none");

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
