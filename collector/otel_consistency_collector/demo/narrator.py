"""Tells the demo's scenes, and waits for what they set going."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
from rich.text import Text

from ..estimate import summary
from ..model import RunRecord, Unavailable
from ..reports.terminal import printable
from ..service.components import Components
from ..store.queries import records, status
from . import tables
from .shift import Shift, Wiring
from .traffic import SERVICE, Traffic

AGENT = "support"

_PATIENCE_SECONDS = 120  # Without any progress.


@dataclass(frozen=True)
class Narrator:
    components: Components
    traffic: Traffic
    wiring: Wiring
    console: Console

    def scene(self, title: str) -> None:
        self.console.print(Text(f"\n{title}", "bold"))

    def say(self, text: str, style: str = "") -> None:
        self.console.print(Text(f"  {printable(text)}", style))

    def say_success(self, runs: list[RunRecord], k: int) -> None:
        found = summary(runs, [k])
        if found.mean_at_k and (measured := found.at(k).headline):
            self.say(
                f"{found.mean_at_k.value:.0%} of runs succeed. "
                f"{measured.pass_hat_k.value:.0%} of tickets succeed {k} times out of {k} (Pass^{k})."
            )

    async def play(self, shift: Shift) -> list[RunRecord]:
        """Return the shift's runs, once each step is scored or skipped."""
        store, clock = self.components.store, asyncio.get_running_loop().time
        began, best = await store.reading(lambda tx: tx.now), -1
        with self.bar("Runs", len(shift.orders)) as update:
            await self.traffic.send(self.wiring, shift, partial(update, advance=1))
        with self.bar("Steps replayed", None) as update:
            while True:
                done, total = await store.reading(status.steps_finished)
                update(completed=done, total=total)
                if done >= total:
                    break
                if done > best:
                    best, deadline = done, clock() + _PATIENCE_SECONDS
                if clock() > deadline:
                    raise Unavailable(
                        f"Replay is stuck at {done} of {total} steps. The warnings above say why."
                    )
                await asyncio.sleep(0.1)
        if not await store.reading(status.count_scores):
            await store.reading(tables.print_sites, self.console)
            raise Unavailable("No step could be scored. The reasons are above.")
        return [
            run for run in await store.reading(records.of_agent, SERVICE, AGENT, 0) if run.started >= began
        ]

    @contextmanager
    def bar(self, what: str, total: int | None) -> Iterator[Callable[..., None]]:
        columns = TextColumn("  {task.description}"), BarColumn(), MofNCompleteColumn()
        shown = self.console.is_terminal
        with Progress(*columns, console=self.console, transient=True, disable=not shown) as progress:
            yield partial(progress.update, progress.add_task(what, total=total))
