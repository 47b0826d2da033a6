// `make install`, and what it installs. tests/system has the long checks, in bare Debian roots.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { ownServer } from "../support/harness.js";
import { runProgram } from "../support/programs.js";
import { BINARY, newFolder, runBinary } from "../support/server.js";
import { checkMainJob } from "../system/main-job.js";

const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));
// Installing is the same for both builds, and the sanitized one is large.
const skip = BINARY.includes("sanitize") && "the plain build is the one to install";

/** Gives the folder that stands for PREFIX. It builds nothing, as other tests are running the programs. */
async function make(target, destination) {
  const variables = [`OUT=${relative(CHECKOUT, dirname(BINARY))}`, `DESTDIR=${destination}`, "PREFIX=/opt/3D tools"];
  const options = { cwd: CHECKOUT, env: { PATH: process.env.PATH } };
  const { status, stderr } = await runProgram("make", ["--assume-old=all", target, ...variables], options);
  assert.equal(status, 0, stderr);
  return join(destination, "opt/3D tools");
}

const filesIn = (folder) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesIn(join(folder, entry.name)) : [join(folder, entry.name)],
  );

test("an installed tree imports and draws, wherever it is moved", { skip }, async (t) => {
  const moved = join(newFolder(), "moved");
  renameSync(await make("install", newFolder()), moved);

  const server = await ownServer(t, [], { binary: join(moved, "bin/diorama") });

  await checkMainJob(server.url);
});

test("everyone can read what is installed, and uninstall leaves no file", { skip }, async (t) => {
  const umask = process.umask(0o077);
  t.after(() => process.umask(umask));
  const destination = newFolder();
  const prefix = await make("install", destination);

  for (const file of filesIn(prefix)) {
    assert.equal(statSync(file).mode & 0o026, 0o004, file);
    assert.equal(statSync(dirname(file)).mode & 0o777, 0o755, dirname(file));
  }
  await make("uninstall", destination);
  assert.deepEqual(filesIn(destination), []);
});

test("the manual page has each command's every option, with its meaning", { skip }, async () => {
  const page = readFileSync(join(await make("install", newFolder()), "share/man/man1/diorama.1"), "utf8");
  const sections = page.replaceAll("\\-", "-").replaceAll("\\[aq]", "'").split("\n.SH ");

  const commands = /^Commands:\n(.*?)\n\n/ms.exec((await runBinary("--help")).stdout)[1].match(/(?<=^ {2})\w+/gm);
  assert.ok(commands.includes("serve"));
  for (const command of commands) {
    const section = sections.find((text) => text.startsWith(`DIORAMA ${command.toUpperCase()}\n`));
    const { stdout } = await runBinary(command, "--help");
    for (const [, option, meaning] of stdout.matchAll(/^ {2}((?!-h,)-.*?) {2,}(.*)$/gm)) {
      assert.ok(section.includes(`.TP\n\\fB${option}\\fR\n${meaning}\n`), `${command} ${option}`);
    }
  }
});
