"""Guidelines as ALTK-Evolve's entities, in and out."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..files import Problem, Source, UserFile, records_of
from ..model import InputError, Json, Mode
from ..model.ids import normalize_id, printable
from ..store import Transaction
from ..store.tables import guidelines
from ..store.tables.guidelines import CATEGORIES, LOCK, Guideline, Status, Wording
from . import review
from .prompt import one_line
from .tasks import Task, imported_tasks, source_tasks

MOST_ENTRIES = 20_000
LONGEST_CONTENT, LONGEST_TRIGGER = 2000, 1000  # Characters. These two go into a prompt.
LARGEST_ENTRY = 100_000  # Characters of JSON, without its source tasks.
MOST_SOURCE_TASKS = 1000
_PROBLEMS_SHOWN = 5

_Name = Annotated[str, Field(max_length=200)]


class _SourceTask(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    id: _Name
    digest: str = Field(pattern="^([0-9a-f]{32})?$")  # Of the text before it was masked.
    text: str = Field(max_length=10_000)


class _Metadata(BaseModel):
    model_config = ConfigDict(strict=True)

    category: Literal["strategy", "recovery", "optimization"] | None = None
    trigger: Annotated[str, Field(max_length=LONGEST_TRIGGER)] | None = None
    rationale: str | None = None
    implementation_steps: list[str] | None = None
    task_description: str | None = None
    support: Annotated[float, Field(ge=1, lt=2**31, multiple_of=1)] | None = None
    source_task_id: str | int | None = None
    agent_id: _Name | None = None
    service_name: _Name | None = None
    # Ours, which ALTK-Evolve has no field for.
    source_tasks: Annotated[list[_SourceTask], Field(max_length=MOST_SOURCE_TASKS)] | None = None
    replay_mode: Literal["faithful", "stress"] | None = None


class _Entity(BaseModel):
    model_config = ConfigDict(strict=True)

    type: Literal["guideline"]
    content: str = Field(max_length=LONGEST_CONTENT)
    metadata: _Metadata | None = None


def read_entities(file: Source, agent: str | None = None) -> list[Guideline]:
    """All of a file's guidelines, or InputError naming its bad entries. `agent` overrides theirs."""
    with UserFile(file) as contents:
        return _entities(contents, agent and (agent.strip() or None))


def _entities(contents: UserFile, agent: str | None) -> list[Guideline]:
    found: list[Guideline] = []
    problems: list[str] = []
    for number, record in enumerate(records_of(contents), 1):
        if number > MOST_ENTRIES:
            problems.append(f"{contents.name} has over {MOST_ENTRIES:,} entries. Split it.")
        elif isinstance(record, Problem):
            problems.append(str(record))
        else:
            try:
                found.append(_guideline(record.value, agent))
            except InputError as error:
                problems.append(f"{record.file}, line {record.line}: entry {number}: {error}")
        if number > MOST_ENTRIES or len(problems) >= _PROBLEMS_SHOWN:
            break
    if not (found or problems or "[" in contents.text().read()):
        problems.append(f"{contents.name} is empty. Give a JSON list of guideline entities.")
    if problems:
        raise InputError(
            "\n".join([*(printable(problem, 600) for problem in problems), "Nothing was imported."])
        )
    return found


def _guideline(value: Any, agent: str | None) -> Guideline:
    if not isinstance(value, dict):
        raise InputError(
            'it must be an object such as {"type": "guideline", "content": "…", "metadata": {…}}.'
        )
    value = _respelled(value, "type")
    if isinstance(value.get("metadata"), dict):
        value["metadata"] = _respelled(value["metadata"], "category", "support", "replay_mode")
        value["metadata"] = _trimmed(value["metadata"], "agent_id", "service_name")
    try:
        text = json.dumps(value, allow_nan=False, ensure_ascii=False)
    except ValueError:
        raise InputError("it holds NaN or Infinity, which JSON does not allow.") from None
    listed = value["metadata"].get("source_tasks") if isinstance(value.get("metadata"), dict) else None
    if len(text) - len(json.dumps(listed, ensure_ascii=False) if listed else "") > LARGEST_ENTRY:
        raise InputError(f"it is over {LARGEST_ENTRY:,} characters long. Shorten it.")
    try:  # Pydantic refuses half an emoji, which the entity itself keeps.
        entity = _Entity.model_validate(json.loads(text.encode(errors="replace")))
    except ValidationError as invalid:
        error = invalid.errors()[0]
        cause = "Input should be an object" if error["type"] == "model_type" else error["msg"]
        raise InputError(f"{'.'.join(map(str, error['loc'][:2]))}: {cause}.") from None
    if not one_line(entity.content).strip():
        raise InputError("content: it is empty. Write the guideline there, or remove the entry.")
    metadata = entity.metadata or _Metadata()
    if agent is not None:
        value = value | {"metadata": (value.get("metadata") or {}) | {"agent_id": agent}}
    wording = Wording(
        entity.content,
        metadata.category or CATEGORIES[0],
        metadata.trigger or "",
        metadata.rationale or "",
        tuple(metadata.implementation_steps or ()),
    )
    service, agent = metadata.service_name, metadata.agent_id if agent is None else agent
    return Guideline(
        wording,
        service and normalize_id(service),
        agent and normalize_id(agent),
        mode=Mode(metadata.replay_mode or Mode.FAITHFUL),
        support=int(metadata.support or 1),
        entity=value,
    )


