"""`analyze --html`: the inspector's pages, from its templates, as one file with no script."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from hashlib import sha256

from markupsafe import Markup

from ...model import Mode
from ...reports.analysis.results import Findings
from ...store.queries.browsing import Show
from ...store.tables.labels import UNKNOWN
from .. import rendering
from ..links import link
from ..queries import OfAgent, OverviewQuery, Query, RunsQuery, StepsQuery
from ..views.paging import Paging
from ..views.runs import RunList
from ..views.steps import Split, StepList, StepRow
from .views import Views, overview_of, reliability_of, views_of, worst_first

_Sheet = tuple[str, str, Query | None, object]  # A page's link, template, query and view.


def analysis_html(analysis: Findings) -> str:
    views = views_of(analysis)
    stressed = analysis.mode is Mode.FAITHFUL and any(card.stress for card in analysis.runs)
    modes = [analysis.mode, Mode.STRESS] if stressed else [analysis.mode]
    names = {run.run.id: run.run.name for run in views.runs}
    pages = [
        (
            href[1:],
            Markup(rendering.page(name, query=query, place=None, view=view, run_names=names, **_IN_A_FILE)),
        )
        for href, name, query, view in _sheets(analysis, views, modes)
    ]
    menu = [
        ("Overview", _anchor("/", mode=analysis.mode)),
        ("Steps", _anchor("/steps", mode=analysis.mode)),
        ("Runs", _anchor("/runs")),
        ("Pass^k", _anchor("/reliability")),
        *([("Stress", _anchor("/", mode=Mode.STRESS))] if stressed else []),
    ]
    return rendering.file("file", pages=pages, menu=menu)


def _anchor(path: str, base: Mapping[str, object] | None = None, **changes: object) -> str:
    """What a link of the inspector's becomes in the file."""
    _, _, query = link(path, base, **changes).partition("?")
    name = path.strip("/").replace("/", "-") or "overview"
    if not query:
        return f"#{name}"
    return f"#{name}-{sha256(repr(sorted(query.split('&'))).encode()).hexdigest()[:12]}"


_IN_A_FILE = {"layout": "sheet.html", "link": _anchor, "live": False}


def _sheets(analysis: Findings, views: Views, modes: list[Mode]) -> Iterator[_Sheet]:
    for step in views.steps:
        yield _anchor(f"/steps/{step.step.id}"), "step", None, step
    for run in views.runs:
        yield _anchor(f"/runs/{run.run.id}"), "run", None, run
    runs = sorted(
        (run.run for run in views.runs), key=lambda run: (not run.scored, run.lowest_stability or 0)
    )
    yield _anchor("/runs"), "runs", RunsQuery(), RunList(runs, Paging())
    yield _anchor("/reliability"), "reliability", OfAgent(), reliability_of(analysis)
    for mode in reversed(modes):  # The stylesheet opens the file at its last page.
        yield from _step_lists(worst_first(views, mode), mode)
        yield (
            _anchor("/", mode=mode),
            "overview",
            OverviewQuery(mode=mode),
            overview_of(analysis, views, mode),
        )


def _step_lists(scored: list[tuple[StepRow, Split]], mode: Mode) -> Iterator[_Sheet]:
    """The flagged steps, and the list that each site of the overview links to."""
    flagged = StepList([row for row, split in scored if split.flagged], Paging())
    yield _anchor("/steps", mode=mode), "steps", StepsQuery(mode=mode), flagged
    by_site: dict[tuple[str, ...], list[tuple[StepRow, Split]]] = defaultdict(list)
    for row, split in scored:
        by_site[row.service, row.agent, row.model, row.site].append((row, split))
    for place, own in by_site.items():
        service, agent, model, site = (name or UNKNOWN for name in place)
        rows = [row for row, split in own if split.flagged]
        show: Show = "flagged" if rows else "all"
        # Not validated: a file's names are not bounded as a request's are.
        query = StepsQuery.model_construct(mode=mode, site=site, show=show)
        href = _anchor("/steps", service=service, agent=agent, model=model, site=site, mode=mode, show=show)
        yield href, "steps", query, StepList(rows or [row for row, _ in own], Paging())
