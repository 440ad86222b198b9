"""Requests, split into parts that are each stored once: a run's steps repeat each other's history.

A step lists its parts: first an outline of the body, then the large fields, then the messages.
A part lives for as long as some run uses it.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from hashlib import sha256
from itertools import accumulate, chain
from operator import sub

from ... import providers
from ...model import Api, Request
from ...providers.shapes import json_bytes
from ..engines.base import Transaction
from ..packing import compress, decompress


class RequestSplitter:
    """Splits requests into parts, and holds one copy of each distinct part."""

    def __init__(self) -> None:
        self._parts: dict[bytes, bytes] = {}
        self._latest: dict[int, tuple[bytes, list[bytes]]] = {}  # A run's messages, whole and split.

    def split(self, request: Request, run: int) -> list[bytes]:
        body, history = request.body, providers.history_field(request.api)
        fields = [name for name in providers.SPECS[request.api].large_fields if name in body]
        listed = isinstance(body.get(history), list)
        # The emptied fields keep their places, so that the request comes back in its own order.
        outline = body | dict.fromkeys([*fields, history] if listed else fields)
        head = [[outline, fields, history if listed else None], *[body[name] for name in fields]]
        return [*map(self._part, head), *self._messages(body[history] if listed else [], run)]

    def _messages(self, messages: list[object], run: int) -> list[bytes]:
        # Serialising them all at once is the quickest way to see that they begin as the run's last did.
        whole, (before, known) = json_bytes(messages), self._latest.get(run, (b"", []))
        if not whole.startswith(before):
            known = []
        parts = [*known, *map(self._part, messages[len(known) :])]
        self._latest[run] = whole[:-1] + b",", parts
        return parts

    def _part(self, value: object) -> bytes:
        # A copy, since what orjson returns takes kilobytes however short it is.
        part = bytes(memoryview(json_bytes(value)))
        return self._parts.setdefault(part, part)


def store(tx: Transaction, requests: Sequence[tuple[int, list[bytes]]]) -> list[str]:
    """Store split requests, each given with its run's id. Return the `parts` for each step's row."""
    id_of = _find_or_add(tx, dict.fromkeys(chain.from_iterable(parts for _, parts in requests)))
    stored = []
    uses: dict[int, set[int]] = defaultdict(set)
    for run, parts in requests:
        ids = list(map(id_of.__getitem__, parts))
        uses[run].update(ids)
        # Neighbouring messages have close ids, so the differences are short.
        stored.append(" ".join(map(str, map(sub, ids, [0, *ids]))))
    tx.many(
        "INSERT INTO message_uses (run, message) VALUES (?, ?) ON CONFLICT DO NOTHING",
        [(run, id) for run, ids in uses.items() for id in ids],
    )
    return stored


def _find_or_add(tx: Transaction, parts: Iterable[bytes]) -> dict[bytes, int]:
    by_digest = {sha256(part).digest()[:16]: part for part in parts}
    find = "SELECT digest, id FROM messages WHERE digest IN ({})"
    ids: dict[bytes, int] = dict(tx.among(find, by_digest))
    if new := {digest: compress(part) for digest, part in by_digest.items() if digest not in ids}:
        tx.many("INSERT INTO messages (digest, data) VALUES (?, ?)", new.items())
        ids.update(tx.among(find, new))
    return {part: ids[digest] for digest, part in by_digest.items()}


def load(tx: Transaction, api: Api, parts: str, cache: dict[int, bytes] | None = None) -> Request | None:
    """Put a request together, or return None if a part is gone. `cache` saves reading a part twice."""
    ids, cache = _ids(parts), {} if cache is None else cache
    for id, data in tx.among(
        "SELECT id, data FROM messages WHERE id IN ({})", {id for id in ids if id not in cache}
    ):
        cache[id] = decompress(data)
    if any(id not in cache for id in ids):
        return None
    (body, fields, history), *values = json.loads(b"[%b]" % b",".join(cache[id] for id in ids))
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


def delete_unused(tx: Transaction, runs: Collection[int]) -> None:
    """Delete the parts that no step needs, after steps of these runs were deleted or emptied."""
    steps = tx.among("SELECT run, parts FROM steps WHERE run IN ({}) AND parts IS NOT NULL", runs)
    needed = {(run, id) for run, parts in steps for id in _ids(parts)}
    unneeded = set(tx.among("SELECT run, message FROM message_uses WHERE run IN ({})", runs)) - needed
    tx.many("DELETE FROM message_uses WHERE run = ? AND message = ?", unneeded)
    tx.among(
        "DELETE FROM messages WHERE id IN ({}) "
        "AND NOT EXISTS (SELECT 1 FROM message_uses WHERE message = messages.id)",
        {id for _, id in unneeded},
    )


def _ids(parts: str) -> list[int]:
    return list(accumulate(map(int, parts.split())))
