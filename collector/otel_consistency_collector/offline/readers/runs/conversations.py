"""Rebuilds each step's request from the saved messages that came before it."""

from collections.abc import Sequence
from typing import Any

from ....files import Problem, Record
from ....model import InputError, Json, RunRecord, Skip
from ....model.recorded import Run
from ..formats import History, SavedRun
from ..messages import chat_messages, chat_tools, was_cut_off, with_call_items_joined
from ..tool_errors import with_tool_errors
from .fields import number_field, outcome_of, run_id_of, text_field, unread_outcome
from .tool_schemas import derive_tools
from .transcript import Transcript

UNREADABLE = object()  # Stands for a message whose problem is already reported.

_PARAMETERS = (
    *("temperature", "top_p", "top_k", "seed", "stop", "frequency_penalty", "presence_penalty", "logit_bias"),
    *("max_tokens", "max_completion_tokens", "reasoning_effort", "verbosity", "response_format"),
    *("tool_choice", "parallel_tool_calls", "functions", "function_call"),
    *("web_search_options", "mcp_servers", "plugins"),  # Kept so that the allow-list skips their steps.
)


class Conversations:
    """Collects the saved runs of one file. `defaults` are the request's fields where a run names none."""

    def __init__(self, defaults: Json, problems: list[Problem]) -> None:
        self._defaults, self._problems = defaults, problems
        self._runs: list[tuple[str, str, RunRecord, list[Transcript]]] = []
        self.derived_tools = 0
        self.unread_outcomes: list[str] = []

    def add(self, record: Record, saved: SavedRun) -> None:
        """Raises InputError for a run that can't be replayed."""
        fields, parts = saved.fields, [self._transcript(record, history) for history in saved.histories]
        if not any(part.replies for part in parts):
            raise InputError("the run holds no assistant message, so there is no decision to replay.")
        facts = RunRecord(
            task_id=text_field(fields, "task_id"),
            outcome=outcome_of(fields),
            started=number_field(fields, "trial") or 0,
            tier=text_field(fields, "tier"),
            scenario=text_field(fields, "scenario"),
            had_error=bool(fields.get("error")),
        )
        agent, facts = text_field(fields, "agent", "agent_name"), with_tool_errors(facts, parts[-1].turns())
        self._runs.append((run_id_of(record, fields), agent, facts, parts))
        self.unread_outcomes += filter(None, [unread_outcome(fields)])

    def runs(self) -> list[Run]:
        self._supply_tools([part for *_, parts in self._runs for part in parts])
        return [
            Run(id=id, steps=tuple(step for part in parts for step in part.steps()), facts=facts, agent=agent)
            for id, agent, facts, parts in self._runs
        ]

    def _transcript(self, record: Record, history: History) -> Transcript:
        transcript = Transcript(self._parameters(history.parameters))
        self._extend(transcript, record, history.context, are_steps=False)
        self._extend(transcript, record, history.messages, are_steps=True)
        if history.unanswered:
            transcript.add_step(None)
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

    def _extend(
        self, transcript: Transcript, record: Record, messages: Sequence[Any], *, are_steps: bool
    ) -> None:
        for number, saved in with_call_items_joined(messages):
            try:
                for message in chat_messages(saved):
                    transcript.add(message, is_step=are_steps, cut_off=was_cut_off(saved))
            except InputError as error:
                transcript.flaw = Skip.MALFORMED
                if saved is not UNREADABLE:
                    cause = f"message {number} can't be read: {error}. Steps after it are skipped."
                    self._problems.append(record.problem(cause))

    def _supply_tools(self, transcripts: list[Transcript]) -> None:
        """Derives missing tools from the whole file, since an agent has more than it calls in one run."""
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
