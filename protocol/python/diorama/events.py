"""Following what happens in a scene."""

from __future__ import annotations

import dataclasses
import threading
import weakref
from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Union

from ._link import Json
from ._session import Ask, Listener, Session
from .errors import DioramaError, ForbiddenError, NotFoundError

if TYPE_CHECKING:
    from .client import Client

# With so many unread, the connection is not read either. Revisions are then caught up, or reset.
MOST_UNREAD = 4096


@dataclass(frozen=True)
class Change:
    """One revision, as resolved ops. `kind` is edit, live, undo, redo or skip."""

    rev: int
    actor: str
    kind: str
    label: str | None
    ops: list[dict[str, Any]]


@dataclass(frozen=True)
class Reset:
    """Revisions were missed. Read the scene afresh; changes go on from `rev`."""

    rev: int
    epoch: str
    reason: str


@dataclass(frozen=True)
class Message:
    """What an actor gave to `Scene.emit`."""

    actor: str
    data: dict[str, Any]


@dataclass(frozen=True)
class Presence:
    """An actor has come, changed its presence, or with a `state` of None, left."""

    actor: str
    state: dict[str, Any] | None


Event = Union[Change, Reset, Message, Presence]


class _Feed(Listener):
    def __init__(self, params: Json) -> None:
        # Its `since` and `epoch` follow the events, so that a new connection goes on from there.
        self.params = params
        self.start: Json = {}
        self.unread: deque[Event] = deque()
        self.ending: DioramaError | None = None
        self.changed = threading.Condition()
        self._present: set[str] = set()

    def connected(self, ask: Ask) -> None:
        version = ask("scene.subscribe", self.params)
        self.params = {"since": version["rev"], "epoch": version["epoch"]} | self.params
        self.start = self.start or dict(self.params)
        self._forget_present()

    def notified(self, method: str, params: Json) -> None:
        if method == "scene.changed":
            self.params["since"] = params["rev"]
            kind, label = params.get("kind", "edit"), params.get("label")
            self._put(Change(params["rev"], params["actor"], kind, label, params["ops"]))
        elif method == "scene.reset":
            self._reset(Reset(params["rev"], params["epoch"], params["reason"]))
        elif method == "scene.event":
            self._put(Message(params["actor"], params["data"]))
        elif method == "presence.changed":
            actor, state = params["actor"], params["state"]
            (self._present.discard if state is None else self._present.add)(actor)
            self._put(Presence(actor, state))

    def ended(self, why: DioramaError) -> None:
        with self.changed:
            self.ending = why
            self.changed.notify_all()

    def _reset(self, reset: Reset) -> None:
        if reset.reason == "deleted":
            raise NotFoundError("the scene was deleted")
        if reset.reason == "forbidden":
            raise ForbiddenError("the token leaves this scene out")
        self.params.update(since=reset.rev, epoch=reset.epoch)
        self._put(reset)
        if reset.reason == "slow":
            self._forget_present()

    def _forget_present(self) -> None:
        # The server will say who is here, but not who has left meanwhile.
        while self._present:
            self._put(Presence(self._present.pop(), None))

    def _put(self, event: Event) -> None:
        with self.changed:
            self.changed.wait_for(lambda: len(self.unread) < MOST_UNREAD or self.ending)
            self.unread.append(event)
            self.changed.notify_all()


class Subscription:
    """A scene's events, in order. After a lost connection it catches up, or gives a `Reset`.

    It has a connection of its own, so large renders do not delay it. `rev` and `epoch` are those
    of the last revision that it has given, for a later subscription to go on from.
    """

    def __init__(self, client: Client, params: Json) -> None:
        self._client = client
        self._feed = _Feed(params)
        self._is_closed = False
        options = dataclasses.replace(client._session.options, resume=client.resume)
        self._session = Session(options, self._feed)
        self.rev: int = self._feed.start["since"]
        self.epoch: str = self._feed.start["epoch"]
        weakref.finalize(self, self._session.close)

    def get(self, timeout: float | None = None) -> Event | None:
        """The next event, or None if the timeout passes or the subscription is closed."""
        feed = self._feed
        with feed.changed:
            feed.changed.wait_for(lambda: feed.unread or feed.ending, timeout)
            if self._is_closed or not (feed.unread or feed.ending):
                return None
            if feed.ending and not feed.unread:
                raise feed.ending
            event = feed.unread.popleft()
            feed.changed.notify_all()
        if isinstance(event, (Change, Reset)):
            self.rev = event.rev
        if isinstance(event, Reset):
            self.epoch = event.epoch
        return event

    def close(self) -> None:
        self._is_closed = True
        self._session.close()

    def __iter__(self) -> Subscription:
        return self

    def __next__(self) -> Event:
        if event := self.get():
            return event
        raise StopIteration

    def __enter__(self) -> Subscription:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
