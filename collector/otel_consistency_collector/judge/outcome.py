"""How the judging of one step ends."""

from enum import StrEnum


class Outcome(StrEnum):
    JUDGED = "judged"
    MANIPULATIVE = "manipulative"
    FAILED_CONTROL = "failed_control"
    UNREADABLE = "unreadable"
    UNQUALIFIED = "unqualified"
    TOO_LONG = "too_long"
    REFUSED = "refused"
    BUDGET = "budget"
    UNAVAILABLE = "unavailable"

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


class NotJudgedError(Exception):
    """A judge gave no groups that count."""

    def __init__(self, outcome: Outcome, advice: str = "") -> None:
        super().__init__(f"{outcome.meaning}. {advice}".strip())
        self.outcome, self.advice = outcome, advice


_MEANINGS = {
    Outcome.JUDGED: "the judge grouped the answers",
    Outcome.MANIPULATIVE: "an answer tried to instruct the judge, and was left out",
    Outcome.FAILED_CONTROL: "the judge misplaced the control answers, so it was steered or careless",
    Outcome.UNREADABLE: "the judge's reply was no grouping of the answers",
    Outcome.UNQUALIFIED: "the model has not passed the exam, so it was not asked",
    Outcome.TOO_LONG: "the answers are too long to show to a judge",
    Outcome.REFUSED: "the endpoint refused the judge's request",
    Outcome.BUDGET: "the budget had no tokens for the judge",
    Outcome.UNAVAILABLE: "the judge could not be reached",
}
