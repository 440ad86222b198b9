"""What a long command says while it works."""

import time
from typing import TextIO

from ..reports.terminal import printable


class Progress:
    """One line that is redrawn on a terminal, and a line every ten seconds in a log."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream
        self._redraws = bool(stream and stream.isatty())
        self._last = time.monotonic()
        self._drawn = 0

    def notice(self, text: str) -> None:
        self._write(printable(text, 1000), stays=True)

    def advance(self, done: int, total: int, tokens: int) -> None:
        now = time.monotonic()
        if done == total or now - self._last >= (0.1 if self._redraws else 10):
            self._last = now
            line = f"Replayed {done:,} of {total:,} ({done * 100 // total}%), {tokens:,} tokens spent"
            self._write(line, stays=done == total or not self._redraws)

    def _write(self, line: str, *, stays: bool) -> None:
        if self._stream:
            back = "\r" if self._drawn else ""
            print(back + line.ljust(self._drawn), end="\n" if stays else "", file=self._stream, flush=True)
            self._drawn = 0 if stays else len(line)
