"""Requests, cut into parts that are each stored once: a run's steps repeat each other's history.

A step lists its parts: first an outline of the body, then the large fields, then the messages.
A part lives for as long as some run uses it.
"""

from collections.abc import Collection
from hashlib import sha256
from itertools import accumulate, pairwise

from .. import apis
from ..apis.shapes import json_bytes
from ..model import Api, Request
from .engine import Transaction
from .packing import compress, unpack

_LARGE_FIELDS = ("tools", "system", "instructions", "response_format")


class Writer:
    """Stores the requests of one transaction."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._ids: dict[bytes, int] = {}
        self._used: dict[int, set[int]] = {}

    def store(self, run: int, request: Request) -> tuple[str, int]:
        """Returns the step's list of parts, and the request's size in bytes."""
        parts = [json_bytes(part) for part in _cut(request)]
        if unknown := [part for part in parts if part not in self._ids]:
            self._find_or_add(unknown)
        ids = [self._ids[part] for part in parts]
        used = self._used.setdefault(run, set())
        self._tx.many(
            "INSERT INTO message_uses (run, message) VALUES (?, ?) ON CONFLICT DO NOTHING",
            [(run, id) for id in ids if id not in used],
        )
        used.update(ids)
        # Neighbouring messages have close ids, so the differences are short.
        return " ".join([str(b - a) for a, b in pairwise([0, *ids])]), sum(map(len, parts))

    def _find_or_add(self, parts: list[bytes]) -> None:
        by_digest = {sha256(part).digest()[:16]: part for part in parts}
        stored: dict[bytes, int] = dict(
            self._tx.among("SELECT digest, id FROM messages WHERE digest IN ({})", by_digest)
        )
        for digest, part in by_digest.items():
            self._ids[part] = stored.get(digest) or self._tx.insert(
                "INSERT INTO messages (digest, data) VALUES (?, ?)", digest, compress(part)
            )


def load(tx: Transaction, api: Api, parts: str) -> Request | None:
    ids = _ids(parts)
    stored: dict[int, bytes] = dict(tx.among("SELECT id, data FROM messages WHERE id IN ({})", set(ids)))
    if len(stored) < len(set(ids)):
        return None
    (body, fields, history), *values = (unpack(stored[id]) for id in ids)
    body.update(zip(fields, values, strict=False))
    if history:
        body[history] = values[len(fields) :]
    return Request(api, body)


def move(tx: Transaction, old_run: int, new_run: int) -> None:
    tx.execute(
        "INSERT INTO message_uses (run, message) SELECT ?, message FROM message_uses WHERE run = ? "
        "ON CONFLICT DO NOTHING",
        new_run,
        old_run,
    )
    tx.execute("DELETE FROM message_uses WHERE run = ?", old_run)


def release(tx: Transaction, runs: Collection[int]) -> None:
    """After steps of these runs were deleted or emptied: remove the parts that no step needs any more."""
    steps = tx.among("SELECT run, parts FROM steps WHERE run IN ({}) AND parts IS NOT NULL", runs)
    needed = {(run, id) for run, parts in steps for id in _ids(parts)}
    unneeded = set(tx.among("SELECT run, message FROM message_uses WHERE run IN ({})", runs)) - needed
    tx.many("DELETE FROM message_uses WHERE run = ? AND message = ?", unneeded)
    tx.among(
        "DELETE FROM messages WHERE id IN ({}) "
        "AND NOT EXISTS (SELECT 1 FROM message_uses WHERE message = messages.id)",
        {id for _, id in unneeded},
    )


def _cut(request: Request) -> list[object]:
    body, history = request.body, apis.history_field(request.api)
    fields = [name for name in _LARGE_FIELDS if name in body]
    listed = isinstance(body.get(history), list)
    # The emptied fields keep their places, so that the request comes back in its own order.
    outline = body | dict.fromkeys([*fields, history] if listed else fields)
    messages = body[history] if listed else []
    return [[outline, fields, history if listed else None], *[body[name] for name in fields], *messages]


def _ids(parts: str) -> list[int]:
    return list(accumulate(map(int, parts.split())))
