"""What an error reply means. One reading serves all APIs, since gateways pass on each other's errors."""

import re
from dataclasses import dataclass
from typing import Literal

from ..model import Decision, Json
from .shapes import json_text, string, table

Cause = Literal["quota", "rate_limit", "auth", "server_error"]

# A message can quote the request, so a code counts only in a field for codes, and a phrase outside quotes.
_CODE_FIELD = re.compile(r"""["'](?:type|code|error_code|reason|status)["']: ?["']([\w.-]{1,64})["']""")
_QUOTED = re.compile(r"""(?<!\w)(?:'[^']*'|"[^"]*"|`[^`]*`)(?!\w)""")
_NO_QUOTA_CODE = re.compile(
    r"insufficient_(quota|balance|credits)|credit_balance|spend_limit|usage_limit_exceeded"
    r"|billing_(hard_limit|error)|budget_exceeded"
)
_NO_QUOTA = re.compile(
    r"insufficient (quota|balance|credits)|your credit balance|api usage limits|budget has been exceeded"
)
# A gateway has budgets for one customer, tag or model too, which say nothing against the key.
_NOT_THE_KEYS_BUDGET = re.compile(r"end.user|customer|\btag\b|for model")
_BAD_KEY_CODE = re.compile(r"invalid_api_key|api_key_invalid|authentication_error")
_BAD_KEY = re.compile(r"api key not valid|incorrect api key")
# The model answered, and the server could not parse that. These are Groq's codes, then others' words.
_REJECTED_OUTPUT = re.compile(
    r"""["'](tool_use_failed|json_validate_failed|output_parse_failed)\\*["']"""
    r"|error parsing tool call|failed to parse tool call arguments as json|model produced invalid sequence",
    re.IGNORECASE,
)
_MALFORMED_REASON = re.compile(r"malformed|unexpected.tool.call|schema.enforcement.failed", re.IGNORECASE)
# Some servers refuse `n` as if the fault were theirs. Waiting would not help.
_ONE_CHOICE_ONLY = re.compile(r"only one completion choice|\bn['`]? ?(> ?1|must be|is not supported)")
# AWS and Google quote the URL, which names a model, even where the fault is in the credentials.
_BAD_CREDENTIALS = re.compile(r"signature we calculated|security token|unauthenticated|service_disabled")
# A 403 for one model, or for one prompt, says nothing against the key.
_NOT_THE_KEY = re.compile(r"model|moderation|flagged|guardrail|content.(filter|policy)")


@dataclass(frozen=True, slots=True, kw_only=True)
class ApiError:
    status: int  # The one that it stands for, which may not be the one that it came under.
    cause: Cause | None  # None where the fault is the request's, so that waiting would not help.
    summary: str  # Safe to log.
    complaint: str  # The endpoint's words in lower case, which may quote the prompt or the key.

    @property
    def retry_after(self) -> float:
        """Google says in the body how many seconds to wait."""
        found = re.search(r'"retrydelay": ?"(\d{1,6})', self.complaint)
        return int(found[1]) + 1 if found else 0


def read(status: int, body: Json, content: bytes) -> ApiError:
    error = table(body.get("error"))
    complaint = content[:4096].decode(errors="replace").lower().replace("\\n", " ").replace('\\"', '"')
    codes = (string(error.get(name)) for name in ("type", "code", "param"))
    summary = " ".join([f"status {status}", *filter(re.compile(r"[a-z_]{1,48}").fullmatch, codes)])
    if status < 300:
        status = _status_within(error, complaint)
    if status in (500, 501) and _ONE_CHOICE_ONLY.search(complaint):
        status = 400
    message = (string(error.get("message") or body.get("message") or body.get("error")) or complaint).lower()
    # A gateway puts its provider's whole error into the message.
    words = message if _CODE_FIELD.search(message) else _QUOTED.sub("", message[:4096])
    cause = _cause(status, complaint, " ".join(_CODE_FIELD.findall(complaint)), words)
    return ApiError(status=status, cause=cause, summary=summary, complaint=complaint)


def is_malformed(finish_reason: str) -> bool:
    """Whether a reply ended because the provider rejected the model's output, in any provider's words."""
    return bool(_MALFORMED_REASON.search(finish_reason))


def tells_of_rejected_output(text: str) -> bool:
    return bool(_REJECTED_OUTPUT.search(text[:4096]))


def rejected_output(body: Json) -> Decision | None:
    """The model's decision, where the error says that its tool call or structured reply was malformed."""
    error = body.get("error")
    output = table(error).get("failed_generation")
    if output is None and not tells_of_rejected_output(json_text(error)):
        return None
    if "max completion tokens reached" in string(output):  # Groq says so in place of the output.
        return Decision(cut_off=True)
    return Decision.malformed(json_text(output))


def _status_within(error: Json, complaint: str) -> int:
    """The status that an error inside a 200 stands for."""
    if re.fullmatch(r"[45]\d\d", code := str(error.get("code"))):
        return int(code)
    if re.search(r"rate.limit", complaint):
        return 429
    return 400 if error.get("type") == "invalid_request_error" else 500


def _cause(status: int, complaint: str, codes: str, words: str) -> Cause | None:
    if "budget" in codes + words and _NOT_THE_KEYS_BUDGET.search(words):
        return None
    if status not in (400, 422):  # Only those complain of the request's own words.
        codes += f" {words}"
    if status == 402 or _NO_QUOTA_CODE.search(codes) or _NO_QUOTA.search(words):
        return "quota"
    if status == 429:  # A request that is larger than a whole minute's allowance never fits.
        return None if "request too large" in complaint else "rate_limit"
    if status in (401, 403):
        if _BAD_CREDENTIALS.search(complaint):
            return "auth"
        is_the_key = not _NOT_THE_KEY.search(complaint) if status == 403 else "model_access" not in complaint
        return "auth" if is_the_key else None
    if status == 407 or _BAD_KEY_CODE.search(codes) or _BAD_KEY.search(words):
        return "auth"
    if status in (408, 409, 425) or (status >= 500 and status != 501):
        return "server_error"
    return None
