"""When two answers count as the same decision."""

from typing import Self

from pydantic import Field, SecretStr, model_validator

from .replay import BaseUrl
from .section import Section


class CompareSettings(Section):
    flag_below: float = Field(0.85, ge=0, le=1, description="A step is flagged below this stability.")
    ignore_arguments: tuple[str, ...] = Field(
        (), description="Arguments and JSON fields that never count, such as request_id or refund.note."
    )
    loosen_arguments: dict[str, str] = Field(
        {},
        description='How named arguments and JSON fields are compared: {"refund.amount": "within:0.01"}. '
        "A rule is exact, caseless, unordered, prose, code, sql, within:N, within:N% or a comparator's name.",
    )
    reply_comparator: str | None = Field(
        None, description="An installed comparator that is asked first about replies without tool calls."
    )
    compare_workers: int = Field(
        1, ge=1, le=64, description="Processes in which `serve` compares candidates, beside its own."
    )
    judge: bool = Field(
        True, description="Let a model settle the pairs that the rules are unsure of: the step's own model."
    )
    judge_url: BaseUrl | None = Field(
        None, description="An OpenAI-style base URL of another judge. It sees answers, and no prompt."
    )
    judge_model: str | None = Field(None, description="The model to ask at judge_url.")
    judge_key: SecretStr | None = Field(None, description="The API key for judge_url.")
    judge_sees_question: bool = Field(False, description="Send the user's last message to judge_url too.")
    judge_max_pairs: int = Field(6, ge=1, le=100, description="No effect: a judge gets one call for a step.")
    judge_timeout: float = Field(20, gt=0, description="Seconds that one request to judge_url may take.")

    @property
    def judge_gets_question(self) -> bool:
        """A step's own model has seen the prompt already. Another judge gets it only by choice."""
        return self.judge_url is None or self.judge_sees_question

    @model_validator(mode="after")
    def _judge_is_whole(self) -> Self:
        if bool(self.judge_url) != bool(self.judge_model):
            raise ValueError("a judge needs both judge_url and judge_model. Set both, or neither")
        return self
