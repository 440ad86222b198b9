"""Keeps each run's requests compressed, so that a large file takes a fraction of its size in memory."""

import marshal
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import lru_cache
from sys import intern
from typing import Any

import zstandard

from .... import providers
from ....model import Json, Request
from ....model.recorded import Step

_NONE: Json = {}
_UNPACKED_FIELDS = [field.name for field in fields(Request) if field.name != "body"]


class PackedRequest(Request):
    """A request whose body is unpacked each time that it is asked for. Every copy is a plain Request."""

    __slots__ = ("_added", "_index", "_model", "_pack")
    _added: Json  # Fields that are known only once the whole file is read.
    _index: int
    _model: str
    _pack: bytes

    def __new__(cls, *arguments: Any, **named: Any) -> Any:
        return Request(*arguments, **named)

    @property
    def body(self) -> Json:
        return _bodies(self._pack)[self._index] | self._added

    @property
    def model(self) -> str:
        return self._model

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Request) and (self.api, self.body) == (other.api, other.body)

    def __reduce__(self) -> tuple[Any, ...]:
        return replace, (replace(self),)


def _packed_request(request: Request, pack: bytes, index: int, added: Json) -> PackedRequest:
    made = object.__new__(PackedRequest)
    own = {"_model": intern(request.model), "_pack": pack, "_index": index, "_added": added}
    for name, value in ({name: getattr(request, name) for name in _UNPACKED_FIELDS} | own).items():
        object.__setattr__(made, name, value)
    return made


def packed(steps: Sequence[Step], added: Sequence[Json] | None = None) -> tuple[Step, ...]:
    """The steps of one run, with their requests packed. Each step's `added` may be filled in later."""
    bodies: list[Json] = []
    for step in steps:
        bodies.append(_sharing(step.request, bodies[-1] if bodies else {}) if step.request else {})
    pack = bytes(memoryview(zstandard.compress(marshal.dumps(bodies))))  # A copy frees the unused room.
    return tuple(
        replace(
            step,
            request=step.request and _packed_request(step.request, pack, at, added[at] if added else _NONE),
        )
        for at, step in enumerate(steps)
    )


def unpacked(step: Step) -> Step:
    return replace(step, request=step.request and replace(step.request))


def _sharing(request: Request, before: Json) -> Json:
    """The body, made of the last one's objects where they are equal: `marshal` writes an object once."""
    body = {
        name: before[name] if before.get(name, ...) == value else value
        for name, value in request.body.items()
    }
    field = providers.history_field(request.api)
    if isinstance(history := body.get(field), list) and isinstance(earlier := before.get(field), list):
        same = [old if old is new or old == new else new for old, new in zip(earlier, history, strict=False)]
        body[field] = same + history[len(same) :]
    return body


@lru_cache(maxsize=4)  # Steps are mostly visited in order.
def _bodies(pack: bytes) -> list[Json]:
    bodies: list[Json] = marshal.loads(zstandard.decompress(pack))
    return bodies
