"""Whether a guideline has earned its place. Each check must be passed: to find no harm is not enough."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from ...estimate.arms import share
from .evidence import Arm, Role, StepEvidence, gain, loss

FEWEST_FLAGGED, FEWEST_SIMILAR, FEWEST_STEADY = 2, 1, 3
ROUNDS = 4  # Each doubles the candidates of the steps that are still in doubt.

STEP_MARGIN = 0.2  # A steady step must be shown to keep its decision to within this,
MEAN_MARGIN = 0.1  # and all of them together to within this.
WORTHWHILE_GAIN = 0.1  # A gain that is surely smaller is not worth more replays.

# The evidence is looked at after every round, so a claim needs more than one look at 95% would.
_Z_TO_PASS = 2.24
_Z_TO_ACCUSE = 3.0  # Of one step among many.
_Z_SETTLED = 1.28
_SUSPECTS_ALLOWED = 0.25  # One run can fail for reasons of its own, so one such step proves little.


class Verdict(StrEnum):
    """Where several apply, the first is given."""

    STEADILY_WRONG = "steadily_wrong"
    HARMFUL = "harmful"
    NO_EFFECT = "no_effect"
    INCONCLUSIVE = "inconclusive"
    PASSED = "passed"


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Verdict
    reason: str
    doubtful: tuple[int, ...] = ()  # Steps of which more candidates could settle it.


@dataclass(frozen=True, slots=True)
class Judgement:
    verdict: Verdict
    reasons: tuple[str, ...]
    doubtful: frozenset[int]  # Empty where more replays can't lead to a pass.


def judge(steps: Sequence[StepEvidence]) -> Judgement:
    """`steps` hold fresh candidates only, at least two in each arm."""
    flagged = [step for step in steps if step.role is not Role.STEADY]
    steady = [step for step in steps if step.role is Role.STEADY]
    findings = [*shortages([step.role for step in steps])]
    if flagged:
        findings += _effect(flagged)
        # Until it is shown to steady the steps, where they seem to lean is noise.
        if gain(flagged, Arm.WITHOUT, _Z_TO_PASS).low > 0:
            findings += _direction(flagged)
    if steady:
        findings += _harm(steady)
    findings.sort(key=lambda finding: list(Verdict).index(finding.verdict))
    objections = [finding for finding in findings if finding.verdict is not Verdict.PASSED]
    curable = all(finding.doubtful for finding in objections)
    return Judgement(
        findings[0].verdict,
        tuple(finding.reason for finding in findings),
        frozenset(step for finding in objections for step in finding.doubtful if curable),
    )


def shortages(roles: Sequence[Role]) -> Iterator[Finding]:
    steady, similar = roles.count(Role.STEADY), roles.count(Role.SIMILAR)
    for found, needed, what in (
        (len(roles) - steady, FEWEST_FLAGGED, "flagged steps in related tasks"),
        (similar, FEWEST_SIMILAR, "flagged steps in related tasks that it was not written from"),
        (steady, FEWEST_STEADY, "steady steps"),
    ):
        if found < needed:
            reason = f"Too few {what}: {found}, where {needed} would do. Verify again after more runs."
            yield Finding(Verdict.INCONCLUSIVE, reason)


def _effect(flagged: Sequence[StepEvidence]) -> Iterator[Finding]:
    for control, name in ((Arm.WITHOUT, "no guideline"), (Arm.PLACEBO, "a placebo")):
        found = gain(flagged, control)
        fall = f"Against {name}, the fall in the flip rate is {found}"
        if gain(flagged, control, _Z_TO_PASS).low > 0:
            yield Finding(Verdict.PASSED, f"{fall}.")
        elif found.high < WORTHWHILE_GAIN:
            yield Finding(Verdict.NO_EFFECT, f"{fall}, which is no clear gain.")
        else:
            yield Finding(Verdict.INCONCLUSIVE, f"{fall}, which may be chance.", _ids(flagged))
    similar = [step for step in flagged if step.role is Role.SIMILAR]
    if similar and gain(similar, Arm.WITHOUT, _Z_TO_ACCUSE).high < 0:
        yield Finding(Verdict.HARMFUL, "It raises the flip rate of similar steps.")


def _harm(steady: Sequence[StepEvidence]) -> Iterator[Finding]:
    harmed = [step for step in steady if loss([step], _Z_TO_ACCUSE).low > 0]
    unsure = [step for step in steady if loss([step], _Z_TO_PASS).high >= STEP_MARGIN]
    together = f"Steady steps lose {loss(steady)} of their usual decisions"
    for step in harmed:
        yield Finding(Verdict.HARMFUL, f"Steady step {step.step} loses {loss([step])} of its usual decision.")
    if loss(steady, _Z_TO_ACCUSE).low > 0:
        yield Finding(Verdict.HARMFUL, f"{together}.")
    elif harmed:
        return
    elif unsure:
        reason = f"Harm can't be ruled out at steady {_named(unsure)}."
        yield Finding(Verdict.INCONCLUSIVE, reason, _ids(unsure))
    elif loss(steady, _Z_TO_PASS).high >= MEAN_MARGIN:
        yield Finding(Verdict.INCONCLUSIVE, f"{together}, which may be harm.", _ids(steady))
    else:
        yield Finding(Verdict.PASSED, f"{together}.")


def _direction(flagged: Sequence[StepEvidence]) -> Iterator[Finding]:
    """Where the guideline pushes the steps, by what became of the runs that went there."""
    judged = [step for step in flagged if step.wins or step.losses]
    pushed = [step for step in judged if _rise(step, 0) > 0]
    to_failure = [step for step in pushed if step.favourite in step.failing]
    from_success = [step for step in pushed if step.wins and step.favourite not in {*step.wins, *step.losses}]
    proven = [
        step
        for step in to_failure
        if (step.wins or step.losses[step.favourite] > 1) and _rise(step, _Z_SETTLED) > 0
    ]
    too_many = len(to_failure) + len(from_success) > _SUSPECTS_ALLOWED * len(judged)
    if proven or (too_many and to_failure):
        reason = f"It settles on a decision known from failed runs, at {_named(to_failure)}."
        yield Finding(Verdict.STEADILY_WRONG, reason)
    elif too_many:
        reason = f"It leaves decisions that succeeded for ones that no run made, at {_named(from_success)}."
        yield Finding(Verdict.INCONCLUSIVE, reason)
    elif len(judged) < FEWEST_FLAGGED:
        reason = "Too few of these runs have an outcome to tell steadily right from steadily wrong."
        yield Finding(Verdict.INCONCLUSIVE, reason)
    elif suspects := to_failure + from_success:
        reason = f"Outcomes support its decisions, but for weak evidence at {_named(suspects)}. Look there."
        yield Finding(Verdict.PASSED, reason)
    else:
        yield Finding(Verdict.PASSED, "It settles on no decision known from failed runs.")


def _rise(step: StepEvidence, z: float) -> float:
    """The least by which the guideline made its favourite decision commoner."""
    guided, without = (share(*step.hits(arm, step.favourite), z) for arm in (Arm.GUIDED, Arm.WITHOUT))
    return (guided - without).low


def _ids(steps: Sequence[StepEvidence]) -> tuple[int, ...]:
    return tuple(step.step for step in steps)


def _named(steps: Sequence[StepEvidence]) -> str:
    return f"step{'s' * (len(steps) > 1)} {', '.join(map(str, _ids(steps)))}"
