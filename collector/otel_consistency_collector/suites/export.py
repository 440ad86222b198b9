"""A selection as a file for a repository."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..providers import SPECS, editing
from ..reports.terminal import counted
from .case import Case
from .masking import Masker
from .selection import Selection

WARNING = (
    "The file holds production prompts and answers. Retention and deletion do not reach it, and redaction "
    "misses names and addresses. Read it before you commit it."
)


@dataclass(frozen=True, slots=True)
class Export:
    content: bytes  # JSON lines.
    system_prompt: str  # Of its first case.
    summary: str
    notices: tuple[str, ...]


def exported(selection: Selection, patterns: Sequence[str], *, mask_details: bool) -> Export:
    masker = Masker(patterns, details=mask_details)
    cases = [masker.case(_as_replayed(case)) for case in selection.suite.cases]
    text = "".join(json.dumps(case.to_json(), ensure_ascii=False) + "\n" for case in cases)
    notices = [*selection.notices]
    if masker.changed:
        notices.append(
            f"Text was redacted in {counted(masker.changed, 'case')}, which may change the answers."
        )
    if blind := sum(case.expect is None for case in cases):
        notices.append(
            f"No right answer is marked for {counted(blind, 'case')}, so a steadily wrong one would pass. "
            "Mark it on the pattern or the step, or write an `expect`."
        )
    steady = sum(case.steady for case in cases)
    return Export(
        text.encode(errors="backslashreplace"),  # That is JSON's own escape for a lone surrogate.
        editing.system_prompt(cases[0].request),
        f"{counted(len(cases) - steady, 'case')} and {counted(steady, 'steady one')}",
        tuple(notices),
    )


def _as_replayed(case: Case) -> Case:
    """`user`, `metadata` and their like name the customer, and no replay sends them."""
    unsent = SPECS[case.request.api].delivery_fields
    body = {name: value for name, value in case.request.body.items() if name not in unsent}
    return replace(case, request=case.request.with_body(body))
