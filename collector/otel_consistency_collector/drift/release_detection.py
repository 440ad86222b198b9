"""Finds changes of version, system prompt and tool set in the stored runs."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from itertools import islice

from .. import providers
from ..model import Request
from ..model.ids import printable
from ..patterns.setups import CALENDAR, SENTENCE_END, lines_of
from ..providers.shapes import json_bytes
from ..store import Transaction
from ..store.queries.drift import first_and_last_steps, runs_after
from ..store.tables import probes, releases
from ..store.tables.labels import Labels, label_text
from ..store.tables.releases import RELEASES, Release, What
from .offers import request_of
from .traits import Rule, Traits, Turnover

RULES = {
    What.VERSION: Rule(runs=1, days=1, free=10, is_identifier=True),
    What.SYSTEM_PROMPT: Rule(runs=10, days=7, free=1),
    What.TOOLS: Rule(runs=5, days=7, free=1),
}
# Numbers are followed apart from the wording, so that one which changes daily can't hold up other releases.
_NUMBERS, _NUMBERS_RULE = "prompt_numbers", Rule(runs=10, days=0, free=0)
_SETTLED_SECONDS = 2 * 86_400  # A number that changes again sooner is filled in, as a day's count is.
_RUNS_AT_ONCE = 5000
_READ_FOR_EACH_AGENT = 50  # Runs whose requests are read at one look.
_LONGEST_WAIT = 300  # Seconds, for an open run, whose agent's name may be still to come.
_MOST_SENTENCES = 500
_MOST_NAMED = 10

_WORD = re.compile(r"[\w@.:/+-]+")
_CALENDAR = re.compile(CALENDAR)
_VARIABLE, _DIGIT = re.compile(r"[\d@]"), re.compile(r"\d")

Shown = dict[str, str]  # Each trait's key and name.


@dataclass(frozen=True, slots=True)
class Seen:
    after: int  # The ids of the runs that were looked at.
    through: int
    runs: dict[tuple[str, str, What], list[tuple[float, Shown]]]
    numbers: dict[tuple[str, str], list[tuple[float, Shown]]]


def look(tx: Transaction) -> Seen | None:
    """At the runs that came since the last look."""
    after = through = releases.cursor(tx)
    found: dict[tuple[str, str, What], list[tuple[float, Shown]]] = defaultdict(list)
    numbers: dict[tuple[str, str], list[tuple[float, Shown]]] = defaultdict(list)
    for run, service, agent, version, at, opened, steps, sampled in runs_after(tx, after, _RUNS_AT_ONCE):
        if opened is not None and tx.now - opened < _LONGEST_WAIT:
            break
        through = run
        if not (service and steps):
            continue
        if version:
            found[service, agent, What.VERSION].append((at, {version: version}))
        wanted = sampled and len(found[service, agent, What.TOOLS]) < _READ_FOR_EACH_AGENT
        if wanted and (requests := _requests(tx, run)):
            found[service, agent, What.SYSTEM_PROMPT].append((at, _sentences(requests)))
            found[service, agent, What.TOOLS].append((at, _tools(requests)))
            numbers[service, agent].append((at, _with_numbers(requests)))
    return Seen(after, through, found, numbers) if through > after else None


def record(tx: Transaction, seen: Seen, labels: Labels) -> None:
    tx.lock(probes.LOCK)
    if not releases.move_cursor(tx, seen.after, seen.through):
        return  # Another replica was first.
    for (service, agent, what), runs in seen.runs.items():
        # Agents past the limit of label values would share a series, and have no bound on their number.
        if not runs or labels.agent(tx, service, agent) != (label_text(service), label_text(agent)):
            continue
        traits = Traits.from_json(releases.traits(tx, service, agent, what))
        for at, shown in runs:
            if turnover := traits.observe(shown, at, RULES[what]):
                detail = _detail(what, turnover)
                RELEASES.insert(
                    tx, Release(service=service, agent=agent, what=what.value, at=turnover.at, detail=detail)
                )
        releases.save_traits(tx, service, agent, what, traits.to_json())
        if what is What.SYSTEM_PROMPT:
            _record_numbers(tx, service, agent, seen.numbers[service, agent])


def _record_numbers(tx: Transaction, service: str, agent: str, runs: list[tuple[float, Shown]]) -> None:
    traits = Traits.from_json(releases.traits(tx, service, agent, _NUMBERS))
    for at, shown in runs:
        settled = traits.standing(_SETTLED_SECONDS)
        turnover = traits.observe(shown, at, _NUMBERS_RULE)
        if turnover and (edited := settled.intersection(turnover.came)):
            what, detail = What.SYSTEM_PROMPT.value, f"sentences: {len(edited)} with a new number"
            RELEASES.insert(
                tx, Release(service=service, agent=agent, what=what, at=turnover.at, detail=detail)
            )
    releases.save_traits(tx, service, agent, _NUMBERS, traits.to_json())


def _requests(tx: Transaction, run: int) -> list[Request]:
    """Of its first and last steps, which may belong to different parts of the agent."""
    return [request for step in first_and_last_steps(tx, run) if (request := request_of(tx, step))]


def _sentences(requests: list[Request]) -> Shown:
    texts = {turn.text for request in requests for turn in providers.turns(request) if turn.role == "system"}
    return dict.fromkeys(_fixed_sentences("\n".join(sorted(texts))), "")


@lru_cache(4)  # An agent's runs mostly have the same prompt.
def _fixed_sentences(text: str) -> list[str]:
    return list(filter(None, map(_wording, SENTENCE_END.split(text)[:_MOST_SENTENCES])))


def _with_numbers(requests: list[Request]) -> Shown:
    """The sentences that hold a digit, under a breakdown's digests, and named by their wording."""
    lines = {key: text for request in requests for key, text in lines_of(request, "prompt").items()}
    found = ((f"{key:x}", _wording(text)) for key, text in lines.items() if _DIGIT.search(text))
    return dict(islice(found, _MOST_SENTENCES))


@lru_cache(1024)
def _wording(sentence: str) -> str:
    """A digest, without the words that hold a date, a number or an address, which a template fills in."""
    words = (word.strip(".:") for word in _WORD.findall(sentence.lower()))
    fixed = [word for word in words if not (_VARIABLE.search(word) or _CALENDAR.fullmatch(word))]
    return _digest(fixed) if fixed else ""


def _tools(requests: list[Request]) -> Shown:
    declared = {json_bytes(tool) for request in requests for tool in providers.tools(request).items()}
    return dict(map(_tool, sorted(declared)))


@lru_cache(256)
def _tool(declared: bytes) -> tuple[str, str]:
    name, schema = json.loads(declared)
    return _digest([name, schema]), printable(name, 64)


def _digest(value: object) -> str:
    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=6).hexdigest()


def _detail(what: What, turnover: Turnover) -> str:
    if what is What.VERSION:
        return f"{turnover.previous} to {turnover.came[0]}" if turnover.previous else turnover.came[0]
    if what is What.SYSTEM_PROMPT:
        return f"sentences: {len(turnover.came)} new, {len(turnover.went)} gone"
    came, went = set(turnover.came), set(turnover.went)
    parts = {"new": came - went, "changed": came & went, "gone": went - came}
    return "; ".join(
        f"{word}: {', '.join(sorted(names)[:_MOST_NAMED])}" for word, names in parts.items() if names
    )
