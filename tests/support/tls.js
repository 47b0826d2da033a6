// Certificates for loopback, and a real nginx in front of a server. Needs no test runner.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";

import { until } from "./client.js";
import { newFolder } from "./server.js";

export const openssl = (...args) => execFileSync("openssl", args, { stdio: "pipe" });

/** The paths of a new `cert` and its `key`, and the former's text as `ca`. It signs itself unless it has an `issuer`. */
export function newCertificate(name, issuer = undefined) {
  const folder = newFolder();
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  openssl(
    ...["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", `/CN=${name}`],
    ...["-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key],
    ...(issuer ? ["-CA", issuer.cert, "-CAkey", issuer.key] : []),
  );
  return { cert, key, ca: readFileSync(cert, "utf8") };
}

/** The manual's configuration, with only its addresses and files changed. */
function configure(folder, server, { cert, key }) {
  const site = readFileSync(new URL("../../docs/nginx.conf", import.meta.url), "utf8")
    .replace("listen 443", `listen unix:${folder}/socket`)
    .replace("/etc/diorama/cert.pem", cert)
    .replace("/etc/diorama/key.pem", key)
    .replace("http://127.0.0.1:7480", server.url);
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
  return `daemon off; master_process off; pid pid; events {} http { access_log off; ${folders.join(" ")}\n${site}}`;
}

/** Gives the `url` and `socketUrl` of `server` behind it, and `stop`. */
export async function startNginx(server, certificate) {
  const folder = newFolder();
  writeFileSync(join(folder, "nginx.conf"), configure(folder, server, certificate));
  const nginx = spawn("/usr/sbin/nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: ["ignore", "ignore", "inherit"] });
  const exited = once(nginx, "exit");
  await until(() => {
    if (nginx.exitCode !== null) throw new Error("nginx did not start");
    return existsSync(join(folder, "pid"));
  }, "nginx");
  // It cannot take a free port itself.
  const door = createServer((outer) => {
    const inner = connect(join(folder, "socket"));
    outer.on("error", () => inner.destroy()).pipe(inner);
    inner.on("error", () => outer.destroy()).pipe(outer);
  });
  await once(door.listen(0, "127.0.0.1"), "listening");
  const place = `://127.0.0.1:${door.address().port}/diorama`;
  const stop = async () => {
    door.close();
    nginx.kill();
    await exited;
  };
  return { url: `https${place}`, socketUrl: `wss${place}/ws`, stop };
}
