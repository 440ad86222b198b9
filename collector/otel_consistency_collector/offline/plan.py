"""Which steps will be replayed, in which modes, and what that should cost."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from hashlib import sha256

from .. import providers
from ..budget import Cost
from ..files import OnProgress, Problem
from ..judge.forecast import EXAM, expected_call
from ..model import Json, Mode, Request, Skip, Usage
from ..model.recorded import FileFormat, Recording, Step
from ..providers.shapes import json_bytes
from ..replay import Replayer
from ..replay.outgoing import is_cool
from ..replay.prompt_size import BYTES_PER_TOKEN, expected_input
from ..reports.terminal import counted
from ..settings import ReplaySettings, Settings

_UNKNOWN_REPLY_TOKENS = 100

Place = tuple[int, int, Mode]  # The index of a run and of its step.


@dataclass(frozen=True, slots=True)
class Job:
    place: Place
    service: str
    step: Step
    request: Request
    output_tokens: int
    expected: Usage
    expected_without_n: Usage
    judge_call: tuple[str, Usage] | None  # The model and the tokens, where a call is expected.


@dataclass(frozen=True, slots=True)
class Forecast:
    """What an analysis would cost."""

    runs: int
    steps: int
    skipped: dict[Skip, int]
    cost: Cost
    cost_without_n: Cost  # Where the endpoint takes a request for each candidate.
    problems: tuple[Problem, ...]
    notices: tuple[str, ...]
    judge: Cost = field(default_factory=Cost)  # The part of either cost that is for judging.
    files: tuple[FileFormat, ...] = ()

    def to_json(self) -> Json:
        return {
            "dry_run": True,
            "runs": self.runs,
            "steps": self.steps,
            **self.cost.to_json(),
            "without_n": self.cost_without_n.to_json(),
            "judge": self.judge.to_json(),
            "skipped": [{"reason": s.value, "steps": n, "advice": s.advice} for s, n in self.skipped.items()],
            "files": [asdict(file) for file in self.files],
            "problems": [asdict(problem) for problem in self.problems],
            "notices": list(self.notices),
        }

    def __str__(self) -> str:
        lines = [f"{counted(self.runs, 'run')}, {counted(self.steps, 'step')}. Expected cost: {self.cost}."]
        if self.judge.tokens:
            lines.append(f"Of that, {self.judge} are for the judge, which is asked only about unsure pairs.")
        if self.cost_without_n != self.cost:
            lines.append(f"If the endpoint does not honour `n`: {self.cost_without_n}.")
        lines += [f"Skipping {counted(n, 'step')}, {skip}: {skip.advice}" for skip, n in self.skipped.items()]
        return "\n".join(lines)


class Plan:
    """With no `mode`, every step is replayed faithfully, and those recorded cool are also stressed.

    A `gated` plan also replays each run's `last_request`, in the place after its last step.
    """

    def __init__(
        self,
        recording: Recording,
        settings: Settings,
        mode: Mode | None,
        on_progress: OnProgress | None = None,
        *,
        gated: bool = False,
    ) -> None:
        self.recording = recording
        self.mode = mode or Mode.FAITHFUL
        self.jobs: list[Job] = []
        self.skips: dict[Place, Skip] = {}
        self._settings = settings
        self._also_stress = mode is None
        self._pricer = Replayer(ReplaySettings.model_validate({}))  # No endpoint: a dry run needs no key.
        self._requests = sha256()
        for run_index, run in enumerate(recording.runs):
            if on_progress:
                on_progress("Checking and pricing the steps", run_index, len(recording.runs))
            for step_index, step in enumerate(run.steps):
                self._add(run_index, step_index, run.service, step, self.modes(step))
            if gated and run.last_request:
                self._add(run_index, len(run.steps), run.service, run.last_request, [self.mode])

    def modes(self, step: Step) -> Iterator[Mode]:
        yield self.mode
        if self._also_stress and step.request and is_cool(step.request):
            yield Mode.STRESS

    def digest(self) -> str:
        """Of all that decides which candidates come back."""
        settings = self._settings
        routes = [(each.url, each.models, each.services, each.apis) for each in settings.endpoints]
        routes += [(name, (), (), ()) for name in settings.provider]
        asked = [settings.k, settings.output_cap, settings.replay_url, routes, self._requests.hexdigest()]
        return sha256(json.dumps(asked).encode()).hexdigest()[:32]

    def forecast(self, jobs: list[Job]) -> Forecast:
        runs = self.recording.runs
        calls = [job.judge_call for job in jobs if job.judge_call]
        exams = [(model, EXAM) for model in dict(calls)]
        judge = Cost.of(_summed(calls) + exams, self._settings)
        return Forecast(
            runs=sum(bool(run.steps) for run in runs),
            steps=sum(len(run.steps) for run in runs),
            skipped=dict(Counter(skip for (*_, mode), skip in self.skips.items() if mode is self.mode)),
            cost=self._cost(jobs, (job.expected for job in jobs)) + judge,
            cost_without_n=self._cost(jobs, (job.expected_without_n for job in jobs)) + judge,
            judge=judge,
            problems=self.recording.problems,
            notices=self.recording.notices,
            files=self.recording.files,
        )

    def _cost(self, jobs: list[Job], usages: Iterable[Usage]) -> Cost:
        models = (job.request.model for job in jobs)
        return Cost.of(_summed(zip(models, usages, strict=True)), self._settings, replays=len(jobs))

    def _add(self, run_index: int, step_index: int, service: str, step: Step, modes: Iterable[Mode]) -> None:
        request, k = step.request, self._settings.k
        skip = step.skip or (request and providers.check(request, self._settings.allowed_fields))
        if skip or request is None:
            self.skips |= {(run_index, step_index, mode): skip or Skip.NO_CONTENT for mode in modes}
            return
        body, reply = json_bytes(request.body), _reply_tokens(step)
        self._requests.update(body)
        measured = replace(request, input_tokens=expected_input(request, len(body)))  # Once for all modes.
        call = expected_call(self._settings, measured, step.live, reply)
        for mode in modes:
            place = run_index, step_index, mode
            self._requests.update(repr((place, service, request.api)).encode())
            together, without_n = (
                self._pricer.expected_usage(
                    measured, k=k, mode=mode, independent=singly, request_bytes=len(body), output_tokens=reply
                )
                for singly in (False, True)
            )
            self.jobs.append(Job(place, service, step, request, reply, together, without_n, call))


def _summed(usages: Iterable[tuple[str, Usage]]) -> list[tuple[str, Usage]]:
    """Sums of prompts of about one length, which have one rate. Looking a price up takes a millisecond."""
    sums: dict[tuple[str, int], Usage] = {}
    for model, usage in usages:
        key = model, (usage.input_tokens // usage.requests - 1) // 1000
        sums[key] = sums[key] + usage if key in sums else usage
    return [(model, usage) for (model, _), usage in sums.items()]


def _reply_tokens(step: Step) -> int:
    if step.output_tokens or step.live is None:
        return step.output_tokens or _UNKNOWN_REPLY_TOKENS
    calls = sum(len(call.name) + len(call.arguments) for call in step.live.tool_calls)
    return (len(step.live.text) + calls) // BYTES_PER_TOKEN + 1
