"""Python and NumPy values as the protocol writes them, and back."""

from __future__ import annotations

import hashlib
import io
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from ._link import Json
from .errors import invalid

Floats = NDArray[np.float64]
NodePath = tuple[str, ...]
# An id, or the path of one instance.
NodeRef = Union[str, Sequence[str]]
Color = Union[str, ArrayLike]
FilePath = Union[str, "os.PathLike[str]"]

# The server refuses a whole message that nests deeper than 128, and cannot say whose it was.
MOST_DEPTH = 100
NUMBER_TYPES = {"f32": "<f4", "f64": "<f8", "u32": "<u4", "u16": "<u2", "u8": "u1"}

# The fields that travel as bytes, each with the shape of one of its elements.
ARRAY_FIELDS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(["positions", "normals", "morph_positions", "morph_normals"], (3,)),
    **dict.fromkeys(["colors", "face_colors"], (3,)),
    **dict.fromkeys(["uvs", "uvs2"], (2,)),
    **dict.fromkeys(["matrices", "inverse_bind_matrices"], (4, 4)),
    **dict.fromkeys(["indices", "face_sizes", "joint_indices", "joint_weights"], ()),
    **dict.fromkeys(["opacities", "ranges"], ()),
}
# In these, bytes run to 255 and other numbers to 1.
LEVEL_FIELDS = {"colors", "face_colors", "opacities"}
MATRIX_FIELDS = {"matrix", "shape_matrix"}
ASSET_FIELDS = {"asset", "font", "environment"}


def plain(value: Any, field: str, depth: int = 0) -> Any:
    """A copy in JSON's own types. It refuses what JSON or the server could not carry."""
    if depth > MOST_DEPTH:
        raise invalid(field, "is nested too deeply, or contains itself")
    if isinstance(value, str):
        return _text(value, field)
    if isinstance(value, float):
        if not math.isfinite(value):
            raise invalid(field, f"must be finite, not {value}")
        return float(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, Mapping):
        return {
            _text(str(key), field): plain(each, field, depth + 1) for key, each in value.items()
        }
    if isinstance(value, (list, tuple, range, set, frozenset)):
        return [plain(each, field, depth + 1) for each in value]
    if hasattr(value, "__array__"):
        return plain(np.asarray(value).tolist(), field, depth + 1)
    raise invalid(field, f"cannot be a {type(value).__name__}")


def _text(text: str, field: str) -> str:
    if "\0" in text or not (text.isascii() or text.encode(errors="replace").decode() == text):
        raise invalid(field, "holds a null character, or text that is not Unicode")
    return text


def parameters(given: Mapping[str, Any]) -> Json:
    """Without those that are None. `from_` stands for `from`, and likewise for any keyword."""
    return {
        name.removesuffix("_"): plain(value, name)
        for name, value in given.items()
        if value is not None
    }


def numbers(value: Any, field: str) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except ValueError:
        raise invalid(field, "must have rows of one length") from None
    if array.dtype.kind not in "fiu":
        raise invalid(field, f"must hold numbers, not {array.dtype}")
    return array


def column_major(matrix: ArrayLike, field: str) -> list[float]:
    array = numbers(matrix, field)
    if array.shape != (4, 4):
        raise invalid(field, f"must be a 4 x 4 matrix, not of shape {array.shape}")
    if array[3, :3].any() and not array[:3, 3].any():
        raise invalid(field, "has its translation in the last row; transpose it")
    return list(plain(array.T.ravel(), field))


def floats(values: Any) -> Floats:
    return np.array(values, dtype=np.float64)


def matrix_from(values: Sequence[float]) -> Floats:
    return floats(values).reshape(4, 4).T


def _quaternion(matrix: NDArray[Any]) -> list[float]:
    if not (np.allclose(matrix @ matrix.T, np.eye(3), atol=1e-3) and np.linalg.det(matrix) > 0):
        raise invalid("rotation", "is a matrix that does more than turn; give it as matrix")
    # Each row of this is a multiple of the quaternion, and the largest is the most exact.
    trace, skew = np.trace(matrix), (matrix - matrix.T)[[2, 0, 1], [1, 2, 0]]
    products = np.block(
        [[matrix + matrix.T + (1 - trace) * np.eye(3), skew[:, None]], [skew, 1 + trace]]
    )
    row = products[products.diagonal().argmax()]
    return list((row / np.linalg.norm(row)).tolist())


def _is_grid(value: Any) -> bool:
    """Whether it has rows of numbers, rather than numbers or transform steps."""
    if hasattr(value, "__array__"):
        return np.ndim(value) > 1
    return isinstance(value, (list, tuple)) and bool(value) and np.ndim(value[0]) > 0


