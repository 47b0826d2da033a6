"""The methods of `Scene` that make pictures."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Mapping, Sequence, Sized
from typing import Any, Literal, Union

from ._batch import Pending, Progress, in_order, with_progress
from ._handle import Handle
from ._link import Json
from ._values import Cargo, Color, NodeRef, parameters
from .camera import Camera
from .errors import invalid
from .picture import Output, Picture

# For each id or path, the fields that differ; or the protocol's own list.
Overrides = Union[Mapping[Any, Mapping[str, Any]], Sequence[Mapping[str, Any]]]

DEFAULT_SIZE = {"width": 1280, "height": 720}
BYTES_A_PIXEL = {"normal": 12}


class Rendering(Handle):
    def render(
        self,
        width: int = DEFAULT_SIZE["width"],
        height: int = DEFAULT_SIZE["height"],
        *,
        camera: Mapping[str, Any] | None = None,
        outputs: Output | Sequence[Output] = "color",
        overrides: Overrides | None = None,
        background: Color | None = None,
        samples: int | None = None,
        only: Sequence[NodeRef] | None = None,
        root: NodeRef | None = None,
        time: float | None = None,
        color_format: Literal["png", "jpeg", "rgba8"] | None = None,
        if_rev: int | None = None,
        **more: Any,
    ) -> Picture:
        """One exact picture, with all its outputs from one revision.

        `overrides` changes fields for this picture alone: `{"lid": {"visible": False}}`. Any other
        view setting, such as `clip` or `grid`, is passed on.
        """
        settings = dict(width=width, height=height, camera=camera, outputs=outputs, **more)
        settings.update(overrides=overrides, background=background, samples=samples, only=only)
        settings.update(root=root, time=time, color_format=color_format, if_rev=if_rev)
        return self._start_render(settings).wait()

    def render_many(
        self,
        shots: Iterable[Camera | Mapping[str, Any]],
        *,
        progress: Progress = False,
        total: int | None = None,
        ahead: int = 8,
        **common: Any,
    ) -> Generator[Picture, None, None]:
        """A picture for each shot, in order, while the server works on up to `ahead` of them.

        A shot is a camera, or a dictionary of `render`'s keywords, which win over `common`. Shots
        are taken only as there is room, so memory stays bounded however many there are. `total`
        tells `progress` how many a generator has.
        """
        if ahead < 1:
            raise invalid("ahead", "must be 1 or more")
        total = len(shots) if total is None and isinstance(shots, Sized) else total
        started = (self._start_render(common | _settings_of(shot)) for shot in shots)
        # The server closes a connection that leaves more than its limit unread.
        most_bytes = self.client.info.limits["client_output_bytes"] // 2
        return with_progress(in_order(started, ahead, most_bytes), progress, total)

    def _start_render(self, settings: Json) -> Pending[Picture]:
        settings = {name: value for name, value in settings.items() if value is not None}
        cargo, outputs = Cargo(), settings.get("outputs", "color")
        params = parameters(
            {
                **settings,
                "outputs": [outputs] if isinstance(outputs, str) else outputs,
                "overrides": _overrides(settings.get("overrides"), cargo),
            }
        )
        # Raw colour spares the encoding and the decoding, but is too large for most networks.
        if self._session.options.address.is_loopback:
            params.setdefault("color_format", "rgba8")
        call = self._submit("scene.render", params, cargo)

        def wait() -> Picture:
            self._session.wait(call)
            return Picture(call.result, call.attachment, settings)

        return Pending(wait, lambda: self._session.abandon(call), _reply_bytes(params))


def _settings_of(shot: Camera | Mapping[str, Any]) -> Json:
    if not isinstance(shot, Mapping):
        raise invalid("shots", f"must be cameras or dictionaries, not {type(shot).__name__}")
    return {"camera": shot} if isinstance(shot, Camera) else dict(shot)


def _overrides(given: Overrides | None, cargo: Cargo) -> list[Json] | None:
    if given is None:
        return None
    if isinstance(given, Mapping):
        given = [
            {"id" if isinstance(node, str) else "path": node, "fields": fields}
            for node, fields in given.items()
        ]
    if not all(
        isinstance(each, Mapping) and isinstance(each.get("fields"), Mapping) for each in given
    ):
        raise invalid("overrides", "must map each id or path to a dictionary of fields")
    return [{**each, "fields": cargo.fields(each["fields"])} for each in given]


def _reply_bytes(params: Json) -> int:
    width, height = (params.get(side, default) for side, default in DEFAULT_SIZE.items())
    try:
        return int(width * height) * sum(BYTES_A_PIXEL.get(each, 4) for each in params["outputs"])
    except (TypeError, ValueError):
        return 0  # The server will say what is wrong.
