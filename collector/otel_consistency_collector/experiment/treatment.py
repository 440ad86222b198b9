"""What an experiment sends, and what that should cost."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from ..budget import Cost
from ..judge.forecast import EXAM, expected_call
from ..model import Decision, Mode, Request, Upstream, Usage
from ..providers import directory, routes
from ..replay import Endpoint, Replayer
from ..settings import Settings

S = TypeVar("S")  # Names a step.
A = TypeVar("A")  # Names an arm.


@dataclass(frozen=True, slots=True)
class Treatment:
    """What one arm sends for one step."""

    request: Request
    endpoint: Endpoint | None  # With none, it can be priced but not replayed.
    mode: Mode = Mode.FAITHFUL
    output_tokens: int = 0  # Of the live reply, where that is known.


Design = Mapping[S, Mapping[A, Treatment]]  # By step, then by arm.


def with_model(request: Request, model: str, replayer: Replayer, service: str) -> Request:
    """Whoever names another model asks for that model's endpoint, whichever provider the step went to."""
    if not model:
        return request
    upstream = request.upstream
    route = "" if routes.read(upstream.route).deployment else upstream.route  # It stood for the old model.
    changed = replace(request, body={**request.body, "model": model}, upstream=replace(upstream, route=route))
    stays = directory.maker_of(model) == directory.maker_of(request.model) and replayer.route(
        service, changed
    )
    return changed if stays else replace(changed, upstream=Upstream())


def batches(candidates: int, k: int) -> list[int]:
    """No more at once than in any other replay, which the endpoint is known to take."""
    return [min(k, candidates - start) for start in range(0, candidates, k)]


def forecast(
    design: Design[S, A],
    wanted: Mapping[tuple[S, A], int],
    *,
    replayer: Replayer,
    settings: Settings,
    answers: Mapping[S, Decision | None] | None = None,
    without_n: bool = False,
) -> Cost:
    """Price drawing the `wanted` candidates. It is safe in any thread.

    Judging is priced for the steps in `answers`, by whether a typical answer has free text.
    """

    def replays() -> Iterator[tuple[str, Usage]]:
        for (step, arm), candidates in wanted.items():
            each, sizes = design[step][arm], batches(candidates, settings.k)
            for k in set(sizes):
                usage = replayer.expected_usage(
                    each.request, k=k, mode=each.mode, independent=without_n, output_tokens=each.output_tokens
                )
                yield from [(each.request.model, usage)] * sizes.count(k)

    firsts = ((next(iter(design[step].values())), answer) for step, answer in (answers or {}).items())
    due = (expected_call(settings, each.request, answer, each.output_tokens) for each, answer in firsts)
    calls = [call for call in due if call]
    return Cost.of([*replays(), *calls, *((model, EXAM) for model in dict(calls))], settings)
