"""Spans and the log events that hold their content, stored until both have arrived."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from hashlib import sha256

from ...model import Fragment
from ..engines.base import Transaction
from ..packing import compress, decompress

_INSERT = (
    "INSERT INTO fragments (trace, span, digest, data, arrived) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
)
_THE_SPAN = b""  # In place of a digest.


@dataclass(slots=True)
class SpanFragments:
    span: bytes = b""
    events: list[bytes] = field(default_factory=list)


def add_events(tx: Transaction, events: Iterable[Fragment]) -> None:
    tx.many(
        _INSERT,
        [(e.trace_id, e.span_id, sha256(e.data).digest()[:16], compress(e.data), tx.now) for e in events],
    )


def add_span(tx: Transaction, trace: bytes, span: bytes, data: bytes) -> None:
    tx.execute(_INSERT, trace, span, _THE_SPAN, compress(data), tx.now)


def of_spans(
    tx: Transaction, spans: Collection[tuple[bytes, bytes]]
) -> dict[tuple[bytes, bytes], SpanFragments]:
    found: dict[tuple[bytes, bytes], SpanFragments] = defaultdict(SpanFragments)
    query = "SELECT trace, span, digest, data FROM fragments WHERE trace IN ({}) ORDER BY id"
    for trace, span, digest, data in tx.among(query, {trace for trace, _ in spans}):
        if (trace, span) not in spans:
            continue
        if digest == _THE_SPAN:
            found[trace, span].span = decompress(data)
        else:
            found[trace, span].events.append(decompress(data))
    return found


def drop(tx: Transaction, traces: Collection[bytes]) -> None:
    tx.among("DELETE FROM fragments WHERE trace IN ({})", traces)


def drop_spans(tx: Transaction, spans: Collection[tuple[bytes, bytes]]) -> None:
    stored = tx.among("SELECT id, trace, span FROM fragments WHERE trace IN ({})", {t for t, _ in spans})
    tx.among("DELETE FROM fragments WHERE id IN ({})", [id for id, *span in stored if tuple(span) in spans])
