"""The demo's main story: from a bad release to a proven fix. Every figure is the real processor's."""

from .. import patterns
from ..model import Mode, Unavailable
from ..offline.progress import Progress
from ..offline.readers.suite import read_suite
from ..offline.suite_run import run_cases
from ..patterns import Pattern, Scope, causes, diffs, feedback
from ..store import Transaction
from ..store.queries import status
from ..suites import Fix, Gate, SuiteResult
from ..suites.export import exported
from ..suites.selection import Choice, selected
from . import tables
from .alert import ALERT, Flags, fires
from .narrator import AGENT, Narrator
from .shift import Shift
from .shop import INSTRUCTIONS, POLICY, STORY_TICKETS
from .traffic import SERVICE

GOOD, BAD = "1.0", "1.1"

_GOOD_ROUNDS, _BAD_ROUNDS = 3, 2  # The alert needs a baseline of 100 steps.
_EDIT = "For a damaged item that is in stock, always send a replacement."


async def release_badly(narrator: Narrator) -> None:
    orders, k = [ticket.order for ticket in STORY_TICKETS], narrator.components.settings.k
    narrator.scene(
        f"An agent handles {len(orders)} tickets, {_GOOD_ROUNDS} times each, as release {GOOD}. "
        f"Each step is replayed {k} times."
    )
    good = Shift(orders * _GOOD_ROUNDS, version=GOOD, instructions=f"{INSTRUCTIONS} {POLICY}")
    runs = await narrator.play(good)
    await narrator.components.store.reading(tables.print_sites, narrator.console)
    narrator.say_success(runs, _BAD_ROUNDS)
    narrator.scene(f"Release {BAD} goes out, and handles them {_BAD_ROUNDS} times each. No call fails.")
    narrator.say_success(
        await narrator.play(Shift(orders * _BAD_ROUNDS, version=BAD, web_search=True)), _BAD_ROUNDS
    )


async def find_the_cause(narrator: Narrator) -> Pattern:
    store = narrator.components.store
    narrator.scene("The alert")
    site, before, now = await store.reading(_alerting)
    narrator.say(
        f"{ALERT}: at {site}, {now.share:.0%} of steps are flagged, up from {before.share:.0%}.", "red"
    )
    narrator.say(
        f"No Prometheus runs here: the demo applies the rule's test, with {GOOD} as the week before.", "dim"
    )

    scope = Scope(service=SERVICE, agent=AGENT, site=site)
    pattern, *_ = await store.reading(patterns.listed, scope)
    narrator.scene("The pattern, where the alert's link leads")
    narrator.say(f"{pattern.title}: {pattern.steps} steps")
    await store.reading(tables.print_split, narrator.console)

    narrator.scene("The version")
    cause = await store.reading(causes.cause, scope, pattern.id)
    tables.print_versions(cause, narrator.console)
    if cause.suspects:
        narrator.say(
            f"Beyond chance, it comes with {cause.suspects[0].by.noun} {cause.suspects[0].row.value}."
        )
    for diff in (await store.reading(diffs.diffs, cause))[:1]:
        for edit in diff.edits:
            narrator.say(f"The {edit.part} changed from {diff.before} to {diff.after}:")
            for sign, text, style in (("-", edit.before, "red"), ("+", edit.after, "green")):
                if text:
                    narrator.say(f"  {sign} {text}", style)
    return pattern


async def prove_a_fix(narrator: Narrator, pattern: Pattern) -> None:
    settings, store = narrator.components.settings, narrator.components.store
    narrator.scene(
        "The demo marks `replace` as the right answer, as you would, and saves the pattern as a suite."
    )
    right = next(number for number, option in enumerate(pattern.options, 1) if "replace" in option)
    await store.writing(feedback.mark_pattern, pattern.id, right)
    export = exported(await store.reading(selected, Choice(patterns=[pattern.id])), (), mask_details=True)
    (file := settings.data_dir / "remedy.jsonl").write_bytes(export.content)
    narrator.say(f"$ otel-consistency suite export {file.name} --pattern {pattern.id}", "cyan")
    narrator.say(f"Saved {export.summary}.")

    async def run(fix: Fix, flags: str = "") -> SuiteResult:
        narrator.say(f"$ otel-consistency suite run {file.name} --replay-url URL{flags}", "cyan")
        suite, silent = read_suite([file]), Progress(None)
        return await run_cases(suite, fix, Gate(), Mode.FAITHFUL, settings, silent, token_limit=None)

    _say_verdict(narrator, await run(Fix()))
    narrator.scene("A prompt edit is tried on the suite before it ships. Its effect is simulated.")
    narrator.say(f"  + {_EDIT}", "green")
    result = await run(Fix(system_prompt=f"{export.system_prompt} {_EDIT}"), " --system-prompt prompt.txt")
    for line in result.figure_lines():
        narrator.say(line)
    _say_verdict(narrator, result)


def _say_verdict(narrator: Narrator, result: SuiteResult) -> None:
    narrator.say(result.verdict, "green" if result else "red")


def _alerting(tx: Transaction) -> tuple[str, Flags, Flags]:
    """The first site at which the alert would fire, with its flags before the bad release and since."""
    for site, *_ in status.site_figures(tx):
        versions = tables.versions(causes.cause(tx, Scope(service=SERVICE, agent=AGENT, site=site)))
        flags = {row.value: Flags(row.flagged, row.steps) for row in versions}
        if flags.keys() == {GOOD, BAD} and fires(flags[GOOD], flags[BAD]):
            return site, flags[GOOD], flags[BAD]
    raise Unavailable("The alert would not fire. The warnings above may say why.")
