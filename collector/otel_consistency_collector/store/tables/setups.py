"""The system prompt and tools that scored steps had, as digests of their sentences and declarations."""

from collections.abc import Collection, Sequence
from hashlib import blake2b
from typing import NamedTuple

from ..engines.base import Transaction

_AT_A_TIME = 200


class Setup(NamedTuple):
    prompt: bytes  # Four bytes for each distinct sentence.
    tools: bytes  # The same for each tool.


def add(tx: Transaction, setup: Setup) -> int:
    """Store it unless it is there, and return its digest, which is never 0."""
    whole = blake2b(b"%d %b%b" % (len(setup.prompt), *setup), digest_size=7)
    digest = int.from_bytes(whole.digest()) + 1
    tx.execute("INSERT INTO setups VALUES (?, ?, ?) ON CONFLICT DO NOTHING", digest, *setup)
    return digest


def get_many(tx: Transaction, digests: Sequence[int], most_bytes: int) -> dict[int, Setup | None]:
    """Load them in order. Those that come after about `most_bytes` are None."""
    found: dict[int, Setup | None] = {}
    for start in range(0, len(digests), _AT_A_TIME):
        if most_bytes <= 0:
            return found | dict.fromkeys(digests[start:])
        some = digests[start : start + _AT_A_TIME]
        for digest, prompt, tools in tx.among("SELECT * FROM setups WHERE digest IN ({})", some):
            found[digest] = Setup(prompt, tools)
            most_bytes -= len(prompt) + len(tools)
    return found


def delete_unused(tx: Transaction, digests: Collection[int]) -> None:
    tx.among(
        "DELETE FROM setups WHERE digest IN ({}) "
        "AND NOT EXISTS (SELECT 1 FROM scores WHERE setup = setups.digest)",
        digests,
    )
