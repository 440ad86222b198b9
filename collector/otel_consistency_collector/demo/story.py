"""The demo's scenes. Every figure in them is read from the real processor's store."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn
from rich.text import Text

from .. import guidelines
from ..estimate import Figure, summary
from ..estimate.change import USABLE
from ..guidelines.statistics.trial import arms
from ..model import RunRecord, Unavailable
from ..reports.terminal import printable
from ..service.components import Components
from ..store import Transaction
from ..store.queries import records, status
from ..store.tables import changes, probes
from ..store.tables.probes import WatchState
from . import tables
from .model import SimulatedModel
from .shift import Shift, Wiring
from .shop import TICKETS
from .traffic import SERVICE, Traffic

_TICKETS, _ROUNDS = 18, 3
_GUIDED_ROUNDS = 5
_MOST_PASSES = 100
_PATIENCE_SECONDS = 120  # Without any progress.


class Story:
    def __init__(self, components: Components, traffic: Traffic, wiring: Wiring, console: Console) -> None:
        self._components = components
        self._traffic = traffic
        self._wiring = wiring
        self._console = console

    async def find_the_flips(
        self, tickets: int = _TICKETS, rounds: int = _ROUNDS, *, web_search: bool = False
    ) -> None:
        k = self._components.settings.k
        self._scene(
            f"An agent handles {tickets} tickets, {rounds} times each. Each step is replayed {k} times."
        )
        await self._play(
            Shift([ticket.order for ticket in TICKETS[:tickets]] * rounds, web_search=web_search)
        )
        await self._components.store.reading(tables.print_sites, self._console)
        if not await self._components.store.reading(status.count_scores):
            raise Unavailable("No step could be scored. The reasons are above.")
        found = summary(await self._runs(), [rounds])
        if found.mean_at_k and (measured := found.at(rounds).headline):
            self._say(
                f"{found.mean_at_k.value:.0%} of runs succeed. "
                f"{measured.pass_hat_k.value:.0%} of tickets succeed every time (Pass^{rounds})."
            )
        self._scene("The least stable step at the site with most flags")
        await self._components.store.reading(tables.print_split, self._console)

    async def try_a_guideline(self) -> None:
        self._scene(
            "A guideline is written from the flagged steps, and verified by replay. The gain is simulated."
        )
        components = self._components
        with self._bar("Verifying", None):
            [written] = await components.generator.generate(await components.generator.plan(most=1))
            if not (guideline := written.guideline):
                raise Unavailable(f"No guideline was written ({written.result}). {written.advice}")
            report = await components.verifier.verify(await components.verifier.plan(guideline.id))
        self._say(f'"{guideline.wording.content}"')
        self._say(f"Verdict: {report.verdict}. {report.reasons[0]}")
        if report.verdict is not guidelines.Verdict.PASSED:
            return
        await components.store.writing(guidelines.approve, guideline.id)
        self._say(
            "The demo approves it, as you would. Release 1.1 injects it, with half of the runs held back."
        )
        damaged = [ticket.order for ticket in TICKETS[:_TICKETS] if ticket.problem == "damaged"]
        await self._play(Shift(damaged * _GUIDED_ROUNDS, version="1.1", guided=True))
        runs = [run for run in await self._runs() if run.relation in ("same", "similar")]
        both, shown = arms("related", runs), tables.table("Related tickets", "Runs", "Flip rate", "Success")
        for name, arm in (("held back", both.held_back), ("guided", both.guided)):
            shown.add_row(name, str(arm.runs), _shown(arm.flip_rate), _shown(arm.mean_at_k))
        self._console.print(shown)

    async def change_the_provider(self, model: SimulatedModel) -> None:
        self._scene(
            "The simulated provider changes, with no word of it. Canaries notice, and stored steps confirm."
        )
        store = self._components.store
        await self._components.watch.refresh_probes()
        with self._bar("A day of hourly passes, at once", USABLE) as update:
            await self._probe_until(lambda state: not state.learning, update)
        model.changed, before = True, await store.reading(_watch)
        after = await self._probe_until(lambda state: bool(state.open_change), lambda **_: None)
        change = await store.reading(changes.require, after.open_change or 0)
        passes = max(after.watch.passes - before.watch.passes, 1)  # A pass counts when it ends.
        self._say(f"Detected at pass {passes} after the change. agent_consistency_provider_changed is now 1.")
        self._say(f"{change.moved} of {change.probes} decisions that were replayed again moved.")
        await store.reading(tables.print_moved, change, self._console)

    async def _probe_until(
        self, done: Callable[[WatchState], bool], update: Callable[..., None]
    ) -> WatchState:
        """The watch's own passes, with no wait between them, so that the cost is the same on any machine."""
        for _ in range(_MOST_PASSES):
            state = await self._components.store.reading(_watch)
            if done(state):
                return state
            update(completed=state.watch.passes)
            await self._components.watch.prober(state.watch.id).run_pass()
        raise Unavailable(f"The probes gave no result in {_MOST_PASSES} passes. The warnings above say why.")

    async def _play(self, shift: Shift) -> None:
        with self._bar("Runs", len(shift.orders)) as update:
            await self._traffic.send(self._wiring, shift, partial(update, advance=1))
        await self._wait("Steps replayed", status.steps_finished)

    async def _wait(self, what: str, progress: Callable[[Transaction], tuple[int, ...]]) -> None:
        """Until `progress`, which gives a count and its goal, has reached it."""
        clock, best = asyncio.get_running_loop().time, -1
        with self._bar(what, None) as update:
            while True:
                done, total = await self._components.store.reading(progress)
                update(completed=done, total=total)
                if done >= total:
                    return
                if done > best:
                    best, deadline = done, clock() + _PATIENCE_SECONDS
                if clock() > deadline:
                    raise Unavailable(f"{what}: stuck at {done} of {total}. The warnings above say why.")
                await asyncio.sleep(0.1)

    @contextmanager
    def _bar(self, what: str, total: int | None) -> Iterator[Callable[..., None]]:
        columns = TextColumn("  {task.description}"), BarColumn(), MofNCompleteColumn()
        shown = self._console.is_terminal
        with Progress(*columns, console=self._console, transient=True, disable=not shown) as progress:
            yield partial(progress.update, progress.add_task(what, total=total))

    async def _runs(self) -> list[RunRecord]:
        return await self._components.store.reading(records.of_agent, SERVICE, "support", 0)

    def _scene(self, title: str) -> None:
        self._console.print(Text(f"\n{title}", "bold"))

    def _say(self, text: str) -> None:
        self._console.print(Text(f"  {printable(text)}"))


def _watch(tx: Transaction) -> WatchState:
    return probes.states(tx)[0]


def _shown(figure: Figure | None) -> str:
    return f"{figure.value:.2f}" if figure else "-"
