"""Guidelines and their reports, for a terminal or as JSON."""

from collections.abc import Sequence
from dataclasses import asdict

from ..guidelines import Details, Generated, Guideline, Report, Status, review
from ..guidelines.drafting import Result
from ..guidelines.tasks import imported_tasks
from ..model import Json
from ..reports.terminal import aligned, printable

_WHOLE = 100_000  # A reviewer must see all of it.
_NEW_SOURCES = "Tasks are matched with its new sources once you approve it again. Verify it first."
_SKIPPED = {
    Result.MALFORMED: "the answer was not the JSON that was asked for",
    Result.EMPTY: "the answer was empty",
    Result.OVERLONG: "the answer was too long",
    Result.PERSONAL: "the answer held an id or a personal detail",
}


def scope(guideline: Guideline) -> str:
    agent = "every agent" if guideline.agent is None else guideline.agent or "the unnamed agent"
    return printable(agent if guideline.service is None else f"{agent} in {guideline.service}", 80)


def _status(guideline: Guideline) -> str:
    return f"{guideline.status} (override)" if guideline.overridden else str(guideline.status)


def table(found: Sequence[Guideline]) -> str:
    if not found:
        return "No guidelines. `generate` writes them from flagged steps, and `import` reads a file."
    rows = [
        (
            str(one.id),
            _status(one),
            one.verdict or "unverified",
            scope(one),
            printable(one.wording.content, 120),
        )
        for one in found
    ]
    return "\n".join([*aligned([("ID", "STATUS", "VERDICT", "FOR", "GUIDELINE"), *rows]), *_warnings(found)])


def _warnings(found: Sequence[Guideline]) -> list[str]:
    return [
        f"Warning: guideline {one.id} is in use, and was found {one.verdict.replace('_', ' ')}. "
        f"To stop that: otel-consistency guidelines retire {one.id}"
        for one in filter(review.is_harmful_in_use, found)
    ]


def details(shown: Details) -> str:
    guideline, wording = shown.guideline, shown.guideline.wording
    facts = [
        ("For", scope(guideline)),
        ("Category", wording.category),
        ("Rationale", wording.rationale),
        *(("To do", step) for step in wording.implementation_steps),
        ("Support", str(guideline.support)),
        *(
            (
                "New source" if shown.is_new(source) else "Source",
                f"step {source.step} at {source.site}: {source.task}",
            )
            for source in shown.sources
        ),
        *(("Source", task.text) for task in imported_tasks(guideline)),
    ]
    lines = [
        f"Guideline {guideline.id}: {_status(guideline)}",
        *_warnings([guideline]),
        *aligned([(name, printable(value, _WHOLE)) for name, value in facts if value]),
        *([_NEW_SOURCES] if any(map(shown.is_new, shown.sources)) else []),
        "",
        "An agent would get this at the end of its system prompt:",
        *(f"  {line}" for line in shown.injected.splitlines()),
        "",
        report(shown.report) if shown.report else "It has not been verified.",
    ]
    return "\n".join([*lines, *conflicts(shown.conflicts)])


def report(found: Report) -> str:
    lines = [f"Verdict: {found.verdict}", *(f"  {reason}" for reason in found.reasons)]
    if found.rows:
        rows = [
            (row.name, *map(str, (row.steps, row.guided, row.without, row.placebo))) for row in found.rows
        ]
        lines += ["", *aligned([("", "Steps", "With it", "Without", "Placebo"), *rows])]
        lines.append(f"Intervals are 95%, for these steps. It took {found.tokens:,} tokens.")
    return "\n".join(lines)


def conflicts(rivals: Sequence[Guideline]) -> list[str]:
    return [
        f"May conflict with guideline {other.id} ({other.status}): {printable(other.wording.content, 200)}"
        for other in rivals
    ]


def generated(result: Generated) -> str:
    steps = ", ".join(map(str, result.steps))
    if not (kept := result.guideline):
        return f"Skipped steps {steps}: {_SKIPPED[result.result]}. {result.advice}".strip()
    how = "Wrote" if result.result is Result.WRITTEN else f"Merged steps {steps} into {kept.status}"
    return "\n".join(
        [
            f"{how} guideline {kept.id}: {printable(kept.wording.content, _WHOLE)}",
            *([_NEW_SOURCES] if kept.status is Status.APPROVED else []),
            *conflicts(result.conflicts),
        ]
    )


def as_json(guideline: Guideline) -> Json:
    fields = asdict(guideline)
    del fields["entity"]
    return {"id": guideline.id, **fields.pop("wording"), **fields}


def details_json(shown: Details) -> Json:
    return {
        **as_json(shown.guideline),
        "injected": shown.injected,
        "sources": [
            {"step": s.step, "site": s.site, "task_id": s.task_id, "task": s.task, "new": shown.is_new(s)}
            for s in shown.sources
        ],
        "report": shown.report and shown.report.to_json(),
        "conflicts": [other.id for other in shown.conflicts],
    }
