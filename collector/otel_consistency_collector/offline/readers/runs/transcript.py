"""One growing history, from which each step's request is rebuilt."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from sys import intern

from .... import providers
from ....model import Api, Decision, Fidelity, Json, Request, Skip
from ....model.recorded import Step
from ..messages import Reply

_UNKNOWN = Reply(None)


@dataclass
class Transcript:
    """A history, and where in it the model made a decision."""

    parameters: Json
    messages: list[Json] = field(default_factory=list)
    replies: list[tuple[int, Decision | None, Skip | None, Reply]] = field(default_factory=list)
    flaw: Skip | None = None  # Every later step lacks part of its context.
    open_calls: list[str] = field(default_factory=list)
    failed: set[int] = field(default_factory=set)  # The results that were marked as errors.

    def add(self, message: Json, reply: Reply, *, cut_off: bool) -> None:
        if message.pop("is_error", False):  # Chat Completions has no such field.
            self.failed.add(len(self.messages))
        if message["role"] == "assistant":
            calls = message.get("tool_calls", [])
            for number, call in enumerate(calls):
                call["id"] = call["id"] or f"call_{len(self.messages)}_{number}"
            self.open_calls = [call["id"] for call in calls]
            if reply.is_step and self.messages:  # A greeting that opens the history answered no request.
                self.add_step(replace(providers.message_decision(message), cut_off=cut_off), reply)
        elif message["role"] == "tool" and self.open_calls:
            answered = message["tool_call_id"] = message.get("tool_call_id") or self.open_calls[0]
            self.open_calls.pop(self.open_calls.index(answered) if answered in self.open_calls else 0)
        elif message["role"] == "tool":  # The recording lost the call that this answers.
            self.flaw = self.flaw or Skip.INCOMPLETE
        self.messages.append(message)

    def add_step(self, live: Decision | None, reply: Reply = _UNKNOWN) -> None:
        """Makes the history so far a request."""
        self.replies.append((len(self.messages), live, self.flaw, reply))

    @property
    def system_prompt(self) -> str:
        first = self.messages[0] if self.messages else {}
        return str(first["content"]) if first.get("role") in ("system", "developer") else ""

    def steps(self) -> Iterator[Step]:
        parameters = dict(self.parameters)
        if parameters.get("tools") == []:  # OpenAI refuses an empty list.
            del parameters["tools"]
        for position, live, flaw, reply in self.replies:
            own = {"model": reply.model or parameters["model"], "messages": self.messages[:position]}
            yield Step(
                site=intern(self._site(position)),
                request=Request(Api.CHAT, parameters | own, input_tokens=reply.input_tokens),
                live=live,
                fidelity=Fidelity.REBUILT,
                skip=flaw,
                output_tokens=reply.output_tokens,
            )

    def turns(self) -> list[providers.Turn]:
        marked = [m | {"is_error": True} if at in self.failed else m for at, m in enumerate(self.messages)]
        return providers.turns(Request(Api.CHAT, {"messages": marked}))

    def _site(self, position: int) -> str:
        """The site of a step, from the messages since the last reply, so that a long run is not quadratic."""
        replies = (at for at in reversed(range(position)) if self.messages[at]["role"] == "assistant")
        recent = self.messages[next(replies, 0) : position]
        return providers.site(providers.turns(Request(Api.CHAT, {"messages": recent})))
