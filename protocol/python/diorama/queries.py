"""The methods of `Scene` that read it, and their results. All are in world space."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import ArrayLike, NDArray

from ._handle import Handle
from ._link import LENGTH, Json
from ._values import (
    ARRAY_FIELDS,
    Floats,
    NodePath,
    NodeRef,
    array_from,
    floats,
    matrix_from,
    numbers,
)
from .errors import NotFoundError, invalid

# Each of `type`, `id` and `name` maps to a word or a list of them. A name may have * and ?.
Filter = Mapping[str, Any]

PACKAGE_MAGIC = b"DIORAMA\n"


@dataclass(frozen=True, eq=False)
class Node:
    """`path`, `world`, `bounds` and `appearance` are None unless it is one instance."""

    rev: int
    id: str
    type: str
    fields: dict[str, Any]
    parents: list[str]
    children: list[str]
    warnings: list[str]
    path: NodePath | None
    world: Floats | None
    bounds: Floats | None
    appearance: dict[str, Any] | None


@dataclass(frozen=True, eq=False)
class Visit:
    """`fields` has whatever else was included."""

    id: str
    type: str
    name: str | None
    path: NodePath
    depth: int
    event: Literal["pre", "post"]
    world: Floats | None
    fields: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Stats:
    """`bounds` is (2, 3), the least corner and the greatest, or None if nothing is drawn."""

    rev: int
    nodes: int
    types: dict[str, int]
    instances: int
    triangles: int
    lines: int
    points: int
    area: float
    volume: float
    bytes: int
    bounds: Floats | None


@dataclass(frozen=True, eq=False)
class Hit:
    node: str
    path: NodePath
    position: Floats
    normal: Floats
    distance: float
    face: int
    vertex: int
    uv: Floats | None
    anchor: dict[str, Any] | None


CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "path": tuple,
    "world": matrix_from,
    **dict.fromkeys(["bounds", "position", "normal", "uv"], floats),
}


def _members(record: type, result: Json) -> Json:
    """The members of a result that `record` has. Those that the server has added are ignored."""
    members = {name: result.get(name) for name in record.__annotations__}
    for name, convert in CONVERSIONS.items():
        if members.get(name) is not None:
            members[name] = convert(members[name])
    return members


class Queries(Handle):
    """Within an edit block these see the scene as it was before the block."""

    @property
    def rev(self) -> int:
        return int(self.history(limit=1)["rev"])

    def history(self, *, before: int | None = None, limit: int | None = None) -> Json:
        """The `revisions` that are kept, newest first, and this actor's `undo` and `redo` steps."""
        return self.call("scene.history", before=before, limit=limit)

    def get(self, node: NodeRef) -> Node:
        """A node's fields and family, and where it is. `array` reads an array field's numbers."""
        return Node(**_members(Node, self.call("node.get", id=node)))

    def __contains__(self, node: NodeRef) -> bool:
        try:
            self.get(node)
        except NotFoundError:
            self.history(limit=1)  # Raises if it is the scene that is missing.
            return False
        return True

    def array(self, node: NodeRef, field: str) -> NDArray[Any]:
        """An array field, such as `positions` as (N, 3) or `matrices` as (N, 4, 4)."""
        if field not in ARRAY_FIELDS:
            raise invalid("field", f"must be one of {', '.join(ARRAY_FIELDS)}, not {field!r}")
        # An export has the field and its bytes from one revision, even in a live stream.
        package = self._request("scene.export", node=node).attachment[len(PACKAGE_MAGIC) :]
        start = LENGTH.size + LENGTH.unpack_from(package)[0]
        head = json.loads(bytes(package[LENGTH.size : start]))
        top: Json = next((op for op in head["ops"] if op.get("parent", "root") == "root"), {})
        stored = top.get("fields", {}).get(field) if "root" not in head else None
        if stored is None:
            raise NotFoundError(f"the node {node!r} has no {field}", {"field": field})
        if isinstance(stored, list):
            return array_from(field, stored, None)
        asset = next(each for each in head["assets"] if each["asset"] == stored["asset"])
        return array_from(field, stored, package[start + asset["offset"] :][: asset["size"]])

    def traverse(
        self,
        start: NodeRef | None = None,
        *,
        match: Filter | None = None,
        prune: Filter | None = None,
        stop: Filter | None = None,
        include: Sequence[str] = (),
        order: Literal["depth_first", "breadth_first"] = "depth_first",
        max_depth: int | None = None,
        post: bool = False,
        active: bool = False,
        once: bool = False,
        page: int | None = None,
    ) -> Iterator[Visit]:
        """Walks the graph, fetching `page` visits at a time. `include` takes `world` and fields."""
        included = list(dict.fromkeys(["type", "name", "path", *include]))
        params: Json = dict(from_=start, match=match, prune=prune, stop=stop, include=included)
        params.update(order=order, max_depth=max_depth, post=post, active=active, once=once)
        while True:
            result = self.call("scene.traverse", **params, limit=page)
            for visit in result["visits"]:
                others = {name: visit[name] for name in visit.keys() - Visit.__annotations__.keys()}
                yield Visit(**_members(Visit, {**visit, "fields": others}))
            if "cursor" not in result:
                return
            params["cursor"] = result["cursor"]

    def find(self, name: str | None = None, *, type: str | None = None) -> list[str]:
        """The ids of the attached nodes that match. A name takes * and ?, in any letter case."""
        match = {key: word for key, word in dict(name=name, type=type).items() if word is not None}
        return [visit.id for visit in self.traverse(match=match or None, once=True)]

    def stats(self, node: NodeRef | None = None) -> Stats:
        return Stats(**_members(Stats, self.call("scene.stats", from_=node)))

    def raycast(self, origin: ArrayLike, direction: ArrayLike) -> Hit | None:
        hit = self.call("scene.raycast", origin=origin, direction=direction)["hit"]
        return Hit(**_members(Hit, hit)) if hit else None

    def raycast_all(self, origin: ArrayLike, direction: ArrayLike) -> list[Hit]:
        """The nearest hit on every instance."""
        hits = self.call("scene.raycast", origin=origin, direction=direction, all=True)["hits"]
        return [Hit(**_members(Hit, hit)) for hit in hits]

    def transform(self, source: NodeRef | None = None, target: NodeRef | None = None) -> Floats:
        """(4, 4): from one node's frame to another's. None is the world."""
        return matrix_from(self.call("node.convert", from_=source, to=target)["matrix"])

    def convert(
        self, points: ArrayLike, source: NodeRef | None = None, target: NodeRef | None = None
    ) -> Floats:
        """Takes points, of shape (..., 3), from one node's frame to another's."""
        array = numbers(points, "points")
        if array.shape[-1:] != (3,):
            raise invalid("points", f"must have the shape (..., 3), not {array.shape}")
        matrix = self.transform(source, target)
        return floats(array @ matrix[:3, :3].T + matrix[:3, 3])
