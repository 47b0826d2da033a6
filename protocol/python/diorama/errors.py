"""One exception for each of the protocol's kinds of error, and one for a server out of reach."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar


class DioramaError(Exception):
    """The base of them all. `data` is the server's account of the error, for programs."""

    kind: ClassVar[str] = "unknown"

    def __init__(self, message: str, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(message)
        self.data = dict(data or {})

    @property
    def field(self) -> str | None:
        """The parameter or field at fault."""
        return self.data.get("field")

    @property
    def op(self) -> int | None:
        """In an edit, the index of the op at fault."""
        return self.data.get("op")


class InvalidError(DioramaError, ValueError):
    """A wrong value, or an unknown parameter or field."""

    kind = "invalid"


class NotFoundError(DioramaError, LookupError):
    """No such scene, node or asset, or nothing to undo."""

    kind = "not_found"


class AlreadyExistsError(DioramaError):
    """The name or id is taken."""

    kind = "already_exists"


class CycleError(DioramaError):
    """A node would be its own ancestor."""

    kind = "cycle"


class ConflictError(DioramaError):
    """The scene has moved on, or an undo would destroy another actor's work."""

    kind = "conflict"


class LimitError(DioramaError):
    """Past the limit that the message names."""

    kind = "limit"


class ForbiddenError(DioramaError):
    """The token is missing or wrong, or does not allow it."""

    kind = "forbidden"


class UnsupportedError(DioramaError):
    """A file needs something that the server cannot read."""

    kind = "unsupported"


class StorageError(DioramaError):
    """The server could not write or read its disk."""

    kind = "storage"


class CancelledError(DioramaError):
    """The import was cancelled."""

    kind = "cancelled"


class InternalError(DioramaError):
    """A fault in the server or its driver."""

    kind = "internal"


class DisconnectedError(DioramaError, ConnectionError):
    """The server is out of reach. The message says if the request may have taken effect."""

    kind = "disconnected"


_BY_KIND = {error.kind: error for error in DioramaError.__subclasses__()}


def from_reply(error: Mapping[str, Any]) -> DioramaError:
    data = error.get("data") or {}
    return _BY_KIND.get(data.get("kind", ""), DioramaError)(error["message"], data)


def invalid(field: str, complaint: str) -> InvalidError:
    """The client's own refusal, in the form of the server's."""
    return InvalidError(f"{field} {complaint}", {"field": field})
