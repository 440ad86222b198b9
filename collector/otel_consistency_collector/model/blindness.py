"""Why a provider watch is not armed."""

from enum import StrEnum


class Blindness(StrEnum):
    LEARNING = "learning"
    NO_ANSWER = "no_answer"
    FEW_STEPS = "few_steps"
    BUDGET = "budget"
    NO_CANARIES = "no_canaries"

    @property
    def advice(self) -> str:
        """What is wrong, and what to do about it."""
        return _ADVICE[self]


_ADVICE = {
    Blindness.LEARNING: "Its first pass has not ended.",
    Blindness.NO_ANSWER: "The endpoint answered nothing in the last pass. Run `otel-consistency doctor`.",
    Blindness.FEW_STEPS: "Too few steps with a steady answer have been scored to confirm a change on.",
    Blindness.BUDGET: "Its share of the budget has too little left to confirm a change. Raise the budget.",
    Blindness.NO_CANARIES: "The canaries are off, refused or never answered alike, and too few probes run "
    "in their place. Raise the budget.",
}
