"""Keeps several renders under way, and gives their results in order."""

from __future__ import annotations

import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar, Union

Result = TypeVar("Result")
# True for a line on standard error, or a function of how many are done, and of how many.
Progress = Union[bool, Callable[[int, Union[int, None]], object]]

BAR_COLUMNS = 24
# A terminal's line is rewritten; a log gets a new one.
TERMINAL_SECONDS, LOG_SECONDS = 0.1, 10.0


@dataclass(frozen=True)
class Pending(Generic[Result]):
    """Work that has been started, on whichever server."""

    wait: Callable[[], Result]
    abandon: Callable[[], None]
    size: int


def in_order(
    started: Iterator[Pending[Result]], most_count: int, most_bytes: int
) -> Generator[Result, None, None]:
    """Each step of `started` starts one more. Its error comes after the results before it."""
    window: deque[Pending[Result]] = deque()
    failure = None
    try:
        while True:
            try:
                window.append(next(started))
            except StopIteration:
                break
            except Exception as error:
                failure = error
                break
            while len(window) >= most_count or sum(each.size for each in window) > most_bytes:
                yield window.popleft().wait()
        while window:
            yield window.popleft().wait()
    finally:
        for pending in window:
            pending.abandon()
    if failure:
        raise failure


def with_progress(
    results: Iterable[Result], progress: Progress, total: int | None
) -> Generator[Result, None, None]:
    line = _ProgressLine() if progress is True else None
    report = progress if callable(progress) else line
    try:
        for done, result in enumerate(results, 1):
            if report:
                report(done, total)
            yield result
    finally:
        if line:
            line.end()


class _ProgressLine:
    def __init__(self) -> None:
        # A notebook is no terminal, but honours a carriage return.
        self._rewrites = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._started = self._shown = time.monotonic()
        self._text = ""

    def __call__(self, done: int, total: int | None) -> None:
        now = time.monotonic()
        rate = done / max(now - self._started, 1e-9)
        self._text = f"{done:,} pictures, {rate:.1f} a second"
        if total and done <= total:
            bar = ("#" * (BAR_COLUMNS * done // total)).ljust(BAR_COLUMNS, "-")
            minutes, seconds = divmod(round((total - done) / rate), 60)
            self._text = (
                f"[{bar}] {done:,} of {total:,}, {rate:.1f} a second, {minutes}:{seconds:02} left"
            )
        if now - self._shown >= (TERMINAL_SECONDS if self._rewrites else LOG_SECONDS):
            self._shown = now
            self._show("" if self._rewrites else "\n")

    def end(self) -> None:
        if self._text:
            self._show("\n")

    def _show(self, end: str) -> None:
        sys.stderr.write((f"\r{self._text:79}" if self._rewrites else self._text) + end)
        sys.stderr.flush()
