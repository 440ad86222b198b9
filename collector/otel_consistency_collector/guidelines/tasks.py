"""What a run was asked to do, in the form in which it is kept and compared."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from typing import Self

from ..store.tables.guidelines import Guideline, Source
from .personal import masked
from .prompt import one_line

LONGEST_TASK = 2000  # Characters. The agent's side sends no more.


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    digest: str
    text: str  # Masked.

    @classmethod
    def of(cls, id: str, text: str) -> Self:
        text = one_line(text[:LONGEST_TASK])
        return cls(id, sha256(text.encode()).hexdigest()[:32] if text else "", masked(text))

    @property
    def key(self) -> str:
        return self.id or self.digest

    def is_same(self, other: "Task") -> bool:
        """Ids decide where both have one, since many tasks may open with the same words."""
        if self.id and other.id:
            return self.id == other.id
        return bool(self.digest) and self.digest == other.digest


def source_tasks(guideline: Guideline, sources: Sequence[Source]) -> list[Task]:
    return [*(Task(s.task_id, s.task_digest, s.task) for s in sources), *imported_tasks(guideline)]


def imported_tasks(guideline: Guideline) -> list[Task]:
    """Our own export lists them all. ALTK-Evolve's names one."""
    metadata = (guideline.entity or {}).get("metadata") or {}
    with suppress(TypeError, KeyError):  # An earlier release imported this field unread.
        listed = [(task["id"], task["digest"], task["text"]) for task in metadata["source_tasks"]]
        if listed and all(isinstance(part, str) for task in listed for part in task):
            return [Task(*task) for task in listed]
    id, text = metadata.get("source_task_id"), metadata.get("task_description")
    return [Task.of("" if id is None else str(id), text or "")] if text or id not in (None, "") else []


def keys_of(guideline: Guideline, tasks: Sequence[Task]) -> list[str]:
    """The texts that a task is matched with: the source tasks and the trigger, or else the advice itself."""
    texts = [*(task.text for task in tasks), one_line(guideline.wording.trigger)]
    return list(filter(None, texts)) or [one_line(guideline.wording.content)]
