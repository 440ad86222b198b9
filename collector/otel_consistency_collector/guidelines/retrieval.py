"""Which approved guidelines a run gets, and the route at which an agent asks."""

import json
import logging
from dataclasses import dataclass
from hashlib import sha256
from time import monotonic

from aiohttp import web

from ..ingest.posted import error_response, json_body
from ..metrics import Meter
from ..metrics.guidelines import RETRIEVALS
from ..model import InputError, Unavailable
from ..model.ids import normalize_id
from ..store import Store, Transaction
from ..store.tables import guidelines
from ..store.tables.guidelines import Guideline, Status
from ..store.tables.labels import Labels
from .embeddings import Matcher
from .prompt import line, prompt_text
from .statistics.trial import GUIDED, HELD_BACK, SAME, SIMILAR, UNRELATED
from .tasks import Task, keys_of, source_tasks

PATH = "/v1/guidelines"
MOST_BYTES = 2**16
LONGEST_TEXT = 12_000  # Characters that one run can get.

_FIELDS = ("service", "agent", "run_id", "task_id", "task")
_MOST_IN_FLIGHT = 64
_SECONDS_BETWEEN_LOGS = 60
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Retrieved:
    guidelines: list[Guideline]  # By id, so that runs with the same ones share a cached prompt.
    relation: str


class Retriever:
    """Finds up to `most` approved guidelines for a task."""

    def __init__(self, store: Store, matcher: Matcher, most: int) -> None:
        self._store, self._matcher, self._most = store, matcher, most

    async def retrieve(self, service: str, agent: str, task: Task) -> Retrieved:
        """The store is read every time, so a guideline that is retired is gone at once, on all replicas."""
        approved = await self._store.reading(_approved, service, agent)
        keys = [keys_of(guideline, tasks) for guideline, tasks in approved]
        flat = [key for own in keys for key in own]
        cosines = iter((await self._matcher.similarities([task.text], flat))[0] if flat else ())
        ranked = []
        for (guideline, tasks), own in zip(approved, keys, strict=True):
            closeness = max([next(cosines) for _ in own])
            is_same = any(task.is_same(source) for source in tasks)
            if is_same or closeness >= self._matcher.threshold:
                ranked.append((is_same, closeness, guideline))
        ranked.sort(key=lambda found: found[:2], reverse=True)
        distinct: dict[str, Guideline] = {}
        for *_, guideline in ranked:
            distinct.setdefault(line(guideline.wording), guideline)
        best = list(distinct.values())[: self._most]
        while len(prompt_text(guideline.wording for guideline in best)) > LONGEST_TEXT:
            best.pop()
        relation = UNRELATED if not ranked else SAME if ranked[0][0] else SIMILAR
        return Retrieved(sorted(best, key=lambda guideline: guideline.id), relation)


def _approved(tx: Transaction, service: str, agent: str) -> list[tuple[Guideline, list[Task]]]:
    found = guidelines.for_agent(tx, service, agent, Status.APPROVED)
    sources = guidelines.sources(tx, [guideline.id for guideline in found])
    return [(one, source_tasks(one, [s for s in sources[one.id] if s.reviewed])) for one in found]


def arm_of(run_id: str, holdback: float) -> str:
    """By the run's id, so that every process and replica agrees. The prefix sets it apart from sampling."""
    digest = sha256(f"guideline arm {run_id}".encode(errors="replace")).digest()
    return HELD_BACK if int.from_bytes(digest[:6]) / 2**48 < holdback else GUIDED


class RetrievalRoute:
    """Answers an agent's request for its run's guidelines."""

    def __init__(
        self, retriever: Retriever, *, holdback: float, store: Store, labels: Labels, meter: Meter
    ) -> None:
        self._retriever, self._holdback = retriever, holdback
        self._store, self._labels, self._meter = store, labels, meter
        self._in_flight = 0
        self._quiet_until = 0.0

    async def post(self, request: web.Request) -> web.Response:
        body = await json_body(request, MOST_BYTES)
        if isinstance(body, web.Response):
            return body
        asked = _parse(body)
        if asked is None:
            return error_response(
                400, "Send a JSON object of strings: run_id and task, and service, agent and task_id."
            )
        self._in_flight += 1
        try:
            return await self._answer(**asked)
        except (InputError, Unavailable) as error:
            if monotonic() >= self._quiet_until:
                self._quiet_until = monotonic() + _SECONDS_BETWEEN_LOGS
                _log.warning("Runs go on without guidelines. %s", error)
            return error_response(
                503, "Guidelines can't be looked up now. The collector's log has the cause."
            )
        finally:
            self._in_flight -= 1

    async def _answer(self, service: str, agent: str, run_id: str, task_id: str, task: str) -> web.Response:
        result = "failed"
        service, agent = normalize_id(service), normalize_id(agent)
        labels = await self._labels_of(service, agent)
        try:
            if self._in_flight > _MOST_IN_FLIGHT:
                raise Unavailable("Too many are being looked up at once. Check the embeddings.")
            # Both arms take the same work and time, so a run that gives up waiting is lost to both alike.
            found = await self._retriever.retrieve(service, agent, Task.of(task_id, task))
            arm = arm_of(run_id, self._holdback)
            given = found.guidelines if arm == GUIDED else []
            result = "injected" if given else "held_back" if found.guidelines else "nothing_related"
        finally:
            self._meter.count(RETRIEVALS, *labels, result)
        text = prompt_text(guideline.wording for guideline in given)
        ids = [guideline.id for guideline in given]
        answer = {"text": text, "ids": ids, "arm": arm, "relation": found.relation}
        return web.json_response(text=json.dumps(answer, ensure_ascii=False))

    async def _labels_of(self, service: str, agent: str) -> tuple[str, str]:
        """Admitting a label takes the store's write lock, which ingest may hold."""
        cached = self._labels.cached_agent(service, agent)
        return cached or await self._store.writing(self._labels.agent, service, agent)


def _parse(body: bytes) -> dict[str, str] | None:
    try:
        document = json.loads(body)
        asked = {name: document.get(name, "") for name in _FIELDS}
    except (ValueError, RecursionError, AttributeError):
        return None
    return asked if all(isinstance(value, str) for value in asked.values()) and asked["run_id"] else None