def _respelled(entry: Json, *names: str) -> Json:
    """Keywords and the count, as people and spreadsheets write them, in the form that ALTK-Evolve takes."""
    fixed = dict(entry)
    for name in names:
        if isinstance(entry.get(name), str):
            word = unicodedata.normalize("NFKC", entry[name]).strip().casefold()
            count = re.fullmatch(r"([0-9]{1,9})(?:\.0+)?", word)
            fixed[name] = int(count[1]) if count else word
    return fixed


def _trimmed(entry: Json, *names: str) -> Json:
    return entry | {name: entry[name].strip() for name in names if isinstance(entry.get(name), str)}


def add_new(tx: Transaction, incoming: Sequence[Guideline]) -> list[Guideline]:
    """Adds, as awaiting review, those that are not there yet. The others keep their status."""
    tx.lock(LOCK)
    known: dict[object, set[Task]] = defaultdict(set)
    for one, tasks in _with_tasks(tx, review.listed(tx)):
        known[_identity(_entity(one, tasks))] |= set(tasks)
    added = []
    for guideline in incoming:
        identity, tasks = _identity(guideline.entity or {}), imported_tasks(guideline)
        # With further tasks it would reach further runs, which needs a review of its own.
        is_wider = "source_tasks" in _metadata(guideline.entity) and not known.get(identity, set()) >= set(
            tasks
        )
        if identity not in known or is_wider:
            known[identity] |= set(tasks)
            added.append(guidelines.add(tx, guideline))
    return added


def _metadata(entity: Json | None) -> Json:
    return (entity or {}).get("metadata") or {}


def _identity(entity: Json) -> tuple[object, ...]:
    """Leaves out what changes between two exports of one guideline, such as its support."""
    metadata = _metadata(entity)
    names = ("trigger", "task_description", "source_task_id", "agent_id", "service_name")
    values = entity["content"], *("" if metadata.get(name) is None else metadata[name] for name in names)
    return tuple(unicodedata.normalize("NFKC", str(value)) for value in values)


def entities(tx: Transaction, status: Status | None = None, agent: str | None = None) -> list[Json]:
    """Oldest first. One that was imported goes out as it came in, with any tasks that it has gained."""
    return [_entity(one, tasks) for one, tasks in _with_tasks(tx, review.listed(tx, status, agent))]


def _with_tasks(tx: Transaction, found: Sequence[Guideline]) -> list[tuple[Guideline, list[Task]]]:
    """Each with the tasks that it matches here, or would once approved."""
    sources = guidelines.sources(tx, [guideline.id for guideline in found])
    return [
        (
            one,
            source_tasks(
                one, [s for s in sources[one.id] if s.reviewed or one.status is not Status.APPROVED]
            ),
        )
        for one in found
    ]


def _entity(guideline: Guideline, tasks: Sequence[Task]) -> Json:
    listed = {"source_tasks": [asdict(task) for task in dict.fromkeys(tasks)]}
    if entity := guideline.entity:
        has_gained = tasks != imported_tasks(guideline)
        return entity | {"metadata": _metadata(entity) | listed} if has_gained else entity
    wording, first = guideline.wording, next(iter(tasks), Task("", "", ""))
    metadata = {
        "category": wording.category,
        "rationale": wording.rationale,
        "trigger": wording.trigger,
        "implementation_steps": list(wording.implementation_steps),
        "task_description": first.text,
        "support": guideline.support,
        "generation_method": "consistency",
        "source_task_id": first.id,
        "agent_id": guideline.agent,
        "service_name": guideline.service,
        "replay_mode": guideline.mode.value,
        **listed,
    }
    return {"type": "guideline", "content": wording.content, "metadata": metadata}
