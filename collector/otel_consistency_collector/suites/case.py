"""One saved request, with what it should be answered."""

from dataclasses import dataclass, field

from .. import providers
from ..files import Problem
from ..model import Decision, Json, Request
from ..patterns import SameDecisions


@dataclass(frozen=True, slots=True, kw_only=True)
class Case:
    id: str
    request: Request
    other_readings: tuple[Request, ...] = ()  # Where the file names no API, and the body fits several.
    expect: Decision | None = None
    same: SameDecisions = field(default_factory=SameDecisions)  # The rules at its site.
    steady: bool = False  # It did not flip. It is there to show whether a fix does harm.
    service: str = ""  # An endpoint may be for some services alone.
    site: str = ""
    output_tokens: int = 0  # Of the live reply, for the forecast.
    is_history_safe: bool = False  # What the provider holds of its history is known to have no hosted tool.

    def to_json(self) -> Json:
        """A line of a suite's file. `offline.readers.suite` reads it."""
        request = self.request
        optional = {
            "expect": self.expect and message_of(self.expect),
            "same": self.same and self.same.to_json(),
            "steady": self.steady,
            "service": self.service,
            "site": self.site,
            "api": request.api.value,
            "upstream": request.upstream.to_text(),
            "input_tokens": request.input_tokens,
            "output_tokens": self.output_tokens,
            "history_is_safe": self.is_history_safe and bool(providers.unvouched_reply(request, ())),
        }
        # The request comes last, so that the rest can be read in a diff.
        return {
            "id": self.id,
            **{name: each for name, each in optional.items() if each},
            "request": request.body,
        }


@dataclass(frozen=True, slots=True)
class Suite:
    cases: tuple[Case, ...]
    problems: tuple[Problem, ...] = ()  # Records that are no case. A suite with one never passes.


def message_of(decision: Decision) -> Json:
    """The decision as an assistant message of Chat Completions, whatever API it came in."""
    calls = [
        {"type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        for call in decision.tool_calls
    ]
    if calls:
        return {"role": "assistant", "content": None, "tool_calls": calls}
    return {"role": "assistant", "refusal" if decision.refusal else "content": decision.text}
