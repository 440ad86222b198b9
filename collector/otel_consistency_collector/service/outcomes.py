"""Outcomes that arrive apart from their runs: in other telemetry, or by a run, trace or conversation id."""

import json
import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from aiohttp import web

from ..ingest.posted import error_response, json_body
from ..metrics import Meter
from ..metrics.operations import OUTCOMES
from ..model import InputError, OutcomeReport, OutcomeSource, Unavailable
from ..model.ids import normalize_id
from ..pipeline import outcomes as matching
from ..pipeline.outcomes import WHY_LEFT_OUT, Fate
from ..store import Store, Transaction
from ..store.tables import runs
from ..store.tables.outcomes import any_due

PATH = "/v1/outcomes"
MOST_BYTES = 2**20
KINDS_OF_ID = ("run", "trace", "conversation")  # The narrowest first.

_log = logging.getLogger(__name__)
_ASKED_FOR_BY_NAME = (OutcomeSource.EVALUATION, OutcomeSource.ATTRIBUTE)
_OUTCOMES = {"success": True, "failure": False}
_SHAPE = '{"run_id": "…", "outcome": "success" or "failure"}, or have a trace_id or conversation_id instead'
_TRACE_ID = re.compile(r"(?:0x)?([0-9a-f]{32})", re.IGNORECASE)


class LateOutcome(NamedTuple):
    id: str  # As it was given.
    report: OutcomeReport


def parse(document: object) -> list[LateOutcome]:
    """Read one outcome or a list of them. Raise InputError at the first bad one."""
    found = []
    for number, entry in enumerate(document if isinstance(document, list) else [document], 1):
        try:
            found.append(_late_outcome(entry if isinstance(entry, dict) else {}))
        except InputError as error:
            raise InputError(f"Outcome {number} {error} None were recorded.") from None
    return found


def _late_outcome(entry: dict[str, object]) -> LateOutcome:
    key = next((f"{kind}_id" for kind in KINDS_OF_ID if entry.get(f"{kind}_id") is not None), "run_id")
    id, outcome = entry.get(key), entry.get("outcome")
    if not isinstance(id, str) or not isinstance(outcome, str) or outcome not in _OUTCOMES:
        raise InputError(f"must be {_SHAPE}.")
    if not id:
        raise InputError(f"has an empty {key}.")
    report = OutcomeReport(source=OutcomeSource.REPORTED, success=_OUTCOMES[outcome], at=0)
    if key == "run_id":
        return LateOutcome(id, replace(report, run_id=normalize_id(id)))
    if key == "conversation_id":
        return LateOutcome(id, replace(report, conversation_id=normalize_id(id)))
    digits = _TRACE_ID.fullmatch(id.strip())
    if not digits or not int(digits[1], 16):
        raise InputError("has a trace_id that is not 32 hexadecimal digits, or is all zeros.")
    return LateOutcome(id, replace(report, trace_id=bytes.fromhex(digits[1])))


def record(tx: Transaction, given: Sequence[LateOutcome]) -> list[Fate]:
    """Store outcomes in the order given. Those whose runs have not been seen count if they come."""
    fates = []
    for is_by_name, group in groupby((each.report for each in given), key=lambda report: bool(report.run_id)):
        if is_by_name:  # These wait in a run of their own, for as long as runs are kept.
            seen = [runs.record_outcome(tx, report.run_id, bool(report.success)) for report in group]
            fates += [Fate.MATCHED if is_seen else Fate.WAITING for is_seen in seen]
        else:
            fates += matching.record(tx, [replace(report, at=tx.now) for report in group])
    return fates


@dataclass(frozen=True)
class Outcomes:
    """Takes outcomes for `serve`, and counts what becomes of them."""

    store: Store
    meter: Meter
    _logged: set[tuple[OutcomeSource, Fate]] = field(default_factory=set, init=False)

    def count_unreadable(self, reports: Sequence[OutcomeReport]) -> None:
        """The other reports of a batch are stored with it, and wait for `retry_waiting`."""
        self._count((report, Fate.UNREADABLE) for report in reports if report.success is None)

    async def retry_waiting(self) -> None:
        while await self.store.reading(any_due):
            self._count(await self.store.writing(matching.retry))

    def _count(self, settled: Iterable[tuple[OutcomeReport, Fate]]) -> None:
        counts = Counter((report.source, fate) for report, fate in settled if fate is not Fate.WAITING)
        for (source, fate), count in counts.items():
            self.meter.count(OUTCOMES, source.value, fate.value, amount=count)
            if source in _ASKED_FOR_BY_NAME and fate in WHY_LEFT_OUT and (source, fate) not in self._logged:
                self._logged.add((source, fate))
                cause = WHY_LEFT_OUT[fate].format(source)
                _log.warning("An %s gave no outcome: %s %s counts any more.", source, cause, OUTCOMES.name)

    async def post(self, request: web.Request) -> web.Response:
        body = await json_body(request, MOST_BYTES)
        if isinstance(body, web.Response):
            return body
        try:
            given = parse(json.loads(body))
            fates = list(zip(given, await self.store.writing(record, given), strict=True))
        except InputError as error:
            return error_response(400, str(error))
        except (ValueError, RecursionError):
            return error_response(
                400, f"The body is not JSON. An outcome, or each of a list, must be {_SHAPE}."
            )
        except Unavailable:
            return error_response(503, "The store can't be used now. Try again.")
        self._count((each.report, fate) for each, fate in fates)
        unseen, ambiguous = (
            [each.id for each, fate in fates if fate is f] for f in (Fate.WAITING, Fate.AMBIGUOUS)
        )
        answer = {"recorded": len(given) - len(ambiguous), "unseen_runs": unseen}
        return web.json_response(answer | ({"ambiguous": ambiguous} if ambiguous else {}))
