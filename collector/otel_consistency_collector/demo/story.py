"""The demo's other scenes. Every figure in them is read from the real processor's store."""

from collections.abc import Callable

from .. import guidelines
from ..estimate import Figure
from ..estimate.change import USABLE
from ..guidelines.statistics.trial import arms
from ..model import Unavailable
from ..store import Transaction
from ..store.tables import changes, probes
from ..store.tables.probes import WatchState
from . import tables
from .model import SimulatedModel
from .narrator import Narrator
from .shift import Shift
from .shop import STORY_TICKETS, TICKETS

GUIDED = "1.2"

_GUIDED_ROUNDS = 2
_MOST_PASSES = 100


async def find_the_flips(narrator: Narrator, tickets: int, rounds: int) -> None:
    """All that is played with a real model, whose flips nobody can stage."""
    store, k = narrator.components.store, narrator.components.settings.k
    narrator.scene(
        f"An agent handles {tickets} tickets, {rounds} times each. Each step is replayed {k} times."
    )
    runs = await narrator.play(Shift([ticket.order for ticket in TICKETS[:tickets]] * rounds))
    await store.reading(tables.print_sites, narrator.console)
    narrator.say_success(runs, rounds)
    narrator.scene("The least stable step at the site with most flags")
    await store.reading(tables.print_split, narrator.console)


async def try_a_guideline(narrator: Narrator) -> None:
    narrator.scene(
        "Or leave the prompt alone: a guideline is written, and verified by replay. The gain is simulated."
    )
    components = narrator.components
    with narrator.bar("Verifying", None):
        [written] = await components.generator.generate(await components.generator.plan(most=1))
        if not (guideline := written.guideline):
            raise Unavailable(f"No guideline was written ({written.result}). {written.advice}")
        report = await components.verifier.verify(await components.verifier.plan(guideline.id))
    narrator.say(f'"{guideline.wording.content}"')
    narrator.say(f"Verdict: {report.verdict}. {report.reasons[0]}")
    if report.verdict is not guidelines.Verdict.PASSED:
        return
    await components.store.writing(guidelines.approve, guideline.id)
    narrator.say(
        f"The demo approves it, as you would. Release {GUIDED} injects it, with half of the runs held back."
    )
    damaged = [ticket.order for ticket in STORY_TICKETS if ticket.problem == "damaged"]
    played = await narrator.play(Shift(damaged * _GUIDED_ROUNDS, version=GUIDED, guided=True))
    runs = [run for run in played if run.relation in ("same", "similar")]
    both, shown = arms("related", runs), tables.table("Related tickets", "Runs", "Flip rate", "Success")
    for name, arm in (("held back", both.held_back), ("guided", both.guided)):
        shown.add_row(name, str(arm.runs), _shown(arm.flip_rate), _shown(arm.mean_at_k))
    narrator.console.print(shown)


async def change_the_provider(narrator: Narrator, model: SimulatedModel) -> None:
    narrator.scene(
        "The simulated provider changes, with no word of it. Canaries notice, and stored steps confirm."
    )
    store = narrator.components.store
    await narrator.components.watch.refresh_probes()
    with narrator.bar("A day of hourly passes, at once", USABLE) as update:
        await _probe_until(narrator, lambda state: not state.learning, update)
    model.changed, before = True, await store.reading(_watch)
    after = await _probe_until(narrator, lambda state: bool(state.open_change), lambda **_: None)
    change = await store.reading(changes.require, after.open_change or 0)
    passes = max(after.watch.passes - before.watch.passes, 1)  # A pass counts when it ends.
    narrator.say(f"Detected at pass {passes} after the change. agent_consistency_provider_changed is now 1.")
    narrator.say(f"{change.moved} of {change.probes} decisions that were replayed again moved.")
    await store.reading(tables.print_moved, change, narrator.console)


async def _probe_until(
    narrator: Narrator, done: Callable[[WatchState], bool], update: Callable[..., None]
) -> WatchState:
    """The watch's own passes, with no wait between them, so that the cost is the same on any machine."""
    for _ in range(_MOST_PASSES):
        state = await narrator.components.store.reading(_watch)
        if done(state):
            return state
        update(completed=state.watch.passes)
        await narrator.components.watch.prober(state.watch.id).run_pass()
    raise Unavailable(f"The probes gave no result in {_MOST_PASSES} passes. The warnings above say why.")


def _watch(tx: Transaction) -> WatchState:
    return probes.states(tx)[0]


def _shown(figure: Figure | None) -> str:
    return f"{figure.value:.2f}" if figure else "-"
