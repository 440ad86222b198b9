"""What to do when an endpoint refuses a request: write it another way, or skip the step for a reason."""

import re
from collections.abc import Iterator, Set
from enum import Enum, auto
from typing import NamedTuple

from .. import providers
from ..model import Request, Skip
from ..providers.rebuilding.parts import SENT_BACK
from .outgoing import Outgoing, Sent
from .outgoing import ParameterFallback as Fallback
from .reply import Refusal

_NAMES_N = re.compile(r"(?<![\w\\'/-])n(?![\w'/-])|'n'|n_cmpl|candidate_?count|multiple candidates")
_NAMES_CAP = re.compile(r"max_(completion_|output_)?tokens")
_NAMES_FLEX = re.compile(r"service.?tier|\bflex")
_NAMES_STREAM = re.compile(r"\bstream")
_NAMES_REASONING = re.compile("|".join(SENT_BACK))
_NOT_TAKEN = re.compile(r"unsupported|not (permitted|allowed|supported)|unknown|unrecogni[sz]ed|unexpected")
_TOO_LONG = re.compile(r"too (large|high|long)|context (length|window|size)|at most|less than|exceed|range")
_NOT_HELD = re.compile(r"previous.response|\bitem\b|\brs_")
_LACKS_REASONING = re.compile(r"thought.signature|reasoning_content|signature.{0,20}thinking")
_SMALLEST_CAP = 400  # One that is no larger is not made smaller.


class Scope(Enum):
    """How far a fallback holds."""

    MODEL = auto()  # The complaint leaves no doubt.
    MODEL_IF_ANSWERED = auto()
    STEP = auto()  # It would be costly to keep by mistake, or the cause may pass.


class Remedy(NamedTuple):
    fallback: Fallback
    scope: Scope


def smaller_cap(outgoing: Outgoing, sent: Sent, refusal: Refusal) -> int | None:
    """The cap to try, where ours is more than the model takes, alone or with this prompt."""
    complaint, budget = refusal.complaint, providers.thinking_of(outgoing.request).budget
    is_too_long = (
        "token" in complaint and _TOO_LONG.search(complaint) and refusal.status in (400, 413, 422, 429)
    )
    room = sent.cap - budget  # The request's own thinking budget must still fit.
    return budget + room // 3 if is_too_long and outgoing.capped_by_us and room > _SMALLEST_CAP else None


def remedy(outgoing: Outgoing, sent: Sent, refusal: Refusal, tried: Set[Fallback]) -> Remedy | None:
    found = [*_named(outgoing, sent, refusal), *_guessed(outgoing, sent, refusal)]
    return next((each for each in found if each.fallback not in tried), None)


def _named(outgoing: Outgoing, sent: Sent, refusal: Refusal) -> Iterator[Remedy]:
    """Those for what the complaint names."""
    complaint, spec = refusal.complaint, outgoing.spec
    if refusal.lacks_flex_capacity:
        yield Remedy(Fallback.NO_FLEX, Scope.STEP)
    if sent.is_flex and _NAMES_FLEX.search(complaint):
        yield Remedy(Fallback.NO_FLEX, Scope.MODEL_IF_ANSWERED)
    if sent.is_marked and "cach" in complaint:
        yield Remedy(Fallback.NO_CACHE_MARKS, Scope.MODEL_IF_ANSWERED)
    if sent.choices > 1 and refusal.is_invalid and _NAMES_N.search(complaint):
        yield Remedy(Fallback.NO_N, Scope.MODEL)
    if sent.is_streamed and "stream_options" in complaint:
        yield Remedy(Fallback.NO_STREAM_USAGE, Scope.MODEL_IF_ANSWERED)
    if sent.is_streamed and "stream" in complaint.replace("upstream", ""):  # Bedrock has a permission for it.
        yield Remedy(Fallback.NO_STREAM, Scope.MODEL_IF_ANSWERED)
    if not refusal.is_invalid:
        return
    if spec.stores == "sometimes" and "store" in sent.body and re.search(r"\bstore\b", complaint):
        yield Remedy(Fallback.NO_STORE_FIELD, Scope.MODEL)
    if outgoing.is_warmed and "temperature" in complaint:
        yield Remedy(Fallback.NO_TEMPERATURE, Scope.MODEL_IF_ANSWERED)
    names_cap = _NAMES_CAP.search(complaint) and not _TOO_LONG.search(complaint)
    if outgoing.capped_by_us and outgoing.cap_fields[1:] and names_cap:
        yield Remedy(Fallback.OTHER_CAP_FIELD, Scope.MODEL_IF_ANSWERED)
    if spec.streaming and not sent.is_streamed and _NAMES_STREAM.search(complaint):
        yield Remedy(Fallback.STREAM, Scope.MODEL_IF_ANSWERED)
    if _NAMES_REASONING.search(complaint) and _NOT_TAKEN.search(complaint):
        yield Remedy(Fallback.NO_SAVED_REASONING, Scope.STEP)


def _guessed(outgoing: Outgoing, sent: Sent, refusal: Refusal) -> Iterator[Remedy]:
    """Those for a complaint that names none of our changes. A refused request costs nothing."""
    complaint = refusal.complaint
    if not (refusal.is_invalid and complaint) or _TOO_LONG.search(complaint):
        return
    if sent.is_flex:
        yield Remedy(Fallback.NO_FLEX, Scope.STEP)
    if sent.is_marked:
        yield Remedy(Fallback.NO_CACHE_MARKS, Scope.STEP)
    if sent.choices > 1:
        yield Remedy(Fallback.NO_N, Scope.MODEL_IF_ANSWERED)
    if outgoing.spec.streaming and sent.is_streamed != (outgoing.request.body.get("stream") is True):
        yield Remedy(Fallback.NO_STREAM if sent.is_streamed else Fallback.STREAM, Scope.STEP)


def reason(request: Request, refusal: Refusal) -> Skip:
    """Why a step is skipped, once no remedy is left."""
    if providers.names_held_input(request) and _NOT_HELD.search(refusal.complaint):
        return Skip.SERVER_STATE
    return Skip.INCOMPLETE if _LACKS_REASONING.search(refusal.complaint) else Skip.REFUSED
