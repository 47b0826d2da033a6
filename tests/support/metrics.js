// What a server says of itself at /metrics. Needs no test runner.
import { until } from "./client.js";

/** The samples by name and labels, without the prefix. */
export async function readMetrics({ url, token }) {
  const response = await fetch(`${url}/metrics`, { headers: { ...(token && { Authorization: `Bearer ${token}` }), Connection: "close" } });
  const lines = (await response.text()).matchAll(/^diorama_(.+) (\S+)$/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, Number(value)]));
}

/** One of them. A counter that has not begun is 0. */
export const metric = async (server, name) => (await readMetrics(server))[name] ?? 0;

export const untilMetric = (server, name, value) =>
  until(async () => (await metric(server, name)) === value, `${name} to be ${value}`);
