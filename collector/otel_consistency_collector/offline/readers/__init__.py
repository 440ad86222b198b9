"""From files to recorded runs. The format is told by content, record by record."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...files import Problem, Record, Source, read_contents, records_of
from ...model import Content, Json
from ...reports.terminal import counted, printable
from ...settings import Settings
from ..recorded import Recording, Run, Step
from .conversations import Conversations
from .repeats import doubtful_repeats

if TYPE_CHECKING:
    from .otlp import Telemetry

_IN_MEMORY = "input"
_OTLP_KEYS = {
    *("resourceSpans", "resourceLogs", "resourceMetrics"),
    *("resource_spans", "resource_logs", "resource_metrics"),
}
_FIRST_BYTES_OF_A_MESSAGE = (b"\n", b"{", b"\x28\xb5\x2f\xfd")  # Protobuf, JSON and zstd.


def read_runs(
    paths: Sequence[Source],
    values: Sequence[Any],
    settings: Settings,
    *,
    model: str | None = None,
    temperature: float | None = None,
) -> Recording:
    """`values` are records that are already parsed. The last two fill in what a message list leaves out."""
    defaults: Json = {"model": model or ""} | ({} if temperature is None else {"temperature": temperature})
    reading = _Reading(settings, defaults)
    # Overlapping patterns must not make a file cost twice, or its tasks look repeated.
    for path in {os.path.realpath(path): path for path in paths}.values():
        contents = read_contents(path)
        if _is_length_prefixed(contents.data):
            reading.telemetry.add_binary(contents)
        else:
            reading.add(contents.name, records_of(contents))
    if values:
        reading.add(_IN_MEMORY, (Record(_IN_MEMORY, 0, value, 1, at) for at, value in enumerate(values, 1)))
    return reading.recording()


def _is_length_prefixed(data: bytes) -> bool:
    """No text starts with the small first byte of a length and then goes on as a message does."""
    return data[:1] < b"\t" and data.startswith(_FIRST_BYTES_OF_A_MESSAGE, 4)


class _Reading:
    def __init__(self, settings: Settings, defaults: Json) -> None:
        self._settings, self._defaults = settings, defaults
        self._runs: list[Run] = []
        self._problems: list[Problem] = []
        self._notices: list[str] = []

    @cached_property
    def telemetry(self) -> "Telemetry":
        from .otlp import Telemetry  # With protobuf, the receivers and the store: slow to import.

        return Telemetry(self._settings, self._problems)

    def add(self, name: str, records: Iterable[Record | Problem]) -> None:
        conversations, empty = Conversations(self._defaults, self._problems), True
        for record in records:
            empty = False
            if isinstance(record, Problem):
                self._problems.append(record)
                conversations.note_gap()
            elif isinstance(record.value, dict) and record.value.keys() & _OTLP_KEYS:
                self.telemetry.add_json(record)
            else:
                conversations.add(record)
        runs = conversations.runs()
        self._runs += map(self._redacted, runs) if self._settings.redact_patterns else runs
        if empty:
            self._notices.append(f"{name} is empty.")
        if derived := conversations.derived_tools:
            self._notices.append(
                f"No tools are defined in {name}: derived {counted(derived, 'tool')} from the calls."
            )
        if unread := conversations.unread_outcomes():
            self._notices.append(
                f"Pass^k leaves out {counted(len(unread), 'run')} of {name} with an outcome such as "
                f"{printable(unread[0], 40)!r}. Write success or failure, or a reward from 0 to 1."
            )
        requests = [step.request for run in runs for step in run.steps if step.request]
        if any(not request.model for request in requests):
            self._notices.append(
                f"No model is named in {name}. Give `--model`, unless the endpoint has only one."
            )
        if any("temperature" not in request.body for request in requests):
            self._notices.append(
                f"No temperature is given in {name}, so the endpoint's default applies. "
                "If the agent set one, give `--temperature`."
            )

    def _redacted(self, run: Run) -> Run:
        from ...ingest.redaction import Redactor  # As slow to import as `telemetry`.

        redactor = Redactor(self._settings.redact_patterns)

        def clean(step: Step) -> Step:
            assert step.request and step.fidelity  # A message list always gives both.
            content = redactor.content(Content(step.request, step.live, step.fidelity))
            return replace(step, request=content.request, live=content.decision, fidelity=content.fidelity)

        return replace(run, steps=tuple(map(clean, run.steps)))

    def recording(self) -> Recording:
        traced = self.telemetry.runs() if "telemetry" in vars(self) else []
        runs = (*self._runs, *traced)
        return Recording(
            runs, tuple(self._problems), (*self._notices, *self._unused(runs), *doubtful_repeats(runs))
        )

    def _unused(self, runs: Sequence[Run]) -> Iterator[str]:
        """Someone who gives `--model` may think that it is the model that answers."""
        bodies = [step.request.body for run in runs for step in run.steps if step.request]
        for name, given in self._defaults.items():
            if given != "" and (own := sum(body.get(name) != given for body in bodies)):
                yield f"`--{name}` does not apply to {counted(own, 'step')}: the recorded request is kept."
