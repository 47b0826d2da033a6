"""The requests that the server has not answered, and which of them may be sent, or sent again.

It has no threads and no lock: `Session` calls it under its own.
"""

from __future__ import annotations

import enum
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ._link import Json, Request
from .errors import DioramaError, DisconnectedError, LimitError

# Live edits that may be unanswered. More would only queue up in a slow link, and grow old there.
MOST_LIVE_SENT = 64
# Once so many requests wait to be sent, a live edit takes the place of those that it outdates.
BACKLOG = 16
# From so many on, a live edit waits for room.
MOST_UNSENT = 256
# A request that is the oldest when so many connections end is taken to be the cause.
MOST_LOSSES = 8
CLOSE_TOO_LARGE = 1009
MAY_HAVE_APPLIED = "the request may have taken effect, so read the scene to see"


class Effect(enum.Enum):
    """What sending a request a second time would do."""

    QUERY = "answer for the scene as it is by then"
    REPEATABLE = "the same as the first time"
    KEYED = "get the first reply"
    LIVE = "set the same values"
    ONCE = "act twice"


QUERIES = {"node.convert", "node.get", "scene.export", "scene.history", "scene.raycast"}
QUERIES |= {"scene.render", "scene.stats", "scene.traverse"}
REPEATABLE = {"asset.put", "import.cancel", "presence.set", "rpc.discover", "scene.list"}
REPEATABLE |= {"server.info", "token.list"}
KEYED = {"scene.edit", "scene.import", "scene.redo", "scene.simplify", "scene.undo"}


def effect_of(method: str, params: Json) -> Effect:
    if method in KEYED:
        return Effect.LIVE if params.get("live") else Effect.KEYED
    if method in REPEATABLE or (method == "scene.create" and params.get("exist_ok")):
        return Effect.REPEATABLE
    return Effect.QUERY if method in QUERIES else Effect.ONCE


@dataclass(eq=False)
class Call:
    """A request, and once `done` is set, its `error`, or its `result` and `attachment`."""

    id: int
    method: str
    effect: Effect
    scene: str | None
    request: Request
    # A caller's own key may bring back the reply to someone else's request.
    has_new_key: bool = False
    # Of a live edit that may be left out once it is outdated: its scene, node and field names.
    writes: frozenset[tuple[str, ...]] = frozenset()

    thread: int = field(default_factory=threading.get_ident)
    made_at: float = field(default_factory=time.monotonic)
    first_sent_at: float | None = None
    # Its thread has sent a later change, which a second answer would wrongly show.
    overtaken: bool = False
    losses: int = 0
    progress: Json | None = None

    done: threading.Event = field(default_factory=threading.Event)
    result: Json = field(default_factory=dict)
    attachment: memoryview = field(default_factory=lambda: memoryview(b""))
    error: DioramaError | None = None

    @property
    def changes(self) -> bool:
        return self.effect in (Effect.KEYED, Effect.LIVE, Effect.ONCE)


class Outbox:
    def __init__(self) -> None:
        # On the present connection, oldest first. All are older than those in `unsent`.
        self.sent: dict[int, Call] = {}
        self.unsent: deque[Call] = deque()

    def calls(self) -> list[Call]:
        return [*self.sent.values(), *self.unsent]

    def add(self, call: Call) -> None:
        if call.writes and len(self.unsent) >= BACKLOG:
            self._drop_outdated(call)
        self.unsent.append(call)

    def take_next(self, limits: Mapping[str, int]) -> Call | None:
        """The request to send now, if there is one."""
        while self.unsent and (error := _too_large(self.unsent[0].request, limits)):
            self.finish(self.unsent[0], error)
        if not self.unsent or not self._may_send(self.unsent[0], limits):
            return None
        call = self.unsent.popleft()
        call.first_sent_at = call.first_sent_at or time.time()
        if call.changes:
            for earlier in self.sent.values():
                earlier.overtaken |= (
                    earlier.effect is Effect.QUERY and earlier.thread == call.thread
                )
        self.sent[call.id] = call
        return call

    def finish(self, call: Call, error: DioramaError | None = None) -> None:
        if self.sent.pop(call.id, None) is None:
            self.unsent.remove(call)
        call.error = error
        call.done.set()

    def give_up(self, why: DioramaError, which: Callable[[Call], bool] = lambda _: True) -> None:
        for call in filter(which, self.calls()):
            if call.changes and call.first_sent_at and isinstance(why, DisconnectedError):
                self.finish(call, DisconnectedError(f"{why}; {MAY_HAVE_APPLIED}"))
            else:
                self.finish(call, type(why)(str(why), why.data))

    def rewind(self, loss: DioramaError) -> None:
        """After a lost connection, fails what cannot be sent again, and queues the rest."""
        if self.sent and loss.data.get("status") == CLOSE_TOO_LARGE:
            largest = max(self.sent.values(), key=lambda call: len(call.request.data))
            self.finish(largest, LimitError("the request is too large for the server or a proxy"))
        elif self.sent:
            next(iter(self.sent.values())).losses += 1
        self.give_up(
            DisconnectedError(f"{loss}, and later edits have changed what this request would see"),
            lambda call: call.overtaken,
        )
        self.give_up(
            DisconnectedError(str(loss)),
            lambda call: (
                call.id in self.sent and (call.effect is Effect.ONCE or call.losses >= MOST_LOSSES)
            ),
        )
        self.unsent.extendleft(reversed(self.sent.values()))
        self.sent.clear()

    def _may_send(self, call: Call, limits: Mapping[str, int]) -> bool:
        if len(self.sent) >= limits["client_requests"]:
            return False
        live = sum(each.effect is Effect.LIVE for each in self.sent.values())
        # A crash forgets the keys of live edits. Sent again, one would undo a later durable edit.
        most = {Effect.LIVE: MOST_LIVE_SENT - 1, Effect.KEYED: 0}.get(call.effect, live)
        return live <= most

    def _drop_outdated(self, latest: Call) -> None:
        # Anything but a live edit may depend on the values before it, as a render or a copy does.
        for call in list(reversed(self.unsent)):
            if not call.writes:
                break
            if call.writes <= latest.writes:
                self.finish(call)


def _too_large(request: Request, limits: Mapping[str, int]) -> LimitError | None:
    # The server would answer by closing the connection.
    for limit, size in (("json_bytes", request.json_bytes), ("message_bytes", len(request.data))):
        if size > limits[limit]:
            return LimitError(
                f"{size} bytes pass the server's limit {limit} of {limits[limit]}; "
                f"send them in parts, or start it with a larger --limit {limit}=BYTES"
            )
    return None
