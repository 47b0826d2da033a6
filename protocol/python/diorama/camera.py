"""Cameras for renders. A pose is a 4 x 4 matrix from the camera's frame to the world's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._values import Floats, NodeRef, column_major, floats, numbers, parameters
from .errors import invalid

Axes = Literal["opencv", "opengl"]

# Takes either convention's camera frame to the other's.
FLIP_AXES = np.diag([1.0, -1.0, -1.0, 1.0])


class Camera(Mapping[str, Any]):
    """The protocol's `camera` setting. `near` and `far` are automatic unless given."""

    def __init__(self, **setting: Any) -> None:
        self._setting = parameters(setting)

    @staticmethod
    def look_at(
        position: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        *,
        up: ArrayLike | None = None,
        fov: float | None = None,
        near: float | None = None,
        far: float | None = None,
    ) -> Camera:
        """In perspective. `fov` is vertical, 45 degrees by default, and `up` the scene's."""
        return Camera(position=position, target=target, up=up, fov=fov, near=near, far=far)

    @staticmethod
    def orthographic(
        position: ArrayLike,
        target: ArrayLike = (0, 0, 0),
        *,
        height: float,
        up: ArrayLike | None = None,
        near: float | None = None,
        far: float | None = None,
    ) -> Camera:
        """With parallel rays. `height` is that of what is seen."""
        perspective = Camera.look_at(position, target, up=up, near=near, far=far)
        return Camera(**perspective, projection="orthographic", height=height)

    @staticmethod
    def fit(
        *nodes: NodeRef, direction: ArrayLike | None = None, fov: float | None = None
    ) -> Camera:
        """Fills the picture with those nodes, or with the whole scene."""
        return Camera(fit=nodes, direction=direction, fov=fov)

    @staticmethod
    def node(node: NodeRef) -> Camera:
        """Looks through a camera node."""
        return Camera(node=node)

    @staticmethod
    def opencv(
        intrinsics: ArrayLike,
        pose: ArrayLike,
        *,
        near: float | None = None,
        far: float | None = None,
    ) -> Camera:
        """A calibrated camera whose X is right, Y down and Z forward.

        `intrinsics` is the 3 x 3 matrix K, or (fx, fy, cx, cy). The centre of the top left pixel
        is (0, 0).
        """
        return _calibrated(intrinsics, pose, "opencv", near, far)

    @staticmethod
    def opengl(
        intrinsics: ArrayLike,
        pose: ArrayLike,
        *,
        near: float | None = None,
        far: float | None = None,
    ) -> Camera:
        """The same for a pose whose X is right, Y up and Z backward."""
        return _calibrated(intrinsics, pose, "opengl", near, far)

    def __getitem__(self, name: str) -> Any:
        return self._setting[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._setting)

    def __len__(self) -> int:
        return len(self._setting)

    def __repr__(self) -> str:
        return f"Camera({', '.join(f'{name}={value!r}' for name, value in self.items())})"


def _calibrated(
    intrinsics: ArrayLike, pose: ArrayLike, axes: Axes, near: float | None, far: float | None
) -> Camera:
    values = numbers(intrinsics, "intrinsics")
    if values.shape == (3, 3):
        if values[0, 1] or values[1, 0] or values[2].tolist() != [0, 0, 1]:
            raise invalid("intrinsics", "must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
        values = values[[0, 1, 0, 1], [0, 1, 2, 2]]
    if values.shape != (4,):
        raise invalid("intrinsics", "must be a 3 x 3 matrix, or (fx, fy, cx, cy)")
    named = dict(zip(("fx", "fy", "cx", "cy"), values.tolist(), strict=True))
    return Camera(intrinsics=named, pose=column_major(pose, "pose"), axes=axes, near=near, far=far)


def pose_looking_at(
    position: ArrayLike,
    target: ArrayLike = (0, 0, 0),
    *,
    up: ArrayLike = (0, 1, 0),
    axes: Axes = "opencv",
) -> Floats:
    """The pose of an upright camera at `position`, for `Camera.opencv` or `Camera.opengl`."""
    if axes not in ("opencv", "opengl"):
        raise invalid("axes", f"must be 'opencv' or 'opengl', not {axes!r}")
    eye = floats(position)
    forward = floats(target) - eye
    right = np.cross(forward, floats(up))
    if not right.any():
        raise invalid("target", "must differ from position, and not lie straight up or down")
    frame = np.column_stack([right, np.cross(forward, right), forward])
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = frame / np.linalg.norm(frame, axis=0), eye
    return pose if axes == "opencv" else floats(pose @ FLIP_AXES)
