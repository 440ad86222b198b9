"""Reads files as recorded runs. The format is told by content, record by record."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ....files import OnProgress, Problem, Record, Source, UserFile, distinct, is_archive, other_than_json
from ....model import Content, InputError, Json
from ....model.recorded import FileFormat, Recording, Run, Step
from ....reports.terminal import counted
from ....settings import OutcomeSettings, Settings
from ..formats import Format, format_of, otlp, saved_records
from ..unknown import looks_like, what_is_read
from .conversations import Conversations
from .loose_messages import with_messages_joined
from .packing import unpacked
from .repeats import doubtful_repeats

if TYPE_CHECKING:
    from ....ingest.redaction import Redactor
    from .telemetry import Telemetry


_IN_MEMORY = "input"
_PARTIAL = "{} says that it is one page or part of the spans. Unless the rest is given too, runs lack steps."
_SMALL_BYTES = 2**24  # The requests of less input than this need not stay packed.
_PACKING_RATIO = 20  # Of an archive, at most.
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
    with ExitStack() as stack:
        reader = _RunReader(settings, defaults, stack)
        for path in distinct(paths):
            with UserFile(path, encoding, on_progress=on_progress) as file:
                reader.add_file(file)
        if values:
            reader.add(
                _IN_MEMORY, (Record(_IN_MEMORY, 0, value, 1, at) for at, value in enumerate(values, 1))
            )
        return reader.recording(on_progress or (lambda *_: None))


def _is_length_prefixed(start: bytes) -> bool:
    """No text starts with the small first byte of a length and then goes on as a message does."""
    return start[:1] < b"\t" and start.startswith(_FIRST_BYTES_OF_A_MESSAGE, 4)


class _RunReader:
    def __init__(self, settings: Settings, defaults: Json, stack: ExitStack) -> None:
        self._settings, self._defaults, self._stack = settings, defaults, stack
        self._runs: list[Run] = []
        self._problems: list[Problem] = []
        self._notices: list[str] = []
        self._formats: dict[tuple[str, str], None] = {}  # Files, each with a format that it holds.
        self._bytes = 0
        self._guessed_encoding = self._met_unknown = False

    @cached_property
    def _telemetry(self) -> "Telemetry":
        from .telemetry import Telemetry  # With protobuf, the receivers and the store: slow to import.

        return self._stack.enter_context(closing(Telemetry(self._settings, self._problems)))

    def add_file(self, file: UserFile) -> None:
        self._bytes += file.size * (_PACKING_RATIO if is_archive(file) else 1)
        if _is_length_prefixed(file.binary().read(8)):
            self._formats[file.name, otlp.FORMAT.name] = None
            return self._telemetry.add_binary(file)
        kind = other_than_json(file)
        records = saved_records(file) if not kind or is_archive(file) else None
        if records is None:
            hint = " If it is one of results, use `passk`." * (kind == "a table")
            self._problems.append(
                Problem(file.name, 0, file.damage or f"it is not JSON: it looks like {kind}.{hint}")
            )
            self._met_unknown = True
            return None
        self.add(file.name, records)
        self._notices += file.notices
        self._guessed_encoding |= file.encoding_is_guessed
        return None

    def add(self, name: str, records: Iterable[Record | Problem]) -> None:
        conversations, record = Conversations(self._defaults, self._problems, self._redacted), None
        for record in with_messages_joined(records):
            if isinstance(record, Problem):
                self._problems.append(record)
            elif (found := format_of(record.value)) and (found.otlp or found.runs):
                self._formats[name, found.name] = None
                self._translate(record, found, conversations)
                if found.is_partial(record.value):
                    self._notices.append(_PARTIAL.format(name))
            else:
                self._problems.append(
                    record.problem(f"it is not a run: {looks_like(record.value, 'analyze')}.")
                )
                self._met_unknown = True
        self._runs += conversations.runs()
        self._notices += conversations.assumptions(name) if record else [f"{name} is empty."]

    def recording(self, on_progress: OnProgress) -> Recording:
        runs = [*self._runs, *(self._telemetry.runs(on_progress) if "_telemetry" in vars(self) else ())]
        if self._bytes < _SMALL_BYTES:
            runs = [replace(run, steps=tuple(map(unpacked, run.steps))) for run in runs]
        libraries = self._telemetry.libraries if "_telemetry" in vars(self) else {}
        files = (
            FileFormat(file, format, tuple(sorted(libraries.get(file, ())))) for file, format in self._formats
        )
        notices = [what_is_read("analyze")] * self._met_unknown + self._notices
        notices += self._telemetry.notices if "_telemetry" in vars(self) else self._unused_outcome_settings()
        notices += [*self._unused_defaults(runs), *doubtful_repeats(runs, self._guessed_encoding)]
        return Recording(tuple(runs), tuple(self._problems), tuple(dict.fromkeys(notices)), tuple(files))

    def _translate(self, record: Record, found: Format, conversations: Conversations) -> None:
        try:
            for request in found.otlp(record.value) if found.otlp else ():
                self._telemetry.add_json(record, request, whole=found is otlp.FORMAT)
            for run in found.runs(record.value) if found.runs else ():
                try:
                    conversations.add(record, run)
                except InputError as error:  # It costs only this run.
                    self._problems.append(record.problem(str(error)))
        except InputError as error:
            self._problems.append(record.problem(str(error)))

    @cached_property
    def _redactor(self) -> "Redactor":
        from ....ingest.redaction import Redactor  # As slow to import as `telemetry`.

        return Redactor(self._settings.redact_patterns)

    def _redacted(self, step: Step) -> Step:
        if not (self._settings.redact_patterns and step.request and step.fidelity):
            return step
        content = self._redactor.content(Content(step.request, step.live, step.fidelity))
        return replace(step, request=content.request, live=content.decision, fidelity=content.fidelity)

    def _unused_outcome_settings(self) -> list[str]:
        is_set = any(getattr(self._settings, name) for name in OutcomeSettings.model_fields)
        return ["The --outcome options apply to traces, and none were given."] * is_set

    def _unused_defaults(self, runs: Sequence[Run]) -> Iterator[str]:
        """Notices for someone who gives `--model` and may think that it is the model that answers."""
        for name, given in self._defaults.items():
            requests = (step.request for run in runs for step in run.steps if step.request)
            if given != "" and (own := sum(request.body.get(name) != given for request in requests)):
                yield f"`--{name}` does not apply to {counted(own, 'step')}: the recorded request is kept."
