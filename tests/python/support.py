"""One real server for all the tests, and a proxy in front of it that can fail on demand."""

import contextlib
import functools
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import diorama

REPOSITORY = Path(__file__).resolve().parents[2]
PACKAGE = REPOSITORY / "protocol" / "python"
DEADLINE_SECONDS = 120

os.environ["DIORAMA_BINARY"] = str(REPOSITORY / os.environ.get("DIORAMA_BINARY", "build/diorama"))
os.environ.pop("DIORAMA_TOKEN", None)


@functools.cache
def shared_client() -> diorama.Client:
    return diorama.launch()


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + DEADLINE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never came to hold")
        time.sleep(0.005)


def run(*command: Any, **options: Any) -> str:
    """Gives its standard output. A Python finds the package in the checkout, unless given `env`."""
    options.setdefault("env", {**os.environ, "PYTHONPATH": str(PACKAGE)})
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=DEADLINE_SECONDS, **options
    )
    if done.returncode:
        raise AssertionError(f"{command} ended with {done.returncode}:\n{done.stderr}")
    return done.stdout


def run_python(*arguments: Any, **options: Any) -> str:
    return run(sys.executable, "-B", *arguments, **options)


class Proxy:
    """Passes connections on to a loopback server. While `deaf`, it throws the replies away."""

    def __init__(self, target_url: str) -> None:
        self.target_url = target_url
        self.deaf = False
        self.refusing = False
        self.connections = 0
        self.bytes_up = 0
        self._sockets: list[socket.socket] = []
        self._frozen: list[socket.socket] = []
        self._lock = threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self, *, refusing: bool = False) -> None:
        with self._lock:
            for each in self._sockets:
                _hang_up(each)
            self._sockets, self.deaf, self.refusing = [], False, refusing

    def freeze(self) -> None:
        """The present connections stay open, but carry nothing more, not even their end."""
        self._frozen = list(self._sockets)

    def close(self) -> None:
        _hang_up(self._listener)
        self.cut(refusing=True)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                with self._lock:
                    self._admit(near)

    def _admit(self, near: socket.socket) -> None:
        far = socket.socket()
        if self.refusing or far.connect_ex(("127.0.0.1", urlsplit(self.target_url).port)):
            _hang_up(near)
            far.close()
            return
        self._sockets += [near, far]
        self.connections += 1
        for ends in ((near, far, True), (far, near, False)):
            ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source: socket.socket, sink: socket.socket, is_up: bool) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                self.bytes_up += len(data) if is_up else 0
                with self._lock:
                    passes = (is_up or not self.deaf) and source not in self._frozen
                if passes:
                    sink.sendall(data)
        with contextlib.suppress(OSError):
            if source not in self._frozen:
                sink.shutdown(socket.SHUT_WR)


def _hang_up(end: socket.socket) -> None:
    with end, contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)


class SceneTest(unittest.TestCase):
    """Each test has `client`, an empty `scene` of its own, and an empty `folder`."""

    def setUp(self) -> None:
        self.client = shared_client()
        self.scene = self.client.create_scene(self.id()[-100:].lstrip("."))
        self.folder = Path(self.own(tempfile.TemporaryDirectory()))

    def own(self, resource: Any) -> Any:
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        return stack.enter_context(resource)

    def connect(self, **options: Any) -> diorama.Scene:
        """The same scene, as another actor."""
        client = self.own(diorama.connect(self.client.link(self.scene.name), **options))
        return client.scene(self.scene.name)

    def connect_by_proxy(self, **options: Any) -> tuple[diorama.Scene, Proxy]:
        proxy = self.own(contextlib.closing(Proxy(self.client.url)))
        token = self.client.link(self.scene.name).partition("#token=")[2]
        client = self.own(diorama.connect(proxy.url, token=token, **options))
        return client.scene(self.scene.name), proxy

    def meanwhile(self, work: Callable[..., Any], *args: Any, **keywords: Any) -> Future[Any]:
        executor = ThreadPoolExecutor(1)
        self.addCleanup(executor.shutdown, wait=False)
        return executor.submit(work, *args, **keywords)
