"""All that the inspector answers. Each route is a page at its path, and JSON at `/api` and its path."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, get_type_hints

from . import feedback, reviewing
from .context import ViewContext
from .queries import Query, Upload
from .views import changes, guidelines, jobs, notices, overview, patterns, reliability, runs, steps, suites


@dataclass(frozen=True, slots=True)
class Route:
    method: Literal["GET", "POST"]
    path: str
    answer: Callable[
        [ViewContext, Any], Awaitable[Any]
    ]  # Its annotations say what is asked and what comes back.
    summary: str
    template: str = ""  # With neither this nor `then`, the route is in the API alone.
    then: str = ""  # Where a browser goes after the action, with the id of the answer filled in.

    @property
    def api_path(self) -> str:
        return "/api/overview" if self.path == "/" else f"/api{self.path}"

    @property
    def query(self) -> type[Query]:
        query: type[Query] = list(get_type_hints(self.answer).values())[1]
        return query

    @property
    def takes_file(self) -> bool:
        return self.query is Upload

    @property
    def view(self) -> Any:
        return get_type_hints(self.answer)["return"]


_GUIDELINE, JOB = "/guidelines/{id}", "/jobs/{id}"
_PATTERN = "/patterns/{id}"

ROUTES = (
    Route("GET", "/", overview.overview, "Sites, worst first, with the trend and skips", "overview"),
    Route("GET", "/reliability", reliability.reliability, "Pass^k against k, by agent", "reliability"),
    Route("GET", "/steps", steps.step_list, "Scored steps, worst first", "steps"),
    Route("GET", "/steps/{id}", steps.step_detail, "A step, with its candidates in their groups", "step"),
    Route("GET", "/steps/{id}/request", steps.step_request, "A step's whole request, as recorded"),
    Route("POST", "/steps/{id}/same", feedback.same_answers, "Rule answers one decision", then="/rules"),
    Route("POST", "/steps/{id}/right", feedback.right_answer, "Mark the right answer", then="/steps/{id}"),
    Route("GET", "/patterns", patterns.pattern_list, "What flagged steps are torn between", "patterns"),
    Route("GET", _PATTERN, patterns.pattern_detail, "A pattern's cause, examples and steps", "pattern"),
    Route("GET", "/patterns/{id}/suite", suites.suite_preview, "The cases that a pattern makes", "suite"),
    Route(
        "GET", "/patterns/{id}/suite/export", suites.suite_export, "Those, as a file of production prompts"
    ),
    Route("POST", "/patterns/{id}/try", suites.try_fix, "Replay them without and with a fix", then=JOB),
    Route("POST", f"{_PATTERN}/same", feedback.same_pattern, "Rule its sides one decision", then="/rules"),
    Route("POST", f"{_PATTERN}/right", feedback.right_option, "Mark its right side", then=_PATTERN),
    Route("GET", "/rules", patterns.rule_list, "Same-decision rules", "rules"),
    Route("POST", "/rules/{id}/undo", feedback.undo, "End a rule, and restore the scores", then="/rules"),
    Route("GET", "/runs", runs.run_list, "Sampled runs, latest first", "runs"),
    Route("GET", "/runs/{id}", runs.run_detail, "A run and its steps", "run"),
    Route("GET", "/traces/{trace_id}", runs.trace, "The steps and runs of a trace", "trace"),
    Route("GET", "/changes", changes.change_list, "Probes, provider changes and releases", "changes"),
    Route("GET", "/changes/{id}", changes.change_detail, "Each probe, before and after a change", "change"),
    Route("POST", "/changes/{id}/accept", changes.accept, "Take a new baseline", then="/changes/{id}"),
    Route("GET", "/guidelines", guidelines.guideline_list, "Guidelines", "guidelines"),
    Route("GET", "/guidelines/export", guidelines.export, "Guidelines as ALTK-Evolve's entities"),
    Route("POST", "/guidelines/import", reviewing.import_file, "Add ALTK-Evolve's entities", "imported"),
    Route("POST", "/guidelines/generate", reviewing.generate, "Have a model write guidelines", then=JOB),
    Route("GET", _GUIDELINE, guidelines.guideline_detail, "A guideline and its report", "guideline"),
    Route("POST", f"{_GUIDELINE}/verify", reviewing.verify, "Test it by replay", then=JOB),
    Route("POST", f"{_GUIDELINE}/approve", reviewing.approve, "Let it reach agents", then=_GUIDELINE),
    Route("POST", f"{_GUIDELINE}/reject", reviewing.reject, "Turn it down", then=_GUIDELINE),
    Route("POST", f"{_GUIDELINE}/retire", reviewing.retire, "Take it out of use", then=_GUIDELINE),
    Route("GET", "/notices", notices.notices, "Failing endpoints, and harmful guidelines that are in use"),
    Route("GET", "/jobs", jobs.job_list, "Jobs that were started, latest first", "jobs"),
    Route("GET", JOB, jobs.job, "A job's cost, progress and result", "job"),
    Route("POST", f"{JOB}/cancel", jobs.cancel, "Stop a job", then=JOB),
)


def route_at(method: str, path: str) -> Route | None:
    """Find the route of a page's path."""
    of_method = (route for route in ROUTES if route.method == method)
    return next((r for r in of_method if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", r.path), path)), None)
