"""Turns the saved runs of one file into steps. A request that was not saved is rebuilt from the messages."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from .... import providers
from ....files import Problem, Record
from ....model import Content, InputError, Json, RunRecord, Skip
from ....model.recorded import Run, Step
from ....reports.terminal import counted, printable
from ..formats import History, SavedRequest, SavedRun
from ..messages import chat_messages, chat_tool_choice, chat_tools, numbered_replies, was_cut_off
from ..tool_errors import with_tool_errors
from .fields import number_field, outcome_of, run_id_of, text_field, unread_outcome
from .packing import packed
from .saved_requests import step_of
from .tool_schemas import DerivedTools
from .transcript import Transcript

UNREADABLE = object()  # Stands for a message whose problem is already reported.

_FRACTIONS = ("temperature", "top_p", "frequency_penalty", "presence_penalty")
_PARAMETERS = (
    *(*_FRACTIONS, "top_k", "seed", "stop", "logit_bias"),
    *("max_tokens", "max_completion_tokens", "reasoning_effort", "verbosity", "response_format"),
    *("tool_choice", "parallel_tool_calls", "functions", "function_call"),
    *("web_search_options", "mcp_servers", "plugins"),  # Kept so that the allow-list skips their steps.
)


class Conversations:
    """Collects the saved runs of one file. `defaults` are the request's fields where a run names none."""

    def __init__(self, defaults: Json, problems: list[Problem], redacted: Callable[[Step], Step]) -> None:
        self._defaults, self._problems, self._redacted = defaults, problems, redacted
        self._runs: list[Run] = []
        self._tools = DerivedTools()
        self._unread_outcomes: list[str] = []
        self._notes: dict[str, None] = {}
        self._counts: Counter[str] = Counter()

    def add(self, record: Record, saved: SavedRun) -> None:
        """Raises InputError for a run that can't be replayed."""
        steps: list[Step] = []
        added: list[Json] = []
        turns: list[providers.Turn] = []
        for part in saved.parts:
            if isinstance(part, SavedRequest):
                found, later = [step_of(part, self._defaults)], {}
                turns = providers.turns(found[0].request) if found[0].request else []
            else:
                transcript = self._transcript(record, part)
                found, later, turns = (
                    list(transcript.steps()),
                    self._later_fields(transcript),
                    transcript.turns(),
                )
                self._counts["no temperature"] += bool(found) and "temperature" not in transcript.parameters
                found = list(map(_unprefixed, found)) if part.prefixed else found
            steps += found
            added += [later] * len(found)
        fields = saved.fields
        facts = RunRecord(
            task_id=text_field(fields, "task_id"),
            outcome=outcome_of(fields),
            started=number_field(fields, "trial") or 0,
            tier=text_field(fields, "tier"),
            scenario=text_field(fields, "scenario"),
            had_error=bool(fields.get("error")),
        )
        if not steps and not saved.may_be_empty:
            raise InputError("the run holds no assistant message, so there is no decision to replay.")
        kept = packed(list(map(self._redacted, steps)), added)
        last_request = kept[-1] if saved.may_be_request and kept[1:] else None
        self._runs.append(
            Run(
                id=run_id_of(record, fields),
                steps=kept[:-1] if last_request else kept,
                last_request=last_request,
                facts=with_tool_errors(facts, turns),
                agent=text_field(fields, "agent", "agent_name"),
            )
        )
        self._counts["empty"] += not steps
        self._counts["no model"] += any(step.request and not step.request.model for step in steps)
        self._unread_outcomes += filter(None, [unread_outcome(fields)])
        self._notes |= dict.fromkeys(saved.notes)

    def runs(self) -> list[Run]:
        self._tools.supply()
        return self._runs

    def assumptions(self, name: str) -> Iterator[str]:
        yield from self._notes
        if derived := len(self._tools):
            yield f"No tools are defined in {name}: derived {counted(derived, 'tool')} from the calls."
        if joined := self._counts["joined"]:
            yield f"Took assistant messages in a row for one reply, in {counted(joined, 'step')} of {name}."
        if empty := self._counts["empty"]:
            yield f"The model never answered in {counted(empty, 'run')} of {name}: only the outcome counts."
        if unread := self._unread_outcomes:
            yield (
                f"Pass^k leaves out {counted(len(unread), 'run')} of {name} with an outcome such as "
                f"{printable(unread[0], 40)!r}. Write success or failure, or a reward from 0 to 1."
            )
        if self._counts["no model"]:
            yield f"No model is named in {name}. Give `--model`, unless the endpoint has only one."
        if self._counts["no temperature"]:
            yield (
                f"No temperature is given in {name}, so the endpoint's default applies. "
                "If the agent set one, give `--temperature`."
            )

    def _transcript(self, record: Record, history: History) -> Transcript:
        transcript = Transcript(self._parameters(history.parameters))
        self._extend(transcript, record, history.context, are_steps=False)
        self._extend(transcript, record, history.messages, are_steps=True)
        if history.unanswered:
            transcript.add_step(None)
        return transcript

    def _parameters(self, saved: Json) -> Json:
        parameters = {name: saved[name] for name in _PARAMETERS if saved.get(name) is not None}
        for name in _FRACTIONS:
            if name in parameters and type(saved[name]) is not int:
                parameters[name] = number_field(saved, name)
                if parameters[name] is None:
                    raise InputError(f"its `{name}` is not a number.")
        if (model := text_field(saved, "model")) not in ("", "unknown"):
            parameters["model"] = model
        if saved.get("tools") is not None:
            parameters["tools"] = chat_tools(saved["tools"])
        if "tool_choice" in parameters:
            parameters["tool_choice"] = chat_tool_choice(parameters["tool_choice"])
        return self._defaults | parameters

    def _extend(
        self, transcript: Transcript, record: Record, messages: Sequence[Any], *, are_steps: bool
    ) -> None:
        for number, pieces in numbered_replies(messages):
            saved = [piece.message for piece in pieces]
            try:
                converted = chat_messages(saved)
            except InputError as error:
                transcript.flaw = Skip.MALFORMED
                if saved[0] is not UNREADABLE:
                    cause = f"message {number} can't be read: {error}. Steps after it are skipped."
                    self._problems.append(record.problem(cause))
                continue
            reply = max(pieces, key=lambda piece: piece.input_tokens)
            reply = replace(reply, is_step=are_steps and reply.is_step)
            self._counts["joined"] += reply.is_step and sum("content" in each for each in saved) > 1
            for message in converted:
                transcript.add(message, reply, cut_off=was_cut_off(saved[-1]))

    def _later_fields(self, transcript: Transcript) -> Json:
        if transcript.parameters.keys() & {"tools", "functions"}:
            return {}
        return self._tools.fields_for(transcript.system_prompt, transcript.messages)


def _unprefixed(step: Step) -> Step:
    from ....ingest.dialects.litellm import as_sent  # All of `ingest` comes with it: slow to import.

    assert step.request and step.fidelity
    return replace(step, request=as_sent(Content(step.request, step.live, step.fidelity)).request)
