"""The system prompt and tools that scored steps had, as digests of their sentences and declarations."""

from collections.abc import Collection
from hashlib import blake2b
from typing import NamedTuple

from ..engines.base import Transaction


class Setup(NamedTuple):
    prompt: bytes  # Four bytes for each distinct sentence.
    tools: bytes  # The same for each tool.


def add(tx: Transaction, setup: Setup) -> int:
    """Store it unless it is there, and return its digest, which is never 0."""
    whole = blake2b(b"%d %b%b" % (len(setup.prompt), *setup), digest_size=7)
    digest = int.from_bytes(whole.digest()) + 1
    tx.execute("INSERT INTO setups VALUES (?, ?, ?) ON CONFLICT DO NOTHING", digest, *setup)
    return digest


def get_many(tx: Transaction, digests: Collection[int]) -> dict[int, Setup]:
    rows = tx.among("SELECT digest, prompt, tools FROM setups WHERE digest IN ({})", digests)
    return {digest: Setup(prompt, tools) for digest, prompt, tools in rows}


def delete_unused(tx: Transaction, digests: Collection[int]) -> None:
    tx.among(
        "DELETE FROM setups WHERE digest IN ({}) "
        "AND NOT EXISTS (SELECT 1 FROM scores WHERE setup = setups.digest)",
        digests,
    )
