"""What an error reply means. One reading serves all APIs, since gateways pass on each other's errors."""

import re
from dataclasses import dataclass
from typing import Literal

from ..model import Json
from .shapes import string, table

Cause = Literal["quota", "rate_limit", "auth", "server_error"]

_NO_QUOTA = re.compile(
    r"insufficient[_ ](quota|balance|credits)|credit[_ ]balance|spend_limit|usage_limit_exceeded"
    r"|api usage limits|billing_hard_limit|budget_exceeded|budget has been exceeded"
)
_BAD_KEY = re.compile(r"invalid_api_key|api key not valid|incorrect api key|authentication_error")
# Some servers refuse `n` as if the fault were theirs. Waiting would not help.
_ONE_CHOICE_ONLY = re.compile(r"only one completion choice|\bn['`]? ?(> ?1|must be|is not supported)")
# A 403 for one model, or for one prompt, says nothing against the key.
_NOT_THE_KEY = re.compile(r"model|moderation|flagged|guardrail|content.(filter|policy)")


@dataclass(frozen=True, slots=True, kw_only=True)
class ApiError:
    status: int  # The one that it stands for, which may not be the one that it came under.
    cause: Cause | None  # None where the fault is the request's, so that waiting would not help.
    summary: str  # Safe to log.
    complaint: str  # The endpoint's words in lower case, which may quote the prompt or the key.


def read(status: int, body: Json, content: bytes) -> ApiError:
    error = table(body.get("error"))
    complaint = content[:4096].decode(errors="replace").lower().replace("\\n", " ").replace('\\"', '"')
    codes = (string(error.get(name)) for name in ("type", "code", "param"))
    summary = " ".join([f"status {status}", *filter(re.compile(r"[a-z_]{1,48}").fullmatch, codes)])
    if status < 300:
        status = _status_within(error, complaint)
    if status in (500, 501) and _ONE_CHOICE_ONLY.search(complaint):
        status = 400
    return ApiError(status=status, cause=_cause(status, complaint), summary=summary, complaint=complaint)


def _status_within(error: Json, complaint: str) -> int:
    """The status that an error inside a 200 stands for."""
    if re.fullmatch(r"[45]\d\d", code := str(error.get("code"))):
        return int(code)
    if re.search(r"rate.limit", complaint):
        return 429
    return 400 if error.get("type") == "invalid_request_error" else 500


def _cause(status: int, complaint: str) -> Cause | None:
    if status == 402 or _NO_QUOTA.search(complaint):
        return "quota"
    if status == 429:  # A request that is larger than a whole minute's allowance never fits.
        return None if "request too large" in complaint else "rate_limit"
    if status in (401, 403):
        is_the_key = not _NOT_THE_KEY.search(complaint) if status == 403 else "model_access" not in complaint
        return "auth" if is_the_key else None
    if status == 407 or _BAD_KEY.search(complaint):
        return "auth"
    if status in (408, 409, 425) or (status >= 500 and status != 501):
        return "server_error"
    return None
