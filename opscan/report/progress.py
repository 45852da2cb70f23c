"""A line of progress, for work that turns out to take long. It costs nothing until then."""

import time
from typing import TextIO

_QUIET_SECONDS = 0.7
_REDRAW_SECONDS = 0.1
_BAR_WIDTH = 30
_ERASE_LINE = "\r\x1b[K"


class TerminalProgress:
    """Drawn by hand: rich's progress runs a thread, and the work that it would watch forks."""

    def __init__(self, stream: TextIO, quiet_seconds: float = _QUIET_SECONDS) -> None:
        self._stream = stream
        self._next_draw = time.monotonic() + quiet_seconds
        self._is_shown = False

    def __call__(self, label: str, done: int, total: int) -> None:
        if done >= total:
            self._erase()
        elif (now := time.monotonic()) >= self._next_draw:
            self._next_draw, self._is_shown = now + _REDRAW_SECONDS, True
            bar = "━" * (_BAR_WIDTH * done // total)
            self._stream.write(f"{_ERASE_LINE}{label} {bar:{_BAR_WIDTH}} {done}/{total}")
            self._stream.flush()

    def _erase(self) -> None:
        if self._is_shown:
            self._is_shown = False
            self._stream.write(_ERASE_LINE)
            self._stream.flush()

    def __enter__(self) -> "TerminalProgress":
        return self

    def __exit__(self, *_: object) -> None:
        self._erase()
