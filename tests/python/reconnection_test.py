"""Connections that fail, behind a proxy on loopback."""

import contextlib
import os
import random
import signal
import threading

import diorama
from diorama._local import LocalServer

from support import DEADLINE_SECONDS, Proxy, SceneTest, until

TINY = dict(width=4, height=4, outputs="label", camera=diorama.Camera.look_at((0, 0, 1)))


class LostConnections(SceneTest):
    def test_an_edit_whose_reply_is_lost_applies_once(self) -> None:
        scene, proxy = self.connect_by_proxy()
        actor, proxy.deaf = scene.client.actor, True
        added = self.meanwhile(scene.add, "box")
        until(lambda: self.scene.rev == 1)
        proxy.cut()

        self.assertEqual([added.result(DEADLINE_SECONDS)], self.scene.get("root").children)
        self.assertEqual((scene.rev, scene.client.actor, scene.undo()), (1, actor, 2))

    def test_edits_and_events_survive_cuts_at_any_moment(self) -> None:
        scene, proxy = self.connect_by_proxy()
        scene.add("group", "part")
        events = self.own(scene.subscribe())
        chance = random.Random(5)
        for number in range(40):
            if number % 5 == 0:
                cutter = threading.Timer(chance.uniform(0, 0.003), proxy.cut)
                cutter.start()
                self.addCleanup(cutter.join)
            with scene.live():
                scene.set("part", label=number)
            # A second link would give the node a further place.
            scene.link("part", "root")

        self.assertEqual(len(self.scene.get("root").children), 41)
        changes = [events.get(DEADLINE_SECONDS) for _ in range(80)]
        self.assertEqual([change.rev for change in changes], list(range(2, 82)))
        self.assertEqual([change.kind for change in changes], ["live", "edit"] * 40)
        self.assertGreater(proxy.connections, 2)

    def test_a_batch_goes_on(self) -> None:
        scene, proxy = self.connect_by_proxy()
        scene.add("box", "box")
        shots = [{"overrides": {"box": {"label": number}}} for number in range(30)]
        labels = []
        for picture in scene.render_many(shots, **TINY):
            labels.append(picture.label.max())
            if len(labels) % 10 == 1:
                proxy.cut()
        self.assertEqual(labels, list(range(30)))

    def test_a_render_is_not_repeated_on_a_scene_that_its_caller_has_since_changed(self) -> None:
        scene, proxy = self.connect_by_proxy()
        scene.add("box", "box", label=1)

        def shots() -> object:
            proxy.deaf = True
            yield {}
            with scene.live():
                scene.set("box", label=2)
            until(lambda: self.scene.rev == 2)
            proxy.cut()

        with self.assertRaisesRegex(diorama.DisconnectedError, "later edits"):
            next(scene.render_many(shots(), **TINY))

    def test_live_edits_that_wait_give_way_to_newer_ones(self) -> None:
        scene, proxy = self.connect_by_proxy()
        scene.add("box", "box")
        proxy.cut(refusing=True)
        with scene.live():
            scene.set("box", name="set once")
        for number in range(1000):
            with scene.live():
                scene.set("box", label=number)
        proxy.refusing = False
        scene.client.flush()

        self.assertEqual(scene.get("box").fields, {"name": "set once", "label": 999})
        self.assertLess(scene.rev, 100)

    def test_patience_runs_out_but_the_client_recovers(self) -> None:
        scene, proxy = self.connect_by_proxy(patience=0)
        proxy.deaf = True
        added = self.meanwhile(scene.add, "box", "sent")
        until(lambda: self.scene.rev == 1)
        proxy.cut(refusing=True)
        with self.assertRaisesRegex(diorama.DisconnectedError, "may have taken effect"):
            added.result(DEADLINE_SECONDS)
        with self.assertRaisesRegex(diorama.DisconnectedError, "^cannot reach [^;]*$"):
            scene.add("box", "unsent")
        proxy.refusing = False
        until(lambda: proxy.connections == 2)

        self.assertEqual(scene.get("root").children, ["sent"])

    def test_what_has_no_key_is_not_sent_twice(self) -> None:
        scene, proxy = self.connect_by_proxy()
        events = self.own(self.scene.subscribe())
        proxy.deaf = True
        emitted = self.meanwhile(scene.emit, number=1)
        self.assertEqual(events.get(DEADLINE_SECONDS).data, {"number": 1})
        proxy.cut()

        self.assertRaises(diorama.DisconnectedError, emitted.result, DEADLINE_SECONDS)
        scene.emit(number=2)
        self.assertEqual(events.get(DEADLINE_SECONDS).data, {"number": 2})

    def test_a_waiting_edit_stays_out_of_a_scene_that_was_made_again(self) -> None:
        scene, proxy = self.connect_by_proxy()
        scene.add("box", "box")
        events = self.own(scene.subscribe())
        proxy.cut(refusing=True)
        with scene.live():
            scene.set("box", label=1)
        self.client.delete_scene(scene.name)
        self.client.create_scene(scene.name).add("box", "box")
        proxy.refusing = False

        self.assertRaisesRegex(diorama.ConflictError, "made again", scene.client.flush)
        self.assertEqual(scene.get("box").fields, {})
        self.assertEqual(events.get(DEADLINE_SECONDS).reason, "epoch")

    def test_presence_comes_back(self) -> None:
        scene, proxy = self.connect_by_proxy(name="Ada")
        events = self.own(self.scene.subscribe())
        scene.set_presence(tool="ruler")
        here = diorama.Presence(scene.client.actor, {"name": "Ada", "tool": "ruler"})
        self.assertEqual(events.get(DEADLINE_SECONDS), here)
        proxy.cut(refusing=True)
        self.assertEqual(events.get(DEADLINE_SECONDS), diorama.Presence(here.actor, None))
        proxy.refusing = False
        self.assertEqual(events.get(DEADLINE_SECONDS), here)


class FailingServers(SceneTest):
    def start(self, **limits: int) -> LocalServer:
        server = LocalServer(None, self.folder, limits)
        self.addCleanup(server.stop)
        return server

    def connect_to(self, server: LocalServer) -> tuple[diorama.Scene, Proxy]:
        proxy = self.own(contextlib.closing(Proxy(server.url)))
        with diorama.connect(server.url, token=server.token) as admin:
            # Unlike the server's own, this token lasts through a restart.
            token = admin.create_token("admin")
        return self.own(diorama.connect(proxy.url, token=token)).create_scene("demo"), proxy

    def test_an_edit_applies_once_through_a_crash(self) -> None:
        server = self.start()
        scene, proxy = self.connect_to(server)
        scene.add("box", "box")
        proxy.deaf = True
        linked = self.meanwhile(scene.link, "box", "root")
        with diorama.connect(server.url, token=server.token) as witness:
            until(lambda: witness.scene("demo").rev == 2)
        proxy.cut(refusing=True)
        os.kill(server.process.pid, signal.SIGKILL)
        server.process.wait()
        proxy.target_url, proxy.refusing = self.start().url, False

        linked.result(DEADLINE_SECONDS)
        self.assertEqual((scene.rev, scene.get("root").children), (2, ["box", "box#2"]))

    def test_a_link_that_falls_silent_is_replaced(self) -> None:
        scene, proxy = self.connect_to(self.start(ping_seconds=1))
        proxy.freeze()
        scene.add("box")
        self.assertEqual(scene.rev, 1)
