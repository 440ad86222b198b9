"""Runs saved as lists of messages: OpenAI's style, tau-bench's results and ALTK-Evolve's trajectories."""

from collections.abc import Iterator
from typing import Any

from ... import providers
from ...files import Problem, Record
from ...model import InputError, Json, RunRecord, Skip
from ..recorded import Run
from ..tool_errors import with_tool_errors
from .fields import number_field, outcome_of, run_id_of, text_field, unread_outcome
from .messages import chat_messages, chat_tools, is_message, raw_reply, was_cut_off, with_call_items_joined
from .tool_schemas import derive_tools
from .transcript import Transcript

_MESSAGE_LISTS = ("messages", "traj", "trajectory", "conversation")
_PARAMETERS = (
    *("temperature", "top_p", "top_k", "seed", "stop", "frequency_penalty", "presence_penalty", "logit_bias"),
    *("max_tokens", "max_completion_tokens", "reasoning_effort", "verbosity", "response_format"),
    *("tool_choice", "parallel_tool_calls", "functions", "function_call"),
    *("web_search_options", "mcp_servers", "plugins"),  # Kept so that the allow-list skips their steps.
)
_UNREADABLE = object()  # Stands for a message whose problem is already reported.
_NO_RUN = "it is not a run. Give OTLP, a list of messages, or an object with `messages` or `traj`."


