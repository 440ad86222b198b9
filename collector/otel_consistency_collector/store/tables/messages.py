"""Requests, split into parts that are each stored once: a run's steps repeat each other's history.

A step lists its parts: first an outline of the body, then the large fields, then the messages.
A part lives for as long as some run uses it.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from hashlib import sha256
from itertools import accumulate, chain, takewhile
from operator import is_, sub
from typing import Any

from ... import providers
from ...model import Api, Request
from ...providers.shapes import json_bytes
from ..engines.base import Conflict, Transaction
from ..packing import compress, decompress

Parsed = dict[int, Any]  # Parts, by id.


class RequestSplitter:
    """Splits requests into parts, and holds one copy of each distinct part."""

    def __init__(self) -> None:
        self._parts: dict[bytes, bytes] = {}
        self._latest: dict[int, tuple[bytes, list[bytes]]] = {}  # A run's messages, whole and split.
        # Of the last request, with their parts. The next may hold the very same objects.
        self._last_fields: dict[str, tuple[object, bytes]] = {}
        self._last_messages: tuple[list[object], list[bytes]] = [], []

    def split(self, request: Request, run: int) -> list[bytes]:
        body, history = request.body, providers.history_field(request.api)
        fields = [name for name in providers.SPECS[request.api].large_fields if name in body]
        listed = isinstance(body.get(history), list)
        # The emptied fields keep their places, so that the request comes back in its own order.
        outline = body | dict.fromkeys([*fields, history] if listed else fields)
        return [
            self._part([outline, fields, history if listed else None]),
            *[self._field(name, body[name]) for name in fields],
            *self._messages(body[history] if listed else [], run),
        ]

    def _field(self, name: str, value: object) -> bytes:
        last = self._last_fields.get(name)
        if last is None or last[0] is not value:
            last = self._last_fields[name] = value, self._part(value)
        return last[1]

    def _messages(self, messages: list[object], run: int) -> list[bytes]:
        last, known = self._last_messages
        if same := sum(takewhile(bool, map(is_, messages, last))):
            parts = [*known[:same], *map(self._part, messages[same:])]
        else:
            # Serialising them all at once is the quickest way to see that they begin as the run's last did.
            whole, (before, known) = json_bytes(messages), self._latest.get(run, (b"", []))
            if not whole.startswith(before):
                known = []
            parts = [*known, *map(self._part, messages[len(known) :])]
            self._latest[run] = whole[:-1] + b",", parts
        self._last_messages = messages, parts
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
    tx.send_rows(
        "INSERT INTO message_uses (run, message) VALUES {} ON CONFLICT DO NOTHING",
        [(run, id) for run, ids in uses.items() for id in ids],
    )
    return stored


def _find_or_add(tx: Transaction, parts: Iterable[bytes]) -> dict[bytes, int]:
    by_digest = {sha256(part).digest()[:16]: part for part in parts}
    # Others may be deleting the same parts, or adding them.
    find = f"SELECT digest, id FROM messages WHERE digest IN ({{}}) ORDER BY id {tx.for_key_share}"
    ids: dict[bytes, int] = dict(tx.among(find, by_digest))
    if new := {digest: compress(part) for digest, part in by_digest.items() if digest not in ids}:
        tx.send_key_locks(("message", digest) for digest in new)
        foreseen = tx.new_ids("messages", len(new)) if tx.is_alone else None
        tx.send_rows("INSERT INTO messages (digest, data) VALUES {} ON CONFLICT DO NOTHING", new.items())
        ids.update(zip(new, foreseen, strict=True) if foreseen else tx.among(find, new))
    if len(ids) < len(by_digest):
        raise Conflict("A message was deleted just as a step came to use it.")
    return {part: ids[digest] for digest, part in by_digest.items()}


def load(tx: Transaction, api: Api, parts: str, cache: Parsed | None = None) -> Request | None:
    """Put a request together, or return None if a part is gone. Those from one `cache` share their text."""
    ids, cache = _ids(parts), {} if cache is None else cache
    rows = tx.among("SELECT id, data FROM messages WHERE id IN ({})", {id for id in ids if id not in cache})
    parsed = json.loads(b"[%b]" % b",".join(decompress(data) for _, data in rows))
    cache.update(zip((id for id, _ in rows), parsed, strict=True))
    if any(id not in cache for id in ids):
        return None
    (body, fields, history), *values = (_with_own_containers(cache[id]) for id in ids)
    body.update(zip(fields, values, strict=False))
    if history:
        body[history] = values[len(fields) :]
    return Request(api, body)


def _with_own_containers(value: Any) -> Any:
    if type(value) is dict:
        return dict(zip(value, map(_with_own_containers, value.values()), strict=True))
    return list(map(_with_own_containers, value)) if type(value) is list else value


def move(tx: Transaction, old_run: int, new_run: int) -> None:
    tx.send(
        "INSERT INTO message_uses (run, message) SELECT ?, message FROM message_uses WHERE run = ? "
        "ON CONFLICT DO NOTHING",
        new_run,
        old_run,
    )
    tx.send("DELETE FROM message_uses WHERE run = ?", old_run)


def delete_unused(tx: Transaction, runs: Collection[int], most: int | None = None) -> int:
    """Delete the parts that no step needs, after steps of these runs were deleted, emptied or replaced.

    Return how many uses of parts it ended, which is no more than `most`.
    """
    steps = tx.send_among("SELECT run, parts FROM steps WHERE run IN ({}) AND parts IS NOT NULL", runs)
    uses = tx.send_among("SELECT run, message FROM message_uses WHERE run IN ({})", runs)
    unneeded = sorted(set(uses) - {(run, id) for run, parts in steps for id in _ids(parts)})[:most]
    if not unneeded:
        return 0
    tx.send_lock("messages")  # Two that each gave up a use would each leave the part for the other.
    by_run = defaultdict(list)
    for run, id in unneeded:
        by_run[run].append(id)
    for run, ids in by_run.items():
        tx.send_among("DELETE FROM message_uses WHERE message IN ({}) AND run = ?", ids, run)
    used = "SELECT 1 FROM message_uses WHERE message = messages.id"
    unused = f"FROM messages WHERE id IN ({{}}) AND NOT EXISTS ({used})"
    ids = sorted({id for _, id in unneeded})
    if (
        not tx.is_alone
    ):  # Wait for batches that have found one of them. Only a later statement sees their uses.
        ids = [id for (id,) in tx.among(f"SELECT id {unused} ORDER BY id {tx.for_update}", ids)]
    tx.send_among(f"DELETE {unused}", ids)
    return len(unneeded)


def _ids(parts: str) -> list[int]:
    return list(accumulate(map(int, parts.split())))
