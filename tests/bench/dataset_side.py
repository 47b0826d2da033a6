"""What the two sides of the data set benchmark share. dataset.js drives them.

A side gets the stage as its argument, and prints its `renderer`. Then each line of input has
`cameras` and `samples`, and is answered with the `ms` that those pictures took. With `keep`, the
last picture's arrays are written to files whose names start with that.
"""

import json
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Json = dict[str, Any]


class Arrays(NamedTuple):
    """Rows run top down. Where nothing is drawn, depth is infinite and the id is 0."""

    color: NDArray[np.uint8]
    depth: NDArray[np.float32]
    id: NDArray[np.uint32]


def read_stage() -> Json:
    return dict(json.loads(sys.argv[1]))


def serve(greeting: Json, draw: Callable[[Json], Iterator[Arrays]]) -> None:
    print(json.dumps(greeting), flush=True)
    for line in sys.stdin:
        turn = json.loads(line)
        start = time.perf_counter()
        (last,) = deque(draw(turn), maxlen=1)
        ms = 1000 * (time.perf_counter() - start)
        if "keep" in turn:
            for name, array in last._asdict().items():
                array.tofile(f"{turn['keep']}.{name}")
        print(json.dumps({"ms": ms}), flush=True)
