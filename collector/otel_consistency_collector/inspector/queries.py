"""What a request may ask, from its path, query or body. A bad value is refused here, and reaches no SQL."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from ..model import InputError, Json, Mode
from ..model.ids import printable
from ..store.queries.browsing import Show
from ..store.tables.guidelines import Status
from ..suites.selection import DEFAULT_MOST, DEFAULT_STEADY

Window = Literal["1h", "24h", "7d", "30d"]
WINDOWS: dict[Window, int] = {"1h": 3600, "24h": 86_400, "7d": 7 * 86_400, "30d": 30 * 86_400}

_EVERYTHING = (".*", "All", "$__all")  # As Grafana fills in a variable.


class NotFound(LookupError):
    """The message says what was looked for, and why it may be missing."""


def _storable(text: str) -> str:
    if "\0" in text:
        raise ValueError("it must not hold a NUL character")
    return text


Text = Annotated[str, Field(max_length=1000), AfterValidator(_storable)]
Name = Annotated[
    Text,
    AfterValidator(lambda name: "" if name in _EVERYTHING else name),
    Field(description="A name, or its metric label. Empty, `.*`, `All` and `$__all` mean any."),
]
Id = Annotated[int, Field(ge=1, le=2**63 - 1)]
JobId = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
PatternId = Annotated[str, Field(pattern="^[0-9a-f]{12}$")]
Page = Annotated[int, Field(ge=1, le=1_000_000)]


class Query(BaseModel):
    """Other parameters are ignored, since a dashboard adds its own to a link."""

    model_config = ConfigDict(frozen=True)
    largest_body: ClassVar[int] = 2**16  # Bytes.

    @classmethod
    def read(cls, given: Mapping[str, object]) -> Self:
        try:  # A form sends its empty fields too.
            return cls.model_validate({name: value for name, value in given.items() if value != ""})
        except ValidationError as invalid:
            causes = {".".join(map(str, error["loc"])): error["msg"] for error in invalid.errors()[:5]}
            problems = (
                f"{printable(name, 40)}: {cause.removeprefix('Value error, ')}."
                for name, cause in causes.items()
            )
            raise InputError(" ".join(problems)) from None


class OfAgent(Query):
    service: Name = ""
    agent: Name = ""
    page: Page = 1

    @property
    def names(self) -> dict[str, str]:
        return self.model_dump(include={"service", "agent", "model", "site"})


class ChangesQuery(Query):
    service: Name = ""
    agent: Name = ""
    model: Name = ""


class OverviewQuery(OfAgent):
    model: Name = ""
    mode: Mode = Mode.FAITHFUL
    window: Window = "7d"


class StepsQuery(OverviewQuery):
    site: Name = ""
    show: Show = "flagged"


class Filters(StepsQuery):
    """All that links carry from page to page."""

    status: Status | None = None


class PatternsQuery(OverviewQuery):
    site: Name = ""
    order: Literal["count", "cost"] = "count"


class PatternQuery(Query):
    id: PatternId
    model: Name = ""
    mode: Mode = Mode.FAITHFUL
    window: Window = "7d"
    page: Page = 1


class RunsQuery(OfAgent):
    run_id: Text = Field(default="", description="A run id or conversation id, as the agent set it.")


class ById(Query):
    id: Id


class PagedById(ById):
    page: Page = 1


class TraceQuery(Query):
    trace_id: str = Field(pattern="^[0-9a-fA-F]{32}$")
    span: str = Field(
        default="", pattern="^([0-9a-fA-F]{16})?$", description="Narrows the trace to one step."
    )


class Search(Query):
    q: Text = ""


class ExportQuery(Query):
    status: Status | None = None
    agent: Name = ""


class GuidelinesQuery(ExportQuery):
    service: Name = ""
    page: Page = 1


class JobQuery(Query):
    id: JobId


class Order(Query):
    """The arguments of an action. A misspelt `dry_run` must not be taken as leave to spend."""

    model_config = ConfigDict(extra="forbid")


class OrderById(Order):
    id: Id


class SamePattern(Order):
    id: PatternId
    note: Text = Field(default="", description="Why they are the same.")


class RightOption(Order):
    id: PatternId
    option: int | None = Field(default=None, description="Which of the pattern's options, counting from 1.")
    clear: bool = False


class OnStep(OrderById):
    """A step's decisions count from 1, the commonest first. A live one that is in no group is last."""

    mode: Mode = Mode.FAITHFUL
    seen: Text = Field(default="", description="As the step gave it. Refused if it was regrouped since.")


class SameAnswers(OnStep):
    decisions: Annotated[
        tuple[int, ...], BeforeValidator(lambda given: given.split(",") if isinstance(given, str) else given)
    ] = Field(default=(), max_length=100, description="Their numbers. Default: all of the replays'.")
    note: Text = Field(default="", description="Why they are the same.")


class RightAnswer(OnStep):
    decision: int | None = Field(default=None, description="The number of the right one.")
    message: Json | None = Field(default=None, description="Or an assistant message, where none is right.")
    clear: bool = False


class Review(OrderById):
    revision: str | None = Field(
        default=None,
        max_length=16,
        description="Of the guideline as you read it. If it has changed since, the answer is 409.",
    )


class Approval(Review):
    override: bool = Field(default=False, description="Approve it although it has not passed verification.")


class JobOrder(Order):
    """The arguments of an action that spends tokens. All but `id` must be those of its body."""

    dry_run: bool = Field(default=False, description="Say what it would cost, and stop.")


class JobCancellation(Order):
    id: JobId


class Verification(JobOrder):
    id: Id


class Generation(JobOrder):
    agent: Text | None = Field(default=None, description="Only from this agent's steps.")
    step: Id | None = Field(default=None, description="From this step and its like.")
    most: int = Field(default=5, ge=1, le=100, description="How many to write.")


class _Cases(Query):
    id: PatternId
    mode: Mode = Mode.FAITHFUL
    most: int = Field(default=DEFAULT_MOST, ge=1, le=200, description="The most steps of the pattern.")
    steady: int = Field(default=DEFAULT_STEADY, ge=0, le=200, description="Steady steps to mix in.")


class SuiteQuery(_Cases):
    mask: bool = Field(
        default=True, description="Stand-ins for email addresses, keys, card and phone numbers."
    )


class FixOrder(JobOrder, _Cases):
    """With no fix, the cases are replayed as they are."""

    model_config = ConfigDict(extra="forbid")
    largest_body = 8 * 2**20

    system_prompt: str | None = Field(default=None, description="In place of each case's.")
    edited_from: str | None = Field(
        default=None,
        description="The prompt that `system_prompt` was made from. Each case gets only the edit.",
    )
    append_system_prompt: str | None = None
    tools: list[Json] | str | None = Field(default=None, description="In any API's shape, or as JSON text.")
    model: Text | None = None
    temperature: float | None = Field(default=None, ge=0, le=2)


class Upload(Order):
    largest_body = 16 * 2**20

    file: bytes
    agent: Annotated[Text, Field(max_length=200)] | None = Field(
        default=None, description="Whom they are for. Default: an entry's agent_id, else every agent."
    )
