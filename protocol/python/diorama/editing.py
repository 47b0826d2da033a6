"""The methods of `Scene` that change it."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Any

from numpy.typing import ArrayLike

from ._handle import Handle
from ._link import Json
from ._values import Cargo, parameters


class Edit:
    """One `with scene.edit()` block. After it, `rev` is its revision, unless it had no ops."""

    def __init__(self, scene: Editing) -> None:
        self.rev: int | None = None
        self._scene = scene
        self._ops: list[Json] = []
        self._cargo = Cargo()
        self._is_open = True


# Each thread and each asyncio task has blocks of its own.
_BLOCKS: ContextVar[tuple[Edit, ...]] = ContextVar("diorama.blocks", default=())


class Editing(Handle):
    """Outside a block, each op is a revision of its own, and returns once that is on disk.

    Fields are keywords, with `global_` for `global`. None restores a field's default.
    """

    def edit(
        self,
        label: str | None = None,
        *,
        if_rev: int | None = None,
        gesture: str | None = None,
        key: str | None = None,
    ) -> AbstractContextManager[Edit]:
        """Gathers the ops of a `with` block into one revision, which is sent as the block ends.

        If the block raises, nothing is sent. A block within another joins the outer one.
        """
        return self._block(parameters(dict(label=label, if_rev=if_rev, gesture=gesture, key=key)))

    def live(self) -> AbstractContextManager[Edit]:
        """A block of `set` calls for a stream of poses or sensor data. It waits for no reply.

        A refusal is raised by a later live block, by `Client.flush`, or by `Client.close`.
        """
        return self._block({"live": True})

    def add(
        self,
        type: str,
        id: str | None = None,
        *,
        parent: str | None = "root",
        index: int | None = None,
        replace: bool = False,
        **fields: Any,
    ) -> str:
        """Makes a node, and gives its id. With `parent=None` it is kept but not drawn."""
        # Chosen here, so that the rest of a block can name the node.
        id = f"{type}-{secrets.token_hex(6)}" if id is None else id
        keys = parameters(dict(type=type, id=id, parent=parent, index=index, replace=replace))
        with self._op("add", {"parent": None} | keys) as (op, cargo):
            op["fields"] = cargo.fields(fields)
        return id

    def set(self, id: str, /, **fields: Any) -> None:
        """Changes only the fields named."""
        with self._op("set", parameters({"id": id})) as (op, cargo):
            op["fields"] = cargo.fields(fields)

    def splice(
        self, id: str, field: str, start: int, values: ArrayLike, *, remove: int | None = None
    ) -> None:
        """Overwrites part of an array, or replaces `remove` numbers. `start` counts numbers."""
        keys = parameters(dict(id=id, field=field, start=start, remove=remove))
        with self._op("splice", keys) as (op, cargo):
            op["values"] = cargo.field(field, values)

    def link(self, id: str, parent: str, *, index: int | None = None) -> None:
        """Gives a node one more place, where it is drawn again."""
        self._simple_op("link", id=id, parent=parent, index=index)

    def unlink(self, id: str, parent: str, *, index: int | None = None) -> None:
        """Takes away one place. The node stays."""
        self._simple_op("unlink", id=id, parent=parent, index=index)

    def move(
        self,
        id: str,
        parent: str,
        *,
        from_: str | None = None,
        index: int | None = None,
        keep_world: bool = False,
    ) -> None:
        """Reparents or reorders. `from_` is the parent to leave, if there are several."""
        self._simple_op(
            "move", id=id, parent=parent, from_=from_, index=index, keep_world=keep_world
        )

    def copy(self, id: str, new_id: str | None = None, *, parent: str | None = None) -> str:
        """Copies a subtree, by default to beside the original, and gives the copy's id."""
        new_id = f"copy-{secrets.token_hex(6)}" if new_id is None else new_id
        self._simple_op("copy", id=id, as_=new_id, parent=parent)
        return new_id

    def remove(self, id: str, *, missing_ok: bool = False) -> None:
        """Deletes a node everywhere, with the descendants that have no other parent."""
        self._simple_op("remove", id=id, missing_ok=missing_ok)

    def clear(self) -> None:
        """Deletes all but the root."""
        self._simple_op("clear")

    def undo(self, *, skip: bool = False) -> int:
        """Takes back this actor's latest step, and gives the revision that does so."""
        self._refuse_in_block("undo")
        return int(self.call("scene.undo", skip=skip)["rev"])

    def redo(self, *, skip: bool = False) -> int:
        self._refuse_in_block("redo")
        return int(self.call("scene.redo", skip=skip)["rev"])

    def _open_block(self) -> Edit | None:
        for block in _BLOCKS.get():
            # A task that was started within a block may outlast it.
            if block._is_open and (block._scene.client, block._scene.name) == (
                self.client,
                self.name,
            ):
                return block
        return None

    def _refuse_in_block(self, what: str) -> None:
        if self._open_block():
            raise RuntimeError(f"{what} cannot be part of an edit block; call it before or after")

    @contextmanager
    def _block(self, options: Json) -> Iterator[Edit]:
        if outer := self._open_block():
            if "if_rev" in options or "key" in options:
                raise RuntimeError("only the outermost edit block can have if_rev or key")
            count = len(outer._ops)
            try:
                yield outer
            except BaseException:
                del outer._ops[count:]
                raise
            return
        block = Edit(self)
        _BLOCKS.set((*_BLOCKS.get(), block))
        try:
            yield block
        finally:
            block._is_open = False
            _BLOCKS.set(tuple(each for each in _BLOCKS.get() if each._is_open))
        if block._ops:
            self._commit(block, options)

    def _commit(self, block: Edit, options: Json) -> None:
        call = self._submit("scene.edit", {**options, "ops": block._ops}, block._cargo)
        block._ops, block._cargo = [], Cargo()
        if options.get("live"):
            self.client._leave_running(call)
        else:
            block.rev = self._session.wait(call).result["rev"]

    @contextmanager
    def _op(self, name: str, keys: Json) -> Iterator[tuple[Json, Cargo]]:
        with self._block({}) as block:
            op = {"op": name, **keys}
            yield op, block._cargo
            block._ops.append(op)

    def _simple_op(self, name: str, /, **keys: Any) -> None:
        with self._block({}) as block:
            block._ops.append({"op": name, **parameters(keys)})