class Conversations:
    """Collects the runs of one file. `defaults` are the request's fields where a run names none."""

    def __init__(self, defaults: Json, problems: list[Problem]) -> None:
        self._defaults, self._problems = defaults, problems
        self._runs: list[tuple[str, Json, list[Transcript]]] = []
        self._loose: list[Any] = []  # Messages that are records of their own, and together are a run.
        self._first_loose: Record | None = None
        self.derived_tools = 0

    def add(self, record: Record) -> None:
        first = self._first_loose
        continues = first is not None and first.array == record.array
        # In an array of messages, whatever is not a run is taken for a message, so that its loss shows.
        if not _is_run(record.value) and (is_message(record.value) or (continues and record.array)):
            if not continues:
                self._end_loose()
                self._first_loose = record
            # Items that are missing from an array were unreadable.
            self._loose += [_UNREADABLE] * (record.item - 1 - len(self._loose))
            self._loose.append(record.value)
        else:
            self._end_loose()
            self._read(record, record.value)

    def note_gap(self) -> None:
        """A record could not be read, which may have been a message."""
        if self._first_loose and not self._first_loose.array:
            self._loose.append(_UNREADABLE)

    def runs(self) -> list[Run]:
        self._end_loose()
        self._supply_tools([part for _, _, parts in self._runs for part in parts])
        return [_run(*collected) for collected in self._runs]

    def unread_outcomes(self) -> list[str]:
        return [outcome for _, saved, _ in self._runs if (outcome := unread_outcome(saved))]

    def _end_loose(self) -> None:
        if first := self._first_loose:
            self._read(Record(first.file, first.line, None), self._loose)
        self._loose, self._first_loose = [], None

    def _read(self, record: Record, value: Any) -> None:
        saved = {"messages": value} if isinstance(value, list) and _is_run(value) else value
        try:
            parts = list(self._transcripts(record, saved))
            if not any(part.replies for part in parts):
                raise InputError("the run holds no assistant message, so there is no decision to replay.")
        except InputError as error:
            self._problems.append(record.problem(str(error)))
        else:
            self._runs.append((run_id_of(record, saved), saved, parts))

    def _transcripts(self, record: Record, saved: Any) -> Iterator[Transcript]:
        if not isinstance(saved, dict):
            raise InputError(_NO_RUN)
        lists = (saved[name] for name in _MESSAGE_LISTS if isinstance(saved.get(name), list))
        if (messages := next(lists, None)) is not None:
            transcript = Transcript(self._parameters(saved))
            if system := saved.get("system"):
                self._extend(transcript, record, [{"role": "system", "content": system}], are_steps=False)
            self._extend(transcript, record, saved.get("context_messages") or [], are_steps=False)
            self._extend(transcript, record, messages, are_steps=True)
            yield transcript
        elif isinstance(saved.get("steps"), list):
            for step in saved["steps"]:
                yield self._one_step(record, saved, step)
        else:
            raise InputError(_NO_RUN)

    def _one_step(self, record: Record, saved: Json, step: Any) -> Transcript:
        """In ALTK-Evolve's intermediate form, each step carries its own request."""
        if not isinstance(step, dict) or not step.get("messages"):
            raise InputError("one of its `steps` has no `messages`.")
        given = step["llm_params"] if isinstance(step.get("llm_params"), dict) else {}
        transcript = Transcript(self._parameters(saved | step | given))
        self._extend(transcript, record, step["messages"], are_steps=False)
        position = len(transcript.messages)
        self._extend(transcript, record, [raw_reply(step)], are_steps=False)
        live = providers.message_decision(transcript.messages[-1]) if step.get("raw_response") else None
        transcript.replies.append((position, live, transcript.flaw))
        return transcript

    def _parameters(self, saved: Json) -> Json:
        parameters = {name: saved[name] for name in _PARAMETERS if saved.get(name) is not None}
        if "temperature" in parameters and type(saved["temperature"]) is not int:
            parameters["temperature"] = number_field(saved, "temperature")
            if parameters["temperature"] is None:
                raise InputError("its `temperature` is not a number.")
        if (model := text_field(saved, "model")) not in ("", "unknown"):
            parameters["model"] = model
        if saved.get("tools") is not None:
            parameters["tools"] = chat_tools(saved["tools"])
        return self._defaults | parameters

    def _extend(self, transcript: Transcript, record: Record, messages: Any, *, are_steps: bool) -> None:
        if not isinstance(messages, list):
            raise InputError("its messages are not a list.")
        for number, saved in with_call_items_joined(messages):
            try:
                for message in chat_messages(saved):
                    transcript.add(message, is_step=are_steps, cut_off=was_cut_off(saved))
            except InputError as error:
                transcript.flaw = Skip.MALFORMED
                if saved is not _UNREADABLE:
                    cause = f"message {number} can't be read: {error}. Steps after it are skipped."
                    self._problems.append(record.problem(cause))

    def _supply_tools(self, transcripts: list[Transcript]) -> None:
        """An agent had more tools than it called in one run, so the file's runs pool theirs."""
        lacking = [part for part in transcripts if not part.parameters.keys() & {"tools", "functions"}]
        tools = derive_tools(message for part in lacking for message in part.messages)
        prompts_with_tools = {part.system_prompt for part in lacking if part.calls_tools}
        for part in lacking:
            if part.system_prompt in prompts_with_tools:
                part.parameters["tools"] = tools
        for part in transcripts:
            if part.parameters.get("tools") == []:  # OpenAI refuses an empty list.
                del part.parameters["tools"]
        self.derived_tools = len(tools)


def _is_run(value: Any) -> bool:
    if isinstance(value, dict):
        return "content" not in value and any(
            type(value.get(key)) is list for key in (*_MESSAGE_LISTS, "steps")
        )
    return isinstance(value, list) and any(map(is_message, value))


def _run(run_id: str, saved: Json, parts: list[Transcript]) -> Run:
    facts = RunRecord(
        task_id=text_field(saved, "task_id"),
        outcome=outcome_of(saved),
        started=number_field(saved, "trial") or 0,
        tier=text_field(saved, "tier"),
        scenario=text_field(saved, "scenario"),
        had_error=bool(saved.get("error")),
    )
    facts = with_tool_errors(facts, parts[-1].turns())
    steps = tuple(step for part in parts for step in part.steps())
    return Run(run_id, steps, facts, agent=text_field(saved, "agent", "agent_name"))
