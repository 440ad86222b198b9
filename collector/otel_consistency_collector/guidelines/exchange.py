"""Guidelines as ALTK-Evolve's entities, in and out."""

import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..files import Problem, Source, UserFile, records_of
from ..model import InputError, Json
from ..model.ids import normalize_id, printable
from ..store import Transaction
from ..store.tables import guidelines
from ..store.tables.guidelines import CATEGORIES, LOCK, Guideline, Status, Wording
from . import review
from .prompt import one_line

MOST_ENTRIES = 20_000
LONGEST_CONTENT, LONGEST_TRIGGER = 2000, 1000  # Characters. These two go into a prompt.
LARGEST_ENTRY = 100_000  # Characters of JSON.
_PROBLEMS_SHOWN = 5

_Name = Annotated[str, Field(max_length=200)]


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


class _Entity(BaseModel):
    model_config = ConfigDict(strict=True)

    type: Literal["guideline"]
    content: str = Field(max_length=LONGEST_CONTENT)
    metadata: _Metadata | None = None


def read_entities(file: Source, agent: str | None = None) -> list[Guideline]:
    """All of a file's guidelines, or InputError naming its bad entries. `agent` overrides theirs."""
    with UserFile(file) as contents:
        return _entities(contents, agent)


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
        value["metadata"] = _respelled(value["metadata"], "category", "support")
    try:
        text = json.dumps(value, allow_nan=False, ensure_ascii=False)
    except ValueError:
        raise InputError("it holds NaN or Infinity, which JSON does not allow.") from None
    if len(text) > LARGEST_ENTRY:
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


def add_new(tx: Transaction, incoming: Sequence[Guideline]) -> list[Guideline]:
    """Adds, as awaiting review, those that are not there yet. The others keep their status."""
    tx.lock(LOCK)
    known = set(map(_identity, entities(tx)))
    added = []
    for guideline in incoming:
        if (identity := _identity(guideline.entity or {})) not in known:
            known.add(identity)
            added.append(guidelines.add(tx, guideline))
    return added


def _identity(entity: Json) -> tuple[object, ...]:
    """Leaves out what changes between two exports of one guideline, such as its support."""
    metadata = entity.get("metadata") or {}
    names = ("trigger", "task_description", "source_task_id", "agent_id", "service_name")
    values = entity["content"], *("" if metadata.get(name) is None else metadata[name] for name in names)
    return tuple(unicodedata.normalize("NFKC", str(value)) for value in values)


def entities(tx: Transaction, status: Status | None = None) -> list[Json]:
    """Oldest first. One that was imported goes out as it came in."""
    found = review.listed(tx, status)
    sources = guidelines.sources(tx, [guideline.id for guideline in found])
    return [one.entity or _entity(one, next(iter(sources[one.id]), None)) for one in found]


def _entity(guideline: Guideline, source: guidelines.Source | None) -> Json:
    wording = guideline.wording
    metadata = {
        "category": wording.category,
        "rationale": wording.rationale,
        "trigger": wording.trigger,
        "implementation_steps": list(wording.implementation_steps),
        "task_description": source.task if source else "",
        "support": guideline.support,
        "generation_method": "consistency",
        "source_task_id": source.task_id if source else "",
        "agent_id": guideline.agent,
        "service_name": guideline.service,
    }
    return {"type": "guideline", "content": wording.content, "metadata": metadata}
