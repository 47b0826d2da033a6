"""A private server, as a child process that never outlives this one."""

from __future__ import annotations

import os
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ._values import FilePath
from .errors import DisconnectedError

READY = "listening on "
STOP_SECONDS = 30
# The server has a session of its own, or interrupting a notebook's cell would stop it too. So that
# it still ends when this process is killed, a shell beside it waits for a pipe from here to end.
TETHER = 'exec 3<&0; (read _ <&3; kill 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'
# The server's other variables could open it to strangers, or shut this client out.
INHERITED = ("DIORAMA_DEVICE", "DIORAMA_REQUIRE_GPU", "DIORAMA_LIMIT")


class LocalServer:
    def __init__(
        self, binary: FilePath | None, data: FilePath | None, limits: Mapping[str, int]
    ) -> None:
        command = [_find(binary), "serve", "--host", "127.0.0.1", "--port", "0", "--no-example"]
        self.token = secrets.token_hex()
        self._folder = Path(tempfile.mkdtemp(prefix="diorama-"))
        self._log = self._folder / "log"
        command += ["--data", os.path.expanduser(data or self._folder / "data")]
        command += [f"--limit={name}={value}" for name, value in limits.items()]
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                ["/bin/sh", "-c", TETHER, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=_environment(self.token),
                text=True,
                start_new_session=True,
            )
        try:
            self.url = self._await_url()
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        with self.process:
            self.process.terminate()
            try:
                self.process.wait(STOP_SECONDS)
            except subprocess.TimeoutExpired:
                self.process.kill()
        shutil.rmtree(self._folder)

    def _await_url(self) -> str:
        for line in self.process.stdout or ():
            if line.startswith(READY):
                return line.removeprefix(READY).strip()
        raise DisconnectedError(
            f"the server did not start: {self._log.read_text(errors='replace').strip()}"
        )


def _environment(token: str) -> dict[str, str]:
    """Other users can read a command line, so the token goes here."""
    kept = (name for name in os.environ if name in INHERITED or not name.startswith("DIORAMA_"))
    return {name: os.environ[name] for name in kept} | {"DIORAMA_TOKEN": token}


def _find(binary: FilePath | None) -> str:
    name = os.path.expanduser(binary or os.environ.get("DIORAMA_BINARY") or "diorama")
    if found := shutil.which(name):
        return found
    raise FileNotFoundError(
        f"there is no program {name!r}; build the server with make, and put build/diorama "
        "on the PATH, in DIORAMA_BINARY, or in launch(binary=...)"
    )
