"""Where outcomes come from, besides `agent_consistency.outcome`."""

from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ..model import PassMark
from .section import Section


def _as_text(value: object) -> object:
    """A config file gives a number, a boolean or a list where a flag gives text."""
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return str(value) if isinstance(value, int | float) else value


def _checked(mark: str | None) -> str | None:
    PassMark.parse(mark)
    return mark


_Mark = Annotated[str | None, BeforeValidator(_as_text), AfterValidator(_checked)]
_MARK = (
    "the lowest passing score (0.8), the highest (<=0.2), or labels (good,fair). "
    "Without it, only words such as pass and fail are read."
)


class OutcomeSettings(Section):
    outcome_evaluation: str | None = Field(
        default=None,
        description="Take outcomes from the gen_ai.evaluation.result events that have this evaluation name.",
    )
    outcome_evaluation_pass: _Mark = Field(default=None, description=f"Which evaluations pass: {_MARK}")
    outcome_attribute: str | None = Field(default=None, description="Take outcomes from this span attribute.")
    outcome_attribute_pass: _Mark = Field(default=None, description=f"Which of its values pass: {_MARK}")
    outcome_from_root_span: bool = Field(
        default=False,
        description="Where nothing else gives an outcome, a run fails if its root span ends in an error, "
        "and otherwise succeeds.",
    )

    @model_validator(mode="after")
    def _marks_have_a_source(self) -> Self:
        for name in ("outcome_evaluation", "outcome_attribute"):
            if getattr(self, f"{name}_pass") is not None and not getattr(self, name):
                raise ValueError(f"{name}_pass is set without {name}. Set both")
        return self
