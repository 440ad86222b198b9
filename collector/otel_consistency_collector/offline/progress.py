"""What a long command says while it works."""

import time
from typing import TYPE_CHECKING, Self, TextIO

from rich import progress
from rich.console import Console

from ..reports.terminal import printable

if TYPE_CHECKING:
    from ..experiment import Advance

_SECONDS_BETWEEN_LINES = 10


class Progress:
    """A bar on a terminal, and a line every ten seconds in a log. Use it in a `with` statement."""

    def __init__(self, stream: TextIO | None) -> None:
        self._console = Console(file=stream, quiet=stream is None, force_jupyter=False)
        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            *(progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            disable=not self._console.is_interactive,
        )
        self._task = self._bar.add_task("", visible=False)
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.live.stop()

    def notice(self, text: str) -> None:
        self._console.out(printable(text, 1000), highlight=False)

    def update(self, doing: str, done: int, total: int) -> None:
        self._bar.update(self._task, description=printable(doing), completed=done, total=total, visible=True)
        if self._bar.disable and time.monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self.notice(f"{doing} ({done * 100 // max(total, 1)}%)")

    def follow(self, advance: "Advance") -> None:
        """Reports an experiment."""
        line = f"Replayed {advance.done:,} of {advance.total:,}, {advance.tokens:,} tokens spent"
        self.update(line, advance.done, advance.total)

    def advance(self, done: int, total: int, tokens: int) -> None:
        """Reports replays. The last report stays on the screen."""
        line = f"Replayed {done:,} of {total:,}, {tokens:,} tokens spent"
        if done < total:
            self.update(line, done, total)
        else:
            self.notice(line)
