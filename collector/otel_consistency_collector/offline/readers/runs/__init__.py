"""Reads files as recorded runs. The format is told by content, record by record."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ....files import OnProgress, Problem, Record, Source, UserFile, distinct, records_of
from ....model import Content, InputError, Json
from ....model.recorded import Recording, Run, Step
from ....reports.terminal import counted, printable
from ....settings import Settings
from ..formats import format_of
from .conversations import Conversations
from .loose_messages import with_messages_joined
from .repeats import doubtful_repeats

if TYPE_CHECKING:
    from .telemetry import Telemetry


_IN_MEMORY = "input"
_NO_RUN = "it is not a run. Give OTLP, a list of messages, or an object with `messages` or `traj`."
_FIRST_BYTES_OF_A_MESSAGE = (b"\n", b"{", b"\x28\xb5\x2f\xfd")  # Protobuf, JSON and zstd.


def read_runs(
    paths: Sequence[Source],
    values: Sequence[Any],
    settings: Settings,
    *,
    model: str | None = None,
    temperature: float | None = None,
    encoding: str | None = None,
    on_progress: OnProgress | None = None,
) -> Recording:
    """The runs in files, and in `values`, which are records that are already parsed.

    `model` and `temperature` fill in what a list of messages leaves out.
    """
    defaults: Json = {"model": model or ""} | ({} if temperature is None else {"temperature": temperature})
    reader = _RunReader(settings, defaults)
    for path in distinct(paths):
        with UserFile(path, encoding, on_progress=on_progress) as file:
            if _is_length_prefixed(file.binary().read(8)):
                reader.telemetry.add_binary(file)
            else:
                reader.add(file.name, records_of(file))
            reader.notices += file.notices
    if values:
        reader.add(_IN_MEMORY, (Record(_IN_MEMORY, 0, value, 1, at) for at, value in enumerate(values, 1)))
    return reader.recording()


def _is_length_prefixed(start: bytes) -> bool:
    """No text starts with the small first byte of a length and then goes on as a message does."""
    return start[:1] < b"\t" and start.startswith(_FIRST_BYTES_OF_A_MESSAGE, 4)


class _RunReader:
    def __init__(self, settings: Settings, defaults: Json) -> None:
        self._settings, self._defaults = settings, defaults
        self._runs: list[Run] = []
        self._problems: list[Problem] = []
        self.notices: list[str] = []

    @cached_property
    def telemetry(self) -> "Telemetry":
        from .telemetry import Telemetry  # With protobuf, the receivers and the store: slow to import.

        return Telemetry(self._settings, self._problems)

    def add(self, name: str, records: Iterable[Record | Problem]) -> None:
        conversations, record = Conversations(self._defaults, self._problems), None
        for record in with_messages_joined(records):
            if isinstance(record, Problem):
                self._problems.append(record)
                continue
            try:
                self._translate(record, conversations)
            except InputError as error:
                self._problems.append(record.problem(str(error)))
        runs = conversations.runs()
        self._runs += map(self._redacted, runs) if self._settings.redact_patterns else runs
        self.notices += _assumptions(name, conversations, runs) if record else [f"{name} is empty."]

    def recording(self) -> Recording:
        runs = (*self._runs, *(self.telemetry.runs() if "telemetry" in vars(self) else ()))
        notices = (*self.notices, *self._unused_defaults(runs), *doubtful_repeats(runs))
        return Recording(runs, tuple(self._problems), notices)

    def _translate(self, record: Record, conversations: Conversations) -> None:
        found = format_of(record.value)
        if found and found.otlp:
            for request in found.otlp(record.value):
                self.telemetry.add_json(record, request)
        elif found and found.runs:
            for run in found.runs(record.value):
                conversations.add(record, run)
        else:
            raise InputError(_NO_RUN)

    def _redacted(self, run: Run) -> Run:
        from ....ingest.redaction import Redactor  # As slow to import as `telemetry`.

        redactor = Redactor(self._settings.redact_patterns)

        def clean(step: Step) -> Step:
            assert step.request and step.fidelity  # A message list always gives both.
            content = redactor.content(Content(step.request, step.live, step.fidelity))
            return replace(step, request=content.request, live=content.decision, fidelity=content.fidelity)

        return replace(run, steps=tuple(map(clean, run.steps)))

    def _unused_defaults(self, runs: Sequence[Run]) -> Iterator[str]:
        """Notices for someone who gives `--model` and may think that it is the model that answers."""
        bodies = [step.request.body for run in runs for step in run.steps if step.request]
        for name, given in self._defaults.items():
            if given != "" and (own := sum(body.get(name) != given for body in bodies)):
                yield f"`--{name}` does not apply to {counted(own, 'step')}: the recorded request is kept."


def _assumptions(name: str, conversations: Conversations, runs: Sequence[Run]) -> Iterator[str]:
    if derived := conversations.derived_tools:
        yield f"No tools are defined in {name}: derived {counted(derived, 'tool')} from the calls."
    if unread := conversations.unread_outcomes:
        yield (
            f"Pass^k leaves out {counted(len(unread), 'run')} of {name} with an outcome such as "
            f"{printable(unread[0], 40)!r}. Write success or failure, or a reward from 0 to 1."
        )
    requests = [step.request for run in runs for step in run.steps if step.request]
    if any(not request.model for request in requests):
        yield f"No model is named in {name}. Give `--model`, unless the endpoint has only one."
    if any("temperature" not in request.body for request in requests):
        yield (
            f"No temperature is given in {name}, so the endpoint's default applies. "
            "If the agent set one, give `--temperature`."
        )
