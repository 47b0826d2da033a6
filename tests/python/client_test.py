import gc
import hashlib
import os
import socket
import warnings
from unittest import mock
from urllib.parse import urlsplit

import numpy as np

import diorama
from diorama._link import Address

from support import DEADLINE_SECONDS, SceneTest, run_python, until


def is_listening(url: str) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", urlsplit(url).port)) == 0


class Connecting(SceneTest):
    def test_addresses_as_people_paste_them(self) -> None:
        for url, socket_url in {
            " localhost:8000\n": "ws://localhost:8000/ws",
            "HTTP://[::1]:8000/?scene=a#token=b": "ws://[::1]:8000/ws",
            "https://example.test/prefix/index.html": "wss://example.test/prefix/ws",
            "wss://example.test/prefix/ws": "wss://example.test/prefix/ws",
        }.items():
            self.assertEqual(Address.parse(url).socket, socket_url)
        for url in ("ftp://example.test", "http://", "localhost:port"):
            self.assertRaises(diorama.InvalidError, Address.parse, url)

    def test_tokens_and_roles(self) -> None:
        self.assertRaises(diorama.ForbiddenError, diorama.connect, self.client.url)
        self.assertRaises(diorama.ForbiddenError, diorama.connect, self.client.url, token="wrong")
        token = self.client.create_token("viewer", scenes=[self.scene.name])
        with mock.patch.dict(os.environ, DIORAMA_URL=self.client.url, DIORAMA_TOKEN=f"{token}\n"):
            viewer = self.own(diorama.connect())

        self.assertEqual((viewer.role, viewer.scene_names()), ("viewer", [self.scene.name]))
        self.assertRaises(diorama.ForbiddenError, viewer.scene(self.scene.name).add, "box")
        self.assertNotIn(token, f"{viewer!r} {viewer.scene(self.scene.name).url}")

    def test_a_revoked_token_ends_the_client(self) -> None:
        made = self.client.call("token.create", role="viewer")
        viewer = self.own(diorama.connect(self.client.url, token=made["token"]))
        self.client.call("token.revoke", id=made["id"])
        self.assertRaises(diorama.ForbiddenError, viewer.scene_names)

    def test_a_first_attempt_that_fails_says_so_at_once(self) -> None:
        # Debian 12's websocket-client leaves a refused socket for the collector to close.
        self.own(warnings.catch_warnings())
        warnings.simplefilter("ignore", ResourceWarning)
        self.addCleanup(gc.collect)
        unlistening = self.own(socket.socket())
        unlistening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unlistening.getsockname()[1]}"
        self.assertRaisesRegex(
            diorama.DisconnectedError, f"cannot reach {url}", diorama.connect, url
        )

    def test_a_later_client_can_be_the_same_actor(self) -> None:
        first = self.connect()
        first.add("box", "box")
        first.client.close()
        self.assertRaisesRegex(diorama.DisconnectedError, "closed", first.stats)
        self.connect(resume=first.client.resume).undo()
        self.assertNotIn("box", self.scene)

    def test_threads_share_a_client(self) -> None:
        def add_and_read(label: int) -> int:
            return self.scene.get(self.scene.add("group", label=label)).fields["label"]

        futures = [self.meanwhile(add_and_read, label) for label in range(16)]
        self.assertEqual([each.result(DEADLINE_SECONDS) for each in futures], list(range(16)))

    def test_a_program_that_forks_or_never_closes_loses_no_edit(self) -> None:
        program = """if True:
            import diorama, os, sys
            scene = diorama.connect(sys.argv[1]).scene(sys.argv[2])
            if os.fork() == 0:
                try:
                    scene.stats()
                except RuntimeError as error:
                    print(error)
                sys.exit()
            os.wait()
            for number in range(500):
                with scene.live():
                    scene.set("root", label=number)
        """
        output = run_python("-c", program, self.client.link(self.scene.name), self.scene.name)
        self.assertIn("connect in each process", output)
        self.assertEqual(self.scene.get("root").fields["label"], 499)


class Events(SceneTest):
    def test_changes_and_messages_come_in_order_until_the_scene_goes(self) -> None:
        events = self.scene.subscribe(fields=["name"])
        self.assertIsNone(events.get(timeout=0))
        with self.scene.edit("Add"):
            self.scene.add("box", "box", name="Crate", color="red")
        self.scene.emit(event="ping", at=np.arange(3), nothing=None)
        change, message = next(events), next(events)
        self.client.delete_scene(self.scene.name)

        self.assertEqual((change.rev, change.label, change.actor), (1, "Add", self.client.actor))
        self.assertEqual(change.ops[0]["fields"], {"name": "Crate"})
        self.assertEqual(message.data, {"event": "ping", "at": [0, 1, 2], "nothing": None})
        self.assertRaisesRegex(diorama.NotFoundError, "deleted", next, events)

    def test_a_later_subscription_goes_on_from_an_earlier_one(self) -> None:
        with self.scene.subscribe() as first:
            self.scene.add("box")
            self.scene.add("box")
            next(first)
        self.assertEqual(list(first), [])
        with self.scene.subscribe(since=first.rev, epoch=first.epoch) as second:
            self.assertEqual(next(second).rev, 2)

    def test_a_slow_reader_misses_nothing(self) -> None:
        with mock.patch("diorama.events.MOST_UNREAD", 2), self.scene.subscribe() as events:
            for _ in range(10):
                self.scene.add("group")
            self.assertEqual([next(events).rev for _ in range(10)], list(range(1, 11)))


class Launching(SceneTest):
    def test_a_server_that_cannot_start_says_why(self) -> None:
        with self.assertRaisesRegex(FileNotFoundError, "DIORAMA_BINARY"):
            diorama.launch(binary=self.folder / "nothing")
        with self.assertRaisesRegex(diorama.DisconnectedError, "did not start.*nonsense"):
            diorama.launch(limits={"nonsense": 1})

    def test_a_file_too_large_for_a_message_is_streamed(self) -> None:
        client = self.own(diorama.launch(limits={"message_bytes": 100_000, "asset_bytes": 300_000}))
        with self.assertRaisesRegex(diorama.LimitError, "message_bytes of 100000"):
            client.create_scene("demo").add("points", positions=np.zeros((10_000, 3)))
        large = bytes(range(256)) * 1000
        (self.folder / "large").write_bytes(large)
        asset = client.upload(self.folder / "large")
        self.assertEqual(asset, f"sha256:{hashlib.sha256(large).hexdigest()}")
        (self.folder / "larger").write_bytes(100 * large)
        self.assertRaisesRegex(
            diorama.LimitError, "asset_bytes", client.upload, self.folder / "larger"
        )

    def test_the_server_ends_with_a_client_that_is_forgotten(self) -> None:
        scene = diorama.launch().create_scene("demo")
        url = scene.client.url
        gc.collect()
        scene.add("box")
        del scene
        gc.collect()
        until(lambda: not is_listening(url))

    def test_the_server_ends_with_a_program_that_is_killed(self) -> None:
        program = "import diorama, os; c = diorama.launch(); print(c.url, flush=True); os._exit(0)"
        with mock.patch.dict(os.environ, TMPDIR=str(self.folder)):
            url = run_python("-c", program).strip()
        until(lambda: not is_listening(url))
