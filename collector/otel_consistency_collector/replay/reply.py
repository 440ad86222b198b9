"""What an endpoint's reply means: an answer, a refusal of this request, or trouble that will pass."""

import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import orjson

from .. import providers
from ..model import Api, Decision, Json, Usage
from ..providers.shapes import string, table
from .results import WaitCause

LONGEST_RETRY_AFTER = 900


@dataclass(frozen=True, slots=True)
class Reply:
    status: int
    headers: Mapping[str, str]  # Names are in lower case.
    content: bytes


@dataclass(frozen=True, slots=True)
class NoReply:
    reason: str
    sent: bool  # The endpoint may have got the request.


@dataclass(frozen=True, slots=True)
class Answer:
    choices: list[Decision | None]
    usage: Usage  # As reported.
    body: Json
    headers: Mapping[str, str]

    @property
    def served_model(self) -> str:
        # Azure's body may hold only the deployment's name.
        return _label(self.headers.get("x-ms-served-model") or self.body.get("model"))

    @property
    def fingerprint(self) -> str:
        return _label(self.body.get("system_fingerprint"))


@dataclass(frozen=True, slots=True)
class Refusal:
    """The same request would be refused again."""

    summary: str  # Safe to log.
    complaint: str = ""  # The endpoint's words in lower case, which may quote the prompt or the key.


@dataclass(frozen=True, slots=True)
class EndpointFailure:
    cause: WaitCause
    summary: str  # Safe to log.
    retry_after: float = 0
    usage: Usage = Usage()  # noqa: RUF009  (It is frozen.)
    lost: bool = False  # The model may have answered, and the answer was lost on its way.


Outcome = Answer | Refusal | EndpointFailure


def interpret(api: Api, reply: Reply | NoReply) -> Outcome:
    if isinstance(reply, NoReply):
        return EndpointFailure(WaitCause.UNREACHABLE, reply.reason, lost=reply.sent)
    body = _parse(reply.content)
    if reply.status >= 300 or body.get("error"):
        return _failure(api, reply, body)
    if choices := providers.decisions(api, body):
        return Answer(choices, providers.usage(api, body), body, reply.headers)
    if body.get("choices") == []:  # How some filters answer.
        return Answer([None], providers.usage(api, body), body, reply.headers)
    return EndpointFailure(
        WaitCause.GARBAGE, f"status {reply.status}", usage=providers.usage(api, body), lost=True
    )


def _parse(content: bytes) -> Json:
    try:
        return table(orjson.loads(content))
    except ValueError:
        pass
    try:  # Lone surrogates, and characters that a token limit cut in half.
        return table(json.loads(content.decode("utf-8-sig", "replace")))
    except (ValueError, RecursionError):
        return {}


_NO_QUOTA = re.compile(
    r"insufficient[_ ](quota|balance|credits)|credit[_ ]balance|spend_limit|usage_limit_exceeded"
    r"|api usage limits|billing_hard_limit|budget_exceeded|budget has been exceeded"
)
_BAD_KEY = re.compile(r"invalid_api_key|api key not valid|incorrect api key|authentication_error")
# Some servers refuse `n` as if the fault were theirs. Waiting would not help.
_ONE_CHOICE_ONLY = re.compile(r"only one completion choice|\bn['`]? ?(> ?1|must be|is not supported)")
# A 403 for one model, or for one prompt, says nothing against the key.
_NOT_THE_KEY = re.compile(r"model|moderation|flagged|guardrail|content.(filter|policy)")


def _failure(api: Api, reply: Reply, body: Json) -> Refusal | EndpointFailure:
    error = table(body.get("error"))
    complaint = reply.content[:4096].decode(errors="replace").lower().replace("\\n", " ").replace('\\"', '"')
    codes = (string(error.get(name)) for name in ("type", "code", "param"))
    summary = " ".join([f"status {reply.status}", *filter(re.compile(r"[a-z_]{1,48}").fullmatch, codes)])
    status = reply.status if reply.status >= 300 else _status_within(error, complaint)
    if status in (500, 501) and _ONE_CHOICE_ONLY.search(complaint):
        status = 400
    cause = _cause(status, complaint)
    if cause is None:
        return Refusal(summary, complaint if status in (400, 422) else "")
    return EndpointFailure(
        cause, summary, _retry_after(reply.headers), providers.usage(api, body), status in (502, 504, 524)
    )


def _status_within(error: Json, complaint: str) -> int:
    """The status that an error inside a 200 stands for."""
    if re.fullmatch(r"[45]\d\d", code := str(error.get("code"))):
        return int(code)
    if re.search(r"rate.limit", complaint):
        return 429
    return 400 if error.get("type") == "invalid_request_error" else 500


def _cause(status: int, complaint: str) -> WaitCause | None:
    if status == 402 or _NO_QUOTA.search(complaint):
        return WaitCause.QUOTA
    if status == 429:  # A request that is larger than a whole minute's allowance never fits.
        return None if "request too large" in complaint else WaitCause.RATE_LIMIT
    if status in (401, 403):
        is_the_key = not _NOT_THE_KEY.search(complaint) if status == 403 else "model_access" not in complaint
        return WaitCause.AUTH if is_the_key else None
    if status == 407 or _BAD_KEY.search(complaint):
        return WaitCause.AUTH
    if status in (408, 409, 425) or (status >= 500 and status != 501):
        return WaitCause.SERVER_ERROR
    return None


def _retry_after(headers: Mapping[str, str]) -> float:
    try:
        if "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        elif (given := headers.get("retry-after", "0"))[:1].isalpha():
            seconds = parsedate_to_datetime(given).timestamp() - time.time()
        else:
            seconds = float(given)
    except (ValueError, OverflowError):
        return 0
    return min(seconds, LONGEST_RETRY_AFTER) if seconds > 0 else 0


def _label(value: object) -> str:
    return "".join(filter(str.isprintable, string(value)[:200]))
