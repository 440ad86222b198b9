"""One growing history, from which each step's request is rebuilt."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from .... import providers
from ....model import Api, Decision, Fidelity, Json, Request, Skip
from ....model.recorded import Step


@dataclass
class Transcript:
    """A history, and where in it the model made a decision."""

    parameters: Json
    messages: list[Json] = field(default_factory=list)
    replies: list[tuple[int, Decision | None, Skip | None]] = field(default_factory=list)
    flaw: Skip | None = None  # Every later step lacks part of its context.
    open_calls: list[str] = field(default_factory=list)

    def add(self, message: Json, *, is_step: bool, cut_off: bool) -> None:
        if message["role"] == "assistant":
            calls = message.get("tool_calls", [])
            for number, call in enumerate(calls):
                call["id"] = call["id"] or f"call_{len(self.messages)}_{number}"
            self.open_calls = [call["id"] for call in calls]
            if is_step and self.messages:  # A greeting that opens the history answered no request.
                self.add_step(replace(providers.message_decision(message), cut_off=cut_off))
        elif message["role"] == "tool" and self.open_calls:
            answered = message["tool_call_id"] = message.get("tool_call_id") or self.open_calls[0]
            self.open_calls.pop(self.open_calls.index(answered) if answered in self.open_calls else 0)
        elif message["role"] == "tool":  # The recording lost the call that this answers.
            self.flaw = self.flaw or Skip.INCOMPLETE
        self.messages.append(message)

    def add_step(self, live: Decision | None) -> None:
        """Makes the history so far a request."""
        self.replies.append((len(self.messages), live, self.flaw))

    @property
    def system_prompt(self) -> str:
        first = self.messages[0] if self.messages else {}
        return str(first["content"]) if first.get("role") in ("system", "developer") else ""

    @property
    def calls_tools(self) -> bool:
        return any("tool_calls" in message for message in self.messages)

    def steps(self) -> Iterator[Step]:
        for position, live, flaw in self.replies:
            request = Request(Api.CHAT, {**self.parameters, "messages": self.messages[:position]})
            yield Step(
                site=self._site(position), request=request, live=live, fidelity=Fidelity.REBUILT, skip=flaw
            )

    def turns(self) -> list[providers.Turn]:
        return providers.turns(Request(Api.CHAT, {"messages": self.messages}))

    def _site(self, position: int) -> str:
        """The site of a step, from the messages since the last reply, so that a long run is not quadratic."""
        replies = (at for at in reversed(range(position)) if self.messages[at]["role"] == "assistant")
        recent = self.messages[next(replies, 0) : position]
        return providers.site(providers.turns(Request(Api.CHAT, {"messages": recent})))
