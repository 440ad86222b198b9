"""Spans and the log events that hold their content, stored until both have arrived."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from hashlib import sha256

from ...model import Fragment
from ..engines.base import Transaction
from ..packing import compress, decompress

_INSERT = "INSERT INTO fragments (trace, span, digest, data, arrived) VALUES {} ON CONFLICT DO NOTHING"
_THE_SPAN = b""  # In place of a digest.


@dataclass(slots=True)
class SpanFragments:
    span: bytes = b""
    events: list[bytes] = field(default_factory=list)


def add_events(
    tx: Transaction, events: Collection[Fragment], others: Collection[tuple[bytes, bytes]]
) -> dict[tuple[bytes, bytes], SpanFragments]:
    """Store log events. Return all that has arrived of their spans, and of some `others`."""
    new = {(e.trace_id, e.span_id, sha256(e.data).digest()[:16]): e.data for e in events}
    query = "SELECT id, trace, span, digest, data FROM fragments WHERE trace = ? AND span = ?"
    rows = tx.send_each(query, {*others, *(key[:2] for key in new)})
    found: dict[tuple[bytes, bytes], SpanFragments] = defaultdict(SpanFragments)
    for _, trace, span, digest, data in sorted(rows):
        new.pop((trace, span, digest), None)
        if digest == _THE_SPAN:
            found[trace, span].span = decompress(data)
        else:
            found[trace, span].events.append(decompress(data))
    for (trace, span, _), data in new.items():
        found[trace, span].events.append(data)
    tx.send_rows(_INSERT, [(*key, compress(data), tx.now) for key, data in new.items()])
    return found


def add_spans(tx: Transaction, spans: Mapping[tuple[bytes, bytes], bytes]) -> None:
    tx.send_rows(_INSERT, [(*key, _THE_SPAN, compress(data), tx.now) for key, data in spans.items()])


def drop(tx: Transaction, traces: Collection[bytes]) -> None:
    tx.send_among("DELETE FROM fragments WHERE trace IN ({})", traces)


def drop_spans(tx: Transaction, spans: Collection[tuple[bytes, bytes]]) -> None:
    stored = tx.among("SELECT id, trace, span FROM fragments WHERE trace IN ({})", {t for t, _ in spans})
    tx.send_among(
        "DELETE FROM fragments WHERE id IN ({})", [id for id, *span in stored if tuple(span) in spans]
    )
