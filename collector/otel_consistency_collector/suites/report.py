"""A suite's result, and how it reads as text, as JSON and in JUnit."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from ..budget import Cost
from ..files import Problem
from ..model import Json, Mode
from ..reports import junit
from ..reports.terminal import aligned, counted, printable, said
from .case import message_of
from .results import Arm, CaseResult, Figure, Gate, Status, figures

_MOST_SHOWN = 20  # Cases, in the text. The other forms have all.
_UNSURE = "Some of these answers could not be told apart for sure, so their grouping is an estimate."


@dataclass(frozen=True, kw_only=True, repr=False)
class SuiteResult:
    """What `run_suite` returns. It is true only if the suite passed, and prints its report."""

    cases: tuple[CaseResult, ...]
    gate: Gate
    changes: tuple[str, ...]  # What the fix changes. Empty without one.
    mode: Mode
    problems: tuple[Problem, ...]
    notices: tuple[str, ...]  # Known before it ran.
    judging: tuple[str, ...]  # How that went.
    expected: Cost
    spent: Cost

    @property
    def passed(self) -> bool:
        """With a fix, whether the suite passes with it."""
        return not (self.is_gate_failed or self.problems or self.having(Status.ERROR))

    @property
    def is_gate_failed(self) -> bool:
        return len(self.having(Status.FAILED)) > self.gate.max_failures

    @property
    def figures(self) -> dict[str, Figure]:
        return figures(self.cases)

    def having(self, status: Status) -> list[CaseResult]:
        return [each for each in self.cases if self.gate.status(each.judged) is status]

    def effect(self, case: CaseResult) -> str:
        """What the fix did to a case: `fixed`, `broken`, `changed` its steady decision, or nothing."""
        if Arm.AFTER not in case.arms:
            return ""
        match [self.gate.status(case.arms[arm]) for arm in Arm]:
            case [Status.FAILED, Status.PASSED]:
                return "fixed"
            case [Status.PASSED, Status.FAILED]:
                return "broken"
            case [Status.PASSED, Status.PASSED] if case.was_steady and case.judged.favourite != case.usual:
                return "changed"
        return ""

    @property
    def verdict(self) -> str:
        """In one line, with no text from any case."""
        passed, failed, lost = (len(self.having(status)) for status in Status)
        parts = [
            f"{passed:,} of {counted(len(self.cases), 'case')} passed{' with the fix' * bool(self.changes)}"
        ]
        parts += [f"{failed:,} failed"] * bool(failed) + [f"{lost:,} could not be replayed"] * bool(lost)
        parts += [f"{counted(len(self.problems), 'record')} could not be read"] * bool(self.problems)
        allowed = f" Up to {self.gate.max_failures:,} may fail." * bool(self.gate.max_failures)
        return f"{'PASSED' if self.passed else 'FAILED'}: {', '.join(parts)}.{allowed}"

    @property
    def effects(self) -> str:
        """Counts of cases, which chance alone also moves. The figures say what is beyond it."""
        found, before = Counter(map(self.effect, self.cases)), [each.arms[Arm.BEFORE] for each in self.cases]
        statuses = Counter(map(self.gate.status, before))
        lost = statuses[Status.ERROR]
        return (
            f"Before the fix, {statuses[Status.PASSED]:,} passed"
            + f" and {lost:,} could not be replayed" * bool(lost)
            + f". Fixed: {found['fixed']:,}. Broken: {found['broken']:,}."
            + f" Steady, but on another decision: {found['changed']:,}." * bool(found["changed"])
        )

    @property
    def doubts(self) -> list[str]:
        """What a pass leaves open, and why no judge settled it."""
        unsure = [printable(each.id, 60) for each in self.having(Status.PASSED) if each.judged.is_unsure]
        note = (
            f"{counted(len(unsure), 'case')} passed on an estimate, as neither the rules nor a judge could "
            f"tell for sure: {_listed(unsure)}."
        )
        return [note] * bool(unsure) + [*self.judging]

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<SuiteResult {self.verdict}>"

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def to_json(self) -> Json:
        return {
            "passed": self.passed,
            "verdict": self.verdict,
            "mode": self.mode.value,
            "fix": [*self.changes],
            "effects": self.effects if self.changes else None,
            "gate": asdict(self.gate),
            "figures": {
                key: asdict(each) | {"change": each.change and asdict(each.change), "reading": each.reading}
                for key, each in self.figures.items()
            },
            "cases": [*map(self._case_json, self.cases)],
            "problems": [*map(asdict, self.problems)],
            "notices": [*self.notices, *self.doubts],
            "expected": self.expected.to_json(),
            "spent": self.spent.to_json(),
        }

    def junit_cases(self) -> list[junit.Case]:
        return [
            junit.Case(
                each.id,
                "\n".join(self._case_lines(each)),
                failure="; ".join(self.gate.faults(each.judged)),
                error=each.judged.error,
            )
            for each in self.cases
        ]

    def _case_json(self, each: CaseResult) -> Json:
        arms = {
            arm.value: {
                "status": self.gate.status(replays).value,
                "reason": replays.error or "; ".join(self.gate.faults(replays)) or None,
                "candidates": len(replays.classes),
                "stability": replays.stability,
                "right": replays.right,
                "unsure": replays.is_unsure,
            }
            for arm, replays in each.arms.items()
        }
        answers = [
            {
                "answer": message_of(each.examples[number]),
                "expected": number == _expected(each),
                **{arm.value: replays.classes.count(number) for arm, replays in each.arms.items()},
            }
            for number in _shown(each)
        ]
        status, effect = self.gate.status(each.judged).value, self.effect(each) or None
        about = {"id": each.id, "site": each.case.site, "steady": each.case.steady}
        return {**about, "status": status, "effect": effect, **arms, "answers": answers}

    def _lines(self) -> Iterator[str]:
        notable = self.having(Status.FAILED) + [each for each in self.cases if self.effect(each) == "changed"]
        notable.sort(key=lambda each: not self.effect(each))  # Harm first.
        for each in notable[:_MOST_SHOWN]:
            yield from (*self._case_lines(each), "")
        if len(notable) > _MOST_SHOWN:
            yield from (f"And {len(notable) - _MOST_SHOWN:,} more, which the JSON and the reports list.", "")
        for arm in Arm:
            errors = [(each.id, each.arms[arm].error) for each in self.cases if arm in each.arms]
            for cause in dict.fromkeys(error for _, error in errors if error):
                ids = [printable(id, 60) for id, error in errors if error == cause]
                named = _listed(ids)
                yield from (f"Not replayed{f' {arm} the fix' * bool(self.changes)}: {named}. {cause}", "")
        yield from self.figure_lines()
        yield from map(printable, self.problems[:_MOST_SHOWN])
        yield from (printable(doubt, 1000) for doubt in self.doubts)
        yield f"Spent {self.spent}."
        yield self.verdict

    def figure_lines(self) -> Iterator[str]:
        headings = ("Before", "After", "Change", "") if self.changes else ("",)
        rows = [
            (each.name, f"{each.cases:,}", str(each.before), *_after(each)) for each in self.figures.values()
        ]
        if rows:
            corner = "Stress replays" if self.mode is Mode.STRESS else "95% intervals"
            yield from aligned([(corner, "Cases", *headings), *rows])
        if self.changes:
            yield self.effects

    def _case_lines(self, each: CaseResult) -> Iterator[str]:
        judged, effect = each.judged, self.effect(each)
        faults = judged.error or "; ".join(self.gate.faults(judged))
        reason = faults or ("it makes another decision with the fix" if effect == "changed" else "passed")
        yield f"{printable(each.id, 100)}: {reason}{' (it passed before the fix)' * (effect == 'broken')}"
        arms = {arm: replays.classes for arm, replays in each.arms.items() if replays.classes}
        rows = [
            (
                *(f"{classes.count(number)}/{len(classes)}" for classes in arms.values()),
                (said(each.examples[number]) or "(empty)") + "  (expected)" * (number == _expected(each)),
            )
            for number in _shown(each)
        ]
        headings = [(*arms, "")] * bool(self.changes and rows)
        yield from (f"  {line}" for line in aligned([*headings, *rows]))
        if judged.is_unsure:
            yield f"  {_UNSURE}"


def _listed(ids: list[str]) -> str:
    return ", ".join(ids[:5]) + f" and {len(ids) - 5:,} more" * (len(ids) > 5)


def _expected(each: CaseResult) -> int | None:
    return next((replays.expected for replays in each.arms.values() if not replays.error), None)


def _shown(each: CaseResult) -> list[int]:
    """The decisions that were made, commonest first, and the one that was expected."""
    made = Counter(number for replays in each.arms.values() for number in replays.classes)
    expected = _expected(each)
    return [*dict(made.most_common()), *([] if expected is None or expected in made else [expected])]


def _after(figure: Figure) -> tuple[str, ...]:
    change = figure.change
    if change is None:
        return ()
    return str(figure.after), f"{change.value:+.2f} ({change.low:+.2f} to {change.high:+.2f})", figure.reading