def _in_protocol_order(field: str, array: NDArray[Any]) -> NDArray[Any]:
    element = ARRAY_FIELDS.get(field, ())
    if array.ndim <= 1 or not element or not array.size:
        return array
    if array.shape[-len(element) :] == element:
        return array.swapaxes(-1, -2) if len(element) == 2 else array
    if array.shape[1:] == (math.prod(element),):
        return array
    wanted = ", ".join(map(str, element))
    raise invalid(field, f"must have the shape (N, {wanted}), not {array.shape}")


def _number_type(field: str, array: NDArray[Any], from_list: bool) -> str:
    if array.dtype.kind == "f":
        return "f64" if array.itemsize > 4 else "f32"
    if array.dtype == np.uint8:
        return "u8"
    if field in LEVEL_FIELDS:
        if not from_list or array.max(initial=0) > 1:
            raise invalid(field, "must be floats from 0 to 1, or a uint8 array from 0 to 255")
        return "f32"
    return "u32" if array.min(initial=0) >= 0 and array.max(initial=0) < 2**32 else "f64"


def array_from(field: str, stored: Any, asset: memoryview | None) -> NDArray[Any]:
    """An array field's numbers, from its list, or from its slice and the asset that that names."""
    if asset is None:
        array: NDArray[Any] = floats(stored)
    else:
        dtype = NUMBER_TYPES[stored["type"]]
        array = np.frombuffer(asset, dtype, stored.get("count", -1), stored.get("offset", 0)).copy()
    if field in ("indices", "face_sizes", "joint_indices"):
        array = array.astype(np.uint32)
    return _in_protocol_order(field, array.reshape(-1, *ARRAY_FIELDS.get(field, ())))


def file_bytes(source: Any, field: str) -> bytes:
    """What an asset holds: bytes as they are, a path's file, or a picture as a PNG."""
    if isinstance(source, (bytes, bytearray, memoryview)):
        return bytes(source)
    if isinstance(source, (str, os.PathLike)):
        return Path(source).expanduser().read_bytes()
    if not isinstance(source, Image.Image):
        pixels = numbers(source, field)
        if pixels.dtype != np.uint8 or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)):
            raise invalid(field, "must be uint8, of shape (H, W), (H, W, 3) or (H, W, 4)")
        source = Image.fromarray(pixels)
    file = io.BytesIO()
    source.convert("RGBA").save(file, "PNG", compress_level=1)
    return file.getvalue()


class Cargo:
    """The bytes that a request's fields name: its attachment, and assets to upload before it."""

    def __init__(self) -> None:
        self.assets: dict[str, bytes] = {}
        self._arrays: list[bytes] = []
        self._size = 0

    @property
    def attachment(self) -> bytes | None:
        return b"".join(self._arrays) if self._arrays else None

    def fields(self, given: Mapping[str, Any]) -> Json:
        named = {name.removesuffix("_"): value for name, value in given.items()}
        return {_text(name, "fields"): self.field(name, value) for name, value in named.items()}

    def field(self, name: str, value: Any) -> Any:
        if name in ASSET_FIELDS or name.endswith("texture"):
            return self._asset(name, value)
        if name in ARRAY_FIELDS and not (value is None or isinstance(value, Mapping)):
            return self._slice(name, value)
        if name in MATRIX_FIELDS and _is_grid(value):
            return column_major(value, name)
        if name == "rotation" and _is_grid(value) and np.shape(value) == (3, 3):
            return _quaternion(numbers(value, name))
        return plain(value, name)

    def _slice(self, field: str, value: Any) -> Json:
        array = _in_protocol_order(field, numbers(value, field))
        type = _number_type(field, array, from_list=isinstance(value, (list, tuple)))
        data = array.astype(NUMBER_TYPES[type], copy=False).tobytes()
        offset, padding = self._size, bytes(-len(data) % 8)
        self._arrays += [data, padding]
        self._size += len(data) + len(padding)
        return {"attachment": True, "type": type, "offset": offset, "count": array.size}

    def _asset(self, field: str, value: Any) -> Any:
        if isinstance(value, Mapping) and "asset" in value:
            return plain({**value, "asset": self._asset(field, value["asset"])}, field)
        if value is None or isinstance(value, (str, bool, Mapping)):
            return plain(value, field)
        data = file_bytes(value, field)
        asset = f"sha256:{hashlib.sha256(data).hexdigest()}"
        self.assets[asset] = data
        return asset
