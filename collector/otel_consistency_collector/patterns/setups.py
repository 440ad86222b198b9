"""Tells releases of a system prompt or tool set from what a template fills in. No I/O.

A request is read as lines: the sentences of its system prompt, and its tools' declarations. Lines that few
runs share, such as a customer's name, are set aside, and the steps with the same other lines are one release.
So are lines that take turns, such as a customer's tier, unless they leave just two prompts side by side.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from math import lgamma, log
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .. import providers
from ..estimate.uncertainty import Ints, Mask
from ..model import Request
from ..providers.shapes import json_bytes
from ..store.tables.setups import Setup

Part = Literal["prompt", "tools"]

LEAST_RUNS = 5  # That share a line before it is part of a release.
LEAST_SHARE = 0.03  # Of the runs from its first to its last. A canary has more, a regular customer fewer.
MOST_LINES = 2000  # Of a longer prompt, the first and the last thousand are read.
_AT_A_TIME = 100
_UNLIKELY = log(1e-5)
_MOST_VERSIONS = 62  # The largest, with a bit each.

SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n|。")
CALENDAR = (
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|[ap]\.?m|morning|afternoon|evening"
    r"|jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
# Every run of a day or an hour shares its date. Other numbers stay: "within 14 days" is a release.
_WHEN = re.compile(
    # In any language: "lundi 5 janvier 2026", "5 de enero de 2026". Then in English, and in digits.
    r"(?:(?:\b(?:[^\W\d]{2,14},? )?\d\d? (?:de )?[^\W\d]{3,14} (?:de )?20\d\d\b|\b20\d\d[01]\d[0-3]\d\b"
    rf"|\b(?:\d\d?(?:st|nd|rd|th)? (?:of )?)?(?!may [a-z])(?:{CALENDAR})\b"
    r"(?:\.? \d\d?(?:st|nd|rd|th)?\b(?![-/.:]\d))?(?:,? \d{4}\b(?![-/.]\d))?"
    r"|\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}T?|\d\d?:\d\d(?::[\d.]+)?(?:Z|[-+]\d\d:?\d\d)?)[, ]*)+",
    re.IGNORECASE,
)
_DECLARING = ("tools", "functions", "toolConfig")


def lines_of(request: Request, part: Part) -> dict[int, str]:
    """The distinct lines in their order, by digest."""
    if part == "tools":
        return _tools(json_bytes([request.body.get(field) for field in _DECLARING]))
    return _sentences("\n".join(turn.text for turn in providers.turns(request) if turn.role == "system"))


def setup_of(request: Request) -> Setup:
    return Setup(_packed(lines_of(request, "prompt")), _packed(lines_of(request, "tools")))


def _packed(digests: Iterable[int]) -> bytes:
    return np.array(sorted(digests), "<u4").tobytes()


@lru_cache(8)  # An agent's steps mostly have the same prompt and tools.
def _sentences(text: str) -> dict[int, str]:
    sentences = [sentence for each in SENTENCE_END.split(text) if (sentence := " ".join(each.split()))]
    if len(sentences) > MOST_LINES:
        sentences[MOST_LINES // 2 : -MOST_LINES // 2] = []
    return {_sentence_key(sentence): sentence for sentence in sentences}


@lru_cache(4096)
def _sentence_key(sentence: str) -> int:
    return _key(_WHEN.sub("", sentence))


@lru_cache(8)
def _tools(declared: bytes) -> dict[int, str]:
    found = sorted(_declarations(json.loads(declared)), key=lambda tool: str(tool.get("name")))[:MOST_LINES]
    texts = map(_laid_out, found)
    return {_key(_WHEN.sub("", text) if re.search(r"\d\d", text) else text): text for text in texts}


def _laid_out(tool: dict[str, object]) -> str:
    try:
        return json.dumps(tool, indent=2, sort_keys=True, ensure_ascii=False)
    except RecursionError:
        return f"{tool['name']}, which is nested too deeply to compare"


def _declarations(value: object, depth: int = 5) -> Iterator[dict[str, object]]:
    """Each API wraps them in its own way, and gives each a name."""
    if isinstance(value, dict) and "name" in value:
        yield {field: member for field, member in value.items() if field != "cache_control"}
    elif depth and isinstance(value, dict | list):
        for member in (value | {"toolChoice": None}).values() if isinstance(value, dict) else value:
            yield from _declarations(member, depth - 1)


def _key(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=4).digest())


@dataclass(frozen=True, slots=True)
class Releases:
    names: list[str]  # For each of the prompts or tool sets that were given.
    lasting: NDArray[np.uint32]  # The lines that many runs share.


def releases(
    variants: Sequence[bytes], variant_of_step: Ints, run_of_step: Ints, version_of_step: Ints
) -> Releases:
    """`variants` are packed lines, each used by some step. Runs are numbered in order of time."""
    visits = np.unique(variant_of_step * (run_of_step.max() + 1) + run_of_step)
    variant, run = np.divmod(visits, run_of_step.max() + 1)
    starts = np.flatnonzero(np.diff(variant, prepend=-1))
    first, last = run[starts], np.maximum.reduceat(run, starts)
    # A run whose prompt holds the time or a counter shows many variants, and must still count once.
    runs = np.bincount(variant, 1 / np.bincount(run)[run])
    lines = np.unique(np.frombuffer(b"".join(variants), "<u4"))
    since, until = np.full(len(lines), run.max(), np.int32), np.zeros(len(lines), np.int32)
    shared = np.zeros(len(lines), np.float32)

    def uses() -> Iterator[tuple[Ints, Ints]]:
        """Each variant beside each of its lines, a few at a time to spare memory."""
        for start in range(0, len(variants), _AT_A_TIME):
            some = variants[start : start + _AT_A_TIME]
            owner = np.repeat(np.arange(start, start + len(some)), [len(each) // 4 for each in some])
            yield owner, np.searchsorted(lines, np.frombuffer(b"".join(some), "<u4"))

    for owner, line in uses():
        np.minimum.at(since, line, first[owner].astype(np.int32))
        np.maximum.at(until, line, last[owner].astype(np.int32))
        np.add.at(shared, line, runs[owner].astype(np.float32))
    enough = min(LEAST_RUNS, runs.sum()) - 0.01  # Sums of fractions are not exact.
    lasting = (shared >= enough) & (shared >= np.float32(LEAST_SHARE) * (until - since).astype(np.float32))

    def names(counted: Mask) -> list[str]:
        sums = np.zeros(len(variants), np.int64)
        for owner, line in uses():
            np.add.at(sums, owner, (lines[line] * counted[line]).astype(np.int64))
        return [f"{total % 16**6:06x}" for total in sums.tolist()]

    if len(set(named := names(lasting))) <= 2:
        return Releases(named, lines[lasting])
    # A tier and a language would make a release of every combination. What counts is a line that all runs
    # have, one that came or went, and one that some version never has.
    at = np.flatnonzero(lasting)
    # A line's first run shows only that it exists.
    counts = _is_unlikely(shared[at] - 1, until[at] - since[at], run.max()) | (shared[at] > runs.sum() - 0.5)
    sizes = np.bincount(version_of_step, 1 / np.bincount(run_of_step)[run_of_step])
    largest = np.argsort(-sizes, kind="stable")[:_MOST_VERSIONS]
    bit, of_variant, of_line = (np.zeros(len(each), np.int64) for each in (sizes, variants, lines))
    bit[largest] = 1 << np.arange(len(largest))
    np.bitwise_or.at(of_variant, variant_of_step, bit[version_of_step])
    for owner, line in uses():
        np.bitwise_or.at(of_line, line, of_variant[owner])
    for version in largest:
        lacks = ~counts & (of_line[at] & bit[version] == 0)
        counts[lacks] = _is_unlikely(shared[at][lacks], runs.sum() - sizes[version], runs.sum())
    counted = lasting.copy()
    counted[at] = counts
    return Releases(names(counted), lines[lasting])


def _is_unlikely(had: NDArray[Any], among: NDArray[Any] | float, total: float) -> Mask:
    """That the runs which had a line all fell by chance among so few of the total."""

    def log_chance(had: float, among: float) -> float:
        had = min(had, among)
        return lgamma(among + 1) - lgamma(among - had + 1) - lgamma(total + 1) + lgamma(total - had + 1)

    return np.array([log_chance(*each) < _UNLIKELY for each in np.broadcast(had, among)], bool)
