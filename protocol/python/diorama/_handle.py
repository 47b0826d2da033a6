"""What the parts of `Scene` share: its name, and calls that name it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ._link import Json
from ._outbox import Call
from ._values import Cargo, parameters

if TYPE_CHECKING:
    from .client import Client


class Handle:
    def __init__(self, client: Client, name: str) -> None:
        self.client = client
        self.name = name
        self._session = client._session

    def call(self, method: str, /, **params: Any) -> Json:
        """Calls any method that takes a scene, and gives its result as it came."""
        return self._request(method, **params).result

    def _request(self, method: str, /, **params: Any) -> Call:
        return self._session.wait(self._submit(method, parameters(params)))

    def _submit(self, method: str, params: Json, cargo: Cargo | None = None) -> Call:
        for data in cargo.assets.values() if cargo else ():
            self.client.upload(data)
        named = params | parameters({"scene": self.name})
        return self._session.submit(method, named, cargo.attachment if cargo else None)
