// Programs as a user runs them from a shell. Needs no test runner.
import { execFile } from "node:child_process";

import { DEADLINE_MS } from "./client.js";
import { checkResponse } from "./contract.js";

/** Gives its `status`, `stdout` and `stderr`, and standard output as `bytes` too. `input` is its standard input. */
export function runProgram(program, args, { input, ...options } = {}) {
  return new Promise((resolve) => {
    const settings = { encoding: "buffer", maxBuffer: Infinity, timeout: DEADLINE_MS, ...options };
    const child = execFile(program, args, settings, (error, bytes, stderr) => {
      resolve({ status: error ? (error.code ?? error.signal) : 0, bytes, stdout: String(bytes), stderr: String(stderr) });
    });
    // It may end without reading.
    child.stdin.on("error", () => {}).end(input);
  });
}

/** Gives the response's `status`, `headers` and `bytes`, the body as `json()`, and how many bytes were `uploaded`. */
export async function curl(server, path, args = [], input = undefined) {
  const report = '%{stderr}{"status": %{http_code}, "uploaded": %{size_upload}, "headers": %{header_json}}';
  const flags = ["--disable", "--silent", "--show-error", "--globoff", "--noproxy", "*", "--write-out", report];
  // Unless the server answers Expect, curl waits past the deadline.
  const run = await runProgram("curl", [...flags, "--expect100-timeout", "1000", ...args, server.url + path], { input });
  if (run.status !== 0) throw new Error(`curl ended with ${run.status}: ${run.stderr}`);
  const { status, uploaded, headers } = JSON.parse(run.stderr);
  for (const name in headers) headers[name] = headers[name].join();
  checkResponse(path, input, { status, headers, bytes: run.bytes });
  return { status, uploaded, headers, bytes: run.bytes, json: () => JSON.parse(run.stdout) };
}

export const bearer = (token) => ["--header", `Authorization: Bearer ${token}`];
