"""A scene on a server."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from ._link import Json
from ._side_files import model_files
from ._values import FilePath, NodeRef, parameters, plain
from .editing import Editing
from .errors import invalid
from .events import Subscription
from .queries import Queries
from .rendering import Rendering

EXPORT_FORMATS = ("diorama", "glb")


class ModelWarning(UserWarning):
    """Something in a model could not be carried over, in an import or an export."""


class Scene(Editing, Queries, Rendering):
    """Get one from `Client.create_scene` or `Client.scene`. Threads may share it."""

    @property
    def url(self) -> str:
        """Where a browser shows it. It holds no token; `Client.link` gives one that does."""
        return f"{self.client.url}/?scene={quote(self.name)}"

    def import_model(
        self,
        path: FilePath,
        id: str | None = None,
        *,
        parent: str | None = "root",
        replace: bool = False,
        up: Literal["y", "z"] | None = None,
        scale: float | None = None,
        main: str | None = None,
        extra_files: Iterable[FilePath] = (),
        progress: Callable[[str, float | None], object] | None = None,
    ) -> str:
        """Adds a model under one new group, as one revision, and gives the group's id.

        The files that it names go with it, if they are in or below its folder; `extra_files` adds
        others, or folders to search. `main` chooses the model within a zip. `progress` gets the
        stage, and how much of that is done. What could not be carried over is a `ModelWarning`.
        """
        self._refuse_in_block("import_model")
        model = Path(path).expanduser()
        files = model_files(model, [Path(each).expanduser() for each in extra_files])
        params = parameters(dict(id=id, replace=replace, up=up, scale=scale))
        params.update(main=plain(main or model.name, "main"), progress=progress is not None)
        if parent != "root":
            params["parent"] = plain(parent, "parent")
        params["files"] = plain(self._upload_all(files, progress), "path")

        def report(news: Json) -> None:
            if progress:
                progress(news["stage"], news.get("fraction"))

        result = self._session.wait(self._submit("scene.import", params), report).result
        _warn(result["warnings"])
        return str(result["id"])

    def export(
        self,
        path: FilePath | None = None,
        *,
        format: Literal["diorama", "glb"] | None = None,
        node: NodeRef | None = None,
    ) -> bytes:
        """The scene or a subtree as a file, which is also written to `path` if there is one.

        `diorama` is lossless. By default the path's suffix says which format.
        """
        kind = format or (Path(path).suffix[1:].lower() if path else "diorama")
        if kind not in EXPORT_FORMATS:
            raise invalid("format", "must be 'diorama' or 'glb', or the path must end in one")
        call = self._request("scene.export", format=kind, node=node)
        data = bytes(call.attachment[call.result["offset"] :][: call.result["size"]])
        if path:
            Path(path).expanduser().write_bytes(data)
        _warn(call.result["warnings"])
        return data

    def simplify(
        self,
        node: NodeRef,
        new_id: str | None = None,
        *,
        ratio: float | Sequence[float] | None = None,
        error: float | Sequence[float] | None = None,
        replace: bool = False,
    ) -> str:
        """Adds a copy with fewer triangles, or for a list a `lod` of several, and gives its id."""
        self._refuse_in_block("simplify")
        params = dict(id=node, as_=new_id, ratio=ratio, error=error, replace=replace)
        return str(self.call("scene.simplify", **params)["id"])

    def subscribe(
        self,
        *,
        fields: bool | Sequence[str] = True,
        since: int | None = None,
        epoch: str | None = None,
    ) -> Subscription:
        """Follows the revisions after `since`, by default from now, with messages and presence.

        `fields` chooses those that ops carry.
        """
        params = parameters(dict(scene=self.name, fields=fields, since=since, epoch=epoch))
        subscription = Subscription(self.client, params)
        self.client._subscriptions.add(subscription)
        return subscription

    def emit(self, **data: Any) -> None:
        """Passes a message to those who are subscribed now. It is not stored."""
        self._session.wait(self._submit("scene.emit", _members(data)))

    def set_presence(self, **members: Any) -> None:
        """Changes what subscribers are told of this actor. None removes a member."""
        changes = _members(members)
        self._session.wait(self._submit("presence.set", changes))
        self.client._presence.note(self.name, changes)

    def _upload_all(
        self, files: dict[str, Path], progress: Callable[[str, float | None], object] | None
    ) -> dict[str, str]:
        total = max(sum(path.stat().st_size for path in files.values()), 1)
        assets, sent = {}, 0
        for name, path in files.items():
            if progress:
                progress("uploading", sent / total)
            assets[name] = self.client.upload(path)
            sent += path.stat().st_size
        return assets

    def __repr__(self) -> str:
        return f"<Scene {self.name!r} at {self.client.url}>"


def _members(given: Json) -> Json:
    if "scene" in given:
        raise invalid("scene", "is the protocol's own parameter; use another name")
    return {name: plain(value, name) for name, value in given.items()}


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, ModelWarning, stacklevel=3)
