"""Outcomes that arrive after their runs, by run id."""

import json
from collections.abc import Sequence

from aiohttp import web

from ..ingest.posted import error_response, json_body
from ..model import InputError, Unavailable
from ..store import Store, Transaction
from ..store.tables import runs

PATH = "/v1/outcomes"
MOST_BYTES = 2**20

_OUTCOMES = {"success": True, "failure": False}
_SHAPE = '{"run_id": "…", "outcome": "success" or "failure"}'


def parse(document: object) -> list[tuple[str, bool]]:
    """Read one outcome or a list of them. Raise InputError at the first bad one."""
    found = []
    for number, entry in enumerate(document if isinstance(document, list) else [document], 1):
        run_id, outcome = (
            (entry.get("run_id"), entry.get("outcome")) if isinstance(entry, dict) else (None, None)
        )
        if not isinstance(run_id, str) or not isinstance(outcome, str) or outcome not in _OUTCOMES:
            raise InputError(f"Outcome {number} must be {_SHAPE}. None were recorded.")
        if not run_id:
            raise InputError(f"Outcome {number} has an empty run_id. None were recorded.")
        found.append((run_id, _OUTCOMES[outcome]))
    return found


def record(tx: Transaction, outcomes: Sequence[tuple[str, bool]]) -> list[str]:
    """Store outcomes, and return the ids of the runs not yet seen. Their outcomes count if they come."""
    return [run_id for run_id, success in outcomes if not runs.record_outcome(tx, run_id, success)]


def routes(store: Store) -> list[web.RouteDef]:
    async def post(request: web.Request) -> web.Response:
        body = await json_body(request, MOST_BYTES)
        if isinstance(body, web.Response):
            return body
        try:
            outcomes = parse(json.loads(body))
            unseen = await store.writing(record, outcomes)
        except InputError as error:
            return error_response(400, str(error))
        except (ValueError, RecursionError):
            return error_response(400, f"The body is not JSON. Send {_SHAPE}, or a list of those.")
        except Unavailable:
            return error_response(503, "The store can't be used now. Try again.")
        return web.json_response({"recorded": len(outcomes), "unseen_runs": unseen})

    return [web.post(PATH, post)]
