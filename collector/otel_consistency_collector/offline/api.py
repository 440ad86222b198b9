"""The public Python API. Each function blocks, and works inside a running event loop too."""

import json
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..files import Source, json_records
from ..model import InputError, Mode
from ..settings import Settings
from ..settings.loading import load
from ..suites import Gate, SuiteResult
from .analyzing import Analysis, analyze_plan
from .blocking import run_blocking
from .candidate_sets import candidate_set
from .plan import Forecast, Plan
from .progress import Progress
from .readers.runs import read_runs
from .readers.suite import read_fix, read_suite
from .scoring import ScoredSet, Scores, score_records, score_sets
from .suite_run import run_cases

Runs = Source | Mapping[str, Any] | Iterable[Any]


def score(
    candidates: Iterable[Any], *, tools: Any = None, question: str | None = None, **options: Any
) -> ScoredSet:
    """Compare answers to one request: messages, choices or responses, as dicts, SDK objects or text.

    `tools` is the request's list of tools, and `question` the user's message. `options` are settings, such
    as `flag_below=0.7`.
    """
    if isinstance(candidates, str | os.PathLike | Mapping):
        raise InputError("Give `score` a list of candidates. For a file, use `score_file`.")
    settings = _settings(options)
    saved = {"candidates": _plain(list(candidates)), "tools": _plain(tools), "question": question}
    given = candidate_set(saved, default_id=None)
    return run_blocking(lambda: score_sets([given], settings, None)).sets[0]


def score_file(
    path: Source, *, token_limit: int | None = None, encoding: str | None = None, **options: Any
) -> Scores:
    """As `otel-consistency score`. Bad records are in the result's `problems`."""
    settings = _settings(options)
    _check_limit(token_limit)
    scores = run_blocking(lambda: score_records(json_records(path, encoding), settings, token_limit))
    if not scores.sets:
        raise InputError(
            "\n".join([*map(str, scores.problems[:5]), f"There is no set of candidates in {path}."])
        )
    return scores


def analyze(
    runs: Runs,
    *,
    model: str | None = None,
    temperature: float | None = None,
    mode: str | None = None,
    encoding: str | None = None,
    token_limit: int | None = None,
    fresh: bool = False,
    gated: bool = False,
    progress: bool = False,
    **options: Any,
) -> Analysis:
    """As `otel-consistency analyze`, on a path, a run as a file would hold it, or a list of either.

    `options` are settings, such as `replay_url` and `k`. `progress` reports on stderr. `gated` also replays
    the last request of a run that may be a saved request, for `passes` to see. Raises InputError where there
    is nothing to analyze, and Unavailable where the endpoint fails; the same call then resumes.
    """
    settings = _settings(options)
    _check_limit(token_limit)
    with Progress(sys.stderr if progress else None) as shown:
        plan = _plan(
            runs,
            settings,
            mode,
            gated=gated,
            model=model,
            temperature=temperature,
            encoding=encoding,
            on_progress=shown.update,
        )
        for notice in plan.recording.notices:
            shown.notice(notice)
        return run_blocking(lambda: analyze_plan(plan, settings, shown, token_limit=token_limit, fresh=fresh))


def forecast(
    runs: Runs,
    *,
    model: str | None = None,
    temperature: float | None = None,
    mode: str | None = None,
    encoding: str | None = None,
    **options: Any,
) -> Forecast:
    """What `analyze` would cost, as `--dry-run` says it. It needs no endpoint."""
    plan = _plan(runs, _settings(options), mode, model=model, temperature=temperature, encoding=encoding)
    return plan.forecast(plan.jobs)


def run_suite(
    path: Source,
    *,
    system_prompt: str | os.PathLike[str] | None = None,
    edited_from: str | os.PathLike[str] | None = None,
    append_system_prompt: str | os.PathLike[str] | None = None,
    tools: Iterable[Any] | os.PathLike[str] | None = None,
    model: str | None = None,
    temperature: float | None = None,
    mode: str = Mode.FAITHFUL,
    fail_under: float = 1,
    min_right: float | None = None,
    max_failures: int = 0,
    encoding: str | None = None,
    token_limit: int | None = None,
    progress: bool = False,
    **options: Any,
) -> SuiteResult:
    """As `otel-consistency suite run`. The result is true only if the suite passed, and prints its report.

    A prompt is its text, or a `Path` to read it from; `tools` is a list or a `Path`. `options` are settings.
    Raises InputError where there is no case or no endpoint.
    """
    settings = _settings(options)
    _check_limit(token_limit)
    if mode not in (*Mode,):
        raise InputError(f"`mode` must be {' or '.join(Mode)}.")
    given = tools if tools is None or isinstance(tools, str | os.PathLike) else _plain(list(tools))
    fix = read_fix(
        system_prompt=system_prompt,
        edited_from=edited_from,
        appended=append_system_prompt,
        tools=given,
        model=model,
        temperature=temperature,
    )
    gate, suite = Gate(fail_under, min_right, max_failures), read_suite([path], encoding)
    with Progress(sys.stderr if progress else None) as shown:
        return run_blocking(
            lambda: run_cases(suite, fix, gate, Mode(mode), settings, shown, token_limit=token_limit)
        )


def _plan(
    runs: Runs,
    settings: Settings,
    mode: str | None,
    *,
    temperature: float | None,
    gated: bool = False,
    **reading: Any,
) -> Plan:
    if mode not in (None, *Mode):
        raise InputError(f"`mode` must be {' or '.join(Mode)}.")
    if temperature is not None and not (isinstance(temperature, int | float) and 0 <= temperature <= 2):
        raise InputError("`temperature` must be a number from 0 to 2.")
    given: list[Any] = [runs] if isinstance(runs, str | os.PathLike | Mapping) else list(runs)
    paths = [item for item in given if isinstance(item, str | os.PathLike)]
    values = [_plain(item) for item in given if not isinstance(item, str | os.PathLike)]
    recording = read_runs(paths, values, settings, temperature=temperature, **reading)
    if not recording.has_steps:
        causes = [*map(str, recording.problems[:5]), *recording.notices]
        raise InputError("\n".join([*causes, "There is no model call to replay."]))
    return Plan(recording, settings, Mode(mode) if mode else None, gated=gated)


def _check_limit(token_limit: object) -> None:
    if token_limit is not None and not (isinstance(token_limit, int | float) and token_limit >= 1):
        raise InputError("`token_limit` must be a number from 1 up, or None for no limit.")


def _settings(options: dict[str, Any]) -> Settings:
    config = options.pop("config", None)
    if unknown := sorted(options.keys() - Settings.model_fields.keys()):
        raise InputError(f"There is no option `{unknown[0]}`. Options are the flags, with _ in place of -.")
    return load(options, config and Path(config))


def _plain(value: Any) -> Any:
    """As a file would hold it. An agent's history often has the SDK's own objects among its dicts."""

    def unpack(item: Any) -> Any:
        if hasattr(item, "model_dump"):
            return item.model_dump(mode="json", exclude_none=True)
        return dict(item) if isinstance(item, Mapping) else str(item)

    try:
        return json.loads(json.dumps(value, default=unpack))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"The given data can't be written as JSON: {error}.") from None
