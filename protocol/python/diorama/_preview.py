"""A render's outputs in colours for the eye."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

# The farthest surface is this bright, so that it stands out from nothing.
FARTHEST_LEVEL = 0.2
# Steps of this round the colour wheel keep neighbouring numbers far apart.
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def colorize(output: str, array: NDArray[Any]) -> NDArray[np.uint8]:
    """(H, W, 4), and black where there is nothing."""
    if output == "color":
        return array
    if output == "depth":
        shown = np.isfinite(array)
        levels = _nearness(array, shown)[..., None].repeat(3, axis=2)
    elif output == "normal":
        shown, levels = array.any(axis=2), (array + 1) / 2
    else:
        hue = array[..., None] * GOLDEN_ANGLE + np.arange(3) * 2 * np.pi / 3
        shown, levels = array > 0, 0.6 + 0.4 * np.cos(hue)
    rgba = np.dstack([np.where(shown[..., None], levels, 0), np.ones(shown.shape)])
    return np.array(np.rint(255 * rgba), dtype=np.uint8)


def _nearness(depth: NDArray[Any], shown: NDArray[Any]) -> NDArray[Any]:
    if not shown.any():
        return np.zeros(depth.shape)
    # A floor that runs to the horizon would otherwise take the whole range.
    near, far = np.percentile(depth[shown], [0, 98])
    return np.asarray(np.interp(depth, [near, max(far, near + 1e-9)], [1, FARTHEST_LEVEL]))
